"""A table's first rows, under two rows in which each column's role and type are chosen."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableView, QWidget

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.data.roles import Role
from xai_desktop.files.tables.options import ColumnType
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.theme import font, theme
from xai_desktop.ui.widgets import row, tooltip
from xai_desktop.wording import MISSING, plain

ROLES: dict[Role, Phrase] = {
    "input": Phrase("Input"),
    "outcome": Phrase("Outcome", context="the column that a model predicts"),
    "id": Phrase("ID"),
    "ignore": Phrase("Ignore"),
}
TYPES: dict[ColumnType, Phrase] = {
    "number": Phrase("Number", context="type of a column"),
    "category": Phrase("Category"),
    "date": Phrase("Date"),
    "boolean": Phrase("True or false"),
    "text": Phrase("Text as written"),
}
_CHOICE_ROWS = (Phrase("Role"), Phrase("Type", context="noun"))
_AROUND_A_CHOICE = 44
_Index = QModelIndex | QPersistentModelIndex
_Item = Qt.ItemDataRole
_TOP = QModelIndex()


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.frame = pd.DataFrame()
        self.roles: Mapping[Any, Role] = {}

    def rowCount(self, parent: _Index = _TOP) -> int:
        return 0 if self.frame.empty else len(self.frame) + len(_CHOICE_ROWS)

    def columnCount(self, parent: _Index = _TOP) -> int:
        return self.frame.shape[1]

    def headerData(self, at: int, side: Qt.Orientation, role: int = _Item.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical:
            number = at - len(_CHOICE_ROWS)
            shown = _CHOICE_ROWS[at].text if number < 0 else str(number)
            return shown if role == _Item.DisplayRole else None
        name = str(self.frame.columns[at])
        return {_Item.DisplayRole: name, _Item.ToolTipRole: tooltip(name)}.get(_Item(role))

    def data(self, index: _Index, role: int = _Item.DisplayRole) -> Any:
        at = index.row() - len(_CHOICE_ROWS)
        if at < 0 or role not in (_Item.DisplayRole, _Item.ForegroundRole, _Item.ToolTipRole):
            return None
        value = plain(self.frame.iat[at, index.column()])
        if role == _Item.ForegroundRole:
            ignored = self.roles[self.frame.columns[index.column()]] == "ignore"
            return QColor(theme().palette.faint) if ignored or value is None else None
        # Every digit and no separator, so that a misread decimal mark shows.
        text = localize_digits(f"{value:.15g}") if isinstance(value, float) else str(value)[:500]
        if role == _Item.ToolTipRole:
            return tooltip(text) if len(text) > 16 else None
        return tr(MISSING) if value is None else text


class PreviewGrid(QTableView):
    role_chosen = Signal(object, str)  # the column, and a Role
    type_chosen = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self._types: Mapping[Any, ColumnType] = {}
        self._choices: dict[int, tuple[QComboBox, QComboBox]] = {}
        self.setModel(self._rows)
        self.setAccessibleName(tr("The first rows"))
        self.setFont(font("small"))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        names = self.horizontalHeader()
        titles = map(tr, (*ROLES.values(), *TYPES.values()))
        widest = max(map(self.fontMetrics().horizontalAdvance, titles))
        names.setDefaultSectionSize(max(132, widest + _AROUND_A_CHOICE))
        names.setMinimumSectionSize(100)
        names.setTextElideMode(Qt.TextElideMode.ElideRight)
        names.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().setStyleSheet("QHeaderView::section { border: none; }")
        self.verticalHeader().setDefaultSectionSize(28)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # Queued, as these also fire in the middle of a reset, which then deletes the boxes.
        for signal in (self.horizontalScrollBar().valueChanged, names.geometriesChanged):
            signal.connect(self._add_choices_in_view, Qt.ConnectionType.QueuedConnection)

    def show_table(
        self, frame: pd.DataFrame, types: Mapping[Any, ColumnType], roles: Mapping[Any, Role]
    ) -> None:
        old = self._rows.frame
        self._types = types
        if frame.shape == old.shape and frame.columns.equals(old.columns):
            self._rows.frame = frame  # in place, so that the keyboard focus stays where it is
        else:
            self._rows.beginResetModel()
            self._rows.frame, self._rows.roles, self._choices = frame, roles, {}
            self._rows.endResetModel()
            self._widen_sentences(frame)
        self.show_roles(roles)
        self._add_choices_in_view()

    def show_roles(self, roles: Mapping[Any, Role]) -> None:
        self._rows.roles = roles
        for at in self._choices:
            self._show_choices(at)
        self.viewport().update()

    def choices(self, at: int) -> tuple[QComboBox, QComboBox]:
        """The role and type boxes of a column. They are made when first needed."""
        if at not in self._choices:
            self._choices[at] = (self._new_choice(0, at, ROLES), self._new_choice(1, at, TYPES))
            self._show_choices(at)
        return self._choices[at]

    def _widen_sentences(self, frame: pd.DataFrame) -> None:
        for at in range(frame.shape[1] if frame.shape[1] <= 4 else 0):
            if frame.iloc[:, at].astype("str").str.len().mean() > 24:
                self.setColumnWidth(at, 440)

    @Slot()
    def _add_choices_in_view(self) -> None:
        count, first = self._rows.columnCount(), max(self.columnAt(0), 0)
        for at in range(first, min(first + self.width() // 100 + 2, count)):
            self.choices(at)

    def _new_choice(self, line: int, at: int, titles: Mapping[Any, Phrase]) -> QComboBox:
        choice = QComboBox()
        choice.setProperty("kind", "compact")
        choice.setFont(font("small"))
        choice.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        name = self._rows.frame.columns[at]
        choice.setAccessibleName(
            tr("Type of {column}" if line else "Role of {column}", column=name)
        )
        choice.setProperty("place", [line, at])
        for value, title in titles.items():
            choice.addItem(title.text, value)
        choice.activated.connect(self._report)
        holder = QWidget()
        holder.setLayout(row(choice, margins=(0, 2, 8, 2)))
        self.setIndexWidget(self._rows.index(line, at), holder)
        return choice

    def _report(self) -> None:
        choice = self.sender()
        assert isinstance(choice, QComboBox)
        line, at = choice.property("place")
        chosen = (self.role_chosen, self.type_chosen)[line]
        chosen.emit(self._rows.frame.columns[at], choice.currentData())

    def _show_choices(self, at: int) -> None:
        name = self._rows.frame.columns[at]
        values = (self._rows.roles[name], self._types[name])
        for choice, value in zip(self._choices[at], values, strict=True):
            choice.setCurrentIndex(choice.findData(value))
