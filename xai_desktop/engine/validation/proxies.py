"""How well inputs tell a row's group: learnt on half of a sample, and measured on the other."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import Partition
from xai_desktop.engine.validation.multiplicity import widened
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.engine.validation.segments.terms import described

FEWEST_MEMBERS = 10  # of a group that can be told, in each half
_MOST_ROWS, _MOST_CELLS = 20_000, 600_000
_BINS = 12
_PRIOR = 5.0  # rows' worth of the overall share, so that a rare level claims little
_SLIGHT = 0.55  # a lower AUC is of no account, however sure
_STRICTER = 2.5  # from a 95 % interval's one tail to a 1 % chance of a false alarm
_ROUNDS, _TREES = 6, 10


class Proxy(NamedTuple):
    name: str  # "" for all inputs together
    group: int  # the one that it tells best from the rest, in the learning half
    auc: Estimate
    is_clear: bool  # beyond chance, for all that were tried


class ProxySearch:
    def __init__(
        self, cohort: Cohort, groups: Partition, keys: Sequence[Hashable], seed: int
    ) -> None:
        count = min(_MOST_ROWS, max(_MOST_CELLS // max(len(keys), 1), 4000))
        sample = np.random.default_rng(seed).permutation(len(cohort))[:count]
        self.rows = len(sample)
        self._cohort, self._codes = cohort.only(sample), groups.codes[sample]
        self._keys, self._seed, self._count = keys, seed, len(groups)
        weights = np.ones(len(sample)) if cohort.weights is None else cohort.weights[sample]
        self._weights = weights / weights.mean()
        self._learnt, self._held = slice(len(sample) // 2), slice(len(sample) // 2, None)
        halves = [self._codes[half] for half in (self._learnt, self._held)]
        sizes = np.array([np.bincount(half, minlength=len(groups)) for half in halves])
        others = sizes.sum(axis=1, keepdims=True) - sizes
        self.tellable: Mask = np.minimum(sizes, others).min(axis=0) >= FEWEST_MEMBERS
        if len(groups) == 2:  # either gives the same figures, and the smaller is named
            self.tellable[groups.sizes.argmax()] = False
        elif groups.levels[-1] is None and self.tellable[:-1].any():
            self.tellable[-1] = False  # gaps come together, which would drown every real proxy
        self._features: list[tuple[Floats | None, Ints]] = []

    def singly(self) -> Work[list[Proxy]]:
        """The clear ones first, the strongest leading; then by their promise when learning."""
        found = []
        for key in self._keys:
            if own := described(self._cohort.table[key], self._cohort.rows):
                column, cells = own
                bins = binned(cells, column, _BINS)
                self._features.append((cells if isinstance(column, OrderedColumn) else None, bins))
                shares, promise = self._learn(bins)
                group = int(np.where(self.tellable, promise, -np.inf).argmax())
                proxy = self._measured(str(key), group, shares[bins[self._held], group])
                found.append(
                    ((proxy.is_clear, proxy.auc.value if proxy.is_clear else promise[group]), proxy)
                )
            yield None
        return [proxy for _, proxy in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def together(self, group: int) -> Work[Proxy]:
        """Boosted trees, which also see what only a pair of inputs gives away. After `singly`."""
        from sklearn.ensemble import HistGradientBoostingRegressor

        features = np.column_stack(
            [
                self._learn(bins)[0][bins, group] if cells is None else cells
                for cells, bins in self._features
            ]
        )
        features[:, np.isnan(features[self._learnt]).all(axis=0)] = 0.0  # it cannot bin these
        trees = HistGradientBoostingRegressor(
            max_depth=4,
            learning_rate=0.15,
            max_bins=63,
            early_stopping=False,
            warm_start=True,
            random_state=self._seed % 2**32,
        )
        members = (self._codes == group)[self._learnt] * 1.0
        weights = None if self._cohort.weights is None else self._weights[self._learnt]
        for step in range(1, _ROUNDS + 1):
            trees.set_params(max_iter=step * _TREES).fit(features[self._learnt], members, weights)
            yield None
        return self._measured("", group, trees.predict(features[self._held]))

    def _learn(self, bins: Ints) -> tuple[Floats, Floats]:
        """Each group's share of each bin, and the chi-squared of each group beyond chance."""
        cells = (bins * self._count + self._codes)[self._learnt]
        counts = np.bincount(cells, self._weights[self._learnt], (bins.max() + 1) * self._count)
        counts = counts.reshape(-1, self._count)
        totals, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
        shares = (counts + _PRIOR * overall) / (totals + _PRIOR)
        spread = ((counts - totals * overall) ** 2 / np.maximum(totals, 1e-12)).sum(axis=0)
        return shares, spread / np.maximum(overall * (1 - overall), 1e-12) - np.count_nonzero(
            totals
        )

    def _measured(self, name: str, group: int, guesses: Floats) -> Proxy:
        members, weights = self._codes[self._held] == group, self._weights[self._held]
        auc = Ranking(guesses, members, weights).auc().estimate
        tried = round(_STRICTER * (len(self._keys) + 1))
        return Proxy(name, group, auc, auc.value >= _SLIGHT and widened(auc, tried).low > 0.5)
