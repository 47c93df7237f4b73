"""An exercise's case, in a document of its own: the student's own work is left as it is."""

from collections.abc import Collection
from dataclasses import dataclass

from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.method import Method
from xai_desktop.engine.methods import METHODS
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.messages import tr
from xai_desktop.tasks import Scheduler
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.classroom.materials import departure, first_prediction
from xai_desktop.workspace.commands import Command
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.explaining import Explaining
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.saving import state_of
from xai_desktop.workspace.status import Status


class Revealing(Explaining):
    """Runs no method until it is shown."""

    shown: Collection[str] = ()

    @property
    def methods(self) -> list[Method]:
        return [each for each in super().methods if each.name in self.shown]

    def show(self, names: Collection[str]) -> None:
        self.shown = names
        self.requested |= {name for name in names if name in METHODS}
        self.follow()

    def status(self) -> Status:
        if self.methods:
            return super().status()
        return Status(tr("Asking the model"), True) if self.busy else Status()


@dataclass(frozen=True)
class Restart(Command):
    start: Document

    def applied(self, document: Document) -> Document:
        return self.start


class Bench(BaseWorkspace):
    """Make it on a worker, and `begin_at` on the thread that listens."""

    def __init__(self, scheduler: Scheduler, exercise: Exercise, pairing: Pairing) -> None:
        super().__init__(scheduler)
        case = exercise.case
        assert case is not None
        self.start = Document(
            (PairingState(pairing, state_of(case)),),
            decision=case.decision or DecisionSettings(),
            options=case.options,
            target=case.target,
        )
        self.first_prediction = first_prediction(case, pairing)
        self.departure = departure(case, self.first_prediction)
        self.explaining = Revealing(self)

    @property
    def is_moved(self) -> bool:
        return self.document != self.start

    @property
    def has_other_input(self) -> bool:
        """Or another model, than at the start."""
        then, now = (
            (each.pairing, each.pairing.input_key(each.case))
            for each in (self.start.current, self.document.current)
        )
        return then != now

    def begin_at(self, document: Document | None) -> None:
        self.load(document or self.start, same_work=True)

    def restart(self) -> None:
        """As the teacher left it. It can be undone."""
        self.apply(Restart(self.start))

    def close(self) -> None:
        """The scheduler's cache is the window's too, and stays."""
        for jobs in self._jobs:
            jobs.close()
