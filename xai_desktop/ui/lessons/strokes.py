"""Thick and dashed lines on a canvas."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

from PySide6.QtCore import QRectF

from xai_desktop.ui.charts.canvas import Canvas, Colour

Place = tuple[float, float]
_DASH, _PERIOD = 5, 9


def stroke(
    canvas: Canvas,
    places: Iterable[Place],
    colour: Colour,
    width: float,
    frame: QRectF,
    dashed: bool = False,
) -> None:
    """A line through `places`, cut off at the frame."""
    pieces = [cut for piece in pairwise(places) if (cut := _within(*piece, frame))]
    for start, _ in pieces[1:]:
        canvas.dot(*start, width / 2, colour)
    for start, end in [dash for piece in pieces for dash in _dashes(*piece)] if dashed else pieces:
        if length := math.dist(start, end):
            x, y = ((b - a) / length * width / 2 for a, b in zip(start, end, strict=True))
            corners = ((start, 1), (end, 1), (end, -1), (start, -1))
            canvas.polygon([(at[0] - side * y, at[1] + side * x) for at, side in corners], colour)


def _between(start: Place, end: Place, share: float) -> Place:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _dashes(start: Place, end: Place) -> Iterator[tuple[Place, Place]]:
    length = math.dist(start, end)
    for at in range(0, int(length), _PERIOD):
        yield _between(start, end, at / length), _between(start, end, min((at + _DASH) / length, 1))


def _within(start: Place, end: Place, frame: QRectF) -> tuple[Place, Place] | None:
    first, last = 0.0, 1.0
    sides = (frame.left(), frame.right()), (frame.top(), frame.bottom())
    for here, there, (low, high) in zip(start, end, sides, strict=True):
        if here != there:
            enters, leaves = sorted((side - here) / (there - here) for side in (low, high))
            first, last = max(first, enters), min(last, leaves)
        elif not low - 0.5 <= here <= high + 0.5:
            return None
    return (_between(start, end, first), _between(start, end, last)) if first < last else None
