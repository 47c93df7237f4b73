"""Works any control with the mouse or keys, knowing nothing of what it is for."""

import re

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QWidget,
)
from shiboken6 import isValid

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton

# These would reach beyond the window: the network, a printer, or another program.
_OUTSIDE = re.compile(r"hugging face|download|install|python|print|quit|full screen|language", re.I)
_TYPED = ("", "0", "7", "42", "-3", "2.5", "1e3", "1,200", "abc", "not good", "<b>x</b>", "=1+1")
_KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End),
    *(Key.Key_PageDown, Key.Key_PageUp, Key.Key_Delete, Key.Key_Backspace, Key.Key_Tab),
)


def is_inside(text):
    return not _OUTSIDE.search(text.replace("&", ""))


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} “{text or widget.accessibleName()}”"


def usable(scope):
    """What a user could put the pointer on."""
    return [
        widget
        for widget in scope.findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and (widget.focusPolicy() != Qt.FocusPolicy.NoFocus or isinstance(widget, QAbstractButton))
        and widget.window() is scope.window()
        and not widget.visibleRegion().isEmpty()
        and is_inside(name_of(widget))
    ]


def commands(menu):
    """The enabled actions of a menu and of its submenus."""
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and is_inside(action.text()):
            if submenu := QMenu.menuInAction(action):
                yield from commands(submenu)
            elif not action.isSeparator():
                yield action


def work(widget, random):
    if isinstance(widget, QAbstractButton):
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
    elif isinstance(widget, QComboBox) and not widget.isEditable():
        press(widget, random.choice((Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End)))
    elif isinstance(widget, QLineEdit | QAbstractSpinBox | QComboBox):
        type_into(widget, random)
    elif random.random() < 0.25:
        press(widget, random.choice(_KEYS), random.choice((None, None, Modifier.ShiftModifier)))
    else:
        random.choice((drag, drag, drag, scroll))(widget, random)


def press(widget, key, modifier=None):
    widget.setFocus()
    QTest.keyClick(widget, key, modifier or Modifier.NoModifier)


def type_into(widget, random):
    press(widget, Key.Key_A, Modifier.ControlModifier)
    QTest.keyClick(widget, Key.Key_Delete)
    QTest.keyClicks(widget, random.choice(_TYPED))
    if random.random() < 0.5:
        QTest.keyClick(widget, Key.Key_Tab)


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


def _surface(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def _point(widget, random):
    return QPoint(random.randint(1, widget.width() or 1), random.randint(1, widget.height() or 1))
