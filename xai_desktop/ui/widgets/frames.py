"""Widgets that only hold a layout."""

from typing import Literal

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets.layout import Item, column, discard, row

_DIRECTIONS = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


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


class Folding(QWidget):
    """Its items stand in a row, or one above the other where their words are too long for that.

    To keep the row, it makes its pane as wide as `claim`, but no wider.
    """

    def __init__(self, *items: Item, spacing: int = GRID, claim: int = 0) -> None:
        super().__init__()
        self._claim = claim
        self._spacings = spacing, 2
        self._box = row(*items, spacing=spacing)
        self._pieces = [each[0] if isinstance(each, tuple) else each for each in items]
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        widths = [each.sizeHint().width() for each in self._shown()]
        return QSize(self._in_a_row(widths), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        widths = list(map(_least, self._shown()))
        least = max([min(self._in_a_row(widths), self._claim), *widths])
        return QSize(least, super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            is_folded = self._in_a_row(list(map(_uncut, self._shown()))) > self.width()
            way = _DIRECTIONS[is_folded]
            if way != self._box.direction():
                self._box.setDirection(way)
                self._box.setSpacing(self._spacings[is_folded])
        return super().event(event)

    def _shown(self) -> list[QWidget | QLayout]:
        return [each for each in self._pieces if each is not None and not _is_empty(each)]

    def _in_a_row(self, widths: list[int]) -> int:
        return sum(widths) + self._spacings[0] * max(len(widths) - 1, 0)


def _is_empty(piece: QWidget | QLayout) -> bool:
    return piece.isEmpty() if isinstance(piece, QLayout) else piece.isHidden()


def _least(piece: QWidget | QLayout) -> int:
    size = piece.minimumSize() if isinstance(piece, QLayout) else piece.minimumSizeHint()
    return size.width()


def _uncut(piece: QWidget | QLayout) -> int:
    """A widget may shrink, as a slider does. A layout stands for words that should not."""
    return piece.sizeHint().width() if isinstance(piece, QLayout) else _least(piece)
