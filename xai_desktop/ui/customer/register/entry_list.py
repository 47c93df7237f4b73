"""Applications in a list, each as its latest entry."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from xai_desktop.lending.outcomes import PHRASES, TONES
from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.register.standing import entry_title, next_step
from xai_desktop.ui.theme import Role, Tone, font, theme
from xai_desktop.ui.widgets import isolate
from xai_desktop.wording import series

_Index = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_HEIGHT, _GAP = 54, 12


class _EntryModel(QAbstractListModel):
    entries: Sequence[Entry] = ()
    today = date.min

    def rowCount(self, parent: _Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        entry = self.entries[index.row()]
        step = next_step(entry, self.today)[0]
        said = (entry_title(entry), _details(entry), PHRASES[entry.outcome].text, step)
        return series(filter(None, said))


class EntryList(QListView):
    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Applications in the register"))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self._model = _EntryModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_EntryPainter(self._model))
        self.selectionModel().currentChanged.connect(self.picked)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._model.entries

    def current(self) -> Entry | None:
        return self.entries[at] if (at := self.currentIndex().row()) >= 0 else None

    def show_entries(self, entries: Sequence[Entry], today: date, stays: bool) -> None:
        """The same application stays picked, if it is still there. It emits nothing.

        With `stays`, the list is not scrolled.
        """
        before, model, scrolled = self.current(), self._model, self.verticalScrollBar().value()
        cases = [each.case for each in entries]
        with QSignalBlocker(self):
            model.beginResetModel()
            model.entries, model.today = entries, today
            model.endResetModel()
            if before and before.case in cases:
                self.setCurrentIndex(model.index(cases.index(before.case)))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled * stays)
        if not stays:
            self.scrollTo(self.currentIndex())

    def pick_first(self) -> None:
        if self.entries and not self.current():
            self.setCurrentIndex(self._model.index(0))


class _EntryPainter(QStyledItemDelegate):
    def __init__(self, model: _EntryModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, _HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, entry = theme().palette, self._model.entries[index.row()]
        flags, whole = QStyle.StateFlag, option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_picked = bool(option.state & flags.State_Selected)
        has_focus = bool(option.state & flags.State_HasFocus)
        if is_picked or has_focus or option.state & flags.State_MouseOver:
            ring = QPen(QColor(colours.accent_text)) if has_focus else QPen(Qt.PenStyle.NoPen)
            painter.setPen(ring)
            painter.setBrush(QColor(colours.accent_soft if is_picked else colours.sunken))
            painter.drawRoundedRect(whole.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        upper = QRect(whole.x() + _GAP, whole.y() + 7, whole.width() - 2 * _GAP, 20)
        lower = upper.translated(0, 19)
        outcome: tuple[str, Tone] = PHRASES[entry.outcome].text, TONES[entry.outcome]
        step, tone = next_step(entry, self._model.today)
        # Each takes its room from the line, so the outcome goes before a long name.
        _put(painter, upper, outcome[0], "small_strong", outcome[1], at_end=True)
        _put(painter, lower, step, "small_strong" if tone == "bad" else "small", tone, at_end=True)
        _put(painter, upper, entry_title(entry), "strong", "faint" if entry.erased else "text")
        _put(painter, lower, _details(entry), "small", "muted")
        painter.restore()


def _details(entry: Entry) -> str:
    return " · ".join(
        filter(None, [isolate(entry.reference) * bool(entry.name), stored_day(entry.at)])
    )


def _put(
    painter: QPainter, line: QRect, text: str, role: Role, tone: Tone, at_end: bool = False
) -> None:
    painter.setFont(font(role))
    painter.setPen(QColor(theme().palette.ink(tone)))
    metrics, sides = painter.fontMetrics(), Qt.AlignmentFlag
    cut = metrics.elidedText(
        " ".join(text[:200].split()), Qt.TextElideMode.ElideRight, line.width()
    )
    side = sides.AlignRight if at_end else sides.AlignLeft
    painter.drawText(line, side | sides.AlignVCenter, cut)
    line.setRight(line.right() - metrics.horizontalAdvance(cut) - _GAP)
