"""The report as it will read: its title, then its words and its pins."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal, SignalInstance
from PySide6.QtWidgets import QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.jobs import later
from xai_desktop.ui.report.cards import PinCard, PinnedExhibitCard
from xai_desktop.ui.report.content import UNTITLED
from xai_desktop.ui.report.naming import title_of_pin
from xai_desktop.ui.report.writing import HeadingField, NoteField
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import IconButton, column, row
from xai_desktop.ui.widgets.frames import holder, scrolled
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.report import OutlineEntry, Pinned, Remark, Request

_WIDEST = 900
_CARDS_A_TURN = 2  # so that a long report does not hold the window up
Field = HeadingField | NoteField


class _Room(QWidget):
    """Keeps the place of a card that is still to be built."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(320)


_WIDEST_BADGE = 280


class ReportPage(QWidget):
    """Signals that carry a number mean an entry's position."""

    written = Signal(int, str)
    entered = Signal(int)
    removed = Signal(int)
    opened = Signal(int)
    rows_wanted = Signal(int, object)  # a RowSet
    grown = Signal()  # it has more of its cards

    def __init__(self, workspace: BaseWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.title = HeadingField(tr("The report's title"), "display")
        self.title.setPlaceholderText(UNTITLED.text)
        self.widgets: list[QWidget] = []  # one for each entry
        self._entries: tuple[OutlineEntry, ...] = ()
        self._column = column()
        self.growing = QTimer(self, singleShot=True)
        self.growing.timeout.connect(self._grow)
        sheet = holder(column(self.title, self._column, None, margins=(0, 0, GRID, 2 * GRID)))
        sheet.setMaximumWidth(_WIDEST)
        self.area = scrolled(row(None, (sheet, 1000), None, spacing=0))
        self.setLayout(column(self.area))

    @property
    def cards(self) -> Iterator[tuple[Pinned, PinCard | PinnedExhibitCard]]:
        for entry, widget in zip(self._entries, self.widgets, strict=True):
            if not isinstance(entry, Remark) and isinstance(widget, PinCard | PinnedExhibitCard):
                yield entry, widget

    def follow(self) -> None:
        """What is still there keeps its widget, and so its chart and its cursor."""
        workspace, outline = self._workspace, self._workspace.document.outline
        earlier, before = list(map(_identity, self._entries)), self.widgets
        spare, self._entries, self.widgets = dict(enumerate(before)), outline.entries, []
        allowed = _CARDS_A_TURN
        for entry in outline.entries:
            at = next((at for at in spare if earlier[at] == _identity(entry)), None)
            is_built = at is not None and not isinstance(spare[at], _Room)
            if is_built or (not isinstance(entry, Remark) and (allowed := allowed - 1) < 0):
                widget = _Room() if at is None else spare.pop(at)
            else:
                widget = self._new(entry)
            self.widgets.append(widget)
            if isinstance(entry, Remark) and isinstance(widget, Field):
                widget.show_text(entry.text)
        if allowed < 0:
            self.growing.start()
        for widget in spare.values():
            discard(widget)
        if self.widgets != before:
            for widget in before:
                self._column.removeWidget(widget)
            for widget in self.widgets:
                self._column.addWidget(widget)
                if isinstance(widget, Field):
                    widget.show()  # now, so that it can take the focus
        self.title.show_text(outline.title)
        is_among = len(workspace.pairings) > 1
        for pin, card in self.cards:
            state = workspace.document.state_of(pin.pairing)
            card.title.setText(title_of_pin(pin, state.pairing if state else None))
            name = workspace.title(state.pairing) if state and is_among else ""
            short = card.badge.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideMiddle, _WIDEST_BADGE
            )
            card.badge.set(short, "muted", name)

    def reveal(self, at: int) -> None:
        """Once it has its place."""

        def scroll() -> None:
            if not 0 <= at < len(self.widgets):
                return
            if (widget := self.widgets[at]).hasFocus():
                self.area.ensureWidgetVisible(widget)
            else:
                self.area.verticalScrollBar().setValue(widget.y() - GRID if at else 0)

        later(self, scroll)

    def _grow(self) -> None:
        self.follow()
        self.grown.emit()

    def _new(self, entry: OutlineEntry) -> QWidget:
        widget: Field | PinCard | PinnedExhibitCard

        def tell(signal: SignalInstance, *more: object) -> None:
            if widget in self.widgets:
                signal.emit(self.widgets.index(widget), *more)

        if isinstance(entry, Remark):
            heading, note = tr("A heading"), tr("A note in your own words")
            widget = HeadingField(heading, "title") if entry.is_heading else NoteField(note)
            widget.written.connect(lambda text: tell(self.written, text))
            widget.entered.connect(partial(tell, self.entered))
            return widget
        state = self._workspace.document.state_of(entry.pairing)
        title = title_of_pin(entry, state.pairing if state else None)
        if isinstance(entry, Request) and entry.exhibit in EXHIBITS:
            widget = PinnedExhibitCard(EXHIBITS[entry.exhibit])
            widget.rows_wanted.connect(lambda rows: tell(self.rows_wanted, rows))
            widget.chart.choices_wanted.connect(lambda _: tell(self.opened))
        else:
            widget = PinCard(entry, title)
        widget.pin.clicked.connect(lambda: tell(self.removed))
        source = tr("Go to the source of “{title}”", title=title)
        widget.add_tool(IconButton("arrow-square-out", source, lambda: tell(self.opened)))
        return widget


def _identity(entry: OutlineEntry) -> object:
    return entry.key if isinstance(entry, Remark) else entry
