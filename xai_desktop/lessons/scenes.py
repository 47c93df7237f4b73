"""What an experiment shows, as frozen data. Tones are the names of the theme's colours."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.arrays import Floats, Ints, Pixels
from xai_desktop.engine.results import Part, Result
from xai_desktop.engine.rules import AnchorResult
from xai_desktop.messages import tr
from xai_desktop.wording import percent, whole

Numbers = Sequence[float] | Floats


class RunFigure(NamedTuple):
    """A number of the run, and how a takeaway or a figure writes it."""

    value: Any
    text: str


def share(value: float, decimals: int = 1) -> RunFigure:
    return RunFigure(float(value), percent(value, decimals))


def count(value: float) -> RunFigure:
    return RunFigure(round(value), whole(round(value)))


def amount(value: float, decimals: int = 2, sign: str = "") -> RunFigure:
    text = f"{round(value, decimals) + 0.0:{sign},.{decimals}f}"
    return RunFigure(float(value), localize_digits(text).replace("-", "−"))


def points(value: float, sign: str = "+") -> RunFigure:
    """A difference of probabilities."""
    return RunFigure(float(value), f"{amount(100 * value, 1, sign).text} {tr('pts')}")


def words(text: str) -> RunFigure:
    return RunFigure(text, text)


def direction(value: float) -> str:
    return "toward" if value > 0 else "away" if value < 0 else "faint"


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    _: KW_ONLY
    span: int = 10  # its share of the width
    below: int = 0  # if set, it stands under the panel before it, which gets 10 to this height
    control: str = ""  # what dragging or clicking on it moves
    value: Any = None  # and where that stands

    @property
    def height(self) -> int:
        return self.below or 10


@dataclass(frozen=True, eq=False)
class Scene:
    panels: Sequence[Panel]
    facts: Mapping[str, RunFigure] = field(default_factory=dict)
    figures: Sequence[str] = ()  # the facts that stand under the panels
    outcome: str | None = "usual"  # which takeaway is true of it; None while it is unfinished


@dataclass(frozen=True, eq=False)
class Explained(Panel):
    """A result of the engine, in the chart that the Explain view gives it."""

    result: Result
    part: str = "intervals"  # of an anchor's chart


@dataclass(frozen=True, eq=False)
class Race(Panel):
    """The candidates of the newest round, and nothing else."""

    result: AnchorResult


@dataclass(frozen=True, eq=False)
class SearchTreePanel(Panel):
    """The rounds in which a search grew its rules, of which the first `shown` are drawn."""

    result: AnchorResult
    shown: int
    names: Mapping[str, str]  # what to call each column
    labels: Mapping[str, str]  # the lesson's


class PlotAxis(NamedTuple):
    title: str
    low: float
    high: float
    kind: Literal["number", "share", "log"] = "number"


class PlotCurve(NamedTuple):
    xs: Numbers
    ys: Numbers
    tone: str = "accent"
    name: str = ""
    style: Literal["solid", "dashed", "thin"] = "solid"


class Dots(NamedTuple):
    xs: Numbers
    ys: Numbers
    tone: str = "accent"
    name: str = ""
    radii: Numbers | float = 3.0


def cloud(places: Floats, tone: str = "accent", name: str = "", radii: Numbers | float = 2) -> Dots:
    """Dots from rows of x and y."""
    return Dots(places[:, 0], places[:, 1], tone, name, radii)


class Area(NamedTuple):
    xs: Numbers  # two ends each
    ys: Numbers
    tone: str = "accent"
    name: str = ""


class Pin(NamedTuple):
    """The point that a plot is about."""

    x: float
    y: float
    text: str = ""


Mark = PlotCurve | Dots | Area | Pin


@dataclass(frozen=True, eq=False)
class Plot(Panel):
    x: PlotAxis
    y: PlotAxis
    marks: Sequence[Mark]
    surface: Floats | None = None  # probabilities behind the marks, the top row first


class Cell(NamedTuple):
    text: str
    tone: str = "text"
    strong: bool = False


class Bar(NamedTuple):
    value: float
    text: str
    tone: str = "accent"
    start: float = 0.0


def weight_bar(part: Part) -> Bar:
    """A weight in points, with its margin unless it is exact."""
    weight, margin = round(part.weight, 3), np.ceil(1000 * part.margin) / 10
    text = amount(100 * weight, 1, "+").text + f" ± {amount(margin, 1).text}" * bool(margin)
    return Bar(weight, f"{text} {tr('pts')}", direction(weight))


class Masked(NamedTuple):
    """A sentence with some words struck out."""

    words: Sequence[str]
    kept: Sequence[bool]


@dataclass(frozen=True, eq=False)
class TablePanel(Panel):
    """A table. With a `control`, a click ticks a row, and `value` holds the ticked ones."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell | Bar | Masked]]
    marked: Sequence[int] = ()
    reach: tuple[float, float] | None = None  # of its bars; else each column's own


class Photo(NamedTuple):
    pixels: Pixels
    caption: Cell


@dataclass(frozen=True, eq=False)
class Photos(Panel):
    """With a `control`, the pointer drags over the first, in its pixels."""

    photos: Sequence[Photo]
    across: int = 1


@dataclass(frozen=True, eq=False)
class Sentence(Panel):
    """A text whose words can be clicked away. `value` holds the removed ones' spans."""

    text: str


@dataclass(frozen=True, eq=False)
class RegionsPanel(Panel):
    """A picture whose regions can be painted away. `value` holds the hidden ones."""

    picture: Pixels
    owners: Ints
