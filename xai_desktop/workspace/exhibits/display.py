"""What an exhibit has to show, as data. The window, the reports and the terminal all draw it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Notice
from xai_desktop.messages import Message

Words = Message | str
# "percent" takes shares; "points" takes differences of shares, and "distance" their sizes; "score"
# is a figure such as AUC, to three decimals, and "change" a signed difference of two.
Notation = Literal[
    "text",
    "count",
    "number",
    "signed",
    "percent",
    "points",
    "distance",
    "tenths",
    "score",
    "change",
]
Gravity = Literal["bad", "warn", "muted", "good"]
# "first" and "other" are the two sides of a comparison; "toward" and "away" are about the event.
Ink = Literal["first", "other", "toward", "away", "muted", "faint", "good", "warn", "bad"]


class RowSet(NamedTuple):
    """Rows that a click opens in Explain."""

    title: Words
    find: Callable[[], Ints]  # their positions in the table, the most telling first; no model call
    in_other: bool = False  # whether they belong to the other model or data set


class Conclusion(NamedTuple):
    """A finding, as a sentence or two with its figures and their intervals."""

    gravity: Gravity
    text: Words
    rows: RowSet | None = None


class Header(NamedTuple):
    title: Words
    notation: Notation = "text"


Value = Words | float | Estimate | None


class TableRow(NamedTuple):
    values: Sequence[Value]
    rows: RowSet | None = None
    gravity: Gravity | None = None  # marks a line that stands out
    notation: Notation | None = None  # in place of its headers', where lines differ in kind
    chooses: Mapping[str, Any] | None = None  # fields of `Choices` that a click sets


class DataTable(NamedTuple):
    headers: Sequence[Header]
    lines: Sequence[TableRow]


# Drawings. Without one, the table itself is shown.


class Ruler(NamedTuple):
    """An axis. Its range is that of what is drawn, unless it is given."""

    title: Words = ""
    notation: Notation = "number"
    span: tuple[float, float] | None = None
    column: OrderedColumn | None = None  # whose cells it measures, for dates and round ticks


class Landmark(NamedTuple):
    """A dashed line across an axis, such as the cutoff."""

    value: float
    name: Words = ""


class Series(NamedTuple):
    name: Words  # "" keeps it out of the key
    x: Floats  # at most a few hundred points
    y: Floats
    ink: Ink = "first"
    band: tuple[Floats, Floats] | None = None  # the 95 % interval around `y`
    style: Literal["line", "dashed", "hair", "dots"] = "line"  # "dots" get whiskers from `band`


class LinePlot(NamedTuple):
    across: Ruler
    up: Ruler
    series: Sequence[Series]
    landmarks: Sequence[Landmark] = ()  # on the level axis


class IntervalPlot(NamedTuple):
    """The table's lines, each with dots and whiskers for some of its values, beside its text."""

    plotted: Sequence[int]  # positions of headers; two of them get the inks "first" and "other"
    ruler: Ruler = Ruler()
    landmarks: Sequence[Landmark] = ()
    as_bars: bool = False  # from zero


class BarPlot(NamedTuple):
    """Upright bars, side by side for each name: distributions."""

    names: Sequence[Words]
    heights: Sequence[tuple[Words, Sequence[Estimate | float | None], Ink]]
    up: Ruler = Ruler(notation="percent")
    across: Words = ""
    rows: Sequence[RowSet | None] = ()  # for each name


class Bridge(NamedTuple):
    """A waterfall from one figure to another. Its parts add up, and come largest first."""

    start: tuple[Words, float]
    parts: Sequence[tuple[Words, Estimate | float]]  # a plain number is exact
    end: tuple[Words, float]
    ruler: Ruler
    rows: Sequence[RowSet | None] = ()  # for each part


class Tiles(NamedTuple):
    """The table's lines as large figures: a name, a value and, optionally, what it means."""


Drawing = LinePlot | IntervalPlot | BarPlot | Bridge | Tiles


@dataclass(frozen=True, eq=False, kw_only=True)
class Display:
    table: DataTable  # all of its numbers; a spreadsheet gets them unrounded
    note: Words  # what it rests on: rows, filter, units, the kind of interval, seed
    drawing: Drawing | None = None
    conclusions: Sequence[Conclusion] = ()
    notices: Sequence[Notice] = ()
    json: Mapping[str, Any] = field(default_factory=dict)  # its keys in a command's --json
    progress: float = 1.0  # of a first answer that is still being refined
