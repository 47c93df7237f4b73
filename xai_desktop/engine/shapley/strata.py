"""A column's reference rows in kinds: its levels, or its gaps and ever rarer parts of its tails.

Random rows seldom show the rare kinds, so checks of a model look at each on purpose.
"""

from weakref import WeakKeyDictionary

import numpy as np

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.data.reference import Reference

_TAILS = np.array([0.0005, 0.002, 0.006, 0.015, 0.04, 0.1, 0.3])
_FEW_VALUES = 16


class Strata:
    def __init__(self, reference: Reference, column: int) -> None:
        ordered, present = reference.ordered[column], reference.present[column]
        starts = np.flatnonzero(np.diff(present, prepend=-np.inf))
        if len(starts) > _FEW_VALUES and not reference.schema.columns[column].nominal:
            places = (_TAILS * len(present)).astype(np.intp)
            lows, highs = present[places], present[-1 - places]
            starts = np.append(present.searchsorted(lows), present.searchsorted(highs, "right"))
        self._edges = np.unique([0, *starts, len(present), len(ordered)])  # in ranks
        self._lowest = ordered[self._edges[:-1]]
        self._by_rank = np.argsort(reference.cells[:, column], kind="stable").astype(np.int32)
        self.shares = np.diff(self._edges) / len(ordered)

    def counts(self, cells: np.ndarray) -> Ints:
        found = (self._lowest.searchsorted(cells, "right") - 1).clip(min=0)
        return np.bincount(found, minlength=len(self.shares))

    def rows(self, strata: Ints, places: np.ndarray | float = 0.5) -> Ints:
        """The reference row that lies so far, from 0 to 1, through each of these strata."""
        start, end = self._edges[strata], self._edges[strata + 1]
        return self._by_rank[start + (places * (end - start)).astype(np.intp)].astype(np.intp)


_KEPT: WeakKeyDictionary[Reference, list[Strata]] = WeakKeyDictionary()


def strata_of(reference: Reference) -> list[Strata]:
    if reference not in _KEPT:
        _KEPT[reference] = [Strata(reference, at) for at in range(reference.cells.shape[1])]
    return _KEPT[reference]
