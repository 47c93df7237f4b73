"""A folder for what is unpacked from a file, for as long as that file is open."""

import re
import secrets
import shutil
import weakref
from pathlib import Path

from xai_desktop.files.locks import Lock
from xai_desktop.paths import user_folder

# What some system takes for more than a file's name, so that a file opens on all or on none.
_NO_NAME = re.compile(r'(?is).*[\x00-\x1f<>:"\\|?*].*|.*[. ]||(con|prn|aux|nul|(com|lpt)\d)(\..*)?')


class PrivateFolder:
    """`path` is not made yet."""

    def __init__(self) -> None:
        root = user_folder() / "unpacked"
        for left in root.glob("*"):  # by a crash
            if (lock := Lock(left.name)).take():
                remove_locked(left, lock)
        self.path = root / secrets.token_hex(8)
        lock = Lock(self.path.name)
        lock.take()
        self._remove = weakref.finalize(self, remove_locked, self.path, lock)

    def close(self) -> None:
        self._remove()


def is_portable(name: str) -> bool:
    """Whether a path with forward slashes stays inside its folder, on every system."""
    return not any(map(_NO_NAME.fullmatch, name.split("/")))


def remove_locked(folder: Path, lock: Lock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release(for_good=True)
