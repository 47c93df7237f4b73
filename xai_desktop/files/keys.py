"""A file of keys and values: its text, and the key that a misspelt one may stand for."""

import os
from collections.abc import Collection
from difflib import get_close_matches

from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.messages import Message, Phrase

MOST_BYTES = 1_000_000


def read_text(path: str | os.PathLike[str]) -> str:
    file = given_path(path, "a TOML file")
    try:
        if file.exists() and (not file.is_file() or file.stat().st_size > MOST_BYTES):
            raise XaiError(
                "“{name}” is not a text file of at most 1 MB. Choose another.", name=file.name
            )
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeError as error:
        raise XaiError(
            "“{name}” is not UTF-8 text. Save it again as UTF-8.", name=file.name
        ) from error


def suggest(name: str, known: Collection[str]) -> Message:
    spelled = {each.casefold(): each for each in known}
    if close := get_close_matches(name.casefold(), spelled, 1):
        return Phrase("Is it “{name}”?", name=spelled[close[0]])
    return Phrase("There are {names:quoted,30}.", names=known)
