"""Nothing is exact that rests on a sample, on noise, or on a function that has since changed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from xai_desktop import Explainer
from xai_desktop.engine.domains import table as table_domain

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "job": RANDOM.choice(list("abcdef"), 600, p=[0.4, 0.3, 0.2, 0.06, 0.03, 0.01]),
        **{name: RANDOM.normal(size=600) for name in ("x", "y", "z", "w")},
    }
)


def part(result, name):
    return next(each for each in result.parts if each.name == name)


@pytest.mark.parametrize("level", "bcdef")
def test_a_scorecard_whose_points_change_is_asked_anew(level):
    points = dict(zip("abcdef", range(6), strict=True))
    explainer = Explainer(lambda rows: rows["job"].map(points) + rows["x"], ROWS)
    row = ROWS[ROWS["job"] == "a"][:1]
    assert explainer.shap(row, background="all").algorithm == "additive"
    points[level] -= 50
    found = part(explainer.shap(row, background="all"), "job").weight
    assert found == pytest.approx(-ROWS["job"].map(points).mean())


def test_all_of_a_thinned_reference_is_a_sample(monkeypatch):
    monkeypatch.setattr(table_domain, "MOST_REFERENCE_ROWS", 300)
    result = Explainer(lambda rows: rows["x"], ROWS).shap(ROWS[:1], background="all")
    assert (result.exact, result.background_rows, result.reference_rows) == (False, 300, 600)
    assert part(result, "x").stderr == pytest.approx((1 / 300 - 1 / 600) ** 0.5, rel=0.25)


def test_noise_in_one_rare_level_and_in_interactions():
    def noisy(rows):
        return rows["x"] + RANDOM.normal(size=len(rows)) * (rows["job"] == "f")

    table = ROWS.sort_values("job")[["job", "x"]]
    explainer = Explainer(noisy, table)
    for method in (explainer.shap, explainer.interactions):
        result = method(table[:1], background="all")
        assert (result.exact, result.notices[-1].code) == (False, "noisy-model")
    assert abs(result.values[0, 0, 1]) <= 2 * result.stderr[0, 0, 1]


def test_a_sample_that_misses_a_rare_combination_does_not_claim_certainty():
    table = ROWS[["x", "y"]]
    tree = DecisionTreeRegressor().fit(table, (table["x"] > 1.2) & (table["y"] > 1.2))
    explainer, row = Explainer(tree, table), pd.DataFrame({"x": [0.0], "y": [0.0]})
    wanted = explainer.shap_table(row, background="all").values.to_numpy()[0]
    for seed in range(12):
        many = explainer.shap_table(row, background=30, seed=seed)
        one = explainer.shap(row, background=30, seed=seed)
        assert (abs(many.values.to_numpy()[0] - wanted) <= 3.5 * many.stderr.to_numpy()[0]).all()
        assert abs(part(one, "x").weight - wanted[0]) <= 3.5 * part(one, "x").stderr
