"""The one format that the kernels read: trees that split on the table's own columns.

Each column's cuts divide its cells into numbered ranges, its *codes*; code 0 is "missing". A split
asks whether a code is inside a set, which is an interval or else a row of a lookup table. All that
differs between libraries and pipelines has been settled by then.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.predict import add_leaves
from xai_desktop.engine.trees.kernels.splits import find_codes
from xai_desktop.engine.trees.packed import PackedTrees, pack

NODE = np.dtype(
    [
        ("column", np.uint32),
        ("low", np.int32),
        ("high", np.int32),
        ("lookup", np.uint32),  # where the set starts in `lookups`; 0 for the interval low…high
        ("inside", np.uint32),  # the child for codes in the set; 0 in a leaf
        ("outside", np.uint32),
    ],
    align=True,
)
Leaves = tuple[Ints, Floats]  # the roots of some trees, and every node's value
_BLOCK_ROWS = 4096  # a large tree is fetched from memory once for each block
_MOVERS = 512  # fewer rows go down several trees at once


@dataclass(frozen=True, eq=False, kw_only=True)
class FlatTrees:
    cuts: list[Floats]  # for each column; a cell on a cut belongs to the range below
    nodes: Array  # of NODE, tree after tree, each in preorder
    lookups: Array  # of uint8
    starts: Ints  # each tree's root, then the number of nodes
    outputs: Ints  # the first output that each tree adds to
    values: Floats  # the outputs of a tree × nodes
    intercepts: Floats
    cover: Floats
    gain: Floats | None

    def codes(self, cells: Floats) -> Array:
        """columns × rows."""
        if cells.ndim != 2 or cells.shape[1] != len(self.cuts):
            raise ValueError(f"expected rows of {len(self.cuts)} cells, not shape {cells.shape}")
        codes = np.empty(cells.shape[::-1], dtype=np.int32)
        # One layout, so that numba compiles one version.
        cells = np.ascontiguousarray(cells, np.float64)
        find_codes(cells if cells.flags.writeable else cells.copy(), *self._joined_cuts, codes)
        return codes

    def predict(self, cells: Floats) -> Floats:
        """rows × outputs."""
        result = np.empty((len(cells), len(self.intercepts)))
        trees = self._packed, self.lookups, self.starts, self.outputs
        scratch = np.empty((4, max(min(len(cells), _BLOCK_ROWS), _MOVERS) + 4), dtype=np.uint32)
        for at in range(0, len(cells), _BLOCK_ROWS):
            codes = self.codes(cells[at : at + _BLOCK_ROWS])
            short_codes = codes[: None if self._packed.is_short else 0].astype(np.uint16)
            places = np.empty((4, codes.shape[1]), dtype=np.uint16)
            sums = np.zeros((len(self.intercepts), codes.shape[1]))
            add_leaves(np.ascontiguousarray(codes.T), short_codes, *trees, places, scratch, sums)
            result[at : at + _BLOCK_ROWS] = sums.T + self.intercepts
        return result

    def trees_of(self, output: int) -> Leaves:
        """The roots of the trees that add to `output`, and every node's value for it."""
        if len(self.values) == len(self.intercepts):
            return self.starts[:-1], self.values[output]
        return self.starts[:-1][self.outputs == output], self.values[0]

    def weighted_sums(self, weights: Floats) -> Floats:
        """Each output, if every node's value counts with its weight."""
        sums = self.intercepts.copy()
        for offset, values in enumerate(self.values):
            by_tree = np.add.reduceat(values * weights, self.starts[:-1])
            np.add.at(sums, self.outputs + offset, by_tree)
        return sums

    @cached_property
    def _packed(self) -> PackedTrees:
        return pack(self)

    @cached_property
    def _joined_cuts(self) -> tuple[Floats, Ints]:
        return np.concatenate(self.cuts), np.cumsum([0, *map(len, self.cuts)])
