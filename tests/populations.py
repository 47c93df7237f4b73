"""Populations whose true metrics are known, for measuring how often intervals cover them.

Each is a large table. A sample is drawn from it with replacement, evenly or not.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit, logit, softmax

from tests.cohorts import of_scores
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import difference_of
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.bands import (
    Flagging,
    Tally,
    calibration_of,
    reversal_in,
)
from xai_desktop.engine.validation.costs import cheapest_steps, round_cutoffs
from xai_desktop.engine.validation.error_bands import error_band_steps
from xai_desktop.engine.validation.metrics import metric_steps, paired_differences

SIZE = 400_000


def of_classes(scores, truth, weights=None, output="probability"):
    model = Model(predict=None, output=output, classes=tuple(range(scores.shape[1])))
    cohort = of_scores(scores[:, 1], truth, weights, cutoff=None)
    return replace(cohort, model=model, scores=scores)


def of_values(predicted, truth, weights=None, scale=None):
    model = Model(predict=None, output="value", outcome_scale=scale)
    cohort = of_scores(predicted, truth, weights, cutoff=None)
    return replace(cohort, model=model, scores=np.asarray(predicted, float)[:, None], event=0)


@cache
def two_classes(rate=0.2, apart=1.2, ties=0, hidden=0.0, blur=0.6, size=SIZE):
    """Two models. Events lie `apart` from the rest, but for the share that is `hidden`."""
    random = np.random.default_rng(0)
    truth = random.random(size) < rate
    signal = random.normal(size=size) + apart * truth * (random.random(size) >= hidden)

    def model(signal):
        signal = np.round(signal * ties) / ties if ties else signal
        slope = apart or 0.5
        ratio = hidden + (1 - hidden) * np.exp(slope * signal - slope**2 / 2)
        return of_scores(expit(logit(rate) + np.log(ratio)), truth)

    return model(signal), model(signal + blur * random.normal(size=size))


@cache
def several_classes(rates=(0.5, 0.3, 0.2), apart=1.5, size=SIZE):
    random = np.random.default_rng(0)
    truth = random.choice(len(rates), size, p=rates)
    signal = random.normal(size=(size, len(rates))) + apart * np.eye(len(rates))[truth]
    blurred = signal + 0.6 * random.normal(size=signal.shape)
    return tuple(
        of_classes(softmax((apart or 1) * each + np.log(rates), axis=1), truth)
        for each in (signal, blurred)
    )


@cache
def numbers(noise="normal", spread=0.7, size=SIZE):
    random = np.random.default_rng(0)
    signal = random.normal(size=size)
    errors = {
        "normal": random.normal(size=size),
        "skewed": random.exponential(size=size) - 1,
        "heavy": random.standard_t(5, size),
        "lognormal": random.lognormal(size=size) - 1.65,
    }[noise]
    truth = signal + spread * errors
    return of_values(signal, truth), of_values(signal + 0.3 * random.normal(size=size), truth)


def samples(cohorts, rows, runs, weights=None, seed=1):
    """`weights` is "uneven", or "events" for a sample in which half of the rows are events."""
    random, whole = np.random.default_rng(seed), cohorts[0]
    if weights == "events":
        chances = 1 / np.where(whole.is_event, whole.is_event.mean(), 1 - whole.is_event.mean())
    else:
        chances = random.lognormal(0, 0.8, len(whole)) if weights else np.ones(len(whole))
    reach = np.cumsum(chances)
    while runs:
        drawn = np.searchsorted(reach, random.random(rows) * reach[-1])
        if whole.model.classes and not 0 < whole.is_event[drawn].sum() < rows:
            continue
        runs -= 1
        given = 1 / chances[drawn] if weights else None
        yield [replace(each.only(drawn), weights=given) for each in cohorts]


def holds(estimate, truth):
    return estimate.low - 1e-12 <= truth <= estimate.high + 1e-12


def metric_coverage(cohorts, rows, runs, weights=None):
    """By kind of interval and metric: alone, between two models, and between two samples."""
    true, its = (finish(metric_steps(each)) for each in cohorts)
    hits, before = defaultdict(list), None
    for sample in samples(cohorts, rows, runs, weights):
        one, two = (finish(metric_steps(each)) for each in sample)
        gaps = finish(paired_differences(sample[0], one, sample[1], two))
        for name in one.keys() - {"gini"}:
            value = true[name].estimate.value
            gap = its[name].estimate.value - value
            hits["alone", name].append(holds(one[name].estimate, value))
            hits["paired", name].append(holds(gaps[name], gap))
            if before:
                apart = difference_of(before[name].estimate, two[name].estimate)
                hits["apart", name].append(holds(apart, gap))
        before = one
    return _rates(hits)


def _rates(hits):
    return {key: float(np.mean(hits[key])) for key in sorted(hits)}


class _Exact:
    """Sums over all of a population's rows between two scores."""

    def __init__(self, cohort, *values):
        order = np.argsort(cohort.score)
        self._scores = cohort.score[order]
        self._sums = np.cumsum([np.append(0.0, each[order]) for each in values], axis=1)

    def between(self, low, high=np.inf):
        low, high = np.searchsorted(self._scores, [low, high])
        return self._sums[:, high] - self._sums[:, low]


def _seems_calibrated(cohort):
    return not any(each.surely_off for each in calibration_of(cohort, Tally.in_bands(cohort)))


def cutoff_coverage(cohorts, rows, runs, weights=None, miss=5.0, alarm=1.0):
    """Score bands and costs. "calm" is how often a sound model gets no finding against it."""
    whole, hits = cohorts[0], defaultdict(list)
    exact, events = _Exact(whole, whole.is_event, ~whole.is_event), whole.is_event.sum()

    def cost(cutoff):
        caught, alarms = exact.between(cutoff)
        return (miss * (events - caught) + alarm * alarms) / len(whole)

    costs = np.array([cost(each) for each in round_cutoffs(whole)])
    is_sound = _seems_calibrated(whole)
    cheapest = np.flatnonzero(costs == costs.min())
    for (sample,) in samples(cohorts[:1], rows, runs, weights):
        tally = Tally.in_bands(sample)
        ends = [-np.inf, *tally.starts[1:], np.inf]
        for name, at in (("top", len(tally) - 1), ("middle", len(tally) // 2)):
            own, band = exact.between(*ends[at : at + 2]), tally.alone(at)
            rate, caught = own[0] / own.sum(), exact.between(ends[at])[0] / events
            hits[name, "rate"].append(holds(band.precision, rate))
            hits[name, "lift"].append(holds(band.lift, rate * len(whole) / events))
            hits[name, "caught"].append(holds(tally.upward(at).recall, caught))
        if is_sound:
            hits["calm", "calibration"].append(_seems_calibrated(sample))
        hits["calm", "order"].append(reversal_in(tally) is None)
        found = finish(cheapest_steps(sample, miss, alarm, 0))
        hits["cost", "now"].append(holds(Flagging.of(sample).priced(miss, alarm), cost(0.5)))
        hits["cost", "cheapest"].append(holds(found.cost, costs[found.best]))
        hits["cost", "saving"].append(holds(found.saving, cost(0.5) - costs[found.best]))
        hits["cost", "range"].append(((found.low <= cheapest) & (cheapest <= found.high)).any())
    return _rates(hits)


def error_band_coverage(cohorts, rows, runs, weights=None):
    whole, hits = cohorts[0], defaultdict(list)
    errors = whole.score - whole.truth
    exact = _Exact(whole, errors, np.abs(errors), np.ones(len(whole)))
    for (sample,) in samples(cohorts[:1], rows, runs, weights):
        bands = finish(error_band_steps(sample))
        bias, size, count = exact.between(bands[-1].start)
        hits["top", "bias"].append(holds(bands[-1].bias, bias / count))
        hits["top", "mae"].append(holds(bands[-1].error, size / count))
        hits["calm", "bias"].append(not any(band.surely_off for band in bands))
    return _rates(hits)
