"""Frames, curves, keys and bars that the charts of many rows share."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.levels import named_bins
from xai_desktop.messages import tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, tick
from xai_desktop.ui.charts.canvas import (
    TWO_LINES,
    Align,
    Canvas,
    Colour,
    Run,
    Spot,
    caption,
    least_row,
    width,
)
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.wording import cell, listing, number

KEY_HEIGHT = 20
_WIDEST_ENTRY, _COUNT_ROOM = 240, 24
_NAME_GAP = _SECOND_LINE = 12
_MOST_STRIPS = 12
_MOST_NUDGED = 60  # whole numbers; more of them stand close enough without a nudge


def number_tick(value: float) -> str:
    return number(value, 10)


def tick_for(units: str) -> Callable[[float], str]:
    return share_tick if units == "probability" else number_tick


class Axis(NamedTuple):
    low: float
    high: float
    title: str = ""
    label: Callable[[float], str] = number_tick
    marks: Sequence[tuple[float, str]] | None = None  # in place of round ticks
    gap: float | None = None  # the place of missing values, left of all numbers
    strips: bool = False  # whether each mark names a strip, one unit wide
    column: OrderedColumn | None = None  # whose type says which ticks are round

    def ticks(self, scale: Scale, spacing: float) -> list[tuple[float, str]]:
        if self.marks:
            marks = self.marks
        elif self.column:
            marks = self.column.ticks(scale.low, scale.high, scale.steps(spacing))
        else:
            marks = [(value, self.label(value)) for value in scale.ticks(spacing)]
        if self.gap is not None:
            marks = [(self.gap, cell(None)), *(mark for mark in marks if mark[0] > self.gap)]
        slack = 1e-9 * (self.high - self.low)
        return [mark for mark in marks if self.low - slack <= mark[0] <= self.high + slack]


def padded(
    values: Floats | Sequence[float] | Sequence[Floats], share: float = 0.04
) -> tuple[float, float]:
    """The range of the values, with a margin."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) or 0.05 * abs(high) or 0.5
    return low - margin, high + margin


def draw_frame(canvas: Canvas, area: QRectF, across: Axis, up: Axis) -> tuple[Scale, Scale]:
    """Grid, ticks and titles; the upright axis has its title above it."""
    top = area.top() + (22 if up.title else 6)
    foot = AXIS_HEIGHT * (1 + bool(across.title)) + 2 + _SECOND_LINE * across.strips
    foot += _SECOND_LINE * (width(caption(across.title)) > area.width())
    y = Scale(up.low, up.high, area.bottom() - foot, top)
    ticks = up.ticks(y, 36)
    left = area.left() + max((width(tick(text)) for _, text in ticks), default=0) + 8
    x = Scale(across.low, across.high, left, area.right() - 6)
    canvas.text(area.left(), area.top() + 7, caption(up.title), room=area.width())
    for value, text in ticks:
        canvas.line(x.start, y(value), x.end, y(value), canvas.colours.border)
        canvas.text(left - 6, y(value), tick(text), align="right")
    draw_across(canvas, across, x, y.end, y.start, area)
    return x, y


def draw_across(
    canvas: Canvas, axis: Axis, x: Scale, top: float, bottom: float, area: QRectF
) -> None:
    """A level axis below `bottom`, with its grid."""
    ticks = [(x(value), tick(text)) for value, text in axis.ticks(x, 64)]
    if axis.strips:
        places, lane = [at for at, _ in ticks], QRectF(0, bottom + 3, 0, TWO_LINES)
        for at, name in ticks:
            room = min(x(1) - x(0) - 4, 2 * (at - area.left()), 2 * (area.right() - at))
            canvas.name(at, lane, name, align="centre", room=room)
    else:
        places = draw_ticks(canvas, ticks, bottom + 10, area.left(), area.right())
    for at in places:
        canvas.line(at, top, at, bottom, canvas.colours.border)
    title, y = caption(axis.title), bottom + 26 + _SECOND_LINE * axis.strips
    half = min(width(title), area.width()) / 2
    middle = min(max((x.start + x.end) / 2, area.left() + half), area.right() - half)
    if width(title) > area.width() and y + _SECOND_LINE < area.bottom():
        lane = QRectF(0, y + (_SECOND_LINE - TWO_LINES) / 2, 0, TWO_LINES)
        canvas.name(middle, lane, title, align="centre", room=area.width())
    else:
        canvas.text(middle, y, title, align="centre", room=area.width())


def draw_key(
    canvas: Canvas,
    entries: Sequence[tuple[str, Colour]],
    left: float,
    y: float,
    right: float,
    lines: int = 1,
) -> float:
    """Dots with their names, and a count of those that do not fit; returns where they end."""
    start = left
    for at, (name, colour) in enumerate(entries):
        room = min(width(caption(name)) + 1, _WIDEST_ENTRY)
        if lines > 1 and left > start and left + 10 + room > right:
            left, y, lines = start, y + _SECOND_LINE, lines - 1
        rest = _COUNT_ROOM * (at + 1 < len(entries) and lines == 1)
        if left + 10 + room + rest > right:
            size = canvas.text(left, y, tick(f"+{len(entries) - at}"))
            others = listing(name for name, _ in entries[at:])
            canvas.spots.append(
                Spot(QRectF(left, y - 8, size, 16), tr("Also {others}", others=others))
            )
            return left + size + 10
        canvas.dot(left + 3, y, 3, colour)
        left += 18 + canvas.text(left + 10, y, caption(name), room=room)
    return left


def lanes(area: QRectF, count: int, least: float, most: float) -> list[QRectF]:
    """Equal strips from the top: `count` of them, or as many as fit."""
    shown = max(min(count, int(area.height() // least)), 0)
    height = min(area.height() / max(shown, 1), most)
    return [
        QRectF(area.left(), area.top() + at * height, area.width(), height) for at in range(shown)
    ]


def named_lanes(
    canvas: Canvas,
    area: QRectF,
    names: Sequence[Sequence[Run]],
    share: float,
    heights: tuple[float, float],
    align: Align = "left",
) -> tuple[list[QRectF], float]:
    """Lanes for as many names as fit, written in at most `share` of the width, and where they end.

    `heights` are a lane's least and most.
    """
    (least, most), widest = heights, share * area.width()
    names = names[: max(int(area.height() // least), 0)]
    found = lanes(area, len(names), least_row(names, widest, least), most)
    room = min(max((width(*name) for name in names[: len(found)]), default=0), widest)
    x = area.left() + 4 + room * (align == "right")
    for lane, name in zip(found, names, strict=False):
        canvas.name(x, lane, *name, align=align, room=room)
    return found, area.left() + room + _NAME_GAP


def name_room(names: Iterable[str], most: float) -> float:
    return min(max((width(Run(name)) for name in names), default=0) + 14, most)


def draw_bar(
    canvas: Canvas, start: float, end: float, y: float, colour: Colour, height: float = 12
) -> None:
    size = max(abs(end - start), 1)
    canvas.box(QRectF(min(start, end), y - height / 2, size, height), colour, min(2, size / 2))


def draw_rest(canvas: Canvas, area: QRectF, hidden: int) -> None:
    """Say, at the foot, that not everything had room."""
    if hidden > 0:
        canvas.text(area.left(), area.bottom() - 7, tick(tr("and {count:,} more", count=hidden)))


def draw_zero(canvas: Canvas, x: Scale, y: Scale) -> None:
    if y.low < 0 < y.high:
        canvas.line(x.start, y(0), x.end, y(0), canvas.colours.faint)


def spread(count: int) -> Floats:
    """Evenly mixed numbers from −1 to 1, to keep points apart."""
    return (np.arange(count) * 0.6180339887 + 0.5) % 1 * 2 - 1


def column_axis(cells: Floats, column: Column) -> tuple[Floats, Axis]:
    """Places for a column's cells. Levels get a strip each, and missing values one at the left."""
    missing, nudges = np.isnan(cells), spread(len(cells))
    if not isinstance(column, OrderedColumn) or missing.all():
        codes, names = named_bins(cells, column, _MOST_STRIPS)
        axis = Axis(-0.5, len(names) - 0.5, column.name, marks=[*enumerate(names)], strips=True)
        return codes + 0.3 * nudges, axis
    first, last = np.nanmin(cells), np.nanmax(cells)
    steps = last - first if column.whole else np.inf
    places = cells + 0.3 * (steps <= _MOST_NUDGED) * nudges
    wholes = np.arange(first, last + 1).tolist() if steps <= _MOST_STRIPS else []
    low, high = padded(places[~missing])
    gap = low - 0.06 * (high - low) if missing.any() else None
    if gap is not None:
        places, low = np.where(missing, gap + 0.03 * (high - low) * nudges, places), 2 * gap - low
    marks = [(at, column.text(at)) for at in wholes]
    return places, Axis(low, high, column.name, marks=marks, gap=gap, column=column)
