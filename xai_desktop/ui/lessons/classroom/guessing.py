"""What a guide gains in a teacher's lesson: the guess is noted, and comes before the reveal."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.lessons.guide import Guide
from xai_desktop.ui.widgets import Label, column
from xai_desktop.workspace.classroom.sitting import Sitting

_LONGEST_REASON = 500
KEYS = Phrase("← → steps  ·  1 2 3 guess  ·  Enter or Page Down continue  ·  Tab controls")


def typed(text: str) -> str:
    """Without half an emoji, which a field's limit can leave."""
    return text.encode(errors="ignore").decode()


class GuessNote(QWidget):
    def __init__(self, sitting: Sitting, step: Exercise, guide: Guide, scale: float) -> None:
        super().__init__()
        self._sitting, self._step, self._guide = sitting, step, guide
        first = sitting.first_guess(step)
        self.reason = QLineEdit(first.reason if first else "", maxLength=_LONGEST_REASON)
        self.reason.setPlaceholderText(tr("Why? (optional)"))
        self.reason.setAccessibleName(tr("The reason for your guess"))
        self.reason.setStyleSheet(f"font-size: {round(13 * scale)}px;")
        self.reason.textEdited.connect(lambda text: sitting.give_reason(step, typed(text)))
        self.first = Label("", "small", "muted", wrap=True)
        self.setLayout(column(self.reason, self.first, spacing=4, margins=(0, 6, 0, 0)))
        guide.add_to_guess(self)
        guide.try_button.hide()
        guide.yours.hide()

    def follow(self, onward: QPushButton) -> None:
        step, first = self._step, self._sitting.first_guess(self._step)
        has_changed = first is not None and first.choice != self._sitting.chosen(step)
        if first and has_changed:
            self.first.setText(
                tr(
                    "Your answers keep your first guess: {choice}",
                    choice=step.choices[first.choice - 1],
                )
            )
        self.first.setVisible(has_changed)
        self.setVisible(first is not None)
        onward.setEnabled(first is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends the reason, and gives the keys back to the lesson."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._guide.release_focus()
        else:
            event.ignore()
