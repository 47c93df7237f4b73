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
from xai_desktop.files.models import MissingLibrary, remember_consent
from xai_desktop.files.models.errors import OWN_PYTHON
from xai_desktop.ui.opening.outcome_question import OutcomeQuestion
from xai_desktop.ui.widgets import InlineMessage, column

if TYPE_CHECKING:
    from xai_desktop.workspace.opening import Pieces, Question

Action = tuple[str, Callable[[], object]]
_OWN_PYTHON = "choose the Python that it was trained in"
_WITHOUT_DATA = {"text": "Type a text", "image": "Paste a picture"}


class Questions(QWidget):
    answered = Signal(object)  # a function that gives the `Pieces` to go on with; it may be slow
    files_wanted = Signal()
    ready_model_wanted = Signal(object)  # the `Pieces` that have data and no model
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = InlineMessage(closable=True)
        self.outcome = OutcomeQuestion()
        self.setLayout(column(self.message, self.outcome))
        self._asked: Pieces | None = None
        self.message.dismissed.connect(self._dismiss)
        self.outcome.dismiss.clicked.connect(self._dismiss)
        self.outcome.own_model.clicked.connect(self.files_wanted)
        self.outcome.train.clicked.connect(self._train)

    def clear(self) -> None:
        self.message.clear()
        self.outcome.hide()

    def ask(self, pieces: "Pieces", question: "Question") -> None:
        self._asked, error = pieces, question.error
        model, data = pieces.source.model_name, Path(pieces.source.data or "").name
        say = self.message.show_message
        if question.need == "consent":
            say(
                f"“{model}” can run any code on this computer when it is opened, as all pickle, "
                "joblib and Python files can. Open it only if you trust whoever made it.",
                "warning",
                [("Trust and open", lambda: self._trust(pieces)), ("Cancel", self._dismiss)],
            )
        elif question.need == "python":
            self._ask_python(pieces, error)
        elif question.need == "data":
            bare = [
                self._offer(_WITHOUT_DATA[kind], pieces, kind=kind) for kind in question.choices
            ]
            text = f"“{model}” is loaded. Now open or drop a table with the rows to explain."
            say(text, actions=[("Open data…", self.files_wanted.emit), *bare])
        elif question.need == "model":
            text = f"“{data}” needs a model. Choose a ready-made one, or open or drop your own."
            ready = ("Choose a ready-made model…", lambda: self.ready_model_wanted.emit(pieces))
            say(text, actions=[ready, ("Open a model…", self.files_wanted.emit)])
        elif question.need == "reading":
            check = ("Check the table…", lambda: self.preview(pieces, error))
            say(f"“{data}” can be read in more than one way.", "warning", [check])
            self.preview(pieces, error)
        elif question.need == "match":
            self._ask_match(pieces, f"“{data}” does not fit “{model}”. {error}", error)
        else:
            self.outcome.ask(data, question.choices, question.guess)
        if self.message.isVisible():
            self.message.setFocus()  # Tab comes to its buttons next, and no stray key presses one

    def pick_python(self, pieces: "Pieces", cause: XaiError | None = None) -> None:
        from xai_desktop.ui.opening.python_picker import PythonPicker

        self._show(PythonPicker(pieces.source.model or "", cause, self), pieces.with_python)

    def preview(self, pieces: "Pieces", doubt: Any = None) -> None:
        from xai_desktop.ui.opening.import_preview import ImportPreviewDialog
        from xai_desktop.workspace.opening import import_options

        source = pieces.source
        roles: dict[str, Any] = dict(source.roles)
        if source.outcome is not None:  # it may have been changed since
            roles = {name: "input" if role == "outcome" else role for name, role in roles.items()}
            roles[source.outcome] = "outcome"
        dialog = ImportPreviewDialog(source.data or "", import_options(source), roles, doubt, self)
        self._show(dialog, pieces.with_reading)

    def _ask_python(self, pieces: "Pieces", error: XaiError | None) -> None:
        actions: list[Action] = [("Choose its Python…", lambda: self.pick_python(pieces, error))]
        text = str(error).replace(OWN_PYTHON, _OWN_PYTHON)
        if isinstance(error, MissingLibrary) and error.packages:
            # A bare “pip” would install into some other Python than the app's.
            command = f'"{sys.executable}" -m pip install {error.packages}'
            text = (
                f"“{pieces.source.model_name}” needs {error.packages}, which is not installed yet. "
                f"Run this command in a terminal, then try again. Or {_OWN_PYTHON}.\n{command}"
            )
            copy = ("Copy the command", lambda: QGuiApplication.clipboard().setText(command))
            actions = [copy, self._offer("Try again", pieces), *actions]
        self.message.show_message(text, "error", actions)

    def _ask_match(self, pieces: "Pieces", text: str, error: XaiError | None) -> None:
        from xai_desktop.engine.data.matching import MissingColumnsError
        from xai_desktop.ui.opening.column_mapping import ColumnMappingDialog

        actions: list[Action] = [
            ("Open another file…", self.files_wanted.emit),
            ("Use the data alone", lambda: self.answered.emit(pieces.without_model)),
        ]
        if isinstance(error, MissingColumnsError) and (table := pieces.table) is not None:

            def match() -> None:
                self._show(ColumnMappingDialog(error, table, self), pieces.with_mapping)

            if len(error.unused) < len(error.missing):  # perhaps a wrong separator or header
                actions.insert(0, ("Check the table…", lambda: self.preview(pieces)))
            else:
                actions.insert(0, ("Match the columns…", match))
                if len(error.guesses()) == len(error.missing):
                    match()
        else:
            actions.append(("Use the model alone", lambda: self.answered.emit(pieces.without_data)))
        self.message.show_message(text, "error", actions)

    def _show(self, dialog: Any, apply: "Callable[..., Pieces]") -> None:
        dialog.chosen.connect(lambda *choice: self.answered.emit(lambda: apply(*choice)))
        open_once(dialog)

    def _offer(self, title: str, pieces: "Pieces", **changes: Any) -> Action:
        return title, lambda: self.answered.emit(lambda: pieces.changed(**changes))

    def _trust(self, pieces: "Pieces") -> None:
        def agreed() -> "Pieces":
            assert pieces.source.model
            remember_consent(pieces.source.model)
            return pieces

        self.answered.emit(agreed)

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
