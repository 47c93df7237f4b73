"""The room that Chinese takes, and leaves beside other scripts. It keeps to Python 3.8."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

_HAN = "\u3400-\u9fff"
_START, _END = re.compile(f"^ ?(?=[{_HAN}])"), re.compile(f"(?<=[{_HAN}]) ?\\Z")
_CLOSE = re.compile(f"[{_HAN}“”《》（）]")
_APART = re.compile("[0-9A-Za-zÀ-ɏ%+−]")


def columns_of(text: str) -> int:
    """Its width in letters, of which a Chinese character takes two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def spaced(pieces: Sequence[str]) -> Iterator[str]:
    """A template's words and its values, by turns. Only the edges of the words change.

    A space parts Chinese from Latin letters and digits, but not from Chinese. A translator
    cannot know which of them a field will hold.
    """
    for at, piece in enumerate(pieces):
        if at % 2 == 0:
            piece = _with_gap(piece, _START, "".join(pieces[:at])[-1:])
            piece = _with_gap(piece, _END, "".join(pieces[at + 1 :])[:1])
        yield piece


def _with_gap(words: str, edge: re.Pattern[str], neighbour: str) -> str:
    if _CLOSE.match(neighbour):
        return edge.sub("", words, count=1)
    return edge.sub(" ", words, count=1) if _APART.match(neighbour) else words
