"""Keeps one window from saving over what another has saved since. Use it on a worker."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from xai_desktop.errors import XaiError
from xai_desktop.files.locks import Lock

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedWork

_PATIENCE = 30.0  # seconds, for another window's save to end


class ChangedElsewhere(XaiError):
    code = "changed-elsewhere"


class Overwriting:
    def __init__(self) -> None:
        self._hashes: dict[Path, str | None] = {}  # of each file, when last read or written here

    def note(self, path: Path) -> None:
        self._hashes[path] = _hash(path)

    def write(self, path: Path, gather: "Callable[[], SavedWork]", guarded: bool) -> None:
        from xai_desktop.files.saved import write_work

        work, lock = gather(), Lock(os.path.realpath(path))
        lock.take(_PATIENCE)
        try:
            if guarded and _hash(path) not in (None, self._hashes.get(path)):
                raise ChangedElsewhere(
                    "“{name}” was changed elsewhere, perhaps in another window, since you opened "
                    "or saved it. Your work is not saved yet.",
                    name=path.name,
                )
            write_work(path, work)
            self.note(path)
        finally:
            lock.release()


def _hash(path: Path) -> str | None:
    from xai_desktop.files.saved.locations import content_hash

    return content_hash(str(path)) if path.is_file() else None
