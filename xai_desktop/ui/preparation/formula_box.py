"""A formula, with menus that write its columns and functions for the user."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from xai_desktop.engine.preparation.formula import FUNCTIONS, bracketed
from xai_desktop.ui.preparation.parts import fill_menu, menu_button
from xai_desktop.ui.widgets import column, row

_USES = {
    "log": "log(x)\tnatural logarithm",
    "log1p": "log1p(x)\tlog of 1 + x",
    "min": "min(x, y)\tthe smaller; caps x",
    "max": "max(x, y)\tthe larger",
    "where": "where(test, x, y)\tx if the test holds, else y",
    "fill": "fill(x, y)\ty where x is a gap",
    "missing": "missing(x)\t1 for a gap, else 0",
    "number": "number(text)\t23.4 from “23.4 kmpl”",
    "part": 'part(text, "-", 2)\tthe second piece between dashes',
}


class FormulaBox(QWidget):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText("log([Income] + [Co-income])")
        self.text.setAccessibleName("Formula")
        self.text.setFixedHeight(64)
        self.columns, self._columns = menu_button("Insert a column", "Insert a column")
        self.functions, functions = menu_button("Insert a function", "Insert a function")
        fill_menu(functions, (_USES.get(name, f"{name}(…)") for name in FUNCTIONS), self._call)
        self.setLayout(column(self.text, row(self.columns, self.functions, None), spacing=2))
        self.setFocusProxy(self.text)
        self.text.textChanged.connect(
            lambda: self.edited.emit(self.text.toPlainText().replace("\n", " "))
        )

    def offer(self, columns: list[str]) -> None:
        fill_menu(self._columns, columns, lambda name: self._insert(bracketed(name)))

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self.text):
            self.text.setPlainText(text)
            self.text.moveCursor(QTextCursor.MoveOperation.End)

    def _call(self, use: str) -> None:
        """Around what is selected; or around all of it, where nothing more could follow."""
        cursor, whole = self.text.textCursor(), self.text.toPlainText().rstrip()
        if cursor.atEnd() and not cursor.hasSelection() and whole.endswith(("]", ")")):
            self.text.selectAll()
        self._insert(f"{use.partition('(')[0]}({self.text.textCursor().selectedText()})")
        self.text.moveCursor(QTextCursor.MoveOperation.Left)

    def _insert(self, text: str) -> None:
        self.text.insertPlainText(text)
        self.text.setFocus()
