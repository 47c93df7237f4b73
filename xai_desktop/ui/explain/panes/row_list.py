"""The rows as a Qt table. It holds only their positions, so its cost is that of the screen."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from xai_desktop.engine.arrays import Ints
from xai_desktop.messages import tr
from xai_desktop.ui.theme import theme
from xai_desktop.wording import cell, number, percent
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import ACTUAL, PREDICTION, ROW, Scored, other_columns, outcome_name
from xai_desktop.workspace.text.pairing import TextPairing

Index = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PADDING = 6
_LINE, _CAPTION = 26, 18  # heights


class RowList(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Ints = np.empty(0, np.intp)
        self.scored: Scored | None = None
        self.current: int | None = 0  # the row of the data that is being explained
        self.captions: Sequence[str] = ()  # texts, each shown under its row's cells
        self._titles: list[str] = []
        self._arrays: list[Any] = []

    @property
    def row_height(self) -> int:
        return _LINE + _CAPTION * bool(self.captions)

    def show_pairing(self, pairing: Pairing) -> None:
        table, others = pairing.table, other_columns(pairing.table, pairing.outcome)
        self.beginResetModel()
        self.captions = ()
        if isinstance(pairing, TextPairing):
            self.captions = pairing.texts
        self._titles = [tr("Row"), tr("Prediction"), tr("Actual"), *map(str, others)]
        self._arrays = [
            None if key is None else table[key].array for key in (pairing.outcome, *others)
        ]
        self.rows, self.scored = np.arange(len(table)), None
        self.endResetModel()

    def show_rows(self, rows: Ints) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def position_of(self, row: int) -> int | None:
        if row < len(self.rows) and self.rows[row] == row:
            return row
        found = np.flatnonzero(self.rows == row)
        return int(found[0]) if len(found) else None

    def texts(self, row: int, column: int) -> tuple[str, str]:
        """What a cell shows at its left, and at its right."""
        if column == ROW:
            return str(row), ""
        if column == PREDICTION:
            return self._prediction(row)
        values = self._arrays[column - ACTUAL]
        text = "" if values is None else cell(values[row])
        if column == ACTUAL and self.scored and self.scored.truth is not None:
            text = outcome_name(self.scored.model, values[row], self.scored.truth[row])
        if column == ACTUAL and self.is_mistake(row):
            return f"≠ {text}", ""
        return text, ""

    def is_mistake(self, row: int) -> bool:
        return self.scored is not None and self.scored.is_mistake(row)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in _TEXT_ROLES:
            return " ".join(self.texts(int(self.rows[index.row()]), index.column())).strip()
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        wanted = orientation == Qt.Orientation.Horizontal and role in _TEXT_ROLES
        return self._titles[section] if wanted else None

    def _prediction(self, row: int) -> tuple[str, str]:
        if self.scored is None:
            return "", ""
        model, predicted = self.scored.model, self.scored.predicted[row]
        value = float(self.scored.scores[row, predicted])
        if np.isnan(value):  # a row that the model refuses, or a picture that could not be read
            return tr("no score"), ""
        if model.classes is None:
            return number(value), ""
        sureness = percent(value, 0) if model.units == "probability" else number(value, 3)
        return cell(model.class_names[predicted]), sureness


class RowPainter(QStyledItemDelegate):
    """Paints a cell in one go, where the stock delegate asks the model seven times."""

    def __init__(self, rows: RowList) -> None:
        super().__init__(rows)
        self._list = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, row, column = theme().palette, int(self._list.rows[index.row()]), index.column()
        left, right = self._list.texts(row, column)
        if row == self._list.current:
            painter.fillRect(option.rect, QColor(colours.accent_soft))
            if column == ROW and option.widget.hasFocus():
                painter.fillRect(
                    option.rect.adjusted(0, 0, 2 - option.rect.width(), 0), QColor(colours.accent)
                )
        area, metrics = option.rect.adjusted(_PADDING, 0, -_PADDING, 0), option.fontMetrics
        if self._list.captions:
            self._paint_caption(painter, option, self._list.captions[row])
            area.setHeight(_LINE)
        if right:
            painter.setPen(QColor(colours.muted))
            painter.drawText(area, _RIGHT, right)
            area.setRight(area.right() - metrics.horizontalAdvance(right) - 2)
        ink = {ROW: colours.faint, PREDICTION: colours.text}.get(column, colours.muted)
        wrong = column == ACTUAL and self._list.is_mistake(row)
        painter.setPen(QColor(colours.bad if wrong else ink))
        cut = metrics.elidedText(left[:200], Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, _LEFT, cut)

    def _paint_caption(self, painter: QPainter, option: QStyleOptionViewItem, text: str) -> None:
        """It runs across the view, and each cell paints its own stretch of it."""
        width = cast(QTableView, option.widget).viewport().width() - 2 * _PADDING
        line = QRect(_PADDING, option.rect.top() + _LINE - 5, width, _CAPTION)
        words = " ".join(text[:200].split())
        painter.save()
        painter.setClipRect(option.rect, Qt.ClipOperation.IntersectClip)
        painter.setPen(QColor(theme().palette.muted))
        painter.drawText(
            line, _LEFT, option.fontMetrics.elidedText(words, Qt.TextElideMode.ElideRight, width)
        )
        painter.restore()
