"""A formula, with menus that write its columns and functions for the user."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.preparation.formula import FUNCTIONS, bracketed
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.preparation.parts import fill_menu, hint, menu_button
from xai_desktop.ui.widgets import column, row

_USES = {
    "log": ("x", Phrase("natural logarithm")),
    "log1p": ("x", Phrase("log of 1 + x")),
    "min": ("x, y", Phrase("the smaller; caps x")),
    "max": ("x, y", Phrase("the larger")),
    "where": ("test, x, y", Phrase("x if the test holds, else y")),
    "fill": ("x, y", Phrase("y where x is a gap")),
    "missing": ("x", Phrase("1 for a gap, else 0")),
    "number": ("text", Phrase("23.4 from “23.4 kmpl”")),
    "part": ('text, "-", 2', Phrase("the second piece between dashes")),
}
EXAMPLE = "log([Income] + [Co-income])"


def _use_of(function: str) -> str:
    if function not in _USES:
        return f"{function}(…)"
    arguments, meaning = _USES[function]
    return f"{function}({arguments})\t{meaning}"


class FormulaBox(QWidget):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText(EXAMPLE)
        self.text.setAccessibleName(tr("Formula"))
        self.text.setFixedHeight(64)
        self.columns, self._columns = menu_button(tr("Insert a column"), tr("Insert a column"))
        self.functions, functions = menu_button(tr("Insert a function"), tr("Insert a function"))
        fill_menu(functions, map(_use_of, FUNCTIONS), self._call)
        marks = hint(tr("In a formula, write decimals with a point, and part values with commas."))
        self.setLayout(column(self.text, marks, row(self.columns, self.functions, None), spacing=2))
        marks.setHidden(localize_digits(".") == ".")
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
