"""Interventional values of symmetric trees, from every coalition of each tree's few players.

Rows that a tree cannot tell apart in any mix are one *kind*. Under a coalition, a split lies with
the row, lies with the background, or *straddles* the two. All that a side passes on is the bits of
its own splits and its classes in the straddling ones. Kinds that agree in those are one *group*,
and the tree is asked once for each pair of a row's group and a background's.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.numbering import make_room, number
from xai_desktop.engine.trees.kernels.symmetric import find_hashes


@kernel
def summarise_background(
    tables: Array, players: Array, first: int, codes: Array, work: Array, summary: Array
) -> tuple[int, int]:
    """Lists the groups under each coalition, for as many trees from `first` on as surely fit.

    Returns the tree that it stopped at, and the number of coalitions.
    """
    size, game, sizes, ids = 0, 0, work.sizes, work.ids
    for tree in range(first, len(tables.starts) - 1):
        slots, levels, reads = _lay_out(tables, players, tree, work)
        count = _sort_rows(tables, levels, reads, codes, work)
        if size + (count << slots) > len(summary.rows):
            return tree, game
        for at in range(count):
            sizes[at] = 0
        for at in work.row_kinds:
            sizes[at] += 1
        for side in range((1 << slots) - 1, -1, -1):
            own = _levels_within(levels, side)
            groups = _group(reads, side, own, count, work)
            rows, bits, weights = summary.rows[size:], summary.bits[size:], summary.counts[size:]
            for at in range(groups):
                kind = work.firsts[at]
                rows[at], bits[at], weights[at] = work.kind_rows[kind], work.leaves[kind] & own, 0
            for at in range(count):
                weights[ids[at]] += sizes[at]
            size, game = size + groups, game + 1
            summary.starts[game] = size
    return len(tables.starts) - 1, game


@kernel
def add_coalitions(
    tables: Array,
    players: Array,
    trees: tuple[int, int],
    codes: Array,
    work: Array,
    summary: Array,
    background: Array,
    values: Array,
    weights: Array,
    mixing: Array,
    sums: Array,
) -> float:
    """Adds to sums[player, 0, row]; with a longer second axis, to sums[player, player, row].

    weights[2**slots + coalition, entry] is what the coalition's worth counts for. An entry is a
    slot, or with that axis a pair of slots (0, 0), (1, 0), (1, 1), (2, 0), …
    Returns the empty coalition's worth. Worths are sums over the background, not yet means.
    """
    game, pairs, shares, worths = 0, sums.shape[1] > 1, mixing.shares, mixing.worths
    ids, kinds, ours, theirs = work.ids, work.row_kinds, mixing.ours, mixing.theirs
    base = 0.0
    for tree in range(trees[0], trees[1]):
        slots, levels, reads = _lay_out(tables, players, tree, work)
        count = _sort_rows(tables, levels, reads, codes, work)
        entries = slots * (slots + 1) >> 1 if pairs else slots
        for entry in range(entries):
            for at in range(count):
                shares[entry, at] = 0.0
        for coalition in range(1 << slots):
            own = _levels_within(levels, coalition)
            straddling = (1 << len(levels)) - 1 & ~own & ~_levels_within(levels, ~coalition)
            groups = _group(reads, coalition, own, count, work) if count > 1 else 1
            start, end, game = summary.starts[game], summary.starts[game + 1], game + 1
            for at in range(groups):
                kind = work.firsts[at] if count > 1 else 0
                mixing.rows[at], mixing.bits[at] = work.kind_rows[kind], work.leaves[kind] & own
            rows, bits = summary.rows[start:end], summary.bits[start:end]
            _add_up(reads, straddling, coalition, tables.addends, codes, mixing.rows[:groups], ours)
            _add_up(reads, straddling, ~coalition, tables.addends, background, rows, theirs)
            for group in range(groups):
                _reach(tables, levels, straddling, ours, group, theirs, bits, mixing)
                leaves = values[tables.leaves[tree] + mixing.bits[group] :]
                worths[group] = _weigh(leaves, mixing.reached, summary.counts[start:end])
            base += 0.0 if coalition else worths[0]
            for at in range(count - 1, 0, -1):  # no group's number is above that of its kinds
                worths[at] = worths[ids[at]]
            factors = weights[(1 << slots) + coalition]
            if count == 1:
                for entry in range(entries):
                    shares[entry, 0] += factors[entry] * worths[0]
                continue
            for entry in range(entries):
                share, factor = shares[entry], factors[entry]
                for at in range(count):
                    share[at] += factor * worths[at]
        entry = 0
        for slot in range(slots):
            for other in range(0 if pairs else slot, slot + 1):
                total = sums[work.players[slot], work.players[other] if pairs else 0]
                share, entry = shares[entry], entry + 1
                for row in range(len(total)):
                    total[row] += share[kinds[row]]
    return base


@part
def _lay_out(tables: Array, players: Array, tree: int, work: Array) -> tuple[int, Array, Array]:
    """Gives each of the tree's players a slot. Returns their number, its splits and their terms."""
    splits = tables.levels[tables.starts[tree] : tables.starts[tree + 1]]
    slots, count = 0, 0
    for at in range(len(splits)):
        level, split = work.levels[at], tables.splits[splits[at]]
        level.split, level.slots = splits[at], 0
        for term in tables.terms[split.first : split.end]:
            slot, read, count = 0, work.reads[count], count + 1
            work.players[slots] = players[term.column]
            while work.players[slot] != players[term.column]:
                slot += 1
            slots = max(slots, slot + 1)
            level.slots |= 1 << slot
            read.column, read.class_count, read.codes = term.column, term.class_count, term.codes
            read.slot, read.level = slot, at
    return slots, work.levels[: len(splits)], work.reads[:count]


@part
def _levels_within(levels: Array, side: int) -> int:
    within = 0
    for at in range(len(levels)):
        within |= (levels[at].slots & ~side == 0) << at
    return within


@part
def _sort_rows(tables: Array, levels: Array, reads: Array, codes: Array, work: Array) -> int:
    """Finds each row's kind, and each kind's first row, classes and leaf. Returns their number."""
    keys, rows, leaves, span = work.keys, work.kind_rows, work.leaves, np.int64(1)
    for row in range(len(keys)):
        keys[row] = 0
    for read in reads:
        classes, own, radix = tables.classes[read.codes :], codes[read.column], read.class_count
        span = make_room(keys, span, radix, work.table, work.ids, rows)
        for row in range(len(keys)):
            keys[row] = keys[row] * radix + classes[own[row]]
    count = number(keys, span, work.table, work.row_kinds, rows)
    keys = keys[:count]
    for at in range(count):
        keys[at] = leaves[at] = 0
    for place in range(len(reads)):
        read, kept = reads[place], work.classes[place]
        classes, addends = tables.classes[read.codes :], tables.addends[read.codes :]
        own, level = codes[read.column], read.level
        for at in range(count):
            code = own[rows[at]]
            kept[at] = classes[code]
            keys[at] += addends[code]
        if place + 1 < len(reads) and reads[place + 1].level == level:
            continue
        split = tables.splits[levels[level].split]
        if split.shift:
            find_hashes(tables.directory, tables.known, split, np.uint64(0), keys, keys)
        sides = tables.sides[split.sides :]
        for at in range(count):
            leaves[at] |= sides[keys[at]] << level
            keys[at] = 0
    return count


@part
def _group(reads: Array, side: int, own: int, count: int, work: Array) -> int:
    """Finds each kind's group and each group's first kind, for a side with the levels `own`."""
    keys, leaves, span = work.keys[:count], work.leaves, own + 1
    for at in range(count):
        keys[at] = leaves[at] & own
    for place in range(len(reads)):
        read = reads[place]
        if side >> read.slot & ~own >> read.level & 1:
            classes, radix = work.classes[place], read.class_count
            span = make_room(keys, span, radix, work.table, work.ids, work.firsts)
            for at in range(count):
                keys[at] = keys[at] * radix + classes[at]
    return number(keys, span, work.table, work.ids, work.firsts)


@part
def _add_up(
    reads: Array, levels: int, side: int, addends: Array, codes: Array, rows: Array, sums: Array
) -> None:
    """sums[level] is the side's part of the key of each of `levels`."""
    begun = 0
    for read in reads:
        if side >> read.slot & levels >> read.level & 1:
            own, keys, column = addends[read.codes :], sums[read.level], codes[read.column]
            kept = np.uint64(begun >> read.level & 1)
            for at in range(len(rows)):
                keys[at] = kept * keys[at] + own[column[rows[at]]]
            begun |= 1 << read.level


@part
def _reach(
    tables: Array,
    levels: Array,
    straddling: int,
    ours: Array,
    group: int,
    theirs: Array,
    bits: Array,
    mixing: Array,
) -> None:
    """The leaves that one group reaches with each of the background's, but for its own bits."""
    reached = mixing.reached
    for at in range(len(bits)):
        reached[at] = bits[at]
    for level in range(len(levels)):
        if straddling >> level & 1:
            split, keys = tables.splits[levels[level].split], theirs[level, : len(bits)]
            offset = ours[level, group]
            if split.shift:
                find_hashes(tables.directory, tables.known, split, offset, keys, mixing.places)
                keys, offset = mixing.places[: len(bits)], np.uint64(0)
            sides = tables.sides[split.sides + offset :]
            for at in range(len(bits)):
                reached[at] |= sides[keys[at]] << level


@part
def _weigh(values: Array, leaves: Array, counts: Array) -> float:
    total = 0.0
    for at in range(len(counts)):
        total += counts[at] * values[leaves[at]]
    return total
