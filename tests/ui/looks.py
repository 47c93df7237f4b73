"""Finds what a user would see as wrong in a shown widget. Each function lists its complaints.

assert clipped(window) == []
assert unreachable(window) == []
"""

from itertools import combinations

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollBar,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QTextEdit,
    QWidget,
)

from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.widgets import Label

_CONTROLS = (
    *(QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox),
    *(QLineEdit, QPlainTextEdit, QTabBar, QTextEdit, Chart),
)
_MOST_TABS = 2000


def clipped(root):
    """Text that is cut, shortened to “…”, pushed out of its pane, or written over other text."""
    QApplication.processEvents()
    found = []
    for widget in _shown(root):
        if isinstance(widget, Chart):
            found += [f"{_name(widget)}: {fault}" for fault in _chart_faults(widget)]
        elif isinstance(widget, QLabel | QAbstractButton | QComboBox | QLineEdit):
            if not _text_fits(widget):
                found.append(f"{_name(widget)} is cut")
            elif not _is_inside_its_parents(widget):
                found.append(f"{_name(widget)} sticks out of its pane")
    return found


def unreachable(root):
    """Controls that Tab never comes to. The window must be active."""
    stops = tab_stops(root)
    # Arrow keys move within a group of buttons, so Tab needs to reach only one of them.
    groups = {each.group() for each in stops if isinstance(each, QAbstractButton)} - {None}
    return [
        _name(control)
        for control in _controls(root)
        if control not in stops
        and not (isinstance(control, QAbstractButton) and control.group() in groups)
    ]


def unmarked(root):
    """Tab stops that look the same with the focus as without it."""
    found = []
    for stop in tab_stops(root):
        stop.setFocus(Qt.FocusReason.TabFocusReason)
        focused = stop.grab().toImage()
        stop.clearFocus()
        if focused == stop.grab().toImage():
            found.append(_name(stop))
    return found


def unnamed(root):
    """Controls for which a screen reader has no words."""
    return [_name(each) for each in _controls(root) if not _words(each)]


def tab_stops(root):
    """The widgets inside `root` that Tab comes to, in order."""
    window, stops = root.window(), []
    assert window.isActiveWindow(), "keys go to the active window only"
    for _ in range(_MOST_TABS):
        QTest.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_Tab)
        here = QApplication.focusWidget()
        if isinstance(here, QLabel) and here in stops[-1:]:  # from link to link
            continue
        if here is None or here in stops:
            break
        stops.append(here)
    return [stop for stop in stops if stop is root or root.isAncestorOf(stop)]


def _shown(root):
    inside = [root, *root.findChildren(QWidget)]
    return [each for each in inside if each.isVisible() and each.window() is root.window()]


def _controls(root):
    composites = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)
    return [
        each
        for each in _shown(root)
        if isinstance(each, _CONTROLS)
        and each.isEnabled()
        and not isinstance(each, QHeaderView | QScrollBar)
        and not isinstance(each.parentWidget(), composites)
    ]


def _words(widget):
    own = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    return own or widget.accessibleName()


def _name(widget):
    return f"{type(widget).__name__} “{_words(widget)}”"


def _text_fits(widget):
    metrics = widget.fontMetrics()
    if isinstance(widget, QComboBox):
        option = QStyleOptionComboBox()
        widget.initStyleOption(option)
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = widget.style().subControlRect(*field, widget).width()
        return metrics.horizontalAdvance(widget.currentText()) <= room
    if isinstance(widget, QLineEdit):  # typed text scrolls
        hint = "" if widget.text() else widget.placeholderText()
        return metrics.horizontalAdvance(hint) <= widget.contentsRect().width()
    if not widget.text():
        return True
    if isinstance(widget, QLabel) and widget.wordWrap():
        is_elided = isinstance(widget, Label) and widget._is_cut()
        return widget.heightForWidth(widget.width()) <= widget.height() + 1 and not is_elided
    # A push button may give up some of its padding.
    slack = 8 if isinstance(widget, QPushButton) else 1
    hint = widget.sizeHint()
    return hint.width() <= widget.width() + slack and metrics.height() <= widget.height() + 1


def _is_inside_its_parents(widget):
    area, child = QRect(QPoint(), widget.size()), widget
    while not child.isWindow():
        area.translate(child.pos())
        child = child.parentWidget()
        scroller = child.parentWidget()
        if isinstance(scroller, QAbstractScrollArea) and child is scroller.viewport():
            across = scroller.horizontalScrollBar().isVisible()
            return across or (area.left() >= 0 and area.right() <= child.width())
        if not child.rect().adjusted(-1, -1, 1, 1).contains(area):
            return False
    return True


def _chart_faults(chart):
    texts = [(text, area) for text, area in chart.canvas.texts if text.strip()]
    frame = QRectF(0, 0, chart.width(), chart.height())
    frame.setSize(frame.size() / chart.magnification)
    for spot in chart.canvas.shortened:
        yield f"“{spot.text}” is cut"
    for text, area in texts:
        if not frame.adjusted(-1, -1, 1, 1).contains(area):
            yield f"“{text}” is out of the frame"
    for (one, here), (other, there) in combinations(texts, 2):
        if here.adjusted(1, 1, -1, -1).intersects(there):
            yield f"“{one}” runs into “{other}”"
