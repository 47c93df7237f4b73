"""A table for each leaf that stands for the whole background, however many rows that has.

Sets of a path's d players are bit masks of their slots. counts[U] is the number of background rows
that meet the path's splits on all of U. For a row that fails the players F, the coalition that
leaves out just U is worth counts[U] if U ⊇ F, and nothing otherwise. A Shapley value is a sum over
coalitions whose weights depend on their size and on whether they leave the player out. So, for
suitable weights k and up to a term that all players share, player i gets

    −Σ k(|U|) · counts[U] over U ⊇ F ∪ {i},

which is one entry of a table of sums over supersets. The shared term makes the values add up.
A pair's interaction is made of four such sums.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import count_bits, is_inside

NO_TABLE = 2**32 - 1  # in place of its start


@kernel
def add_counts(
    nodes: Array,
    edges: Array,
    roots: Array,
    starts: Array,
    tests: Array,
    insiders: Array,
    sets: Array,
    levels: Array,
    counts: Array,
) -> None:
    """Adds to counts[starts[leaf] + U] the rows of sets[0, 0], which are levels[0, 0] in number.

    insiders[tests[node]] is the bit set of the rows inside a split. The rest of sets[3, depth] and
    of levels[depth, U] is scratch.
    """
    met, by_slot, common = sets[0], sets[1], sets[2]
    for root in roots:
        for at in range(root + 1, edges[root].end):
            edge = edges[at]
            marked, before, now = insiders[tests[edge.parent]], met[edge.earlier], met[edge.depth]
            flip = np.uint64(0) if nodes[edge.parent].inside == at else ~np.uint64(0)
            for word in range(len(now)):
                now[word] = before[word] & (marked[word] ^ flip)
            above, here = levels[edge.depth - 1], levels[edge.depth]
            size, bit = 1 << edge.slots, 1 << edge.slot
            if at == edge.parent + 1:
                _count_first_child(edges, at, met, by_slot, common, above, here)
            else:  # it has the rows of its parent that its sibling lacks
                known = size - 1 if edge.earlier else bit - 1
                for members in range(size):
                    if members & bit:
                        here[members] = above[members & known] - here[members]
            if starts[at] != NO_TABLE:
                total = counts[starts[at] :]
                for members in range(size):
                    total[members] += here[members]


@part
def _count_first_child(
    edges: Array, at: int, met: Array, by_slot: Array, common: Array, above: Array, here: Array
) -> None:
    """Only the sets with the edge's own slot differ from the parent's."""
    edge = step = edges[at]
    slots, bit, seen = np.int64(edge.slots), 1 << edge.slot, 0
    while step.depth:
        if not seen >> step.slot & 1:
            source, target = met[step.depth], by_slot[step.slot]
            for word in range(len(target)):
                target[word] = source[word]
        seen |= 1 << step.slot
        step = edges[step.parent]
    members, full = 0, (1 << slots) - 1
    while members <= full:
        # common[slot] holds the rows of the latest set whose lowest member is that slot.
        fewer = members & members - 1
        lowest, source = _lowest(members, slots), common[_lowest(fewer, slots)]
        if not members:
            source = met[0]
        target, added = common[lowest], by_slot[lowest if members else edge.slot]
        here[members], found = above[members], 0
        if above[members] and (not members or here[fewer | bit]):
            for word in range(len(target)):
                target[word] = both = source[word] & added[word]
                found += count_bits(both)
        here[members | bit] = found
        members = (members | bit) + 1 & ~bit


@part
def _lowest(members: int, slots: int) -> int:
    return count_bits(np.uint64((members & -members) - 1)) if members else slots


@kernel
def fill_sums(starts: Array, slots: Array, counts: Array, weights: Array, sums: Array) -> None:
    """Every leaf's table for single players. Its entry for no player is not needed as a sum, and
    holds the worth of the empty coalition."""
    for leaf in range(len(starts)):
        start, size = starts[leaf], 1 << slots[leaf]
        table = sums[start : start + size]
        _sum_supersets(counts[start:], weights[slots[leaf]], table)
        table[0] = counts[start + size - 1] / counts[start]


@part
def _sum_supersets(counts: Array, weights: Array, table: Array) -> None:
    for members in range(len(table)):
        table[members] = counts[members] * weights[count_bits(np.uint64(members))]
    bit = 1
    while bit < len(table):
        for start in range(0, len(table), 2 * bit):
            for members in range(start, start + bit):
                table[np.uint64(members)] += table[np.uint64(members + bit)]
        bit *= 2


@kernel
def add_row_from_tables(
    codes: Array,
    nodes: Array,
    lookups: Array,
    edges: Array,
    roots: Array,
    values: Array,
    starts: Array,
    sums: Array,
    fails: Array,
    players: Array,
    out: Array,
) -> None:
    """Adds one row's values to out[player]. Scratch: fails[depth], 0 at the top; players[slot]."""
    for root in roots:
        for at in range(np.uint64(root + 1), np.uint64(edges[root].end)):
            edge = edges[at]
            parent, depth = nodes[np.uint32(edge.parent)], np.uint32(edge.depth)
            code = codes[parent.column]
            inside = is_inside(parent.low, parent.high, parent.lookup, lookups, code)
            leaves = np.uint32(inside != (parent.inside == at))
            fails[depth] = failed = fails[np.uint32(depth - 1)] | leaves << np.uint32(edge.slot)
            players[np.uint32(edge.slot)] = edge.player
            if starts[at] == NO_TABLE:
                continue
            table, value, slots = sums[starts[at] :], values[at], np.uint64(edge.slots)
            shared = (failed == 0) - table[0]
            for slot in range(slots):
                shared += table[failed | np.uint64(1) << slot]
            shared /= slots
            for slot in range(slots):
                out[players[slot]] += value * (shared - table[failed | np.uint64(1) << slot])


@kernel
def add_rows_from_tables(
    codes: Array,
    nodes: Array,
    lookups: Array,
    edges: Array,
    roots: Array,
    values: Array,
    starts: Array,
    sums: Array,
    counts: Array,
    pair_weights: Array,
    pairs: int,
    fails: Array,
    players: Array,
    numbers: Array,
    scratch: Array,
    out: Array,
) -> None:
    """Adds to out[player, row], or if `pairs` is the number of players, to out[i·pairs + j, row].

    `numbers` counts from 0, one for each row.
    """
    rows, answers, shared = len(numbers), scratch[3], scratch[4]
    for root in roots:
        for at in range(root + 1, edges[root].end):
            edge = edges[at]
            parent, failed = nodes[edge.parent], fails[edge.depth]
            bit, wanted = np.uint32(1 << edge.slot), parent.inside == at
            _follow(
                parent, wanted, lookups, codes[parent.column], bit, fails[edge.depth - 1], failed
            )
            players[edge.slot] = edge.player
            value, slots, size = values[at], np.int64(edge.slots), 1 << edge.slots
            if starts[at] == NO_TABLE or value == 0:
                continue
            # Solved for every pattern or for every row, whichever are fewer.
            patterns, places = (numbers[:size], failed) if size < rows else (failed, numbers)
            if pairs:
                for left_out in range(3):
                    weights = pair_weights[left_out, slots]
                    _sum_supersets(counts[starts[at] :], weights, scratch[left_out, :size])
                for slot in range(slots):
                    for other in range(slot):
                        _pair(scratch, patterns, np.uint64(1 << slot), np.uint64(1 << other))
                        _add(value, answers, places, out[players[slot] * pairs + players[other]])
                continue
            table = sums[starts[at] :]
            for each in range(len(patterns)):
                shared[each] = (patterns[each] == 0) - table[0]
            for slot in range(slots):
                for each in range(len(patterns)):
                    shared[each] += table[np.uint32(patterns[each] | 1 << slot)]
            for slot in range(slots):
                for each in range(len(patterns)):
                    answers[each] = (
                        shared[each] / slots - table[np.uint32(patterns[each] | 1 << slot)]
                    )
                _add(value, answers, places, out[players[slot]])


@part
def _follow(
    split: Array, wanted: bool, lookups: Array, codes: Array, bit: int, before: Array, failed: Array
) -> None:
    low, high, lookup = split.low, split.high, split.lookup
    for row in range(len(failed)):
        stays = is_inside(low, high, lookup, lookups, codes[row]) == wanted
        failed[row] = before[row] | (np.uint32(0) if stays else bit)


@part
def _pair(scratch: Array, patterns: Array, first: int, second: int) -> None:
    none, one, both, answers = scratch[0], scratch[1], scratch[2], scratch[3]
    for each in range(len(patterns)):
        failed = patterns[each]
        either = one[failed | first] + one[failed | second]
        answers[each] = none[failed] - either + both[failed | first | second]


@part
def _add(value: float, answers: Array, places: Array, total: Array) -> None:
    for row in range(len(total)):
        total[row] += value * answers[places[row]]
