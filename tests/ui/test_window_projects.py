"""Several models in the real window, the decision settings, and two windows on one file."""

import pickle
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from tests.ui import looks
from tests.ui.driver import people, risk
from tests.ui.saved.test_saving import press, reopen, settle
from tests.workspace.test_projects import VERSION_3
from xai_desktop.files.saved import read_work
from xai_desktop.workspace.commands import ChooseRow


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(VERSION_3, tmp_path / "moved") / "project.xai"


def opened(app, project):
    reopen(app, project)
    app.until(lambda: len(app.workspace.pairings) == 3)
    settle(app)
    return app


def trigger(menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()


@pytest.mark.slow
def test_a_project_switches_between_its_models_filters_and_pins(app, project):
    menu = opened(app, project).window.project
    assert (menu.switch.isVisible(), menu.switch.currentText()) == (True, "weak.pkl · people.csv")
    assert app.view.model_pane.cutoff.text().startswith("“Default” from 30.0 %")
    trigger(menu.pairings, "weak.pkl · people.csv")
    assert [each.text() for each in menu.pairings.actions() if each.isChecked()] == [
        "weak.pkl · people.csv"
    ]
    weak = app.view.header.prediction.scores

    app.qtbot.keyClick(menu.switch, Qt.Key.Key_Up)
    settle(app)
    assert app.view.browser.filter.text() == "debt > 40"
    assert (app.workspace.pairing.table["debt"].iloc[app.view.browser.list.rows] > 40).all()
    assert (app.workspace.state.row, app.view.header.prediction.scores != weak) == (9, True)
    assert not looks.clipped(app.window)

    trigger(menu.pins, "Row 5, 1 changed")
    settle(app)
    assert (app.field("debt").input.text(), menu.pin.isChecked()) == ("77", True)
    menu.remove.trigger()
    assert (menu.switch.count(), app.workspace.state.edits) == (2, {"debt": 77})
    app.window.menus.undo.trigger()
    assert menu.switch.currentText() == "model.pkl · people.csv"


@pytest.mark.slow
def test_an_added_model_is_offered_the_scaler_that_the_first_one_uses(app, tmp_path):
    table = people(120)
    numbers, bad = table[["debt", "age"]], table["result"] == "bad"
    scaled = (scaler := StandardScaler()).fit_transform(numbers)
    first, second = (LogisticRegression(C=each).fit(scaled, bad) for each in (1, 0.01))
    for name, thing in {"first": first, "second": second, "scaler": scaler}.items():
        (tmp_path / f"{name}.pkl").write_bytes(pickle.dumps(thing))
    table.to_csv(tmp_path / "rows.csv", index=False)
    names = ("first.pkl", "scaler.pkl", "rows.csv")
    app.opening.open_files([str(tmp_path / name) for name in names])
    app.settle()
    app.opening.open_files([str(tmp_path / "second.pkl")], add=True)
    app.until(lambda: app.workspace.pairings[1:] and not app.opener.jobs.busy)
    assert "“scaler.pkl” lies beside" in app.opening.offers.text()
    app.click(app.opening.offers.buttons[0])
    app.settle()
    assert len(app.workspace.pairings) == 2
    assert app.view.header.prediction.scores == pytest.approx(second.predict_proba(scaled)[0])


def test_a_cutoff_and_a_class_name_reach_the_header_and_the_rows(app):
    app.open()
    app.workspace.apply(ChooseRow(int(np.argmin(abs(risk(people()) - 0.3)))))
    app.settle()
    assert app.view.header.label.text() == "good"
    app.click(app.view.model_pane.decision_button)
    form = app.view.model_pane.decision
    form.has_cutoff.click()
    form.cutoff.setValue(20)
    app.type(form.names[1], "Default")
    app.qtbot.keyClick(form.names[1], Qt.Key.Key_Return)
    app.view.model_pane.decision_button.popover.close()
    app.settle()
    assert (app.view.header.label.text(), app.view.anchor.result.target) == ("Default", "bad")
    np.testing.assert_array_equal(app.view.browser.list.scored.predicted, risk(people()) >= 0.2)


@pytest.mark.slow
def test_the_second_window_is_asked_before_it_overwrites(start, project):
    first, second = (opened(start(), project) for _ in range(2))
    for app, row in ((first, 1), (second, 2)):
        app.workspace.apply(ChooseRow(row))
        app.window.menus.save.trigger()
        settle(app)
    assert "changed elsewhere" in second.window.saving.text()
    assert (read_work(project).case.row, second.window.windowTitle()[0]) == (1, "•")
    press(second, second.window.saving, "Overwrite it")
    assert (read_work(project).case.row, second.window.saving.text()) == (2, "")
