"""A background summarised in a table for each leaf, after which its size no longer matters."""

import numpy as np
from scipy.special import beta

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.flat import FlatTrees, Leaves
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.row_background import mark_insiders
from xai_desktop.engine.trees.kernels.tables import (
    NO_TABLE,
    add_counts,
    add_row_from_tables,
    add_rows_from_tables,
    fill_sums,
)
from xai_desktop.engine.trees.paths import Paths
from xai_desktop.engine.trees.sample import TreeSample, all_bits

_MOST_ENTRIES = 20_000_000  # of 12 bytes
_MOST_SLOTS = 20
_COUNTED_ROWS = 16_384  # at a time, so that their bit sets stay in the first-level cache
_MOST_MARKS = 2**28  # bits that say which of those rows are inside which split
_FEW_ROWS = 6
_ROUNDING = 2e-15  # of a leaf's value; the leaves' errors add up in squares
_MOST_LIVE_VISITS = 5 * 10**6  # about 60 ms for each row
_MOST_LIVE_COUNTING = 10**12  # about two seconds, once


class Layout:
    """Which trees get tables, the smallest first, and where each leaf's table starts.

    Half of a forest's leaves may be worth 0, and those need none.
    """

    def __init__(self, trees: FlatTrees, paths: Paths) -> None:
        self.trees, self.paths = trees, paths
        roots, node_counts = trees.starts[:-1], np.diff(trees.starts)
        slots = paths.edges["slots"].astype(np.intp)
        sizes = 1 << slots.clip(max=_MOST_SLOTS)
        sizes *= (trees.nodes["inside"] == 0) & trees.values.any(axis=0) & (slots > 0)
        tree_sizes = np.add.reduceat(sizes, roots)
        order = np.argsort(tree_sizes, kind="stable")
        self.tabled = np.zeros(len(roots), dtype=bool)
        self.tabled[order] = np.cumsum(tree_sizes[order]) <= _MOST_ENTRIES
        self.tabled &= np.maximum.reduceat(slots, roots) <= _MOST_SLOTS
        if 2 * node_counts[self.tabled].sum() < len(sizes):  # too little gain for the memory
            self.tabled[:] = False
        self.has_table = self.tabled.repeat(node_counts)  # by node
        sizes *= self.has_table
        self.entries, self.leaves = int(sizes.sum()), np.flatnonzero(sizes)
        self.starts = np.where(sizes, np.cumsum(sizes) - sizes, NO_TABLE).astype(np.uint32)
        self.slots = int(slots[self.has_table].max(initial=0))

    def affords(self, rows: int) -> bool:
        """Whether the tables are soon made, and the other trees soon walked."""
        _, (roots, _) = self.divide(self.trees.trees_of(0))
        # Mixed with a background row, a row reaches about the square root of a tree's nodes.
        visits = rows * np.sqrt(self.paths.edges["end"][roots] - roots).sum()
        return bool(visits <= _MOST_LIVE_VISITS and rows * self.entries <= _MOST_LIVE_COUNTING)

    def divide(self, leaves: Leaves) -> tuple[Leaves, Leaves]:
        """The trees with tables, and those without."""
        roots, values = leaves
        tabled = self.has_table[roots]
        return (roots[tabled], values), (roots[~tabled], values)


class LeafTables:
    """They leave out the leaves' values, and so serve every output."""

    def __init__(self, layout: Layout, sample: TreeSample) -> None:
        self.layout, self.sample = layout, sample
        self._counts = _count(layout, sample.codes)
        singles, self._pair_weights = _weights(layout.slots, len(sample.cells))
        starts, slots = layout.starts[layout.leaves], layout.paths.edges["slots"][layout.leaves]
        self._sums = np.empty(layout.entries)
        fill_sums(starts, slots, self._counts, singles, self._sums)
        self.means = self._means(self._sums[starts]) if layout.tabled.all() else sample.means
        worth = np.abs(layout.trees.values[:, layout.leaves]).max(axis=0)
        self._rounding = _ROUNDING * float(np.linalg.norm(worth))

    def values(self, leaves: Leaves, cells: Floats, pairs: bool) -> Floats:
        """As `leaf_games`. A player that makes no difference gets 0, and not the rounding error."""
        found = self._values(leaves, cells, pairs)
        return np.where(np.abs(found) > self._rounding, found, 0.0)

    def _values(self, leaves: Leaves, cells: Floats, pairs: bool) -> Floats:
        layout, count = self.layout, len(cells)
        trees, paths, codes = layout.trees, layout.paths, layout.trees.codes(cells)
        walk = trees.nodes, trees.lookups, paths.edges, *leaves, layout.starts, self._sums
        players = np.empty(layout.slots, dtype=np.uint32)
        if count <= _FEW_ROWS and not pairs:
            out, fails = np.zeros((count, paths.player_count)), np.zeros(paths.depth + 1, np.uint32)
            for row, total in zip(np.ascontiguousarray(codes.T), out, strict=True):
                add_row_from_tables(row, *walk, fails, players, total)
            return out.T
        out = np.zeros((paths.player_count ** (1 + pairs), count))
        add_rows_from_tables(
            codes,
            *walk,
            self._counts,
            self._pair_weights,
            paths.player_count * pairs,
            np.zeros((paths.depth + 1, count), dtype=np.uint32),
            players,
            np.arange(count, dtype=np.uint32),
            np.empty((5, max(count, pairs << layout.slots))),
            out,
        )
        return out

    def _means(self, shares: Floats) -> Floats:
        trees = self.layout.trees
        reach = (trees.nodes["inside"] == 0).astype(np.float64)
        reach[self.layout.leaves] = shares
        return trees.weighted_sums(reach)


def _count(layout: Layout, codes: Array) -> Array:
    trees, paths = layout.trees, layout.paths
    splits, tests = _distinct_splits(trees, np.flatnonzero(layout.has_table))
    counts = np.zeros(layout.entries, dtype=np.uint32)
    levels = np.empty((paths.depth + 1, 1 << layout.slots), dtype=np.uint32)
    walk = trees.nodes, paths.edges, trees.starts[:-1][layout.tabled], layout.starts, tests
    step = min(_COUNTED_ROWS, 64 + _MOST_MARKS // max(len(splits), 1))
    for at in range(0, codes.shape[1], step):
        some = np.ascontiguousarray(codes[:, at : at + step])
        levels[0, 0] = some.shape[1]
        sets = np.tile(all_bits(some.shape[1]), (3, paths.depth + 1, 1))
        insiders = np.empty((len(splits), sets.shape[2]), dtype=np.uint64)
        mark_insiders(some, splits, trees.lookups, insiders)
        add_counts(*walk, insiders, sets, levels, counts)
    return counts


def _distinct_splits(trees: FlatTrees, among: Ints) -> tuple[Array, Array]:
    """Nodes that between them make every test, and for each node the one that makes its own."""
    among = among[trees.nodes["inside"][among] > 0]
    keys = np.array([trees.nodes[field][among] for field in ("column", "low", "high", "lookup")])
    order = np.lexsort(keys)
    is_new = np.diff(keys[:, order], prepend=-1).any(axis=0)
    tests = np.zeros(len(trees.nodes), dtype=np.uint32)
    tests[among[order]] = np.cumsum(is_new) - 1
    return trees.nodes[among[order[is_new]]], tests


def _weights(slots: int, rows: int) -> tuple[Floats, Floats]:
    """k[d, |U|] for single players, and for the sums in which a pair has 0, 1 or 2 left out."""
    out = np.arange(slots + 1)
    held = out[:, None] - out

    def weight(others_held: Ints, others_out: Ints) -> Floats:
        possible = (others_held >= 0) & (others_out >= 0)
        return possible * beta(others_held.clip(0) + 1, others_out.clip(0) + 1) / rows

    both, one, neither = (weight(held - 2 + count, out - count) for count in range(3))
    singles = weight(held - 1, out) + weight(held, out - 1)
    return singles, np.array([both, both + one, both + 2 * one + neither])
