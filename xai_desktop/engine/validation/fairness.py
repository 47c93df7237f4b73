"""Rates by group, and their ratios."""

from collections.abc import Sequence
from math import inf

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.overview.estimates import Estimate, mean_of, ratio_of, share_of
from xai_desktop.engine.validation.groups import Partition
from xai_desktop.engine.validation.multiplicity import widened

Figures = list[Estimate | None]  # one for each group


def figure_of(values: Floats | Mask, weights: Floats | None) -> Estimate | None:
    """A share, or else a mean."""
    if values.dtype == bool:
        return share_of(values.astype(bool), weights)
    return mean_of(values.astype(float), weights=weights)


def by_group(
    groups: Partition, values: Floats | Mask, weights: Floats | None, among: Mask | None = None
) -> Figures:
    members = groups.members if among is None else [at[among[at]] for at in groups.members]
    return [figure_of(values[at], None if weights is None else weights[at]) for at in members]


def within(figures: Figures, least: float, most: float = inf) -> Figures:
    """The interval for a few rows' mean can reach past what is possible."""
    return [each and widened(each, 1, (least, most)) for each in figures]


def ratios_to_highest(rates: Sequence[Estimate | None], among: int = 1) -> Figures:
    """None where every rate is 0. With `among`, that many of the intervals cover at once.

    Which rate is truly the highest is not known. The ratio to it is the least of the ratios to all,
    so each end is the least of theirs. Any one of the high ends could fall short, so they widen.
    """
    known = {at: rate for at, rate in enumerate(rates) if rate is not None}
    if not (highest := max((rate.value for rate in known.values()), default=0)):
        return [None] * len(rates)
    ratios: Figures = [None] * len(rates)
    for at, rate in known.items():
        others = [other for place, other in known.items() if place != at]
        lows, highs, count = [1.0], [1.0], len(others) * among
        for other in others:
            usual = ratio_of(widened(rate, among, (0, 1)), widened(other, among, (0, 1)))
            wide = ratio_of(widened(rate, count, (0, 1)), widened(other, count, (0, 1)))
            lows.append(usual.low if usual else rate.low / other.high)
            highs.append(wide.high if wide else 1.0)
        ratios[at] = Estimate(rate.value / highest, min(lows), min(highs), rate.rows)
    return ratios


def excess_by_group(
    groups: Partition, hits: Mask, expected: Floats, weights: Floats | None
) -> Figures:
    """The share of hits, minus the mean of what was expected of those very rows."""
    excesses: Figures = []
    for share, at in zip(by_group(groups, hits, weights), groups.members, strict=True):
        if share is None:
            excesses.append(None)
            continue
        mean = float(np.average(expected[at], weights=None if weights is None else weights[at]))
        excesses.append(Estimate(share.value - mean, share.low - mean, share.high - mean, len(at)))
    return excesses
