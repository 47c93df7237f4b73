"""Asking what a stand-in model should learn to predict."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QFrame

from xai_desktop.messages import tr
from xai_desktop.ui.widgets import IconButton, Label, button, column, row


class OutcomeQuestion(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._title = Label("", "heading", elide=True)
        self.choice = QComboBox()
        self.choice.setAccessibleName(tr("Outcome column"))
        self.choice.setFixedWidth(220)
        self.train = button(tr("Train a stand-in"), kind="primary")
        self.open_model = button(tr("Open a model…"))
        self.dismiss = IconButton("x", tr("Dismiss"))
        why = tr(
            "Open your model for this data, or the app trains a stand-in to predict the column."
        )
        words = column(self._title, Label(why, "small", "muted", elide=True), spacing=2)
        line = row(words, self.choice, self.train, self.open_model, self.dismiss, margins=12)
        line.setStretch(0, 1)
        self.setLayout(line)
        self.hide()

    def ask(self, file: str, choices: Sequence[str], guess: str) -> None:
        self._title.setText(tr("Which column of “{file}” is the outcome?", file=file))
        self.choice.clear()
        self.choice.addItems(choices)
        self.choice.setCurrentText(guess)
        self.show()
        self.choice.setFocus()
