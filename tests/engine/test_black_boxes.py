"""What probing finds in a function: that it is a sum, that it has noise, what it ignores."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.engine.test_background import in_order
from tests.engine.test_shapley import numbers, weights
from tests.oracle import shapley_of_row
from xai_desktop import Explainer
from xai_desktop.engine.steps import finish

ROWS = numbers(6, 1500).assign(job=np.random.default_rng(1).choice(["cook", "clerk", None], 1500))
SENTINELS = 128  # rows in each call that show whether the function has been changed


def points(rows):
    binned = np.digitize(rows.drop(columns="job").to_numpy(), [-1, 0, 1]) * np.arange(1, 7)
    frame = pd.DataFrame(binned, columns=rows.columns[:6])
    return frame.assign(job=np.where(rows.job == "cook", 4.5, 0))


def scorecard(rows):
    return 600 + points(rows).to_numpy().sum(axis=1)


def counted(function):
    calls = []
    return Explainer(lambda rows: calls.append(len(rows)) or function(rows), ROWS), calls


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_scorecard_is_exact_against_all_rows_in_two_calls(kind):
    explainer, calls = counted(lambda rows: (scorecard(rows) / 7).astype(kind))
    expected = (points(ROWS) - points(ROWS).mean()) / 7
    explainer.shap(ROWS.iloc[0], background="all")
    calls.clear()
    result = explainer.shap(ROWS.iloc[1], background="all")
    assert weights(result) == pytest.approx(expected.iloc[1].to_dict(), abs=1e-4)
    assert (result.exact, result.algorithm, len(calls)) == (True, "additive", 2)
    assert sum(calls) - SENTINELS < 100
    calls.clear()
    table = explainer.shap_table(ROWS, background="all")
    assert table.values.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-4)
    assert (table.exact, table.algorithm) == (True, "additive")
    assert len(calls) < 15
    assert finish(explainer.many_rows(ROWS, background="all").rows_each()) < 20


@pytest.mark.parametrize("link", [float, expit], ids=["sum", "logistic"])
def test_a_sum_against_a_sample_equals_enumeration(link):
    def model(rows):
        return scorecard(rows) if link is float else expit((scorecard(rows) - 630) / 8)

    explainer, calls = counted(model)
    table = explainer.shap_table(ROWS[:2])
    calls.clear()
    result = explainer.shap(ROWS.iloc[1])
    assert sum(calls) - SENTINELS < 100
    asked = explainer.shap(ROWS.iloc[1], algorithm="exact")
    assert result.base == pytest.approx(asked.base)
    for field, frame in (("weight", table.values), ("stderr", table.stderr)):
        assert in_order(result, field) == pytest.approx(in_order(asked, field))
        assert frame.iloc[1].to_numpy() == pytest.approx(in_order(asked, field))
    pairs = (explainer.interactions(ROWS[:1], algorithm=way).values for way in ("auto", "exact"))
    assert next(pairs) == pytest.approx(next(pairs), abs=1e-9)


@pytest.mark.parametrize(
    "rule",
    [
        lambda t: np.where((t.x0 > 1.28) & (t.x1 > 1.28), 0, scorecard(t)),
        lambda t: np.where(t.x0 > 2.8, 0, scorecard(t)),
        lambda t: scorecard(t) + ((t.x0 > 2.5) & (t.x1 < -2.5)),
        lambda t: scorecard(t) + 1e-4 * t.x0 * t.x1,
        lambda t: np.minimum(scorecard(t), 660),
        lambda t: np.round(scorecard(t) / 3),
    ],
    ids=["1 % knock-out", "rare knock-out", "in no real row", "slight", "capped", "rounded"],
)
def test_a_rare_or_slight_interaction_does_not_pass_for_a_sum(rule):
    assert Explainer(rule, ROWS).shap(ROWS.iloc[1]).algorithm == "exact"


@pytest.mark.parametrize("certain", [0.0, 1.0])
def test_a_knock_out_to_certainty_does_not_pass_for_a_logistic_sum(certain):
    def model(t):
        return np.where((t.x0 > 1.28) & (t.x1 > 1.28), certain, expit((scorecard(t) - 630) / 8))

    result = Explainer(model, ROWS[:400]).shap(ROWS.iloc[1], background="all")
    assert result.base == pytest.approx(model(ROWS[:400]).mean())


def test_a_rule_that_only_the_explained_row_sets_off_is_found():
    def model(t):
        return scorecard(t) + 100 * ((t.x0 > 50) & (t.x1 > 1.8) & (t.x2 < 0))

    explainer, background = Explainer(model, ROWS), ROWS[:100]
    rows = ROWS[:3].assign(x0=[0, 99, 1])
    found = explainer.shap_table(rows, background=background).values
    assert explainer.shap(rows.iloc[0], background=background).algorithm == "additive"
    assert explainer.shap(rows.iloc[1], background=background).algorithm == "exact"
    assert found.iloc[1].to_dict() == pytest.approx(shapley_of_row(model, rows[1:2], background))


def test_columns_that_interact_are_a_sum_once_they_are_joined():
    explainer = Explainer(lambda t: scorecard(t) + t.x0 * t.x1, ROWS)
    result = explainer.shap(ROWS.iloc[1], background="all", groups=[["x0", "x1"]])
    joint = points(ROWS).x0 + points(ROWS).x1 + ROWS.x0 * ROWS.x1
    assert result.algorithm == "additive"
    assert weights(result)["x0 + x1"] == pytest.approx(joint[1] - joint.mean())


def test_a_function_that_was_changed_is_probed_again():
    scale = [1]
    explainer = Explainer(lambda t: scale[0] * scorecard(t), ROWS)
    before = explainer.shap(ROWS.iloc[1])
    scale[0] = 2
    assert in_order(explainer.shap(ROWS.iloc[1]), "weight") == pytest.approx(
        2 * in_order(before, "weight")
    )


@pytest.mark.parametrize(
    ("columns", "options"), [(4, {}), (4, {"budget": 16}), (9, {"budget": 128})]
)
def test_noise_is_in_the_intervals(columns, options):
    rows, random = (numbers(columns, 10) > 0).astype(float), np.random.default_rng(0)

    def calm(t):
        return t.x0 * t.x1 + t.x2

    truth = in_order(Explainer(calm, rows).shap(rows.iloc[0]), "weight")
    explainer = Explainer(lambda t: calm(t) + random.normal(0, 0.1, len(t)), rows)
    covered = []
    for seed in range(25):
        result = explainer.shap(rows.iloc[0], seed=seed, **options)
        assert not result.exact
        assert "noisy-model" in [notice.code for notice in result.notices]
        assert result.base + sum(weights(result).values()) == pytest.approx(result.prediction)
        covered += list(abs(in_order(result, "weight") - truth) <= in_order(result, "margin"))
    assert np.mean(covered) >= 0.9
    assert max(part.margin for part in result.parts) < 0.1
    table = explainer.shap_table(rows[:2], **options)
    assert (table.exact, table.notices[-1].code) == (False, "noisy-model")


def test_noise_that_is_small_beside_the_output_is_found():
    random = np.random.default_rng(0)
    explainer = Explainer(lambda t: scorecard(t) + random.normal(0, 0.01, len(t)), ROWS[:5])
    assert not explainer.shap(ROWS.iloc[0]).exact


def test_a_text_model_with_noise_is_not_exact():
    random = np.random.default_rng(0)
    explainer = Explainer(lambda texts: [len(t) + random.normal() for t in texts], kind="text")
    result = explainer.shap("a good film")
    assert (result.exact, result.notices[-1].code) == (False, "noisy-model")
    assert all(part.margin > 0.5 for part in result.parts)


def test_columns_that_the_model_ignores_weigh_nothing():
    rows = numbers(30, 12)

    def model(t):
        return t.x0 * t.x1 * t.x2 + t.x3 * t.x4

    explainer, used = Explainer(model, rows), {f"x{at}": [f"x{at}"] for at in range(5)}
    truth = dict.fromkeys(rows, 0) | shapley_of_row(model, rows[:1], rows, used)
    found = weights(explainer.shap(rows.iloc[0]))
    assert found == pytest.approx(truth, abs=1e-12)
    assert sum(weight == 0 for weight in found.values()) == 25
    # Within a budget they are sampled like the others.
    parts = [
        p for seed in range(4) for p in explainer.shap(rows.iloc[0], budget=360, seed=seed).parts
    ]
    assert np.mean([abs(part.weight - truth[part.name]) <= part.margin for part in parts]) >= 0.93


def test_a_column_that_counts_only_in_some_coalitions_is_not_ignored():
    zeros = pd.DataFrame(np.zeros((1, 14)))
    explainer = Explainer(lambda t: t[0] + t[1] * (1 - t[2]) * (1 - t[3]), zeros)
    assert weights(explainer.shap(zeros + 1))["1"] == pytest.approx(1 / 3, abs=1e-3)
