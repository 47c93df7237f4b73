"""Path-dependent values for one row: the integral of `quadrature`, with its points in the lanes."""

import numpy as np

from xai_desktop.engine.trees.kernels import Array, kernel
from xai_desktop.engine.trees.kernels.lanes import LANES, load, same, store
from xai_desktop.engine.trees.kernels.splits import is_inside


@kernel
def add_row_path_values(
    codes: Array,
    nodes: Array,
    lookups: Array,
    edges: Array,
    roots: Array,
    values: Array,
    rule: Array,
    met: Array,
    players: Array,
    state: Array,
    out: Array,
) -> None:
    """Adds to out[player] the part of the integral that the points of `rule` give.

    Scratch: met[depth], players[depth], and in `state` five rows for each depth and one a player.
    """
    levels = len(met)
    down, up, inverses = state, state[levels:], state[2 * levels :]
    ratios, credits, earned = state[3 * levels :], state[4 * levels :], state[5 * levels :]
    one, point = same(1.0), load(rule, 0)
    rest, met[0] = one - point, 1.0
    for player in range(len(out)):
        store(earned, player, same(0.0))
    store(down, 0, one)
    store(inverses, 0, one)
    store(ratios, 0, same(0.0))
    for root in roots:
        end = np.uint64(edges[root].end)
        for at in range(np.uint64(root + 1), end):
            edge = edges[at]
            parent, depth, earlier = nodes[np.uint32(edge.parent)], edge.depth, edge.earlier
            code = codes[parent.column]
            inside = is_inside(parent.low, parent.high, parent.lookup, lookups, code)
            was = met[np.uint32(earlier)]
            stays = was * (inside == (parent.inside == at))
            # Once the row has left, f is (1 − t) times a number. The number is kept apart.
            reach = edge.before * edge.share
            z = stays * reach + (1 - stays)
            apart = stays + (was - stays) * reach + (1 - was) * edge.share
            factor = point * same(stays) + rest * same(z)
            inverse = one / factor
            ratio = same(stays - z) * inverse
            product = load(down, depth - 1) * (factor * load(inverses, earlier) * same(apart))
            credit = ratio - load(ratios, earlier)
            if nodes[at].inside:
                met[np.uint32(depth)], players[np.uint32(depth)] = stays, edge.player
                store(credits, depth, credit)
                store(ratios, depth, ratio)
                store(inverses, depth, inverse)
                store(down, depth, product)
                store(up, depth, same(0.0))
                continue
            total = product * same(values[at])
            store(earned, edge.player, load(earned, edge.player) + total * credit)
            # The edges above that end here are those down from the next one's depth.
            following = at + np.uint64(1)
            top = edges[following].depth if following < end else 1
            for level in range(depth - 1, top - 1, -1):
                total, player = total + load(up, level), players[np.uint32(level)]
                store(earned, player, load(earned, player) + total * load(credits, level))
            store(up, top - 1, load(up, top - 1) + total)
    for player in range(len(out)):
        for lane in range(LANES):
            out[player] += earned[player, lane] * rule[1, lane]
