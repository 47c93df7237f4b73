"""Confidence bounds on a share, each valid for one look at one rule."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr, xlogy

from xai_desktop.engine.arrays import Floats


def kl(share: ArrayLike, other: Any) -> Floats:
    """The Kullback–Leibler divergence between two coins."""
    share = np.asarray(share, dtype=np.float64)
    return rel_entr(share, other) + rel_entr(1 - share, 1 - other)


def kl_bounds(
    share: ArrayLike, draws: ArrayLike, level: float, halvings: int = 40
) -> tuple[Floats, Floats]:
    """The q below and above `share` at which draws × KL(share‖q) = level, rounded outward.

    A level of ln(2/δ) makes them a 1 − δ interval.
    """
    share = np.asarray(share, dtype=np.float64)
    outer = np.stack([np.zeros_like(share), np.ones_like(share)])
    step = share - outer
    allowed = level / np.maximum(draws, 1e-300)
    for _ in range(halvings):
        step = step / 2
        outer += step * (kl(share, outer + step) > allowed)
    return outer[0], outer[1]


def tally_bounds(tallies: Sequence[tuple[int, int]], level: float) -> tuple[Floats, Floats]:
    """Coarse `kl_bounds` for (hits, draws). A search meets the same tallies again and again."""
    lower, upper = np.array([_remembered(*tally, level) for tally in tallies]).T
    return lower, upper


@lru_cache(maxsize=20_000)
def _remembered(hits: int, draws: int, level: float) -> tuple[float, ...]:
    share, found = hits / max(draws, 1), [0.0, 1.0]
    best = float(xlogy(hits, share) + xlogy(draws - hits, 1 - share))
    for side, outer in enumerate(found):
        inner = share
        for _ in range(11 if outer != share else 0):
            middle = (inner + outer) / 2
            loss = best - hits * math.log(middle) - (draws - hits) * math.log1p(-middle)
            inner, outer = (inner, middle) if loss > level else (middle, outer)
        found[side] = outer
    return tuple(found)


def level_for(delta: float) -> float:
    return math.log(2 / delta)


def hoeffding_half_width(draws: int, delta: float) -> float:
    return math.sqrt(level_for(delta) / (2 * draws))


def hoeffding_draws(half_width: float, delta: float) -> int:
    return math.ceil(level_for(delta) / (2 * half_width**2))
