"""Opening files and examples in the background.

The readers are imported inside the jobs, so that the window never waits for them.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from xai_desktop.faults import problem
from xai_desktop.files.models import SUFFIXES
from xai_desktop.ui.opening.questions import Questions, open_once
from xai_desktop.ui.runner import Runner
from xai_desktop.ui.status import Status
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column
from xai_desktop.workspace.preferences import Preferences
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.engine.model import Model
    from xai_desktop.engine.preparation import Preparation
    from xai_desktop.workspace.opening import Answer, Pieces

_FILTERS = (
    f"Models, scalers and encoders ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})",
    "Tables and texts (*.csv *.tsv *.txt *.data *.xlsx *.xls *.ods *.parquet)",
    "Pictures (*.png *.jpg *.jpeg *.webp *.bmp *.gif *.tif *.tiff)",
    "Preparations (*.toml)",
)


class Subject(NamedTuple):
    """What the preparation page is about."""

    pieces: "Pieces"
    preparation: "Preparation"
    fed: "Model | None"  # None: it could not be paired, and waits for the page


class _Claim(NamedTuple):
    predicate: Callable[[str], bool]
    handler: Callable[[str], object]
    dialog_filter: str


class Opener(QWidget):
    """The strip above the views. What is open stays open until something new is ready."""

    paired = Signal(object, bool)  # and whether the case carries over
    status_changed = Signal()
    subject_changed = Signal()
    preparation_wanted = Signal(str)  # with the name of the page's sheet, if it matters

    def __init__(self, preferences: Preferences, trust: bool, python: str | None) -> None:
        super().__init__()
        self.runner = Runner(self)
        self.status: Status | None = None
        self.questions = Questions()
        self.offers = self.questions.offers
        self.message, self.outcome = self.questions.message, self.questions.outcome
        self._preferences, self._python = preferences, python
        self._trust_next = trust  # covers the files named on the command line, and no others
        self._in_use: Pieces | None = None
        self._pending: Pieces | None = None  # waiting for an answer, or for its other half
        self._paired: Subject | None = None  # of those in use
        self._unpaired: Subject | None = None  # of those that are pending
        self._asking_outcome = self._same_case = False
        self._models: set[Model] = set()
        self._claims: list[_Claim] = []
        self.setLayout(column(self.questions, margins=(GRID, 0, GRID, 0)))
        self.questions.answered.connect(lambda pieces: self.start("Opening…", pieces))
        self.questions.files_wanted.connect(self.choose_files)
        self.questions.dismissed.connect(self._dismiss)
        self.questions.preparation_wanted.connect(lambda: self.preparation_wanted.emit(""))
        self.offers.companions_wanted.connect(self.add_companions)
        self.offers.sheet_wanted.connect(self.preparation_wanted)

    @property
    def subject(self) -> Subject | None:
        return self._unpaired or self._paired

    @property
    def has_table(self) -> bool:
        """Whether `check_table` has a file to show."""
        pieces = self._pending or self._in_use
        return pieces is not None and pieces.table is not None

    @property
    def has_model_file(self) -> bool:
        pieces = self._pending or self._in_use
        return pieces is not None and pieces.source.model is not None

    def claim(
        self, predicate: Callable[[str], bool], handler: Callable[[str], object], dialog_filter: str
    ) -> None:
        """A path that `predicate` accepts goes to `handler`, however it is opened.

        `dialog_filter` is a line for the file dialog, such as "Saved work (*.xai)". Leave it empty
        for a kind of file that the opener knows: that is then claimed only when it comes alone.
        """
        self._claims.append(_Claim(predicate, handler, dialog_filter))

    def preload(self, then: Callable[[], None]) -> None:
        """Import the heavy libraries while the user reads the welcome page."""
        self.runner.call("preload", _opening, lambda _: then(), self.report)

    def choose_files(self) -> None:
        filters = [*_FILTERS, *filter(None, (claim.dialog_filter for claim in self._claims))]
        known = " ".join(line.partition("(")[2].removesuffix(")") for line in filters)
        offered = ";;".join([f"All that can be opened ({known})", *filters, "All files (*)"])
        folder = self._preferences.text("folder")
        self._chosen(
            QFileDialog.getOpenFileNames(self, "Open a model and data", folder, offered)[0]
        )

    def choose_folder(self) -> None:
        title = "Open a folder with a model and its data, or with pictures"
        folder = self._preferences.text("folder")
        if chosen := QFileDialog.getExistingDirectory(self, title, folder):
            self._chosen([chosen])

    def choose_companions(self) -> None:
        if pieces := self._pending or self._in_use:
            title, folder = (
                "Add what was saved with the model",
                Path(pieces.source.model or "").parent,
            )
            offered = f"{_FILTERS[0]};;All files (*)"
            if files := QFileDialog.getOpenFileNames(self, title, str(folder), offered)[0]:
                self.add_companions(files)

    def add_companions(self, files: Sequence[str]) -> None:
        if pieces := self._pending or self._in_use:
            given = [*pieces.source.companions, *(str(Path(file)) for file in files)]
            self.start("Opening…", lambda: pieces.with_companions(given))

    def remove_companion(self, file: str) -> None:
        if pieces := self._pending or self._in_use:
            kept = [each for each in pieces.source.companions if each != file]
            self.start("Opening…", lambda: pieces.with_companions(kept))

    def choose_hub_model(self) -> None:
        from xai_desktop.ui.opening.hub_name import HubNameDialog

        dialog = HubNameDialog(self)
        dialog.chosen.connect(lambda name: self.open_files([name]))
        open_once(dialog)

    def choose_python(self) -> None:
        if pieces := self._pending or self._in_use:
            self.questions.pick_python(pieces)

    def check_table(self) -> None:
        if pieces := self._pending or self._in_use:
            self.questions.preview(pieces)

    def import_table(self) -> None:
        """Choose a table, and see how it will be read before it is."""
        folder, offered = self._preferences.text("folder"), f"{_FILTERS[1]};;All files (*)"
        if file := QFileDialog.getOpenFileName(self, "Import a table", folder, offered)[0]:
            base = self._pending or self._in_use or _opening().Pieces()
            self.questions.preview(base.without_data().changed(example=None, data=file))

    def open_files(self, files: Sequence[str]) -> None:
        """A model or data alone is paired with the other one that is waiting or open."""
        for claim in self._claims:
            if files[1:] and not claim.dialog_filter:
                continue
            if claimed := next(filter(claim.predicate, files), None):
                if files[1:]:
                    text = (
                        f"“{Path(claimed).name}” cannot be opened with other files. Open it alone."
                    )
                    self.message.show_message(text, "error")
                else:
                    claim.handler(claimed)
                return
        base, waiting = self._pending or self._in_use, self._pending is not None
        names = " and ".join(Path(file).name for file in files)
        self.offers.begin()
        self.start(
            f"Opening {f'{len(files)} files' if files[2:] else names}…",
            lambda: (base or _opening().Pieces()).with_files(files, self._python, waiting),
        )

    def open_source(self, source: Source, same_case: bool = False) -> None:
        """With `same_case`, it has the rows of what is open, so the user's edits carry over."""
        self.offers.begin()
        self.start(f"Opening {source.title}…", lambda: _opening().Pieces(source))
        self._same_case = same_case

    def set_outcome(self, name: str) -> None:
        """Change the outcome column of what is open; "" is none."""
        if pieces := self._in_use:
            self.start("Changing the outcome column…", lambda: pieces.changed(outcome=name))

    def drop_unpaired(self) -> None:
        """So that the `subject` is what is open."""
        if self._unpaired:
            self.questions.clear()
            self._dismiss()

    def report(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")

    def stop(self) -> None:
        self.runner.reset()
        self._give_up()

    def shut_down(self) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self._in_use = self._pending = self._paired = self._unpaired = None
        self._free_models()  # which also ends a call that a worker is stuck in

    def _chosen(self, files: Sequence[str]) -> None:
        if files:
            self._preferences.update(folder=str(Path(files[0]).parent))
            self.open_files(files)

    def start(self, doing: str, pieces: "Callable[[], Pieces]") -> None:
        """Open what `pieces` gives. It is called on a worker."""
        trust, self._trust_next, self._same_case = self._trust_next, False, False
        if self.status:  # the earlier file may take long yet, or never finish
            self.runner.reset()
        self.runner.cancel("beside")
        self.questions.clear()
        self.offers.clear()
        self._set_status(Status(doing, busy=True))
        self.runner.stream(
            "open", lambda: _opening().advance_steps(pieces(), trust), self._arrived, self._failed
        )

    def _arrived(self, step: "str | Answer") -> None:
        from xai_desktop.workspace.opening import Question

        if isinstance(step, str):
            self._set_status(Status(step, busy=True))
            return
        pieces, result = step
        if pieces.model:
            self._models.add(pieces.model)
        if isinstance(result, Question):
            self._pending, self._asking_outcome = pieces, result.need == "outcome"
            self._unpaired = Subject(pieces, result.draft, None) if result.draft else None
            self._set_status(None)
            self._follow_pieces()
            self.questions.ask(pieces, result)
        else:
            self._in_use, self._pending, self._unpaired = pieces, None, None
            feeding = result.model.feeding
            self._paired = Subject(pieces, feeding.preparation, result.model) if feeding else None
            self._set_status(None)
            self._preferences.remember(result.source)
            self.paired.emit(result, self._same_case)
            self._follow_pieces()
        self._free_models()

    def _follow_pieces(self) -> None:
        pieces, paired = self._pending or self._in_use, None if self._pending else self._paired
        self.offers.follow(pieces, paired.fed.feeding if paired and paired.fed else None)
        if pieces and pieces.model and pieces.model.kind != "image":
            self.runner.call(
                "beside", pieces.companions_beside, self.offers.show_beside, self.report
            )
        self.subject_changed.emit()

    def _failed(self, error: BaseException) -> None:
        self._give_up()
        self.report(error)

    def _give_up(self) -> None:
        self._set_status(None)
        if self._pending and self._asking_outcome:
            self.outcome.show()

    def _dismiss(self) -> None:
        waited, self._pending, self._unpaired = self._pending, None, None
        if waited:
            self.runner.cancel("beside")
            self._follow_pieces()
        self._free_models()
        self.status_changed.emit()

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
