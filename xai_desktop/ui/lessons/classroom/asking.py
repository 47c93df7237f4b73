"""The dialogs of teachers' own lessons."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from xai_desktop.files.classroom import ANSWERS_SUFFIX, LESSON_SUFFIX
from xai_desktop.files.classroom.answers import AnswerSheet
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.ui.widgets.file_filters import open_filters, save_filters
from xai_desktop.ui.widgets.save_dialog import ask_for_path, ask_where
from xai_desktop.workspace.preferences import Preferences


class ClassDialogs:
    """Each gives None if the user cancels."""

    def __init__(self, view: QWidget, preferences: Preferences, message: InlineMessage) -> None:
        self._view, self._preferences, self._message = view, preferences, message

    def answers_folder(self) -> Path | None:
        title = tr("Choose the folder with the class's answers")
        start = self._preferences.text("folder")
        chosen = QFileDialog.getExistingDirectory(self._view, title, start)
        return Path(chosen) if chosen else None

    def own_answers(self) -> Path | None:
        offered = open_filters((tr("Answers"), f"*{ANSWERS_SUFFIX}"))
        start = self._preferences.text("folder")
        chosen = QFileDialog.getOpenFileName(self._view, tr("Resume"), start, offered)[0]
        return Path(chosen) if chosen else None

    def for_lesson(self, title: str) -> Path | None:
        return self._where(tr("Save the lesson"), f"{_stem(title)}{LESSON_SUFFIX}", tr("Lesson"))

    def for_answers(self, sheet: AnswerSheet) -> Path | None:
        name = f"{_stem(sheet.name)} - {_stem(sheet.lesson_title)}{ANSWERS_SUFFIX}"
        return self._where(tr("Save your answers"), name, tr("Answers"))

    def for_table(self) -> Path | None:
        tables = save_filters((tr("Excel workbook"), ".xlsx"), (tr("The students' rows"), ".csv"))
        return ask_for_path(self._view, tr("Export the answers"), tr("Answers"), tables)

    def may_discard(self) -> bool:
        choices = QMessageBox.StandardButton
        question = tr("Discard what is not saved of this lesson? That cannot be undone.")
        offered = choices.Discard | choices.Cancel
        answer = QMessageBox.question(self._view, tr("Discard"), question, offered, choices.Cancel)
        return answer == choices.Discard

    def _where(self, title: str, name: str, kind: str) -> Path | None:
        """A dot in a typed name keeps the dialog from adding the ending that it is known by."""
        path, suffix = ask_where(self._view, title, name, kind), Path(name).suffix
        if path and path.suffix.lower() != suffix:
            text = tr("Nothing was saved. The file's name must end in {suffix}.", suffix=suffix)
            self._message.show_message(text, "error")
            return None
        return path


def _stem(words: str) -> str:
    """A leading dot would hide the file, also from the count."""
    return words.strip(" .?¿？")[:60] or tr("Untitled")
