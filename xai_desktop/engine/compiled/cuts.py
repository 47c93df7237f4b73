"""The exact source values at which splits change sides, found through the preprocessing."""

from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding

_ROWS_A_ROUND = 2048
_GUESSING_ROUNDS = 3
_AROUND_A_GUESS = np.array([-64, -2, -1, 0, 1, 2, 64])  # in steps of one float64
_SIGN = np.int64(-(2**63))


def find_cuts(encoding: Encoding, domain: Domain, thresholds: list[Floats]) -> list[Floats]:
    """For each column, the last cell of every range in which no feature crosses a threshold.

    Between a column's marks its features are monotone, so two cells on the same side of every
    threshold have only such cells between them. All other gaps are narrowed to adjacent floats.
    """
    searches = {
        at: _CutSearch(_seeds(encoding, domain, at), [thresholds[one] for one in features])
        for at, features in enumerate(encoding.features)
        if at not in domain.listed
    }
    columns = range(len(encoding.features))
    while any(len(search.wanted) for search in searches.values()):
        wanted = [searches[at].wanted if at in searches else np.empty(0) for at in columns]
        encoded = encoding.encode(wanted)
        for at, search in searches.items():
            if len(search.wanted):
                search.learn(encoding.dense(encoded[at]))
    return [searches[at].cuts() if at in searches else domain.listed[at][:-1] for at in columns]


def cells_of_codes(encoding: Encoding, domain: Domain, cuts: list[Floats]) -> list[Floats]:
    """One cell for each code. A stand-in takes the place of any that the model refuses."""
    samples = [np.hstack([np.nan, each, domain.high[at]]) for at, each in enumerate(cuts)]
    for at, each in enumerate(samples):
        each[~domain.holds(at, each)] = each[1] if domain.holds(at, each)[1] else encoding.usual[at]
    return samples


def _seeds(encoding: Encoding, domain: Domain, column: int) -> Floats:
    marks = encoding.marks(column)
    between = (marks[:-1] + marks[1:]) / 2
    usual = encoding.usual[column]
    ends = [domain.low[column], domain.high[column], marks[:1] - 1, marks[-1:] + 1]
    seeds = np.unique(np.hstack([*ends, marks, between, 0, usual, 2 * abs(usual) + 1]))
    return seeds[domain.holds(column, seeds) & ~np.isnan(seeds)]


class _CutSearch:
    """One column's tried cells, in order, with their features and the sides that they are on."""

    def __init__(self, seeds: Floats, thresholds: list[Floats]) -> None:
        self.wanted, self._thresholds, self._round = seeds, thresholds, 0
        self._cells = np.empty(0)
        self._features = np.empty((0, len(thresholds)))
        self._sides = np.empty((0, len(thresholds)), dtype=np.intp)

    def learn(self, features: Floats) -> None:
        sides = np.empty(features.shape, dtype=np.intp)
        for at, thresholds in enumerate(self._thresholds):
            sides[:, at] = np.searchsorted(thresholds, features[:, at])
        sides[np.isnan(features)] = -1
        cells = np.concatenate([self._cells, self.wanted])
        order = np.argsort(cells, kind="stable")
        sides = np.concatenate([self._sides, sides])[order]
        changes = (sides[1:] != sides[:-1]).any(axis=1)
        needed = np.append(changes, False) | np.append(False, changes)
        self._cells, self._sides = cells[order][needed], sides[needed]
        self._features = np.concatenate([self._features, features])[order][needed]

        ranks = float_ranks(self._cells)
        gaps = self._changes()
        gaps = gaps[ranks[gaps] + 1 < ranks[gaps + 1]]
        self._round += 1
        tries = [ranks_between(ranks[gaps], ranks[gaps + 1])]
        if len(gaps) and self._round <= _GUESSING_ROUNDS:
            tries.append(self._guesses(gaps, ranks))
        self.wanted = ranked_floats(np.unique(np.concatenate(tries)))

    def cuts(self) -> Floats:
        return self._cells[self._changes()]

    def _changes(self) -> Ints:
        return np.flatnonzero((self._sides[1:] != self._sides[:-1]).any(axis=1))

    def _guesses(self, gaps: Ints, ranks: Ints) -> Ints:
        """Where each threshold would be crossed if its feature were a straight line in the gap."""
        guesses: list[Ints] = [np.empty(0, dtype=np.int64)]
        for at, thresholds in enumerate(self._thresholds):
            first, last = np.sort([self._sides[gaps, at], self._sides[gaps + 1, at]], axis=0)
            counts = np.where(first < 0, 0, last - first)
            gap = gaps.repeat(counts)
            crossed = np.arange(len(gap)) + (first - np.cumsum(counts) + counts).repeat(counts)
            cells, feature = self._cells, self._features[:, at]
            slope = (cells[gap + 1] - cells[gap]) / (feature[gap + 1] - feature[gap])
            near = gap + (np.abs(cells[gap + 1]) < np.abs(cells[gap]))  # loses the fewest digits
            guess = float_ranks(cells[near] + (thresholds[crossed] - feature[near]) * slope)
            around = guess[:, None] + _AROUND_A_GUESS
            guesses.append(around[(around > ranks[gap, None]) & (around < ranks[gap + 1, None])])
        return np.concatenate(guesses)


def ranks_between(low: Ints, high: Ints) -> Ints:
    """Evenly spaced ranks inside each gap. No gap spans zero, so their widths fit in 64 bits."""
    ways = min(max(_ROWS_A_ROUND // max(len(low), 1), 2), 256)
    step = np.maximum((high - low) // ways, 1)
    inner: Any = low[:, None] + step[:, None] * np.arange(1, ways)
    return inner[inner < high[:, None]]


def float_ranks(cells: Floats) -> Ints:
    """Integers in the floats' own order, with adjacent floats one apart."""
    bits = cells.view(np.int64)
    return np.where(bits < 0, _SIGN - bits, bits)


def ranked_floats(ranks: Ints) -> Floats:
    return np.where(ranks < 0, _SIGN - ranks, ranks).view(np.float64)
