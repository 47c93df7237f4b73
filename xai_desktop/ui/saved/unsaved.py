"""The offer to restore work that a window left unsaved."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from xai_desktop.faults import problem
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.saved.recovery import RecoveryFile
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.workspace.saved.reopening import ReopenedWork


class UnsavedOffer(InlineMessage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(closable=True)
        self._workspace, self._jobs = workspace, workspace.saver.jobs
        self._offered: RecoveryFile | None = None
        self.dismissed.connect(self.withdraw)

    def offer(self, asked: bool = False) -> None:
        self.withdraw()
        start = partial(self._jobs.call, "offer")
        read = partial(self._read, start, self._show, asked)
        start(RecoveryFile.abandoned, read, self._unreadable)

    def restore(self, name: str) -> None:
        """The recovery file of that name, without asking. It is read as saved work is."""
        start = self._workspace.saver.reading.start
        read = partial(self._read, start, self._restore, False)
        start(partial(RecoveryFile.abandoned, name), read, self._unreadable)

    def withdraw(self, discard: bool = False) -> None:
        self._jobs.cancel("offer")
        self.clear()
        if file := self._offered:
            self._offered = None
            end = file.discard if discard else file.let_go
            self._jobs.call(file.name, end, lambda _: None, self._unreadable)

    def _read(
        self,
        start: Callable[..., None],
        then: "Callable[[ReopenedWork], None]",
        asked: bool,
        file: RecoveryFile | None,
    ) -> None:
        def read() -> "ReopenedWork":
            from xai_desktop.workspace.saved.reopening import found_in

            assert file is not None
            return found_in(file.path, file)

        self._offered = file
        if file:
            start(read, then, self._unreadable)
        elif asked:
            self.show_message(tr("There is no unsaved work."))

    def _show(self, found: "ReopenedWork") -> None:
        case, when = found.work.case, found.work.saved_at.isoformat()
        if case:
            text = tr(
                "Your unsaved work on “{title}” was kept ({when:moment}).",
                title=case.title,
                when=when,
            )
        else:
            text = tr("Your unsaved work on a decision was kept ({when:moment}).", when=when)
        restore = partial(self._restore, found)
        self.show_message(text, "info", [(tr("Restore"), restore), (tr("Discard"), self._discard)])

    def _unreadable(self, error: BaseException) -> None:
        text = tr("Unsaved work was kept, but does not open. {cause}", cause=problem(error))
        self.show_message(text, "warning", [(tr("Discard"), self._discard)])

    def _restore(self, found: "ReopenedWork") -> None:
        self._offered = None
        self.clear()
        self._workspace.reopening.show(found)

    def _discard(self) -> None:
        self.withdraw(discard=True)
        self.offer()
