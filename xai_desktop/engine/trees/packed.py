"""The trees as prediction follows them: a node in 8 bytes, and its two children side by side."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.kernels import Array

if TYPE_CHECKING:
    from xai_desktop.engine.trees.flat import FlatTrees

# Codes from `low` on, `span` in number, go `step` nodes ahead, and all others one further. With a
# span of 0, `low` is the number of a set. A leaf takes all codes and a step of 0.
_FIELDS = ("column", "low", "span", "step")
_SWEPT_NODES = 700  # up to here, testing every node for every row beats following each row
_SWEPT_SHARE = 0.03  # and so it does at a node that this share of the rows come to


class PackedTrees(NamedTuple):
    nodes: Array  # each tree keeps its range
    sets: Array  # where each starts in `FlatTrees.lookups`
    values: Floats
    splits: Array  # tree after tree, the busiest first, counted from the root
    crowns: Ints  # for each tree, how many of those are best tested for all rows
    is_short: bool  # whether codes, and places within a tree, fit 16 bits


def pack(trees: "FlatTrees") -> PackedTrees:
    """Trees or columns too large for 16 bits get nodes of twice the size."""
    at, shares = np.flatnonzero(trees.nodes["inside"]), _shares(trees)
    tree = np.searchsorted(trees.starts, at, "right") - 1
    at = at[np.argsort(2 * tree - shares[at], kind="stable")]
    is_swept = (shares[at] >= _SWEPT_SHARE) | (np.diff(trees.starts) <= _SWEPT_NODES)[tree]
    crowns = np.bincount(tree[is_swept], minlength=len(trees.outputs))

    splits, children = trees.nodes.take(at), 2 * np.arange(len(at)) + tree + 1
    places = np.arange(len(trees.nodes))
    places[splits["inside"]], places[splits["outside"]] = children, children + 1
    at = places[at]

    listed = splits["lookup"] > 0
    low, span = splits["low"].clip(0), splits["high"] - splits["low"].clip(0) + 1
    most_codes = max(map(len, trees.cuts)) + 2
    low[span <= 0], span = most_codes, span.clip(1, most_codes)  # an empty interval
    sets, low[listed] = np.unique(splits["lookup"][listed], return_inverse=True)
    fields = splits["column"], low, span * ~listed, children - at
    is_short = bool(
        max(most_codes, len(sets), len(trees.cuts), np.diff(trees.starts).max()) < 2**16
    )
    size = np.uint16 if is_short else np.uint32

    nodes = np.zeros(len(places), dtype=[(name, size) for name in _FIELDS])
    nodes["span"] = most_codes
    for name, field in zip(_FIELDS, fields, strict=True):
        nodes[name][at] = field
    values = np.empty(trees.values.shape)
    values[:, places] = trees.values
    return PackedTrees(
        nodes, sets, values, (at - trees.starts[tree]).astype(np.uint32), crowns, is_short
    )


def _shares(trees: "FlatTrees") -> Floats:
    """Of the training rows, at each split. Whatever the covers say, none exceeds its parent's."""
    shares, cover = np.ones(len(trees.nodes)), np.nan_to_num(trees.cover).clip(0, 1e300)
    inside, outside, level = trees.nodes["inside"], trees.nodes["outside"], trees.starts[:-1]
    while len(level := level[inside[level] > 0]):
        children = np.array([inside[level], outside[level]])
        shares[children] = shares[level] * (
            cover[children] / (cover[children].sum(axis=0) + 1e-300)
        )
        level = children.ravel()
    return shares
