"""Locks between the app's windows and processes. One that dies lets go of its own."""

import hashlib
import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from xai_desktop import paths

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Lock:
    """It lies in the user's folder, so that nothing is left beside their files."""

    def __init__(self, name: str) -> None:
        self._name = name

    def take(self, patience: float = 0.0) -> bool:
        with suppress(OSError):  # a timeout is one
            if not self._lock.is_locked:
                self._lock.acquire(patience)
            return True
        return False

    def release(self, for_good: bool = False) -> None:
        """`for_good`, if what it guarded is gone and its name will not come again."""
        with suppress(OSError):
            self._lock.release()
            if for_good:
                os.unlink(self._lock.lock_file)

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock  # too slow to import at start-up

        digest = hashlib.sha256(ascii(self._name).encode()).hexdigest()[:24]
        return FileLock(paths.user_folder() / "locks" / digest, thread_local=False)
