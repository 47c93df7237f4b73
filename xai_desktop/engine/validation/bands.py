"""Rows counted by bands of their score: event rates, gains, and what each cutoff flags."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.overview.estimates import Estimate, difference_of, ratio_of, share_from
from xai_desktop.engine.validation.cohort import Cohort

OTHERS, EVENTS = 0, 1
_ROWS_A_BAND = 15
MOST_BANDS = 10
_CURVE_STEPS = 40


def band_starts(score: Floats, weights: Floats | None, count: int | None = None) -> Floats:
    """The lowest score of each band of like weight, rising. Equal scores stay together."""
    count = count or int(np.clip(len(score) // _ROWS_A_BAND, 2, MOST_BANDS))
    masses: Floats | Ints
    if weights is None:
        levels, masses = np.unique(score, return_counts=True)
    else:
        levels, level = np.unique(score, return_inverse=True)
        masses = np.bincount(level, weights / weights.max())
    middles = (np.cumsum(masses) - masses / 2) / masses.sum()
    bands = np.minimum(np.floor(middles * count), count - 1)
    return levels[np.diff(bands, prepend=-1) > 0]


def share_in(part: Floats, rest: Floats, tail: float = 0.025) -> Estimate | None:
    """Each is a *mass*: the sum of some rows' weights, that of their squares, and their count."""
    if not (rows := round(part[2] + rest[2])):
        return None
    return share_from(
        (float(part[0]), float(part[1])), (float(rest[0]), float(rest[1])), rows, tail
    )


def masses_of(cells: Ints, weights: Floats | None, count: int) -> Floats:
    """The mass in each of `count` cells."""
    rows = np.bincount(cells, minlength=count).astype(float)
    if weights is None:
        return np.column_stack([rows, rows, rows])
    weights = weights / weights.max()
    return np.column_stack(
        [*(np.bincount(cells, each, count) for each in (weights, weights**2)), rows]
    )


class Flagging(NamedTuple):
    """The masses of the four cells of a confusion matrix."""

    caught: Floats
    false_alarms: Floats
    missed: Floats
    passed: Floats

    @classmethod
    def of(cls, cohort: Cohort) -> "Flagging":
        return cls(*masses_of(2 * ~cohort.flagged + ~cohort.is_event, cohort.weights, 4))

    @property
    def flagged(self) -> Estimate | None:
        return share_in(self.caught + self.false_alarms, self.missed + self.passed)

    @property
    def precision(self) -> Estimate | None:
        return share_in(self.caught, self.false_alarms)

    @property
    def recall(self) -> Estimate | None:
        return share_in(self.caught, self.missed)

    @property
    def alarm_rate(self) -> Estimate | None:
        return share_in(self.false_alarms, self.passed)

    @property
    def event_rate(self) -> Estimate | None:
        return share_in(self.caught + self.missed, self.false_alarms + self.passed)

    @property
    def lift(self) -> Estimate | None:
        """The event rate of the flagged rows, over that of all rows."""
        precision, rate, recall, flagged = (
            self.precision,
            self.event_rate,
            self.recall,
            self.flagged,
        )
        if not (precision and rate and recall and flagged):
            return None
        if not self.missed[2] + self.passed[2]:
            return Estimate(1.0, 1.0, 1.0, rate.rows)
        # It is also recall over the share flagged. The less related pair gives the truer interval.
        squares = np.array(self)[:, 1]
        by_rates = _correlation(precision, rate, squares)
        by_shares = _correlation(recall, flagged, squares[[0, 2, 1, 3]])
        if by_rates < by_shares:
            return ratio_of(precision, rate, by_rates)
        return ratio_of(recall, flagged, by_shares)

    def priced(self, miss: float, alarm: float) -> Estimate:
        """The mean cost of a row."""
        return mean_price([0, alarm, miss, 0], np.array(self))


def _correlation(part: Estimate, whole: Estimate, squares: Floats) -> float:
    """Of a share in some rows and in all. `squares`: their hits and misses, then the rest's."""
    own, every = np.array([1 - part.value, -part.value, 0, 0]), np.array([1, 0, 1, 0]) - whole.value
    sizes = float((squares @ own**2) * (squares @ every**2))
    return float(squares @ (own * every)) / sqrt(sizes) if sizes else 0.0


def mean_price(prices: Sequence[float], masses: Floats) -> Estimate:
    """The mean over rows whose price goes by their cell: MOVER, from each cell's share."""
    whole, value = masses.sum(axis=0), 0.0
    priced = [cell for cell, price in enumerate(prices) if price]
    reaches = np.zeros((2, len(priced)))
    for at, cell in enumerate(priced):
        share = share_in(masses[cell], np.delete(masses, cell, axis=0).sum(axis=0))
        assert share is not None
        moves = [prices[cell] * (end - share.value) for end in (share.low, share.high)]
        reaches[:, at] = np.abs(sorted(moves)) * np.sign(prices[cell])
        value += prices[cell] * share.value
    centred = (np.eye(len(masses)) - masses[:, 0] / whole[0])[:, priced]
    covariance = centred.T @ (centred * masses[:, 1:2])
    spreads = np.sqrt(np.diag(covariance))
    correlation = covariance / np.maximum(np.outer(spreads, spreads), 1e-300)
    np.fill_diagonal(correlation, 1.0)
    down, up = (sqrt(max(each @ correlation @ each, 0.0)) for each in reaches)
    return Estimate(value, value - down, value + up, round(whole[2]))


class Tally:
    """Band k has the scores from `starts[k]` up to the next. Lower ones are never flagged."""

    def __init__(self, cohort: Cohort, starts: Floats) -> None:
        self.starts = starts
        self.band = np.searchsorted(starts, cohort.score, "right") - 1  # of each row
        cells = 2 * (self.band + 1) + cohort.is_event
        masses = masses_of(cells, cohort.weights, 2 * len(starts) + 2).reshape(-1, 2, 3)
        self.masses = masses[1:]  # band × kind × mass
        self.above = np.cumsum(masses[::-1], axis=0)[::-1][1:]
        self.below = np.cumsum(masses, axis=0)[:-1]

    @classmethod
    def in_bands(cls, cohort: Cohort, count: int | None = None) -> "Tally":
        return cls(cohort, band_starts(cohort.score, cohort.weights, count))

    @classmethod
    def for_curves(cls, cohort: Cohort) -> "Tally":
        """Cutoffs that are spread both along the axis and over the events."""
        even = np.linspace(cohort.score.min(), cohort.score.max(), 2 * _CURVE_STEPS + 1)
        events = np.sort(cohort.score[cohort.is_event])
        among = events[np.linspace(0, len(events) - 1, _CURVE_STEPS + 1, dtype=np.intp)]
        return cls(cohort, np.union1d(even, among))

    def __len__(self) -> int:
        return len(self.starts)

    def upward(self, band: int) -> Flagging:
        """With the cutoff at the band's start."""
        return Flagging(*self.above[band, ::-1], *self.below[band, ::-1])

    def alone(self, band: int) -> Flagging:
        """As if only this band were flagged."""
        rest = self.below[band] + self.above[band + 1 : band + 2].sum(axis=0)
        return Flagging(*self.masses[band, ::-1], *rest[::-1])


class Promise(NamedTuple):
    """What the model says of some rows, and what happens."""

    said: float
    seen: Estimate
    # How far `said` lies outside the interval, once that is widened for the number of bands.
    surely_off: float


def calibration_of(cohort: Cohort, tally: Tally) -> list[Promise]:
    """For each band, rising. `tally` has all rows in its bands."""
    weights = 1.0 if cohort.weights is None else cohort.weights / cohort.weights.max()
    means = np.bincount(tally.band, weights * cohort.score) / tally.masses[:, :, 0].sum(axis=1)
    promises = []
    for said, (others, events) in zip(means.tolist(), tally.masses, strict=True):
        seen, wide = (share_in(events, others, 0.025 / k) for k in (1, len(tally)))
        assert seen is not None
        assert wide is not None
        promises.append(Promise(said, seen, max(wide.low - said, said - wide.high, 0.0)))
    return promises


def reversal_in(tally: Tally) -> int | None:
    """The highest band whose event rate is below that of the next lower one beyond chance."""
    rates = [share_in(events, others, 0.05 / len(tally)) for others, events in tally.masses]
    for at in reversed(range(1, len(tally))):
        lower, upper = rates[at - 1 : at + 1]
        if lower and upper and difference_of(lower, upper).high < 0:
            return at
    return None
