"""Shapley values of a model that is a sum, from its players' effects and with no call to it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.compiled.mixes import every_coalition
from xai_desktop.engine.shapley.sample import BackgroundSample

MOST_LOG_ODDS = 700  # beyond it, odds overflow


class EffectTable(NamedTuple):
    """The effects of a background: rows × players, and their means."""

    of: Floats
    means: Floats


@dataclass(frozen=True, eq=False)
class Sums:
    """An output is `level` plus a row's effects; if `logistic`, it is the sigmoid of that."""

    level: float
    effects: Floats  # of the explained rows × players
    logistic: bool
    background: EffectTable
    sample: BackgroundSample | None
    scouts: EffectTable | None

    @property
    def base(self) -> float:
        return self.level + float(self.background.means.sum())

    def of_rows(self, rows: Ints | list[int]) -> "Sums":
        return replace(self, effects=self.effects[rows])

    def lead_to(self, predictions: Floats) -> Mask:
        """For each row, whether its effects give the model's own output."""
        sums = self.level + self.effects.sum(axis=1)
        if self.logistic:
            return np.abs(expit(sums) - predictions) <= 1e-5
        scale = abs(self.level) + np.abs(self.effects).sum(axis=1)
        return np.abs(sums - predictions) <= 1e-5 * scale

    def values(self) -> Floats:
        values = self.effects - self.background.means
        # A mean of equal numbers rounds, where a column that never varies is worth exactly 0.
        return np.where(np.abs(values) <= 1e-12 * np.abs(self.effects), 0.0, values)

    def covariance(self) -> Floats | None:
        """Of the `values` of any one row, where the background is a sample."""
        if not self.sample:
            return None
        count = len(self.sample.witnesses)
        nobody = replace(self, effects=np.zeros_like(self.effects[:1]))
        return self.sample.covariance(-self.background.of[:count].T, np.ones(count), nobody.gains())

    def gains(self) -> Floats | None:
        """As `BackgroundSample.gains`."""
        if not self.sample or not self.scouts:
            return None
        players, scouts = self.sample.scouts.players, self.scouts.of
        steps = self.effects[:, players] - scouts[np.arange(len(players)), players]
        if not self.logistic:
            return steps
        own, theirs = (
            self.level + self.effects.sum(axis=1)[:, None],
            self.level + scouts.sum(axis=1),
        )
        return (expit(theirs + steps) - expit(theirs) + expit(own) - expit(own - steps)) / 2

    def mixed(self, active: Ints, masks: Mask | None, rows: slice) -> Floats:
        """A `Mixer` for the first row of a logistic sum."""
        table = self.background.of[rows]
        starts, steps = self.level + table.sum(axis=1), (self.effects[0] - table)[:, active].T
        if masks is None and (np.abs(starts) + np.abs(steps).sum(axis=0)).max() > MOST_LOG_ODDS:
            masks = every_coalition(len(steps))
        if masks is not None:
            return expit(masks @ steps + starts)
        # The odds against: each player doubles the coalitions, with one product apiece.
        odds = np.empty((2 ** len(steps), len(starts)))
        odds[0] = np.exp(-starts)
        for player, factors in enumerate(np.exp(-steps)):
            np.multiply(odds[: 1 << player], factors, out=odds[1 << player : 2 << player])
        odds += 1
        return np.reciprocal(odds, out=odds)
