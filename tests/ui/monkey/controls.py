"""Works any control with the mouse or keys, knowing nothing of what it is for."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTextEdit,
)
from shiboken6 import isValid

from tests.ui.monkey.sights import on_view

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton

_TYPED = (
    *("", "0", "7", "42", "-3", "2.5", "0,5", "1e3", "1,200", "1.200,5", "2021-03-01"),
    *("abc", "not good", "<b>x</b>", "=1+1", "{0}", "C-7001", "debt > 40", "[Age] / 0"),
)
_KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End),
    *(Key.Key_PageDown, Key.Key_PageUp, Key.Key_Delete, Key.Key_Backspace, Key.Key_Tab),
    *(Key.Key_Return, Key.Key_Space),
)


def on_top():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} “{text or widget.accessibleName()}”"


def usable(scope):
    """What a user could put the pointer on."""
    return [
        widget
        for widget in on_view(scope)[1:]
        if widget.isEnabled()
        and (widget.focusPolicy() != Qt.FocusPolicy.NoFocus or isinstance(widget, QAbstractButton))
        and not widget.visibleRegion().isEmpty()
    ]


def primary_button(dialog):
    return next((each for each in usable(dialog) if each.property("kind") == "primary"), None)


def commands(menu):
    """The enabled actions of a menu and of its submenus."""
    for action in menu.actions():
        if action.isEnabled() and action.isVisible():
            if submenu := QMenu.menuInAction(action):
                yield from commands(submenu)
            elif not action.isSeparator():
                yield action


def work(widget, random):
    if isinstance(widget, QAbstractButton):
        click(widget)
    elif isinstance(widget, QComboBox) and not widget.isEditable():
        press(widget, random.choice((Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End)))
    elif isinstance(widget, QLineEdit | QAbstractSpinBox | QComboBox):
        type_into(widget, random)
    elif random.random() < 0.25:
        press(widget, random.choice(_KEYS), random.choice((None, None, Modifier.ShiftModifier)))
    elif isinstance(widget, QTextEdit | QPlainTextEdit) and random.random() < 0.5:
        QTest.keyClicks(widget, random.choice(_TYPED))
    else:
        random.choice((*[drag] * 6, scroll, scroll, hover, double_click, right_click))(
            widget, random
        )


def click(button):
    QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def press(widget, key, modifier=None):
    widget.setFocus()
    QTest.keyClick(widget, key, modifier or Modifier.NoModifier)


def type_into(widget, random):
    press(widget, Key.Key_A, Modifier.ControlModifier)
    QTest.keyClick(widget, Key.Key_Delete)
    QTest.keyClicks(widget, random.choice(_TYPED))
    if random.random() < 0.6:
        QTest.keyClick(widget, random.choice((Key.Key_Tab, Key.Key_Tab, Key.Key_Return)))


def drag(widget, random):
    """With no move in between, it is a click."""
    surface = _surface(widget)
    modifier = random.choice((*[Modifier.NoModifier] * 4, Modifier.ShiftModifier))
    points = [_point(surface, random) for _ in range(random.choice((1, 1, 2, 4)))]
    widget.setFocus()
    QTest.mousePress(surface, LEFT, modifier, points[0])
    for point in points[1:]:
        if isValid(surface):
            QTest.mouseMove(surface, point)
    if isValid(surface):
        QTest.mouseRelease(surface, LEFT, modifier, points[-1])


def scroll(widget, random):
    surface = _surface(widget)
    at, turn = QPointF(_point(surface, random)), QPoint(0, random.choice((-360, -120, 120, 360)))
    how = (Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(surface, QWheelEvent(at, surface.mapToGlobal(at), QPoint(), turn, *how))


def hover(widget, random):
    surface, none = _surface(widget), Qt.MouseButton.NoButton
    at = _point(surface, random)
    there = surface.mapToGlobal(at)
    move = QMouseEvent(QEvent.Type.MouseMove, at, there, none, none, Modifier.NoModifier)
    QApplication.sendEvent(surface, move)
    QApplication.sendEvent(surface, QHelpEvent(QEvent.Type.ToolTip, at, there))


def double_click(widget, random):
    surface = _surface(widget)
    at = _point(surface, random)
    for gesture in (QTest.mouseClick, QTest.mouseDClick, QTest.mouseRelease):
        if isValid(surface):
            gesture(surface, LEFT, pos=at)


def right_click(widget, random):
    surface = _surface(widget)
    at, reason = _point(surface, random), QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(surface, QContextMenuEvent(reason, at, surface.mapToGlobal(at)))


def _surface(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def _point(widget, random):
    return QPoint(random.randint(1, widget.width() or 1), random.randint(1, widget.height() or 1))
