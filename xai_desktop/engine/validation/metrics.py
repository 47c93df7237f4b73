"""The usual measures of a model, equal to scikit-learn's, each with its rows' influence."""

from collections.abc import Callable
from math import sqrt

import numpy as np
from scipy.stats import rankdata

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.overview.estimates import Estimate, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import (
    Influence,
    Metric,
    Metrics,
    bounded,
    freedom_in,
    freedom_of,
    leverage_of,
    mean_influence,
    paired,
    shares_of,
    unbounded,
)
from xai_desktop.engine.validation.ranking import Ranking
from xai_desktop.engine.validation.residuals import error_metrics
from xai_desktop.errors import XaiError

LEAST_CHANCE = float(np.finfo(np.float64).eps)  # as in scikit-learn, so that log loss is finite
_ROWS_FOR_LIKENESS = 2000
_UNDONE: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "log10": lambda x: 10.0**x,
    "sqrt": np.square,
}


def judged(cohort: Cohort) -> Cohort:
    """The rows with an outcome. Raises unless they can tell a good model from a bad one."""
    known = cohort.labelled
    if known.model.classes is None:
        if len(known) < 3:
            raise XaiError(
                "This needs at least 3 rows with a known outcome, and {data} has {rows}.",
                data=known.name,
                rows=len(known),
            )
    elif known.is_event.all():
        raise XaiError(
            "Every known outcome in {data} is “{event:cell}”. This needs another class too.",
            data=known.name,
            event=known.event_name,
        )
    elif not known.is_event.any():
        raise XaiError(
            "No row of {data} has the outcome “{event:cell}”. This needs some that do.",
            data=known.name,
            event=known.event_name,
        )
    return known


def metric_steps(cohort: Cohort) -> Work[Metrics]:
    """For `judged` rows. A measure that has no meaning for them is left out."""
    if cohort.model.classes is None:
        return error_metrics(cohort.score, cohort.truth, cohort.weights) | _in_own_units(cohort)
    ranking = Ranking(cohort.score, cohort.is_event, cohort.weights)
    yield None
    found = {"auc": (auc := ranking.auc()), "gini": auc.scaled(2, -1)}
    yield None
    found["ks"] = ranking.ks()
    yield None
    found["average_precision"] = ranking.average_precision()
    yield None
    if cohort.model.units == "probability":
        found |= _losses(cohort)
        yield None
    if len(cohort.model.classes) > 2:
        found |= _decisions(cohort)
        found["macro_auc"] = yield from _macro_auc(cohort)
    return found


def unlikeness(first: Cohort, other: Cohort) -> float:
    """0 if they put the rows in one order, and 1 if their orders are unrelated."""
    step = max(len(first) // _ROWS_FOR_LIKENESS, 1)
    one, two = (rankdata(each.score[::step]) for each in (first, other))
    one, two = one - one.mean(), two - two.mean()
    sizes = (one @ one) * (two @ two)
    return sqrt(1 - min(max(one @ two, 0.0) ** 2 / sizes, 1.0)) if sizes else 0.0


def paired_differences(
    first: Cohort, found: Metrics, other: Cohort, its: Metrics
) -> Work[dict[str, Estimate]]:
    """The other model's metrics minus the first's, on the same rows."""
    unlike = unlikeness(first, other)
    differences = {}
    for name in filter(its.__contains__, found):
        differences[name] = paired(found[name], its[name], unlike)
        yield None
    return differences


def chance_given(cohort: Cohort) -> Floats:
    """The score of the class that each row turned out to be."""
    return cohort.scores[np.arange(len(cohort)), cohort.truth.astype(np.intp)]


def misses_of(cohort: Cohort) -> Floats:
    """How wrong the model is on each row, for putting them in order."""
    return -chance_given(cohort) if cohort.model.classes else np.abs(cohort.score - cohort.truth)


def decided(cohort: Cohort) -> Ints:
    return cohort.model.predicted(cohort.scores)


def _in_own_units(cohort: Cohort) -> Metrics:
    if (undo := _UNDONE.get(cohort.model.outcome_scale or "")) is None:
        return {}
    with np.errstate(over="ignore", invalid="ignore"):
        errors = np.abs(undo(cohort.score) - undo(cohort.truth))
    if not errors.max() < 1e100:
        return {}
    shares = shares_of(cohort.weights, len(cohort))
    return {"mae_unscaled": unbounded(*mean_influence(errors, shares), floor=0)}


def _losses(cohort: Cohort) -> Metrics:
    """An unseen row would be a usual one, with the outcome that the model expects least."""
    shares, score = shares_of(cohort.weights, len(cohort)), cohort.score
    squares = (score - cohort.is_event) ** 2
    losses, worst = (
        -np.log(np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE))
        for chances in (chance_given(cohort), np.minimum.reduce(list(cohort.scores.T)))
    )
    wrong = float(shares @ np.maximum(score, 1 - score) ** 2)
    return {
        "brier": bounded(*mean_influence(squares, shares, wrong)),
        "log_loss": unbounded(*mean_influence(losses, shares, float(shares @ worst)), floor=0),
    }


def _decisions(cohort: Cohort) -> Metrics:
    """Balanced accuracy is over the classes that occur; F1 also over those that are predicted."""
    shares, count = shares_of(cohort.weights, len(cohort)), cohort.scores.shape[1]
    truth, said = cohort.truth.astype(np.intp), decided(cohort)
    right = truth == said
    actual, called, hits, squares = (
        np.bincount(classes, each, count)
        for classes, each in (
            (truth, shares),
            (said, shares),
            (truth, shares * right),
            (truth, shares**2),
        )
    )
    occurs, either = actual > 0, actual + called
    freedom, one_row = freedom_of(shares), float((squares[occurs] / actual[occurs] ** 2).max())
    recall = np.divide(hits, actual, out=np.zeros(count), where=occurs)
    parts = leverage_of(shares / actual[truth]) * (right - recall[truth]) / occurs.sum()
    balanced = bounded(recall[occurs].mean(), Influence(parts, freedom, one_row / occurs.sum()))
    f1 = np.divide(2 * hits, either, out=np.zeros(count), where=either > 0)
    moves = (2 * right - f1[truth]) / either[truth] - f1[said] / either[said]
    named = int((either > 0).sum())
    parts = shares * moves / named
    unsteady = Influence(parts, min(freedom, freedom_in(parts)), one_row / named)
    accuracy = share_of(right, cohort.weights)
    assert accuracy is not None
    return {
        "accuracy": Metric(accuracy, mean_influence(right * 1.0, shares, 1.0)[1]),
        "balanced_accuracy": balanced,
        "macro_f1": bounded(f1.sum() / named, unsteady),
    }


def _macro_auc(cohort: Cohort) -> Work[Metric]:
    """Each class that occurs against the rest, averaged."""
    classes = np.unique(cohort.truth).astype(np.intp)
    value, parts, unseen = 0.0, np.zeros(len(cohort)), 0.0
    for each in classes:
        yield None
        auc, its = Ranking(cohort.scores[:, each], cohort.truth == each, cohort.weights).auc()
        value, parts, unseen = value + auc.value, parts + its.parts, max(unseen, its.unseen)
    freedom, count = freedom_of(shares_of(cohort.weights, len(cohort))), len(classes)
    return bounded(value / count, Influence(parts / count, freedom, unseen / count))
