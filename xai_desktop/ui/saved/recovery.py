"""Where unsaved work is kept. A lock marks each file that a running window has in hand."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from xai_desktop import paths
from xai_desktop.ui.runner import Runner

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedWork

_WAIT_MS = 1500


class RecoveryFile:
    """A recovery file, which no other window can take until it is let go or this one dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # never by age

    @classmethod
    def new(cls) -> "RecoveryFile":
        with suppress(OSError):  # writing will report it
            _folder().mkdir(mode=0o700, exist_ok=True)
        draft = cls(_folder() / f"{secrets.token_hex(8)}.xai")
        draft.take()
        return draft

    @classmethod
    def abandoned(cls) -> "RecoveryFile | None":
        """Takes the newest that no window has."""
        with suppress(OSError):
            files = sorted(_folder().glob("[!.]*.xai"), key=lambda file: -file.stat().st_mtime)
            return next((draft for draft in map(cls, files) if draft.take()), None)
        return None

    def take(self) -> bool:
        return self._lock.tryLock(0)

    def let_go(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.let_go()


class Keeper(QObject):
    """Keeps one window's draft up to date, on a worker and at most every `_WAIT_MS`."""

    def __init__(
        self, runner: Runner, fail: Callable[[BaseException], None], parent: QObject
    ) -> None:
        super().__init__(parent)
        self.draft: RecoveryFile | None = None
        self.writing = threading.Lock()
        self._runner, self._fail = runner, fail
        self._newest: Callable[[], SavedWork] | None = None
        self._written: Callable[[], SavedWork] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_WAIT_MS)
        self._timer.timeout.connect(lambda: runner.call("keep", self.write, lambda _: None, fail))

    def keep_soon(self, gather: "Callable[[], SavedWork]") -> None:
        self.draft, self._newest = self.draft or RecoveryFile.new(), gather
        if not self._timer.isActive():
            self._timer.start()

    def write(self) -> None:
        """Safe on any thread."""
        draft, gather = self.draft, self._newest
        if draft and gather and gather is not self._written:
            from xai_desktop.files.saved import write_work

            work = gather()
            with self.writing:
                if self.draft is draft:  # it may have been saved meanwhile
                    write_work(draft.path, work)
                    self._written = gather

    def write_or_report(self) -> None:
        try:
            self.write()
        except Exception as error:  # what the user does next must not depend on it
            self._fail(error)

    def hand_over(self) -> None:
        """Leave the draft up to date, for whichever window wants it."""
        self.write_or_report()
        self.let_go()

    def let_go(self) -> None:
        self._end(RecoveryFile.let_go)

    def discard(self) -> None:
        self._end(RecoveryFile.discard)

    def _end(self, how: Callable[[RecoveryFile], None]) -> None:
        if self.draft:
            self._timer.stop()
            self._runner.cancel("keep")
            with self.writing:
                how(self.draft)
                self.draft = self._newest = self._written = None


def _folder() -> Path:
    return paths.user_folder() / "recovery"
