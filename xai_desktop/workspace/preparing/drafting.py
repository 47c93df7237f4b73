"""The draft on the page: its changes, their undoing, and the check that follows each."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import count

from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.model import Model
from xai_desktop.faults import problem
from xai_desktop.messages import tr
from xai_desktop.tasks import Jobs, Signal
from xai_desktop.workspace.history import History
from xai_desktop.workspace.opener import Subject
from xai_desktop.workspace.preparing.checking import Checked, check_steps, worked_out
from xai_desktop.workspace.preparing.draft import Draft, draft_of
from xai_desktop.workspace.preparing.examples import Examples

Change = Callable[[Draft], Draft]
_TYPING_SECONDS = 0.12


class Drafting:
    def __init__(self, subject: Subject, new_jobs: Callable[[], Jobs]) -> None:
        self.changed: Signal[[]] = Signal()
        self.checked_changed: Signal[[]] = Signal()
        self.busy_changed: Signal[[]] = Signal()
        self.failed: Signal[[str]] = Signal()
        self.jobs = new_jobs()  # for what calls the model
        self.reader = new_jobs()  # for what only reads the table, which a model cannot delay
        self.doing, self._edits = "", count()
        self._begin(subject)
        self._history = History(self._base)
        self.checked = Checked(draft=self.draft)
        self.check()

    @property
    def draft(self) -> Draft:
        return self._history.state

    @property
    def modified(self) -> bool:
        return self.draft is not self._base

    @property
    def can_apply(self) -> bool:
        return self.modified or self._fed is None

    @property
    def is_checked(self) -> bool:
        """Whether `checked` is whole, and about the draft as it is now."""
        return self.checked.draft is self.draft and self.checked.done

    @property
    def busy(self) -> bool:
        return bool(self.doing) or self.jobs.running("check")

    @property
    def can_undo(self) -> bool:
        return self._history.can_undo

    @property
    def can_redo(self) -> bool:
        return self._history.can_redo

    @property
    def in_use(self) -> Feeding | None:
        return self._fed.feeding if self._fed else None

    def follow(self, subject: Subject, applied: bool) -> None:
        """The same files were opened anew. Changes that are not `applied` stay."""
        old, modified = self.draft, self.modified and not applied
        self.stop()
        self._begin(subject)
        new = self._base
        past = [each.on(new) for each in self._history.past]
        if old.model is not new.model:  # it has other companions
            past, now = [*past, old.on(new)], old.carried_to(new)
        elif modified and old.pieces.source.preparation != new.pieces.source.preparation:
            past, now = [*past, old.on(new)], new
        else:
            now = old.on(new) if modified else new
        self._history = History(now, past)
        self._announce()

    def edit(self, change: Change, gesture: Hashable = None) -> None:
        """Raises what is wrong with it. Changes with the same `gesture` are undone as one."""
        self._push(change(self.draft), gesture)

    def edit_slowly(self, change: Change, then: Callable[[], object] = lambda: None) -> None:
        """For a change that reads the table or a file."""
        base = self.draft

        def arrive(draft: Draft) -> None:
            self._set_doing("")
            if self.draft is base:
                self._push(draft)
                then()
            elif self.draft.preparation.names == base.preparation.names:
                self.edit_slowly(change, then)
            else:
                self.failed.emit(tr("The inputs changed meanwhile, so that step was not taken."))

        self.reader.call(f"edit {next(self._edits)}", partial(change, base), arrive, self._fail)
        self._set_doing(tr("Reading the data"))

    def work_out(self) -> None:
        def arrive(found: tuple[Draft, Model | None]) -> None:
            self._push(found[0])
            self.check(found[1])
            self._set_doing("")

        self.jobs.call("work out", partial(worked_out, self.draft), arrive, self._fail)
        self._set_doing(tr("Working out the preparation"))

    def undo(self) -> None:
        if self._history.undo():
            self._announce()

    def redo(self) -> None:
        if self._history.redo():
            self._announce()

    def check(self, fed: Model | None = None, delay: float = 0.0) -> None:
        fed = fed if self.modified else self._fed
        steps = partial(check_steps, self.draft, self._examples, fed)
        self.jobs.stream("check", steps, self._arrive, self._not_checked, delay=delay)
        self.busy_changed.emit()

    def stop(self) -> None:
        self.jobs.reset()
        self.reader.reset()
        self._set_doing("")

    def _begin(self, subject: Subject) -> None:
        self._base, self._fed = draft_of(*subject), subject.fed
        self._examples = Examples(self._base.table)

    def _push(self, draft: Draft, gesture: Hashable = None) -> None:
        self._history.push(draft, gesture)
        self._announce()

    def _announce(self) -> None:
        self.check(delay=_TYPING_SECONDS)
        self.changed.emit()

    def _arrive(self, checked: Checked) -> None:
        self.checked = checked
        if checked.done:
            self.jobs.cancel("check")
        self.checked_changed.emit()
        self.busy_changed.emit()

    def _not_checked(self, error: BaseException) -> None:
        last = self.checked if self.checked.draft is self.draft else Checked(draft=self.draft)
        self._arrive(replace(last, feeding=None, problem=problem(error)))

    def _fail(self, error: BaseException) -> None:
        self._set_doing("")
        self.failed.emit(problem(error))

    def _set_doing(self, doing: str) -> None:
        self.doing = doing
        self.busy_changed.emit()
