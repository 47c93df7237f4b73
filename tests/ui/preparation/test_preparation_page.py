"""From a stranger's files to the model's own scores, by the page's controls alone."""

import pickle

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog
from shiboken6 import isValid
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests import prepared_work
from tests.ui import looks
from tests.ui.driver import people
from tests.ui.preparation.hands import Hands
from xai_desktop import load_model
from xai_desktop.ui.preparation import page as page_module
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.explaining import Explaining
from xai_desktop.workspace.preparing import drafting
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow

TABLE = people(120)
BAD = (TABLE["result"] == "bad").astype(int)
NUMBERS = TABLE[["debt", "age"]]


@pytest.fixture
def saved(tmp_path):
    def save(table=TABLE, **things):
        for name, thing in things.items():
            (tmp_path / f"{name}.pkl").write_bytes(pickle.dumps(thing))
        table.to_csv(tmp_path / "rows.csv", index=False)
        return tmp_path

    return save


def drop(app, *paths):
    app.opening.open_files([str(path) for path in paths])
    app.until(lambda: not (app.opening.jobs.busy or app.opener.jobs.busy))


@pytest.fixture(autouse=True)
def no_explanations(monkeypatch):
    """They take most of the time, and the scores show what the model is fed."""
    monkeypatch.setattr(Explaining, "follow", lambda self: None)
    monkeypatch.setattr(drafting, "_TYPING_SECONDS", 0.001)


def hands_on(app):
    return Hands(app.window, app.until)


def risks(app):
    app.workspace.scoring.start()
    app.until(lambda: app.workspace.scoring.scored)
    return app.workspace.scoring.scored.scores[:, 1]


def test_the_banner_leads_to_a_formula_that_ends_the_doubt_and_is_remembered(app, saved):
    fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(NUMBERS, BAD)
    truth = fitted.predict_proba(NUMBERS)
    folder = saved(TABLE.assign(debt=TABLE["debt"] * 777 + 5000), model=fitted)
    drop(app, folder)
    assert "“debt”" in app.window.banner.text()
    app.workspace.apply(ChooseRow(5))
    app.click(app.window.banner.buttons[0])
    hands = hands_on(app)
    page, editor = hands.page, hands.editor
    assert hands.verdict == "Doubtful"
    hands.press("To check")
    assert page.inputs.list.places == page.inputs.selected == [0]
    for text, fault in (("([debt]", "brackets"), ("[dept]", "Is “debt” meant"), ("ln(2)", "log1p")):
        hands.formula(text)
        assert fault in editor.message.text()
        assert not page.apply.isEnabled()
    hands.formula("([debt] - 5000) / 777")
    assert hands.verdict == "Confirmed"
    pairs = (truth[BAD == 1, 1, None] > truth[BAD == 0, 1]).mean()
    assert page.verdict.quality.value.text() == f"{pairs:.3f}"
    assert looks.clipped(page) + looks.unnamed(page) + looks.unreachable(page) == []
    app.window.menus.undo.trigger()
    assert page.drafting.draft.lines[0].formula == "[debt]"
    app.window.menus.redo.trigger()
    hands.settle()
    hands.press("Apply")
    assert not app.window.banner.isVisible()
    assert app.view.model_pane.verdict.text() == "Preparation confirmed"
    assert app.workspace.state.row == 5
    assert risks(app) == pytest.approx(truth[:, 1])
    rows = pd.read_csv(folder / "rows.csv")
    again = load_model(folder, data=rows)
    assert again.scores(rows[list(again.columns)]) == pytest.approx(truth)


def test_inputs_that_the_data_lacks_open_the_page_and_a_colleague_gets_the_file(
    app, saved, monkeypatch
):
    codes = {"own": 5, "rent": -2, "<b>x</b>": 0.5}
    made = {"z_q": TABLE["home"] == "own", "z_r": TABLE["home"].map(codes), "debt": TABLE["debt"]}
    inputs = pd.DataFrame(made).astype(float)
    fitted = LogisticRegression().fit(inputs, BAD)
    drop(app, folder := saved(model=fitted))
    hands = hands_on(app)
    assert (hands.verdict, app.workspace.pairing) == ("Not ready", None)
    assert not hands.page.apply.isEnabled()
    hands.choose(hands.editor.column, "home")
    hands.press("1 or 0")
    hands.type(hands.editor.level.lineEdit(), "own")
    assert "“z_r”" in hands.evidence
    hands.select("z_r")
    hands.choose(hands.editor.column, "home")
    hands.codes({"own": "five"})
    assert "not a number" in hands.editor.message.text()
    hands.codes(codes)
    monkeypatch.setattr(page_module, "ask_where", lambda *_: folder / "ours.toml")
    hands.press("Save as…")
    app.written()
    assert "Saved as “ours.toml”" in hands.page.message.text()
    theirs = load_model(folder / "model.pkl", preparation=folder / "ours.toml")
    assert theirs.scores(TABLE[["home", "debt"]]) == pytest.approx(fitted.predict_proba(inputs))
    hands.press("Work it out again")
    assert hands.verdict == "Not ready"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(folder / "ours.toml"), ""))
    hands.press("Load…")
    hands.press("Apply")
    assert app.view.isVisible()
    assert risks(app) == pytest.approx(fitted.predict_proba(inputs)[:, 1])


def test_unnamed_inputs_are_rebuilt_until_they_agree_with_production(app, saved):
    inputs = pd.get_dummies(TABLE[["age", "debt", "home"]], drop_first=True).to_numpy(float)
    fitted = LogisticRegression(max_iter=500).fit(inputs, BAD)
    truth = fitted.predict_proba(inputs)[:, 1]
    drop(app, saved(TABLE.assign(live=truth + 0.1 * (TABLE.index == 7)), model=fitted))
    app.window.menus.preparation.trigger()
    hands = hands_on(app)
    page = hands.page
    page.inputs.table.selectAll()
    hands.press("Remove (Delete)")
    hands.pick(page.inputs.add, "Columns")
    dialog = hands.dialog()
    dialog.tick(["debt", "age", "home"])
    dialog.coding.setCurrentIndex(2)
    hands.confirm(dialog)
    page.show_sheet("production")
    hands.choose(page.production.column, "live")
    assert page.production.table.model().rowCount() > 100
    page.show_sheet("inputs")
    hands.select("age")
    hands.press("Move up (Alt+Up)")
    assert hands.names == ["age", "debt", "home_own", "home_rent"]
    assert [index.row() for index in page.inputs.table.selectionModel().selectedRows()] == [0]
    page.show_sheet("production")
    assert page.production.summary.text() == "1 row differs from “live”."
    hands.press("Explain this row")
    assert app.view.isVisible()
    assert app.workspace.state.row == 7


def test_a_scaler_beside_the_chosen_model_is_offered_and_can_be_left_out(app, saved):
    scaler = StandardScaler().fit(NUMBERS)
    fitted = LogisticRegression().fit(scaler.transform(NUMBERS), BAD)
    folder = saved(first=fitted, second=fitted, scaler=scaler)
    drop(app, folder)
    question = app.opening.questions.file
    question.choice.setCurrentText("second.pkl")
    app.click(question.confirm)
    app.until(lambda: not (app.opening.jobs.busy or app.opener.jobs.busy))
    assert app.workspace.pairing.title == "second.pkl"
    drop(app, folder / "first.pkl")
    assert "“scaler.pkl” lies beside" in app.opening.offers.text()
    app.click(app.opening.offers.buttons[0])
    app.until(lambda: not (app.opening.jobs.busy or app.opener.jobs.busy))
    assert risks(app) == pytest.approx(fitted.predict_proba(scaler.transform(NUMBERS))[:, 1])
    app.click(app.view.model_pane.verdict)
    hands = hands_on(app)
    hands.select("age")
    hands.type(hands.editor.fill, "33")
    hands.page.show_sheet("companions")
    before = hands.page.verdict.quality.value.text()
    hands.press("Use")
    assert hands.verdict == "Doubtful"
    assert hands.page.verdict.quality.was.text() == f"↓ was {before}"
    hands.press("Use")
    assert hands.verdict != "Doubtful"
    hands.press("Remove scaler.pkl")
    app.until(lambda: not (app.opening.jobs.busy or app.opener.jobs.busy))
    assert app.workspace.pairing.source.companions == ()
    assert hands.page.drafting.draft.lines[1].fill == 33, "what was set by hand stays"
    assert not app.opening.offers.isVisible()


def test_outcomes_that_the_scores_cannot_match_are_asked_about(app, saved):
    fitted = LogisticRegression().fit(NUMBERS, BAD)
    twice = pd.concat([NUMBERS.assign(target="K"), NUMBERS.assign(target="M")])
    drop(app, saved(twice, model=fitted))
    assert "Which value of “target”" in app.opening.offers.text()
    app.click(app.opening.offers.buttons[0])
    hands = hands_on(app)
    sheet = hands.page.settings
    hands.choose(sheet.matches["K"], "class 1")
    hands.type(sheet.names[0], "1")
    assert not hands.page.apply.isEnabled()
    hands.type(sheet.names[0], "repaid")
    hands.type(sheet.names[1], "default")
    assert sheet.matches["M"].currentText() == "repaid"
    hands.press("Apply")
    model = app.workspace.pairing.model
    assert (model.classes, model.class_index("K")) == (("repaid", "default"), 1)
    assert not app.opening.offers.isVisible()


def test_a_text_model_finds_its_vectorizer_from_the_page(app, saved):
    texts = [
        f"a {mood} day with friend{at} in the old town" for at, mood in enumerate(TABLE["result"])
    ]
    words = CountVectorizer().fit(texts)
    fitted = LogisticRegression().fit(words.transform(texts), BAD)
    folder = saved(pd.DataFrame({"text": texts, "label": BAD}), model=fitted, vectorizer=words)
    drop(app, folder / "model.pkl", folder / "rows.csv")
    hands = hands_on(app)
    hands.page.show_sheet("companions")
    hands.press("Add vectorizer.pkl")
    assert hands.page.companions.isVisible()
    assert not hands.page.tabs.isTabVisible(0)
    assert hands.page.verdict.quality.value.text() == "1.000"
    np.testing.assert_allclose(risks(app), fitted.predict_proba(words.transform(texts))[:, 1])


def test_a_page_that_goes_with_a_half_typed_value_leaves_no_work_behind(app, saved):
    fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(NUMBERS, BAD)
    drop(app, saved(model=fitted))
    app.click(app.view.model_pane.verdict)
    hands = hands_on(app)
    page, left = hands.page, hands.page.drafting
    before = left.draft
    hands.type(hands.editor.place, "2")  # counts once the field loses the focus
    app.opener.open_source(Source(example="iris"))
    app.until(lambda: not isValid(page))
    app.until(lambda: not left.busy)
    assert left.draft is before
    for jobs in (left.jobs, left.reader):
        jobs.call("late", list, pytest.fail, pytest.fail)
        assert not jobs.busy


def test_every_field_of_the_settings_goes_with_its_sheet(app, tmp_path):
    app.opener.open_source(prepared_work.write_files(tmp_path)[0])
    app.settle()
    app.window.prepare("settings")
    sheet = app.window.view("preparation").page.settings
    assert all(map(sheet.isAncestorOf, (sheet.scale, sheet.marker)))
    assert (sheet.scale.isVisible(), sheet.marker.isVisible()) == (False, True)
