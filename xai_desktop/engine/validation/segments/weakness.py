"""Where a model is wrong, told apart from where the outcome is merely hard to foresee."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.estimates import mean_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import grouped
from xai_desktop.engine.validation.segments import symptoms, terms
from xai_desktop.engine.validation.segments.finder import (
    ConfirmedSegment,
    SegmentFinder,
    finder_for,
)

_MOST_FAULTS, _MOST_HARD = 5, 2
_SAMPLE = 5000


class Weaknesses(NamedTuple):
    finder: SegmentFinder
    weak: list[ConfirmedSegment]  # wrong, and with more loss than the other rows; the worst first
    mild: list[ConfirmedSegment]  # wrong, though with no more loss
    hard: list[ConfirmedSegment]  # many mistakes, but no fault was confirmed


def weaknesses(cohort: Cohort, seed: int, barred: Collection[str] = ()) -> Work[Weaknesses]:
    finder = yield from finder_for(cohort, seed, barred)
    wrong = yield from finder.segments(lambda at: symptoms.faults(cohort.only(at)), _MOST_FAULTS)
    judged = cohort.only(finder.confirming)
    losses, weights = symptoms.losses_of(judged), judged.weights
    ranked, mild = [], []
    for segment in wrong:
        inside = segment.met[finder.confirming]
        loss = mean_of(losses[inside], weights=None if weights is None else weights[inside])
        if loss and loss.value > np.average(losses, weights=weights):
            ranked.append((-loss.low, segment))
        elif segment.kind != "large_errors":
            mild.append(segment)
    weak = [segment for _, segment in sorted(ranked, key=lambda pair: pair[0])]
    if cohort.model.classes is None:  # a number comes with no claim of how sure it is
        return Weaknesses(finder, weak, mild, [])
    hard = yield from finder.segments(
        lambda at: symptoms.difficulty(cohort.only(at)), _MOST_HARD, beside=wrong
    )
    if hard and (claimed := symptoms.faults(judged)[-1].expected) is not None:
        for at, inside in enumerate([segment.met[finder.confirming] for segment in hard]):
            own = None if weights is None else weights[inside]
            hard[at] = hard[at]._replace(expected=mean_of(claimed[inside], weights=own))
    return Weaknesses(finder, weak, mild, hard)


def most_telling(cohort: Cohort, errors: Floats, seed: int) -> Work[str]:
    """The input along which the errors differ most, in a sample."""
    sample = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:_SAMPLE])
    shares = {}
    for key in terms.input_keys(cohort):
        if found := terms.described(cohort.table[key], cohort.rows[sample]):
            shares[str(key)] = terms.explained(grouped(*found).codes, errors[sample])
        yield None
    return max(shares, key=shares.__getitem__)
