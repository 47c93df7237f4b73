"""What one data set has and the other lacks: levels, gaps, and values beyond the old range."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import hypergeom

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.comparison.shared_columns import SharedColumn
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, share_of

NoveltyKind = Literal["new", "vanished", "gaps", "below", "above"]


class Novelty(NamedTuple):
    kind: NoveltyKind
    cells: Floats  # the levels, the commonest first; or the old range's end
    shares: tuple[Estimate, Estimate]  # of each data set's rows
    chance: float  # that two samples of one population would show as much

    @property
    def in_other(self) -> bool:
        """Whether its rows are the other data set's."""
        return self.shares[1].value > self.shares[0].value

    def marks(self, cells: Floats) -> Mask:
        return _marks(self.kind, self.cells, cells)


def novelties_of(shared: SharedColumn) -> Iterator[Novelty]:
    """Gaps count if their share changes beyond chance, or they come or go altogether."""
    one, two = (each.cells[~np.isnan(each.cells)] for each in (shared.first, shared.other))
    gaps = _novelty(shared, "gaps", np.empty(0))
    if gaps.chance < 0.05 or (gaps.shares[0].value == 0) != (gaps.shares[1].value == 0):
        yield gaps
    if not len(one) or not len(two):
        return
    if isinstance(shared.column, OrderedColumn):
        if two.min() < (least := one.min()):
            yield _novelty(shared, "below", np.array([least]))
        if two.max() > (most := one.max()):
            yield _novelty(shared, "above", np.array([most]))
        return
    counts = [
        np.bincount(each.astype(np.intp), None, len(shared.column.levels)) for each in (one, two)
    ]
    kinds: tuple[NoveltyKind, ...] = ("vanished", "new")
    for kind, has, lacks in zip(kinds, counts, counts[::-1], strict=True):
        if len(levels := np.flatnonzero((has > 0) & (lacks == 0))):
            levels = levels[np.argsort(-has[levels], kind="stable")]
            chance = _chance_of_alone(has + lacks, has.sum(), has[levels].sum())
            yield _novelty(shared, kind, levels.astype(float))._replace(chance=chance)


def _chance_of_alone(totals: Ints, side: int, alone: int) -> float:
    """A bound on the chance that so many of a side's rows are in levels that the other lacks, were
    each level's rows dealt at random. A large level does it alone; Chernoff's covers the rest.
    """
    sizes, counts = np.unique(totals[totals > 0], return_counts=True)
    logs, small = sizes * np.log(side / totals.sum()), sizes < alone
    rates = np.geomspace(0.01, 30, 40)
    each = np.logaddexp(np.log(-np.expm1(logs)), logs + rates[:, None] * sizes)
    together = np.exp(min((each[:, small] @ counts[small] - rates * alone).min(), 0))
    return min(float(together + counts[~small] @ np.exp(logs[~small])), 1.0)


def _marks(kind: NoveltyKind, own: Floats, cells: Floats) -> Mask:
    if kind == "gaps":
        return np.isnan(cells)
    if kind in ("below", "above"):
        return cells < own[0] if kind == "below" else cells > own[0]
    return np.isin(cells, own)


def _novelty(shared: SharedColumn, kind: NoveltyKind, own: Floats) -> Novelty:
    """With the chance by Fisher's exact test."""
    samples = shared.first, shared.other
    one, two = (share_of(_marks(kind, own, each.cells), each.weights) for each in samples)
    assert one is not None
    assert two is not None
    sides = sorted(zip((one.value, two.value), samples, strict=True), key=lambda side: side[0])
    (lesser, rarer), (greater, commoner) = sides
    few, many = round(lesser * rarer.size), round(greater * commoner.size)
    chance = hypergeom.sf(many - 1, rarer.size + commoner.size, few + many, commoner.size)
    return Novelty(kind, own, (one, two), min(float(chance) * (1 + (kind == "gaps")), 1.0))
