"""A lesson's files on this computer, each content once, under its checksum."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.atomic import move_into_place
from xai_desktop.files.classroom.lesson import PackedFile, Shelf, new_token

_PIECE = 1 << 20


class FileStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sha256: str) -> Path:
        return self.folder / sha256

    def add(self, path: Path, name: str) -> PackedFile:
        try:
            source = path.open("rb")
        except OSError as error:
            raise unreadable(path, error) from error
        with source:
            return PackedFile(name, *self.take(source))

    def take(self, source: IO[bytes]) -> tuple[str, int]:
        """The checksum and the size of what it has read."""
        digest, size, draft = hashlib.sha256(), 0, self.folder / f".{new_token()}"
        with needing_room(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with draft.open("xb") as copy:
                while piece := source.read(_PIECE):
                    digest.update(piece)
                    size += copy.write(piece)
            move_into_place(draft, self.path(digest.hexdigest()))
        return digest.hexdigest(), size

    def lay_out(self, shelf: Shelf, folder: Path) -> None:
        """As copies, since a model that is a program may write to its files."""
        with needing_room(folder):
            folder.mkdir(0o700, parents=True)
            for file in shelf:
                (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.path(file.sha256), folder / file.name)


@contextmanager
def needing_room(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise XaiError(
            "The lesson's files could not be put in “{path}” ({strerror}). Check that there is "
            "room.",
            path=folder.parent,
            strerror=error.strerror or error,
        ) from error
