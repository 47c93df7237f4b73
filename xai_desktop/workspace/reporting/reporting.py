"""Works out the pins that are wanted, and keeps them in step with the document."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr
from xai_desktop.tasks import Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.exhibit import NothingChosen
from xai_desktop.workspace.exhibits.exhibiting import Exhibiting
from xai_desktop.workspace.report import CasePin, OverviewPin, Pinned, Request
from xai_desktop.workspace.reporting.side_work import (
    CaseWork,
    OverviewWork,
    SideWork,
    Standing,
    side_document,
)
from xai_desktop.workspace.status import Status


class _Kept(NamedTuple):
    key: object  # the pin, and all that it depends on
    pin: Pinned
    work: SideWork | Standing  # or why there is none


class Reporting:
    """`charts` gives the analyses that each of the Overview's charts is drawn from."""

    def __init__(self, workspace: BaseWorkspace, charts: Mapping[str, Sequence[str]]) -> None:
        self.changed: Signal[[]] = Signal()
        self._workspace, self._charts = workspace, charts
        self._wanted: list[Pinned] = []
        self._kept: list[_Kept] = []
        self._is_following = False
        workspace.changed.connect(self._follow)  # before the exhibits tell of that change
        workspace.kernels.changed.connect(self._follow_kernels)
        workspace.host_stopped.connect(lambda _: self.stop())
        self._exhibiting = Exhibiting(workspace)
        self._exhibiting.changed.connect(self._tell)

    @property
    def done(self) -> bool:
        return all(self.standing(pin).done for pin in self._wanted)

    @property
    def stopped(self) -> bool:
        return self._exhibiting.stopped

    def want(self, pins: Iterable[Pinned]) -> None:
        """In place of those wanted before."""
        if (wanted := list(pins)) != self._wanted:
            self._wanted = wanted
            self._follow()

    def standing(self, pin: Pinned) -> Standing:
        if not isinstance(pin, Request):
            work = next((each.work for each in self._kept if each.pin == pin), Standing())
            return work if isinstance(work, Standing) else work.standing()
        if problem := self._refusal(pin):
            return Standing(None, 1.0, True, problem)
        if (showing := self._exhibiting.showings.get(pin)) is None:
            return Standing()
        is_idle = isinstance(showing.error, NothingChosen)
        return Standing(showing.display, showing.progress, showing.done, showing.problem, is_idle)

    def status(self) -> Status:
        standings = [self.standing(pin) for pin in self._wanted]
        failed = sum(bool(each.problem) and not each.is_idle for each in standings)
        if all(each.done for each in standings):
            if failed:
                return Status(tr("Some of this could not be worked out"), can_start=True)
            return Status(tr("Done") * bool(standings))
        if self.stopped:
            return Status(tr("Stopped"), can_start=True)
        progress = sum(each.progress for each in standings) / len(standings)
        return Status(tr("Working out the report"), True, progress)

    def start(self) -> None:
        """Also tries again what has failed."""
        self._exhibiting.start()
        for work in self._works():
            work.start()
        self._tell()

    def stop(self) -> None:
        if not self.stopped:
            self._exhibiting.stop()
            for work in self._works():
                work.stop()
            self._tell()

    def _works(self) -> list[SideWork]:
        return [each.work for each in self._kept if isinstance(each.work, SideWork)]

    def _refusal(self, request: Request) -> str:
        state = self._workspace.document.state_of(request.pairing)
        if request.exhibit not in EXHIBITS:
            return _unknown(request.exhibit).text
        if state and not EXHIBITS[request.exhibit].applies(state.pairing):
            return Phrase("This does not apply to such a model.").text
        return ""

    def _follow(self) -> None:
        if not self._wanted and not self._kept and not self._exhibiting.showings:
            return
        self._is_following, earlier = True, self._kept
        try:
            pins = (pin for pin in self._wanted if not isinstance(pin, Request))
            self._kept = [self._keep(pin, earlier) for pin in pins]
            for each in earlier:
                if isinstance(each.work, SideWork) and each.work not in self._works():
                    each.work.workspace.close()
            requests = [p for p in self._wanted if isinstance(p, Request) and not self._refusal(p)]
            if is_new := dict.fromkeys(requests).keys() != self._exhibiting.showings.keys():
                self._exhibiting.want(requests)
        finally:
            self._is_following = False
        if is_new or self._kept != earlier:
            self._tell()

    def _keep(self, pin: CasePin | OverviewPin, earlier: list[_Kept]) -> _Kept:
        workspace = self._workspace
        try:
            if isinstance(pin, OverviewPin) and pin.chart not in self._charts:
                raise XaiError(_unknown(pin.chart))
            document = side_document(workspace.document, pin)
        except XaiError as error:
            return _Kept(None, pin, Standing(None, 1.0, True, str(error)))
        key = pin, document, workspace.decision_of(document.current.pairing)
        if kept := next((each for each in earlier if each.key == key), None):
            return kept
        work: SideWork
        if isinstance(pin, CasePin):
            work = CaseWork(workspace, document, pin, self._tell)
        else:
            work = OverviewWork(workspace, document, pin, self._charts[pin.chart], self._tell)
        work.stop() if self.stopped else work.start()
        return _Kept(key, pin, work)

    def _follow_kernels(self) -> None:
        for work in self._works():
            work.workspace.kernels.changed.emit()

    def _tell(self) -> None:
        if not self._is_following:
            self.changed.emit()


def _unknown(name: str) -> Phrase:
    return Phrase(
        "This version of XAI Desktop has no analysis called “{name}”. Update it, or remove this.",
        name=name,
    )
