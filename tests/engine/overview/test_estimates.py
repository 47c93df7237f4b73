"""Shares and means with weights, and their differences and ratios."""

import numpy as np
import pytest
from scipy import stats

from xai_desktop.engine.overview.estimates import (
    difference_of,
    mean_of,
    ratio_of,
    share_of,
)


@pytest.mark.parametrize("count", [0, 3, 20])
@pytest.mark.parametrize("weights", [None, np.full(20, 1e200)])
def test_equal_weights_give_clopper_and_pearson(count, weights):
    expected = stats.binomtest(count, 20).proportion_ci()
    assert share_of(np.arange(20) < count, weights) == pytest.approx((count / 20, *expected, 20))


def test_equal_weights_give_student():
    first, other = np.random.default_rng(0).normal(size=(2, 15))
    expected = stats.ttest_rel(other, first).confidence_interval()
    assert mean_of(other - first, weights=np.full(15, 3.0))[1:3] == pytest.approx(expected)


def test_edges():
    none, some = share_of(np.zeros(10, bool)), share_of(np.arange(10) < 4)
    assert ratio_of(some, none) is None
    assert ratio_of(none, some)[:2] == (0, 0)
    assert ratio_of(some, some._replace(low=0.0)).high == np.inf


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "spread", "rate"), [(20, 0, 0.4), (200, 1, 0.02), (200, 1, 0.4)])
def test_intervals_cover(rows, spread, rate):
    random, held = np.random.default_rng(0), []
    for _ in range(600):
        weights, its = random.lognormal(0, spread, (2, rows))
        hits, others = random.random((2, rows)) < [[rate], [0.3]]
        one, two = share_of(hits, weights), share_of(others, its)
        found = [
            (one, rate),
            (mean_of(random.normal(size=rows), weights=weights), 0),
            (difference_of(one, two), 0.3 - rate),
            (ratio_of(one, two), rate / 0.3),
        ]
        held.append([each is None or each.low <= truth <= each.high for each, truth in found])
    assert np.mean(held, axis=0).min() > 0.93
