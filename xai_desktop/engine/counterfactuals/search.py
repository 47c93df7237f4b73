"""The search for small changes that reach a goal, such as another class or a loan's approval.

A candidate is a row of *picks*: for each lever, a position among its values, where 0 is no change.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.steps import Work

_WHOLE_GRID = 12_000  # up to this many candidates, all are tried
_PAIRS, _RANDOM, _LAST_RESORT = 5000, 2000, 30_000
_STARTS, _DESCENT_VALUES = 8, 100
MOST_FOR_SUBSETS = 8
_BATCH = 4096


class RecourseSearch:
    """It knows only what each value of each lever costs, and leaves all else to `excess`."""

    effort_a_change = 0.5  # one change is simpler to act on than two half as large
    trimmed = 12  # how many of the best candidates are pared down

    def __init__(
        self,
        efforts: Sequence[Floats],
        excess: Callable[[Ints], Work[Floats]],
        seed: int,
        scale: float = 1.0,
    ) -> None:
        """`efforts` rise from 0. Below 0, `excess` says that a candidate reaches the goal.

        `scale` multiplies the numbers of candidates that are tried.
        """
        self._efforts, self._excess, self._scale = efforts, excess, scale
        self._sizes = [len(each) for each in efforts]
        self._random = np.random.default_rng(seed)
        self._nothing = np.zeros(len(efforts), np.min_scalar_type(-max(self._sizes, default=1)))
        self._tried = np.tile(self._nothing, (0, 1))
        self._results = np.zeros(0)

    @property
    def tries_all(self) -> bool:
        return math.prod(self._sizes) <= _WHOLE_GRID * self._scale

    @property
    def nearest_miss(self) -> Ints:
        return self._tried[self._results.argmin()]

    def run(self) -> Work[list[Ints]]:
        """Candidates with nothing to spare, each changing other columns; the best first."""
        if not self._efforts:
            return []
        if self.tries_all:
            yield from self._try(np.array(list(product(*map(range, self._sizes)))))
        else:
            yield from self._try(
                self._one_moved(self._nothing, [np.arange(1, n) for n in self._sizes])
            )
            yield from self._explore()
        if not len(found := self._promising()):
            return []
        return self._varied(self._best_of_each_kind((yield from self._trim(found))))

    def _promising(self) -> Ints:
        return self._best_of_each_kind(self._tried[self._results < 0])[: self.trimmed]

    def _explore(self) -> Work[None]:
        """Once each lever has been tried by itself."""
        if len(self._sizes) > 1:
            yield from self._try(np.vstack([self._pairs(), self._drawn(_RANDOM)]))
        if (self._results < 0).any():
            return
        yield from self._descend()
        if not (self._results < 0).any():
            yield from self._try(self._drawn(_LAST_RESORT))
            yield from self._descend()

    def _try(self, picks: Ints) -> Work[Floats]:
        results = np.empty(len(picks))
        for start in range(0, len(picks), _BATCH):
            results[start : start + _BATCH] = yield from self._excess(picks[start : start + _BATCH])
        self._tried = np.vstack([self._tried, picks.astype(self._tried.dtype)])
        self._results = np.append(self._results, results)
        return results

    def _spread(self, feature: int, count: int) -> Ints:
        """About `count` of a lever's other values, evenly spaced and with the furthest."""
        last = self._sizes[feature] - 1
        return np.unique(np.ceil(np.arange(1, count + 1) * last / count)).astype(np.intp)

    def _one_moved(self, picks: Ints, values: Sequence[Ints]) -> Ints:
        moved = np.tile(picks, (sum(map(len, values)), 1))
        features = np.repeat(np.arange(len(values)), [len(each) for each in values])
        moved[np.arange(len(moved)), features] = np.concatenate(values)
        return moved

    def _pairs(self) -> Ints:
        pairs = list(combinations(range(len(self._sizes)), 2))
        if len(pairs) > (most := math.ceil(_PAIRS * self._scale)):
            pairs = [pairs[at] for at in self._random.choice(len(pairs), most, replace=False)]
        count, blocks = math.isqrt(most // len(pairs)), []
        for pair in pairs:
            grid = list(product(*(self._spread(feature, count) for feature in pair)))
            blocks.append(np.zeros((len(grid), len(self._sizes)), dtype=np.intp))
            blocks[-1][:, pair] = grid
        return np.vstack(blocks)

    def _drawn(self, count: int) -> Ints:
        """From candidates that change few columns to ones that change all."""
        count = math.ceil(count * self._scale)
        picks = self._random.integers(1, self._sizes, (count, len(self._sizes)))
        return picks * (
            self._random.random(picks.shape) < self._random.uniform(0.3, 1.2, (count, 1))
        )

    def _descend(self) -> Work[None]:
        """From the nearest misses, moves whichever one lever helps most, while any does."""
        values = self._descent_values()
        for start in np.argsort(self._results, kind="stable")[: math.ceil(_STARTS * self._scale)]:
            picks, reached = self._tried[start], self._results[start]
            while reached >= 0:
                near = self._one_moved(picks, values)
                results = yield from self._try(near)
                if results.min() >= reached:
                    break
                picks, reached = near[results.argmin()], results.min()

    def _descent_values(self) -> list[Ints]:
        return [np.append(0, self._spread(at, _DESCENT_VALUES)) for at in range(len(self._sizes))]

    def _trim(self, found: Ints) -> Work[Ints]:
        """Until no change can be dropped, and none made smaller. All share each model call."""
        found, active = found.copy(), list(range(len(found)))
        for turn in itertools.count():
            nears = [self._easier(found[at], turn) for at in active]
            results = yield from self._try(np.vstack(nears))
            ends = np.cumsum([len(near) for near in nears])[:-1]
            for at, near, excess in zip(active[:], nears, np.split(results, ends), strict=True):
                if len(enough := near[excess < 0]):
                    found[at] = enough[self._effort(enough).argmin()]
                else:
                    active.remove(at)
            if not active:
                break
        return found

    def _easier(self, picks: Ints, turn: int) -> Ints:
        """With one change made smaller, or some of them dropped."""
        smaller = [self._smaller(at, picks) for at in range(len(picks))]
        near, changed = self._one_moved(picks, smaller), np.flatnonzero(picks)
        if 2 < len(changed) <= MOST_FOR_SUBSETS:
            kept = np.zeros((2 ** len(changed) - 1, len(picks)), dtype=picks.dtype)
            kept[:, changed] = list(product((0, 1), repeat=len(changed)))[:-1]
            near = np.vstack([near, kept * picks])
        return near[near.any(axis=1)]

    def _smaller(self, lever: int, picks: Ints) -> Ints:
        effort = self._efforts[lever]
        return np.arange(effort.searchsorted(effort[picks[lever]]))

    def _effort(self, picks: Ints) -> Floats:
        efforts = sum(effort[picks[:, at]] for at, effort in enumerate(self._efforts))
        return np.round(efforts + self.effort_a_change * (picks > 0).sum(axis=1), 9)

    def _best_of_each_kind(self, picks: Ints) -> Ints:
        """The easiest candidate for each set of changed columns, easiest first."""
        picks = picks[picks.any(axis=1)]
        picks = picks[np.argsort(self._effort(picks), kind="stable")]
        return picks[firsts(np.packbits(picks > 0, axis=1))]

    def _varied(self, ranked: Ints) -> list[Ints]:
        """Those that change all the columns of an easier one, and more, go last."""
        kinds = [set(np.flatnonzero(picks)) for picks in ranked]
        extends = [any(easier < kind for easier in kinds[:at]) for at, kind in enumerate(kinds)]
        return list(ranked[np.argsort(extends, kind="stable")])


def firsts(rows: NDArray[np.integer]) -> Ints:
    """The positions, in order, of the rows that repeat no earlier one."""
    rows = np.ascontiguousarray(rows)
    as_bytes = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    return np.sort(np.unique(as_bytes, return_index=True)[1])
