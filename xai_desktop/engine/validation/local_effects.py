"""Accumulated local effects (ALE; Apley and Zhu, 2020), beside partial dependence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Z95
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.dependence import (
    MOST_LEVELS,
    POINTS,
    average,
    central,
    dependence,
    grid_of,
)
from xai_desktop.engine.validation.varying import Varied

FEWEST_A_STEP = 30
_MATERIAL = 0.15  # of the taller curve's height
_TIE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class LocalEffects:
    """Both curves are centred: their mean over the rows' own values is 0."""

    sample: Varied  # the rows whose values are on the grid
    grid: Floats
    accumulated: list[Estimate]
    partial: list[Estimate]
    differences: list[Estimate]  # accumulated minus partial, paired

    @property
    def widest(self) -> int:
        """The place at which the curves are most surely apart."""
        return int(self._sure_distances().argmax())

    @property
    def disagree(self) -> bool:
        """Whether they are materially apart, allowing for the look at every place."""
        return bool(self._sure_distances().max() > self._material)

    @property
    def agree(self) -> bool:
        """Whether every interval rules out a material difference."""
        return all(max(-each.low, each.high) <= self._material for each in self.differences)

    @property
    def _material(self) -> float:
        curves = (self.accumulated, self.partial)
        height = max(np.ptp([each.value for each in curve]) for curve in curves)
        return max(_MATERIAL * float(height), self.sample.rounding)

    def _sure_distances(self) -> Floats:
        widening = ndtri(1 - 0.025 / len(self.grid)) / Z95
        return np.array([abs(d.value) - widening * (d.high - d.value) for d in self.differences])


def steps_of(sample: Varied, at: int) -> Floats:
    """The ends of steps with enough rows: values that occur, or levels with like ones adjacent."""
    cells = sample.cells[:, at]
    if not isinstance(sample.columns[at], OrderedColumn):
        levels, counts = np.unique(cells, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        return _by_likeness(sample, at, levels[common[counts[common] >= FEWEST_A_STEP]])
    present = central(cells, POINTS)
    if len(present) < FEWEST_A_STEP:
        return present[:0]
    candidates = grid_of(sample.columns[at], cells[~np.isnan(cells)])
    ends, passed = [candidates[0]], 0
    for cell, count in zip(
        candidates[1:], present.searchsorted(candidates[1:], "right"), strict=True
    ):
        enough = min(count - passed, len(present) - count) >= FEWEST_A_STEP
        if enough or count == len(present):
            ends, passed = [*ends, cell], count
    return np.array(ends)


def local_effects(sample: Varied, at: int, grid: Floats) -> Work[LocalEffects | None]:
    """None if too few rows lie on the grid."""
    ordered = isinstance(sample.columns[at], OrderedColumn)
    sample = sample.only(_placed(sample.cells[:, at], grid, ordered)[0].sum(axis=1) > 0)
    if len(sample) < FEWEST_A_STEP or len(grid) < 2:
        return None
    found = yield from dependence(sample, at, grid)
    members, nearness = _placed(found.sample.cells[:, at], found.grid, ordered)
    kept = members.sum(axis=1) > 0  # all, unless the model has refused a value
    sample, lines = found.sample.only(kept), found.lines[kept]
    members, nearness = members[kept], nearness[kept]
    if not members.size or members.sum(axis=0).min() < 2:
        return None
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    shares = weights / weights.sum()

    # Each curve is written as a mean of one term a row, which gives its interval.
    moves, held = np.diff(lines), shares @ members
    steps = shares @ (members * moves) / held
    terms = steps + members * (moves - steps) / held
    accumulated = np.column_stack([np.zeros(len(sample)), terms.cumsum(axis=1)])

    def centred(terms: Floats) -> Floats:
        own = nearness @ (shares @ terms)
        return terms - (terms @ (shares @ nearness) + own - shares @ own)[:, None]

    one, other = centred(accumulated), centred(lines)
    curves = ([average(row, sample.weights) for row in t.T] for t in (one, other, one - other))
    return LocalEffects(sample, found.grid, *curves)


def _placed(cells: Floats, grid: Floats, ordered: bool) -> tuple[Mask, Floats]:
    """rows × steps: the steps that each row takes. rows × grid: how it lies between the places."""
    if not ordered:
        own = (cells[:, None] == grid) | (np.isnan(cells)[:, None] & np.isnan(grid))
        return own[:, 1:] | own[:, :-1], own.astype(np.float64)
    members = (cells[:, None] > grid[:-1]) & (cells[:, None] <= grid[1:])
    members[:, :1] |= cells[:, None] == grid[:1]
    nearness = [np.interp(cells, grid, unit) for unit in np.eye(len(grid))]
    return members, np.array(nearness).T


def _by_likeness(sample: Varied, at: int, levels: Floats) -> Floats:
    """Along the main direction in which the levels' rows differ in the other columns."""
    features, owners = _features(sample)
    if len(levels) < 3 or (owners == at).all():
        return levels
    own = _placed(sample.cells[:_TIE_ROWS, at], levels, ordered=False)[1]
    means = own.T @ features[:, owners != at] / np.maximum(own.sum(axis=0), 1)[:, None]
    along = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[0][:, 0]
    return levels[np.argsort(along * (np.sign(along[0]) or 1), kind="stable")]


class Tie(NamedTuple):
    column: int
    strength: float  # a correlation's size: of ranks, or of having one level


def closest_tie(sample: Varied, at: int) -> Tie | None:
    """The other column that moves most with this one."""
    features, owners = _features(sample)
    own = owners == at
    if own.all() or not own.any():
        return None
    sizes = np.abs(features[:, own].T @ features[:, ~own]).max(axis=0) / len(features)
    return Tie(int(owners[~own][sizes.argmax()]), float(sizes.max()))


def _features(sample: Varied) -> tuple[Floats, Ints]:
    """Standardised ranks, or marks of the commonest levels; and the column of each."""
    found: list[Floats] = []
    owners: list[int] = []
    for at, (column, cells) in enumerate(
        zip(sample.columns, sample.cells[:_TIE_ROWS].T, strict=True)
    ):
        if isinstance(column, OrderedColumn):
            ranks = pd.Series(cells).rank().to_numpy()
            made = [np.nan_to_num(ranks - (np.count_nonzero(ranks > 0) + 1) / 2)]
        else:
            made = [cells == level for level in pd.Series(cells).value_counts().index[:8]]
        made = [(each - each.mean()) / each.std() for each in made if each.std() > 0]
        found, owners = found + made, owners + [at] * len(made)
    return np.array(found).reshape(len(found), min(len(sample), _TIE_ROWS)).T, np.array(owners)
