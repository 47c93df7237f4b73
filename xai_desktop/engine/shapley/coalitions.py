"""Which coalitions sampling evaluates: pairs of complements, none of them twice."""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask


class Pairs(NamedTuple):
    masks: Mask  # the smaller coalition of each pair, in random order
    weights: Floats  # the Shapley kernel, over the chance of being drawn
    chances: Floats

    def first(self, count: int) -> "Pairs":
        share = count / len(self.masks)
        return Pairs(self.masks[:count], self.weights[:count] / share, self.chances[:count] * share)


def draw_pairs(players: int, count: int, random: np.random.Generator) -> Pairs:
    """Every coalition size gets the same share of draws, which is its leverage in the fit."""
    sizes = np.arange(1, players // 2 + 1)
    sides = np.where(2 * sizes == players, 1, 2)
    available = np.array([min(comb(players, size), 2**60) for size in sizes.tolist()]) * sides / 2
    quotas = _fill(sides.astype(np.float64), available, count)
    # Systematic rounding keeps each size's expected number of draws at its quota.
    edges = np.floor(np.append(0, np.cumsum(quotas)).round(9) + random.random())
    counts = np.diff(edges).astype(int)
    masks = np.concatenate(
        [_of_size(players, int(size), n, random) for size, n in zip(sizes, counts, strict=True)]
    )
    mass = sides / (sizes * (players - sizes))
    order = random.permutation(len(masks))
    per_pair = [
        np.repeat(numbers, counts)[order] for numbers in (mass / quotas, quotas / available)
    ]
    return Pairs(masks[order], *per_pair)


def _fill(shares: Floats, caps: Floats, total: int) -> Floats:
    """Splits `total` by `shares`, passing on what does not fit under the caps."""
    full = np.zeros(len(shares), dtype=bool)
    while not full.all():
        quotas = np.where(full, caps, shares * (total - caps[full].sum()) / shares[~full].sum())
        if not (quotas > caps).any():
            return quotas
        full |= quotas > caps
    return caps


def _of_size(players: int, size: int, count: int, random: np.random.Generator) -> Mask:
    # A coalition of half the players is paired with another such: take the one with player 0.
    fixed = int(2 * size == players)
    pool, picks = players - fixed, size - fixed
    if comb(pool, picks) <= 4 * count:
        everyone = np.array(list(combinations(range(pool), picks)), dtype=np.intp)
        members = everyone[random.choice(len(everyone), count, replace=False)]
    else:
        members = np.empty((0, picks), dtype=np.intp)
        while len(members) < count:
            more = random.random((count - len(members), pool)).argsort(axis=1)[:, :picks]
            members = np.unique(np.vstack([members, np.sort(more, axis=1)]), axis=0)
    masks = np.zeros((count, players), dtype=bool)
    masks[:, :fixed] = True
    np.put_along_axis(masks, members + fixed, True, axis=1)
    return masks
