"""Scales, round ticks and their labels."""

from collections.abc import Iterable
from dataclasses import dataclass

from xai_desktop.engine.data.cuts import round_ticks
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
        return round_ticks(self.low, self.high, self.steps(spacing))

    def steps(self, spacing: float) -> float:
        return abs(self.end - self.start) / spacing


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
