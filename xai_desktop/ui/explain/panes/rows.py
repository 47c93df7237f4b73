"""The row browser: find a case by filtering and sorting, or among mistakes and close calls."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.selection import RowFilter, Subset
from xai_desktop.faults import problem
from xai_desktop.messages import tr
from xai_desktop.ui.explain.panes.row_list import RowList, RowPainter
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.theme import font, icon
from xai_desktop.ui.widgets import InlineMessage, Label, Segmented, tooltip
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.filter_line import FilterLine
from xai_desktop.wording import cell, whole
from xai_desktop.workspace.commands import ChooseRow, FilterRows
from xai_desktop.workspace.rows import ACTUAL, PREDICTION, ROW, list_rows
from xai_desktop.workspace.workspace import Workspace

_TYPING_MS = 150
_NO_DATA = "No data is open. Open or drop some to browse it here."
_FILTER_HELP = (
    "A row number, any text, or a comparison such as “age > 40” or “job = {missing}”. "
    "Join several with “;”."
)


class RowBrowser(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Rows"), term="rows")
        self._workspace, self._scoring = workspace, workspace.scoring
        self.jobs = jobs_of(self)  # its own, so that a slow model cannot hold up a filter
        self.query = RowFilter()  # the workspace's, as it was last listed
        self.list = RowList()
        self._subsets: list[str] = []
        self._jump = False  # whether to open the first row of the listing that is on its way
        self.filter = FilterLine(placeholderText=tr("Filter rows"), clearButtonEnabled=True)
        self.filter.setAccessibleName(tr("Filter rows"))
        self.filter.setToolTip(tooltip(tr(_FILTER_HELP, missing=cell(None))))
        self.filter.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.subset = Segmented(tr("Which rows"))
        self.table = _table(self.list)
        self.remark = Label("", "small", "muted", wrap=True)
        self.picked = InlineMessage(closable=True)
        self.picked.dismissed.connect(lambda: self._ask(picked=None))
        for widget in (self.picked, self.filter, self.subset, self.remark):
            self.body.addWidget(widget)
        self.body.addWidget(self.table, 1)

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(lambda: self._ask())
        self.filter.textChanged.connect(lambda: self._typing.start())
        self.filter.returnPressed.connect(lambda: self._ask(True))
        self.subset.changed.connect(self.show_subset)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.table.selectionModel().currentRowChanged.connect(self._move)
        self.table.clicked.connect(self._pick)
        # Captions stand still while the cells scroll.
        self.table.horizontalScrollBar().valueChanged.connect(
            lambda: self.table.viewport().update()
        )
        self._scoring.changed.connect(self.show_scores)

    def show_pairing(self) -> None:
        pairing = self._workspace.pairing
        assert pairing is not None
        self.jobs.cancel("rows")
        self.query, self._jump = RowFilter(), False
        self.list.show_pairing(pairing)
        self.table.setColumnHidden(ACTUAL, pairing.outcome is None)
        texts = str(len(pairing.table) - 1), self.list.headerData(ROW, Qt.Orientation.Horizontal)
        digits = max(map(self.table.fontMetrics().horizontalAdvance, texts))
        self.table.setColumnWidth(ROW, max(digits + 14, 46))
        for at, least in ((PREDICTION, 104), (ACTUAL, 70)):
            title = self.list.headerData(at, Qt.Orientation.Horizontal)
            needed = self.table.horizontalHeader().fontMetrics().horizontalAdvance(title) + 24
            self.table.setColumnWidth(at, max(least, needed))
        subsets = [("all", tr("All"))]
        if pairing.outcome is not None:
            subsets.append(("mistakes", tr("Mistakes")))
        if pairing.model.classes:
            subsets.append(("borderline", tr("Borderline")))
        self.subset.set_choices(subsets)
        self._subsets = [name for name, _ in subsets]
        self._show_query()
        self.subset.setVisible(len(subsets) > 1 and len(pairing.table) > 0)
        self.filter.setEnabled(len(pairing.table) > 0)
        self.table.horizontalHeader().setVisible(len(pairing.table) > 0)
        bars = Qt.ScrollBarPolicy
        self.table.setHorizontalScrollBarPolicy(
            bars.ScrollBarAsNeeded if len(pairing.table) else bars.ScrollBarAlwaysOff
        )
        self.table.verticalHeader().setDefaultSectionSize(self.list.row_height)
        self._mark_current()
        self._count()
        self.show_scores()

    def show_scores(self) -> None:
        scoring = self._scoring
        self.set_progress(scoring.progress)
        self.subset.setEnabled(scoring.scored is not None)
        if scoring.problem:
            self._say(tr("The rows could not be scored. {problem}", problem=scoring.problem))
        if scoring.scored is not self.list.scored:
            self.list.scored = scoring.scored
            self.table.viewport().update()
            self._count()
            if self.query.sort == PREDICTION or self.query.subset != "all":
                self._list()

    def show_state(self) -> None:
        if (query := self._workspace.document.current.row_filter) != self.query:
            self.query = query
            self._show_query()
            self._list()
        if self.list.current != self._current():
            self._mark_current()

    def show_subset(self, subset: Subset) -> None:
        """List those rows, most telling first, and open the first."""
        if subset in self._subsets and self._scoring.scored:
            self._ask(subset != "all", subset=subset, sort=None)

    def step(self, by: int) -> None:
        """Open the next or previous listed row."""
        if len(self.list.rows):
            at = self.list.position_of(self._workspace.state.row)
            at = 0 if at is None else min(max(at + by, 0), len(self.list.rows) - 1)
            self._choose(self.list.rows[at])

    def _current(self) -> int | None:
        pairing, state = self._workspace.pairing, self._workspace.state
        return None if pairing and pairing.is_custom(state) else state.row

    def _mark_current(self) -> None:
        self.list.current = self._current()
        at = self.list.position_of(self._workspace.state.row)
        if at is not None and at != self.table.currentIndex().row():
            self.table.setCurrentIndex(self.list.index(at, self._first_visible_column()))
        self.table.viewport().update()

    def _choose(self, row: int) -> None:
        self._workspace.apply(ChooseRow(int(row)))

    def _ask(self, jump: bool = False, **changes: Any) -> None:
        pairing = self._workspace.pairing
        text = self.filter.stored(pairing.table) if pairing else ""
        query = replace(self.query, **{"text": text, **changes})
        self._typing.stop()
        self._jump = jump
        self._list() if query == self.query else self._workspace.apply(FilterRows(query))

    def _show_query(self) -> None:
        query, header, order = self.query, self.table.horizontalHeader(), Qt.SortOrder
        if pairing := self._workspace.pairing:
            self.filter.show_stored(query.text, pairing.table)
        self._typing.stop()
        self.picked.show_message(query.picked.title if query.picked else "")
        self.subset.set_value(query.subset if query.subset in self._subsets else "all")
        way = order.DescendingOrder if query.descending else order.AscendingOrder
        header.setSortIndicator(-1 if query.sort is None else query.sort, way)

    def _list(self) -> None:
        pairing, scored, query = self._workspace.pairing, self._scoring.scored, self.query
        assert pairing is not None
        self.jobs.call(
            "rows",
            lambda: list_rows(pairing.table, pairing.outcome, scored, query),
            self._show_rows,
            lambda error: self._say(problem(error)),
        )

    def _show_rows(self, rows: Ints) -> None:
        self.list.show_rows(rows)
        self._count()
        jump, self._jump = self._jump, False
        if jump and len(rows):
            self._choose(rows[0])
        self._mark_current()
        self.table.scrollToTop()

    def _count(self) -> None:
        assert self._workspace.pairing is not None
        listed, total = len(self.list.rows), len(self._workspace.pairing.table)
        self.method.setText(
            whole(total)
            if listed == total
            else tr("{count:,} of {total:,}", count=listed, total=total)
        )
        self._say("" if listed else tr("No row matches.") if total else tr(_NO_DATA))

    def _say(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        sort, descending = column if column >= 0 else None, order == Qt.SortOrder.DescendingOrder
        if (sort, descending) != (self.query.sort, self.query.descending):
            self._ask(sort=sort, descending=descending)

    def _first_visible_column(self) -> int:
        return max(self.table.columnAt(8), 0)

    def _move(self, index: QModelIndex) -> None:
        """Marking the current row must not put it back in place of the user's own input."""
        if index.isValid() and self.list.rows[index.row()] != self._workspace.state.row:
            self._pick(index)

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid():
            self._choose(self.list.rows[index.row()])


def _table(rows: RowList) -> QTableView:
    table = QTableView(showGrid=False, wordWrap=False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(tr("Rows"))
    table.setModel(rows)
    table.setItemDelegate(RowPainter(rows))
    table.setFont(font("small"))
    table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)  # the painter marks it
    table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setDefaultSectionSize(112)
    header.setTextElideMode(Qt.TextElideMode.ElideRight)
    header.setHighlightSections(False)
    header.setSortIndicatorShown(True)
    header.setSortIndicatorClearable(True)
    return table
