"""Round places at which to cut an ordered column, or to mark its axis."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from xai_desktop.engine.arrays import Floats

Rounder = Callable[[float, float], float]  # a column type's `roundest`


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but without, `high`."""
    if low <= 0 < high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high), 1e-300)))
    for decimals in range(-top, 16 - top):
        for rounded in (round((low + high) / 2, decimals), round(low, decimals)):
            if low <= rounded < high:
                return float(rounded)
    return float(low)


def round_ticks(low: float, high: float, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, with at most `most` steps across the range."""
    if not high > low:
        return [low]
    least = (high - low) / max(most, 2)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [count * step for count in range(first, last + 1)]


def cuts_between(
    values: Floats, shares: Iterable[float], slack: float, rounder: Rounder
) -> list[float]:
    """Cuts that leave about each share of sorted `values` below, and some on both sides.

    A cut may move by `slack` of the way to the nearer end, to land on a rounder place.
    """
    if len(values) < 2 or values[0] == values[-1]:
        return []
    last = int(values.searchsorted(values[-1])) - 1
    cuts = set()
    for share in shares:
        rank, room = share * (len(values) - 1), slack * min(share, 1 - share) * len(values)
        low = values[min(max(int(rank - room), 0), last)]
        high = values[values.searchsorted(values[min(int(rank + room), last)], "right")]
        cuts.add(rounder(float(low), float(high)))
    return sorted(cuts)


def quartile_around(
    values: Floats, value: float, rounder: Rounder
) -> tuple[float | None, float | None]:
    """The bounds (above, at most) of the quartile of sorted `values` that holds `value`."""
    cuts = cuts_between(values, (0.25, 0.5, 0.75), 0.01, rounder)
    at = int(np.searchsorted(cuts, value))
    return (cuts[at - 1] if at else None), (cuts[at] if at < len(cuts) else None)
