"""Trees on all coalitions at once, through the Möbius basis.

A mix of the row and a background row reaches a leaf if the coalition holds some players H, and
none of some others L. That is the sum, over the subsets K of L, of (−1)^|K| for each coalition that
holds H and K. All leaves' terms are added up, and sums over subsets then give every coalition.
"""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import count_bits, is_inside

LANES = 64  # background rows go down a tree together, as the bits of one word
_FEW_LANES = 6  # these are quicker one by one than as a vector

FORK = np.dtype(
    [("lanes", np.uint64), ("node", np.uint32), ("held", np.uint32), ("left_out", np.uint32)],
    align=True,
)


@kernel
def add_moebius_terms(
    row_codes: Array,
    codes: Array,
    nodes: Array,
    lookups: Array,
    player_bits: Array,
    roots: Array,
    values: Array,
    stack: Array,
    amounts: Array,
    terms: Array,
) -> None:
    """Adds to terms[coalition, lane], for the background's codes[column, lane]."""
    nobody = np.uint32(0)
    everyone = ~np.uint64(0) >> np.uint64(LANES - codes.shape[1])
    for root in roots:
        top = _push(stack, 0, everyone, root, nobody, nobody)
        while top:
            top -= 1
            fork = stack[top]
            lanes, at, held, left_out = fork.lanes, fork.node, fork.held, fork.left_out
            while lanes and nodes[at].inside:
                node = nodes[at]
                inside = is_inside(
                    node.low, node.high, node.lookup, lookups, row_codes[node.column]
                )
                at, other = (node.inside, node.outside) if inside else (node.outside, node.inside)
                bit = player_bits[node.column]
                if bit & held:
                    continue
                parting = _parting(node, lookups, codes[node.column], lanes, inside)
                if parting:
                    lanes ^= parting
                    top = _push(stack, top, parting, other, held, left_out | bit)
                    if bit & ~left_out:
                        top = _push(stack, top, parting, at, held | bit, left_out)
            if lanes and values[at] != 0:
                _add_leaf(values[at], lanes, held, left_out, amounts, terms)


@kernel
def sum_subsets(terms: Array) -> None:
    """The zeta transform. Each step is taken as soon as its block is whole, and still in cache."""
    flat, lanes = terms.reshape(-1), terms.shape[1]
    for end in range(2, len(terms) + 1, 2):
        size = 1
        while not end & size:
            middle = (end - size) * lanes
            lower, upper = flat[middle - size * lanes : middle], flat[middle : end * lanes]
            for at in range(len(upper)):
                upper[at] += lower[at]
            size *= 2


@part
def _push(stack: Array, top: int, lanes: Array, node: int, held: Array, left_out: Array) -> int:
    fork = stack[top]
    fork.lanes, fork.node, fork.held, fork.left_out = lanes, node, held, left_out
    return top + 1


@part
def _parting(node: Array, lookups: Array, codes: Array, lanes: Array, inside: bool) -> Array:
    """Those of `lanes` that go the other way than the row."""
    low, high, lookup, found = node.low, node.high, node.lookup, np.uint64(0)
    if count_bits(lanes) <= _FEW_LANES:
        while lanes:
            lane = _lowest(lanes)
            found |= np.uint64(is_inside(low, high, lookup, lookups, codes[lane]) != inside) << lane
            lanes &= lanes - np.uint64(1)
        return found
    for at in range(len(codes)):
        found |= np.uint64(is_inside(low, high, lookup, lookups, codes[at])) << np.uint64(at)
    return lanes & (~found if inside else found)


@part
def _add_leaf(
    value: float, lanes: Array, held: Array, left_out: Array, amounts: Array, terms: Array
) -> None:
    few = count_bits(lanes) <= _FEW_LANES
    if not few:
        for at in range(terms.shape[1]):
            amounts[at] = value if lanes >> np.uint64(at) & np.uint64(1) else 0.0
    subset = np.uint64(left_out)
    while True:
        total, sign = terms[np.uint64(held) | subset], 1.0 - 2 * (count_bits(subset) & 1)
        if few:
            rest = lanes
            while rest:
                total[_lowest(rest)] += sign * value
                rest &= rest - np.uint64(1)
        else:
            for at in range(len(total)):
                total[at] += sign * amounts[at]
        if not subset:
            return
        subset = (subset - np.uint64(1)) & np.uint64(left_out)


@part
def _lowest(word: Array) -> Array:
    return np.uint64(count_bits(~word & (word - np.uint64(1))))
