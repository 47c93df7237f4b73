"""Partial dependence (Friedman, 2001) and single rows' lines (ICE; Goldstein et al., 2015)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logit

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, mean_of, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.varying import Varied, skewed_mean
from xai_desktop.errors import XaiError

POINTS, MOST_LEVELS = 40, 30
_TAIL = 0.01  # left out at each end, so that an outlier does not squash the curve
_RANKING_SECONDS = 0.2
_TURN = 0.25  # of a curve's height: a smaller move against its course is a wiggle

Course = Literal["flat", "rises", "falls", "peak", "trough", "uneven", "levels"]


def average(values: Floats, weights: Floats | None) -> Estimate:
    found = mean_of(values, weights=weights)
    assert found is not None  # every caller has two rows or more
    return found


def central(cells: Floats, points: int) -> Floats:
    """The cells that are not missing, rising; without the tails if they have many values."""
    present = np.sort(cells[~np.isnan(cells)])
    if len(np.unique(present)) <= points:
        return present
    tail = int(_TAIL * len(present))
    inner = present[tail : len(present) - tail]
    return inner if inner[0] < inner[-1] else present


def grid_of(column: Column, cells: Floats, points: int = POINTS) -> Floats:
    """Cells that occur, so that they are realistic and the model knows them. A gap comes last."""
    present = central(cells, points)
    grid, counts = np.unique(present, return_counts=True)
    if not isinstance(column, OrderedColumn):
        grid = grid[np.argsort(-counts, kind="stable")[: min(points, MOST_LEVELS)]]
    elif len(grid) > points:
        by_rank = present[np.linspace(0, len(present) - 1, points // 2).astype(np.intp)]
        evenly = np.linspace(grid[0], grid[-1], points // 2)
        grid = np.union1d(by_rank, grid[grid.searchsorted(evenly)])
    return np.append(grid, [np.nan] * bool(np.isnan(cells).any()))


class Swing(NamedTuple):
    """What the rows do between two values, of which `high` has the higher average score."""

    low: float
    high: float
    changes: Floats
    mean: Estimate
    middle: tuple[float, float]  # the tenth and ninetieth percentiles of the changes
    against: Mask  # the rows whose score falls
    share_against: Estimate
    # The width of that middle over the mean; for probabilities in log-odds, where a sum has none.
    scatter: float


@dataclass(frozen=True, eq=False)
class PartialDependence:
    sample: Varied
    at: int
    grid: Floats
    lines: Floats  # rows × grid
    refused: int  # rows that are left out, since the model has no score for some of their values

    @property
    def column(self) -> Column:
        return self.sample.columns[self.at]

    @cached_property
    def curve(self) -> list[Estimate]:
        return [average(scores, self.sample.weights) for scores in self.lines.T]

    @cached_property
    def means(self) -> Floats:
        return np.average(self.lines, axis=0, weights=self.sample.weights)

    @cached_property
    def drawn(self) -> Ints:
        """The places in the grid that lie on the curve. For categories, a gap is one more level."""
        return np.flatnonzero(~np.isnan(self.grid) | (not isinstance(self.column, OrderedColumn)))

    def change(self, start: int, end: int) -> Estimate:
        return average(self.lines[:, end] - self.lines[:, start], self.sample.weights)

    def swing(self) -> Swing | None:
        """For the two values between which the rows move most; None if no row moves."""
        lines, weights = self.lines[:, self.drawn], self.sample.weights
        some = lines[:2000]
        sizes = np.array([np.abs(some - each[:, None]).mean(axis=0) for each in some.T])
        if not sizes.size or np.ptp(lines, axis=1).max() <= self.sample.rounding:
            return None
        pair = self.drawn[[*np.unravel_index(sizes.argmax(), sizes.shape)]]
        low, high = pair[np.argsort(self.means[pair])]
        changes = summed = self.lines[:, high] - self.lines[:, low]
        if self.sample.cohort.model.units == "probability":
            summed = np.diff(logit(self.lines[:, [low, high]].clip(1e-6, 1 - 1e-6)))[:, 0]
        middle, of_sums = (
            np.quantile(each, [0.1, 0.9], method="inverted_cdf", weights=weights)
            for each in (changes, summed)
        )
        against = changes < -self.sample.rounding
        share = share_of(against, weights)
        assert share is not None
        scatter = np.ptp(of_sums) / max(abs(np.average(summed, weights=weights)), 1e-300)
        ends = float(middle[0]), float(middle[1])
        mean = self.change(low, high)
        return Swing(self.grid[low], self.grid[high], changes, mean, ends, against, share, scatter)

    def course(self) -> Course:
        """Its main moves: those of a quarter of its height or more, whose intervals leave out 0."""
        means = self.means[self.drawn]
        if len(means) < 2 or np.ptp(means) <= self.sample.rounding:
            return "flat"
        if not isinstance(self.column, OrderedColumn):
            return "levels"
        moves: list[bool] = []
        top = bottom = 0

        def clear(low: int, high: int) -> bool:
            is_large = means[high] - means[low] >= _TURN * np.ptp(means)
            return bool(is_large and self.change(low, high).low > 0)

        for at, mean in enumerate(means):
            top, bottom = at if mean > means[top] else top, at if mean < means[bottom] else bottom
            if moves[-1:] != [True] and clear(bottom, at):
                moves, top = [*moves, True], at
            elif moves[-1:] != [False] and clear(at, top):
                moves, bottom = [*moves, False], at
        courses: dict[tuple[bool, ...], Course] = {
            (): "flat",
            (True,): "rises",
            (False,): "falls",
            (True, False): "peak",
            (False, True): "trough",
        }
        return courses.get(tuple(moves), "uneven")

    def gap_effect(self) -> Estimate | None:
        """What a gap adds to the score of the rows that have a value, beside its usual values."""
        if not np.isnan(self.grid[-1]) or len(self.grid) < 2:
            return None
        cells, grid = self.sample.cells[:, self.at], self.grid[:-1]
        if isinstance(self.column, OrderedColumn):
            nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, cells[~np.isnan(cells)])
            counts = np.bincount(nearest, minlength=len(grid))
        else:
            counts = (cells[:, None] == grid).sum(axis=0)
        if not counts.any():
            return None
        usual = self.lines[:, :-1] @ (counts / counts.sum())
        return average(self.lines[:, -1] - usual, self.sample.weights)


def dependence(sample: Varied, at: int, grid: Floats) -> Work[PartialDependence]:
    lines = yield from sample.sweep(at, grid)
    taken = np.isnan(lines).mean(axis=0) < 0.5
    whole = ~np.isnan(lines[:, taken].sum(axis=1))
    if whole.sum() < 2 or not taken.any():
        raise XaiError(
            "The model cannot score these rows with other values of “{name}”. "
            "Say in the preparation what stands in for what it refuses.",
            name=sample.columns[at].name,
        )
    return PartialDependence(
        sample.only(whole), at, grid[taken], lines[whole][:, taken], (~whole).sum()
    )


class Reliance(NamedTuple):
    """How far the score moves, on average, when a row is given another row's value."""

    sample: Varied
    sizes: list[Estimate | None]  # for each column; None if the model refuses such rows

    @property
    def order(self) -> list[int]:
        values = [-size.value if size else 0.0 for size in self.sizes]
        return np.argsort(values, kind="stable").tolist()


def reliance(everyone: Varied) -> Work[Reliance]:
    """Rows swap values in pairs. The pairs are independent, which the rows would not be."""
    sample = everyone.affordable(_RANKING_SECONDS, len(everyone.columns))
    paired = sample.only(slice(len(sample) // 2 * 2))
    weights = None if paired.weights is None else paired.weights.reshape(-1, 2).prod(axis=1)
    own = (yield from paired.ask(paired.cells))[:, sample.cohort.event]
    rounding, sizes = sample.rounding, []
    for at, cells in enumerate(paired.cells.T):
        swapped = cells[np.arange(len(cells)) ^ 1, None]
        moves = np.abs((yield from paired.sweep(at, swapped))[:, 0] - own)
        moves = np.where(moves <= rounding, 0, moves).reshape(-1, 2).mean(axis=1)
        taken = ~np.isnan(moves)
        kept = None if weights is None else weights[taken]
        sizes.append(skewed_mean(moves[taken], kept, floor=0) if taken.sum() > 1 else None)
    return Reliance(sample, sizes)
