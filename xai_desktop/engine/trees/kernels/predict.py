"""The sum of the leaves that each row reaches."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part

_SWEPT_NODES = 800  # up to here, testing every node for every row beats following each row
_STEPS = 4  # between two looks for the rows that have arrived
_FETCHING_ROWS = 48  # from here on, they reach most of a large tree


@kernel
def add_leaves(
    codes: Array,
    short_codes: Array,
    nodes: Array,
    lookups: Array,
    starts: Array,
    outputs: Array,
    values: Array,
    packed: Array,
    places: Array,
    scratch: Array,
    sums: Array,
) -> float:
    """Adds to sums[output, row], tree after tree, so that a row's sum is the same in any batch.

    codes[row, column] are also given as short_codes[column, row], or empty if too large for 16
    bits. The result means nothing: it keeps the compiler from dropping `_fetch`.
    """
    rows, tree, fetched = len(places), 0, 0.0
    most_swept = min(_SWEPT_NODES, 2 * rows) if len(short_codes) else 0
    shift = 0
    while 1 << shift < rows:
        shift += 1
    most_together = max((scratch.shape[1] - 4) >> shift, 1)
    while tree < len(outputs):
        first, root = tree, starts[tree]
        tree += 1
        if starts[tree] - root <= most_swept:
            _sweep(short_codes, nodes, lookups, root, starts[tree], places)
            for offset in range(len(values)):
                total, leaves = sums[outputs[first] + offset], values[offset, root:]
                for row in range(rows):
                    total[row] += leaves[places[row]]
            continue
        while tree < min(len(outputs), first + most_together):
            if starts[tree + 1] - starts[tree] <= most_swept:
                break
            tree += 1
        if rows >= _FETCHING_ROWS:
            fetched += _fetch(packed, root, starts[tree])
        _descend(codes, packed, lookups, starts[first:tree], shift, scratch)
        for member in range(tree - first):
            reached = scratch[0, member << shift :]
            for offset in range(len(values)):
                total, leaves = sums[outputs[first + member] + offset], packed.values[offset]
                for row in range(rows):
                    total[row] += leaves[reached[row]]
    return fetched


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
def _fetch(packed: Array, start: int, end: int) -> float:
    """Memory that is read in order comes many times faster than when rows ask for it."""
    total = 0.0
    for at in range(np.uint64(start), np.uint64(end), np.uint64(8)):
        total += packed.nodes[at].step + packed.values[0, at]
    return total


@part
def _descend(
    codes: Array, packed: Array, lookups: Array, roots: Array, shift: int, scratch: Array
) -> None:
    """Leaves each row's leaf in scratch[0, (tree << shift) + row].

    Four rows step together, so their waits for memory overlap. Finished rows are dropped in a loop
    of their own: a store whose address waits for a node would hold up every load behind it.
    """
    reached, movers, places, moving = scratch[0], scratch[1], scratch[2], scratch[3]
    nodes, count, row = packed.nodes, 0, np.uint64((1 << shift) - 1)
    for tree in range(len(roots)):
        own_movers, own_places = movers[count:], places[count:]
        for at in range(len(codes)):
            own_movers[at], own_places[at] = (tree << shift) + at, roots[tree]
        count += len(codes)
    rounds = 2  # few rows arrive in the first
    while count:
        for at in range(count, count + 3):
            movers[at], places[at] = movers[0], places[0]
        for _ in range(rounds):
            _take_steps(codes, packed, lookups, row, movers, places, count)
        rounds = 1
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
