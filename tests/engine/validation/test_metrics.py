"""Metrics equal scikit-learn's and scipy's, and their intervals hold the truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics as sk

from tests.cohorts import of_scores
from tests.populations import (
    cutoff_coverage,
    error_band_coverage,
    metric_coverage,
    numbers,
    of_values,
    several_classes,
    two_classes,
)
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.bands import Flagging, Tally, band_starts
from xai_desktop.engine.validation.costs import cheapest_steps, round_cutoffs
from xai_desktop.engine.validation.metrics import metric_steps, paired_differences
from xai_desktop.engine.validation.ranking import Ranking

ROWS = 300
WEIGHTS = pytest.mark.parametrize(
    "weights", [None, np.arange(ROWS) % 4 + 1.0], ids=["even", "uneven"]
)


def measured(cohort):
    return finish(metric_steps(cohort))


def values(cohort):
    return {key: metric.estimate.value for key, metric in measured(cohort).items()}


def scored(decimals=12, seed=0, rows=ROWS, sign=1):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.3
    return expit(sign * (random.normal(size=rows) * 1.5 + 2 * truth - 2)).round(decimals), truth


@WEIGHTS
@pytest.mark.parametrize(("decimals", "sign"), [(12, 1), (1, 1), (0, 1), (2, -1)])
def test_two_classes(weights, decimals, sign):
    score, truth = scored(decimals, sign=sign)
    copies = np.repeat(np.arange(ROWS), 1 if weights is None else weights.astype(int))
    auc = sk.roc_auc_score(truth, score, sample_weight=weights)
    assert values(of_scores(score, truth, weights)) == pytest.approx(
        {
            "auc": auc,
            "gini": 2 * auc - 1,
            "ks": stats.ks_2samp(*(score[copies][k[copies]] for k in (truth, ~truth))).statistic,
            "average_precision": sk.average_precision_score(truth, score, sample_weight=weights),
            "brier": sk.brier_score_loss(truth, score, sample_weight=weights),
            "log_loss": sk.log_loss(truth, score, sample_weight=weights),
        },
        rel=1e-9,
    )


@WEIGHTS
def test_several_classes(weights):
    cohort = replace(several_classes(size=ROWS)[0], weights=weights)
    truth, said, given = cohort.truth, cohort.scores.argmax(axis=1), {"sample_weight": weights}
    expected = {
        "accuracy": sk.accuracy_score(truth, said, **given),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, said, **given),
        "macro_f1": sk.f1_score(truth, said, average="macro", **given),
        "log_loss": sk.log_loss(truth, cohort.scores, **given),
        "macro_auc": sk.roc_auc_score(truth, cohort.scores, multi_class="ovr", **given),
        "auc": sk.roc_auc_score(truth == 1, cohort.score, **given),
    }
    found = values(cohort)
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-9)
    lacking = cohort.only(truth != 2)
    f1 = sk.f1_score(
        lacking.truth, said[truth != 2], average="macro", sample_weight=lacking.weights
    )
    assert values(lacking)["macro_f1"] == pytest.approx(f1)


@WEIGHTS
def test_numbers(weights):
    cohort, given = numbers(size=ROWS)[0], {"sample_weight": weights}
    truth, said = cohort.truth, cohort.score
    assert values(of_values(said, truth, weights, "log")) == pytest.approx(
        {
            "rmse": sk.root_mean_squared_error(truth, said, **given),
            "mae": sk.mean_absolute_error(truth, said, **given),
            "r2": sk.r2_score(truth, said, **given),
            "bias": np.average(said - truth, weights=weights),
            "mae_unscaled": sk.mean_absolute_error(np.exp(truth), np.exp(said), **given),
        }
    )


@pytest.mark.parametrize("population", [two_classes, several_classes, numbers])
def test_influence_is_the_slope_by_a_rows_weight(population):
    cohort = replace(population(size=2000)[0], weights=np.arange(2000) % 3 + 1.0)
    found = measured(cohort)
    for row in (3, 500, 1001):
        nudged = values(replace(cohort, weights=cohort.weights * (1 + 1e-6 * (cohort.rows == row))))
        for key, (estimate, influence) in found.items():
            slope = (nudged[key] - estimate.value) / 1e-6
            assert influence.parts[row] == pytest.approx(slope, rel=0.01, abs=1e-8), key


def test_scaling_the_weights_changes_nothing():
    weights = np.arange(ROWS) % 4 + 1.0
    one, two = (measured(of_scores(*scored(), weights * each)) for each in (1e-9, 1e12))
    for key in one:
        assert one[key].estimate == pytest.approx(two[key].estimate)


def test_the_paired_auc_is_delongs():
    first, other = two_classes(size=1500)
    wins = [
        np.sign(each.score[first.is_event, None] - each.score[~first.is_event]) / 2
        for each in (first, other)
    ]
    gaps = wins[1] - wins[0]
    stderr = np.hypot(stats.sem(gaps.mean(axis=0)), stats.sem(gaps.mean(axis=1)))
    found = finish(paired_differences(first, measured(first), other, measured(other)))["auc"]
    assert found.value == pytest.approx(gaps.mean())
    assert found.high - found.low == pytest.approx(2 * 1.96 * stderr, rel=0.05)
    same = finish(paired_differences(first, measured(first), first, measured(first)))
    assert {each[:3] for each in same.values()} == {(0, 0, 0)}


def test_perfect_separation_is_not_certain():
    found = measured(of_scores(np.arange(40) / 40, np.arange(40) >= 30))
    for key in ("auc", "ks", "average_precision"):
        assert found[key].estimate.high == pytest.approx(found[key].estimate.value) == 1
        assert found[key].estimate.low < 0.9


def test_the_curve_keeps_to_the_corners_of_roc():
    score, truth = scored(2, rows=5000)
    corners = {
        *zip(*np.round(sk.roc_curve(truth, score, drop_intermediate=False)[:2], 9), strict=True)
    }
    assert {*zip(*np.round(Ranking(score, truth).curve(), 9), strict=True)} <= corners


def test_ties_stay_together_and_leave_the_rest_a_band():
    assert band_starts(np.repeat([0.1, 0.9], [960, 40]), None).tolist() == [0.1, 0.9]
    assert band_starts(np.arange(1000.0), None).tolist() == [*range(0, 1000, 100)]


@WEIGHTS
def test_a_tally_agrees_with_flagging_row_by_row(weights):
    score, truth = scored(1)
    cohort, given = of_scores(score, truth, weights), {"sample_weight": weights}
    tally = Tally.in_bands(cohort)
    for at, start in enumerate(tally.starts):
        found, flagged = tally.upward(at), score >= start
        assert np.allclose(found, Flagging.of(replace(cohort, cutoff=start)))
        precision = sk.precision_score(truth, flagged, **given)
        assert found.precision.value == pytest.approx(precision)
        assert found.recall.value == pytest.approx(sk.recall_score(truth, flagged, **given))
        assert found.lift.value == pytest.approx(precision / np.average(truth, weights=weights))


@WEIGHTS
def test_no_cutoff_is_cheaper_than_the_cheapest(weights):
    score, truth = scored()
    cohort = of_scores(score, truth, weights)
    flagged = score >= round_cutoffs(cohort)[:, None]
    costs = np.average(4 * (truth & ~flagged) + (flagged & ~truth), axis=1, weights=weights)
    found = finish(cheapest_steps(cohort, 4, 1, 0))
    assert costs[found.best] == pytest.approx(costs.min())
    assert found.low < found.best < found.high
    assert found.tally.upward(300).priced(4, 1).value == pytest.approx(costs[300])


@pytest.mark.slow
def test_choosing_a_cutoff_on_noise_promises_no_saving():
    """Every cutoff truly costs 0.5, yet one always looks cheaper."""
    random, hoped, judged = np.random.default_rng(0), [], []
    for _ in range(100):
        found = finish(
            cheapest_steps(of_scores(random.random(100), random.random(100) < 0.5), 1, 1, 0)
        )
        hoped.append(found.tally.upward(found.best).priced(1, 1).value)
        judged.append(found.cost.value)
    assert np.mean(hoped) < 0.45
    assert np.mean(judged) == pytest.approx(0.5, abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("measure", "population", "settings", "rows", "weights"),
    [
        (metric_coverage, two_classes, {}, 300, "uneven"),
        (metric_coverage, two_classes, {"apart": 0}, 100, None),
        (metric_coverage, two_classes, {"rate": 0.01}, 1000, None),
        (metric_coverage, two_classes, {"apart": 5, "hidden": 0.1}, 100, None),
        (metric_coverage, two_classes, {"rate": 0.03}, 400, "events"),
        (metric_coverage, several_classes, {}, 150, None),
        (metric_coverage, numbers, {}, 200, None),
        (cutoff_coverage, two_classes, {}, 300, None),
        (error_band_coverage, numbers, {}, 200, None),
    ],
)
def test_intervals_cover(measure, population, settings, rows, weights):
    """Of 300 runs, a true 95 % gives under 90.5 % once in a thousand times."""
    found = measure(population(**settings), rows, 300, weights)
    assert {key: share for key, share in found.items() if share < 0.905} == {}
