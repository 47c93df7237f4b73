"""A pinned case or Overview chart is worked out as its tab does it, on a document of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.overview.sizes import SIZES
from xai_desktop.errors import XaiError
from xai_desktop.tasks import Signal
from xai_desktop.wording import cell_key
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.explaining import Explaining
from xai_desktop.workspace.history import History
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.images.pairing import ImagePairing
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.report import CasePin, Outline, OverviewPin
from xai_desktop.workspace.scoring import Scoring
from xai_desktop.workspace.state import CaseState, ExplainWork


class Standing(NamedTuple):
    """How far a pin has come."""

    found: Any = None  # a `Display`, an `ExplainedCase` or a `Surveying`
    progress: float = 0.0
    done: bool = False
    problem: str = ""
    is_idle: bool = False  # the problem is only that it has nothing to say


class ExplainedCase(NamedTuple):
    work: ExplainWork
    problems: dict[str, str]  # by method
    painting: Painting | None = None  # of a picture, for its charts' thumbnails


def side_document(document: Document, pin: CasePin | OverviewPin) -> Document:
    """All that the pin depends on."""
    if (state := document.state_of(pin.pairing)) is None:
        raise XaiError("Its model or its data is not open. Open it, or remove this.")
    pairing, alone = state.pairing, replace(document, selected=0, outline=Outline())
    if isinstance(pin, CasePin):
        if not state.has_row(pin.case):
            raise XaiError("The data no longer has row {row:,}.", row=pin.case.row)
        own = PairingState(pairing, pin.case)
        return replace(alone, states=(own,), options=pin.options, target=pin.target)
    if pin.grouping and pin.grouping.column not in list(pairing.table):
        raise XaiError("The data no longer has the column “{name}”.", name=pin.grouping.column)
    own = PairingState(pairing, CaseState(groups=pin.groups), grouping=pin.grouping)
    return replace(alone, states=(own,), options={}, target=None)


class _SideWorkspace(BaseWorkspace):
    """It has the main one's scheduler, and so its results, but signals and jobs of its own."""

    def __init__(self, main: BaseWorkspace, document: Document) -> None:
        for name, value in vars(main).items():
            setattr(self, name, Signal() if isinstance(value, Signal) else value)
        self.history, self._jobs, self.kernels = History(document), [], copy(main.kernels)
        self.kernels.changed = Signal()
        self.host_stopped.connect(main.host_stopped.emit)

    def close(self) -> None:
        for jobs in self._jobs:
            jobs.close()


class SideWork(ABC):
    def __init__(self, main: BaseWorkspace, document: Document) -> None:
        self.workspace = _SideWorkspace(main, document)

    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def start(self) -> None:
        """A slow model does not wait for Start here, since the user has asked for this pin."""

    @abstractmethod
    def stop(self) -> None: ...

    @property
    def _awaits_kernels(self) -> bool:
        workspace = self.workspace
        return workspace.kernels.compiling and workspace.document.current.pairing.may_compile


class CaseWork(SideWork):
    def __init__(
        self, main: BaseWorkspace, document: Document, pin: CasePin, tell: Callable[[], None]
    ) -> None:
        super().__init__(main, document)
        self._problems: dict[str, str] = {}
        self._explaining = explaining = Explaining(self.workspace)
        explaining.failed.connect(self._problems.__setitem__)
        explaining.outdated.connect(lambda name: self._problems.pop(name, None))
        explaining.requested |= METHODS.keys() & pin.requested
        explaining.follow()
        explaining.status_changed.connect(tell)
        self._painting: Painting | None = None
        self._reading = self.workspace.jobs()

        def keep(painting: Painting | None) -> None:
            self._painting = painting
            tell()

        if isinstance(pairing := document.current.pairing, ImagePairing):
            read = partial(pairing.painting, pin.case)
            self._reading.call("picture", read, keep, lambda _: keep(None))  # the prediction tells

    def standing(self) -> Standing:
        explaining, status = self._explaining, self._explaining.status()
        if problem := self._problems.get("prediction"):
            return Standing(None, 1.0, True, problem)
        work = explaining.work()
        problems = dict(self._problems)
        found = ExplainedCase(work, problems, self._painting) if work.prediction else None
        is_left = status.busy or self._reading.busy or status.can_start or self._awaits_kernels
        return Standing(found, (status.progress or 0.0) if is_left else 1.0, not is_left)

    def start(self) -> None:
        self._explaining.start()

    def stop(self) -> None:
        self._explaining.stop()


class OverviewWork(SideWork):
    """`needs` are the analyses that its chart is drawn from. It leaves the others undone."""

    def __init__(
        self,
        main: BaseWorkspace,
        document: Document,
        pin: OverviewPin,
        needs: Sequence[str],
        tell: Callable[[], None],
    ) -> None:
        super().__init__(main, document)
        self._pin, self._needs, self._tell = pin, ("answers", *needs), tell
        self._is_set = self._done = False
        self._problem = ""
        self._scoring = Scoring(self.workspace)
        self._surveying = Surveying(self.workspace, self._scoring)
        self._surveying.first = needs
        if pin.size is not None:
            self._surveying.choose_size(SIZES[min(pin.size, len(SIZES) - 1)])
        self._surveying.changed.connect(self._follow)

    def standing(self) -> Standing:
        if self._problem:
            return Standing(None, 1.0, True, self._problem)
        if self._done:
            return Standing(self._surveying, 1.0, True)
        tasks = [task for name, task in self._surveying.tasks.items() if name in self._needs]
        return Standing(None, sum(task.progress for task in tasks) / len(self._needs))

    def start(self) -> None:
        if not self._done or self._problem:
            self._done, self._problem = False, ""
            self._surveying.start()
            self._surveying.set_active(True)

    def stop(self) -> None:
        self._surveying.stop()

    def _follow(self) -> None:
        work = self._surveying
        if work.survey and not self._is_set:
            self._is_set = True
            self._choose_class(work.survey.pairing.model.classes or ())
        tasks = [task for name, task in work.tasks.items() if name in self._needs]
        self._problem = self._problem or work.scoring_problem
        self._problem = self._problem or next((task.problem for task in tasks if task.error), "")
        is_whole = "answers" in work.tasks and all(task.done for task in tasks)
        if self._problem or (is_whole and not self._awaits_kernels):
            self._done = True
            work.set_active(False)
            self._scoring.stop()
        self._tell()

    def _choose_class(self, classes: Sequence[object]) -> None:
        labels, wanted = [cell_key(label) for label in classes], self._pin.explained
        if wanted in labels:
            self._surveying.choose_output(labels.index(str(wanted)))
        elif wanted is not None:
            self._problem = str(XaiError("The model has no class “{name}”.", name=wanted))
