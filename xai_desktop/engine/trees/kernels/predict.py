"""The sum of the leaves that each row reaches."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import is_inside

_SWEPT_NODES = 80  # up to here, testing every node for every row beats following each row


@kernel
def add_leaves(
    codes: Array,
    nodes: Array,
    lookups: Array,
    starts: Array,
    outputs: Array,
    values: Array,
    places: Array,
    moving: Array,
    sums: Array,
) -> None:
    """Adds to sums[output, row]. `places` and `moving` are scratch, one for each row."""
    for tree in range(len(outputs)):
        root, end = starts[tree], starts[tree + 1]
        for row in range(len(places)):
            places[row] = root
        if end - root <= _SWEPT_NODES:
            _sweep(codes, nodes, lookups, root, end, places)
        else:
            _descend(codes, nodes, lookups, places, moving)
        for offset in range(len(values)):
            leaves, total = values[offset], sums[outputs[tree] + offset]
            for row in range(len(places)):
                total[row] += leaves[places[row]]


@part
def _sweep(codes: Array, nodes: Array, lookups: Array, root: int, end: int, places: Array) -> None:
    for at in range(root, end):
        node = nodes[at]
        inside, outside = node.inside, node.outside
        if inside:
            low, high, lookup, own = node.low, node.high, node.lookup, codes[node.column]
            here = np.uint32(at)
            for row in range(len(places)):
                child = inside if is_inside(low, high, lookup, lookups, own[row]) else outside
                place = places[row]
                places[row] = child if place == here else place


@part
def _descend(codes: Array, nodes: Array, lookups: Array, places: Array, moving: Array) -> None:
    """All rows step down together, so that their waits for memory overlap."""
    count = len(places)
    for row in range(count):
        moving[row] = row
    while count:
        kept = 0
        for at in range(count):
            mover = moving[at]
            node = nodes[places[mover]]
            code = codes[node.column, mover]
            went_inside = is_inside(node.low, node.high, node.lookup, lookups, code)
            child = np.uint32(node.outside + went_inside * (np.int64(node.inside) - node.outside))
            places[mover] = child
            moving[np.uint32(kept)] = mover
            kept += nodes[child].inside != 0
        count = kept
