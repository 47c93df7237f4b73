"""Comparing a column's cells with levels that were typed or stored as text."""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.units import leading_number
from xai_desktop.engine.protocols import UserValue
from xai_desktop.wording import plain

# The table reader may have made a gap of these, where the model's author kept them as levels.
GAP_WORDS = ("nan", "", "?", "na", "n/a", "none", "null", "-")
_AMOUNT = re.compile(r"[-+]?[$€£¥₹]?\s?[-+]?[\d.,]+(e[-+]?\d+)?\s?[$€£%]?")


def spelled(level: UserValue) -> str:
    """One text for 2, 2.0 and " 2"."""
    level = plain(level)
    if isinstance(level, float) and level.is_integer():
        level = int(level)
    return "nan" if level is None else str(level).strip()


def looked_up(values: pd.Series, table: Mapping[UserValue, float], other: float = np.nan) -> Floats:
    """Each cell's entry in `table`; `other` if it has none. A gap without an entry stays one."""
    texts = {spelled(level): code for level, code in table.items()}
    read: dict[UserValue, float] = {}  # by what the reader makes of each level
    for text, code in texts.items():
        read.setdefault(_as_read(text), code)

    def code_of(value: UserValue) -> float:
        if (text := spelled(value)) in texts:
            return texts[text]
        if isinstance(value, str):
            return (
                read.get(None, other) if text.casefold() in GAP_WORDS and "nan" in texts else other
            )
        return read.get(plain(value), other)

    return by_level(values, code_of, read.get(None, np.nan))


def is_among(values: pd.Series, levels: Iterable[UserValue]) -> Mask:
    return looked_up(values, dict.fromkeys(levels, 1.0), 0.0) == 1


def by_level(
    values: pd.Series, number: Callable[[UserValue], float], gap: float = np.nan
) -> Floats:
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, distinct = values.array.codes, values.array.categories
    else:
        codes, distinct = pd.factorize(values)
    return np.array([*map(number, distinct.tolist()), gap], dtype=np.float64)[codes]


def is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "biuf"


def as_numbers(values: pd.Series) -> Floats:
    """NaN for a text that is not simply a number."""
    if not is_numeric(values):
        values = pd.to_numeric(values.astype(object), errors="coerce")
    return values.to_numpy(np.float64, na_value=np.nan)


def _as_read(text: str) -> UserValue:
    folded = text.casefold()
    if folded in GAP_WORDS:
        return None
    if _AMOUNT.fullmatch(folded):
        return leading_number(text) / (100 if text.endswith("%") else 1)
    return {"true": True, "false": False}.get(folded, text)
