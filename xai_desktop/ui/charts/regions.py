"""How charts name a picture's regions: by thumbnail and place, where others have words."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF

from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Clause
from xai_desktop.engine.vocabulary import place_words
from xai_desktop.ui.charts.canvas import Canvas, Run, caption, width
from xai_desktop.ui.charts.labels import label_runs

LOWEST_REGION_ROW, TALLEST_REGION_ROW = 40, 52
_INSET, _GAP, _HALF_LINE = 3, 8, 7


def thumbnail(canvas: Canvas, part: Part, side: int) -> tuple[Run, ...]:
    """Nothing for a part that is no region of the canvas's picture."""
    if canvas.thumbnails and part.segment in canvas.thumbnails:
        return (Run("", region=part.segment, side=side),)
    return ()


def part_runs(canvas: Canvas, part: Part, side: int) -> tuple[Run, ...]:
    shown = thumbnail(canvas, part, side)
    return (
        (*shown, caption(f"  {place_words(part.value)}"))
        if shown
        else label_runs(part.label, part.shown_name)
    )


def clause_runs(canvas: Canvas, clause: Clause, side: int) -> tuple[Run, ...]:
    return thumbnail(canvas, clause.part, side) or label_runs(clause.text, clause.part.shown_name)


def sentence_runs(canvas: Canvas, said: Run, parts: Sequence[Part], side: int) -> list[Run]:
    """Its words one by one, with a thumbnail wherever it names one of the parts."""
    shown = {part.shown_name: runs[0] for part in parts if (runs := thumbnail(canvas, part, side))}
    names = "".join(rf"{re.escape(name)}(?![0-9A-Za-z])|" for name in shown)
    words = re.findall(rf"{names}(?:(?!{names}$)[^\s(])+|\(", said.text)
    return [shown.get(word) or said._replace(text=word) for word in words]


def _place(part: Part) -> Run:
    return caption(part.label if part.segment is None else str(place_words(part.value)))


def region_name_width(part: Part, figures: Sequence[Run], pitch: float) -> float:
    return pitch - 2 * _INSET + _GAP + max(width(*figures), width(_place(part)))


def draw_region_name(canvas: Canvas, lane: QRectF, part: Part, figures: Sequence[Run]) -> None:
    """The thumbnail and, beside it, the weight above the place."""
    x, y, side = lane.left() + 4, lane.center().y(), int(lane.height()) - 2 * _INSET
    if shown := thumbnail(canvas, part, side):
        canvas.text(x, y, *shown)
    else:
        canvas.box(QRectF(x, round(y - side / 2), side, side), canvas.colours.sunken, side / 7)
        canvas.text(x + side / 2, y, Run("…", "faint"), align="centre")
    canvas.text(x + side + _GAP, y - _HALF_LINE, *figures)
    canvas.text(x + side + _GAP, y + _HALF_LINE, _place(part))
