"""Putting what only the user can settle to them, and handing on the answer.

The dialogs are imported when they are needed, because they bring the readers with them.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.files.models import ConsentNeeded, MissingLibrary, remember_consent
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.opening.file_question import FileQuestion
from xai_desktop.ui.opening.offers import Offers
from xai_desktop.ui.opening.outcome_question import OutcomeQuestion
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.ui.widgets.messages import Action

if TYPE_CHECKING:
    from xai_desktop.workspace.opening import Pieces, Question

_CHOOSE_PYTHON = Phrase("choose the Python that it was trained in")
_WITHOUT_DATA = {"text": Phrase("Type a text"), "image": Phrase("Paste a picture")}


class Questions(QWidget):
    answered = Signal(object)  # a function that gives the `Pieces` to go on with; it may be slow
    files_wanted = Signal()
    ready_model_wanted = Signal(object)  # the `Pieces` that have data and no model
    preparation_wanted = Signal()
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = InlineMessage(closable=True)
        self.outcome = OutcomeQuestion()
        self.file, self.offers = FileQuestion(), Offers()
        self.setLayout(column(self.message, self.outcome, self.file, self.offers, spacing=4))
        self._asked: Pieces | None = None
        self.message.dismissed.connect(self._dismiss)
        self.outcome.dismiss.clicked.connect(self._dismiss)
        self.outcome.open_model.clicked.connect(self.files_wanted)
        self.outcome.train.clicked.connect(self._train)
        self.file.dismiss.clicked.connect(self._dismiss)
        self.file.confirm.clicked.connect(self._take_file)
        self.offers.table_wanted.connect(self._ask_for_table)

    def clear(self) -> None:
        self.message.clear()
        self.outcome.hide()
        self.file.hide()

    def ask(self, pieces: "Pieces", question: "Question") -> None:
        self._asked, error = pieces, question.error
        model, data = pieces.source.model_name, Path(pieces.source.data or "").name
        say = self.message.show_message
        if question.need == "consent":
            assert isinstance(error, ConsentNeeded)
            self._ask_consent(pieces, error)
        elif question.need == "choice":
            of_tables = question.choices == pieces.tables
            self.file.ask("table" if of_tables else "model", question.choices)
        elif question.need == "python":
            self._ask_python(pieces, error)
        elif question.need == "data":
            bare = [
                self._offer(_WITHOUT_DATA[kind].text, pieces, kind=kind)
                for kind in question.choices
            ]
            text = tr(
                "“{model}” is loaded. Now open or drop a table with the rows to explain.",
                model=model,
            )
            say(text, actions=[(tr("Open data…"), self.files_wanted.emit), *bare])
        elif question.need == "model":
            text = tr(
                "“{data}” needs a model. Choose a ready-made one, or open or drop your own.",
                data=data,
            )
            ready = (tr("Choose a ready-made model…"), lambda: self.ready_model_wanted.emit(pieces))
            say(text, actions=[ready, (tr("Open a model…"), self.files_wanted.emit)])
        elif question.need == "reading":
            check = (tr("Check the table…"), lambda: self.preview(pieces, error))
            say(tr("“{data}” can be read in more than one way.", data=data), "warning", [check])
            self.preview(pieces, error)
        elif question.need == "match":
            text = tr("“{data}” does not fit “{model}”.", data=data, model=model)
            self._ask_match(pieces, text, question)
        else:
            self.outcome.ask(data, question.choices, question.guess)
        if self.message.isVisible():
            self.message.setFocus()  # Tab comes to its buttons next, and no stray key presses one

    def _ask_for_table(self, pieces: "Pieces") -> None:
        self._asked = pieces
        self.file.ask("table", pieces.tables, pieces.source.data)

    def pick_python(self, pieces: "Pieces", cause: XaiError | None = None) -> None:
        from xai_desktop.ui.opening.python_picker import PythonPicker

        self._show(PythonPicker(pieces.source.model or "", cause, self), pieces.with_python)

    def preview(self, pieces: "Pieces", doubt: Any = None) -> None:
        from xai_desktop.ui.opening.import_preview import ImportPreviewDialog
        from xai_desktop.workspace.opening import import_options

        path, options = pieces.source.data or "", import_options(pieces.source)
        dialog = ImportPreviewDialog(path, options, pieces.roles, doubt, self, pieces.levels)
        self._show(dialog, pieces.with_reading)

    def _ask_consent(self, pieces: "Pieces", needed: ConsentNeeded) -> None:
        def agreed() -> "Pieces":
            remember_consent(needed.path)
            return pieces

        self.message.show_message(
            tr(
                "“{name}” {reason}, so it can run any code on this computer when it is opened. "
                "Open it only if you trust whoever made it.",
                name=Path(needed.path).name.removeprefix("hf:"),
                reason=needed.reason,
            ),
            "warning",
            [
                (tr("Trust and open"), lambda: self.answered.emit(agreed)),
                (tr("Cancel"), self._dismiss),
            ],
        )

    def _ask_python(self, pieces: "Pieces", error: XaiError | None) -> None:
        actions: list[Action] = [
            (tr("Choose its Python…"), lambda: self.pick_python(pieces, error))
        ]
        text = Phrase(error.message, remedy=_CHOOSE_PYTHON).text if error else ""
        if isinstance(error, MissingLibrary) and error.packages:
            # A bare “pip” would install into some other Python than the app's.
            command = f'"{sys.executable}" -m pip install {error.packages}'
            text = tr(
                "“{model}” needs {packages}, which is not installed yet. Run this command in a "
                "terminal, then try again. Or choose the Python that it was trained in.\n{command}",
                model=pieces.source.model_name,
                packages=error.packages,
                command=command,
            )
            copy = (tr("Copy the command"), lambda: QGuiApplication.clipboard().setText(command))
            actions = [copy, self._offer(tr("Try again"), pieces), *actions]
        self.message.show_message(text, "error", actions)

    def _ask_match(self, pieces: "Pieces", text: str, question: "Question") -> None:
        from xai_desktop.engine.data.matching import MissingColumnsError
        from xai_desktop.engine.feeding.pairing import UnsettledError
        from xai_desktop.ui.opening.column_mapping import ColumnMappingDialog

        error, table = question.error, pieces.table
        unsettled = error if isinstance(error, UnsettledError) else None
        prepare: Action = (tr("Prepare the inputs…"), self.preparation_wanted.emit)
        actions: list[Action] = [
            *([prepare] if question.draft else []),
            (tr("Open another file…"), self.files_wanted.emit),
            (tr("Use the data alone"), lambda: self.answered.emit(pieces.without_model)),
        ]
        # The step that is taken unasked, if only one can be meant.
        first = prepare[1] if unsettled else None
        if isinstance(error, MissingColumnsError) and table is not None:

            def match() -> None:
                self._show(ColumnMappingDialog(error, table, self), pieces.with_mapping)

            if len(table.columns) == 1:  # perhaps a wrong separator
                actions.insert(0, (tr("Check the table…"), lambda: self.preview(pieces)))
                first = None
            elif len(error.unused) >= len(error.missing) and (not unsettled or unsettled.renames):
                actions.insert(0, (tr("Match the columns…"), match))
                first = match if len(error.guesses()) == len(error.missing) else first
        elif not question.draft:
            actions.append(
                (tr("Use the model alone"), lambda: self.answered.emit(pieces.without_data))
            )
        cause = unsettled.cause if unsettled else error
        text = joined(text, str(cause)).text
        self.message.show_message(text, "warning" if unsettled else "error", actions)
        if first:
            first()

    def _show(self, dialog: Any, apply: "Callable[..., Pieces]") -> None:
        dialog.chosen.connect(lambda *choice: self.answered.emit(lambda: apply(*choice)))
        open_once(dialog)

    def _offer(self, title: str, pieces: "Pieces", **changes: Any) -> Action:
        return title, lambda: self.answered.emit(lambda: pieces.changed(**changes))

    def _take_file(self) -> None:
        file = self.file.choice.currentData()
        if pieces := self._asked:
            self.answered.emit(lambda: pieces.with_choice(file))

    def _train(self) -> None:
        name = self.outcome.choice.currentText()
        if pieces := self._asked:
            self.answered.emit(lambda: pieces.changed(outcome=name))

    def _dismiss(self) -> None:
        self.clear()
        self.dismissed.emit()


def open_once(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
