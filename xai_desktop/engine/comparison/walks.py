"""Shapley values between pairs of rows, from walks that change one player after another."""

from collections.abc import Generator, Iterator
from math import sqrt

import numpy as np
from scipy.special import stdtrit

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.comparison.scorer import Scorer
from xai_desktop.engine.overview.estimates import Estimate

_ROUNDING = 1e-12  # of the largest score
_LEAST_WALKS, _FIRST_ROWS, _GROWTH = 48, 5000, 8


def walked(
    scorer: Scorer, starts: Floats, ends: Floats, random: np.random.Generator
) -> Generator[None, None, Floats]:
    """pairs × players: what each adds on the way from a start to its end.

    It is the mean of a random order and its reverse, which is exact unless three players interact.
    A player that is equal at both ends, or that the model ignores, adds exactly 0.
    """
    players = len(scorer.names)
    parts, step = np.zeros((len(starts), players)), max(scorer.batch // (2 * players), 1)
    for at in range(0, len(starts), step):
        some = slice(at, at + step)
        start, end = starts[some], ends[some]
        differs = scorer.differing(start, end) > 0
        ranks = (random.random(differs.shape) - differs).argsort(axis=1).argsort(axis=1)
        taken = np.arange(players + 1) < differs.sum(axis=1, keepdims=True)
        pairs, lengths = np.nonzero(taken)
        if len(pairs):
            changed = ranks[:, scorer.owners][pairs] < lengths[:, None]
            one, two = start[pairs], end[pairs]
            mixes = np.vstack([np.where(changed, two, one), np.where(changed, one, two)])
            forth, back = np.split(scores := scorer.scores(mixes), 2)
            leads = np.zeros(taken.shape)
            leads[taken] = forth - back
            leads = np.where(taken, leads, -leads[:, :1])
            gains = np.take_along_axis(np.diff(leads) / 2, ranks, axis=1)
            parts[some] = np.where(np.abs(gains) > _ROUNDING * np.abs(scores).max(), gains, 0.0)
        yield None
    return parts


def stages(scorer: Scorer, most: int, walks_each: int = 1) -> Iterator[slice]:
    """The draws that the budget allows: a few for a first answer, and then more and more."""
    cost = 2 * len(scorer.names) * walks_each
    total, start = min(max(scorer.budget // cost, 4 * _LEAST_WALKS), most), 0
    end = max(_FIRST_ROWS // cost, _LEAST_WALKS)
    while start < total:
        end = total if 2 * end > total else end
        yield slice(start, end)
        start, end = end, end * _GROWTH


def drawn(shares: Floats, count: int, random: np.random.Generator) -> Ints:
    """Positions in random order, each as often as its share says, give or take one."""
    order = random.permutation(len(shares))
    places = np.searchsorted(np.cumsum(shares[order]), (np.arange(count) + random.random()) / count)
    return random.permutation(order[np.minimum(places, len(shares) - 1)])


def margin_of(variance: float, squares: Floats, most_freedom: float) -> float:
    """Half of Student's interval, for a variance that was summed from these `squares`.

    Where a few of them make up most of it, it is poorly known, and has few degrees of freedom.
    """
    if variance <= 0 or not (total := squares.sum()):
        return 0.0
    freedom = 2 / np.sum((squares / total) ** 2)
    return float(stdtrit(max(min(freedom, most_freedom), 1), 0.975)) * sqrt(variance)


def means_of(draws: Floats) -> list[Estimate]:
    """Of each column of independent draws."""
    count, means = len(draws), draws.mean(axis=0)
    squares = (draws - means) ** 2 / (count * (count - 1))
    margins = (margin_of(each.sum(), each, count - 1) for each in squares.T)
    pairs = zip(means.tolist(), margins, strict=True)
    return [Estimate(mean, mean - margin, mean + margin, count) for mean, margin in pairs]
