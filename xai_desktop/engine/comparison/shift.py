"""Which columns make up the difference in mean score between two sets of rows.

A column's part is its Shapley value from a row of the first set to one of the other, averaged over
pairs of rows. The difference itself is exact, and the parts add up to it.
"""

from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.comparison.controls import control_for
from xai_desktop.engine.comparison.matched import Population, counterparts
from xai_desktop.engine.comparison.scorer import MAGNIFIED_ROUNDING, Joined, Scorer, same_cells
from xai_desktop.engine.comparison.walks import drawn, margin_of, stages, walked
from xai_desktop.engine.domains.fast_path import agree
from xai_desktop.engine.overview.estimates import Estimate, effective_rows
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import shares_of
from xai_desktop.errors import XaiError

_MOST_PAIRS, _PAIRS_A_ROW, _ENOUGH_PAIRS = 20_000, 4, 4096
_BEYOND_CHANCE = 5.0  # standard errors
_ROUNDING = 1e-6  # of the largest score


class MeanShift(NamedTuple):
    """Its intervals allow for the rows being samples, and for the sampling of pairs."""

    start: float
    shift: Estimate
    names: tuple[str, ...]
    parts: list[Estimate]
    pairs: int
    matched: bool  # whether the sets are the same rows, each paired with itself
    repeatable: bool  # whether the model gave the rows the same scores when it was asked again
    progress: float


def cohort_shift_steps(
    first: Cohort, other: Cohort, groups: Joined, seed: int
) -> Iterator[MeanShift | None]:
    """Two cohorts under one model. Each may feed it in its own way, as when only one has gaps to
    fill, so it is asked in the way that gives both of them their scores.
    """
    for feeder in (first, other, None):
        scorer, sides = yield from _fed_as(feeder or first, first, other, groups)
        if feeder is None or all(_reproduces(scorer, side) for side in sides):
            break
    yield from shift_steps(scorer, sides[0], sides[1], seed)


def _fed_as(
    feeder: Cohort, first: Cohort, other: Cohort, groups: Joined
) -> Work[tuple[Scorer, list[Population]]]:
    assert feeder.domain is not None
    (schema, cells), guest = feeder.inputs, other if feeder is first else first
    yield None
    assert guest.domain is not None
    table = feeder.domain.select(guest.domain.select(guest.table)).iloc[guest.rows]
    schema = schema.including(table)
    sides = [population(feeder, cells), population(guest, schema.encode(table))]
    yield None
    return Scorer.of(feeder, schema, groups), sides if feeder is first else sides[::-1]


def _reproduces(scorer: Scorer, side: Population) -> bool:
    """Tries the first rows, and for each column a gap or else its extremes and its last level."""
    rows = np.unique(
        [*range(min(len(side.scores), 32)), *side.cells.argmin(0), *side.cells.argmax(0)]
    )
    try:
        scores = scorer.scores(side.cells[rows])
    except XaiError as error:
        if type(error) is not XaiError:  # its process has stopped, which no row is to blame for
            raise
        return False
    return agree(scores, side.scores[rows], MAGNIFIED_ROUNDING * np.abs(side.scores).max())


def population(cohort: Cohort, cells: Floats) -> Population:
    return Population(cells, cohort.score, shares_of(cohort.weights, len(cohort)))


def shift_steps(
    scorer: Scorer, first: Population, other: Population, seed: int
) -> Iterator[MeanShift | None]:
    """A set of one row is taken as fixed, and not as a sample."""
    random = np.random.default_rng(seed)
    order, shares = (yield from counterparts(first, other, random)), first.shares
    other = other if order is None else other.ordered(order)
    changed, varies = yield from _changes(scorer, first, other, order is not None)
    shares = shares * changed if changed.any() else shares
    wanted = max(_PAIRS_A_ROW * max(len(first.scores), len(other.scores)), _ENOUGH_PAIRS)
    planned = [*stages(scorer, min(wanted, _MOST_PAIRS))]
    starts = drawn(shares / shares.sum(), planned[-1].stop, random)
    ends = starts if order is not None else drawn(other.shares, len(starts), random)
    gains = np.empty((0, len(scorer.names)))
    for stage in planned:
        one, two = first.cells[starts[stage]], other.cells[ends[stage]]
        scorer.admit(np.vstack([one, two]))
        gains = np.vstack([gains, (yield from walked(scorer, one, two, random))])
        pairs = starts[: stage.stop], ends[: stage.stop]
        design = _Design(first, other, *pairs, order is not None, float(shares.sum()))
        parts = yield from design.parts(scorer, gains, varies)
        moves = other.scores[design.ends] - first.scores[design.starts]
        yield MeanShift(
            float(first.shares @ first.scores),
            design.estimate(first.scores, other.scores, np.zeros(len(gains))),
            scorer.names,
            parts,
            len(gains),
            design.matched,
            agree(gains.sum(axis=1), moves, MAGNIFIED_ROUNDING * design.scale),
            len(gains) / len(starts),
        )


def _changes(
    scorer: Scorer, first: Population, other: Population, matched: bool
) -> Work[tuple[Mask, Mask]]:
    """The first's rows, and the players, that can differ between the two ends of a pair."""
    rows, players = np.full(len(first.cells), not matched), np.zeros(len(scorer.names), bool)
    for player, one, two in zip(scorer.owners, first.cells.T, other.cells.T, strict=True):
        if matched:
            rows |= (differs := ~same_cells(one, two))
        else:
            differs = ~same_cells(np.append(one, two), one[0])
        players[player] |= differs.any()
        yield None
    return rows, players


class _Design(NamedTuple):
    first: Population
    other: Population
    starts: Ints  # each pair's rows
    ends: Ints
    matched: bool
    reach: float  # the share of rows that pairs were drawn from; the rest are unchanged

    @property
    def scale(self) -> float:
        return float(max(np.abs(self.first.scores).max(), np.abs(self.other.scores).max()))

    def parts(self, scorer: Scorer, gains: Floats, varies: Mask) -> Work[list[Estimate]]:
        """Each is its curve's change, the mean of what that missed, and a share of what is left."""
        count, active = len(gains), gains.any(axis=0)
        missed, inflation = np.zeros(gains.shape), np.ones(gains.shape)
        curves = [[np.zeros(1)] * 2] * len(varies)
        left = [self.first.scores, self.other.scores]  # what no curve accounts for, by row
        for player in np.flatnonzero(active):
            own = np.flatnonzero(scorer.owners == player)
            one, two = self.first.cells[:, own], self.other.cells[:, own]
            columns = [scorer.columns[at] for at in own]
            control = control_for(columns, one[self.starts], two[self.ends], gains[:, player])
            missed[:, player], inflation[:, player] = self.reach * control.missed, control.inflation
            curves[player] = [control.curve(one), control.curve(two)]
            left = [rest - curve for rest, curve in zip(left, curves[player], strict=True)]
            yield None
        total, tiny = missed.sum(axis=1), (_ROUNDING * self.scale) ** 2 or 1.0
        missing = abs(self._mean_change(*left) - total.mean())
        # What chance cannot account for lies in rows that no pair met, and may be any column's.
        doubt = missing * (missing > _BEYOND_CHANCE * sqrt(total.var() / count + tiny))
        sizes = np.abs(gains).mean(axis=0) if active.any() else varies * 1.0
        # The slopes of what each curve missed on their total add up to 1.
        slopes = (total - total.mean()) @ missed / count + tiny * sizes / (sizes.sum() or 1)
        parts = [Estimate(0.0, 0.0, 0.0, count)] * len(varies)
        for at in np.flatnonzero(varies if doubt else active):
            slope = slopes[at] / (total.var() + tiny)
            one, two = (own + slope * rest for own, rest in zip(curves[at], left, strict=True))
            by_pair = missed[:, at] - slope * total
            parts[at] = self.estimate(one, two, by_pair, inflation[:, at], doubt)
            yield None
        return parts

    def estimate(
        self,
        one: Floats,
        two: Floats,
        by_pair: Floats,
        inflation: Floats | float = 1.0,
        doubt: float = 0.0,
    ) -> Estimate:
        """The change in the mean of a number that each row has, plus the mean of one by pair.

        A row is in several pairs, so the variance is clustered by the rows of both sides.
        """
        value = self._mean_change(one, two) + float(by_pair.mean())
        noise = (by_pair - by_pair.mean()) * inflation / len(by_pair)
        sides = [(self.first.shares, self.starts, -one), (self.other.shares, self.ends, two)]
        if self.matched:
            sides = [(self.first.shares, self.starts, two - one)]
        squares, freedom = [], float(len(by_pair) - 1)
        for shares, rows, numbers in sides:
            if len(shares) > 1:
                pulls = shares * (numbers - shares @ numbers) + np.bincount(
                    rows, noise, len(shares)
                )
                squares.append(pulls**2 / np.maximum(1 - shares, 1e-12))
                freedom = min(freedom, effective_rows(shares) - 1)
        sums = [float(each.sum()) for each in squares]
        if len(sums) == 2:
            variance = max(sum(sums) - float(noise @ noise), *sums)
        else:
            squares = squares or [noise**2]
            variance = float(squares[0].sum())
        margin = margin_of(variance, np.concatenate(squares), freedom) + float(doubt)
        return Estimate(value, value - margin, value + margin, len(by_pair))

    def _mean_change(self, one: Floats, two: Floats) -> float:
        if self.matched:
            return float(self.first.shares @ (two - one))
        return float(self.other.shares @ two - self.first.shares @ one)
