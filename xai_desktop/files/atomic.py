"""Saving so that a crash or a full disk never leaves half a file."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xai_desktop import paths
from xai_desktop.errors import XaiError
from xai_desktop.files.locks import Lock
from xai_desktop.files.private_folder import is_portable

_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)  # seconds


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty file to write and close. It takes the place of `path` only if all goes well."""
    if sys.platform == "win32" and not is_portable(name := Path(path).name):
        raise XaiError("{text} cannot be the name of a file. Check it.", text=repr(name))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".saving-{secrets.token_hex(6)}{target.suffix}")
    lock = Lock(draft.name)
    try:
        if target.exists() and not target.is_file():
            raise XaiError("“{path}” is a folder or a device. Give the name of a file.", path=path)
        _clear_abandoned()
        _note(draft, lock)
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        # Windows' only mode is read-only, and such a draft could not be cleared away.
        if target.exists() and sys.platform != "win32":
            shutil.copymode(target, draft)
        move_into_place(draft, target)
    except OSError as error:
        raise XaiError(
            "“{name}” could not be saved ({strerror}). Nothing was changed. Check that the folder "
            "exists and has room, and that no other program has it open.",
            name=target.name,
            strerror=error.strerror or error,
        ) from error
    finally:
        _clear(draft, lock)


def move_into_place(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner, an indexer or another window reads either file."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(pause)
    return os.replace(draft, target)


def _notes() -> Path:
    """One for each save under way. After a crash, they lead to the drafts that it has left."""
    return paths.user_folder() / "saving"


def _note(draft: Path, lock: Lock) -> None:
    with suppress(OSError):
        if lock.take():
            _notes().mkdir(exist_ok=True)
            (_notes() / draft.name).write_bytes(os.fsencode(draft.parent))


def _clear_abandoned() -> None:
    with suppress(OSError):
        for note in _notes().glob(".saving-*"):
            if (lock := Lock(note.name)).take():
                _clear(Path(os.fsdecode(note.read_bytes()), note.name), lock)


def _clear(draft: Path, lock: Lock) -> None:
    with suppress(OSError):
        draft.unlink()
    with suppress(OSError):
        (_notes() / draft.name).unlink()
    lock.release(for_good=True)


def spare_inputs(inputs: Iterable[str | None], outputs: Iterable[str | Path | None]) -> None:
    written = [path for path in map(Path, filter(None, outputs)) if path.exists()]
    for path in map(Path, filter(None, inputs)):
        if path.exists() and any(map(path.samefile, written)):
            raise XaiError(
                "That would overwrite the input “{path}”. Write to another file.", path=path
            )
