"""Save, the modified mark, and the copy of unsaved work. Heavy modules are imported on use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from xai_desktop.tasks import Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.document import Document, lane_of
from xai_desktop.workspace.reading import FileReading
from xai_desktop.workspace.saved.overwriting import Overwriting
from xai_desktop.workspace.saved.recovery import Gather, Recovery, RecoveryFile
from xai_desktop.workspace.state import ExplainWork

if TYPE_CHECKING:
    from xai_desktop.files.saved import Origin, SavedPairing, SavedWork
    from xai_desktop.lending.casework import Casework
    from xai_desktop.workspace.lending import LendingSession
    from xai_desktop.workspace.pairing import Pairing

_NEWS_SECONDS = 0.1
_MODEL_PATIENCE = 3.0  # seconds, for the test inputs whose scores are saved with the work
_DISK_PATIENCE = 60.0


class Parts(Protocol):
    """Of the workspace, which makes them only when they are needed."""

    def explained(self) -> ExplainWork: ...
    def lending_in_use(self) -> "LendingSession | None": ...


class Saver:
    """Unsaved work is never asked about: it is kept, and offered at the next start."""

    def __init__(self, workspace: BaseWorkspace, parts: Parts) -> None:
        self.changed: Signal[[]] = Signal()  # `path`, `modified` or `shown`
        self.saved: Signal[[Path]] = Signal()
        self.failed: Signal[[BaseException]] = Signal()
        self.jobs, self.overwriting = workspace.jobs(), Overwriting()
        self.reading = FileReading(self.jobs)
        self.path: Path | None = None
        self.modified = False
        self.shown: SavedWork | None = None  # a saved case that is on view without its model
        self.absent: list[SavedPairing] = []  # of the project and not open, and saved with it
        self._workspace, self._parts = workspace, parts
        self._keeping, self._timers = workspace.jobs(), workspace.jobs()
        self._recovery = Recovery(self._keeping, self._fail, "work")
        # One that an earlier release left. The register now keeps an officer's work.
        self._restored_record = Recovery(self._keeping, self._fail, "decision")
        self._saved: Document | None = None
        self._reopened: Casework | None = None  # the decision that came in a file
        self._record_origin: Origin | None = None  # of that one's own model
        self._came_with_case = False
        self._edition = 0  # counts the documents, since a save may end after its own has gone
        self._unwritten: dict[Path, Callable[[], None]] = {}  # while the model is asked
        self._has_failed = False
        workspace.replacing.connect(self.begin)
        workspace.replaced.connect(self._take_as_saved)
        workspace.changed.connect(self.follow_soon)

    @property
    def decision(self) -> "Casework | None":
        lending = self._parts.lending_in_use()
        return lending.work if lending else None

    @property
    def has_case(self) -> bool:
        return bool(self._workspace.pairing or self.shown)

    @property
    def name(self) -> str:
        subject = self.shown.case if self.shown else self._workspace.pairing
        return Path(self.path or (subject.title if subject else "work")).stem

    @property
    def recovery_name(self) -> str:
        """Of the file that keeps the unsaved work, if there is any."""
        return self._recovery.file.name if self._recovery.file else ""

    def begin(self) -> None:
        """Something else is being opened. What was unsaved stays in its recovery file."""
        self.follow()
        self._hand_over()
        self.path, self.shown, self.absent, self._edition = None, None, [], self._edition + 1
        self._saved, self._came_with_case = self._workspace.document, False
        self.changed.emit()

    def adopt(self, work: "SavedWork", path: Path | None, kept: RecoveryFile | None) -> None:
        """The workspace now shows `work`, from a file or from a recovery file."""
        if work.case:
            self.path, self.shown, self._recovery.file = path, work, kept
        else:  # a record alone leaves what is open as it is
            self._restored_record.hand_over()
            self._restored_record.file = kept
        if work.decision is not None:
            self._reopened, self._record_origin = self.decision, work.origin
            self._came_with_case = work.case is not None
        self.follow()

    def go_on(self, unchanged: bool) -> None:
        """What was `shown` now has its model. Other results never replace the file unasked."""
        self.shown, self.path = None, self.path if unchanged else None
        self._saved = self._workspace.document if self.path else None
        self.follow()

    def load_more(self, document: Document) -> None:
        """More of the project has opened, which is no change to it."""
        was_saved = self._saved == self._workspace.document
        self._workspace.load(document, same_work=True)
        self._saved = document if was_saved else self._saved
        self.follow()

    def follow_soon(self) -> None:
        """Call it whenever the work may have changed. It stays out of an edit's way."""
        if not self._timers.running("news"):
            self._timers.call(
                "news", tuple, lambda _: self.follow(), self._fail, delay=_NEWS_SECONDS
            )

    def follow(self) -> None:
        if self.decision is not self._reopened:
            self._restored_record.hand_over()
        unsaved = self._recovery.file is not None if self.shown else self._document_is_unsaved()
        self.modified = unsaved or self._restored_record.file is not None
        self._recovery.keep_soon(self.gatherer()) if unsaved else self._recovery.discard()
        self.changed.emit()

    def save_record(self, path: Path) -> None:
        """The decision in hand, for its customer: it holds nobody else's values."""
        from xai_desktop.workspace.saved.customer_record import customer_record, package_origin
        from xai_desktop.workspace.saved.saving import identity_of

        lending, work, own = self._parts.lending_in_use(), self.decision, self._own_origin
        assert lending is not None
        assert work is not None
        record, pairing = lending.recorder(), None if lending.is_record else lending.pairing
        is_open = lending.package and lending.package.stamp == work.package
        package_path = lending.package_path if is_open else None

        def gather() -> "SavedWork":
            assert record is not None
            origin = own or (identity_of(pairing)[0] if pairing else None)
            return customer_record(origin or package_origin(work.package, package_path), record())

        def written() -> None:
            if work is self._reopened:
                self._restored_record.discard()
            self._tell_saved(path, has_decision=True)

        job = partial(self.overwriting.write, path, gather, False)
        write = partial(self.jobs.call, f"save {path}", job, lambda _: written(), self._fail)
        lending.confirmed(write, self._fail)

    def save_to(self, path: Path, overwrite: bool = False) -> None:
        """The whole workspace, with any decision in hand, once the register has that."""
        lending = self._parts.lending_in_use()
        save = partial(self._save_project, path, overwrite)
        if lending and lending.work and lending.work.review.signed:
            # A register that cannot be written must not cost the project.
            lending.confirmed(partial(save, True), lambda _: save(False))
        else:
            save(True)

    def _save_project(self, path: Path, overwrite: bool, with_decision: bool) -> None:
        from xai_desktop.workspace.saved.saving import completed, with_reference

        pairing = None if self.shown else self._workspace.pairing
        gather, document, edition = (
            self.gatherer(with_decision),
            self._workspace.document,
            self._edition,
        )
        name, guarded = f"save {path}", path == self.path and not overwrite
        has_decision = self.decision is not None

        def write(work: Gather) -> None:
            self._unwritten.pop(path, None)
            self._timers.cancel(name)
            job = partial(self.overwriting.write, path, work, guarded)
            self.jobs.call(name, job, lambda _: written(), self._fail)

        def written() -> None:
            if edition == self._edition:
                self.path, self._saved = path, document
                self._recovery.discard()
            self._tell_saved(path, has_decision)

        if pairing is None:
            write(gather)
            return

        def subject(work: "SavedWork") -> "Pairing":
            return document.states[work.project.selected if work.project else 0].pairing

        # A model that hangs, or has stopped, must not cost the work.
        give_up = self._unwritten[path] = partial(
            write, lambda: with_reference(work := gather(), subject(work))
        )
        self._timers.call(name, tuple, lambda _: give_up(), self._fail, delay=_MODEL_PATIENCE)
        self.jobs.call(
            name,
            lambda: completed(work := gather(), subject(work)),
            lambda work: write(lambda: work),
            lambda _: give_up(),
            priority=-1,
            lane=lane_of(pairing),
        )

    def flush(self) -> bool:
        """Waits until all is on disk that is to be, and for no model. False if that has failed."""
        self._has_failed = False
        self.follow()
        for write in list(self._unwritten.values()):
            write()
        self.jobs.finish(_DISK_PATIENCE)
        self._recovery.keep_now()
        self._keeping.finish(_DISK_PATIENCE)
        return not self._has_failed

    def close(self) -> None:
        self._hand_over()
        for jobs in (self.jobs, self._keeping):
            jobs.finish(_DISK_PATIENCE)

    def gatherer(self, with_decision: bool = False) -> Gather:
        """Takes the project as it is now. A decision that came in its file stays in it."""
        from xai_desktop.workspace.saved.project import decided_by, gathered_project

        workspace, shown, document = self._workspace, self.shown, self._workspace.document
        lending, origin = self._parts.lending_in_use(), self._own_origin
        is_live = with_decision and lending and lending.pairing and not lending.is_record
        # A reopened decision belongs to its own model, whatever is open beside it.
        decision = (lending.recorder() if lending and (is_live or origin) else None) or type(None)
        came_with_case = self._came_with_case
        if shown:
            return lambda: shown
        deciding, work, absent = workspace.decision, self._parts.explained(), tuple(self.absent)

        def gather() -> "SavedWork":
            chosen = decided_by(document, origin) if origin and came_with_case else None
            if chosen and chosen.selected != document.selected:
                return gathered_project(chosen, chosen.decision, ExplainWork(), absent, decision())
            kept = decision() if chosen or not origin else None
            return gathered_project(document, deciding, work, absent, kept)

        return gather

    @property
    def _own_origin(self) -> "Origin | None":
        """Of the decision in hand, if that came in a file."""
        return self._record_origin if self.decision is self._reopened is not None else None

    def _tell_saved(self, path: Path, has_decision: bool) -> None:
        self._workspace.preferences.remember_work(path, has_decision)
        self.saved.emit(path)
        self.follow()

    def _hand_over(self) -> None:
        self._recovery.hand_over()
        self._restored_record.hand_over()

    def _take_as_saved(self) -> None:
        self._saved = self._workspace.document

    def _document_is_unsaved(self) -> bool:
        document, saved = self._workspace.document, self._saved
        if not document.states or saved is None:
            return bool(document.states)
        # Browsing is no work, unless where it has led is part of a file.
        return document != saved if self.path else document.effort != saved.effort

    def _fail(self, error: BaseException) -> None:
        self._has_failed = True
        self.failed.emit(error)
