"""A filter is stored, and given in flags, so it is read as in English whatever the language.

The window's fields pass their text through these, which rewrite only what would be misread.
"""

import re

import numpy as np

from xai_desktop.catalogue import in_english
from xai_desktop.engine.data.columns.dates import DateColumn
from xai_desktop.engine.data.columns.numbers import read_number

# What follows a term's sign, or the whole of a term without one. A "%" stays out.
_VALUE = re.compile(r"(?:^|(?<=[;=<>≤≥≠]))(\s*)([^;=<>≤≥≠%]*[^;=<>≤≥≠%\s])(?=[\s%]*(?:;|$))")


def stored_filter(typed: str) -> str:
    """From the language's notation: "Income > 50.000" in German becomes "Income > 50000"."""
    return _VALUE.sub(lambda found: found[1] + _unmistakable(found[2], *_readings(found[2])), typed)


def shown_filter(stored: str) -> str:
    """For a field, from which `stored_filter` gives the same rows again."""
    return _VALUE.sub(
        lambda found: found[1] + _unmistakable(found[2], *_readings(found[2])[::-1]), stored
    )


def _readings(text: str) -> tuple[float | str | None, float | str | None]:
    """In the language, and in English."""

    def read() -> float | str | None:
        return DateColumn.parse(text) if (number := read_number(text)) is None else number

    own = read()
    with in_english():
        return own, read()


def _unmistakable(text: str, meant: float | str | None, otherwise: float | str | None) -> str:
    if meant is None or meant == otherwise:
        return text
    if isinstance(meant, str):
        return meant
    digits = np.format_float_positional(meant, trim="-")
    return digits + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", digits) else digits
