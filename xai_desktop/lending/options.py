"""The search for small changes that get an application approved.

A candidate is a row of *picks*: for each lever, a position among its values, where 0 is no change.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations, product

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.steps import Work
from xai_desktop.lending.actionable import ActionableFeature

_WHOLE_GRID = 12_000  # up to this many candidates, all are tried
_PAIRS, _RANDOM, _LAST_RESORT = 5000, 2000, 30_000
_STARTS, _DESCENT_VALUES = 8, 100
_TRIMMED = 12
_EFFORT_A_CHANGE = 0.5  # one change is simpler to act on than two half as large
_MOST_FOR_SUBSETS = 8
_BATCH = 4096


class RecourseSearch:
    def __init__(
        self, features: Sequence[ActionableFeature], excess: Callable[[Ints], Floats], seed: int
    ):
        """`excess` says how far candidates are from approval: below 0, they are approved."""
        self._actionable, self._excess = features, excess
        self._sizes = [len(feature.cells) for feature in features]
        self._random = np.random.default_rng(seed)
        self._tried = np.zeros((0, len(features)), dtype=np.intp)
        self._results = np.zeros(0)

    def run(self) -> Work[list[Ints]]:
        """Candidates with nothing to spare, each changing other columns; the best first."""
        if not self._actionable:
            return []
        if math.prod(self._sizes) <= _WHOLE_GRID:
            yield from self._try(np.array(list(product(*map(range, self._sizes)))))
        else:
            yield from self._explore()
        trimmed = []
        for picks in self._best_of_each_kind(self._tried[self._results < 0])[:_TRIMMED]:
            trimmed.append((yield from self._trim(picks)))
        return self._varied(self._best_of_each_kind(np.array(trimmed))) if trimmed else []

    def _explore(self) -> Work[None]:
        nothing = np.zeros(len(self._sizes), dtype=np.intp)
        yield from self._try(self._one_moved(nothing, [np.arange(1, n) for n in self._sizes]))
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
            results[start : start + _BATCH] = self._excess(picks[start : start + _BATCH])
            yield None
        self._tried = np.vstack([self._tried, picks])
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
        count, blocks = max(math.isqrt(_PAIRS // len(pairs)), 1), []
        for pair in pairs:
            grid = list(product(*(self._spread(feature, count) for feature in pair)))
            blocks.append(np.zeros((len(grid), len(self._sizes)), dtype=np.intp))
            blocks[-1][:, pair] = grid
        return np.vstack(blocks)

    def _drawn(self, count: int) -> Ints:
        """From candidates that change few columns to ones that change all."""
        picks = self._random.integers(1, self._sizes, (count, len(self._sizes)))
        return picks * (
            self._random.random(picks.shape) < self._random.uniform(0.3, 1.2, (count, 1))
        )

    def _descend(self) -> Work[None]:
        """From the nearest misses, moves whichever one lever helps most, while any does."""
        values = [np.append(0, self._spread(at, _DESCENT_VALUES)) for at in range(len(self._sizes))]
        for start in np.argsort(self._results, kind="stable")[:_STARTS]:
            picks, reached = self._tried[start], self._results[start]
            while reached >= 0:
                near = self._one_moved(picks, values)
                results = yield from self._try(near)
                if results.min() >= reached:
                    break
                picks, reached = near[results.argmin()], results.min()

    def _trim(self, picks: Ints) -> Work[Ints]:
        """Until no change can be dropped, and none made smaller."""
        while True:
            pairs = zip(self._actionable, picks, strict=True)
            smaller = [
                np.flatnonzero(feature.effort < feature.effort[pick]) for feature, pick in pairs
            ]
            near, changed = self._one_moved(picks, smaller), np.flatnonzero(picks)
            if 2 < len(changed) <= _MOST_FOR_SUBSETS:
                kept = np.zeros((2 ** len(changed) - 1, len(picks)), dtype=np.intp)
                kept[:, changed] = list(product((0, 1), repeat=len(changed)))[:-1]
                near = np.vstack([near, kept * picks])
            near = near[near.any(axis=1)]
            enough = near[(yield from self._try(near)) < 0]
            if not len(enough):
                return picks
            picks = enough[self._effort(enough).argmin()]

    def _effort(self, picks: Ints) -> Floats:
        efforts = sum(feature.effort[picks[:, at]] for at, feature in enumerate(self._actionable))
        return np.round(efforts + _EFFORT_A_CHANGE * (picks > 0).sum(axis=1), 9)

    def _best_of_each_kind(self, picks: Ints) -> Ints:
        """The easiest candidate for each set of changed columns, easiest first."""
        picks = picks[picks.any(axis=1)]
        picks = picks[np.argsort(self._effort(picks), kind="stable")]
        return picks[np.sort(np.unique(picks > 0, axis=0, return_index=True)[1])]

    def _varied(self, ranked: Ints) -> list[Ints]:
        """Those that change all the columns of an easier one, and more, go last."""
        kinds = [set(np.flatnonzero(picks)) for picks in ranked]
        extends = [any(easier < kind for easier in kinds[:at]) for at, kind in enumerate(kinds)]
        return list(ranked[np.argsort(extends, kind="stable")])
