"""Where a model or its data was, what it held, and where it is now."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from xai_desktop.engine.constraints import Holds
from xai_desktop.errors import XaiError
from xai_desktop.files.models import file_hash
from xai_desktop.files.models.formats import hub_name

_Path = Annotated[str, Holds(lambda text: "\0" not in text)]


@dataclass(frozen=True)
class Location:
    path: _Path  # absolute, or hf:owner/name
    relative: _Path | None = None  # from the saved file's folder, with forward slashes
    sha256: str | None = None

    @classmethod
    def of(cls, path: str, sha256: str | None = None) -> "Location":
        """`sha256` is that of what was read from it. Without one, it is hashed now."""
        whole = path if hub_name(path) else os.path.abspath(path)
        return cls(whole, sha256=sha256 or content_hash(whole))

    @property
    def name(self) -> str:
        return hub_name(self.path) or self.path.replace("\\", "/").rpartition("/")[2]

    def seen_from(self, saved: str | os.PathLike[str]) -> "Location":
        """With its place relative to a saved file, if it is on this computer."""
        with suppress(ValueError):  # on another drive
            if os.path.exists(self.path):
                relative = os.path.relpath(self.path, Path(saved).absolute().parent)
                return replace(self, relative=Path(relative).as_posix())
        return self

    def find(self, saved: str | os.PathLike[str]) -> "Location | None":
        """The unchanged file if there is one; else a changed one; else None. Nothing is fetched."""
        if hub_name(self.path):
            found = Location.of(self.path)
            return found if found.sha256 else None
        folder, changed = Path(saved).absolute().parent, None
        places = (folder / (self.relative or self.path), folder / self.path, folder / self.name)
        for place in dict.fromkeys(map(os.path.normpath, places)):
            if os.path.isfile(place) or os.path.isdir(place):
                found = Location.of(place)
                if found.sha256 == self.sha256:
                    return found
                changed = changed or found
        return changed

    def beside(self, other: "Location") -> "Location | None":
        """The file of this name in the other's folder, if there is one."""
        place = os.path.join(os.path.dirname(other.path), self.name)
        return Location.of(place) if os.path.isfile(place) else None


def content_hash(path: str) -> str | None:
    with suppress(XaiError):
        return file_hash(path)
    return None
