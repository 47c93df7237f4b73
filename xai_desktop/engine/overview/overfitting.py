"""Columns with many values, from which a model has learnt what holds for no other row.

Nobody says which of the open rows a model was trained on. So its pushes are judged both ways. On
rows that it has not seen, they must foretell the outcome as its other pushes do. On rows that it
has seen they always will, but no better than a row's value does when that row is held out.
"""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.steps import Work

_VISIBLE_SHARE = 0.05
_MANY_VALUES = 30
_FEWEST_ROWS = 100
_TREND_ROWS = 2000  # in fewer, whole numbers with a weak trend cannot be told from codes
_SMOOTH_SHARE = 0.5  # of the variance of its pushes
_Z_95, _Z_99 = 1.645, 2.326  # one-sided


class Overfit(NamedTuple):
    player: int
    values: int  # that the column takes
    rows: int  # on which it was judged
    # The most of the outcome's variance that it foretells for held-out rows, and what it seems to.
    # None where its pushes fall short even on the open rows.
    shares: tuple[float, float] | None


def overfits(
    effects: Effects, cells: Floats, outcomes: Floats, explained: Floats
) -> Work[list[Overfit]]:
    """`outcomes` are those of `cells`, and `explained` those of the rows of `effects`, or NaN."""
    known, found = np.isfinite(explained), list[Overfit]()
    if known.sum() < _FEWEST_ROWS or not (np.ptp(explained[known]) and np.ptp(outcomes)):
        return found
    for player in effects.order:
        at, *joined = effects.groups[player]
        column, share = effects.schema.columns[at], effects.shares[player]
        values, codes = np.unique(cells[:, at], return_inverse=True)
        is_ordered = isinstance(column, OrderedColumn)
        may_be_codes = column.kind == "integer" and len(codes) >= max(_TREND_ROWS, 2 * len(values))
        has_levels = len(values) >= _MANY_VALUES and (may_be_codes or not is_ordered)
        if joined or share < _VISIBLE_SHARE or not has_levels:
            continue
        yield None
        told, error = _held_out_share(codes, outcomes)
        trend = _held_out_share(binned(cells[:, at], column, 8), outcomes)
        if told > _Z_99 * error or (is_ordered and trend[0] > _Z_95 * trend[1]):
            continue
        pushes = effects.values[known, player]
        if is_ordered and _follow_a_trend(pushes, effects.cells[known, at], column):
            continue
        rest = effects.values[known].sum(axis=1) - pushes
        seeming, helps, lags = _judged(pushes, rest, explained[known])
        most = max(told, 0.0) + _Z_95 * error
        flatters = helps and seeming > most
        if (flatters or lags) and not (yield from _helps_others(cells, at, outcomes)):
            rows, shares = (len(codes), (most, seeming)) if flatters else (int(known.sum()), None)
            found.append(Overfit(player, len(values), rows, shares))
    return found


def _follow_a_trend(pushes: Floats, cells: Floats, column: Column) -> bool:
    """What is learnt of codes jumps from one to the next. A weak effect of a quantity is smooth."""
    return _held_out_share(binned(cells, column, 8), pushes)[0] > _SMOOTH_SHARE


def _held_out_share(codes: Ints, outcomes: Floats) -> tuple[float, float]:
    """The share of the outcome's variance that lies between levels, and its error if that is 0.

    It is the covariance of a row's outcome with the mean of the other rows of its level.
    """
    scaled = (outcomes - outcomes.mean()) / outcomes.std()
    others = np.bincount(codes)[codes] - 1
    if not (rows := np.count_nonzero(others)):
        return 0.0, np.inf
    weights = (others > 0) / np.maximum(others, 1)
    foretold = (np.bincount(codes, scaled)[codes] - scaled) * weights
    return float(scaled @ foretold / rows), float(np.sqrt(2 * weights.sum()) / rows)


def _judged(pushes: Floats, rest: Floats, outcomes: Floats) -> tuple[float, bool, bool]:
    """By regressing the outcome on both: the share of its variance that `pushes` add, whether
    that is beyond chance, and whether they count for clearly less than the `rest`.
    """
    both = np.column_stack([pushes, rest])
    both, outcomes = both - both.mean(axis=0), outcomes - outcomes.mean()
    inverse = np.linalg.pinv(both.T @ both)
    slopes = inverse @ both.T @ outcomes
    influence = (both * (outcomes - both @ slopes)[:, None]) @ inverse
    errors = np.linalg.norm(influence @ [[1, -1], [0, 1]], axis=0)
    added = slopes[0] ** 2 / (inverse[0, 0] or np.inf) / (outcomes @ outcomes)
    return added, slopes[0] > _Z_99 * errors[0], slopes[1] - slopes[0] > _Z_99 * errors[1]


def _helps_others(cells: Floats, at: int, outcomes: Floats) -> Work[bool]:
    """A column may tell only beside others. Trees fitted to half the rows would show it."""
    halves, gains = np.arange(len(cells)) % 2, np.empty(len(cells))
    cells = np.nan_to_num(cells, nan=np.nanmin(cells) - 1)
    for half in (0, 1):
        losses, tested = [], halves == half
        for inputs in (np.where(np.arange(cells.shape[1]) == at, 0, cells), cells):
            yield None
            trees = HistGradientBoostingRegressor(max_iter=40, max_depth=4, early_stopping=False)
            trees.fit(inputs[~tested], outcomes[~tested])
            losses.append((trees.predict(inputs[tested]) - outcomes[tested]) ** 2)
        gains[tested] = losses[0] - losses[1]
    return bool(gains.mean() > _Z_99 * gains.std() / np.sqrt(len(gains)))
