"""Interventional values for one row, with the background held as bit sets.

Background rows travel down with the row. Where some part from it, on a player that is still free,
they go on twice: the row's way, if the coalition holds that player, and their own way, if it does
not. A leaf pays the players of both kinds as `games` describes.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import count_bits, is_inside

_FREE, _HELD, LEFT_OUT = 0, 1, 2
_DONE = -1  # in place of a node: the end of the branch that settled a player

BRANCH = np.dtype(
    [(name, np.int32) for name in ("node", "depth", "held", "left_out", "player", "role")]
)


@kernel
def mark_insiders(codes: Array, nodes: Array, lookups: Array, insiders: Array) -> None:
    """Sets a bit of insiders[node] for each background row that is inside the node's set."""
    for at in range(len(nodes)):
        node = nodes[at]
        low, high, lookup = node.low, node.high, node.lookup
        for word in range(insiders.shape[1] if node.inside else 0):
            row_codes, bits = codes[node.column, 64 * word : 64 * word + 64], np.uint64(0)
            for row in range(len(row_codes)):
                bits |= np.uint64(
                    is_inside(low, high, lookup, lookups, row_codes[row])
                ) << np.uint64(row)
            insiders[at, word] = bits


@kernel
def add_row_values(
    codes: Array,
    nodes: Array,
    lookups: Array,
    players: Array,
    roots: Array,
    values: Array,
    insiders: Array,
    betas: Array,
    sets: Array,
    stack: Array,
    roles: Array,
    out: Array,
) -> tuple[float, float]:
    """Adds to out[player] the sum over the background, whose rows are the bits of sets[1].

    sets[2·depth] holds the rows that came to that depth with the row, and the next those that
    parted from it. `roles` comes in free, but for players that always take the background's values.
    `stack` is scratch, of BRANCH. Returns what a player would gain who was held at every leaf, and
    what one would lose who was left out at every leaf.
    """
    all_gains = all_losses = 0.0
    for root in roots:
        gains = losses = 0.0  # running totals: a branch is paid what they grow by during it
        top = _push(stack, 0, root, 0, 0, 0, 0, _FREE)
        while top:
            branch = stack[top - 1]
            at, depth, held, left_out = branch.node, branch.depth, branch.held, branch.left_out
            if branch.role != _FREE:
                total = gains if branch.role == _HELD else -losses
                out[branch.player] += total if at == _DONE else -total
                roles[branch.player] = _FREE if at == _DONE else branch.role
                branch.node = _DONE
            top -= branch.role == _FREE or at == _DONE
            if at == _DONE:
                continue
            rows, together = 2 * depth + 1, True
            while together and nodes[at].inside:
                node = nodes[at]
                inside = is_inside(node.low, node.high, node.lookup, lookups, codes[node.column])
                row_side, other = (
                    (node.inside, node.outside) if inside else (node.outside, node.inside)
                )
                player = players[node.column]
                if roles[player] != _HELD:
                    depth += 1
                    together, parted = _divide(sets, rows, 2 * depth, insiders, at, inside)
                    rows = 2 * depth
                    if parted and roles[player] == _FREE:
                        top = _push(stack, top, row_side, depth, held + 1, left_out, player, _HELD)
                        top = _push(stack, top, other, depth, held, left_out + 1, player, LEFT_OUT)
                    elif parted:
                        top = _push(stack, top, other, depth, held, left_out, player, _FREE)
                at = row_side
            if together:
                worth = values[at] * _count(sets[rows])
                gains += worth * betas[held + 1, left_out + 2]
                losses += worth * betas[held + 2, left_out + 1]
        all_gains += gains
        all_losses += losses
    return all_gains, all_losses


@part
def _push(
    stack: Array, top: int, node: int, depth: int, held: int, left_out: int, player: int, role: int
) -> int:
    branch = stack[top]
    branch.node, branch.depth, branch.held, branch.left_out = node, depth, held, left_out
    branch.player, branch.role = player, role
    return top + 1


@part
def _divide(
    sets: Array, source: int, target: int, insiders: Array, node: int, inside: bool
) -> tuple[bool, bool]:
    """Whether any rows go the row's way, and whether any part from it."""
    any_with = any_parting = np.uint64(0)
    flip = ~any_with if inside else any_with
    rows, marked, along, away = sets[source], insiders[node], sets[target], sets[target + 1]
    for word in range(len(rows)):
        parting = rows[word] & (marked[word] ^ flip)
        staying = rows[word] ^ parting
        along[word], away[word] = staying, parting
        any_with |= staying
        any_parting |= parting
    return any_with != 0, any_parting != 0


@part
def _count(words: Array) -> int:
    count = 0
    for word in words:
        count += count_bits(word)
    return count
