import gzip
import io
import json
import pickle
import random
import zipfile
import zlib

import numpy as np
import pandas as pd
import pytest

from tests.lending import bank
from tests.lending.package.lender import NUMBERS, HeadOffice, members_in, outcome, tidy
from xai_desktop.errors import XaiError
from xai_desktop.files.saved.container import as_json
from xai_desktop.lending.package import searching
from xai_desktop.lending.package.privacy import refuse_identifiers
from xai_desktop.lending.package.searching import ByteSearch, pieces_of

NAMED = bank.LEAST + 'id_column = "Customer ID"\nname_column = "Name"\n'
ROWS = np.arange(120)
IDS = {
    "text": [f"C-{7000 + at}" for at in ROWS],
    "short text": [f"A{at:03}" for at in ROWS],
    "padded": [f"{at:06}" for at in ROWS],
    "long numbers": 4_000_000 + 37 * ROWS,
    "counting": 100_001 + ROWS,
    "short numbers": 1 + ROWS,
}


def search(content, table=None, member="model/m.pkl"):
    table = bank.customers() if table is None else table
    refuse_identifiers({member: content}, bank.ready(NAMED, table=table)[0], table)


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("schema.json", content)
    return file.getvalue()


def test_the_search_finds_what_the_in_operator_finds(monkeypatch):
    monkeypatch.setattr(searching, "_PIECE", 700)
    monkeypatch.setattr(searching, "_OVERLAP", 20)
    dice = random.Random(0)
    content = bytes(dice.choices(b"ab\0", k=5000))
    wanted = {bytes(dice.choices(b"ab\0", k=dice.randint(1, 12))) for _ in range(2000)}
    wanted |= {content[-3:] + b"\0" * 7, content[-11:], content[695:707]}
    found = set().union(*map(ByteSearch(wanted).found_in, pieces_of(content)))
    assert found == {each for each in wanted if each in content}


@pytest.mark.parametrize("packed", [bytes, gzip.compress, zlib.compress, zipped])
@pytest.mark.parametrize(
    "stored",
    [pickle.dumps, as_json, lambda x: np.array(x).tobytes()],
)
def test_one_name_is_found_however_it_is_stored(stored, packed):
    table = bank.customers().replace("Person 007", "Clienté Łódź 7")
    with pytest.raises(XaiError, match="pkl” holds 1 of the values of “Name”, such as “Clienté"):
        search(packed(b"filler " * 50 + stored("Clienté Łódź 7")), table)


@pytest.mark.parametrize("kind", IDS)
def test_a_kept_table_is_found_and_one_without_its_ids_is_not(kind):
    table = bank.customers().assign(**{"Customer ID": IDS[kind]})
    kept = table.drop(columns=["Name", "Street"]).sample(frac=0.7, random_state=0)
    with pytest.raises(XaiError, match="Customer ID"):
        search(pickle.dumps(kept), table)
    search(pickle.dumps(kept.drop(columns="Customer ID")), table)


@pytest.mark.parametrize("kind", ["padded", "counting", "short numbers"])
def test_a_models_own_numbers_are_not_taken_for_ids(kind):
    table = bank.customers().assign(**{"Customer ID": IDS[kind]})
    weights = json.dumps(np.random.default_rng(0).random(20_000).round(12).tolist()).encode()
    search(weights + np.arange(101_000).tobytes(), table)


def test_names_that_are_also_words_or_categories_raise_no_alarm():
    names = ["Long", "Tree", "Frame", "Not known", "Self employed"]
    table = bank.customers().assign(Name=[*names, *["Not known"] * 5, *bank.customers().Name[10:]])
    table = table.replace({"home": {"other": "Self employed"}})
    search(" ".join(names).encode(), table)


def test_a_letter_may_name_one_namesake_but_the_policy_no_id():
    search(b"Yours, Person 007", member="letters/template.toml")
    table = bank.customers().assign(**{"Customer ID": [f"C-{at:05}" for at in ROWS]})
    with pytest.raises(XaiError, match="the policy holds 1 of the values of “Customer ID”"):
        search(b'among = ["C-00012"]', table, "policy.toml")


@pytest.mark.slow
def test_an_encoder_that_has_learnt_ids_is_refused(office):
    office.using(tidy(office.table, [*bank.INPUTS, "Customer ID"]))
    with pytest.raises(XaiError, match="has learnt the values of “Customer ID”"):
        office.signed()


def test_a_package_holds_no_name_id_or_folder(office):
    office.put("letters/own.toml", 'title = "Ours"\nbody = "Dear customer"\n')
    office.put(
        "policy.toml", office.policy.read_text("utf-8") + '[letter]\ntemplate = "letters/own.toml"'
    )
    everything = b"".join(members_in(office.signed()).values())
    private = [*office.table[["Customer ID", "Name", "Street"]].stack(), office.folder.name]
    assert [each for each in private if each.encode() in everything] == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["text", "short numbers"])
def test_statsmodels_keeps_the_table_of_its_formula(tmp_path, kind):
    from statsmodels.formula.api import logit

    table = bank.customers().assign(**{"Customer ID": IDS[kind]}).drop(columns="Street")
    office, labelled = HeadOffice(tmp_path, table), table.assign(y=outcome(table))
    formula = "y ~ income + amount + late"
    office.using(logit(formula, labelled.drop(columns="Name")).fit(disp=0))
    with pytest.raises(XaiError, match=r"“model.pkl” holds .*“Customer ID”.* statsmodels keeps"):
        office.signed()
    assert office.using(logit(formula, labelled[[*NUMBERS, "y"]]).fit(disp=0)).signed()


@pytest.mark.slow
def test_the_codes_of_a_preparation_are_searched(office):
    from sklearn.linear_model import LogisticRegression

    codes = {name: at for at, name in enumerate(office.table["Name"])}
    inputs = pd.DataFrame({"amount": office.table["amount"], "who": list(codes.values())})
    listed = ", ".join(f'"{name}" = {code}' for name, code in codes.items())
    text = 'format = 1\n[[inputs]]\nname = "amount"\ncolumn = "amount"\n[[inputs]]\nname = "who"\n'
    file = office.put("steps.toml", f'{text}column = "Name"\ncodes = {{ {listed} }}\n')
    model = LogisticRegression().fit(inputs, outcome(office.table))
    with pytest.raises(XaiError, match="has learnt the values of “Name”"):
        office.using(model, "model.pkl", "--preparation", file).signed()
