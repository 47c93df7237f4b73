"""Round numbers at which to cut a numeric column."""

import math
from collections.abc import Iterable

import numpy as np

from xai_desktop.engine.arrays import Floats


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


def cuts_between(values: Floats, shares: Iterable[float], slack: float) -> list[float]:
    """Cuts that leave about each share of sorted `values` below, and some on both sides.

    A cut may move by `slack` of the way to the nearer end, to land on a rounder number.
    """
    if len(values) < 2 or values[0] == values[-1]:
        return []
    last = int(values.searchsorted(values[-1])) - 1
    cuts = set()
    for share in shares:
        rank, room = share * (len(values) - 1), slack * min(share, 1 - share) * len(values)
        low = values[min(max(int(rank - room), 0), last)]
        high = values[values.searchsorted(values[min(int(rank + room), last)], "right")]
        cuts.add(roundest(float(low), float(high)))
    return sorted(cuts)


def quartile_around(values: Floats, value: float) -> tuple[float | None, float | None]:
    """The bounds (above, at most) of the quartile of sorted `values` that holds `value`."""
    cuts = cuts_between(values, (0.25, 0.5, 0.75), slack=0.01)
    at = int(np.searchsorted(cuts, value))
    return (cuts[at - 1] if at else None), (cuts[at] if at < len(cuts) else None)
