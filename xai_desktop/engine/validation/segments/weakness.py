"""Where a model is wrong, told apart from where the outcome is merely hard to foresee."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.overview.estimates import Estimate, mean_of, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.engine.validation.groups import grouped
from xai_desktop.engine.validation.multiplicity import widened
from xai_desktop.engine.validation.segments import symptoms, terms
from xai_desktop.engine.validation.segments.finder import (
    ConfirmedSegment,
    SegmentFinder,
    finder_for,
)
from xai_desktop.engine.validation.segments.search import FEWEST_ROWS
from xai_desktop.engine.validation.segments.symptoms import SymptomKind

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
        for segment in hard:
            found += _judged(segment, found, cohort, finder.confirming)
    losses, ranked, mild = symptoms.losses_of(judged), [], []
    if judged.model.classes is None:
        losses = symptoms.clipped(losses)
    for segment in (each for each in found if each.kind != "hard"):
        loss = _mean(losses, judged, segment.met[finder.confirming])
        if loss.value > np.average(losses, weights=judged.weights):
            ranked.append((-loss.low, segment))
        elif segment.kind != "large_errors":
            mild.append(segment)
    weak = [segment for _, segment in sorted(ranked, key=lambda pair: pair[0])]
    return Weaknesses(finder, weak, mild, [each for each in found if each.kind == "hard"])


def _judged(
    segment: ConfirmedSegment, earlier: list[ConfirmedSegment], cohort: Cohort, rows: Ints
) -> list[ConfirmedSegment]:
    """A segment of many mistakes as a fault, as merely hard, or not at all."""
    whole = cohort.only(rows)
    claimed = symptoms.faults(whole)[-1].expected
    assert claimed is not None
    expected = _mean(claimed, whole, segment.met[rows])
    segment = segment._replace(expected=expected)
    for other in earlier:
        rows = rows[~other.met[rows]]
    if fault := _fault_in(cohort.only(rows), segment.met[rows]):
        return [segment._replace(kind=fault)]
    # If its scores do not foretell the mistakes, they come of another segment's fault, or of all.
    return [segment] if widened(segment.found, _STRICTER).low <= expected.value + _SLIGHT else []


def _fault_in(cohort: Cohort, inside: Mask) -> SymptomKind | None:
    """The two that rows of like score cannot show, where nearly all of them lie in the segment."""
    if cohort.model.units != "probability" or min(inside.sum(), (~inside).sum()) < FEWEST_ROWS:
        return None
    losses, rest = symptoms.losses_of(cohort), cohort.only(~inside)
    there, elsewhere = (_mean(losses, cohort, rows).value for rows in (inside, ~inside))
    totals = np.bincount(rest.truth.astype(np.intp), rest.weights)
    if elsewhere > 0.8 * (1 - totals @ totals / totals.sum() ** 2) / 2:
        return None  # it hardly beats a constant elsewhere, so no fault is this segment's own
    mistakes, claimed = symptoms.mistakes_of(cohort), symptoms.claimed_mistakes(cohort)
    found = share_of(mistakes[inside], cohort.only(inside).weights)
    assert found is not None
    surplus = widened(found, _STRICTER).low - _mean(claimed, cohort, inside).value
    if surplus > max(_mean(mistakes - claimed, cohort, ~inside).high, _SLIGHT):
        return "mistakes"
    guessed = 1 - 1 / cohort.scores.shape[1]  # a guess's share of mistakes, and twice its loss
    is_blind = found.low >= 0.8 * guessed and there >= max(0.48 * guessed, 2 * elsewhere)
    return "no_skill" if is_blind else None


def _mean(values: Floats, cohort: Cohort, rows: Mask) -> Estimate:
    mean = mean_of(values[rows], weights=cohort.weights_at(rows))
    assert mean is not None  # a confirmed segment has rows on both sides
    return mean


def most_telling(cohort: Cohort, errors: Floats, seed: int) -> Work[str]:
    """The input along which the errors differ most, in a sample."""
    sample = np.sort(np.random.default_rng(seed).permutation(len(cohort))[:_SAMPLE])
    shares = {}
    for key in input_keys(cohort):
        if found := terms.described(cohort.table[key], cohort.rows[sample]):
            shares[str(key)] = terms.explained(grouped(*found).codes, errors[sample])
        yield None
    return max(shares, key=shares.__getitem__)
