"""Telling a few sentences in a text file from a table. Light enough for start-up."""

import re
from pathlib import Path

_MOST_BYTES = 50_000
_MOST_LINES = 11  # more can train a stand-in, so they are read as rows
_SENTENCE_END = re.compile(r"[.!?…。！？؟][\"”’)]?$")
_WORDS = re.compile(r"[^\W\d]\S* \S+ \S|[，。]")


def may_be_note(path: str) -> bool:
    return Path(path).suffix.lower() == ".txt"


def read_note(path: str) -> str:
    """The prose in a short .txt file; empty for any other file."""
    if not may_be_note(path):
        return ""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError:  # the opener says why
        return ""
    if len(data) > _MOST_BYTES:
        return ""
    import chardet

    lines = data.decode(chardet.detect(data)["encoding"] or "ascii", "replace").splitlines()
    lines = [line.strip("\ufeff ") for line in lines if line.strip("\ufeff ")]
    text = "\n".join(lines)
    if not 0 < len(lines) <= _MOST_LINES or "\t" in text or not _WORDS.search(lines[0]):
        return ""
    return text if len(lines) == 1 or _SENTENCE_END.search(text) else ""
