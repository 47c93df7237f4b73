"""The draft on the page: its changes, their undoing, and the check that follows each."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, QTimer, Signal

from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.model import Model
from xai_desktop.faults import problem
from xai_desktop.ui.opening.opener import Subject
from xai_desktop.ui.runner import Runner
from xai_desktop.workspace.preparing.checking import Checked, check_steps, worked_out
from xai_desktop.workspace.preparing.draft import Draft, draft_of
from xai_desktop.workspace.preparing.examples import Examples

Change = Callable[[Draft], Draft]
_TYPING_MS = 120
_MOST_STEPS = 200


class Drafting(QObject):
    changed = Signal()
    checked_changed = Signal()
    busy_changed = Signal()
    failed = Signal(str)

    def __init__(self, subject: Subject, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)  # for what calls the model
        self.reader = Runner(self)  # for what only reads the table, which a slow model cannot delay
        self.doing, self._edits = "", count()
        self._past: list[Draft] = []
        self._future: list[Draft] = []
        self._gesture: Hashable = None
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.check)
        self._begin(subject)
        self.draft = self._base
        self.checked = Checked(draft=self.draft)
        self.check()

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
        return bool(self.doing) or self._typing.isActive() or self.runner.running("check")

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def in_use(self) -> Feeding | None:
        return self._fed.feeding if self._fed else None

    def follow(self, subject: Subject, applied: bool) -> None:
        """The same files were opened anew. Changes that are not `applied` stay."""
        old, modified = self.draft, self.modified and not applied
        self.stop()
        self._begin(subject)
        new = self._base
        self._past = [each.on(new) for each in self._past]
        if old.model is not new.model:  # it has other companions
            self._past.append(old.on(new))
            self._set(old.carried_to(new))
        elif modified and old.pieces.source.preparation != new.pieces.source.preparation:
            self._past.append(old.on(new))
            self._set(new)
        else:
            self._set(old.on(new) if modified else new)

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
                self.failed.emit("The inputs changed meanwhile, so that step was not taken.")

        self.reader.call(f"edit {next(self._edits)}", partial(change, base), arrive, self._fail)
        self._set_doing("Reading the data")

    def work_out(self) -> None:
        def arrive(found: tuple[Draft, Model | None]) -> None:
            self._push(found[0])
            self.check(found[1])
            self._set_doing("")

        self.runner.call("work out", partial(worked_out, self.draft), arrive, self._fail)
        self._set_doing("Working out the preparation")

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def check(self, fed: Model | None = None) -> None:
        self._typing.stop()
        fed = fed if self.modified else self._fed
        steps = partial(check_steps, self.draft, self._examples, fed)
        self.runner.stream("check", steps, self._arrive, self._not_checked)
        self.busy_changed.emit()

    def stop(self) -> None:
        self._typing.stop()
        self.runner.reset()
        self.reader.reset()
        self._set_doing("")

    def _begin(self, subject: Subject) -> None:
        self._base, self._fed = draft_of(*subject), subject.fed
        self._examples = Examples(self._base.table)
        self._future, self._gesture = [], None

    def _push(self, draft: Draft, gesture: Hashable = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._past = [*self._past[-_MOST_STEPS:], self.draft]
        self._future, self._gesture = [], gesture
        self._set(draft)

    def _move(self, source: list[Draft], sink: list[Draft]) -> None:
        if source:
            sink.append(self.draft)
            self._gesture = None
            self._set(source.pop())

    def _set(self, draft: Draft) -> None:
        self.draft = draft
        self.runner.cancel("check")
        self._typing.start()
        self.changed.emit()
        self.busy_changed.emit()

    def _arrive(self, checked: Checked) -> None:
        self.checked = checked
        if checked.done:
            self.runner.cancel("check")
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
