"""Path-dependent Shapley values, in one walk of each tree for a block of rows.

For a leaf of value v, let s_j be 1 if the row meets all of the path's splits on player j, z_j the
product of those splits' shares of the cover, and f_j(t) = t·s_j + (1 − t)·z_j. Player i gets

    v · ∫₀¹ (s_i − z_i) / f_i(t) · ∏_j f_j(t) dt.

The integrand is a polynomial, so Gauss–Legendre is exact. The product is carried down, the leaves'
products are summed on the way up, and each edge is credited with the change that it makes to its
player's (s − z) / f. Where s is 0 that ratio is −1 / (1 − t), so nothing is divided by z.
"""

from xai_desktop.engine.trees.kernels import Array, kernel, part
from xai_desktop.engine.trees.kernels.splits import is_inside


@kernel
def add_path_values(
    codes: Array,
    nodes: Array,
    lookups: Array,
    edges: Array,
    roots: Array,
    values: Array,
    rule: Array,
    met: Array,
    down: Array,
    up: Array,
    out: Array,
) -> None:
    """Adds to out[player, row]. Scratch: met[depth, row], and down, up[depth, point, row].

    `met` and `down` come in with ones at depth 0. `rule` holds the points and their weights.
    """
    for start in range(0, codes.shape[1], met.shape[1]):  # as many rows as the scratch holds
        stop = start + met.shape[1]
        for root in roots:
            for at in range(root + 1, edges[root].end):
                edge = edges[at]
                parent = nodes[edge.parent]
                low, high, lookup = parent.low, parent.high, parent.lookup
                row_codes, wanted = codes[parent.column, start:stop], parent.inside == at
                before, now = met[edge.earlier], met[edge.depth, : len(row_codes)]
                for row in range(len(now)):
                    stays = is_inside(low, high, lookup, lookups, row_codes[row]) == wanted
                    now[row] = before[row] * stays
                if nodes[at].inside:
                    _open(edge, rule, before, now, down, up)
                    continue
                _leaf(edge, values[at], rule, before, now, down, up, out[edge.player, start:stop])
                while edge.depth > 1 and edges[edge.parent].end == at + 1:
                    edge = edges[edge.parent]
                    before, now = met[edge.earlier], met[edge.depth, : len(row_codes)]
                    _close(edge, rule, before, now, up, out[edge.player, start:stop])


@part
def _terms(edge: Array, point: float, weight: float) -> tuple[float, float, float, float]:
    """The edge's factor and credit for a row that leaves the path here, then for one that stays.

    A row that left at an earlier split on the same player has factor `edge.share` and no credit.
    """
    rest, old, new = 1 - point, edge.before, edge.before * edge.share
    undo, kept = 1 / (point + rest * old), point + rest * new
    credited = (1 - old) * undo
    leaving, staying = -1 / rest - credited, (1 - new) / kept - credited
    return rest * new * undo, weight * leaving, kept * undo, weight * staying


@part
def _open(edge: Array, rule: Array, before: Array, now: Array, down: Array, up: Array) -> None:
    depth, share = edge.depth, edge.share
    for at in range(rule.shape[1]):
        leaves, _, stays, _ = _terms(edge, rule[0, at], rule[1, at])
        above, product, total = down[depth - 1, at], down[depth, at], up[depth, at]
        first, second = leaves - share, stays - leaves
        for row in range(len(now)):
            product[row] = above[row] * (share + before[row] * first + now[row] * second)
            total[row] = 0.0


@part
def _leaf(
    edge: Array,
    value: float,
    rule: Array,
    before: Array,
    now: Array,
    down: Array,
    up: Array,
    out: Array,
) -> None:
    depth, share = edge.depth, edge.share
    for at in range(rule.shape[1]):
        leaves, leaving, stays, staying = _terms(edge, rule[0, at], rule[1, at])
        above, total = down[depth - 1, at], up[depth - 1, at]
        first, second = leaves - share, stays - leaves
        first_credit, second_credit = leaves * leaving, stays * staying - leaves * leaving
        for row in range(len(now)):
            product, was, still = value * above[row], before[row], now[row]
            total[row] += product * (share + was * first + still * second)
            out[row] += product * (was * first_credit + still * second_credit)


@part
def _close(edge: Array, rule: Array, before: Array, now: Array, up: Array, out: Array) -> None:
    for at in range(rule.shape[1]):
        _, leaving, _, staying = _terms(edge, rule[0, at], rule[1, at])
        below, total = up[edge.depth, at], up[edge.depth - 1, at]
        second = staying - leaving
        for row in range(len(now)):
            subtree = below[row]
            out[row] += subtree * (before[row] * leaving + now[row] * second)
            total[row] += subtree
