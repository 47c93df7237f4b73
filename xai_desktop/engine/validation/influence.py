"""Intervals from each row's influence on a figure. They cost one pass over the rows."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.estimates import Estimate, effective_rows
from xai_desktop.engine.results import Z95

_FEWEST_DEGREES = 2.0


class Influence(NamedTuple):
    """How far the rows move a figure. The sum of the squares of `parts` is its variance."""

    parts: Floats
    freedom: float  # Student's degrees
    # The move that one more row could make, of a kind that the sample happens to lack. Without
    # it, a model that has made no mistake yet would seem certain to make none.
    unseen: float = 0.0
    optimism: float = 0.0  # by how much the figure may be too high on average


class Metric(NamedTuple):
    estimate: Estimate
    influence: Influence

    def scaled(self, factor: float, shift: float = 0.0) -> "Metric":
        """`factor` × the figure + `shift`."""
        value, *ends = (factor * each + shift for each in self.estimate[:3])
        parts, freedom, unseen, optimism = self.influence
        return Metric(
            Estimate(value, min(ends), max(ends), self.estimate.rows),
            Influence(factor * parts, freedom, abs(factor) * unseen, factor * optimism),
        )


Metrics = dict[str, Metric]


def leverage_of(shares: Floats) -> Floats:
    """What turns distances from a weighted mean into parts of its unbiased variance."""
    return shares / np.sqrt(np.maximum(1 - shares, 1e-12))


def freedom_of(weights: Floats) -> float:
    return max(effective_rows(weights) - 1, _FEWEST_DEGREES)


def freedom_in(parts: Floats) -> float:
    """Satterthwaite's degrees: a variance that rests on a few rows is itself uncertain."""
    squares = parts**2
    return max(2 * effective_rows(squares), 2 * _FEWEST_DEGREES) if squares.any() else inf


def shares_of(weights: Floats | None, rows: int) -> Floats:
    return np.full(rows, 1 / rows) if weights is None else weights / weights.sum()


def mean_influence(values: Floats, shares: Floats, unseen: float = 0.0) -> tuple[float, Influence]:
    """A weighted mean. `unseen` is the value of a row of a kind that the sample may lack."""
    mean = float(shares @ values)
    parts = leverage_of(shares) * (values - mean)
    return mean, Influence(parts, freedom_of(shares), unseen / effective_rows(shares))


def bounded(value: float, influence: Influence) -> Metric:
    """For a figure from 0 to 1: Jeffreys' interval, for as many trials as give its variance."""
    parts, freedom, unseen, optimism = influence
    value = min(max(float(value), 0.0), 1.0)
    trials = (value * (1 - value) + unseen) / (parts @ parts + unseen**2)
    trials *= (Z95 / stdtrit(freedom, 0.975)) ** 2

    def least(share: float) -> float:
        end = betaincinv(share * trials + 0.5, (1 - share) * trials + 0.5, 0.025)
        return min(float(end), share)

    low, high = least(max(value - optimism, 0.0)), 1 - least(1 - value)
    return Metric(Estimate(value, low, max(high, value), len(parts)), influence)


def unbounded(value: float, influence: Influence, floor: float = -inf) -> Metric:
    """Student's interval, which reaches further on the side where the rows have a long tail.

    Above a `floor`, unseen rows only raise the figure, and the low end is on a log scale.
    """
    parts, freedom, unseen, _ = influence
    value, size = float(value), float(max(np.abs(parts).max(), unseen))
    if not size:
        return Metric(Estimate(value, value, value, len(parts)), influence)
    parts, unseen = parts / size, float(unseen / size)  # cubes of tiny or huge numbers stay finite
    variance, lean = float(parts @ parts), float((parts * parts) @ parts)
    factor = float(stdtrit(min(freedom, freedom_in(parts)), 0.975))

    def reach(lean: float, unseen: float) -> float:
        # As in Wilson's interval, the variance is that at the end: it grows along the tail.
        growth = max(lean + unseen**3, 0.0) / (variance + unseen**2 or 1.0)
        shift = Z95**2 * growth / 2
        return size * (shift + sqrt(shift**2 + factor**2 * variance))

    if floor == -inf:
        low = value - reach(-lean, unseen)
    else:
        room = value - floor
        low = floor + room * float(np.exp(-reach(-lean, 0.0) / room)) if room > 0 else floor
    return Metric(Estimate(value, low, value + reach(lean, unseen), len(parts)), influence)


def paired(first: Metric, other: Metric, unlike: float) -> Estimate:
    """`other` minus `first` on the same rows. For the AUC, its variance is DeLong's.

    `unlike` is 0 for models that put the rows in one order, and 1 for unrelated ones.
    """
    one, two = first.influence, other.influence
    parts = two.parts - one.parts
    # Models that err alike on the rows seen will also err alike on those unseen.
    if apart := float(one.parts @ one.parts + two.parts @ two.parts):
        unlike = min(max(sqrt(parts @ parts / apart), unlike), 1.0)
    joint = Influence(parts, min(one.freedom, two.freedom), unlike * max(one.unseen, two.unseen))
    value, low, high, rows = unbounded(other.estimate.value - first.estimate.value, joint).estimate
    share = min(2 * unlike, 1.0)
    return Estimate(value, low - share * two.optimism, high + share * one.optimism, rows)
