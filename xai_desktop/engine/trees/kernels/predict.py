"""The sum of the leaves that each row reaches."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part

_STEPS = 4  # between two looks for the rows that have arrived
_FETCHING_ROWS = 48  # from here on, they reach most of a large tree


@kernel
def add_leaves(
    codes: Array,
    short_codes: Array,
    packed: Array,
    lookups: Array,
    starts: Array,
    outputs: Array,
    places: Array,
    scratch: Array,
    sums: Array,
) -> float:
    """Adds to sums[output, row], tree after tree, so that a row's sum is the same in any batch.

    codes[row, column] are also given as short_codes[column, row], or empty if too large for 16
    bits. The result means nothing: it keeps the compiler from dropping `_fetch`.
    """
    rows, end, shift, fetched = len(codes), 0, 0, 0.0
    most_swept = rows if len(short_codes) else 0  # each split has a cost that its rows must repay
    while 1 << shift < rows:
        shift += 1
    together = max((scratch.shape[1] - 4) >> shift, 1)
    while end < len(outputs):
        first, whole = end, _is_swept_whole(packed, starts, end, most_swept)
        while end < min(len(outputs), first + (len(places) if whole else together)):
            if _is_swept_whole(packed, starts, end, most_swept) != whole:
                break
            end += 1
        if not whole and rows >= _FETCHING_ROWS:
            fetched += _fetch(packed, starts[first], starts[end])
        for tree in range(first, end):
            root, member = starts[tree], tree - first
            count = min(packed.crowns[tree], most_swept if whole else most_swept >> 4)
            splits, found = packed.splits[(root - tree) >> 1 :][:count], places[member * whole]
            _sweep(short_codes, packed, lookups, root, splits, found)
            movers, nodes = scratch[1, member * rows :], scratch[2, member * rows :]
            for row in range(0 if whole else rows):
                movers[row], nodes[row] = (member << shift) + row, root + found[row]
        if not whole:
            _descend(codes, packed, lookups, (end - first) * rows, shift, scratch)
        elif end - first == 4 and len(sums) == 1:
            _add_four(packed.values[0], starts[first:end], places, sums[0])
            continue
        for member in range(end - first):
            for offset in range(len(packed.values)):
                total, leaves = sums[outputs[first + member] + offset], packed.values[offset]
                if whole:
                    leaves = leaves[starts[first + member] :]
                    for row in range(rows):
                        total[row] += leaves[places[member, row]]
                else:
                    reached = scratch[0, member << shift :]
                    for row in range(rows):
                        total[row] += leaves[reached[row]]
    return fetched


@part
def _is_swept_whole(packed: Array, starts: Array, tree: int, most: int) -> bool:
    return (starts[tree + 1] - starts[tree]) >> 1 <= min(packed.crowns[tree], most)


@part
def _add_four(values: Array, roots: Array, places: Array, total: Array) -> None:
    """For small trees, adding up costs more than finding the leaves."""
    a, b, c, d = values[roots[0] :], values[roots[1] :], values[roots[2] :], values[roots[3] :]
    for row in range(len(total)):
        half = total[row] + a[places[0, row]] + b[places[1, row]]
        total[row] = half + c[places[2, row]] + d[places[3, row]]


@part
def _sweep(
    codes: Array, packed: Array, lookups: Array, root: int, splits: Array, places: Array
) -> None:
    """Takes the rows past `splits`, to `places` that count from the root and fit 16-bit lanes."""
    for row in range(len(places)):
        places[row] = 0
    for at in splits:
        node = packed.nodes[root + at]
        row_codes, here, step = codes[node.column], np.uint16(at), np.uint16(node.step)
        if node.span:
            _advance(row_codes, np.uint16(node.low), np.uint16(node.span), here, step, places)
        else:
            table = lookups[packed.sets[node.low] :]
            for row in range(len(places)):
                places[row] += (step + (table[row_codes[row]] == 0)) * (places[row] == here)


@part
def _advance(codes: Array, low: int, span: int, here: int, step: int, places: Array) -> None:
    """Compiled apart, because only its arguments' types keep the lanes at 16 bits."""
    inside, outside = np.uint16(here + step), np.uint16(here + step + 1)
    for row in range(len(places)):
        child = inside if np.uint16(codes[row] - low) < span else outside
        places[row] = child if places[row] == here else places[row]


@part
def _fetch(packed: Array, start: int, end: int) -> float:
    """Memory that is read in order comes many times faster than when rows ask for it."""
    total = 0.0
    for at in range(np.uint64(start), np.uint64(end), np.uint64(8)):
        total += packed.nodes[at].step + packed.values[0, at]
    return total


@part
def _descend(
    codes: Array, packed: Array, lookups: Array, count: int, shift: int, scratch: Array
) -> None:
    """Takes `count` movers from their places to their leaves, which go to scratch[0, mover].

    A mover is (tree << shift) + row.

    Four rows step together, so their waits for memory overlap. Finished rows are dropped in a loop
    of their own: a store whose address waits for a node would hold up every load behind it.
    """
    reached, movers, places, moving = scratch[0], scratch[1], scratch[2], scratch[3]
    nodes, row = packed.nodes, np.uint64((1 << shift) - 1)
    while count:
        for at in range(count, count + 3):
            movers[at], places[at] = movers[0], places[0]
        _take_steps(codes, packed, lookups, row, movers, places, count)
        for at in range(count):
            reached[movers[at]], moving[at] = places[at], nodes[places[at]].step != 0
        kept = np.uint64(0)
        for at in range(count):
            movers[kept], places[kept] = movers[at], places[at]
            kept += moving[at]
        count = len(movers[:kept])


@part
def _take_steps(
    codes: Array,
    packed: Array,
    lookups: Array,
    row: Array,
    movers: Array,
    places: Array,
    count: int,
) -> None:
    nodes, sets = packed.nodes, packed.sets
    for at in range(np.uint64(0), np.uint64(count), np.uint64(4)):
        i, j, k, m = at, at + np.uint64(1), at + np.uint64(2), at + np.uint64(3)
        a, b = codes[movers[i] & row], codes[movers[j] & row]
        c, d = codes[movers[k] & row], codes[movers[m] & row]
        p, q = np.uint64(places[i]), np.uint64(places[j])
        r, s = np.uint64(places[k]), np.uint64(places[m])
        if len(sets):
            for _ in range(_STEPS):
                p, q = _by_set(nodes, sets, lookups, a, p), _by_set(nodes, sets, lookups, b, q)
                r, s = _by_set(nodes, sets, lookups, c, r), _by_set(nodes, sets, lookups, d, s)
        else:
            for _ in range(_STEPS):
                p, q = _by_interval(nodes, a, p), _by_interval(nodes, b, q)
                r, s = _by_interval(nodes, c, r), _by_interval(nodes, d, s)
        places[i], places[j], places[k], places[m] = p, q, r, s


@part
def _by_interval(nodes: Array, codes: Array, place: Array) -> Array:
    node = nodes[place]
    beyond = np.uint32(codes[node.column] - node.low) >= node.span  # a lower code wraps around
    return place + node.step + np.uint64(beyond)


@part
def _by_set(nodes: Array, sets: Array, lookups: Array, codes: Array, place: Array) -> Array:
    node = nodes[place]
    if node.span:
        return _by_interval(nodes, codes, place)
    return place + node.step + np.uint64(lookups[sets[node.low] + codes[node.column]] == 0)
