"""The sum of the leaves that each row reaches."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import is_inside

_SWEPT_NODES = 1000  # up to here, testing every node for every row beats following each row
_STEPS = 4  # between two looks for the rows that have arrived


@kernel
def add_leaves(
    codes: Array,
    short_codes: Array,
    nodes: Array,
    lookups: Array,
    starts: Array,
    outputs: Array,
    values: Array,
    places: Array,
    scratch: Array,
    sums: Array,
) -> None:
    """Adds to sums[output, row]. `short_codes` are the codes in 16 bits, or empty if too large."""
    for tree in range(len(outputs)):
        root, end = starts[tree], starts[tree + 1]
        swept = len(short_codes) > 0 and end - root <= min(_SWEPT_NODES, 8 * len(places))
        if swept:
            _sweep(short_codes, nodes, lookups, root, end, places)
        else:
            _descend(codes, nodes, lookups, root, scratch)
        for offset in range(len(values)):
            total, leaves, reached = sums[outputs[tree] + offset], values[offset], scratch[0]
            if swept:
                leaves = leaves[root:]
                for row in range(len(total)):
                    total[row] += leaves[places[row]]
            else:
                for row in range(len(total)):
                    total[row] += leaves[reached[row]]


@part
def _sweep(codes: Array, nodes: Array, lookups: Array, root: int, end: int, places: Array) -> None:
    """Leaves each row's leaf, counted from the root, in `places`. All of it fits 16-bit lanes."""
    for row in range(len(places)):
        places[row] = 0
    for at in range(root, end):
        node = nodes[at]
        if not node.inside:
            continue
        low, high, row_codes = np.int16(node.low), np.int16(node.high), codes[node.column]
        here, table = np.uint16(at - root), lookups[node.lookup :]
        inside, outside = np.uint16(node.inside - at), np.uint16(node.outside - at)
        if node.lookup:
            for row in range(len(places)):
                step = inside if table[np.uint16(row_codes[row])] else outside
                places[row] += step * (places[row] == here)
        else:
            _advance(row_codes, low, high, here, inside, outside, places)


@part
def _advance(
    codes: Array, low: int, high: int, here: int, inside: int, outside: int, places: Array
) -> None:
    """Compiled apart, because only its arguments' types keep the lanes at 16 bits."""
    for row in range(len(places)):
        step = inside if (low <= codes[row]) & (codes[row] <= high) else outside
        places[row] += step * (places[row] == here)


@part
def _descend(codes: Array, nodes: Array, lookups: Array, root: int, scratch: Array) -> None:
    """Leaves each row's leaf in scratch[0]. Rows step together, so their waits for memory overlap.

    Finished rows are dropped in a loop of their own: a store whose address waits for a node would
    hold up every load behind it.
    """
    reached, movers, places, moving = scratch[0], scratch[1], scratch[2], scratch[3]
    count = len(reached)
    for row in range(count):
        movers[row], places[row] = row, root
    while count:
        for _ in range(_STEPS):
            for at in range(count):
                place = places[at]
                node = nodes[place]
                code, inside, outside = codes[node.column, movers[at]], node.inside, node.outside
                went_inside = is_inside(node.low, node.high, node.lookup, lookups, code)
                child = outside ^ (inside ^ outside) * np.uint32(went_inside)
                places[at], moving[at] = max(child, place), inside != 0  # a leaf's children are 0
        for at in range(count):
            reached[movers[at]] = places[at]
        kept = np.uint64(0)
        for at in range(count):
            movers[kept], places[kept] = movers[at], places[at]
            kept += moving[at]
        count = len(movers[:kept])
