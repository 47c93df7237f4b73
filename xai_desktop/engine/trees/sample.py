"""A background, prepared once in the form that each kernel reads."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.row_background import mark_insiders

_MOST_BIT_SET_BYTES = 2**27


class Distinct(NamedTuple):
    codes: Array
    weights: Floats


class TreeSample:
    def __init__(self, trees: FlatTrees, cells: Floats) -> None:
        self.cells = cells.copy()
        self._trees, self._codes = trees, trees.codes(cells)
        bits = np.arange(len(cells) + -len(cells) % 64) < len(cells)
        self.everyone = np.packbits(bits, bitorder="little").view(np.uint64)
        self.fits_bit_sets = len(trees.nodes) * self.everyone.nbytes <= _MOST_BIT_SET_BYTES

    def holds(self, cells: Floats) -> bool:
        return cells.shape == self.cells.shape and cells.tobytes() == self.cells.tobytes()

    @cached_property
    def means(self) -> Floats:
        return self._trees.predict(self.cells).mean(axis=0)

    @cached_property
    def distinct(self) -> Distinct:
        codes, counts = np.unique(self._codes, axis=1, return_counts=True)
        return Distinct(np.ascontiguousarray(codes), counts / len(self.cells))

    @cached_property
    def insiders(self) -> Array:
        """For each split, the bit set of the rows that are inside its set."""
        insiders = np.zeros((len(self._trees.nodes), len(self.everyone)), dtype=np.uint64)
        mark_insiders(self._codes, self._trees.nodes, self._trees.lookups, insiders)
        return insiders
