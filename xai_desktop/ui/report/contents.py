"""The outline as a list, in which its entries are put in order."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListWidget

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import Tone, font, icon
from xai_desktop.ui.widgets import IconButton, Label, tooltip
from xai_desktop.ui.widgets.card import Card

_HINT = Phrase("Drag to reorder, or press Alt+↑ and Alt+↓. Enter goes to the source.")
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class OutlineLine(NamedTuple):
    text: str
    icon: str = ""  # a heading has none
    tone: Tone = "faint"


class OutlineList(QListWidget):
    moved = Signal(int, int)  # from, to
    removed = Signal(int)
    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._lines: Sequence[OutlineLine] = ()
        self.setAccessibleName(tr("The report's outline"))
        self.setAccessibleDescription(_HINT.text)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setIconSize(QSize(16, 16))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.model().rowsMoved.connect(self._take_drop)
        self.doubleClicked.connect(lambda index: self.opened.emit(index.row()))

    def show_lines(self, lines: Sequence[OutlineLine]) -> None:
        """In place, since a drop may be under way."""
        if lines == self._lines:
            return
        self._lines = lines
        with QSignalBlocker(self):
            while self.count() > len(lines):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(lines) - self.count()))
        for at, line in enumerate(lines):
            item = self.item(at)
            item.setText(line.text)
            item.setToolTip(tooltip(line.text))
            item.setFont(font("small" if line.icon else "strong"))
            item.setData(
                Qt.ItemDataRole.DecorationRole, icon(line.icon, line.tone) if line.icon else None
            )

    def step(self, by: int) -> None:
        if (at := self.currentRow()) >= 0 and 0 <= at + by < self.count():
            self.moved.emit(at, at + by)

    def remove(self) -> None:
        if self.currentRow() >= 0:
            self.removed.emit(self.currentRow())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = Qt.Key(event.key()), event.modifiers()
        if key in _STEPS and held & Qt.KeyboardModifier.AltModifier:
            self.step(_STEPS[key])
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            self.opened.emit(self.currentRow())
        else:
            super().keyPressEvent(event)

    def _take_drop(self, _: QModelIndex, at: int, _end: int, _to: QModelIndex, before: int) -> None:
        self._lines = ()
        self.moved.emit(at, before - (before > at))


class OutlineCard(Card):
    def __init__(self) -> None:
        super().__init__(tr("Outline"))
        self.help.hide()
        self.list = lines = OutlineList()
        self.up = IconButton("arrow-up", tr("Move up"), lambda: lines.step(-1))
        self.down = IconButton("arrow-down", tr("Move down"), lambda: lines.step(1))
        self.remove = IconButton("trash", tr("Remove from the report"), lines.remove)
        for tool in (self.up, self.down, self.remove):
            self.add_tool(tool)
        self.body.addWidget(lines, 1)
        self.body.addWidget(Label(_HINT.text, "caption", "faint", wrap=True))
        lines.currentRowChanged.connect(self.enable_tools)

    def enable_tools(self) -> None:
        at = self.list.currentRow()
        self.up.setEnabled(at > 0)
        self.down.setEnabled(0 <= at < self.list.count() - 1)
        self.remove.setEnabled(at >= 0)
