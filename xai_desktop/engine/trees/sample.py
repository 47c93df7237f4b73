"""A background, prepared once in the form that each kernel reads."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.row_background import mark_insiders

_MOST_BIT_SET_BYTES = 2**27
_CHECKED_ROWS = 256


class Distinct(NamedTuple):
    codes: Array
    weights: Floats


class TreeSample:
    def __init__(self, trees: FlatTrees, cells: Floats) -> None:
        """Many `cells` are not copied, and must not be changed while they serve as a background."""
        self._step = len(cells) // _CHECKED_ROWS + 1
        self._checked = cells[:: self._step].tobytes()
        self.cells = cells if self._step > 1 else cells.copy()
        self._trees, self.codes = trees, trees.codes(cells)
        self.everyone = all_bits(len(cells))
        self.fits_bit_sets = len(trees.nodes) * self.everyone.nbytes <= _MOST_BIT_SET_BYTES

    def holds(self, cells: Floats) -> bool:
        """The very same array is known by a few of its rows, whatever its size."""
        if cells.shape != self.cells.shape or cells[:: self._step].tobytes() != self._checked:
            return False
        return cells is self.cells or cells.tobytes() == self.cells.tobytes()

    @cached_property
    def means(self) -> Floats:
        return self._trees.predict(self.cells).mean(axis=0)

    @cached_property
    def distinct(self) -> Distinct:
        codes, counts = np.unique(self.codes, axis=1, return_counts=True)
        return Distinct(np.ascontiguousarray(codes), counts / len(self.cells))

    @cached_property
    def insiders(self) -> Array:
        """For each split, the bit set of the rows that are inside its set."""
        insiders = np.zeros((len(self._trees.nodes), len(self.everyone)), dtype=np.uint64)
        mark_insiders(self.codes, self._trees.nodes, self._trees.lookups, insiders)
        return insiders


def all_bits(count: int) -> Array:
    """The bit set of `count` rows."""
    return np.packbits(np.arange(count + -count % 64) < count, bitorder="little").view(np.uint64)
