"""Findings that chance could raise. `tests/benchmarks/findings.py` measures their rates."""

import numpy as np
import pandas as pd
import pytest

from tests.benchmarks.findings import BOOSTER, LINEAR, dominance, with_levels
from xai_desktop import Explainer
from xai_desktop.engine.compiled import warm_up
from xai_desktop.engine.overview.effects import effect_steps
from xai_desktop.engine.overview.importance import measures
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.steps import last


@pytest.fixture(autouse=True, scope="module")
def kernels():
    warm_up()


@pytest.mark.parametrize("shown", ["training", "held-out"])
@pytest.mark.slow
def test_noise_with_400_levels_is_overfitted_and_a_real_effect_is_not(shown):
    assert with_levels(0, LINEAR, shown) is True
    assert with_levels(0, LINEAR, shown, effect=1.0) is False


@pytest.mark.slow
def test_a_column_that_tells_only_beside_another_is_not_overfitted():
    assert with_levels(0, BOOSTER, "training", coded=True) is True
    assert with_levels(0, BOOSTER, "training", coded=True, crossed=True) is False


@pytest.mark.slow
def test_only_a_column_that_tells_more_dominates():
    assert dominance(0, [1.5, 0.4, 0.4, 0.4], rows=1000)
    assert not any(dominance(seed, [0] * 4) for seed in range(10))


@pytest.mark.slow
@pytest.mark.parametrize("weight", [0.0, 0.2])
def test_chance_dominates_in_at_most_one_run_of_twenty(weight):
    assert sum(dominance(seed, [weight] * 4) for seed in range(40)) <= 2


@pytest.mark.slow
def test_a_mean_over_many_rows_keeps_the_error_of_their_one_background():
    rows = pd.DataFrame(np.random.default_rng(0).exponential(size=(600, 2)), columns=["a", "b"])
    domain, hits = Explainer(lambda table: table["a"] + table["b"], rows).domain, []
    high = (rows["a"] > 1).to_numpy()
    pushes = rows["a"] - rows["a"].mean()
    for seed in range(20):
        steps = effect_steps(domain, rows, None, ShapSettings(background=25, seed=seed))
        effects = last(filter(None, steps))
        group, size = effects.mean_push(0, high[effects.rows]), measures(effects, None, None)[0]
        hits.append(group.low <= pushes[high].mean() <= group.high)
        assert abs(size.values[0] - pushes.abs().mean()) <= size.margins[0]
    assert sum(hits) >= 18
