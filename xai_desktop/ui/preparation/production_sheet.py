"""The model's scores beside those that it gave in production."""

from collections.abc import Sequence
from math import isnan

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from xai_desktop.engine.feeding.verdict import ScoreMismatch
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.preparation.parts import (
    NO_PARENT,
    ChoiceBox,
    Index,
    TitledTable,
    dress_table,
    hint,
)
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.wording import number, signed
from xai_desktop.workspace.preparing.drafting import Drafting

_ABOUT = (
    "If the data has a column with the scores that this model gave in production, choose it. "
    "Scores that agree with it confirm the whole preparation."
)


class _Differences(TitledTable):
    titles = (Phrase("Row"), Phrase("Score here"), Phrase("In the file"), Phrase("Difference"))

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[ScoreMismatch] = ()

    def show_rows(self, rows: Sequence[ScoreMismatch]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        at, ours, theirs = self.rows[index.row()]
        here, gap = (
            (tr("no score"), "") if isnan(ours) else (number(ours, 6), signed(ours - theirs))
        )
        return (str(at), here, number(theirs, 6), gap)[index.column()]


class ProductionSheet(QWidget):
    row_requested = Signal(int)

    def __init__(self, drafting: Drafting) -> None:
        super().__init__()
        self._drafting, self._list = drafting, _Differences()
        self.column, self.table = ChoiceBox(tr("Column of production scores")), QTableView()
        self.column.setFixedWidth(240)
        self.summary = Label("", "strong", elide=True)
        self.explain = button(tr("Explain this row"), self._request, kind="quiet")
        self.table.setModel(self._list)
        dress_table(self.table, tr("Rows whose scores differ"), 26)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        top = row((hint(tr(_ABOUT)), 1), self.column, spacing=2 * GRID)
        found = row(self.summary, None, self.explain)
        self.setLayout(column(top, found, (self.table, 100), None, margins=(0, GRID, 0, 0)))
        self.column.activated.connect(
            lambda: drafting.edit(lambda draft: draft.with_against(self.column.currentData()))
        )
        self.table.activated.connect(self._request)
        drafting.changed.connect(self._show_draft)
        drafting.checked_changed.connect(self._show_checked)
        self._show_draft()
        self._show_checked()

    def _show_draft(self) -> None:
        draft = self._drafting.draft
        shown = self.column.currentData() if draft.against is None else draft.against
        offer_choices(
            self.column,
            [("", tr("None")), *((key, key) for key in draft.numeric_columns)],
            shown or "",
        )

    def _show_checked(self) -> None:
        feeding = self._drafting.checked.feeding
        if feeding is None and not self._drafting.checked.done and self._list.rows:
            return
        rows, against = (feeding.differences, feeding.against) if feeding else ((), None)
        if feeding:
            self.column.setCurrentIndex(
                self.column.findData("" if against is None else str(against))
            )
        self._list.show_rows(rows)
        self.table.selectRow(0)
        self.table.setVisible(bool(rows))
        self.explain.setVisible(bool(rows))
        said = tr(
            ("{count:,} row differs from “{column}”.", "{count:,} rows differ from “{column}”."),
            count=len(rows),
            column=str(against),
        )
        if not rows:
            said = tr("No row differs from “{column}”.", column=str(against))
        self.summary.setText("" if against is None else said)

    def _request(self) -> None:
        if (at := self.table.currentIndex().row()) >= 0:
            self.row_requested.emit(self._list.rows[at].row)
