"""Where unsaved work is kept. A lock marks each file that a running window has in hand."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from xai_desktop import paths
from xai_desktop.files.locks import Lock
from xai_desktop.tasks import Jobs
from xai_desktop.tasks.jobs import OnError

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedWork

Gather = Callable[[], "SavedWork"]  # of the work as it was when this was made; for a worker

_WAIT_SECONDS = 1.5


class RecoveryFile:
    """No other window can take it until it is let go, or this one dies. Use it on a worker."""

    def __init__(self, name: str = "") -> None:
        self.name = name or f"{secrets.token_hex(8)}.xai"
        self.newest: Gather | None = None
        self._written: Gather | None = None
        self._tried: Gather | None = None
        self._lock = Lock(f"recovery {self.name}")

    @classmethod
    def abandoned(cls, name: str = "") -> "RecoveryFile | None":
        """Takes the newest that no window has, or only the one of that `name`."""
        with suppress(OSError):
            files = sorted(_folder().glob("[!.]*.xai"), key=lambda file: -file.stat().st_mtime)
            found = (cls(file.name) for file in files if name in ("", file.name))
            return next((each for each in found if each._lock.take()), None)
        return None

    @property
    def path(self) -> Path:
        return _folder() / self.name

    @property
    def is_behind(self) -> bool:
        return self.newest is not self._written

    def write(self) -> None:
        from xai_desktop.files.saved import write_work

        if self.is_behind and (gather := self.newest):
            self._tried = gather
            with suppress(OSError):  # writing will report it
                _folder().mkdir(mode=0o700, exist_ok=True)
            self._lock.take()
            write_work(self.path, gather())
            self._written = gather

    def let_go(self) -> None:
        """Leaves it up to date, for whichever window wants it. A failure is not told twice."""
        try:
            if self.newest is not self._tried:
                self.write()
        finally:
            self._lock.release()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self._lock.release(for_good=True)


class Recovery:
    """Keeps a recovery file up to date, at most every `_WAIT_SECONDS`."""

    def __init__(self, jobs: Jobs, fail: OnError, name: str) -> None:
        self.file: RecoveryFile | None = None
        self._jobs, self._fail, self._name = jobs, fail, name

    def keep_soon(self, gather: Gather) -> None:
        self.file = self.file or RecoveryFile()
        self.file.newest = gather
        self._catch_up()

    def keep_now(self) -> None:
        if self.file:
            self._jobs.call(self._name, self.file.write, self._catch_up, self._fail)

    def hand_over(self) -> None:
        self._end(RecoveryFile.let_go)

    def discard(self) -> None:
        self._end(RecoveryFile.discard)

    def _catch_up(self, _: None = None) -> None:
        if self.file and self.file.is_behind and not self._jobs.running(self._name):
            self._jobs.call(
                self._name, self.file.write, self._catch_up, self._fail, delay=_WAIT_SECONDS
            )

    def _end(self, how: Callable[[RecoveryFile], None]) -> None:
        if file := self.file:
            self.file = None
            self._jobs.cancel(self._name)
            self._jobs.call(file.name, lambda: how(file), lambda _: None, self._fail)


def _folder() -> Path:
    return paths.user_folder() / "recovery"
