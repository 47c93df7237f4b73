"""An exhibit's values as text."""

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import number, percent, signed
from xai_desktop.workspace.exhibits.display import DataTable, Notation, TableRow, Value

ABSENT = "–"


def written(value: float, notation: Notation) -> str:
    if value != value:
        return ABSENT
    if notation == "count":
        return f"{value:,.0f}"
    if notation == "percent":
        return percent(value).replace("-", "−")
    if notation in ("points", "change"):
        text = f"{value * 100:+.1f}" if notation == "points" else f"{value:+.3f}"
        return text.replace("-", "−") if text.strip("+-0.") else text[1:]
    if notation == "distance":
        return f"{value * 100:.1f}".replace("-", "−")
    if notation == "score":
        return f"{value:.3f}".replace("-", "−")
    return signed(value) if notation == "signed" else number(value)


def figure_and_range(value: Value, notation: Notation) -> tuple[str, str]:
    """The second is empty, unless it is an estimate with an interval."""
    if value is None:
        return ABSENT, ""
    if isinstance(value, str | Message):
        return str(value), ""
    if not isinstance(value, Estimate):
        return written(value, notation), ""
    low, high = (written(end, notation).removesuffix(" %") for end in (value.low, value.high))
    ends = Phrase("{low} to {high}", low=low, high=high).text
    return written(value.value, notation), "" if value.low == value.high else ends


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
