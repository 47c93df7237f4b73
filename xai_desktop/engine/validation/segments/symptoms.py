"""What can be too large in a segment: for each row, a figure and what was expected of it."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.wording import cell_key

SymptomKind = Literal[
    "too_low", "too_high", "mistakes", "large_errors", "hard", "no_skill",
    "first_only", "other_only", "other_class", "other_higher", "other_lower", "far_apart",
]  # fmt: skip


class Symptom(NamedTuple):
    kind: SymptomKind
    found: Floats | Mask
    expected: Floats | None  # None: as much as on the other rows
    # `found`, less what rows of like score show. A fault of all rows is no segment's.
    excess: Floats
    variance: Floats  # of `found`, where nothing is amiss
    sign: int = 1  # −1 where too little is the symptom


def at_like_scores(score: Floats, hits: Mask, weights: Floats | None) -> Floats:
    """For each row, the share of hits among rows of like score (isotonic regression)."""
    weights = np.ones(len(score)) if weights is None else weights
    _, codes = np.unique(score, return_inverse=True)
    totals = np.bincount(codes, weights)
    return isotonic_regression(np.bincount(codes, weights * hits) / totals, weights=totals).x[codes]


def mistakes_of(cohort: Cohort) -> Mask:
    return decisions_of(cohort) != cohort.truth


def decisions_of(cohort: Cohort) -> Ints:
    """The position of each row's predicted class."""
    others = cohort.scores.copy()
    others[:, cohort.event] = -np.inf
    return np.where(cohort.flagged, cohort.event, others.argmax(axis=1))


def claimed_mistakes(cohort: Cohort) -> Floats:
    """The chance of a mistake in each row, by the model's own probabilities."""
    return 1 - cohort.scores[np.arange(len(cohort)), decisions_of(cohort)]


def losses_of(cohort: Cohort) -> Floats:
    """Squared errors: Brier's for probabilities. A margin has only mistakes."""
    if cohort.model.classes is None:
        return (cohort.score - cohort.truth) ** 2
    if cohort.model.units != "probability":
        return mistakes_of(cohort).astype(float)
    happened = cohort.truth[:, None] == np.arange(cohort.scores.shape[1])
    return np.asarray(((cohort.scores - happened) ** 2).sum(axis=1) / 2)


def faults(cohort: Cohort) -> list[Symptom]:
    """The more telling kinds come first."""
    if cohort.model.classes is None:
        return _faults_of_numbers(cohort)
    rate = at_like_scores(cohort.score, cohort.is_event, cohort.weights)
    claimed = cohort.score if cohort.model.units == "probability" else rate
    low = _of_share("too_low", cohort.is_event, claimed, rate)
    return [low, low._replace(kind="too_high", sign=-1), _mistakes(cohort, rate)]


def difficulty(cohort: Cohort) -> list[Symptom]:
    """Many mistakes, whether or not the scores foretell them."""
    return [_above_the_rest("hard", mistakes_of(cohort), cohort.weights)]


def disagreements(first: Cohort, other: Cohort) -> list[Symptom]:
    weights = first.weights
    if first.model.classes is None:
        change = _beyond_rounding(other.score - first.score, first.score)
        higher = _above_the_rest("other_higher", change, weights)
        lower = higher._replace(kind="other_lower", sign=-1)
        return [higher, lower, _above_the_rest("far_apart", np.abs(change), weights)]
    if first.scores.shape[1] > 2:
        differ = _positions(first, other)[decisions_of(first)] != decisions_of(other)
        return [_above_the_rest("other_class", differ, weights)]
    return [
        _above_the_rest("first_only", first.flagged > other.flagged, weights),
        _above_the_rest("other_only", other.flagged > first.flagged, weights),
    ]


def _positions(first: Cohort, other: Cohort) -> Ints:
    """The other's position for each of the first's classes: by label, or else by the outcomes."""
    mine, theirs = (
        [cell_key(label) for label in each.model.classes or ()] for each in (first, other)
    )
    positions = np.array(
        [theirs.index(one) if one in theirs else at for at, one in enumerate(mine)]
    )
    known = ~np.isnan(first.truth + other.truth)
    positions[first.truth[known].astype(np.intp)] = other.truth[known]
    return positions


def _mistakes(cohort: Cohort, rate: Floats) -> Symptom:
    wrong, claimed = mistakes_of(cohort), claimed_mistakes(cohort)
    if cohort.scores.shape[1] == 2:
        usual = np.where(cohort.flagged, 1 - rate, rate)
    else:
        usual = at_like_scores(claimed, wrong, cohort.weights)
    claimed = claimed if cohort.model.units == "probability" else usual
    return _of_share("mistakes", wrong, claimed, usual)


def _of_share(kind: SymptomKind, found: Mask, claimed: Floats, usual: Floats) -> Symptom:
    return Symptom(kind, found, claimed, found - usual, usual * (1 - usual))


def _faults_of_numbers(cohort: Cohort) -> list[Symptom]:
    error, weights = _beyond_rounding(cohort.score - cohort.truth, cohort.truth), cohort.weights
    rest = clipped(error)
    rest = rest - np.average(rest, weights=weights)
    centred = cohort.score - np.average(cohort.score, weights=weights)
    if spread := np.average(centred**2, weights=weights):
        rest = rest - centred * np.average(centred * rest, weights=weights) / spread
    high = Symptom("too_high", error, np.zeros(len(rest)), rest, np.full(len(rest), rest.var()))
    large = _above_the_rest("large_errors", np.abs(rest), weights)._replace(found=np.abs(error))
    return [high._replace(kind="too_low", sign=-1), high, large]


def _above_the_rest(kind: SymptomKind, found: Floats | Mask, weights: Floats | None) -> Symptom:
    values = found.astype(float) if found.dtype == bool else clipped(found.astype(float))
    excess = values - np.average(values, weights=weights)
    return Symptom(kind, found, None, excess, np.full(len(found), excess.var()))


def clipped(values: Floats) -> Floats:
    """So that one wild value does not hide every segment."""
    limit = np.quantile(np.abs(values), 0.995) or np.inf
    return np.clip(values, -limit, limit)


def _beyond_rounding(differences: Floats, sizes: Floats) -> Floats:
    return np.where(np.abs(differences) > 1e-6 * np.abs(sizes), differences, 0.0)
