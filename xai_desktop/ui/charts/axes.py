"""Scales, round ticks and their labels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from xai_desktop.ui.charts.canvas import Canvas, Run, width

AXIS_HEIGHT = 16


@dataclass(frozen=True)
class Scale:
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        if self.high == self.low:
            return (self.start + self.end) / 2
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def widened(self, start: float, end: float) -> "Scale":
        """The same mapping over a longer stretch of pixels."""
        step = (self.high - self.low) / (self.end - self.start or 1)
        low, high = self.low - (self.start - start) * step, self.high + (end - self.end) * step
        return Scale(low, high, start, end)

    def ticks(self, spacing: float = 64) -> list[float]:
        return round_ticks(self.low, self.high, abs(self.end - self.start) / spacing)


def round_ticks(low: float, high: float, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, with at most `most` steps across the range."""
    if not high > low:
        return [low]
    least = (high - low) / max(most, 2)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [count * step for count in range(first, last + 1)]


def draw_ticks(
    canvas: Canvas, ticks: Iterable[tuple[float, Run]], y: float, left: float, right: float
) -> list[float]:
    """Label places along an axis, the earlier first where two would touch; return those kept."""
    taken: dict[float, tuple[float, float]] = {}
    for x, label in ticks:
        size = width(label)
        start = min(max(x - size / 2, left), right - size)
        clear = all(start > end + 10 or start + size < begin - 10 for begin, end in taken.values())
        if clear and start - 1 <= x <= start + size + 1:
            taken[x] = start, start + size
            canvas.text(start, y, label)
    return list(taken)


def tick(text: str) -> Run:
    return Run(text, "faint", "caption")
