"""Messages are data, and gettext turns them into words."""

import ast
import io
import json
import pickle
import sys
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scripts.extract_messages import PACKAGE
from tests.languages import install, install_bracketed, uses_in_package
from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.feeding.pairing import UnsettledError, paired
from xai_desktop.errors import XaiError
from xai_desktop.files.models import load_model
from xai_desktop.files.models.host import wire
from xai_desktop.files.tables import import_table
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.preparing.checking import doubted


@pytest.fixture(scope="module")
def uses():
    return uses_in_package()


@pytest.fixture
def bracketed():
    """Every template between brackets, in a language that marks decimals as English does."""
    install_bracketed("zh")


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_no_template_is_put_together_in_code(uses):
    def is_built(node):
        method = isinstance(node, ast.Call) and getattr(node.func, "attr", "")
        return isinstance(node, ast.JoinedStr | ast.BinOp) or method in ("format", "join", "strip")

    assert len(uses) > 400
    assert [f"{use.path}:{use.call.lineno}" for use in uses if is_built(use.template)] == []


def test_no_words_are_chosen_at_import():
    """The language is not known yet."""

    def run_at_import(node):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            inside = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        else:
            inside = ast.iter_child_nodes(node)
        return [node, *(each for child in inside for each in run_at_import(child))]

    early = [
        f"{path.name}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        for node in run_at_import(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr"
    ]
    assert early == []


def test_templates_and_values_agree(uses):
    wanted = {}
    for use in uses:
        if use.texts and use.call.keywords and all(each.arg for each in use.call.keywords):
            names = wanted.setdefault((use.path, use.call), {"count"} if use.texts[1:] else set())
            names.update(*map(fields, use.texts))
    wrong = [
        f"{path}:{call.lineno}"
        for (path, call), names in wanted.items()
        if names != {each.arg for each in call.keywords} - {"context"}
    ]
    # A phrase may be given its values later.
    bare = (use for use in uses if not use.call.keywords)
    bare = (use for use in bare if ast.unparse(use.call.func) != "Phrase")
    wrong += [f"{use.path}:{use.call.lineno}" for use in bare if any(map(fields, use.texts))]
    assert wrong == []


def test_every_format_of_a_template_exists(uses):
    def fills(how):
        for value in (1, "a", [1], "2021-03-01"):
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


def test_a_catalogue_changes_words_and_nothing_else(tmp_path, request, misfed):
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
    request.getfixturevalue("bracketed")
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


def test_an_error_from_the_models_own_python_is_translated_here(tmp_path, bracketed):
    (path := tmp_path / "broken.py").write_text("raise KeyError('x')")
    with pytest.raises(XaiError, match=r"^⟦“broken\.py” stopped") as raised:
        load_model(path, trust=True, python=sys.executable)
    assert raised.value.message.values == {"name": "broken.py", "cause": "KeyError: 'x'"}


def test_a_language_has_its_own_plurals():
    english = ("{count} row", "{count} rows")
    install("pl", {english: ("jeden wiersz", "{count} wiersze", "{count} wierszy")})
    found = [Phrase(english, count=count).text for count in (1, 3, 5)]
    assert found == ["jeden wiersz", "3 wiersze", "5 wierszy"]


@pytest.mark.parametrize("slip", ["{nom}", "aucun", "{name", "{name.upper}", "{name:999999}", "{}"])
def test_a_translation_with_wrong_fields_gives_english(slip):
    install("fr", {"No {name}.": slip, "Yes {name}.": "Oui {name}."})
    assert joined(Phrase("No {name}.", name="a"), Phrase("Yes {name}.", name="b")).text == (
        "No a. Oui b."
    )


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


@pytest.mark.parametrize("translation", ["比较{one}和{two}的值", "比较 {one} 和 {two} 的值"])
@pytest.mark.parametrize(
    ("one", "two", "expected"),
    [
        ("LIME", "SHAP", "比较 LIME 和 SHAP 的值"),
        ("年龄", "收入", "比较年龄和收入的值"),
        ("−3", "12.5%", "比较 −3 和 12.5% 的值"),
        ("“Age”", "2021年3月1日", "比较“Age”和 2021年3月1日的值"),
        ("年 龄x", "A型", "比较年 龄x 和 A型的值"),
    ],
)
def test_chinese_is_spaced_by_what_its_fields_hold(translation, one, two, expected):
    message = Phrase("Compare {one} {two}", one=one, two=two)
    install("zh", {message.template: translation})
    assert message.text == expected
    install("zh", {})
    assert message.text == f"Compare {one} {two}"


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
