"""Where a model is wrong, told apart from where the outcome is merely hard to foresee."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.overview.estimates import Estimate, mean_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import grouped
from xai_desktop.engine.validation.multiplicity import widened
from xai_desktop.engine.validation.segments import symptoms, terms
from xai_desktop.engine.validation.segments.finder import (
    ConfirmedSegment,
    SegmentFinder,
    finder_for,
)

_MOST_FAULTS, _MOST_HARD = 5, 2
_SAMPLE = 5000
_STRICTER = 10  # than a 95 % interval, to keep within the finder's rate of false alarms
_SLIGHT = 0.03  # of the rows: fewer surplus mistakes are of no account


class Weaknesses(NamedTuple):
    finder: SegmentFinder
    weak: list[ConfirmedSegment]  # wrong, and with more loss than the other rows; the worst first
    mild: list[ConfirmedSegment]  # wrong, though with no more loss
    hard: list[ConfirmedSegment]  # many mistakes, but no fault was confirmed


def weaknesses(
    cohort: Cohort, seed: int, barred: Collection[str] = (), effort: float = 1.0
) -> Work[Weaknesses]:
    finder = yield from finder_for(cohort, seed, barred, effort)
    found = yield from finder.segments(lambda at: symptoms.faults(cohort.only(at)), _MOST_FAULTS)
    judged = cohort.only(finder.confirming)
    if cohort.model.classes is not None:  # a number comes with no claim of how sure it is
        hard = yield from finder.segments(
            lambda at: symptoms.difficulty(cohort.only(at)), _MOST_HARD, beside=found
        )
        found += [_excused(each, judged, each.met[finder.confirming]) for each in hard]
    losses, ranked, mild = symptoms.losses_of(judged), [], []
    for segment in (each for each in found if each.kind != "hard"):
        loss = _mean(losses, judged, segment.met[finder.confirming])
        if loss.value > np.average(losses, weights=judged.weights):
            ranked.append((-loss.low, segment))
        elif segment.kind != "large_errors":
            mild.append(segment)
    weak = [segment for _, segment in sorted(ranked, key=lambda pair: pair[0])]
    return Weaknesses(finder, weak, mild, [each for each in found if each.kind == "hard"])


def _excused(segment: ConfirmedSegment, judged: Cohort, inside: Mask) -> ConfirmedSegment:
    """Many mistakes are no fault only if the scores foretell them, and beat a coin.

    Rows of like score cannot show these two faults where nearly all of them lie in the segment.
    """
    claimed = symptoms.faults(judged)[-1].expected
    assert claimed is not None
    expected = _mean(claimed, judged, inside)
    segment = segment._replace(expected=expected)
    if judged.model.units != "probability":
        return segment
    usual = _mean(symptoms.mistakes_of(judged) - claimed, judged, ~inside).high
    if widened(segment.found, _STRICTER).low - expected.value > max(usual, _SLIGHT):
        return segment._replace(kind="mistakes")
    losses, guessed = symptoms.losses_of(judged), 1 - 1 / judged.scores.shape[1]
    there, elsewhere = (_mean(losses, judged, rows).value for rows in (inside, ~inside))
    # A guess is wrong in `guessed` of the rows, and has half of that as its loss.
    is_blind = segment.found.low >= 0.8 * guessed and there >= max(0.48 * guessed, 2 * elsewhere)
    return segment._replace(kind="no_skill") if is_blind else segment


def _mean(values: Floats, cohort: Cohort, rows: Mask) -> Estimate:
    mean = mean_of(values[rows], weights=None if cohort.weights is None else cohort.weights[rows])
    assert mean is not None  # a confirmed segment has rows on both sides
    return mean


def most_telling(cohort: Cohort, errors: Floats, seed: int) -> Work[str]:
    """The input along which the errors differ most, in a sample."""
    sample = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:_SAMPLE])
    shares = {}
    for key in terms.input_keys(cohort):
        if found := terms.described(cohort.table[key], cohort.rows[sample]):
            shares[str(key)] = terms.explained(grouped(*found).codes, errors[sample])
        yield None
    return max(shares, key=shares.__getitem__)
