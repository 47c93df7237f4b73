"""Opening saved work: its results at once, and then its models, where they are still the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from xai_desktop.catalogue import current_language
from xai_desktop.engine.results import doubt_in
from xai_desktop.faults import problem
from xai_desktop.files.models.formats import hub_name
from xai_desktop.files.saved import Origin, SavedPairing, SavedWork, read_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.lending.record import read_record
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.commands import RemovePairing, Select, SetOutline
from xai_desktop.workspace.document import Document, PairingState, lane_of
from xai_desktop.workspace.explaining import Explaining
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.opener import Opener
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.renewal import pinned_rows, without_rows
from xai_desktop.workspace.saved import sources
from xai_desktop.workspace.saved.headings import with_translated_headings
from xai_desktop.workspace.saved.project import document_of, project_of, restored
from xai_desktop.workspace.saved.recovery import RecoveryFile
from xai_desktop.workspace.saved.saver import Saver
from xai_desktop.workspace.saved.saving import source_of


class Remedy(NamedTuple):
    label: Phrase
    run: Callable[..., object]
    finds: Phrase | None = None  # the title for choosing a file, which `run` then takes


class Obstacle(NamedTuple):
    """Why a pairing of saved work is not open, and what can be done about it."""

    cause: object  # its `str` says it
    remedies: tuple[Remedy, ...] = ()
    level: Literal["info", "warning"] = "warning"


@dataclass(frozen=True)
class ReopenedWork:
    work: SavedWork
    path: Path | None  # None for a recovery file
    origins: tuple[Origin, ...]  # where the files of each of its pairings are now
    kept: RecoveryFile | None = None


class Reopening:
    def __init__(
        self,
        workspace: BaseWorkspace,
        opener: Opener,
        saver: Saver,
        explaining: Callable[[], Explaining],
        lending: Callable[[], LendingSession],
    ) -> None:
        self._workspace, self._opener, self._saver = workspace, opener, saver
        self._explaining, self._lending = explaining, lending
        self.jobs = workspace.jobs()
        self.obstacle: Obstacle | None = None
        self._found: ReopenedWork | None = None
        self._waiting: list[int] = []  # the positions of the pairings to open, the next first
        self._positions: dict[Pairing, int] = {}
        workspace.replacing.connect(self._forget)
        opener.opened.connect(self._take_added)

    def open(self, path: Path) -> None:
        def read() -> ReopenedWork:
            self._saver.overwriting.note(path)
            return found_in(path)

        self._saver.reading.start(read, self.show, self._saver.failed.emit)

    def show(self, found: ReopenedWork) -> None:
        work = found.work
        if work.case:
            self._opener.stop()
            self._workspace.replacing.emit()
        if work.decision is not None:
            self._lending().show_record(work.decision)
        self._saver.adopt(work, found.path, found.kept)
        if found.path:
            self._workspace.preferences.remember_work(found.path, work.decision is not None)
        self._workspace.reopened.emit(found)
        if work.case:
            project, self._found = project_of(work), found
            self._waiting = sorted(range(len(project.pairings)), key=project.selected.__ne__)
            self._saver.absent = list(project.pairings)
            self._try_next()

    @property
    def _saved(self) -> SavedPairing:
        """The next to open."""
        assert self._found is not None
        return project_of(self._found.work).pairings[self._waiting[0]]

    def _forget(self) -> None:
        self.jobs.cancel("check")
        self._found, self._waiting, self._positions = None, [], {}
        self._tell(None)

    def _take_added(self) -> None:
        """The user may supply a missing model by adding it, and not by “Find it”."""
        document = self._workspace.document
        if not self._waiting or self._saver.shown or document.current.pairing in self._positions:
            return
        added, then = document.current.pairing, self._saved.origin
        if (
            then.model
            and then.data
            and {then.model.sha256, then.data.sha256} <= {*added.hashes.values()}
        ):
            self._workspace.apply(RemovePairing())
            self._join(added)
            self._workspace.apply(Select(added))

    def _try_next(self) -> None:
        self._tell(None)
        if self._found and self._waiting:
            self._try(self._found.origins[self._waiting[0]])

    def _try(self, now: Origin) -> None:
        then, live = self._saved.origin, partial(self._open, now)
        anyway = Remedy(Phrase("Open it all the same"), live)
        gone = [place for place in now.companions if not place.sha256]
        if then.model and not now.model and hub_name(then.model.path):
            fetch = partial(self._try, replace(now, model=then.model))
            cause = Phrase("The model “{name}” is not on this computer.", name=then.model.name)
            self._stumble(cause, Remedy(Phrase("Download it from Hugging Face"), fetch))
        elif then.model and not now.model:
            cause = Phrase("The model is no longer at “{path}”.", path=then.model.path)
            self._stumble(cause, self._finding(now, "model", then.model))
        elif then.data and not now.data:
            cause = Phrase("The data is no longer at “{path}”.", path=then.data.path)
            self._stumble(cause, self._finding(now, "data", then.data))
        elif gone:
            cause = Phrase(
                "“{name}”, which came with the model, is no longer at “{path}”.",
                name=gone[0].name,
                path=gone[0].path,
            )
            self._stumble(cause, self._finding(now, gone[0], gone[0]))
        elif changes := (
            sources.file_changes(then.model, now.model) or sources.companion_changes(then, now)
        ):
            self._stumble(Phrase("{changes:sentences}", changes=changes), anyway)
        elif then.python and not self._opener.python:
            cause = Phrase(
                "The model was run by the program “{python}”. Let that run only if you know it as "
                "a Python of your own.",
                python=then.python,
            )
            there = Remedy(Phrase("Run it there"), partial(live, then.python))
            self._stumble(cause, there, Remedy(Phrase("Use the app's Python"), live))
        else:
            live()

    def _finding(self, now: Origin, part: str | Location, place: Location) -> Remedy:
        """`part` is "model", "data" or a companion."""

        def find(file: str) -> None:
            moved = partial(_moved, self._saved.origin, now, part, file)
            self.jobs.call("check", moved, self._try, self._saver.failed.emit)

        return Remedy(Phrase("Find it…"), find, Phrase("Find “{name}”", name=place.name))

    def _open(self, now: Origin, python: str | None = None) -> None:
        source = source_of(now)
        source = replace(source, python=(python or self._opener.python) if source.model else None)
        found, waiting = self._found, self._waiting[0]

        def place(pairing: Pairing) -> None:
            same = (pairing.source.example, pairing.source.files) == (source.example, source.files)
            if same and self._found is found and self._waiting[:1] == [waiting]:
                self._check(pairing)
            else:
                self._workspace.begin(pairing)

        if self._saver.shown:
            cause = Phrase("They can be changed once the model is open.")
        else:
            cause = Phrase("“{name}” is still to be opened.", name=source.title)
        self._stumble(cause, level="info")
        self._opener.open_source(source, place)

    def _check(self, pairing: Pairing) -> None:
        assert self._found is not None
        work, case = self._found.work, self._saved.case
        if not self._saver.shown:
            self._join(pairing)
            return
        if self._is_selected and work.case:
            case = work.case
        decision = project_of(work).decision
        self._workspace.load(Document((PairingState(pairing),), decision=decision))
        self.jobs.call(
            "check",
            partial(sources.changes, case, pairing.deciding(case.decision or decision)),
            partial(self._checked, pairing),
            lambda error: self._stumble(problem(error)),
            lane=lane_of(pairing),
        )

    @property
    def _is_selected(self) -> bool:
        assert self._found is not None
        return self._waiting[0] == project_of(self._found.work).selected

    def _checked(self, pairing: Pairing, differences: list[sources.Difference]) -> None:
        if differences:
            anew = Remedy(
                Phrase("Explain it as it is now"), partial(self._take_over, pairing, False)
            )
            self._stumble(joined(*(each.text for each in differences)), anew)
        else:
            # What was saved as exact must not stay so if the checks now doubt the model.
            was, is_now = (doubt_in(each.notices) is None for each in (self._saved.case, pairing))
            self._take_over(pairing, was == is_now and self._is_selected)

    def _take_over(self, pairing: Pairing, unchanged: bool) -> None:
        assert self._found is not None
        work, case = self._found.work, self._found.work.case
        assert case is not None
        saved, state = self._saved, self._take(pairing)
        self._workspace.load(replace(document_of(work), states=(state,)), same_work=True)
        # Not those of a policy's cutoff, which holds only once that policy is in use again.
        deciding = self._workspace.deciding(pairing)
        # A label such as "income = 13,140" is another number in another language.
        is_misread = pairing.by_columns and case.language != current_language().tag
        if (
            unchanged
            and not is_misread
            and deciding.decision == (case.decision or pairing.decision)
        ):
            self._explaining().restore(case.results)
        self._saver.go_on(unchanged)
        self._go_on(saved, state)

    def _join(self, pairing: Pairing) -> None:
        """One of the project's others, which has no saved results to be true to."""
        saved, document = self._saved, self._workspace.document
        states = [*document.states, joined := self._take(pairing)]
        states.sort(key=lambda state: self._positions.get(state.pairing, len(states)))
        selected = states.index(document.current)
        self._saver.load_more(replace(document, states=tuple(states), selected=selected))
        self._go_on(saved, joined)

    def _go_on(self, saved: SavedPairing, state: PairingState) -> None:
        then, pairing = saved.origin.data, state.pairing
        is_same = not then or then.sha256 == pairing.hashes.get(
            pairing.source.data or "", then.sha256
        )
        pinned = [] if is_same else pinned_rows(self._workspace.document.outline, state)
        if not (then and pinned):
            self._try_next()
            return

        def leave_out() -> None:
            outline = without_rows(self._workspace.document.outline, state, then.name)
            self._workspace.apply(SetOutline(outline))
            self._try_next()

        cause = Phrase(
            (
                "“{name}” has changed since the project was saved. The report has {count} pin of "
                "its rows, which may be other cases now.",
                "“{name}” has changed since the project was saved. The report has {count} pins of "
                "its rows, which may be other cases now.",
            ),
            name=then.name,
            count=len(pinned),
        )
        keep = Remedy(Phrase("They are the same cases"), self._try_next)
        self._tell(Obstacle(cause, (Remedy(Phrase("Leave them out"), leave_out), keep)))

    def _take(self, pairing: Pairing) -> PairingState:
        saved, self._positions[pairing] = self._saved, self._waiting.pop(0)
        self._saver.absent = [each for each in self._saver.absent if each.token != saved.token]
        return restored(saved, pairing)

    def _skip(self) -> None:
        """It stays part of the project."""
        self.jobs.cancel("check")
        self._opener.stop()
        self._opener.dismiss()
        del self._waiting[0]
        self._try_next()

    def _stumble(
        self, cause: object, *remedies: Remedy, level: Literal["info", "warning"] = "warning"
    ) -> None:
        if self._waiting[1:] or not self._saver.shown:
            remedies += (Remedy(Phrase("Go on without it"), self._skip),)
        self._tell(Obstacle(cause, remedies, level))

    def _tell(self, obstacle: Obstacle | None) -> None:
        self.obstacle = obstacle
        self._workspace.obstacle_changed.emit(obstacle)


def found_in(path: Path, kept: RecoveryFile | None = None) -> ReopenedWork:
    """It reads and hashes, so use a worker."""
    work = with_translated_headings(read_work(path))
    # These refuse damaged work before it replaces what is on view.
    if work.decision is not None:
        read_record(work.decision)
    if work.case:
        KINDS[work.case.kind].saved_picture(work.case)
    pairings = project_of(work).pairings if work.case else ()
    origins = tuple(sources.found_again(each.origin, path) for each in pairings)
    return ReopenedWork(work, None if kept else path, origins, kept)


def _moved(then: Origin, now: Origin, part: str | Location, file: str) -> Origin:
    place = Location.of(file)
    if part == "model":
        return sources.with_model(then, now, place)
    if part == "data":
        return replace(now, data=place)
    return replace(now, companions=tuple(place if one == part else one for one in now.companions))
