"""Asking which of several models or tables to open."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFrame

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.widgets import IconButton, Label, button, column, row

_WORDS = {
    "model": (
        Phrase("Which model do you want to explain?"),
        Phrase("There are {count} models. You can add the others later, to compare them."),
    ),
    "table": (
        Phrase("Which table holds the rows to explain?"),
        Phrase("There are {count} tables. You can add the others later, to compare them."),
    ),
}


class FileQuestion(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.title, self._why = (
            Label("", "heading", elide=True),
            Label("", "small", "muted", elide=True),
        )
        self.choice = QComboBox()
        self.choice.setAccessibleName(tr("File to open"))
        self.choice.setFixedWidth(340)
        self.confirm = button(tr("Open"), kind="primary")
        self.dismiss = IconButton("x", tr("Dismiss"))
        words = column(self.title, self._why, spacing=2)
        line = row(words, self.choice, self.confirm, self.dismiss, margins=12)
        line.setStretch(0, 1)
        self.setLayout(line)
        self.hide()

    def ask(self, what: str, files: Sequence[str], chosen: str | None = None) -> None:
        """`what` is "model" or "table"."""
        title, why = _WORDS[what]
        self.title.setText(title.text)
        self._why.setText(tr(why, count=len(files)))
        self.choice.clear()
        one_drive = len({Path(file).anchor for file in files}) == 1
        common = os.path.commonpath(files) if one_drive else ""
        for file in files:
            self.choice.addItem(file.removeprefix(common).lstrip(os.sep) or file, file)
        self.choice.setCurrentIndex(max(self.choice.findData(chosen), 0))
        self.show()
        self.choice.setFocus()
