"""Messages are data, and gettext turns them into words."""

import ast
import gettext
import io
import json
import pickle
import sys
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scripts.extract_messages import compile_catalogues, extracted, template_uses
from xai_desktop import paths
from xai_desktop.catalogue import DOMAIN, use_catalogue
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.pairing import UnsettledError, paired
from xai_desktop.errors import XaiError
from xai_desktop.files.models import load_model
from xai_desktop.files.models.host import wire
from xai_desktop.files.tables import import_table
from xai_desktop.language import use_language
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.preparing.checking import doubted


@pytest.fixture(scope="module")
def uses():
    return list(template_uses())


@pytest.fixture(scope="module")
def pseudo_catalogue(uses):
    """Every template of the package between brackets, by way of a .pot file."""
    write_po(file := io.BytesIO(), extracted(uses))
    file.seek(0)
    return {
        each.id: tuple(f"⟦{text}⟧" for text in each.id) if each.pluralizable else f"⟦{each.id}⟧"
        for each in read_po(file)
        if each.id
    }


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Compiles translations where the app looks for those of a language."""
    shipped = paths.resource
    monkeypatch.setattr(
        paths, "resource", lambda *parts: tmp_path if parts == ("locales",) else shipped(*parts)
    )

    def installed(language, translations):
        catalog = Catalog(locale=language, fuzzy=False)
        for template, translation in translations.items():
            catalog.add(template, translation)
        path = tmp_path / language / "LC_MESSAGES" / f"{DOMAIN}.po"
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            write_po(file, catalog)
        compile_catalogues(tmp_path)
        use_language([language])
        return path

    yield installed
    use_catalogue(gettext.NullTranslations())


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_no_template_is_put_together_in_code(uses):
    def is_built(node):
        method = isinstance(node, ast.Call) and getattr(node.func, "attr", "")
        return isinstance(node, ast.JoinedStr | ast.BinOp) or method in ("format", "join", "strip")

    assert len(uses) > 400
    assert [f"{use.path}:{use.call.lineno}" for use in uses if is_built(use.template)] == []


def test_templates_and_values_agree(uses):
    wanted = {}
    for use in uses:
        if use.texts and use.call.keywords and all(each.arg for each in use.call.keywords):
            names = wanted.setdefault((use.path, use.call), {"count"} if use.texts[1:] else set())
            names.update(*map(fields, use.texts))
    wrong = [
        f"{path}:{call.lineno}"
        for (path, call), names in wanted.items()
        if names != {each.arg for each in call.keywords}
    ]
    # These two may be given their values later.
    bare = (use for use in uses if not use.call.keywords)
    bare = (use for use in bare if ast.unparse(use.call.func) not in ("localize", "Phrase"))
    wrong += [f"{use.path}:{use.call.lineno}" for use in bare if any(map(fields, use.texts))]
    assert wrong == []


def test_every_format_of_a_template_exists(uses):
    def fills(how):
        for value in (1, "a", [1]):
            try:
                return bool(Phrase(f"{{value:{how}}}", value=value).text)
            except ValueError:
                continue
        return False

    texts = (text for use in uses if use.call.keywords for text in use.texts)
    formats = {how for text in texts for _, _, how, _ in Formatter().parse(text) if how}
    assert [how for how in formats if not fills(how)] == []


@pytest.fixture
def misfed():
    """A model that was trained on incomes in units, and a table that has them in thousands."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"Income": random.normal(50_000, 9000, 300), "Age": random.normal(size=300)}
    )
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(table, table["Age"] > 0)
    return as_model(model), table.assign(Income=table["Income"] / 1000)


def test_a_catalogue_changes_words_and_nothing_else(tmp_path, install, pseudo_catalogue, misfed):
    path = tmp_path / "shares.csv"
    path.write_text("Rate,Share,Size\n12%,5%,1\n7%,9%,2\n")

    def messages():
        with pytest.raises(XaiError) as raised:
            load_model(path)
        model = paired(*misfed)
        assert doubted(model.feeding) == {"Income"}
        found = (*import_table(path).notices, raised.value.message, *model.notices)
        return [*found, *model.feeding.evidence]

    english = messages()
    before = [each.to_dict() for each in english]
    install("eo", pseudo_catalogue)
    assert messages() == english
    assert [each.code for each in english[:3]] == ["percent", "error", "doubtful-input"]
    assert english[0].values == {"names": ("Rate", "Share")}
    assert english[0].text == (
        "⟦Percentages in ⟦⟦“Rate”⟧ and ⟦“Share”⟧⟧ were read as fractions: 12 % is 0.12.⟧"
    )
    for message, was in zip(english, before, strict=True):
        assert message.text.startswith("⟦")
        bare = json.dumps(message.to_dict(), ensure_ascii=False).replace("⟦", "").replace("⟧", "")
        assert json.loads(bare) == was


def test_an_error_from_the_models_own_python_is_translated_here(
    tmp_path, install, pseudo_catalogue
):
    (path := tmp_path / "broken.py").write_text("raise KeyError('x')")
    install("eo", pseudo_catalogue)
    with pytest.raises(XaiError, match=r"^⟦“broken\.py” stopped") as raised:
        load_model(path, trust=True, python=sys.executable)
    assert raised.value.message.values == {"name": "broken.py", "cause": "KeyError: 'x'"}


def test_a_language_has_its_own_plurals(install):
    english = ("{count} row", "{count} rows")
    install("pl", {english: ("jeden wiersz", "{count} wiersze", "{count} wierszy")})
    found = [Phrase(english, count=count).text for count in (1, 3, 5)]
    assert found == ["jeden wiersz", "3 wiersze", "5 wierszy"]


@pytest.mark.parametrize("slip", ["{nom}", "aucun", "{name", "{name.upper}", "{name:999999}", "{}"])
def test_a_translation_with_wrong_fields_gives_english(install, slip):
    install("fr", {"No {name}.": slip, "Yes {name}.": "Oui {name}."})
    assert joined(Phrase("No {name}.", name="a"), Phrase("Yes {name}.", name="b")).text == (
        "No a. Oui b."
    )


def test_the_first_language_with_a_sound_catalogue_is_used(install, monkeypatch):
    install("pt", {"Rows": "Linhas"})
    damaged = install("nl", {"Rows": "Rijen"}).parents[2] / "it" / "LC_MESSAGES" / f"{DOMAIN}.mo"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"\xde\x12\x04\x95")
    # Not the real environment: the C library would keep its German errors for later tests.
    monkeypatch.setattr("os.environ", {"LANGUAGE": "de:pt_BR:nl"})
    cases = [(None, "Linhas"), (["pt-BR"], "Linhas"), (["en-GB", "pt"], "Rows"), (["it"], "Rows")]
    for languages, wanted in cases:
        use_language(languages)
        assert Phrase("Rows").text == wanted


@pytest.mark.parametrize(
    "template",
    [
        *("{x.__class__}", "{x[0]}", "{y}", "{}", "{x", "{x!r}", "{x:999999999}", "{x:.99999f}"),
        *("{x:{x}}", "{x:plain}", "{x:quoted}", "{x:number,999999}", ("{x}", "{x}s")),
    ],
)
def test_a_bad_template_is_a_value_error(template):
    with pytest.raises(ValueError, match=r"message|expected '}'"):
        str(Message("code", template, x=1.5))


def test_braces_in_a_value_stay_text():
    assert str(XaiError("No “{name}”.", name="{name} {0}")) == "No “{name} {0}”."


def test_a_message_crosses_the_wire_and_a_pickle_whole():
    inner = Phrase(("{count} row", "{count} rows"), count=np.int64(2))
    error = XaiError("{rows} of {names:quoted}", rows=inner, names=pd.Index(["a", "b"]))
    wire.send(pipe := io.BytesIO(), error.message)
    pipe.seek(0)
    assert wire.receive(pipe) == pickle.loads(pickle.dumps(error)).message == error.message
    assert str(error) == "2 rows of “a” and “b”"


def test_inputs_that_cannot_be_made_point_to_a_preparation(misfed):
    model, table = misfed
    with pytest.raises(UnsettledError, match=r"“Income”.*\(--preparation\)\.$"):
        paired(model, table[["Age"]])


@pytest.mark.parametrize("moment", ["2021-03-01", "2021-03-01 09:30:00"])
def test_a_date_has_a_time_only_if_it_was_given_one(moment):
    assert Phrase("{value:quantity}", value=pd.Timestamp(moment)).text == moment
