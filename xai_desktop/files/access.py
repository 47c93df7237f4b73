"""What every reader says about a path that is no path, or cannot be read."""

from __future__ import annotations  # the model host borrows this module

import os
import sys
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase


def is_hidden(name: str) -> bool:
    """Such files come and go as people look at a folder."""
    return name.startswith(".") or name.lower() in ("thumbs.db", "desktop.ini")


def given_path(path: object, template: str, /) -> Path:
    """`template` names the kind of file, as in "a table file"."""
    if not isinstance(path, str | os.PathLike):
        given = "None" if path is None else Phrase("a {kind}", kind=type(path).__name__)
        raise XaiError("Give the path of {file}, not {given}.", file=Phrase(template), given=given)
    if "\0" in (text := os.fsdecode(path)):
        raise XaiError("{text} cannot be the name of a file. Check it.", text=repr(text))
    return Path(text)


def unreadable(path: str | os.PathLike[str], error: OSError) -> XaiError:
    if sys.platform == "win32" and isinstance(error, PermissionError) and os.path.isfile(path):
        return XaiError(
            "“{path}” cannot be read. If another program, such as Excel, has it open, close it "
            "there. Otherwise check that you may read it.",
            path=path,
        )
    return XaiError(
        "“{path}” cannot be read: {strerror}. Check its name and place.",
        path=path,
        strerror=error.strerror,
    )
