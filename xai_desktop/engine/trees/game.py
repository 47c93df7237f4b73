"""One output's game against one background, and the choice of the kernels that solve it."""

from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.blocks import leaf_games, path_values, row_path_values, row_values
from xai_desktop.engine.trees.flat import FlatTrees, Leaves
from xai_desktop.engine.trees.paths import Paths
from xai_desktop.engine.trees.sample import TreeSample
from xai_desktop.engine.trees.tables import LeafTables

_FEW_PATH_ROWS, _FEW_ROWS, _FEW_ROWS_OF_LARGE_TREES = 10, 6, 40
_LARGE_TREE_NODES = 2000


class TreeGame(NamedTuple):
    trees: FlatTrees
    paths: Paths
    leaves: Leaves
    sample: TreeSample | None
    tables: LeafTables | None
    sign: int  # −1 for the first of two classes that share an output
    base: float

    def singles(self, block: Floats, rows: int) -> Floats:
        """players × the rows of `block`, which is one part of `rows` in all."""
        tabled, rest = self._from_tables(block, pairs=False)
        if self.tables and not len(rest[0]):
            return self.sign * tabled
        walk = self.trees, self.paths, rest, block
        if self.sample is None:
            return self.sign * (row_path_values if rows <= _FEW_PATH_ROWS else path_values)(*walk)
        # A block visits every node once, where a lone row visits few of a large tree's nodes.
        large = len(self.trees.nodes) > _LARGE_TREE_NODES * len(self.trees.outputs)
        if self.sample.fits_bit_sets and rows <= (_FEW_ROWS_OF_LARGE_TREES if large else _FEW_ROWS):
            return self.sign * (tabled + row_values(*walk, self.sample))
        return self.sign * (tabled + leaf_games(*walk, self.sample, pairs=False))

    def pairs(self, block: Floats) -> Floats:
        """players² × rows, with each pair split between its two orders."""
        tabled, rest = self._from_tables(block, pairs=True)
        if self.tables and not len(rest[0]):
            return self.sign * tabled
        walk = self.trees, self.paths, rest, block
        return self.sign * (tabled + leaf_games(*walk, self.sample, pairs=True))

    def _from_tables(self, block: Floats, pairs: bool) -> tuple[Floats, Leaves]:
        """What the trees with tables give, and the other trees."""
        if self.tables is None:
            return np.zeros(1), self.leaves
        tabled, rest = self.tables.layout.divide(self.leaves)
        return self.tables.values(tabled, block, pairs), rest
