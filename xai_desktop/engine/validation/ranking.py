"""How well a score puts events above the other rows: AUC, KS and average precision."""

from math import sqrt

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.overview.estimates import Estimate, effective_rows
from xai_desktop.engine.results import Z95
from xai_desktop.engine.validation.influence import (
    Influence,
    Metric,
    bounded,
    freedom_of,
    leverage_of,
)

# The highest point of a random walk lies about this many of its standard deviations above its
# middle. With it, KS's low end is above 0 for a model without skill in under 5 % of samples.
_PEAK = 0.45
_CORNERS = 200


class Ranking:
    """Rows gathered by their distinct scores, highest first. It needs rows of both kinds."""

    def __init__(self, score: Floats, is_event: Mask, weights: Floats | None = None) -> None:
        levels, self._level = np.unique(-score, return_inverse=True)
        self.levels = 0.0 - levels
        self._is_event = is_event
        weights = np.ones(len(score)) if weights is None else weights / weights.max()
        sides = weights[is_event], weights[~is_event]
        totals = [float(side.sum()) for side in sides]
        self._odds = totals[0] / totals[1]
        self._shares = weights / np.where(is_event, *totals)  # of its own kind
        self._leverage = leverage_of(self._shares)
        self._freedom = min(map(freedom_of, sides))
        self._one_row = 1 / min(map(effective_rows, sides))
        self._events, self._others = (
            self._by_level(self._shares * k) for k in (is_event, ~is_event)
        )
        # The shares of the events and of the other rows that score each level or more.
        self.recall, self.alarms = (_rising_to_one(k) for k in (self._events, self._others))

    def auc(self) -> Metric:
        """Ties count half. The variance is that of DeLong, DeLong and Clarke-Pearson (1988)."""
        beats, beaten = 1 - self.alarms + self._others / 2, self.recall - self._events / 2
        auc = float(self._events @ beats)
        parts = self._leverage * self._by_row(beats - auc, beaten - auc)
        # An unseen event would be one that the model ranks at random.
        return bounded(auc, Influence(parts, self._freedom, self._one_row / 2))

    def curve(self) -> tuple[Floats, Floats]:
        """ROC: false alarms and recall at a few hundred of its corners, evenly along its length."""
        along = np.searchsorted(self.alarms + self.recall, np.linspace(0, 2, _CORNERS))
        # The corner before each is kept too, or a large tie would be drawn as a short cut.
        kept = np.unique(np.clip([*along, *(along - 1), self.widest()], 0, len(self.levels) - 1))
        return np.append(0.0, self.alarms[kept]), np.append(0.0, self.recall[kept])

    def recall_at(self, alarms: float) -> float:
        return float(np.interp(alarms, np.append(0.0, self.alarms), np.append(0.0, self.recall)))

    def widest(self) -> int:
        """The level at which the two kinds of rows are furthest apart."""
        return int(np.abs(self.recall - self.alarms).argmax())

    def ks(self) -> Metric:
        """The largest of many gaps is too high, the more so as more of them are nearly as large."""
        gaps, at = np.abs(self.recall - self.alarms), self.widest()
        above, recall, alarms = np.arange(len(gaps)) <= at, self.recall[at], self.alarms[at]
        parts = self._leverage * self._by_row(above - recall, alarms - above)
        parts *= 1.0 if recall >= alarms else -1.0
        near = np.flatnonzero(gaps >= gaps[at] - Z95 * sqrt(parts @ parts))
        between = self._shares[(self._level > near[0]) & (self._level <= near[-1])]
        optimism = _PEAK * sqrt(between @ between)
        # Halved and moved, it is the mean of two shares.
        halved = Influence(parts / 2, self._freedom, self._one_row / 2, optimism / 2)
        (_, low, high, rows), influence = bounded((1 + gaps[at]) / 2, halved).scaled(2, -1)
        return Metric(Estimate(float(gaps[at]), max(low, 0.0), high, rows), influence)

    def average_precision(self) -> Metric:
        """The precision at each event's score, averaged. Each event is part of its own."""
        flagged = self._odds * self.recall + self.alarms
        precision = self._odds * self.recall / flagged
        value = float(self._events @ precision)
        # A row also changes the precision at every event that scores no higher.
        pull = self._events / flagged
        raised = self._odds * _from_below(pull * (1 - precision))
        parts = self._leverage * self._by_row(
            precision - value + raised, -_from_below(pull * precision)
        )
        own = self._by_level(self._shares**2 * self._is_event)
        optimism = self._odds * float(own @ ((1 - precision) / flagged))
        # Where events are oversampled, the top scores may just happen to lack a heavy other row.
        heavier = max(
            float(self._shares @ (self._shares * ~self._is_event) - self._odds * own.sum()), 0.0
        )
        lacking = float(self._events @ (precision * heavier / (flagged + heavier)))
        unseen = max(self._one_row * value, lacking)
        return bounded(value, Influence(parts, self._freedom, unseen, optimism + lacking / 2))

    def _by_level(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._level, values, len(self.levels)), np.float64)

    def _by_row(self, for_events: Floats, for_others: Floats) -> Floats:
        return np.where(self._is_event, for_events[self._level], for_others[self._level])


def _rising_to_one(shares: Floats) -> Floats:
    sums = np.cumsum(shares)
    return sums / sums[-1]


def _from_below(values: Floats) -> Floats:
    return np.cumsum(values[::-1])[::-1]
