"""A strip of a few named figures."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF

from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, width

FIGURES_HEIGHT = 38
_PADDING = 10


class Figure(NamedTuple):
    name: str
    value: str
    meaning: str
    tone: str = "text"
    aside: str = ""
    is_hint: bool = False  # the aside is given in full elsewhere, so it yields to the others


def draw_figures(
    canvas: Canvas, figures: Sequence[Figure], left: float, top: float, room: float
) -> None:
    canvas.box(QRectF(left, top, room, FIGURES_HEIGHT), canvas.colours.sunken, 7)
    names = [Run(figure.name, "muted", "caption") for figure in figures]
    for dropped in range(len(figures) + 1):  # from the left, until the rest fit
        asides = [f.aside * (not f.is_hint or at >= dropped) for at, f in enumerate(figures)]
        values = [
            (Run(f.value, f.tone, "strong"), Run(aside, "muted", "caption"))
            for f, aside in zip(figures, asides, strict=True)
        ]
        needs = [
            max(width(n), width(*v)) + 2 * _PADDING for n, v in zip(names, values, strict=True)
        ]
        if sum(needs) <= room:
            break
    # Equal cells keep still while the numbers change; uneven ones are for when room is short.
    equal = max(needs) * len(needs) <= room
    for figure, name, value, need in zip(figures, names, values, needs, strict=True):
        size = room / len(figures) if equal else room * need / sum(needs)
        canvas.text(left + _PADDING, top + 11, name, room=size - _PADDING - 2)
        canvas.text(left + _PADDING, top + 26, *value, room=size - _PADDING - 2)
        text = f"{figure.name}: {figure.value}{figure.aside}\n{figure.meaning}"
        canvas.spots.append(Spot(QRectF(left, top, size, FIGURES_HEIGHT), text))
        left += size
