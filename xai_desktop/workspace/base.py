"""The document with its history, and the signals by which everything else follows it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.files.models import HostStopped
from xai_desktop.tasks import Jobs, Scheduler, Signal, Task
from xai_desktop.workspace.commands import Command, SetDecision
from xai_desktop.workspace.disk import Disk
from xai_desktop.workspace.document import (
    Document,
    Member,
    PairingState,
    data_set_of,
    model_of,
    policy_subject,
    title_of,
)
from xai_desktop.workspace.history import History
from xai_desktop.workspace.kernels import Kernels
from xai_desktop.workspace.preferences import Preferences
from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.workspace.pairing import Pairing
    from xai_desktop.workspace.saved.reopening import Obstacle, ReopenedWork


class BaseWorkspace:
    """What the parts of a `Workspace` know of it."""

    def __init__(self, scheduler: Scheduler | None = None) -> None:
        self.scheduler = scheduler or Scheduler()
        self.history = History(Document())
        # In the order in which one change emits them.
        self.replacing: Signal[[]] = Signal()  # the document is about to give way to another
        self.replaced: Signal[[]] = Signal()
        self.pairing_changed: Signal[[]] = Signal()  # another is selected
        self.decision_changed: Signal[[]] = Signal()  # the same one decides otherwise
        self.changed: Signal[[]] = Signal()
        self.host_stopped: Signal[[str]] = Signal()  # a model's process has crashed or hung
        self.reopened: Signal[[ReopenedWork]] = Signal()  # saved work, before its models are open
        self.obstacle_changed: Signal[[Obstacle | None]] = Signal()  # to opening those
        self._jobs: list[Jobs] = []
        self._policies: dict[str, DecisionSettings] = {}  # by `policy_subject`
        self.disk = Disk(self.jobs())
        self.preferences = Preferences(self.disk.jobs)
        self.kernels = Kernels(self.jobs())

    @property
    def document(self) -> Document:
        return self.history.state

    @property
    def decision(self) -> DecisionSettings:
        """That of the selected pairing."""
        document = self.document
        return self.decision_of(document.current.pairing) if document.states else document.decision

    @property
    def has_policy(self) -> bool:
        return self.pairing is not None and policy_subject(self.pairing) in self._policies

    @property
    def pairings(self) -> list["Pairing"]:
        return [self.deciding(state.pairing) for state in self.document.states]

    @property
    def pairing(self) -> "Pairing | None":
        """The selected one."""
        return self.deciding(self.document.current.pairing) if self.document.states else None

    @property
    def state(self) -> CaseState:
        """The selected pairing's case."""
        return self.document.current.case if self.document.states else CaseState()

    @property
    def models(self) -> list[Member]:
        return list(dict.fromkeys(map(model_of, self.pairings)))

    @property
    def data_sets(self) -> list[Member]:
        return list(dict.fromkeys(filter(None, map(data_set_of, self.pairings))))

    @property
    def can_undo(self) -> bool:
        return self.history.can_undo

    @property
    def can_redo(self) -> bool:
        return self.history.can_redo

    @property
    def can_reset(self) -> bool:
        return self.pairing is not None and self.pairing.reset(self.state) != self.state

    def decision_of(self, pairing: "Pairing") -> DecisionSettings:
        """The event and cutoff of a model's lending policy take the place of the document's."""
        chosen, policy = self.document.decision, self._policies.get(policy_subject(pairing))
        if policy is None:
            return chosen
        return replace(chosen, event=policy.event, cutoff=policy.cutoff, units=policy.units)

    def deciding(self, pairing: "Pairing") -> "Pairing":
        return pairing.deciding(self.decision_of(pairing))

    def title(self, pairing: "Pairing") -> str:
        return title_of((model_of(pairing), data_set_of(pairing)), self.models + self.data_sets)

    def apply(self, command: Command) -> None:
        before, pairing = self.document, self.pairing
        if (after := command.applied(before)) != before:
            self.history.push(after, command.gesture, command.is_step(before, after))
            self._announce(pairing)

    def choose_event(self, event: int | None) -> None:
        """By its position among the selected model's classes. A policy's event stays."""
        if (pairing := self.pairing) and not self.has_policy and event != pairing.standing_event:
            self.apply(SetDecision(pairing.with_event(self.document.decision, event)))

    def choose_cutoff(self, cutoff: float | None) -> None:
        """Of the event's score. None leaves the decision to the model."""
        if (pairing := self.pairing) and not self.has_policy:
            decision = pairing.with_event(self.document.decision, pairing.event)
            self.apply(SetDecision(replace(decision, cutoff=cutoff)))

    def undo(self) -> None:
        pairing = self.pairing
        if self.history.undo():
            self._announce(pairing)

    def redo(self) -> None:
        pairing = self.pairing
        if self.history.redo():
            self._announce(pairing)

    def begin(self, pairing: "Pairing") -> None:
        """A new document with this pairing alone. The methods' settings stay."""
        self.replacing.emit()
        self.load(Document((PairingState(pairing),), options=self.document.options))

    def load(self, document: Document, same_work: bool = False) -> None:
        """It cannot be undone. With `same_work`, it is more of what has been loaded before."""
        pairing, self.history = self.pairing, History(document)
        if not same_work:
            self._policies = {}
            self.scheduler.forget()
            self.replaced.emit()
        self._announce(pairing)

    def follow_policy(self, decision: DecisionSettings) -> None:
        """For the selected model."""
        pairing = self.pairing
        assert pairing is not None
        self._policies[policy_subject(pairing)] = decision
        self._announce(pairing)

    def jobs(self) -> Jobs:
        """A new share of the scheduler, which ends when the workspace is closed."""
        self._jobs.append(jobs := Jobs(self.scheduler))
        return jobs

    def notice_crash(self, task: Task) -> bool:
        """Whether it failed with its model's process. All work on that model then stops."""
        if crashed := isinstance(task.error, HostStopped):
            self.host_stopped.emit(task.problem)
        return crashed

    def close(self) -> None:
        self.kernels.stop()
        self.disk.flush()
        for jobs in self._jobs:
            jobs.close()
        self.scheduler.forget()

    def _announce(self, before: "Pairing | None") -> None:
        now = self.pairing
        if (now and now.base) is not (before and before.base):
            self.pairing_changed.emit()
        elif now is not before:
            self.decision_changed.emit()
        self.changed.emit()
