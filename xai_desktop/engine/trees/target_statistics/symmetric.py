"""Symmetric trees on the table's own columns, and their predictions."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.splits import find_codes
from xai_desktop.engine.trees.kernels.symmetric import add_symmetric_leaves
from xai_desktop.engine.trees.target_statistics.tables import Tables

_BLOCK_ROWS = 512  # every split's sides for so many stay in the cache


class SymmetricTrees:
    def __init__(
        self, cuts: list[Floats], tables: Tables, leaves: Floats, intercepts: Floats
    ) -> None:
        """`cuts` number each column's ranges as those of `FlatTrees` do."""
        self.cuts, self.tables, self.intercepts = cuts, tables, intercepts
        self.values = np.ascontiguousarray(leaves.T)  # outputs × leaves
        self._joined_cuts = np.concatenate(cuts), np.cumsum([0, *map(len, cuts)])

    def codes(self, cells: Floats) -> Array:
        """columns × rows."""
        if cells.ndim != 2 or cells.shape[1] != len(self.cuts):
            raise ValueError(f"expected rows of {len(self.cuts)} cells, not shape {cells.shape}")
        codes = np.empty(cells.shape[::-1], dtype=np.int32)
        find_codes(np.require(cells, np.float64, ["C", "W"]), *self._joined_cuts, codes)
        return codes.view(np.uint32)

    def predict(self, cells: Floats) -> Floats:
        """rows × outputs."""
        result = np.empty((len(cells), len(self.values)))
        for at in range(0, len(cells), _BLOCK_ROWS):
            codes = self.codes(cells[at : at + _BLOCK_ROWS])
            count = codes.shape[1]
            sides = np.empty((len(self.tables.splits), count), dtype=np.uint8)
            scratch = np.empty(count, dtype=np.uint64), np.empty(count, dtype=np.uint16)
            sums = np.zeros((len(self.values), count))
            add_symmetric_leaves(self.tables, self.values, codes, sides, *scratch, sums)
            result[at : at + _BLOCK_ROWS] = sums.T + self.intercepts
        return result
