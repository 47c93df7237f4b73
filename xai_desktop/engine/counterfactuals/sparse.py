"""The search, where fewer changes always beat smaller ones, and any column may be a lever."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.counterfactuals.levers import Lever
from xai_desktop.engine.counterfactuals.search import MOST_FOR_SUBSETS, RecourseSearch, firsts
from xai_desktop.engine.steps import Work

_A_LEVEL = 4000  # candidates for each number of changes
_COARSE_IN_ALL, _COARSE = 100, (3, 8)  # values that the beam tries: of all levers, and of each
_DEEPEST = 5  # beyond so many changes, a beam is too narrow to beat trimming
_MORE_CHANGES = 2  # than the best option, that another may have
_REAL_ROWS = 1000
_TRADES, _TRADING_TURNS = 96, 4
_FINE_UP_TO, _ROUGH_VALUES = 4, 8  # with more changes than that, each is shrunk in rough steps
_RANDOM_DROPS = 64


class SparseSearch(RecourseSearch):
    """It tries one change, then two, and so on, each time from the nearest misses."""

    effort_a_change = 1e6

    def __init__(
        self,
        levers: Sequence[Lever],
        excess: Callable[[Ints], Work[Floats]],
        seed: int,
        scale: float,
        wanted: int,
        real: Floats | None = None,
        hints: Sequence[Floats] = (),
    ) -> None:
        """`real` holds rows of the data, whose values show the way where small steps do nothing.

        `hints` are rows that may well reach the goal.
        """
        super().__init__([lever.effort for lever in levers], excess, seed, scale)
        self._levers, self._wanted, self._real, self._hints = levers, wanted, real, hints
        self.trimmed = wanted + math.ceil(5 * min(scale, 1))
        # Every candidate with up to so many changes has been tried.
        self.complete_to = len(levers) if self.tries_all else 1

    def _explore(self) -> Work[None]:
        alone = np.split(self._results, np.cumsum([size - 1 for size in self._sizes])[:-1])
        if sum(each.min() < 0 for each in alone) >= self._wanted:
            return
        values = [self._coarse(at, each) for at, each in enumerate(alone)]
        misses, results = self._tried, self._results
        yield from self._try(np.vstack([self._piled(alone), self._like(self._hints)]))
        for changes in range(2, min(len(values), _DEEPEST) + 1):
            found = self._minimal_kinds()
            sizes, done = found.sum(axis=1), changes - 1
            if (sizes <= done).sum() >= self._wanted or (sizes + _MORE_CHANGES <= done).any():
                return
            misses = self._extended(misses, results, values, found[sizes <= done], changes)
            if not len(misses):
                break
            results = yield from self._try(misses)
        if (self._results < 0).any():
            return
        if self._real is not None:
            count = min(math.ceil(_REAL_ROWS * self._scale), len(self._real))
            rows = self._real[self._random.choice(len(self._real), count, replace=False)]
            yield from self._try(self._like(rows))
        yield from super()._explore()

    def _like(self, rows: Floats | Sequence[Floats]) -> Ints:
        if not len(rows):
            return self._tried[:0]
        return np.column_stack([lever.nearest(np.asarray(rows)) for lever in self._levers])

    def _coarse(self, lever: int, alone: Floats) -> Ints:
        """All of a lever's values if there are few; else its best, its furthest, and a spread."""
        count = int(np.clip(_COARSE_IN_ALL // len(self._sizes), *_COARSE))
        if len(alone) <= count or sum(self._sizes) <= _COARSE_IN_ALL:
            return np.arange(1, len(alone) + 1)
        best, sides = np.argsort(alone, kind="stable") + 1, self._levers[lever].sides
        ends = _ends(sides)
        toward = np.flatnonzero(sides == sides[best[0]])
        steps = toward[(len(toward) * np.array([0.3, 0.1, 0.6])).astype(int)]
        ranked = [best[0], *ends, *steps, *(self._spread(lever, 3) if ends else best)]
        return np.array(list(dict.fromkeys(ranked))[:count])

    def _piled(self, alone: Sequence[Floats]) -> Ints:
        """The best single changes, one on top of the other: the fewest, if their effects add up.

        Further piles each do without one of the strongest.
        """
        order = np.argsort([each.min() for each in alone], kind="stable")
        order = order[[alone[at].min() >= 0 for at in order]]
        best = np.array([each.argmin() + 1 for each in alone], self._nothing.dtype)
        piles = []
        for skipped in range(-1, min(self._wanted - 1, len(order))):
            kept = np.delete(order, skipped) if skipped >= 0 else order
            ranks = np.full(len(best), len(best))
            ranks[kept] = np.arange(len(kept))
            heights = np.unique(np.geomspace(2, max(len(kept), 2), 64).round().astype(int))
            heights = np.arange(2, len(kept) + 1) if skipped < 0 else heights
            piles.append(best * (ranks < heights[:, None]))
        return np.vstack(piles)

    def _extended(
        self, misses: Ints, results: Floats, values: Sequence[Ints], found: Mask, changes: int
    ) -> Ints:
        """The nearest misses, each with one more change. None includes a set that is `found`."""
        order = np.argsort(results, kind="stable")
        misses = misses[order[~_includes(misses[order] > 0, found)]]
        # The best for each set of levers goes first, so that one lever cannot fill the beam.
        leading = firsts(np.packbits(misses > 0, axis=1))
        misses = np.vstack([misses[leading], np.delete(misses, leading, axis=0)])
        moves = self._one_moved(self._nothing, values)
        width = math.ceil(_A_LEVEL * self._scale / len(moves))
        is_whole = width >= len(misses) and len(moves) == sum(self._sizes) - len(self._sizes)
        if is_whole and self.complete_to == changes - 1:
            self.complete_to = changes
        beam = misses[:width, None]
        grown = np.where(moves > 0, moves, beam).reshape(-1, len(values))
        grown = grown[((grown > 0).sum(axis=1) == changes) & ~_includes(grown > 0, found)]
        return grown[firsts(grown)]

    def _minimal_kinds(self) -> Mask:
        kinds = self._tried[self._results < 0] > 0
        kinds = kinds[firsts(np.packbits(kinds, axis=1))]
        return kinds[_minimal(kinds)]

    def _promising(self) -> Ints:
        """Of those that are equally easy, as words are, the more decisive goes first."""
        order = np.argsort(self._results, kind="stable")[: np.count_nonzero(self._results < 0)]
        return self._sparest(self._best_of_each_kind(self._tried[order]))[: self.trimmed]

    def _sparest(self, ranked: Ints) -> Ints:
        """Without those that change all the columns of another and more, or far more than it."""
        sizes = (ranked > 0).sum(axis=1)
        fewest = sizes.min(initial=len(self._sizes))
        ranked = ranked[sizes <= max(fewest + _MORE_CHANGES, 1.25 * fewest)]
        return ranked[_minimal(ranked > 0)]

    def _varied(self, ranked: Ints) -> list[Ints]:
        """Of those with equally many changes, the one that repeats the fewest goes first."""
        left, ordered = list(self._sparest(ranked)), []
        used = np.zeros(len(self._sizes), int)
        while left:
            ranks = [(np.count_nonzero(picks), used @ (picks > 0)) for picks in left]
            ordered.append(left.pop(ranks.index(min(ranks))))
            used += ordered[-1] > 0
        return ordered

    def _descent_values(self) -> list[Ints]:
        count = math.ceil(_A_LEVEL * self._scale / 8 / len(self._sizes))
        return [
            np.unique([0, *self._spread(at, count), *_ends(lever.sides)])
            for at, lever in enumerate(self._levers)
        ]

    def _easier(self, picks: Ints, turn: int) -> Ints:
        near, changed = [super()._easier(picks, turn)], np.flatnonzero(picks)
        if len(changed) > MOST_FOR_SUBSETS:
            shares = self._random.random((_RANDOM_DROPS, 1))
            dropped = picks * (self._random.random((_RANDOM_DROPS, len(picks))) < shares**0.5)
            near.append(dropped[np.isin((dropped > 0).sum(axis=1), range(1, len(changed)))])
        if turn < _TRADING_TURNS:
            near.append(self._traded(picks))
        return np.vstack(near)

    def _smaller(self, lever: int, picks: Ints) -> Ints:
        if not picks[lever]:
            return np.zeros(0, np.intp)
        smaller = super()._smaller(lever, picks)
        if np.count_nonzero(picks) <= _FINE_UP_TO or len(smaller) <= _ROUGH_VALUES:
            return smaller
        sides = self._levers[lever].sides
        ray = np.append(0, smaller[sides[smaller] == sides[picks[lever]]])
        return np.unique(ray[np.linspace(0, len(ray) - 1, _ROUGH_VALUES).astype(int)])

    def _traded(self, picks: Ints) -> Ints:
        """The same levers the same ways, with less effort in all, shared out anew."""
        rays = {
            at: np.flatnonzero(sides == sides[picks[at]])
            for at in map(int, np.flatnonzero(picks))
            if abs((sides := self._levers[at].sides)[picks[at]]) == 1
        }
        count = math.ceil(_TRADES * min(self._scale, 1)) * min(len(rays) - 1, 3)
        if count <= 0:
            return self._tried[:0]
        total = sum(self._efforts[at][picks[at]] for at in rays)
        shares = self._random.dirichlet(np.ones(len(rays)), count)
        shares *= total * (1 - self._random.random((count, 1)) ** 2 * 0.8)
        traded = np.tile(picks, (count, 1))
        for (at, ray), share in zip(rays.items(), shares.T, strict=True):
            traded[:, at] = ray[np.maximum(self._efforts[at][ray].searchsorted(share) - 1, 0)]
        return traded[self._effort(traded) < self._effort(picks[None])]


def _ends(sides: Ints) -> list[int]:
    """A lever's furthest values, down and up."""
    return [end for side in (-1, 1) for end in np.flatnonzero(sides == side)[-1:]]


def _includes(kinds: Mask, others: Mask) -> Mask:
    """For each set of levers, whether it holds all of any of the `others`."""
    shared = kinds.astype(np.float32) @ others.T.astype(np.float32)
    return (shared == others.sum(axis=1)).any(axis=1)


def _minimal(kinds: Mask) -> Mask:
    """For each of these distinct sets, whether it holds none of the smaller ones."""
    sizes = kinds.sum(axis=1)
    minimal = np.zeros(len(kinds), bool)
    for size in np.unique(sizes):
        minimal[sizes == size] = ~_includes(kinds[sizes == size], kinds[minimal])
    return minimal
