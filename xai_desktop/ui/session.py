"""What is open and which case is being looked at, shared by all views."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from xai_desktop.faults import problem
from xai_desktop.files.models import HostStopped
from xai_desktop.ui.runner import Runner
from xai_desktop.workspace.state import CaseState, History

if TYPE_CHECKING:
    from xai_desktop.workspace.pairing import Pairing
    from xai_desktop.workspace.rows import Scored

# Priorities on the model's worker: what the user sees first goes first.
PREDICTION, FIRST_CHART, STUDY, BACKGROUND = range(4)


class Session(QObject):
    pairing_changed = Signal()
    state_changed = Signal()  # also after `pairing_changed`
    scores_changed = Signal()
    host_stopped = Signal(str)  # the process that the model runs in has crashed or hung
    kernels_compiled = Signal()  # some models have a fast path from now on

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)  # every job that calls the open model
        self.pairing: Pairing | None = None
        self.history = History(CaseState())
        self.scored: Scored | None = None
        self.scoring: float | None = None  # the share of rows done, while they are being scored
        self.scoring_problem = ""

    @property
    def state(self) -> CaseState:
        return self.history.state

    def open(self, pairing: "Pairing", same_case: bool = False) -> None:
        old, self.pairing = self.pairing, pairing
        if not same_case and not (old and old.has_cases_of(pairing)):
            self.history = History(CaseState())
        self.runner.reset()
        self.scored, self.scoring, self.scoring_problem = None, None, ""
        self.pairing_changed.emit()
        self.state_changed.emit()
        self.score_rows()

    @property
    def can_undo(self) -> bool:
        return self.history.can_undo

    @property
    def can_redo(self) -> bool:
        return self.history.can_redo

    @property
    def can_reset(self) -> bool:
        return self.pairing is not None and self.pairing.reset(self.state) != self.state

    @property
    def can_score(self) -> bool:
        """Whether there are rows that have no scores, and are not being given any."""
        has_rows = self.pairing is not None and len(self.pairing.table) > 0
        return has_rows and self.scored is None and self.scoring is None

    def change(self, state: CaseState, gesture: Hashable = None) -> None:
        if state != self.state:
            self.history.push(state, gesture)
            self.state_changed.emit()

    def choose_row(self, row: int) -> None:
        if self.pairing and (row != self.state.row or self.pairing.is_custom(self.state)):
            self.change(self.pairing.at_row(self.state, row))

    def reset_edits(self) -> None:
        if self.pairing:
            self.change(self.pairing.reset(self.state))

    def undo(self) -> None:
        if self.history.can_undo:
            self.history.undo()
            self.state_changed.emit()

    def redo(self) -> None:
        if self.history.can_redo:
            self.history.redo()
            self.state_changed.emit()

    def score_rows(self) -> None:
        if self.pairing and self.can_score:
            steps = self.pairing.score_steps
            self.runner.stream("scores", steps, self._scored, self._not_scored, BACKGROUND)
            self.scoring_problem = ""
            self._scored(0.0)

    def stop_scoring(self) -> None:
        if self.scoring is not None:
            self.runner.cancel("scores")
            self.scoring = None
            self.scores_changed.emit()

    def _scored(self, step: "float | Scored") -> None:
        self.scoring, self.scored = (step, None) if isinstance(step, float) else (None, step)
        self.scores_changed.emit()

    def _not_scored(self, error: BaseException) -> None:
        self.scoring, self.scoring_problem = None, problem(error)
        self.scores_changed.emit()
        if isinstance(error, HostStopped):
            self.host_stopped.emit(str(error))
