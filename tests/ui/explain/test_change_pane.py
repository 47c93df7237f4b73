"""What would change it, in the real window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from tests.saved_work import write_files
from tests.ui import looks
from tests.ui.driver import classify, people, risk
from xai_desktop.files.saved import read_work
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.documents.markup import markup
from xai_desktop.ui.documents.report_content import case_report
from xai_desktop.ui.saved.page import SavedPage
from xai_desktop.workspace.saved.verifying import verify
from xai_desktop.workspace.state import Source


def opened(app):
    app.settle()
    app.click(app.view.header.change)
    app.settle()
    return app.view.change


def changes(pane):
    return [option.changes for option in pane.result.options]


def test_it_waits_to_be_asked_and_an_option_is_applied_and_undone(app):
    app.open()
    view, sizes = app.view, lambda: [each.size() for each in (app.view.case_pane, app.view.shap)]
    before = sizes()
    assert (view.change.isVisible(), "counterfactual" in view.explaining.newest) == (False, False)
    pane = opened(app)
    assert (pane.isVisible(), view.anchor.isVisible(), sizes()) == (True, False, before)
    option = pane.result.options[0]
    app.click(pane.apply_buttons[0])
    pane.apply_buttons[0].click()  # too soon: it is an option of the case as it was
    app.settle()
    assert app.workspace.state.edits == option.changes
    assert view.header.prediction.label == option.prediction == "good"
    np.testing.assert_allclose(
        option.outcome.scores, classify(people()[:1].assign(**option.changes))[0]
    )
    assert pane.result.target == "bad"
    app.workspace.undo()
    assert app.workspace.state.edits == {}
    app.settle()
    app.click(pane.close_button)
    assert view.anchor.isVisible()
    assert "counterfactual" in app.workspace.explained().results
    app.type(app.field("debt").input, "70")
    app.settle()
    assert "counterfactual" not in app.workspace.explained().results


@pytest.mark.slow
def test_locks_and_the_target_are_undone_and_do_not_trouble_another_model(app):
    app.open()
    app.type(app.field("debt").input, "52")
    pane = opened(app)
    assert (looks.clipped(pane), looks.unreachable(pane), looks.unnamed(pane)) == ([], [], [])
    (first,) = changes(pane)[0]
    app.click(pane.lock_buttons[0])
    app.settle()
    assert pane.result.locked == (first,)
    assert all(first not in each for each in changes(pane))
    pane.locks.lock_all.click()
    app.settle()
    assert (changes(pane), pane.badge.text(), pane.apply_buttons[0].isVisible()) == ([], "", False)
    app.workspace.undo()
    app.settle()
    assert pane.locks.value == [first]
    pane.target.classes.activated.emit(2)
    app.settle()
    assert pane.result.target == "bad"
    table = people().rename(columns=str.upper).rename(columns={"RESULT": "result"})
    app.open(lambda rows: 100 * risk(rows.rename(columns=str.lower)), table, classes=None)
    assert (pane.message.text(), pane.result.locked, pane.result.target[0]) == ("", (), None)
    for field, text in ((pane.target.low, "40"), (pane.target.high, "60")):
        app.type(field, text)
        app.press(Qt.Key.Key_Return)
    app.settle()
    assert pane.result.target == (40, 60)
    assert 40 <= pane.result.options[0].prediction <= 60


@pytest.mark.slow
def test_it_shares_its_place_with_the_trust_check_and_can_be_expanded(app):
    app.open()
    view, pane = app.view, opened(app)

    def shown():
        return [each.isVisible() for each in (view.shap, view.anchor, view.trust, pane)]

    app.click(view.header.trust)
    assert (shown(), view.header.change.isChecked()) == ([True, False, True, False], False)
    app.click(view.header.change)
    assert (shown(), view.header.trust.isChecked()) == ([True, False, False, True], False)
    view.expand(pane, True)
    assert shown() == [False, False, False, True]
    app.click(pane.close_button)
    assert shown() == [True, True, False, False]
    app.click(view.header.change)
    view.expand(view.anchor, True)
    assert shown() == [False, True, False, False]


@pytest.mark.slow
def test_words_are_removed_and_pictures_have_no_entry(app):
    app.opener.open_source(Source(example="reviews"))
    pane = opened(app)
    for _ in range(2):  # the second time, from a text that has lost a word already
        option = pane.result.options[0]
        app.click(pane.apply_buttons[0])
        app.settle()
        assert app.view.header.prediction == option.outcome
    app.opener.open_source(Source(example="sticker"))
    app.until(lambda: app.workspace.pairing.kind == "image")
    assert (app.view.header.change.isVisible(), pane.isVisible()) == (False, False)


@pytest.mark.slow
def test_it_is_saved_verified_and_reopened(app, tmp_path):
    app.opener.open_source(write_files(tmp_path))
    pane = opened(app)
    pane.locks.lock("home")
    app.settle()
    result, path = pane.result, tmp_path / "case.xai"
    app.workspace.saver.save_to(path)
    app.until(path.exists)
    verdict, saved = verify(str(path)), read_work(path).case
    assert (verdict.differences, verdict.checked[-1]) == ([], "Counterfactuals")
    report = "".join(map(markup, case_report(read_work(path), Library())))
    assert "What would change it" in report
    assert "locked: home" in report
    page = SavedPage(saved)
    assert page.panes["counterfactual"].result.options == result.options
    assert not page.panes["counterfactual"].apply_buttons
    page.deleteLater()
    app.click(pane.close_button)
    app.open(table=pd.concat([people(20)] * 2))
    app.workspace.reopen(path)
    app.until(lambda: pane.isVisible() and pane.result)
    app.settle()
    assert (pane.result.options, pane.locks.value) == (result.options, ["home"])
