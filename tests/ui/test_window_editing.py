import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QTableView

from tests.ui.driver import classify, paired, people, risk

CONTROL, LEFT = Qt.KeyboardModifier.ControlModifier, Qt.MouseButton.LeftButton


def scores(row=0, **edits):
    return classify(people().iloc[[row]].assign(**edits))[0]


@pytest.fixture
def blank(start):
    return start()


@pytest.fixture
def app(blank):
    blank.open()
    return blank


def test_pick_a_row_edit_undo_redo_and_reset(app):
    table = app.view.browser.table
    app.click(table.viewport(), table.visualRect(table.model().index(3, 1)).center())
    app.type(app.field("debt").input, "95")
    app.settle()
    app.assert_explains(scores(3, debt=95))
    assert f"{scores(3).max() * 100:.1f} %" in app.view.header.before.text()
    assert app.field("debt").revert.isVisible()
    assert not app.field("age").revert.isVisible()

    app.press(Qt.Key.Key_Z, CONTROL)  # both keystrokes at once
    assert app.field("debt").input.text() == str(people()["debt"][3])
    app.click(app.view.case_pane.redo)
    assert app.workspace.state.edits == {"debt": 95}
    app.click(app.view.case_pane.reset)
    app.settle()
    app.assert_explains(scores(3))


def test_missing_is_a_value_and_nonsense_is_not(app):
    line = app.field("debt").input
    app.type(line, "lots")
    assert line.property("invalid")
    assert app.workspace.state.edits == {}
    app.type(line, "")
    app.press(Qt.Key.Key_Return)
    choice = app.field("home").input
    choice.setFocus()
    app.press(Qt.Key.Key_End)
    app.settle()
    assert app.workspace.state.edits == {"debt": None, "home": None}
    app.assert_explains(scores(debt=np.nan, home=None))


def test_the_distribution_is_a_slider_under_the_models_own_curve(app, qtbot):
    strip = app.field("debt").strip
    qtbot.mousePress(strip, LEFT, pos=QPoint(strip.width() // 2, 10))
    assert app.workspace.state.edits["debt"] == pytest.approx(50, abs=3)
    qtbot.mouseMove(strip, QPoint(6, 10))
    qtbot.mouseRelease(strip, LEFT, pos=QPoint(6, 10))
    assert app.workspace.state.edits["debt"] <= 2
    app.workspace.undo()
    assert app.workspace.state.edits == {}

    app.settle()
    cells, drawn, *_ = app.field("debt").strip.curve
    varied = people().iloc[[0] * len(cells)].assign(debt=cells)
    np.testing.assert_allclose(drawn, classify(varied)[:, scores().argmax()])
    assert np.ptp(app.field("age").strip.curve[1]) == 0


def test_a_rule_is_built_by_ticking_and_follows_an_edit(app):
    found = app.view.anchor.result.conditions
    app.click(app.view.anchor.edit_button)
    app.click(app.field("age").tick)
    app.settle()
    assert set(app.view.anchor.result.conditions) > set(found)
    app.type(app.field("debt").input, "3")
    app.settle()
    rule = {each["name"]: each for each in app.view.anchor.result.rule}
    assert rule["debt"]["above"] is None
    assert 3 <= rule["debt"]["at_most"] < 35
    app.click(app.view.anchor.back_button)
    app.settle()
    assert "age" not in app.view.anchor.result.text
    assert not app.field("age").tick.isVisible()


def test_joined_columns(blank):
    app = blank
    app.open(table=people().assign(twin=lambda table: 2 * table["debt"]))
    for players in (3, 4):
        app.click(app.view.join)
        app.settle()
        assert len(app.view.shap.result.parts) == players


def test_hovering_links_the_editor_and_the_charts(app, monkeypatch):
    app.view.shap.part_hovered.emit(app.view.shap.result.parts[0])
    assert [field.column.name for field in app.editor.fields if field.lit] == ["debt"]
    lit = []
    monkeypatch.setattr(app.view.panes["lime"], "highlight", lit.append)
    app.field("home").hovered.emit(True)
    QApplication.sendEvent(app.field("home"), QEvent(QEvent.Type.Leave))
    assert [part and part.name for part in lit] == ["home", None]


def test_the_browser_sorts_filters_and_jumps(app, qtbot):
    table, browser = people(), app.view.browser
    header = browser.table.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionPosition(1) + 20, 8))
    app.settle()
    assert (np.diff(risk(table)[browser.list.rows]) >= 0).all()

    app.type(browser.filter, "AGE > 60; home = own")
    app.press(Qt.Key.Key_Return)
    app.settle()
    assert set(browser.list.rows) == set(table.query("age > 60 and home == 'own'").index)
    assert app.workspace.state.row == browser.list.rows[0]

    app.type(browser.filter, "")
    app.press(Qt.Key.Key_Return)
    app.press(Qt.Key.Key_M, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    app.settle()
    wrong = (risk(table) > 0.5) != (table["result"] == "bad")
    assert set(browser.list.rows) == set(np.flatnonzero(wrong))
    app.press(Qt.Key.Key_BracketRight, CONTROL)
    assert app.workspace.state.row == browser.list.rows[1]


def test_sixty_columns_can_be_searched(blank):
    app = blank
    extra = {f"extra {at}": np.arange(300) % (at + 2) for at in range(57)}
    app.workspace.begin(paired(table=people().assign(**extra)))
    app.window.stop()
    app.until(lambda: len(app.editor.fields) == 60)
    app.type(app.editor.finder, "extra 56")
    assert [field.column.name for field in app.editor.fields if field.isVisible()] == ["extra 56"]


def test_it_fits_a_laptop_and_is_accessible(app):
    least = app.window.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 660
    for kind in (QAbstractButton, QLineEdit, QComboBox, QTableView):
        for widget in app.window.findChildren(kind):
            if widget.isVisible() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
                assert widget.accessibleName() or (kind is QAbstractButton and widget.text())

    for visible in ([False, True, False], [True, True, True]):
        app.press(Qt.Key.Key_2, CONTROL)
        assert [pane.isVisible() for pane in app.view.panes.values()] == visible
