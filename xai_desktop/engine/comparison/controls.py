"""Control variates: a curve for each player, which follows most of what it adds on a walk.

A curve's mean is known on all rows, so that only what it misses is left to the sample.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.stability import binned
from xai_desktop.engine.data.columns import Column, OrderedColumn

_MOST_STEPS, _PAIRS_A_STEP = 24, 24
_EXACT = 1e-11  # of the sum of squares: single precision leaves about a hundredth of this


class ControlVariate(NamedTuple):
    curve: Callable[[Floats], Floats]  # for each row of the player's cells
    missed: Floats  # by pair
    inflation: Floats  # of each `missed`, to what it would be had the fit not seen that pair


class _CurveBasis(NamedTuple):
    """A height for each of a column's codes, and perhaps a slope."""

    codes: Callable[[Floats], Ints]
    steps: int
    line: tuple[float, float] | None = None  # the cells' centre and spread

    def design(self, cells: Floats) -> Floats:
        steps = np.eye(self.steps + bool(self.line))[self.codes(cells)]
        if self.line:
            steps[:, -1] = self._scaled(cells)
        return steps

    def at(self, cells: Floats, heights: Floats) -> Floats:
        steps = heights[self.codes(cells)]
        return steps + heights[-1] * self._scaled(cells) if self.line else steps

    def _scaled(self, cells: Floats) -> Floats:
        assert self.line
        return np.nan_to_num((cells - self.line[0]) / self.line[1])


def control_for(
    columns: Sequence[Column], starts: Floats, ends: Floats, gains: Floats
) -> ControlVariate:
    """Straight lines if they leave nothing over, as for a linear model, and else steps."""
    most = int(np.clip(len(gains) // _PAIRS_A_STEP // len(columns), 2, _MOST_STEPS))
    seen = [cells[~np.isnan(cells)] for cells in np.vstack([starts, ends]).T]
    pairs = [*zip(columns, seen, strict=True)]
    lines = [
        _line(cells) if column.numeric else _steps(column, cells, most) for column, cells in pairs
    ]
    if np.count_nonzero(gains) >= 8 * sum(basis.steps for basis in lines):
        straight = _fitted(lines, starts, ends, gains, 0.0)
        if straight.missed @ straight.missed <= _EXACT * (gains @ gains):
            return straight
    return _fitted([_steps(*pair, most) for pair in pairs], starts, ends, gains, 1.0)


def _fitted(
    bases: list[_CurveBasis], starts: Floats, ends: Floats, gains: Floats, ridge: float
) -> ControlVariate:
    blocks = [
        each.design(ends[:, at]) - each.design(starts[:, at]) for at, each in enumerate(bases)
    ]
    design = np.hstack(blocks)
    gram = design.T @ design + ridge * np.eye(design.shape[1])
    solver = design @ np.linalg.pinv(gram, rtol=1e-11, hermitian=True)
    fit, leverage = gains @ solver, np.einsum("ij,ij->i", design, solver)
    heights = np.split(fit, np.cumsum([block.shape[1] for block in blocks])[:-1])

    def curve(cells: Floats) -> Floats:
        return np.sum([each.at(cells[:, at], heights[at]) for at, each in enumerate(bases)], axis=0)

    return ControlVariate(curve, gains - design @ fit, 1 / np.maximum(1 - leverage, 0.1))


def _line(seen: Floats) -> _CurveBasis:
    line = (float(seen.mean()), float(seen.std()) or 1.0) if len(seen) else (0.0, 1.0)
    return _CurveBasis(lambda cells: np.isnan(cells).astype(np.intp), 2, line)


def _steps(column: Column, seen: Floats, most: int) -> _CurveBasis:
    """Gaps have the last code, and rare levels the one before."""
    values, counts = np.unique(seen, return_counts=True)
    if not isinstance(column, OrderedColumn):
        common = pd.Index(values[np.argsort(-counts, kind="stable")[:most]])
        places = np.append(common.get_indexer(np.arange(len(column.levels))), -1) % (
            len(common) + 1
        )
        places[-1] += 1
        return _CurveBasis(
            lambda cells: places[np.nan_to_num(cells, nan=-1).astype(np.intp)], most + 2
        )
    if len(values) > most:
        values = np.unique(np.quantile(seen, np.arange(1, most + 1) / most, method="lower"))
    return _CurveBasis(partial(binned, values[:-1]), len(values[:-1]) + 2)
