"""Scores for all rows of the selected pairing."""

from typing import TYPE_CHECKING

from xai_desktop.tasks import Signal, Task
from xai_desktop.workspace import analyses
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.status import BACKGROUND

if TYPE_CHECKING:
    from xai_desktop.workspace.pairing import Pairing
    from xai_desktop.workspace.rows import Scored


class Scoring:
    def __init__(self, workspace: BaseWorkspace) -> None:
        self.changed: Signal[[]] = Signal()
        self.scored: Scored | None = None
        self._workspace, self._jobs = workspace, workspace.jobs()
        self._task: Task | None = None
        workspace.pairing_changed.connect(self._begin)
        workspace.decision_changed.connect(self._follow)
        workspace.host_stopped.connect(lambda _: self.stop())
        self._begin()

    @property
    def progress(self) -> float | None:
        """The share of rows done, while they are being scored."""
        return self._task.progress if self._task and self._jobs.busy and not self.scored else None

    @property
    def problem(self) -> str:
        return self._task.problem if self._task else ""

    @property
    def can_start(self) -> bool:
        """Whether there are rows that have no scores, and are not being given any."""
        pairing = self._workspace.pairing
        return bool(pairing and len(pairing.table) and not self.scored and not self._jobs.busy)

    def scores_of(self, pairing: "Pairing") -> "Scored | None":
        """For a page that may outlast its pairing's turn by a moment."""
        selected = self._workspace.pairing
        return self.scored if selected and selected.base is pairing.base else None

    def start(self) -> None:
        if (pairing := self._workspace.pairing) and self.can_start:
            scores = analyses.scores(pairing)
            self._task = self._jobs.watch("scores", scores, self._arrive, BACKGROUND)
        self._follow()

    def stop(self) -> None:
        if self._jobs.busy:
            self._jobs.cancel("scores")
            self.changed.emit()

    def _begin(self) -> None:
        self._jobs.cancel("scores")
        self._task = self.scored = None
        self.start()

    def _arrive(self, task: Task) -> None:
        self._follow()
        self._workspace.notice_crash(task)

    def _follow(self) -> None:
        pairing, task = self._workspace.pairing, self._task
        if pairing and task and task.result:
            self.scored = (self.scored or task.result).decided_by(pairing.model)
        self.changed.emit()
