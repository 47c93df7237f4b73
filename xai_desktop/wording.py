"""Numbers and values as people read them, the same in the window, the terminal and reports."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.catalogue import current_language, in_english, localize_digits, localize_percent
from xai_desktop.messages import tr

MISSING = "missing"  # as a filter writes it; `cell(None)` is what is shown
_ISO_DATE = re.compile(r"([1-9]\d{3}-\d\d-\d\d)( \d\d:\d\d[-+:.\d]*)?")
_DECIMAL_COMMA = re.compile(r"\d,\d")


def plain(value: Any) -> Any:
    """A cell or label as a JSON value: None if it is missing."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, bool | int | float | str) else str(value)


def number(value: float, digits: int = 4) -> str:
    """Rounded to `digits` significant digits, but never inside the whole part."""
    if value == 0 or not math.isfinite(value):
        return f"{abs(value):g}"
    magnitude = math.floor(math.log10(abs(value)))
    if not -7 < magnitude < 15:
        return localize_digits(f"{value:.{digits}g}".replace("-", "−"))
    text = f"{value:,.{max(digits - 1 - magnitude, 0)}f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    # Four-digit numbers are often years or codes, which read wrongly with a separator.
    return localize_digits((text.replace(",", "") if magnitude < 4 else text).replace("-", "−"))


def exact_number(value: float) -> str:
    """The shortest text that reads back as the same number, for the cuts of a rule."""
    digits = np.format_float_scientific(abs(value), trim="-").split("e")[0].replace(".", "")
    return number(value, len(digits))


def signed(value: float, digits: int = 3) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def percent(share: float, decimals: int = 1) -> str:
    """A share that is not exactly 0 or 1 is never shown as such."""
    step = 10.0**-decimals
    if 0 < share * 100 < step / 2:
        return "< " + localize_percent(f"{step:.{decimals}f}")
    if 0 < 100 - share * 100 <= step / 2:
        return "> " + localize_percent(f"{100 - step:.{decimals}f}")
    return localize_percent(f"{share * 100:.{decimals}f}")


def percent_at_least(share: float) -> str:
    """A lower bound, rounded down so that it stays one."""
    return localize_percent(f"{math.floor(share * 1000 + 1e-9) / 10:.1f}")


def score(value: float, units: str) -> str:
    return percent(value) if units == "probability" else number(value)


def cell(value: object) -> str:
    """A table cell or class label, to be shown."""
    is_date, value = isinstance(value, date), plain(value)
    if value is None:
        return tr(MISSING)
    if isinstance(value, list):
        return series(map(cell, value))
    if is_date:
        return dated(str(value))
    return number(value) if isinstance(value, float) else str(value)


@in_english()
def cell_key(value: object) -> str:
    """A cell or class label, to be compared, stored, or written for a program."""
    return cell(value)


def quantity(value: object) -> str:
    """Like `cell`, for a model's input: a whole number is an amount there, and not a code.

    A result holds a date as ISO text, so such text is a date.
    """
    if isinstance(value, str):
        return dated(value)
    if isinstance(value, list):
        return series(map(quantity, value))
    return number(value) if type(value) is int else cell(value)


def whole(count: int) -> str:
    """A count, with its thousands marked."""
    return localize_digits(f"{count:,}")


def day(when: date | str) -> str:
    """A text is in ISO 8601."""
    when = datetime.fromisoformat(when) if isinstance(when, str) else when
    notation = current_language().notation
    return notation.date(when, "medium") if notation else when.isoformat()[:10]


def dated(text: str) -> str:
    """A date in ISO 8601 as the language writes it, with its time if any. Other text stays."""
    with suppress(ValueError):
        if found := _ISO_DATE.fullmatch(text):
            return day(found[1]) + (found[2] or "")
    return text


def moment(when: datetime | str) -> str:
    """To the minute, on its own clock."""
    when = datetime.fromisoformat(when) if isinstance(when, str) else when
    return f"{day(when)} {when:%H:%M}"


def series(items: Iterable[object]) -> str:
    """ "a, b, c". Where a comma would be taken for a decimal mark, semicolons part them."""
    words, notation = [str(item) for item in items], current_language().notation
    if notation and notation.decimal_mark == "," and any(map(_DECIMAL_COMMA.search, words)):
        return "; ".join(words)
    return tr(", ", context="between the items of a list").join(words)


def listing(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """ "a, b and c", cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        return tr("{items} and {count} more", items=series(words[:most]), count=len(words) - most)
    if len(words) < 2:
        return "".join(words)
    first, final = series(words[:-1]), words[-1]
    return tr(
        "{items} or {last}" if last == "or" else "{items} and {last}", items=first, last=final
    )


def quoted(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    return listing((tr("“{item}”", item=str(item)) for item in items), most, last)
