"""Widgets that only hold a layout."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from xai_desktop.ui.widgets.layout import column, discard


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def framed(kind: Literal["card", "well"], layout: QLayout) -> QFrame:
    made = QFrame()
    made.setProperty("kind", kind)
    made.setLayout(layout)
    return made


def scrolled(layout: QLayout, name: str = "") -> QScrollArea:
    """Tab stops only at one with a `name`, so that the arrow keys can scroll what has no fields."""
    made = QScrollArea(widgetResizable=True)
    made.setAccessibleName(name)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus)
    made.setProperty("kind", "list" if name else "")
    made.setWidget(holder(layout))
    return made


class Replaceable(QWidget):
    """Holds content that is built anew, and never laid out item by item."""

    def __init__(self) -> None:
        super().__init__()
        self._box = column()
        self._content: QWidget | None = None
        self.setLayout(self._box)

    def hold(self, layout: QLayout) -> None:
        discard(self._content)
        self._content = holder(layout)
        self._box.addWidget(self._content)
        self._content.show()
