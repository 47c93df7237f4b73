"""What happens to scores and decisions when inputs are a little wrong, or missing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import paired
from xai_desktop.engine.validation.metrics import unlikeness
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.engine.validation.varying import MOST_ROWS, Varied, skewed_mean


def noisy(sample: Varied, at: int, noise: float) -> Floats:
    """One column's cells, disturbed. They are values that the data has, and gaps stay gaps.

    A number or date gets normal noise of `noise` standard deviations, and then one of the two
    values beside it, by lot: rounding to the nearer would leave most counts as they are.
    A level is drawn anew from the data, with chance `noise`.
    """
    assert sample.cohort.domain is not None
    cells, reference = sample.cells[:, at], sample.cohort.domain.cells[:, at]
    present = reference[~np.isnan(reference)]
    present = present[:: len(present) // MOST_ROWS + 1]
    if not len(present):
        return cells
    # A stream each, so that a row's noise is the same in a larger sample, and for any `noise`.
    first, second = (np.random.default_rng([sample.seed, at, each]) for each in (1, 2))
    lots = first.random(len(cells))
    if not isinstance(sample.columns[at], OrderedColumn):
        moved = np.where(lots < noise, second.choice(present, len(cells)), cells)
    else:
        values = np.union1d(present, cells[~np.isnan(cells)])
        wanted = np.nan_to_num(cells) + noise * present.std() * second.normal(size=len(cells))
        places = np.interp(wanted, values, np.arange(len(values)))
        moved = values[places.astype(np.intp) + (lots < places % 1)]
    return np.where(np.isnan(cells), np.nan, moved)


@dataclass(frozen=True, eq=False)
class Upset:
    """The rows that the model still scores, before and after a disturbance."""

    sample: Varied
    before: Cohort
    after: Cohort
    refused: int

    @cached_property
    def changes(self) -> Floats:
        changes = self.after.score - self.before.score
        return np.where(np.abs(changes) <= self.sample.rounding, 0, changes)

    @cached_property
    def flipped(self) -> Mask | None:
        """None for a number."""
        if (model := self.before.model).classes is None:
            return None
        if self.before.cutoff is None:
            return model.predicted(self.before.scores) != model.predicted(self.after.scores)
        return self.before.flagged != self.after.flagged

    @cached_property
    def flips(self) -> Estimate | None:
        return None if self.flipped is None else share_of(self.flipped, self.before.weights)

    @cached_property
    def shift(self) -> Estimate:
        return skewed_mean(self.changes, self.before.weights)

    @cached_property
    def size(self) -> Estimate:
        return skewed_mean(np.abs(self.changes), self.before.weights, floor=0)

    @cached_property
    def quality_change(self) -> Estimate | None:
        """Of the AUC, or of the mean absolute error. None if the outcomes cannot tell."""
        known = ~np.isnan(self.before.truth)
        if known.sum() < 3:
            return None
        pair = before, after = self.before.only(known), self.after.only(known)
        if before.model.classes is None:
            one, other = (np.abs(each.score - each.truth) for each in pair)
            return skewed_mean(other - one, after.weights)
        if before.is_event.all() or not before.is_event.any():
            return None
        first, second = (Ranking(each.score, each.is_event, each.weights).auc() for each in pair)
        return paired(first, second, unlikeness(before, after))


def upset(sample: Varied, own: Floats, cells: Floats) -> Work[Upset | None]:
    """`own` are the rows' scores, asked for in the same way. None if the model refuses `cells`."""
    scores = yield from sample.ask(cells)
    taken = ~np.isnan(scores[:, 0] + own[:, 0])
    if taken.sum() < 2:
        return None
    kept = sample.only(taken)
    before = replace(sample.cohort.only(kept.places), scores=own[taken])
    return Upset(kept, before, replace(before, scores=scores[taken]), int((~taken).sum()))
