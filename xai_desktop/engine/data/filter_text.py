"""A filter is stored and applied as English writes it, so that it chooses the same rows anywhere.

These turn it into the language in use, and back.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from xai_desktop.catalogue import current_language, in_english, localize_digits
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.columns.dates import DateColumn
from xai_desktop.engine.data.columns.numbers import NumberColumn, read_number
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.wording import MISSING, cell

COMPARISON = re.compile(r"(.+?)\s*(<=|>=|!=|==|[=<>≤≥≠])\s*(.*)")
_AS_IT_IS = re.compile(r"\d+|\d{4}-.*")  # a year, an ID, or the start of a date in ISO 8601
_PEEKED_ROWS = 1000

# From a term's value, and its column if it has one.
Respelling = Callable[[str, pd.Series | None], str]


def stored_filter(typed: str, table: pd.DataFrame) -> str:
    return _respelled(typed, table, _stored_value)


def shown_filter(stored: str, table: pd.DataFrame | None = None) -> str:
    """Without its table it is only for reading, since a text may then pass for a number."""
    return _respelled(stored, pd.DataFrame() if table is None else table, _shown_value)


def _respelled(text: str, table: pd.DataFrame, respell: Respelling) -> str:
    if current_language().notation is None:
        return text

    def term(whole: str) -> str:
        if not (value := whole.strip()):
            return whole
        if not (comparison := COMPARISON.fullmatch(value)):
            new = value if value.casefold() in _gap_words() else respell(value, None)
            is_kept = new == value or _occurs(value, table)  # such as the ID "12.345"
            return whole if is_kept else whole.replace(value, new)
        name, _, value = comparison.groups()
        found = match_columns([name], table.columns)
        new = value and respell(value, table[found[name]] if found else None)
        return new.join(whole.rsplit(value, 1)) if value else whole

    return ";".join(map(term, text.split(";")))


def _stored_value(text: str, values: pd.Series | None) -> str:
    if text.casefold() == cell(None).casefold() and _can_say_gap(values):
        return MISSING
    digits, unit = _parted(text)
    if _is_amount(digits, values) and (number := read_number(digits)) is not None:
        return _plainly(number) + unit
    if values is not None and not issubclass(_type_of(values), DateColumn):
        return text
    return text if _AS_IT_IS.fullmatch(text) else str(DateColumn.parse(text) or text)


def _shown_value(text: str, values: pd.Series | None) -> str:
    if text.casefold() == MISSING and _can_say_gap(values):
        return cell(None)
    digits, unit = _parted(text)
    with in_english():
        number = read_number(digits) if _is_amount(digits, values) else None
    return text if number is None else localize_digits(_plainly(number)) + unit


def _parted(text: str) -> tuple[str, str]:
    """A score may be followed by a sign of percent."""
    digits = text.removesuffix("%").rstrip()
    return digits, text[len(digits) :]


def _plainly(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _is_amount(digits: str, values: pd.Series | None) -> bool:
    """Digits alone are the same in every language, and may be an ID too long for a float."""
    return not digits.isdigit() and (values is None or issubclass(_type_of(values), NumberColumn))


def _type_of(values: pd.Series) -> type[Column]:
    if values.dtype.kind in "iuf":
        return NumberColumn
    return Column.type_of(values.dropna().head(_PEEKED_ROWS))


def _gap_words() -> tuple[str, str]:
    return MISSING, cell(None).casefold()


def _can_say_gap(values: pd.Series | None) -> bool:
    """The language's word for a gap gives way to a level of that name."""
    return values is None or not _spellings(values).eq(cell(None).casefold()).any()


def _occurs(text: str, table: pd.DataFrame) -> bool:
    found = (_spellings(each).str.contains(text, regex=False) for _, each in table.items())
    return any(each.any() for each in found)


def _spellings(values: pd.Series) -> pd.Series:
    distinct = [] if values.dtype.kind in "iuf" else values.dropna().unique()
    return pd.Series(distinct, dtype=object).astype(str).str.casefold()
