"""The number that each value of a column is given as."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from xai_desktop.engine.preparation.cells import spelled
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.preparation.parts import NO_PARENT, Index, TitledTable, dress_table
from xai_desktop.ui.theme import theme
from xai_desktop.wording import whole
from xai_desktop.workspace.preparing.typed import as_text, typed_number
from xai_desktop.workspace.preparing.usual import GAP

VALUE, ROWS, CODE = range(3)
_ROW_HEIGHT, _IN_VIEW = 26, 7


class _Codes(TitledTable):
    """Its last row is empty, for a value that the data does not have."""

    titles = (Phrase("Value"), Phrase("Rows"), Phrase("Code"))
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._levels: list[str] = []
        self._counts: Mapping[str, int] = {}

    def show_codes(self, codes: Mapping[str, float], counts: Mapping[str, int]) -> None:
        self.beginResetModel()
        self.texts = dict.fromkeys(counts, "")
        self.texts |= {spelled(level): as_text(code) for level, code in codes.items()}
        self._levels, self._counts = list(self.texts), counts
        self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._levels) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == (CODE if index.row() < len(self._levels) else VALUE)
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if editable else usual

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | QColor | None:
        level = self._levels[index.row()] if index.row() < len(self._levels) else None
        code = "" if level is None else self.texts[level]
        if role == Qt.ItemDataRole.EditRole:
            return code
        if role == Qt.ItemDataRole.ForegroundRole:
            colours = theme().palette
            inks = (colours.text, colours.faint, colours.accent_text)
            return QColor(inks[index.column()] if code else colours.faint)
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if level is None:
            return tr("Another value…") if index.column() == VALUE else ""
        rows = whole(self._counts.get(level, 0)) if self._counts else ""
        return (tr("a gap") if level == GAP else level, rows, code or tr("none"))[index.column()]

    def setData(self, index: Index, value: object, role: int = Qt.ItemDataRole.EditRole) -> bool:
        text, at = str(value).strip(), index.row()
        if at < len(self._levels) and text != self.texts[self._levels[at]]:
            self.texts[self._levels[at]] = text
            self.dataChanged.emit(self.index(at, VALUE), index)
            self.edited.emit()
        elif at == len(self._levels) and text and text not in self.texts:
            self.beginInsertRows(NO_PARENT, at, at)
            self._levels.append(text)
            self.texts[text] = ""
            self.endInsertRows()
        return True


class CodeTable(QTableView):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._codes = _Codes()
        self.setModel(self._codes)
        dress_table(self, tr("Code table"), _ROW_HEIGHT)
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.AnyKeyPressed | triggers.EditKeyPressed)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(VALUE, QHeaderView.ResizeMode.Stretch)
        for section, least in ((ROWS, 60), (CODE, 80)):
            self.setColumnWidth(
                section, max(least, self.horizontalHeader().sectionSizeHint(section))
            )
        self.clicked.connect(self._edit_row)
        self._codes.edited.connect(self.edited)

    def show_codes(self, codes: Mapping[str, float], counts: Mapping[str, int]) -> None:
        self._codes.show_codes(codes, counts)
        rows = min(self._codes.rowCount(), _IN_VIEW)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows * _ROW_HEIGHT)

    def typed(self) -> dict[str, float]:
        numbers = {level: typed_number(text) for level, text in self._codes.texts.items()}
        if not (codes := {level: code for level, code in numbers.items() if code is not None}):
            raise XaiError("Give at least one value a code.")
        return codes

    def _edit_row(self, index: QModelIndex) -> None:
        last = index.row() == self._codes.rowCount() - 1
        self.setCurrentIndex(cell := index.siblingAtColumn(VALUE if last else CODE))
        self.edit(cell)
