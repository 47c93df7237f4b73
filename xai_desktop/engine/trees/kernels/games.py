"""One leaf's game, solved for each distinct pattern of the rows into work.table[entry, group].

An entry is a slot, or a pair of slots (1, 0), (2, 0), (2, 1), … A row that fails the players F,
mixed with a background row that fails G, reaches the leaf when the coalition holds all of G and
none of F. With w(a, b) = a!·b! / (a + b + 1)!, a player of G gets w(|G| − 1, |F|) and one of F gets
−w(|G|, |F| − 1). For a pair, each of the two lowers its own side's count in the same way.
`background.betas[a + 2, b + 2]` is w(a, b), and 0 for negative arguments.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, part


@part
def _clear(table: Array, entries: int, count: int) -> None:
    for entry in range(entries):
        for group in range(count):
            table[entry, group] = 0.0


@part
def _meet(background: Array, kind: int, count: int, slots: int, work: Array) -> int:
    """Lists G in work.members and returns |G|; work.live is its weight where F avoids it."""
    size, live, weight = 0, work.live, background.totals[kind]
    for slot in range(slots):
        work.members[size] = slot
        size += background.side.patterns[slot >> 6, kind] >> np.uint64(slot & 63) & np.uint64(1) > 0
    for group in range(count):
        live[group] = weight
    for member in range(size):
        failed = work.failed[work.members[member]]
        for group in range(count):
            live[group] *= 1 - failed[group]
    return size


@part
def interventional_singles(
    background: Array, kinds: int, count: int, slots: int, work: Array
) -> None:
    table, live, sizes = work.table, work.live, work.sizes
    losses = table[slots]
    _clear(table, slots + 1, count)
    for kind in range(kinds):
        size = _meet(background, kind, count, slots, work)
        to_gain, to_lose = background.betas[size + 1, 2:], background.betas[size + 2, 1:]
        for group in range(count):
            losses[group] += live[group] * to_lose[sizes[group]]
            live[group] *= to_gain[sizes[group]]
        for member in range(size):
            total = table[work.members[member]]
            for group in range(count):
                total[group] += live[group]
    for slot in range(slots):
        total, failed = table[slot], work.failed[slot]
        for group in range(count):
            total[group] -= failed[group] * losses[group]


@part
def interventional_pairs(
    background: Array, kinds: int, count: int, slots: int, work: Array
) -> None:
    table, live, sizes, betas = work.table, work.live, work.sizes, background.betas
    entries = slots * (slots - 1) >> 1
    across, neither, mixed = table[entries:], table[entries + slots], table[entries + slots + 1]
    _clear(table, entries + slots + 1, count)
    for kind in range(kinds):
        size = _meet(background, kind, count, slots, work)
        both_in, one_in, none_in = betas[size, 2:], betas[size + 1, 1:], betas[size + 2]
        for group in range(count):
            neither[group] += live[group] * none_in[sizes[group]]
            mixed[group] = live[group] * one_in[sizes[group]]
            live[group] *= both_in[sizes[group]]
        for member in range(size):
            slot = work.members[member]
            total = across[slot]
            for group in range(count):
                total[group] += mixed[group]
            for earlier in range(member):
                total = table[(slot * (slot - 1) >> 1) + work.members[earlier]]
                for group in range(count):
                    total[group] += live[group]
    for slot in range(slots):
        for other in range(slot):
            total = table[(slot * (slot - 1) >> 1) + other]
            first, second = work.failed[slot], work.failed[other]
            with_first, with_second = across[slot], across[other]
            for group in range(count):
                total[group] += first[group] * (second[group] * neither[group] - with_second[group])
                total[group] -= second[group] * with_first[group]


@part
def path_pairs(edges: Array, leaf: int, rule: Array, count: int, work: Array) -> None:
    """The integral of `quadrature`, with (s − z) / f for both players of the pair."""
    table, product, shares = work.table, work.live, work.shares
    edge = edges[leaf]
    slots = np.int64(edge.slots)
    for slot in range(slots):
        shares[slot] = 1.0
    while edge.depth:
        shares[edge.slot] *= edge.share
        edge = edges[edge.parent]
    entries = slots * (slots - 1) >> 1
    ratios = table[entries:]
    _clear(table, entries, count)
    for at in range(rule.shape[1]):
        point = rule[0, at]
        for group in range(count):
            product[group] = rule[1, at]
        for slot in range(slots):
            failed, ratio, leaves = work.failed[slot], ratios[slot], (1 - point) * shares[slot]
            leaving, staying = -1 / (1 - point), (1 - shares[slot]) / (point + leaves)
            for group in range(count):
                product[group] *= leaves + point * (1 - failed[group])
                ratio[group] = leaving if failed[group] else staying
        for slot in range(slots):
            for other in range(slot):
                total = table[(slot * (slot - 1) >> 1) + other]
                first, second = ratios[slot], ratios[other]
                for group in range(count):
                    total[group] += product[group] * first[group] * second[group]
