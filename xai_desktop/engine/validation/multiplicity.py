"""Intervals that still cover when the data chose what is shown."""

from collections.abc import Sequence
from itertools import permutations
from math import comb, inf
from typing import NamedTuple

from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri

from xai_desktop.engine.overview.estimates import Estimate, difference_of

_TAIL = 0.025
_LOG_TAIL = float(log_ndtr(ndtri(_TAIL)))


class GroupContrast(NamedTuple):
    lower: int  # positions of two estimates
    higher: int
    difference: Estimate


def widened(estimate: Estimate, among: int, limits: tuple[float, float] = (-inf, inf)) -> Estimate:
    """So that `among` such intervals all cover at once (Bonferroni)."""
    value, low, high, rows = estimate
    factor = float(ndtri(_TAIL / max(among, 1)) / ndtri(_TAIL))
    low, high = value - factor * (value - low), value + factor * (high - value)
    return Estimate(value, max(low, limits[0]), min(high, limits[1]), rows)


def clearest_contrast(
    estimates: Sequence[Estimate | None], limits: tuple[float, float] = (-inf, inf), among: int = 1
) -> GroupContrast | None:
    """Of figures from separate rows, the two that are surest to differ; None without two.

    These figures may themselves be picked from `among` such sets.
    """
    known = [(at, each) for at, each in enumerate(estimates) if each is not None]
    pairs = comb(len(estimates), 2) * among
    contrasts = (
        GroupContrast(one, other, widened(difference_of(lower, higher), pairs, limits))
        for (one, lower), (other, higher) in permutations(known, 2)
        if higher.value >= lower.value
    )
    return max(contrasts, key=lambda contrast: _sureness(contrast.difference), default=None)


def _sureness(gap: Estimate) -> tuple[float, float]:
    return max(gap.low, 0.0), gap.value / ((gap.value - gap.low) or 1.0)


def reach_after_test(lead: float) -> float:
    """How many more standard errors an interval must reach back, for a figure that is only shown
    because it passed a test, by `lead` standard errors (truncated normal; Lee et al., 2016).
    """

    def odds(reach: float) -> float:
        return float(log_ndtr(-reach) - log_ndtr(lead - reach)) - _LOG_TAIL

    usual, far = -float(ndtri(_TAIL)), 50.0
    if odds(usual) <= 0:
        return 0.0
    return far if odds(far) >= 0 else float(brentq(odds, usual, far)) - usual
