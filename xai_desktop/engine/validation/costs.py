"""The cheapest cutoff, the cutoffs that cannot be told from it, and what it will really cost."""

from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Z95
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.bands import EVENTS, OTHERS, Tally, masses_of, mean_price
from xai_desktop.engine.validation.cohort import Cohort

FOLDS = 10


class Cheapest(NamedTuple):
    """`best`, `low` and `high` are positions in the tally's starts."""

    tally: Tally
    best: int
    low: int
    high: int
    # Each row is judged at a cutoff that was chosen without it. The saving is on the cohort's own.
    cost: Estimate
    saving: Estimate


def round_cutoffs(cohort: Cohort) -> Floats:
    """Cutoffs that can be typed: every 0.1 %, and finer near the ends; or a margin's like."""
    if cohort.model.units == "probability":
        fine = np.concatenate([np.arange(10, 100) / 10.0**places for places in (4, 5, 6)])
        return np.unique(np.round([*fine, *np.arange(10, 991) / 1000, *(1 - fine)], 6))
    low, high = float(cohort.score.min()), float(cohort.score.max())
    middle = float(np.ptp(np.quantile(cohort.score, [0.01, 0.99])))
    places = -int(np.floor(np.log10(max(middle / 200, (high - low) / 2000) or 1.0)))
    steps = np.arange(np.floor(low * 10.0**places), np.floor(high * 10.0**places) + 2)
    return np.round(steps / 10.0**places, places) + 0.0


def cheapest_steps(cohort: Cohort, miss: float, alarm: float, seed: int) -> Work[Cheapest]:
    """Both costs are above 0."""
    tally = Tally(cohort, round_cutoffs(cohort))
    yield None
    totals = miss * tally.below[:, EVENTS, 0] + alarm * tally.above[:, OTHERS, 0]
    best = _lowest(totals)
    alike = np.flatnonzero(totals - totals[best] <= Z95 * _spreads(tally, best, miss, alarm))

    folds = np.random.default_rng(seed).permutation(len(cohort)) % FOLDS
    yield None
    cells = (folds * (len(tally) + 1) + tally.band + 1) * 2 + cohort.is_event
    masses = masses_of(cells, cohort.weights, FOLDS * (len(tally) + 1) * 2)[:, 0].reshape(
        FOLDS, -1, 2
    )
    # Leaving a band unflagged costs its misses and saves its false alarms.
    rises = np.cumsum(masses @ [-alarm, miss], axis=1)[:, :-1]
    chosen = np.array([_lowest(rises.sum(axis=0) - own) for own in rises])
    yield None
    cost, saving = _judged(cohort, tally.band >= chosen[folds], tally.starts[best], miss, alarm)
    yield None
    # The folds' cutoffs jump about, which can make them dearer than the one that is offered.
    hoped, its = _judged(cohort, tally.band >= best, tally.starts[best], miss, alarm)
    cost = cost._replace(low=min(cost.low, hoped.low), high=max(cost.high, hoped.high))
    saving = saving._replace(low=min(saving.low, its.low), high=max(saving.high, its.high))
    return Cheapest(tally, best, int(alike[0]), int(alike[-1]), cost, saving)


def _judged(
    cohort: Cohort, flagged: Mask, cutoff: float, miss: float, alarm: float
) -> tuple[Estimate, Estimate]:
    """The cost of flagging those rows, and the saving on what the cohort flags."""
    both = masses_of(4 * cohort.flagged + 2 * flagged + cohort.is_event, cohort.weights, 8)
    # Rows could change sides between two cutoffs even if none of these does.
    now = np.nan if cohort.cutoff is None else cohort.cutoff
    joins, leaves = bool(both[2:4].any() or cutoff < now), bool(both[4:6].any() or cutoff > now)
    savings = [0, 0, -alarm * joins, miss * joins, alarm * leaves, -miss * leaves, 0, 0]
    return mean_price([0, miss, alarm, 0], both[:4] + both[4:]), mean_price(savings, both)


def _lowest(totals: Floats) -> int:
    """Of several that are as cheap, the middle one."""
    ties = np.flatnonzero(totals <= totals.min() + 1e-12 * np.abs(totals).max())
    return int(ties[len(ties) // 2])


def _spreads(tally: Tally, best: int, miss: float, alarm: float) -> Floats:
    """The standard error of each cutoff's total cost minus the best's, from the rows between.

    A few rows may hold no event by chance, so it is at least that of rows which break even.
    """
    between = np.abs(tally.below - tally.below[best])
    whole = tally.below[0] + tally.above[0]
    heft = whole[:, 1] / whole[:, 0]  # the usual weight of each kind
    even = miss * alarm * (miss * heft[EVENTS] + alarm * heft[OTHERS]) / (miss + alarm)
    seen = between[:, :, 1] @ [alarm**2, miss**2]
    return np.sqrt(np.maximum(seen, even * between[:, :, 0].sum(axis=1))) + 1e-9 * miss
