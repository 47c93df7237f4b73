"""What the Shapley kernels need to know about the way from the root to each node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import beta

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.trees.flat import FlatTrees
from xai_desktop.engine.trees.kernels import Array
from xai_desktop.engine.trees.kernels.lanes import LANES

# The edge that leads into a node.
EDGE = np.dtype(
    [
        ("parent", np.int32),
        ("end", np.int32),  # the first node after this one's subtree
        ("depth", np.int32),
        ("player", np.int32),
        ("earlier", np.int32),  # the depth of the path's last edge on the same player, or 0
        ("slot", np.int32),  # the player's place among the path's distinct players
        ("slots", np.int32),  # how many of those there are so far
        ("share", np.float64),  # of the parent's cover
        ("before", np.float64),  # the product of the shares of this player's earlier edges
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Paths:
    edges: Array
    players: Ints  # of each column
    means: Floats  # of each output, with each leaf weighted by its cover
    player_count: int
    depth: int
    slots: int

    @classmethod
    def of(cls, trees: FlatTrees, players: Ints) -> "Paths":
        if players.shape != (len(trees.cuts),) or players.min() < 0:
            raise ValueError("every column needs a player")
        nodes = trees.nodes
        edges = np.zeros(len(nodes), dtype=EDGE)
        reach = np.ones(len(nodes))
        level = trees.starts[:-1]
        edges["end"][level] = trees.starts[1:]
        edges["player"][level], edges["share"][level], edges["before"][level] = -1, 1, 1
        ancestry = np.zeros((2, len(nodes)), dtype=np.int32)  # compact copies, searched often
        ancestry[1, level] = -1
        depth = 0
        while len(level := level[nodes["inside"][level] > 0]):
            depth += 1
            first, second = level + 1, np.maximum(nodes["inside"][level], nodes["outside"][level])
            player = players[nodes["column"][level]]
            above, last = edges[level], edges[_last_on(player, level, *ancestry)]
            repeated = last["depth"] > 0
            edge = np.zeros(len(level), dtype=EDGE)
            edge["parent"], edge["depth"], edge["player"] = level, depth, player
            edge["earlier"], edge["before"] = last["depth"], last["before"] * last["share"]
            edge["slot"] = np.where(repeated, last["slot"], above["slots"])
            edge["slots"] = above["slots"] + ~repeated
            total = trees.cover[first] + trees.cover[second]
            for child, end in ((first, second), (second, above["end"])):
                even = np.full(len(level), 0.5)  # where no training row came
                share = np.divide(trees.cover[child], total, out=even, where=total > 0)
                edge["end"], edge["share"] = end, share
                edges[child], reach[child], ancestry[:, child] = (
                    edge,
                    reach[level] * share,
                    (level, player),
                )
            reach[level] = 0
            level = np.stack([first, second], axis=1).ravel()
        means = trees.weighted_sums(reach)
        return cls(edges, players, means, int(players.max()) + 1, depth, int(edges["slots"].max()))

    @cached_property
    def rule(self) -> Floats:
        """Gauss–Legendre points on 0…1 and their weights, exact for the longest path."""
        points, weights = np.polynomial.legendre.leggauss(max((self.slots + 1) // 2, 1))
        return np.array([(points + 1) / 2, weights / 2])

    @cached_property
    def rule_in_lanes(self) -> list[Floats]:
        """The same, `LANES` at a time. Spare lanes have no weight."""
        spare = np.tile([[0.5], [0.0]], -self.rule.shape[1] % LANES)
        whole = np.hstack([self.rule, spare])
        return [whole[:, at : at + LANES].copy() for at in range(0, whole.shape[1], LANES)]

    @cached_property
    def betas(self) -> Floats:
        counts = np.arange(1, self.slots + 2)
        return np.pad(beta(counts[:, None], counts), (2, 0))


def _last_on(player: Ints, nodes: Ints, parents: Array, players: Array) -> Ints:
    """For each of `nodes`, the nearest node up its path with an edge on `player`, else its root."""
    found, searching = nodes.copy(), np.arange(len(nodes))
    while len(searching):
        here = players[found[searching]]
        searching = searching[(here >= 0) & (here != player[searching])]
        found[searching] = parents[found[searching]]
    return found
