"""Which columns make up the difference in mean score between two sets of rows.

A column's part is its Shapley value from a row of the first set to one of the other, averaged over
pairs of rows. The difference itself is exact, and the parts add up to it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.controls import Control, control_for
from xai_desktop.engine.comparison.matched import Population, counterparts
from xai_desktop.engine.comparison.scorer import MAGNIFIED_ROUNDING, Joined, Scorer
from xai_desktop.engine.comparison.walks import drawn, margin_of, shares_of, stages, walked
from xai_desktop.engine.domains.fast_path import agree
from xai_desktop.engine.overview.estimates import Estimate, effective_rows
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort

_MOST_PAIRS, _PAIRS_A_ROW, _ENOUGH_PAIRS = 20_000, 4, 4096
_BEYOND_CHANCE = 5.0  # standard errors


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
    """Two cohorts under one model, which is asked as the first feeds it."""
    assert other.domain is not None
    schema, cells = first.inputs
    yield None
    table = other.domain.select(other.table).iloc[other.rows]
    table = first.domain.select(table) if first.domain else table
    schema = schema.including(table)
    its_cells = schema.encode(table)
    yield None
    sides = (population(first, cells), population(other, its_cells))
    yield from shift_steps(Scorer.of(first, schema, groups), *sides, seed)


def population(cohort: Cohort, cells: Floats) -> Population:
    return Population(cells, cohort.score, shares_of(cohort.weights, len(cohort)))


def shift_steps(
    scorer: Scorer, first: Population, other: Population, seed: int
) -> Iterator[MeanShift | None]:
    """A set of one row is taken as fixed, and not as a sample."""
    random = np.random.default_rng(seed)
    if (order := (yield from counterparts(first, other, random))) is not None:
        other = other.ordered(order)
    wanted = max(_PAIRS_A_ROW * max(len(first.scores), len(other.scores)), _ENOUGH_PAIRS)
    planned = [*stages(scorer, min(wanted, _MOST_PAIRS))]
    starts = drawn(first.shares, planned[-1].stop, random)
    ends = starts if order is not None else drawn(other.shares, len(starts), random)
    gains = np.empty((0, len(scorer.names)))
    for stage in planned:
        one, two = first.cells[starts[stage]], other.cells[ends[stage]]
        scorer.admit(np.vstack([one, two]))
        gains = np.vstack([gains, (yield from walked(scorer, one, two, random))])
        design = _Design(first, other, starts[: stage.stop], ends[: stage.stop], order is not None)
        parts = yield from design.parts(scorer, gains)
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


class _Design(NamedTuple):
    first: Population
    other: Population
    starts: Ints  # each pair's rows
    ends: Ints
    matched: bool

    @property
    def scale(self) -> float:
        return float(max(np.abs(self.first.scores).max(), np.abs(self.other.scores).max()))

    def parts(self, scorer: Scorer, gains: Floats) -> Work[list[Estimate]]:
        """The curves' share of each, then the sample's, then a share of what is still missing."""
        sides, count = (self.first, self.other), len(gains)
        controls: dict[int, Control] = {}
        curves: dict[int, list[Floats]] = {}
        left = [side.scores.copy() for side in sides]  # what no curve accounts for, by row
        for player in np.flatnonzero(gains.any(axis=0)).tolist():
            own = np.flatnonzero(scorer.owners == player)
            one, two = (side.cells[:, own] for side in sides)
            columns = [scorer.columns[at] for at in own]
            controls[player] = control_for(
                columns, one[self.starts], two[self.ends], gains[:, player]
            )
            curves[player] = [controls[player].curve(cells) for cells in (one, two)]
            left = [rest - curve for rest, curve in zip(left, curves[player], strict=True)]
            yield None
        total = sum((each.missed for each in controls.values()), np.zeros(count))
        missing = self._mean_change(*left) - total.mean()
        centred, tiny = total - total.mean(), (1e-6 * self.scale) ** 2 or 1.0
        # What the pairs cannot account for lies in rows that they missed, and may be anyone's.
        doubt = abs(missing) * (missing**2 > _BEYOND_CHANCE**2 * centred.var() / count + 1e2 * tiny)
        sizes = (
            np.abs(gains).mean(axis=0) if controls else np.full(gains.shape[1], bool(doubt) * 1.0)
        )
        parts = []
        for player, size in enumerate(sizes / (sizes.sum() or 1)):
            missed, inflation, curve = np.zeros(count), 1.0, [np.zeros(1)] * 2
            if player in controls:
                (_, missed, inflation), curve = controls[player], curves[player]
            elif not doubt:
                parts.append(Estimate(0.0, 0.0, 0.0, count))
                continue
            # The slopes of what each curve missed on their total add up to 1.
            slope = (missed @ centred / count + tiny * size) / (centred.var() + tiny)
            one, two = (own + slope * rest for own, rest in zip(curve, left, strict=True))
            parts.append(self.estimate(one, two, missed - slope * total, inflation, doubt))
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
