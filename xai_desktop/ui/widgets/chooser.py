"""Drop-down lists: the small one of a heading line, and filling any of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from xai_desktop.ui.theme import font

_LIST_MARGINS, _WIDEST_LIST = 48, 900
_AROUND_A_VALUE = 44


class _Chooser(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must choose nothing

    def paintEvent(self, event: QPaintEvent) -> None:
        """A name that is too long loses its middle, since files differ most at their ends."""
        self.initStyleOption(option := QStyleOptionComboBox())
        whole, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width()
        text = option.currentText
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room - 2)
        if self.width() >= self.sizeHint().width() or short == text:
            super().paintEvent(event)
            return
        option.currentText = short
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(whole, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def chooser(name: str, widest: int = 288) -> QComboBox:
    box = _Chooser()
    box.setAccessibleName(name)
    box.setProperty("kind", "compact")
    box.setFont(font("small"))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaximumWidth(widest)
    box.setMaxVisibleItems(16)
    return box


def room_for(box: QComboBox, *texts: str) -> int:
    """The width at which it shows any of them whole."""
    return max(map(box.fontMetrics().horizontalAdvance, texts), default=0) + _AROUND_A_VALUE


def offer(box: QComboBox, names: Sequence[str], current: int) -> None:
    if list(names) != [box.itemText(at) for at in range(box.count())]:
        box.clear()
        box.addItems(names)
        # The list is otherwise no wider than the box, and cuts long names short.
        widest = max(map(QFontMetrics(font("body")).horizontalAdvance, names), default=0)
        box.view().setMinimumWidth(min(widest + _LIST_MARGINS, _WIDEST_LIST))
    box.setCurrentIndex(current)


def offer_choices(box: QComboBox, choices: Iterable[tuple[Any, str]], current: Any) -> None:
    """Each choice is (value, text). Nothing is chosen if `current` is not among them."""
    choices = list(choices)
    if choices != [(box.itemData(at), box.itemText(at)) for at in range(box.count())]:
        box.clear()
        for value, text in choices:
            box.addItem(text, value)
    values = [value for value, _ in choices]
    box.setCurrentIndex(values.index(current) if current in values else -1)
