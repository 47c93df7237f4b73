"""The strip above the views: choosing files, and the questions that opening them raises."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from xai_desktop.faults import problem
from xai_desktop.files.classroom import ANSWERS_SUFFIX, LESSON_SUFFIX, is_answers, is_lesson
from xai_desktop.files.models import SUFFIXES
from xai_desktop.files.models.formats import hub_name
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.opening.questions import Questions, open_once
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column
from xai_desktop.ui.widgets.file_filters import open_filters
from xai_desktop.workspace.branch import is_package, is_register
from xai_desktop.workspace.classroom.folders import holds_answers
from xai_desktop.workspace.reading import FileReading
from xai_desktop.workspace.text.notes import may_be_note, read_note
from xai_desktop.workspace.workspace import Workspace, is_saved_work

_MODELS = Phrase("Models, scalers and encoders"), " ".join(f"*{suffix}" for suffix in SUFFIXES)
_TABLES = Phrase("Tables and texts"), "*.csv *.tsv *.txt *.data *.xlsx *.xls *.ods *.parquet"
_FILTERS = (
    _MODELS,
    _TABLES,
    (Phrase("Pictures"), "*.png *.jpg *.jpeg *.webp *.bmp *.gif *.tif *.tiff"),
    (Phrase("Preparations"), "*.toml"),
    (Phrase("Saved work"), "*.xai"),
    (Phrase("Lessons and answers"), f"*{LESSON_SUFFIX} *{ANSWERS_SUFFIX}"),
    (Phrase("Packages from head office"), "*.xaipack"),
    (Phrase("Registers"), "*.sqlite"),
)


class OpeningStrip(QWidget):
    note_read = Signal(str)  # a text file was a few sentences to explain, and no table
    for_class = Signal(list)  # a teacher's lesson, or answers to one
    for_audit = Signal(list)  # registers, or their backups

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._preferences = workspace, workspace.preferences
        self.jobs = workspace.jobs()
        self.reading = FileReading(self.jobs)
        self._opener = opener = workspace.opener
        self.questions = questions = Questions()
        self.offers, self.message = questions.offers, questions.message
        # Each is offered a file that comes alone, and says whether it has taken it.
        self.takers: list[Callable[[str], bool]] = []
        self.setLayout(column(questions, margins=(GRID, 0, GRID, 0)))
        questions.answered.connect(lambda pieces: opener.start(tr("Opening…"), pieces))
        questions.files_wanted.connect(self.choose_files)
        questions.dismissed.connect(lambda: opener.dismiss())
        self.offers.companions_wanted.connect(lambda files: opener.add_companions(files))
        opener.other_files.connect(self.offers.begin)
        opener.began.connect(self._clear)
        opener.asked.connect(questions.ask)
        opener.failed.connect(self.report)
        opener.status_changed.connect(self._follow_status)
        opener.subject_changed.connect(self._follow_subject)
        opener.beside_changed.connect(lambda: self.offers.show_beside(opener.beside))

    def choose_files(self, add: bool = False) -> None:
        known = " ".join(patterns for _, patterns in _FILTERS)
        offered = open_filters((Phrase("All that can be opened"), known), *_FILTERS)
        title = tr("Add a model or data to the project") if add else tr("Open files")
        folder, pieces = self._preferences.text("folder"), self._opener.pieces
        if add and pieces and pieces.source.model:  # its rivals lie beside it
            folder = str(Path(pieces.source.model).parent)
        self._chosen(QFileDialog.getOpenFileNames(self, title, folder, offered)[0], add)

    def choose_folder(self) -> None:
        title = tr("Open a folder with a model and its data, or with pictures")
        folder = self._preferences.text("folder")
        if chosen := QFileDialog.getExistingDirectory(self, title, folder):
            self._chosen([chosen])

    def choose_companions(self) -> None:
        if pieces := self._opener.pieces:
            title, offered = tr("Add what was saved with the model"), open_filters(_MODELS)
            folder = str(Path(pieces.source.model or "").parent)
            if files := QFileDialog.getOpenFileNames(self, title, folder, offered)[0]:
                self._opener.add_companions(files)

    def choose_hub_model(self) -> None:
        from xai_desktop.ui.opening.hub_name import HubNameDialog

        dialog = HubNameDialog(self)
        dialog.chosen.connect(lambda name: self.open_files([name]))
        open_once(dialog)

    def choose_python(self) -> None:
        if pieces := self._opener.pieces:
            self.questions.pick_python(pieces)

    def check_table(self) -> None:
        if pieces := self._opener.pieces:
            self.questions.preview(pieces)

    def import_table(self) -> None:
        """Choose a table, and see how it will be read before it is."""
        from xai_desktop.workspace.opening import Pieces

        folder, offered = self._preferences.text("folder"), open_filters(_TABLES)
        if file := QFileDialog.getOpenFileName(self, tr("Import a table"), folder, offered)[0]:
            base = self._opener.pieces or Pieces()
            self.questions.preview(base.without_data().changed(example=None, data=file))

    def open_files(self, files: Sequence[str], add: bool = False) -> None:
        # On Windows, Qt parts a path with "/" and the command line with "\": one file, two names.
        files = [each if hub_name(each) else each.replace("/", os.sep) for each in files]
        self._forget_earlier()
        saved = next((each for each in files if is_saved_work(each) or is_package(each)), None)
        if saved and (files[1:] or add):
            text = tr(
                "“{name}” cannot be opened with other files. Open it alone.", name=Path(saved).name
            )
            self.message.show_message(text, "error")
        elif saved and is_package(saved):
            self._opener.stop()
            self._workspace.branch.open(Path(saved), self._opener.take_trust())
        elif registers := list(filter(is_register, files)):
            self.message.clear()
            self.for_audit.emit(registers)
        elif self._workspace.branch.package:  # the day's file, and nothing else
            if files[1:] or not any(takes(files[0]) for takes in self.takers):
                text = tr(
                    "While a package is open, you can open only the day's file, or another "
                    "package. For anything else, first choose File › Close the package."
                )
                self.message.show_message(text, "error")
        elif saved:
            self._workspace.reopen(Path(saved))
        elif any(is_lesson(each) or is_answers(each) for each in files):
            self.for_class.emit(list(files))
        elif not add and all(map(os.path.isdir, files)):
            then = partial(self._open_folders, list(files))
            self.jobs.call("note", lambda: any(map(holds_answers, files)), then, self.report)
        elif not (add or files[1:]) and may_be_note(path := files[0]):
            read = partial(read_note, path)
            self.jobs.call("note", read, partial(self._open_text, path), self.report)
        else:
            self._open_plainly(files, add)

    def report(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def shut_down(self) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.reject()

    def _chosen(self, files: Sequence[str], add: bool = False) -> None:
        if files:
            self._preferences.update(folder=str(Path(files[0]).parent))
            self.open_files(files, add)

    def _open_plainly(self, files: Sequence[str], add: bool = False) -> None:
        if add or files[1:] or not any(takes(files[0]) for takes in self.takers):
            self._opener.open_files(files, add)

    def _open_folders(self, folders: list[str], are_answers: bool) -> None:
        self.for_class.emit(folders) if are_answers else self._open_plainly(folders)

    def _open_text(self, path: str, note: str) -> None:
        """Beside a model's file, several lines are rows."""
        if note and not ("\n" in note and self._opener.has_model_file):
            self.note_read.emit(note)
        else:
            self._opener.open_files([path])

    def _forget_earlier(self) -> None:
        self.jobs.cancel("note")
        self.reading.stop()

    def _clear(self) -> None:
        self._forget_earlier()
        self.questions.clear()
        self.offers.clear()

    def _follow_status(self) -> None:
        """After Stop or a refusal, the outcome can be chosen again."""
        opener = self._opener
        if not opener.status and opener.question and opener.question.need == "outcome":
            self.questions.outcome.show()

    def _follow_subject(self) -> None:
        opener = self._opener
        fed = opener.subject.fed if opener.subject and not opener.pending else None
        self.offers.follow(opener.pieces, fed.feeding if fed else None)
