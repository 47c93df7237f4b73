"""Interventional values and interactions, from the patterns in which rows fail a leaf's path.

A row's pattern at a leaf is the set of players on which it leaves the path: one bit for each
player's slot, in as many 64-bit words as the longest path needs. Rows with one pattern share one
answer, and so do background rows, which makes the cost rows + background, not their product.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.games import (
    interventional_pairs,
    interventional_singles,
    path_pairs,
)
from xai_desktop.engine.trees.kernels.splits import is_inside

GROUPED_SLOTS = 16  # longer patterns seldom repeat


@kernel
def add_leaf_games(
    codes: Array,
    nodes: Array,
    lookups: Array,
    edges: Array,
    roots: Array,
    values: Array,
    rows: Array,
    background: Array,
    rule: Array,
    pairs: Array,
    work: Array,
    out: Array,
) -> None:
    """Adds to out[player, row], or if `pairs` is the number of players, to out[i·pairs + j, row].

    One of `background` and `rule` is None. numba compiles only the branches that remain.
    """
    for root in roots:
        at, end = root + 1, edges[root].end
        while at < end:
            edge = edges[at]
            parent = nodes[edge.parent]
            wanted = parent.inside == at
            common = _follow_rows(edge, parent, wanted, lookups, codes, rows.fails)
            if background is not None:  # noqa: SIM102
                if not _follow_background(edge, parent, wanted, lookups, common, background):
                    at = edge.end
                    continue
            work.players[edge.slot] = edge.player
            if not nodes[at].inside and values[at] != 0:
                slots = np.int64(edge.slots)
                count = _group(rows, edge.depth, codes.shape[1], slots, work.seen)
                _unpack(rows.patterns, count, slots, work.failed, work.sizes)
                if background is not None:
                    kinds = _group_background(background, edge.depth, slots, work.seen)
                    if pairs is None:
                        interventional_singles(background, kinds, count, slots, work)
                    else:
                        interventional_pairs(background, kinds, count, slots, work)
                if rule is not None:
                    path_pairs(edges, at, rule, count, work)
                _hand_out(values[at], slots, pairs, work.players, work.table, rows.groups, out)
            at += 1


@part
def _follow_rows(
    edge: Array, parent: Array, wanted: bool, lookups: Array, codes: Array, fails: Array
) -> Array:
    """Fills fails[depth, word, row]. Returns the bits of the edge's word that all rows have."""
    low, high, lookup, row_codes = parent.low, parent.high, parent.lookup, codes[parent.column]
    common = nothing = np.uint64(0)
    for word in range(fails.shape[1]):
        before, now = fails[edge.depth - 1, word], fails[edge.depth, word]
        bit = np.uint64(word == edge.slot >> 6) << np.uint64(edge.slot & 63)
        shared = ~nothing
        for row in range(len(now)):
            stays = is_inside(low, high, lookup, lookups, row_codes[row]) == wanted
            pattern = before[row] | (nothing if stays else bit)
            now[row] = pattern
            shared &= pattern
        if bit:
            common = shared
    return common


@part
def _follow_background(
    edge: Array, parent: Array, wanted: bool, lookups: Array, common: Array, background: Array
) -> int:
    """Keeps the background rows that can still get here mixed with a row. Returns their count."""
    low, high, lookup = parent.low, parent.high, parent.lookup
    row_codes, depth, fails = background.codes[parent.column], edge.depth, background.side.fails
    word, shift = edge.slot >> 6, np.uint64(edge.slot & 63)
    before, now = fails[depth - 1, word], fails[depth, word]
    members, kept, sources = (
        background.alive[depth - 1],
        background.alive[depth],
        background.sources,
    )
    count = np.uint64(0)
    for at in range(background.counts[depth - 1]):
        member = members[at]
        leaves = is_inside(low, high, lookup, lookups, row_codes[member]) != wanted
        pattern = before[at] | np.uint64(leaves) << shift
        now[count], kept[count], sources[count] = pattern, member, at
        count += np.uint64(pattern & common == 0)
    for other in range(fails.shape[1]):
        if other != word:
            for place in range(count):
                fails[depth, other, place] = fails[depth - 1, other, sources[place]]
    background.counts[depth] = count
    return background.counts[depth]


@part
def _group(side: Array, depth: int, count: int, slots: int, seen: Array) -> int:
    """Fills side.patterns[word, group] and side.groups[row]. Returns the number of groups."""
    fails, patterns, groups = side.fails[depth], side.patterns, side.groups
    if slots > GROUPED_SLOTS:
        for row in range(count):
            groups[row] = row
            for word in range(len(fails)):
                patterns[word, row] = fails[word, row]
        return count
    found, first, distinct = 0, fails[0], patterns[0]
    for row in range(count):
        pattern = first[row]
        if not seen[pattern]:
            distinct[found] = pattern
            found += 1
            seen[pattern] = found
        groups[row] = seen[pattern] - 1
    for group in range(found):
        seen[distinct[group]] = 0
    return found


@part
def _group_background(background: Array, depth: int, slots: int, seen: Array) -> int:
    count, members = background.counts[depth], background.alive[depth]
    found = _group(background.side, depth, count, slots, seen)
    totals, groups = background.totals, background.side.groups
    for group in range(found):
        totals[group] = 0.0
    for at in range(count):
        totals[groups[at]] += background.weights[members[at]]
    return found


@part
def _unpack(patterns: Array, count: int, slots: int, failed: Array, sizes: Array) -> None:
    for group in range(count):
        sizes[group] = 0
    for slot in range(slots):
        words, bit = patterns[slot >> 6], np.uint64(1) << np.uint64(slot & 63)
        slot_fails = failed[slot]
        for group in range(count):
            fails = words[group] & bit != 0
            slot_fails[group] = fails
            sizes[group] += fails


@part
def _hand_out(
    value: float, slots: int, pairs: Array, players: Array, table: Array, groups: Array, out: Array
) -> None:
    entry = 0
    for slot in range(slots):
        for other in range(1 if pairs is None else slot):
            target = players[slot] if pairs is None else players[slot] * pairs + players[other]
            answers, total = table[entry], out[target]
            for row in range(len(total)):
                total[row] += value * answers[groups[row]]
            entry += 1
