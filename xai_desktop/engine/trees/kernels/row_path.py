"""Path-dependent values for one row: the integral of `quadrature`, without its lanes of rows."""

from xai_desktop.engine.trees.kernels import Array, kernel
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
    state: Array,
    out: Array,
) -> None:
    """Adds to out[player]. Scratch: met[depth] and state[4, depth, point], with ones at depth 0."""
    down, up, inverses, credits = state[0], state[1], state[2], state[3]
    points, weights, count = rule[0], rule[1], rule.shape[1]
    for root in roots:
        for at in range(root + 1, edges[root].end):
            edge = edges[at]
            parent, depth, earlier, share = nodes[edge.parent], edge.depth, edge.earlier, edge.share
            inside = is_inside(
                parent.low, parent.high, parent.lookup, lookups, codes[parent.column]
            )
            met[depth] = met[earlier] & (inside == (parent.inside == at))
            old, new = edge.before, edge.before * share
            above, product, total = down[depth - 1], down[depth], up[depth]
            undo, inverse, credit = inverses[earlier], inverses[depth], credits[depth]
            value = 0.0 if nodes[at].inside else values[at]
            stays, was_on_path = met[depth], met[earlier]
            for point in range(count):
                factor, change, rest = share, 0.0, 1 - points[point]
                if stays:
                    kept = points[point] + rest * new
                    inverse[point] = 1 / kept
                    factor = kept * undo[point]
                    change = (1 - new) * inverse[point] - (1 - old) * undo[point]
                elif was_on_path:
                    factor = rest * new * undo[point]
                    change = -1 / rest - (1 - old) * undo[point]
                product[point], credit[point] = above[point] * factor, weights[point] * change
                total[point] = value * product[point]
            while edge.depth and edge.end == at + 1:
                below, total, credit = up[edge.depth], up[edge.depth - 1], credits[edge.depth]
                earned = 0.0
                for point in range(count):
                    earned += below[point] * credit[point]
                    total[point] += below[point]
                out[edge.player] += earned
                edge = edges[edge.parent]
