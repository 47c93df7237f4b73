from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.ui import looks


def test_tab_goes_through_the_window_as_it_is_read_and_back(app):
    app.open()
    view = app.view
    app.window.tabs.setFocus()
    stops = looks.tab_stops(app.window)
    values = [field.input for field in app.editor.fields]
    wanted = [
        view.browser.filter,
        view.browser.table,
        *values,
        view.shap.chart,
        view.panes["lime"].chart,
    ]
    assert [stop for stop in stops if stop in wanted] == wanted
    for expected in reversed(stops):
        app.press(Qt.Key.Key_Backtab)
        assert QApplication.focusWidget() is expected


def test_enter_presses_a_tile(app):
    pressed, tile = [], app.window.welcome.examples["iris"]
    tile.clicked.disconnect()
    tile.clicked.connect(lambda: pressed.append(True))
    tile.setFocus()
    app.press(Qt.Key.Key_Return)
    assert pressed == [True]


def test_up_and_down_keep_to_a_column_of_tiles(app):
    start = list(app.window.welcome.examples.values())[1]
    start.setFocus()
    app.press(Qt.Key.Key_Down)
    below = QApplication.focusWidget()
    assert below.x() == start.x()
    assert 0 < below.y() - start.geometry().bottom() < start.height()
    app.press(Qt.Key.Key_Up)
    assert QApplication.focusWidget() is start


def test_enter_alone_presses_the_button_that_has_the_focus(app):
    pressed, button = [], app.window.welcome.drop_zone.folder_button
    button.clicked.disconnect()
    button.clicked.connect(lambda: pressed.append(True))
    button.setFocus()
    app.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert not pressed
    app.press(Qt.Key.Key_Return)
    app.press(Qt.Key.Key_Enter, Qt.KeyboardModifier.KeypadModifier)
    assert len(pressed) == 2
