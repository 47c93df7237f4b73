"""With only the package, another profile decides exactly as head office does from its files."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tests.lending import bank
from tests.lending.package.lender import NUMBERS, POLICY, HeadOffice, outcome, run, tidy
from tests.small_models import save_booster
from xai_desktop.examples.shared import shared_example
from xai_desktop.lending.policy import example_policy
from xai_desktop.lending.signing import trust

SCRIPT = """
import json, pathlib
import numpy as np
from parts.terms import risk
WEIGHT = json.loads((pathlib.Path(__file__).parent / "weight.json").read_text("utf-8"))
def predict(batch):
    bad = risk(batch, WEIGHT)
    return np.c_[1 - bad, bad]
"""
TERMS = """
import numpy as np
def risk(rows, weight):
    return 1 / (1 + np.exp(1 - weight * rows["amount"] / rows["income"] - 0.2 * rows["late"]))
"""


def forest():
    return RandomForestClassifier(10, max_depth=4, random_state=0)


def fitted(model, office, inputs=None):
    return model.fit(office.table[NUMBERS] if inputs is None else inputs, outcome(office.table))


def saved(office, name, save):
    save(str(office.folder / name))
    office.using((office.folder / name).read_bytes(), name)


def skops(office):
    import skops.io

    office.using(skops.io.dumps(tidy(office.table)), "model.skops")


def xgboost_on_dummies(office):
    from xgboost import XGBClassifier

    inputs = pd.get_dummies(office.table[list(bank.INPUTS)], drop_first=True, dtype=float)
    saved(office, "model.json", fitted(XGBClassifier(n_estimators=10), office, inputs).save_model)


def lightgbm(office):
    from lightgbm import LGBMClassifier

    inputs = office.table[[*NUMBERS, "home"]].astype({"home": "category"})
    model = fitted(LGBMClassifier(n_estimators=10, min_child_samples=5, verbose=-1), office, inputs)
    saved(office, "model.txt", lambda path: save_booster(model, path))


def catboost(office):
    from catboost import CatBoostClassifier

    model = CatBoostClassifier(20, cat_features=["home"], verbose=0, allow_writing_files=False)
    saved(office, "model.cbm", fitted(model, office, office.table[[*NUMBERS, "home"]]).save_model)


def onnx(office):
    from tests.onnx_export import to_onnx

    inputs = office.table[NUMBERS].to_numpy(np.float32)
    office.table.assign(bad=outcome(office.table)).to_csv(office.data, index=False)
    graph = to_onnx(fitted(forest(), office, inputs), inputs[:1])
    office.using(graph.SerializeToString(), "model.onnx")


def statsmodels(office):
    from statsmodels.formula.api import logit

    rows = office.table[list(bank.INPUTS)].assign(y=outcome(office.table))
    office.using(logit("y ~ income + amount + late + C(home)", rows).fit(disp=0))


def script_with_its_files(office):
    office.put("parts/terms.py", TERMS)
    office.put("weight.json", "3")
    ignored = (f"--ignore={name}" for name in ("Customer ID", "Name", "Street", "sex", "age"))
    office.using(SCRIPT, "model.py", *ignored)


def scaler_beside(office):
    inputs = office.table[NUMBERS[::-1]].to_numpy()
    scaler = StandardScaler().fit(inputs)
    model = fitted(LogisticRegression(), office, scaler.transform(inputs))
    office.using(model, "model.pkl", "--with", office.put("steps/scaler.pkl", scaler))


def codes_and_a_spare_threshold(office):
    inputs = office.table[[*NUMBERS, "home"]]
    inputs = inputs.assign(home=inputs["home"].astype("category").cat.codes)
    office.using({"model": fitted(forest(), office, inputs), "threshold": 0.3})


def withheld_id(office):
    office.table = office.table.assign(**{"Customer ID": 500_000 + 13 * office.table.index})
    office.table.to_csv(office.data, index=False)
    office.using(fitted(forest(), office, office.table[[*NUMBERS, "Customer ID"]]))


def near_the_cutoff(office):
    office.put("policy.toml", 'reference = "near-cutoff"\n' + POLICY)
    office.using(tidy(office.table))


def automatic_background(office):
    office.table = bank.customers(1500)
    office.table.to_csv(office.data, index=False)
    office.put("policy.toml", 'background = "auto"\n' + POLICY)
    office.using(fitted(forest(), office))


def stand_in(office):
    office.table.assign(bad=outcome(office.table)).to_csv(office.data, index=False)
    office.model = ["--label", "bad"]


def loans_example(office):
    (table := shared_example("loans").rows.head(60)).to_csv(office.data, index=False)
    office.put("policy.toml", example_policy("loans").read_bytes())
    office.model, office.source = ["--example", "loans"], []
    return int((table["Late payments"] + 8 * table["Debt-to-income ratio"]).argmax())


def renamed_with_a_code_for_gaps(office):
    office.using(tidy(office.table), "model.pkl", "--rename=earnings=income", "--missing=-999")
    table = office.table.rename(columns={"income": "earnings"})
    table.loc[riskiest(office), "age"] = -999
    table.to_csv(office.data, index=False)


KINDS = (skops, xgboost_on_dummies, lightgbm, catboost, onnx, statsmodels, script_with_its_files)
KINDS += (scaler_beside, codes_and_a_spare_threshold, withheld_id, near_the_cutoff, stand_in)
KINDS += (automatic_background, loans_example, renamed_with_a_code_for_gaps)
NOTICES = {
    codes_and_a_spare_threshold: "bundle",
    withheld_id: "identifying-input",
    stand_in: "stand-in",
}


def at_branch(office, move_to_branch, rows, *flags):
    content, data = office.signed(), office.data.read_bytes()
    home = move_to_branch()
    office.folder.rename(office.folder.with_name("out of reach"))
    (home / "bank.xaipack").write_bytes(content)
    (home / "day.csv").write_bytes(data)
    trust(office.key.fingerprint)
    for row in rows:
        files = ("--package", home / "bank.xaipack", "--data", home / "day.csv")
        code, out, err = run("decide", *files, "--row", row, "--json", *flags)
        assert code == 0, err
        assert not list(home.glob("unpacked/*"))
        yield json.loads(out)


@pytest.fixture
def office(tmp_path):
    (tmp_path / "office").mkdir()
    return HeadOffice(tmp_path / "office")


def riskiest(office):
    return int(bank.terms(office.table).sum(axis=1).argmax())


def test_a_pipeline(office, move_to_branch):
    office.using(tidy(office.table))
    rows = [riskiest(office)]
    expected = [office.decide(row) for row in rows]
    assert expected[0]["reasons"]
    assert list(at_branch(office, move_to_branch, rows)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_kind_of_model(office, move_to_branch, kind):
    expected = office.decide(row := kind(office) or riskiest(office))
    assert expected["reasons"]
    assert NOTICES.get(kind) in {None, *(notice["code"] for notice in expected["notices"])}
    flags = ["--trust"] * (kind is script_with_its_files)
    assert list(at_branch(office, move_to_branch, [row], *flags)) == [expected]
