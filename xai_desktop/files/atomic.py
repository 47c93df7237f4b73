"""Saving so that a crash or a full disk never leaves half a file."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xai_desktop.errors import XaiError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty file to write and close. It takes the place of `path` only if all goes well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".saving-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise XaiError(f"“{path}” is a folder or a device. Give the name of a file.")
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise XaiError(
            f"“{target.name}” could not be saved ({error.strerror or error}). Nothing was changed. "
            "Check that the folder exists and has room, and that no other program has it open."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def spare_inputs(inputs: Iterable[str | None], outputs: Iterable[str | Path | None]) -> None:
    written = [path for path in map(Path, filter(None, outputs)) if path.exists()]
    for path in map(Path, filter(None, inputs)):
        if path.exists() and any(map(path.samefile, written)):
            raise XaiError(f"That would overwrite the input “{path}”. Write to another file.")
