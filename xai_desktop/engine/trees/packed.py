"""The trees as prediction follows them: a node in 8 bytes, and its two children side by side."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.trees.kernels import Array

if TYPE_CHECKING:
    from xai_desktop.engine.trees.flat import FlatTrees

# Codes from `low` on, `span` in number, go `step` nodes ahead, and all others one further. With a
# span of 0, `low` is the number of a set. A leaf takes all codes and a step of 0.
_FIELDS = ("column", "low", "span", "step")


class PackedTrees(NamedTuple):
    nodes: Array  # each tree keeps its range
    sets: Array  # where each starts in `FlatTrees.lookups`
    values: Floats


def pack(trees: "FlatTrees") -> PackedTrees:
    """Trees or columns too large for 16 bits get nodes of twice the size."""
    at = np.flatnonzero(trees.nodes["inside"])
    splits = trees.nodes[at]
    children = 2 * np.arange(len(at)) + np.searchsorted(trees.starts, at, "right")
    places = np.arange(len(trees.nodes))
    places[splits["inside"]], places[splits["outside"]] = children, children + 1
    at = places[at]

    listed = splits["lookup"] > 0
    low, span = splits["low"].clip(0), splits["high"] - splits["low"].clip(0) + 1
    most_codes = max(map(len, trees.cuts)) + 2
    low[span <= 0], span = most_codes, span.clip(1, most_codes)  # an empty interval
    sets, low[listed] = np.unique(splits["lookup"][listed], return_inverse=True)
    fields = splits["column"], low, span * ~listed, children - at
    largest = max(most_codes, *(field.max(initial=0) for field in fields))
    size = np.uint16 if largest < 2**16 else np.uint32

    nodes = np.zeros(len(places), dtype=[(name, size) for name in _FIELDS])
    nodes["span"] = most_codes
    for name, field in zip(_FIELDS, fields, strict=True):
        nodes[name][at] = field
    values = np.empty(trees.values.shape)
    values[:, places] = trees.values
    return PackedTrees(nodes, sets, values)
