"""How a column's values are spread, for the editor to draw behind the current one."""

import math
from dataclasses import dataclass

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import Column, OrderedColumn

_BINS = 24
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Profile:
    """Equal bins of cells from `low` to `high`. Levels and small counts get a bin each."""

    low: float
    high: float
    counts: Floats
    discrete: bool
    step: float  # a round change of about a hundredth of the range

    @classmethod
    def of(cls, column: Column, cells: Floats) -> "Profile":
        cells = cells[:: len(cells) // _MOST_ROWS + 1]
        present = cells[~np.isnan(cells)]
        if not isinstance(column, OrderedColumn):
            return cls._counted(present, 0, max(len(column.levels) - 1, 0))
        if not len(present):
            return cls(0.0, 1.0, np.zeros(1), False, 0.01)
        # A few far outliers would squeeze all the rest into one bin.
        low, high = np.quantile(present, [0.005, 0.995], method="nearest").tolist()
        if low == high:
            low, high = float(present.min()), float(present.max())
        if column.whole and high - low < _BINS:
            return cls._counted(present, low, high)
        grain, bins = column.grain, _BINS
        if low == high:
            reach = _BINS * grain or abs(low) or 1
            low, high = low - reach, high + reach
        step = column.round_step(high - low)
        if grain:
            # Bins that hold unequal numbers of whole values would draw a comb.
            width = math.ceil((high - low + grain) / grain / _BINS) * grain
            bins = math.ceil((high - low + grain) / width)
            high = low + bins * width - grain
        counts = np.histogram(present, bins, (low, high))[0]
        return cls(low, high, counts.astype(np.float64), False, step)

    @classmethod
    def _counted(cls, present: Floats, first: float, last: float) -> "Profile":
        span = (first - 0.5, last + 0.5)
        counts = np.histogram(present, int(last - first) + 1, span)[0]
        return cls(*span, counts.astype(np.float64), True, 1.0)

    def share(self, cell: float) -> float:
        """Where `cell` lies, from 0 at `low` to 1 at `high`."""
        return (cell - self.low) / (self.high - self.low)

    def cell_at(self, share: float) -> float:
        """The round value nearest to a position, never outside the range."""
        cell = self.low + share * (self.high - self.low)
        first, last = math.ceil(self.low / self.step), math.floor(self.high / self.step)
        return self.tidy(min(max(round(cell / self.step), first), last) * self.step)

    @staticmethod
    def tidy(cell: float) -> float:
        """Without the stray last digits that adding steps leaves."""
        return float(f"{cell:.15g}")
