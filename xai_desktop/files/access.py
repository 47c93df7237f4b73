"""What every reader says about a path that is no path, or cannot be read."""

from __future__ import annotations  # the model host borrows this module

import os
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError


def given_path(path: Any, what: str) -> Path:
    """`what` is the kind of file, as in "a table file"."""
    if not isinstance(path, str | os.PathLike):
        given = "None" if path is None else f"a {type(path).__name__}"
        raise XaiError(f"Give the path of {what}, not {given}.")
    if "\0" in (text := os.fsdecode(path)):
        raise XaiError(f"{text!r} cannot be the name of a file. Check it.")
    return Path(text)


def unreadable(path: str | os.PathLike[str], error: OSError) -> XaiError:
    return XaiError(f"“{path}” cannot be read: {error.strerror}. Check its name and place.")
