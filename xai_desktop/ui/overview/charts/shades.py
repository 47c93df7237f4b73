"""Colours for a column's values. Orange and blue are left out: they mean toward and away."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.levels import named_bins
from xai_desktop.messages import Message, Phrase
from xai_desktop.ui.charts.canvas import Canvas, caption, width
from xai_desktop.ui.charts.drawing import draw_bar, draw_key
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import cell

_STEPS = 16
_MOST_LEVELS = 6
_RAMPS = {False: ("#45cfae", "#7d86c9", "#7a1a9c"), True: ("#1fae91", "#8b8fd6", "#f7a8f5")}
_LEVELS = {
    False: ("#554ddb", "#17a589", "#d9a406", "#d6529b", "#56b4e9", "#8a5a2b", "#6b8e23", "#98a0b0"),
    True: ("#9690ff", "#3ccfae", "#f0c440", "#f27ab9", "#7fcdf7", "#c9925a", "#a3c653", "#858ea1"),
}
CROSS = -1  # the shade of a missing value, which is drawn as a cross


def level_colours(palette: Palette, count: int) -> list[str]:
    colours = _LEVELS[palette.dark]
    return [colours[at] if at < len(colours) else palette.text for at in range(count)]


def ramp(palette: Palette) -> list[str]:
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in _RAMPS[palette.dark]])
    channels = [np.interp(np.linspace(0, 2, _STEPS), range(3), each) for each in stops.T]
    return [QColor(*rgb).name() for rgb in np.array(channels, dtype=int).T.tolist()]


@dataclass(frozen=True, eq=False)
class Shades:
    """For each point a step from low to high, or a level; `CROSS` where the value is missing."""

    codes: Ints
    levels: list[str] | None  # None for ordered values
    ends: tuple[Message | str, Message | str] = (Phrase("low"), Phrase("high"))

    @classmethod
    def of(cls, cells: Floats, column: Column) -> "Shades":
        missing = np.isnan(cells)
        if not isinstance(column, OrderedColumn) or missing.all():
            codes, names = named_bins(cells, column, _MOST_LEVELS)
            return cls(np.where(missing, CROSS, codes), names[: len(names) - int(missing.any())])
        low, high = np.quantile(cells[~missing], [0.05, 0.95], method="nearest")
        if low == high:
            low, high = np.nanmin(cells), np.nanmax(cells)
        steps = np.clip((cells - low) / (high - low or 1) * _STEPS, 0, _STEPS - 1)
        ends = f"≤ {column.text(low, 3)}", f"≥ {column.text(high, 3)}"
        return cls(np.where(missing, CROSS, steps).astype(np.intp), None, ends)

    def colours(self, palette: Palette) -> list[str]:
        return ramp(palette) if self.levels is None else level_colours(palette, len(self.levels))

    def draw_key(self, canvas: Canvas, left: float, y: float, right: float) -> None:
        colours, gap = self.colours(canvas.colours), caption(f"× {cell(None)}")
        has_gaps = bool((self.codes == CROSS).any())
        if self.levels is None:
            left += canvas.text(left, y, caption(str(self.ends[0]))) + 6
            for at, colour in enumerate(colours):
                draw_bar(canvas, left + 3 * at, left + 3 * at + 6, y, colour, 6)
            left += 3 * _STEPS + 9
            left += canvas.text(left, y, caption(str(self.ends[1]))) + 14
        else:
            entries = list(zip(self.levels, colours, strict=True))
            left = draw_key(canvas, entries, left, y, right - has_gaps * (width(gap) + 10))
        if has_gaps:
            canvas.text(left, y, gap)
