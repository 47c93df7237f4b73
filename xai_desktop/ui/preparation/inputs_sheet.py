"""The model's inputs, a line for each, beside the editor of those that are selected."""

from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView, QWidget

from xai_desktop.engine.preparation import Input
from xai_desktop.messages import tr
from xai_desktop.ui.opening.questions import open_once
from xai_desktop.ui.preparation.dialogs import AddColumnsDialog
from xai_desktop.ui.preparation.line_editor import LineEditor
from xai_desktop.ui.preparation.line_list import (
    EXAMPLES,
    INPUT,
    PLACE,
    ROW_HEIGHT,
    SOURCE,
    LineList,
    LinePainter,
    badge_room,
)
from xai_desktop.ui.preparation.parts import dress_table, entry, hint, menu_button, rule
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets import IconButton, Segmented, column, row
from xai_desktop.wording import series
from xai_desktop.workspace.preparing.checking import doubted
from xai_desktop.workspace.preparing.draft import Draft
from xai_desktop.workspace.preparing.drafting import Drafting
from xai_desktop.workspace.preparing.usual import Coding, lines_for

_EDITOR_WIDTH = 328


class InputsSheet(QWidget):
    def __init__(self, drafting: Drafting) -> None:
        super().__init__()
        self._drafting = drafting
        self.selected: list[int] = []  # the lines' places
        self.list, self.table, self.editor = LineList(), QTableView(), LineEditor(drafting)
        self.filter = entry(tr("Find an input"), tr("Find an input"))
        self.filter.setClearButtonEnabled(True)
        self.filter.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.subset = Segmented(tr("Which inputs"), [(False, tr("All")), (True, tr("To check"))])
        self.add, menu = menu_button(tr("Add"), tr("Add inputs"))
        menu.addAction(tr("An input"), self._add_line)
        menu.addAction(tr("Columns of the data…"), self._ask_for_columns)
        self.up = IconButton("arrow-up", tr("Move up (Alt+Up)"), lambda: self._move_by(-1))
        self.down = IconButton("arrow-down", tr("Move down (Alt+Down)"), lambda: self._move_by(1))
        self.remove = IconButton("trash", tr("Remove (Delete)"), self._remove)
        self.summary = hint()
        self._lay_out()

        self.filter.textChanged.connect(self._refilter)
        self.subset.changed.connect(self._refilter)
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        for keys, tool in (("Alt+Up", self.up), ("Alt+Down", self.down), ("Del", self.remove)):
            shortcut = QShortcut(QKeySequence(keys), self.table, tool.click)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.editor.move_requested.connect(self.move_to)
        drafting.changed.connect(lambda: self.select(self.selected))
        drafting.checked_changed.connect(self._show_examples)
        lines = drafting.draft.lines
        self.list.doubted = doubted(drafting.in_use)
        self.select(sorted(range(len(lines)), key=lambda at: self._urgency(lines[at]))[:1])
        self.setFocusProxy(self.table)

    def select(self, places: list[int]) -> None:
        """They are listed whatever the filter says, so that no line vanishes while it is edited."""
        lines = self._drafting.draft.lines
        self.selected = [at for at in places if at < len(lines)]
        chosen, selection = set(self.selected), QItemSelection()
        listed = [at for at, line in enumerate(lines) if at in chosen or self._passes(line)]
        rows = [position for position, at in enumerate(listed) if at in chosen]
        selecting = self.table.selectionModel()
        with QSignalBlocker(selecting):
            self.list.show_lines(lines, listed)
            for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
                span = [position for _, position in run]
                selection.select(self.list.index(span[0], PLACE), self.list.index(span[-1], SOURCE))
            selecting.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if rows and selecting.currentIndex().row() not in rows:
                first = self.list.index(rows[0], INPUT)
                selecting.setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.table.scrollTo(first)
        self.table.viewport().update()
        self._show_selected()

    def move_to(self, place: int) -> None:
        places = self.selected
        place = min(max(place, 0), len(self._drafting.draft.lines) - len(places))
        self.selected = list(range(place, place + len(places)))
        self._drafting.edit(lambda draft: draft.moved(places, place))

    def _move_by(self, places: int) -> None:
        self.move_to(self.selected[0] + places)

    def _lay_out(self) -> None:
        table = self.table
        table.setModel(self.list)
        dress_table(table, tr("The model's inputs"), ROW_HEIGHT)
        table.setItemDelegate(LinePainter(self.list))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(INPUT, QHeaderView.ResizeMode.Stretch)
        for section, width in ((PLACE, 44), (EXAMPLES, 204), (SOURCE, badge_room())):
            header.resizeSection(section, max(width, header.sectionSizeHint(section)))
        tools = row(self.add, self.up, self.down, self.remove, spacing=0)
        listing = column(row(self.filter, self.subset, tools), table, self.summary, spacing=4)
        self.editor.setFixedWidth(max(_EDITOR_WIDTH, self.editor.least_width()))
        self.setLayout(
            row(listing, rule(upright=True), self.editor, spacing=12, margins=(0, GRID // 2, 0, 0))
        )

    def _urgency(self, line: Input) -> tuple[bool, ...]:
        """The least for the line that most needs a look; all true if it needs none."""
        sound = line.settled and not self.list.shown(line).fault
        return sound, line.name not in self.list.doubted, _is_sure(line)

    def _passes(self, line: Input) -> bool:
        if self.subset.value() and all(self._urgency(line)):
            return False
        words = self.filter.text().strip().casefold()
        return not words or any(words in each.casefold() for each in (line.name, *line.columns))

    def _refilter(self) -> None:
        lines = self._drafting.draft.lines
        kept = [at for at in self.selected if self._passes(lines[at])]
        self.select(kept or [at for at, line in enumerate(lines) if self._passes(line)][:1])

    def _follow_selection(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        self.selected = sorted(self.list.places[index.row()] for index in rows)
        self._show_selected()

    def _show_selected(self) -> None:
        draft, places = self._drafting.draft, self.selected
        self.remove.setEnabled(bool(places))
        self.up.setEnabled(bool(places) and places[-1] >= len(places))
        self.down.setEnabled(bool(places) and places[0] + len(places) < len(draft.lines))
        self.summary.setText(_summary(draft))
        self.editor.show_lines(places)
        self._show_standing()

    def _show_examples(self) -> None:
        checked = self._drafting.checked
        if checked.done:
            self.list.doubted = doubted(checked.feeding)
        self.list.show_examples(checked.draft.lines, checked.shown)
        self._show_standing()

    def _show_standing(self) -> None:
        if len(self.selected) == 1:
            self.editor.show_standing(self.list.shown(self._drafting.draft.lines[self.selected[0]]))

    def _after_selection(self) -> int:
        return self.selected[-1] + 1 if self.selected else len(self._drafting.draft.lines)

    def _add_line(self) -> None:
        self.selected = [at := self._after_selection()]
        self._drafting.edit(lambda draft: draft.added([draft.blank_line()], at))
        self.editor.column.setFocus()

    def _ask_for_columns(self) -> None:
        dialog = AddColumnsDialog(self._drafting.draft, self)
        dialog.chosen.connect(self._add_columns)
        open_once(dialog)

    def _add_columns(self, columns: list[str], coding: Coding) -> None:
        drafting, at = self._drafting, self._after_selection()
        before = len(drafting.draft.lines)
        drafting.edit_slowly(
            lambda draft: draft.added(lines_for(draft, columns, coding), at),
            lambda: self.select(list(range(at, at + len(drafting.draft.lines) - before))),
        )

    def _remove(self) -> None:
        places = self.selected
        left = len(self._drafting.draft.lines) - len(places)
        self.selected = [min(places[0], left - 1)] if left else []
        self._drafting.edit(lambda draft: draft.removed(places))


def _is_sure(line: Input) -> bool:
    return line.source != "guessed"


def _summary(draft: Draft) -> str:
    lines, wanted = draft.lines, draft.chain.width
    lost = sum(not line.settled for line in lines)
    guessed = sum(line.settled and not _is_sure(line) for line in lines)
    counts = [tr(("{count:,} input", "{count:,} inputs"), count=len(lines))]
    counts += [tr(("{count:,} guessed", "{count:,} guessed"), count=guessed)] * bool(guessed)
    counts += [tr(("{count:,} not found", "{count:,} not found"), count=lost)] * bool(lost)
    if wanted not in (0, len(lines)):
        return tr("{counts}. The model takes {wanted:,}.", counts=series(counts), wanted=wanted)
    if draft.steps:
        names = [step.companion for step in draft.steps]
        counts.append(tr("then {companions:quoted,2}", companions=names))
    if draft.is_taken_by_name:
        return tr("{counts}. The model takes them by name.", counts=series(counts))
    return tr("{counts}. The model takes them in this order.", counts=series(counts))
