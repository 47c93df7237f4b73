"""Shares and means with their 95 % intervals, and their differences and ratios.

Weights are sampling weights, above 0: scaling them all changes nothing.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.results import Z95


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    rows: int


def effective_rows(weights: Floats) -> float:
    """Kish's count: as many rows of equal weight would give as precise a mean."""
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def share_of(hits: Mask, weights: Floats | None = None) -> Estimate | None:
    """Clopper and Pearson's exact interval, or its like for weights; None without rows."""
    rows, count = len(hits), int(hits.sum())
    if not rows:
        return None
    if weights is None:
        return share_from((count, count), (rows - count, rows - count), rows)
    weights = weights / weights.max()
    hit, missed = (
        (float(part.sum()), float(part @ part)) for part in (weights[hits], weights[~hits])
    )
    return share_from(hit, missed, rows)


def share_from(
    hit: tuple[float, float], missed: tuple[float, float], rows: int, tail: float = 0.025
) -> Estimate:
    """`share_of`, from the sum of the weights and of their squares on each side.

    Each side's weight is taken for a gamma variable, as by Fay and Feuer (1997). Each end of the
    interval allows for one more row on the side that moves it outward.
    """
    total = hit[0] + missed[0]
    unseen = (hit[1] + missed[1]) / total

    def least(own: tuple[float, float], rest: tuple[float, float]) -> float:
        if own[1] <= 0:
            return 0.0
        against = rest[0] + unseen
        scale, its_scale = own[1] / own[0], (rest[1] + unseen**2) / against
        part = betaincinv(own[0] / scale, against / its_scale, tail)
        return float(part * scale / (part * scale + (1 - part) * its_scale))

    return Estimate(hit[0] / total, least(hit, missed), 1 - least(missed, hit), rows)


def mean_of(
    values: Floats, shared_stderr: float = 0.0, weights: Floats | None = None
) -> Estimate | None:
    """Student's interval; None with fewer than two values.

    Shapley values share one background and one sample of coalitions, so their errors may not
    average out. With their mean `shared_stderr`, it allows for their all erring together.
    """
    rows = len(values)
    if rows < 2:
        return None
    if weights is None:
        mean, stderr, freedom = float(values.mean()), values.std(ddof=1) / sqrt(rows), rows - 1.0
    else:
        shares = weights / weights.sum()
        mean = float(shares @ values)
        # A heavy row pulls the mean toward itself, which hides part of its distance.
        stderr = sqrt(np.sum((shares * (values - mean)) ** 2 / np.maximum(1 - shares, 1e-12)))
        freedom = max(effective_rows(shares**2) - 1, 1.0)
    margin = float(np.hypot(stdtrit(freedom, 0.975) * stderr, Z95 * shared_stderr))
    return Estimate(mean, mean - margin, mean + margin, rows)


def difference_of(first: Estimate, other: Estimate) -> Estimate:
    """`other` minus `first`, of any figures from separate rows.

    Their own intervals give the variance on each side (MOVER; Zou and Donner, 2008).
    """

    def reach(one: float, two: float) -> float:
        return inf if inf in (one, two) else sqrt(one**2 + two**2)

    value = other.value - first.value
    down = reach(other.value - other.low, first.high - first.value)
    up = reach(other.high - other.value, first.value - first.low)
    return Estimate(value, value - down, value + up, first.rows + other.rows)


def ratio_of(top: Estimate, bottom: Estimate, correlation: float = 0.0) -> Estimate | None:
    """Of two figures from 0 upward, with their correlation (MOVER-R; Donner and Zou, 2012).

    None if `bottom` is 0. The high end is infinite if `bottom` may be 0.
    """
    if bottom.value <= 0:
        return None

    def terms(top_end: float, bottom_end: float) -> tuple[float, float, float]:
        joint = correlation * (top.value - top_end) * (bottom_end - bottom.value)
        product = top.value * bottom.value - joint
        above = top_end * (2 * top.value - top_end)
        below = bottom_end * (2 * bottom.value - bottom_end)
        return above, below, product + sqrt(max(product**2 - above * below, 0.0))

    above, _, root = terms(max(top.low, 0.0), bottom.high)
    low = above / root if root > 0 else 0.0
    _, below, root = terms(top.high, max(bottom.low, 0.0))
    high = root / below if below > 0 else inf
    return Estimate(top.value / bottom.value, low, high, top.rows + bottom.rows)
