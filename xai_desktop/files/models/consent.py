"""Which files the user has agreed to run, remembered by their content."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.access import is_hidden, unreadable
from xai_desktop.files.models.errors import ConsentNeeded
from xai_desktop.files.models.formats import hub_name, located
from xai_desktop.paths import user_folder


def file_hash(path: str | os.PathLike[str]) -> str:
    """SHA-256 of a file, or of the files directly in a folder or in a model already downloaded."""
    name = hub_name(path)
    if name is not None:
        from xai_desktop.files.models.hub_download import downloaded

        path = downloaded(name)
    path = located(path)
    try:
        if not path.is_dir():
            return _digest(path)
        files = [file for file in _listed(path) if file.is_file()]
        listing = [os.fsencode(f"{_digest(file)} {file.name}\n") for file in files]
    except OSError as error:
        raise unreadable(path, error) from error
    return hashlib.sha256(b"".join(listing)).hexdigest()


def hashes_by_name(files: Sequence[Path]) -> dict[str, str]:
    """Of these very files, though they may stand for a model. The first of each name counts."""
    try:
        return {file.name: _digest(file) for file in reversed(files)}
    except OSError as error:
        raise unreadable(error.filename or files[0], error) from error


@contextmanager
def hashed_while_read(path: Path) -> Iterator[str]:
    """The hash of a file that is about to be read. It is an error if the file changes meanwhile."""
    before = _stamp(path)
    yield file_hash(path)
    if _stamp(path) != before:
        raise XaiError("“{name}” changed while it was being opened. Open it again.", name=path.name)


def remember_consent(file: str | os.PathLike[str] | ConsentNeeded) -> None:
    """Let this content run from now on, under any name."""
    marker = _marker(file)
    marker.parent.mkdir(exist_ok=True)
    marker.touch()


def has_consent(file: str | os.PathLike[str] | ConsentNeeded) -> bool:
    return _marker(file).exists()


def _marker(file: str | os.PathLike[str] | ConsentNeeded) -> Path:
    if isinstance(file, ConsentNeeded):
        return user_folder() / "trusted" / (file.sha256 or file_hash(file.path))
    return user_folder() / "trusted" / file_hash(file)


def _listed(folder: Path) -> list[Path]:
    """Sorted by name: Windows would sort paths without their case, and give another hash."""
    return [folder / name for name in sorted(os.listdir(folder)) if not is_hidden(name)]


def _stamp(path: Path) -> list[tuple[int, ...]]:
    try:
        found = map(os.stat, _listed(path) if path.is_dir() else [path])
        return [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]
    except OSError as error:
        raise unreadable(path, error) from error


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
