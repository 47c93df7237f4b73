"""Whether two sets of rows are the same rows, with some of their columns changed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.scorer import same_cells
from xai_desktop.engine.steps import Work


class Population(NamedTuple):
    cells: Floats
    scores: Floats
    shares: Floats  # of the weight, adding up to 1

    def ordered(self, order: Ints) -> "Population":
        return Population(*(each[order] for each in self))


def counterparts(
    first: Population, other: Population, random: np.random.Generator
) -> Work[Ints | None]:
    """For each of the first's rows, the other's that agrees in every column that is unchanged.

    None unless there is such a column. Rows that those columns cannot tell apart pair by their
    position if the order is kept, and at random if not.
    """
    if len(first.cells) != len(other.cells):
        return None
    in_place, in_any_order = [], []
    for one, two in zip(first.cells.T, other.cells.T, strict=True):
        if not same_cells(one, one[0]).all() and same_cells(np.sort(one), np.sort(two)).all():
            in_any_order.append((one, two))
            in_place.append(same_cells(one, two).all())
        yield None
    if not in_any_order:
        return None
    order = np.arange(len(first.cells))
    if not all(in_place):
        # −0.0 equals 0.0, and must hash like it.
        keys = [_keys([pair[side] + 0.0 for pair in in_any_order]) for side in (0, 1)]
        yield None
        mine, theirs = (np.lexsort((random.random(len(order)), each)) for each in keys)
        if np.array_equal(keys[0][mine], keys[1][theirs]):
            order[mine] = theirs
        elif not any(in_place):
            return None
    return order if np.allclose(first.shares, other.shares[order], 1e-9, 0) else None


def _keys(columns: list[Floats]) -> np.ndarray:
    table = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return pd.util.hash_pandas_object(table, index=False).to_numpy()
