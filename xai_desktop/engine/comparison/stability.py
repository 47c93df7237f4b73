"""The population stability index (PSI) of a column, with its interval and the level of noise."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, ndtr

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, effective_rows
from xai_desktop.engine.results import Z95

FLOOR = 1e-4  # the least share that a bin is taken to have
MODERATE, LARGE = 0.1, 0.25  # the customary limits

# How far the simulated populations lie apart, where 1 is as far as the samples do.
_STRETCHES = np.array([0, 0.3, 0.6, 0.8, 1, 1.25, 1.6, 2.2, 3.2])
_MOST_SIMULATIONS, _LEAST_SIMULATIONS, _SIMULATED_BINS = 150, 20, 10_000


class Binning(NamedTuple):
    """The bins in order, and then one for gaps."""

    column: Column
    cuts: Floats | None  # a bin holds its upper cut; None for a bin a level

    @property
    def bins(self) -> int:
        return len(self.column.levels) + 1 if self.cuts is None else len(self.cuts) + 2

    def codes(self, cells: Floats) -> Ints:
        if self.cuts is None:
            return np.nan_to_num(cells, nan=self.bins - 1).astype(np.intp)
        return binned(self.cuts, cells)


class ColumnSample(NamedTuple):
    """One data set's cells of a column."""

    cells: Floats
    weights: Floats | None = None

    @property
    def size(self) -> int:
        """As many rows of equal weight would be as precise."""
        return len(self.cells) if self.weights is None else round(effective_rows(self.weights))


class Stability(NamedTuple):
    binning: Binning
    shares: Floats  # 2 × bins
    psi: Estimate
    noise: float  # two samples of one population, of these sizes, stay below it 19 times in 20
    chance: float  # that they would differ as much as these

    @property
    def terms(self) -> Floats:
        return _terms(*self.shares)


def binned(cuts: Floats, cells: Floats) -> Ints:
    """How many of a few cuts lie below each cell. For so few, this beats a binary search."""
    codes = np.isnan(cells) * np.uint8(len(cuts) + 1)
    for cut in cuts:
        codes += cells > cut
    return codes.astype(np.intp)


def binning_of(column: Column, first: ColumnSample) -> Binning:
    """The first data set's deciles, with ties merged, or else the column's levels."""
    if not isinstance(column, OrderedColumn):
        return Binning(column, None)
    known = np.isfinite(first.cells)
    values, deciles = first.cells[known], np.arange(1, 10) / 10
    if not len(values):
        return Binning(column, np.empty(0))
    if first.weights is None or not np.ptp(first.weights):
        cuts = np.unique(np.quantile(np.sort(values), deciles))  # sorting is the quicker way
    else:
        weights = first.weights[known]
        cuts = np.unique(np.quantile(values, deciles, weights=weights, method="inverted_cdf"))
    if cuts[0] == values.max():  # one bin would hold all, and a fall could not show
        cuts = np.array([np.nextafter(cuts[0], -np.inf), cuts[0]])
    return Binning(column, cuts)


def stability_of(
    column: Column, first: ColumnSample, other: ColumnSample, seed: int = 0
) -> Stability:
    binning = binning_of(column, first)
    totals = [
        np.bincount(binning.codes(each.cells), each.weights, binning.bins)
        for each in (first, other)
    ]
    shares = np.array([each / each.sum() for each in totals])
    sizes = np.array([first.size, other.size])
    value = float(_terms(*shares).sum())
    low, high, noise, chance = _uncertainty(shares[:, shares.any(axis=0)], sizes, value, seed)
    rows = len(first.cells) + len(other.cells)
    return Stability(binning, shares, Estimate(value, low, high, rows), noise, chance)


def _terms(first: Floats, other: Floats) -> Floats:
    first, other = np.maximum(first, FLOOR), np.maximum(other, FLOOR)
    return (other - first) * np.log(other / first)


def _uncertainty(
    shares: Floats, sizes: Ints, value: float, seed: int
) -> tuple[float, float, float, float]:
    """The ends of the interval, the level of noise, and the chance of so large a value.

    A sample's PSI overstates its population's. So samples are drawn from populations that lie ever
    further apart, and the interval holds the PSIs of those that could have given `value`.
    """
    if shares.shape[1] < 2:
        return 0.0, 0.0, 0.0, 1.0
    pooled, root = sizes @ shares / sizes.sum(), np.sqrt(value)
    truths, means, spreads = _simulated(shares * sizes[:, None], np.random.default_rng(seed))
    low, high = (
        float(np.interp(root, np.maximum.accumulate(means + sign * Z95 * spreads), truths)) ** 2
        for sign in (1, -1)
    )
    # Each of the two tests is too hasty on some sparse tables, and seldom on the same ones.
    pearson = float(sizes @ ((shares - pooled) ** 2 / pooled).sum(axis=1))
    simulated = ndtr((means[0] - root) / spreads[0]) if spreads[0] else 1.0
    chance = float(max(chdtrc(len(pooled) - 1, pearson), simulated))
    return min(low, value), max(high, value), float(means[0] + 1.645 * spreads[0]) ** 2, chance


def _simulated(counts: Floats, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """For each stretch, the root of the populations' PSI, and the mean and spread of a sample's.

    The root is nearly normal. Each bin keeps its count of rows, which are dealt to the two sides
    anew, since a bootstrap would lose the rare levels that make most of the noise.
    """
    totals, sizes = np.ceil(counts.sum(axis=0) - 1e-6).clip(1)[:, None], counts.sum(axis=1)
    # A row more, shared by the sides, keeps an empty bin from staying empty.
    leans = np.log(np.divide(*(counts / sizes[:, None] + 1 / sizes.sum())))
    chances = expit(np.log(sizes[0] / sizes[1]) + _STRETCHES[:, None] * leans)[..., None]
    count = int(np.clip(_SIMULATED_BINS // len(totals), _LEAST_SIMULATIONS, _MOST_SIMULATIONS))
    dealt = random.binomial(totals.astype(np.int64), chances, (len(chances), len(totals), count))
    others = random.gamma(totals, size=dealt.shape[1:])  # what the bins' counts might have been

    def roots(first: Floats, both: Floats) -> Floats:
        sides = (
            each / each.sum(axis=1, keepdims=True).clip(1e-9) for each in (first, both - first)
        )
        return np.sqrt(_terms(*sides).sum(axis=1))

    samples = roots(dealt.astype(float), totals)
    variances = samples.var(axis=1, ddof=1) + roots(chances * others, others).var(axis=1, ddof=1)
    return roots(chances * totals, totals)[:, 0], samples.mean(axis=1), np.sqrt(variances)
