"""The fields for the analyst's own words. They look like the page until they are pointed at."""

from math import ceil

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QTextEdit

from xai_desktop.ui.theme import Role, font

_FLAT = "*:!focus:!hover { background: transparent; border-color: transparent; }"
_LONGEST_LINE = 200


class HeadingField(QLineEdit):
    written = Signal(str)
    entered = Signal()

    def __init__(self, name: str, role: Role) -> None:
        super().__init__(placeholderText=name, maxLength=_LONGEST_LINE)
        self.setAccessibleName(name)
        self.setFont(face := font(role))
        self.setStyleSheet(f"* {{ font-size: {face.pixelSize()}px; font-weight: 600; }} {_FLAT}")
        self.textEdited.connect(self.written)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()


class NoteField(QTextEdit):
    """As tall as its text."""

    written = Signal(str)
    entered = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(placeholderText=name, acceptRichText=False, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setStyleSheet(f"* {{ padding: 1px 4px; }} {_FLAT}")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(lambda: self.written.emit(self.toPlainText()))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(max(ceil(self.document().size().height()), 24) + 6)
