"""An exhibit's values as text."""

import math

from xai_desktop.catalogue import in_english, localize_digits, localize_percent
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import number, percent, signed
from xai_desktop.workspace.exhibits.display import DataTable, Notation, TableRow, Value

ABSENT = "–"
_FIXED: dict[Notation, tuple[int, str]] = {
    "points": (100, "+.1f"),
    "distance": (100, ".1f"),
    "tenths": (1, ",.1f"),
    "score": (1, ".3f"),
    "change": (1, "+.3f"),
}
_MOST_DECIMALS = 6


def written(value: float, notation: Notation) -> str:
    if value != value:
        return ABSENT
    if notation == "count":
        return localize_digits(f"{value:,.0f}")
    if notation == "percent":
        return percent(value).replace("-", "−")
    if notation in _FIXED:
        factor, form = _FIXED[notation]
        return _fixed(value * factor, form)
    return signed(value) if notation == "signed" else number(value)


def percent_digits(share: float) -> str:
    """For the end of an interval, whose figure has the sign of percent."""
    with in_english():
        digits = written(share, "percent").removesuffix(" %")
    return localize_digits(digits)


def percent_number(hundredths: float, digits: int) -> str:
    """With so many significant digits, and its sign of percent."""
    with in_english():
        text = number(hundredths, digits)
    return localize_percent(text)


def figure_and_range(value: Value, notation: Notation) -> tuple[str, str]:
    """The second is empty, unless it is an estimate with an interval."""
    if value is None:
        return ABSENT, ""
    if isinstance(value, str | Message):
        return str(value), ""
    if not isinstance(value, Estimate):
        return written(value, notation), ""
    figure, low, high = (written(each, notation) for each in value[:3])
    if notation == "percent":
        low, high = percent_digits(value.low), percent_digits(value.high)
    if notation in ("number", "signed") and (decimals := _decimals(value)) is not None:
        sign = "+" if notation == "signed" else ""
        figure, low, high = (_fixed(each, f"{sign},.{decimals}f") for each in value[:3])

    ends = Phrase("{low} to {high}", low=low, high=high).text
    return figure, "" if value.low == value.high else ends


def said(value: Value, notation: Notation) -> str:
    """For a cell or a sentence: "0.861 (0.848 to 0.874)"."""
    figure, ends = figure_and_range(value, notation)
    return f"{figure} ({ends})" if ends else figure


def notations(table: DataTable, line: TableRow) -> list[Notation]:
    return [line.notation or header.notation for header in table.headers]


def as_text(table: DataTable) -> list[list[str]]:
    """A header, then rows."""
    lines = (zip(line.values, notations(table, line), strict=True) for line in table.lines)
    titles = [str(header.title) for header in table.headers]
    return [titles, *([said(*each) for each in line] for line in lines)]


def as_json(value: Estimate | None) -> dict[str, float | None] | None:
    """An end that is not finite is null."""
    if value is None:
        return None
    ends = zip(("value", "low", "high"), value, strict=False)
    return {name: float(end) if abs(end) < float("inf") else None for name, end in ends}


def _decimals(value: Estimate) -> int | None:
    """Enough for two digits of the interval's width. More would claim what is not known."""
    if not 0 < (width := value.high - value.low) < 1e15:
        return None
    decimals = max(1 - math.floor(math.log10(width)), 0)
    return decimals if decimals <= _MOST_DECIMALS else None


def _fixed(value: float, form: str) -> str:
    """What rounds to nothing has no sign."""
    text = format(value, form)
    return localize_digits(text.replace("-", "−") if text.strip("+-0.") else text.lstrip("+-"))
