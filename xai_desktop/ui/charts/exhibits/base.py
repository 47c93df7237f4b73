"""What every kind of drawing has: a display, a height that suits it, inks and axes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.ui.charts.axes import Scale
from xai_desktop.ui.charts.canvas import Canvas, caption, width
from xai_desktop.ui.charts.drawing import Axis, number_tick, padded
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import signed
from xai_desktop.workspace.exhibits.display import (
    Display,
    Ink,
    Landmark,
    Notation,
    RowSet,
    Ruler,
    Value,
)

# Makes a place answer the pointer: its words, the rows that it opens, and the choices that it sets.
Link = Callable[[QRectF, str, RowSet | None, Mapping[str, Any] | None], None]
_TICKS: dict[Notation, Callable[[float], str]] = {
    "percent": share_tick,
    "points": lambda share: signed(round(share * 100, 10), 8),
    "distance": lambda share: number_tick(round(share * 100, 10)),
}


@dataclass
class Depiction(ABC):
    display: Display
    link: Link
    most: int  # lines or parts
    chosen: Callable[[Mapping[str, Any]], bool]  # whether such choices are the present ones

    @abstractmethod
    def height(self, room: float) -> float: ...

    @abstractmethod
    def draw(self, canvas: Canvas, area: QRectF) -> None: ...

    @property
    def hidden(self) -> int:
        """How many lines are beyond `most`."""
        return 0


def colour(ink: Ink, colours: Palette) -> str:
    return getattr(colours, {"first": "accent", "other": "muted"}.get(ink, ink))


def paled(ink: str, colours: Palette) -> QColor:
    """For a bar: opaque, and light enough for a whisker to show on it."""
    own, ground = (np.array(QColor(each).getRgb()) for each in (ink, colours.surface))
    return QColor(*np.rint(0.7 * own + 0.3 * ground).astype(int).tolist())


def ends(value: Value) -> tuple[float, ...]:
    """Its value and the ends of its interval, as far as it has them."""
    if isinstance(value, Estimate):
        return value.value, value.low, value.high
    return (float(value),) if isinstance(value, int | float | np.number) else ()


def axis_of(ruler: Ruler, values: Iterable[float], from_zero: bool = False) -> Axis:
    finite = [value for value in values if np.isfinite(value)] + [0.0] * from_zero or [0.0]
    low, high = ruler.span or padded(finite)
    if not ruler.span and (from_zero or ruler.notation == "percent") and min(finite) >= 0:
        low = max(low, 0.0)
    label = _TICKS.get(ruler.notation, number_tick)
    return Axis(low, high, str(ruler.title), label, column=ruler.column)


def within(scale: Scale, value: float) -> float:
    return scale(min(max(value, scale.low), scale.high))


def draw_landmarks(
    canvas: Canvas, marks: Sequence[Landmark], x: Scale, top: float, bottom: float
) -> None:
    """Their names stand one below the other, each on the side of its line that is free."""
    y, shown = top + 7, [mark for mark in marks if x.low <= mark.value <= x.high]
    lines = [x(mark.value) for mark in shown]
    for at, mark in zip(lines, shown, strict=True):
        canvas.line(at, top, at, bottom, canvas.colours.muted, dashed=True)
        if (name := caption(str(mark.name))).text:
            canvas.text(_beside(at, width(name), lines, x), y, name)
            y += 14


def _beside(at: float, length: float, lines: Sequence[float], x: Scale) -> float:
    """Where a name starts: inside the plot, and across as few lines as can be."""

    def hindrance(start: float) -> tuple[bool, int]:
        end = start + length
        return start < x.start or end > x.end, sum(start - 2 <= line <= end + 2 for line in lines)

    return min((at + 5, at - 5 - length), key=hindrance)
