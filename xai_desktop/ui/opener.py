"""Opening files and examples in the background, and asking what only the user can say.

The readers are imported inside the jobs, so that the window never waits for them.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QWidget

from xai_desktop.files.models import SUFFIXES, remember_consent
from xai_desktop.ui.runner import Runner
from xai_desktop.ui.session import problem
from xai_desktop.ui.status import Status
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import IconButton, InlineMessage, Label, button, column, row
from xai_desktop.workspace.preferences import Preferences
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.engine.model import Model
    from xai_desktop.workspace.opened import Opened
    from xai_desktop.workspace.opening import Pieces, Question

_MODELS = " ".join(f"*{suffix}" for suffix in SUFFIXES)
_TABLES = "*.csv *.tsv *.txt *.data *.xlsx *.ods *.parquet"
_FILTERS = (
    f"Models and data ({_MODELS} {_TABLES});;Models ({_MODELS});;Data ({_TABLES});;All files (*)"
)


class OutcomeQuestion(QFrame):
    """Asks what a stand-in model should learn to predict."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._title = Label("", "heading", elide=True)
        self.choice = QComboBox()
        self.choice.setAccessibleName("Outcome column")
        self.choice.setFixedWidth(220)
        self.train = button("Train a stand-in", kind="primary")
        self.own_model = button("Open a model…")
        self.dismiss = IconButton("x", "Dismiss")
        why = "Open your model for this data, or the app trains a stand-in to predict the column."
        words = column(self._title, Label(why, "small", "muted", elide=True), spacing=2)
        line = row(words, self.choice, self.train, self.own_model, self.dismiss, margins=12)
        line.setStretch(0, 1)
        self.setLayout(line)
        self.hide()

    def ask(self, file: str, choices: Sequence[str], guess: str) -> None:
        self._title.setText(f"Which column of “{file}” is the outcome?")
        self.choice.clear()
        self.choice.addItems(choices)
        self.choice.setCurrentText(guess)
        self.show()
        self.choice.setFocus()


class Opener(QWidget):
    """The strip above the views. What is open stays open until something new is ready."""

    opened = Signal(object)
    status_changed = Signal()

    def __init__(self, preferences: Preferences, trust: bool, python: str | None) -> None:
        super().__init__()
        self.runner = Runner(self)
        self.status: Status | None = None
        self.message = InlineMessage(closable=True)
        self.outcome = OutcomeQuestion()
        self._preferences, self._python = preferences, python
        self._trust_next = trust  # covers the files named on the command line, and no others
        self._in_use: Pieces | None = None
        self._pending: Pieces | None = None  # waiting for an answer, or for its other half
        self._asking_outcome = False
        self._models: set[Model] = set()
        self.setLayout(column(self.message, self.outcome, margins=(GRID, 0, GRID, 0)))
        self.message.dismissed.connect(self._dismiss)
        self.outcome.dismiss.clicked.connect(self._dismiss)
        self.outcome.own_model.clicked.connect(self.choose_files)
        self.outcome.train.clicked.connect(self._train)

    def preload(self, then: Callable[[], None]) -> None:
        """Import the heavy libraries while the user reads the welcome page."""
        self.runner.call("preload", _opening, lambda _: then(), self.report)

    def choose_files(self) -> None:
        folder = self._preferences.text("folder")
        files, _ = QFileDialog.getOpenFileNames(self, "Open a model and data", folder, _FILTERS)
        if files:
            self._preferences.update(folder=str(Path(files[0]).parent))
            self.open_files(files)

    def open_files(self, files: Sequence[str]) -> None:
        """A model or a table alone is paired with the other one that is waiting or open."""
        base, python = self._pending or self._in_use, self._python
        self._start(
            f"Opening {' and '.join(Path(file).name for file in files)}…",
            lambda: (base or _opening().Pieces()).with_files(files, python),
        )

    def open_source(self, source: Source) -> None:
        self._start(f"Opening {source.title}…", lambda: _opening().Pieces(source))

    def set_outcome(self, name: str) -> None:
        """Change the outcome column of what is open; "" is none."""
        if pieces := self._in_use:
            self._start("Changing the outcome column…", lambda: pieces.changed(outcome=name))

    def report(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def stop(self) -> None:
        self.runner.reset()
        self._give_up()

    def shut_down(self) -> None:
        self.runner.close()
        self._in_use = self._pending = None
        self._free_models()

    def _start(self, doing: str, pieces: "Callable[[], Pieces]") -> None:
        trust, self._trust_next = self._trust_next, False
        if self.status:  # the earlier file may take long yet, or never finish
            self.runner.reset()
        self.message.clear()
        self.outcome.hide()
        self._set_status(Status(doing, busy=True))
        self.runner.call(
            "open", lambda: _opening().advance(pieces(), trust), self._arrived, self._failed
        )

    def _arrived(self, answer: "tuple[Pieces, Opened | Question]") -> None:
        from xai_desktop.workspace.opening import Question

        pieces, result = answer
        self._set_status(None)
        if pieces.model:
            self._models.add(pieces.model)
        if isinstance(result, Question):
            self._pending, self._asking_outcome = pieces, result.need == "outcome"
            self._ask(pieces, result)
        else:
            self._in_use, self._pending = pieces, None
            self._preferences.remember(result.source)
            self.opened.emit(result)
        self._free_models()

    def _failed(self, error: BaseException) -> None:
        self._give_up()
        self.report(error)

    def _give_up(self) -> None:
        self._set_status(None)
        if self._pending and self._asking_outcome:
            self.outcome.show()

    def _ask(self, pieces: "Pieces", question: "Question") -> None:
        model, data = (Path(path or "").name for path in (pieces.source.model, pieces.source.data))
        if question.need == "consent":
            self.message.show_message(
                f"“{model}” can run any code on this computer when it is opened, as all pickle, "
                "joblib and Python files can. Open it only if you trust whoever made it.",
                "warning",
                [("Trust and open", lambda: self._trust(pieces)), ("Cancel", self._dismiss)],
            )
        elif question.need == "python":
            choose = ("Choose its Python…", lambda: self._pick_python(pieces, question))
            self.message.show_message(str(question.error), "error", [choose])
        elif question.need == "data":
            self.message.show_message(
                f"“{model}” is loaded. Now open or drop a table with the rows to explain.",
                actions=[("Open data…", self.choose_files)],
            )
        elif question.need == "match":
            alone = ("Use the data alone", lambda: self._start("Opening…", pieces.without_model))
            self.message.show_message(
                f"“{data}” does not fit “{model}”. {question.error}",
                "error",
                [("Open another file…", self.choose_files), alone],
            )
        else:
            self.outcome.ask(data, question.choices, question.guess)

    def _trust(self, pieces: "Pieces") -> None:
        def agreed() -> "Pieces":
            assert pieces.source.model
            remember_consent(pieces.source.model)
            return pieces

        self._start(f"Opening {pieces.source.title}…", agreed)

    def _pick_python(self, pieces: "Pieces", question: "Question") -> None:
        from xai_desktop.ui.opening.python_picker import PythonPicker

        doing = f"Opening {pieces.source.title}…"
        picker = PythonPicker(pieces.source.model or "", question.error, self)
        picker.chosen.connect(
            lambda python: self._start(doing, lambda: pieces.changed(python=python))
        )
        picker.open()

    def _train(self) -> None:
        name = self.outcome.choice.currentText()
        if pieces := self._pending:
            self._start(f"Training a stand-in for {name}…", lambda: pieces.changed(outcome=name))

    def _dismiss(self) -> None:
        self.message.clear()
        self.outcome.hide()
        self._pending = None

    def _set_status(self, status: Status | None) -> None:
        self.status = status
        self.status_changed.emit()

    def _free_models(self) -> None:
        needed = {pieces.model for pieces in (self._in_use, self._pending) if pieces}
        for model in self._models - needed:
            self._models.remove(model)
            if model.close:
                model.close()


def _opening() -> Any:
    return import_module("xai_desktop.workspace.opening")
