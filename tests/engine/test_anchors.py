import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from tests.oracle import meets, true_precision
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.anchors import stopped
from xai_desktop.engine.anchors.bounds import (
    hoeffding_draws,
    hoeffding_half_width,
    kl_bounds,
    level_for,
    tally_bounds,
)
from xai_desktop.engine.anchors.certificate import Certificate, share_of_delta
from xai_desktop.engine.anchors.lucb import in_doubt
from xai_desktop.engine.anchors.trials import Arm
from xai_desktop.engine.rules import Condition


def classifier(decide):
    return lambda rows: np.eye(2)[np.asarray(decide(rows), dtype=int)]


def codes(result):
    return [notice.code for notice in result.notices]


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "x": random.normal(size=3000),
            "y": random.normal(size=3000),
            "tiny": random.uniform(0, 0.02, 3000),
            "gappy": np.where(random.random(3000) < 0.2, np.nan, random.normal(size=3000)),
            "colour": random.choice(["red", "green", "blue"], 3000),
            "member": random.random(3000) < 0.4,
            "constant": 7,
        }
    )


def anchor(rows, decide, keywords=None, **changes):
    row = {**rows.iloc[0].to_dict(), **changes}
    return Explainer(classifier(decide), rows).anchor(row, **(keywords or {}))


def test_bounds_match_their_check_values():
    assert kl_bounds(0.8, 100, level_for(0.05)) == pytest.approx((0.67842, 0.89276), abs=1e-5)
    assert hoeffding_half_width(100, 0.05) == pytest.approx(0.1358, abs=1e-4)
    assert [hoeffding_draws(width, 0.05) for width in (0.1, 0.05, 0.01)] == [185, 738, 18_445]


def test_the_searchs_coarse_bounds_enclose_the_fine_ones_closely():
    tallies = [(0, 0), (0, 9), (9, 9), (80, 100), (1590, 1600)]
    hits, draws = np.array(tallies).T
    fine = np.array(kl_bounds(hits / np.maximum(draws, 1), draws, 3.0))
    slack = (np.array(tally_bounds(tallies, 3.0)) - fine) * [[-1], [1]]
    assert ((slack > -1e-9) & (slack < 1e-3)).all()


def test_bounds_hold_up_at_the_ends():
    edge = math.exp(-level_for(0.05) / 50)
    assert kl_bounds(1.0, 50, level_for(0.05)) == pytest.approx((edge, 1))
    assert kl_bounds(0.0, 50, level_for(0.05)) == pytest.approx((0, 1 - edge))
    assert kl_bounds(0.0, 0, level_for(0.05)) == pytest.approx((0, 1))


@pytest.mark.parametrize("precision", [0.94, 0.95])
def test_peeking_does_not_certify_a_rule_that_falls_short(precision):
    granted = 0
    for looks in np.random.default_rng(0).binomial(40, precision, (600, 50)):
        certificate = Certificate(0.95, 0.05)
        granted += any(certificate.add(hits, 40) or certificate.granted for hits in looks)
    assert granted / 600 <= 0.05


def test_all_attempts_together_spend_delta():
    assert 0.999 < sum(share_of_delta(attempt) for attempt in range(1, 10_000)) < 1


@pytest.mark.parametrize("runs", [8, pytest.param(100, marks=pytest.mark.slow)])
def test_a_whole_search_among_rules_of_precision_94_certifies_at_most_delta(runs):
    # The noise is in the model itself, so every rule's true precision is 0.94.
    random, table = (
        np.random.default_rng(1),
        pd.DataFrame(np.random.default_rng(0).random((4000, 4))),
    )

    def decide(batch):
        return (random.random(len(batch)) < 0.94) | (len(batch) == 1)

    explainer = Explainer(classifier(decide), table)
    results = [explainer.anchor(table.iloc[0], seed=seed, budget=16_000) for seed in range(runs)]
    assert sum(result.certified for result in results) <= 0.05 * runs
    assert sum(result.precision_lower > 0.94 for result in results) <= 0.05 * runs
    assert all("not-certified" in codes(result) for result in results if not result.certified)


def test_lucb_draws_only_where_the_ranking_is_in_doubt():
    sure, leader, rival, lost = (
        Arm((Condition(at),), 0.5, hits=hits, draws=200)
        for at, hits in enumerate((200, 150, 145, 20))
    )
    assert in_doubt([lost, rival, sure, leader], 2, 0.02, most=8) == [leader, rival]
    assert in_doubt([lost, sure], 1, 0.02, most=8) == []


def test_draws_follow_the_definition(rows):
    def decide(batch):
        return batch.x + batch.y + (batch.colour == "red") + batch.gappy.fillna(1) > 1

    row = {"x": 1.0, "y": 1.0, "colour": "red", "gappy": None}
    rule = [
        {"name": "x", "above": -0.5, "at_most": 1.5},
        {"name": "gappy", "missing": True},
    ]
    result = anchor(rows, decide, {"rule": rule}, **row)
    assert result.rule == rule
    assert result.precision == pytest.approx(true_precision(decide, rule, rows, True), abs=0.04)
    real = rows[meets(rule, rows)]
    assert (result.real_rows, result.coverage) == (len(real), len(real) / len(rows))
    assert result.real_precision == pytest.approx(decide(real).mean())
    examples = pd.DataFrame([example.input for example in result.counterexamples])
    assert meets(rule, examples).all()
    assert not decide(examples.astype({"gappy": float})).any()


@pytest.mark.parametrize("value", [1.51, 2.0, 3.0])
def test_a_cut_between_quantiles_is_found(rows, value):
    result = anchor(rows, lambda batch: batch.x > 1.5, x=value)
    [condition] = result.rule
    assert result.certified
    assert condition["at_most"] is None
    assert 1.47 <= condition["above"] <= 1.56


def test_a_band_is_one_interval(rows):
    result = anchor(rows, lambda batch: batch.x.between(-0.4, 0.9), x=0.1)
    [condition] = result.rule
    assert (condition["above"], condition["at_most"]) == pytest.approx((-0.4, 0.9), abs=0.1)
    assert result.certified


def test_the_printed_rule_is_the_tested_rule(rows):
    result = anchor(rows, lambda batch: batch.tiny < 0.0035, tiny=0.003)
    printed = float(result.text.split("≤ ")[1].split()[0])
    assert 0.003 <= printed == result.rule[0]["at_most"]


def test_missing_booleans_and_categories_are_levels(rows):
    def decide(batch):
        return batch.gappy.isna() & batch.member & (batch.colour == "blue")

    result = anchor(rows, decide, gappy=np.nan, member=True, colour="blue")
    assert result.rule == [
        {"name": "gappy", "missing": True},
        {"name": "colour", "equals": "blue"},
        {"name": "member", "equals": True},
    ]


def test_a_nearly_constant_model_gets_the_empty_rule_in_words(rows):
    result = anchor(rows, lambda batch: batch.x < 2.33, x=0.0)
    assert (result.rule, result.certified, result.coverage) == ([], True, 1)
    assert result.text.startswith("No condition is needed")
    assert codes(result) == ["empty-rule"]


def test_an_unseen_category_works_with_no_coverage(rows):
    result = anchor(rows, lambda batch: batch.colour == "pink", colour="pink")
    assert result.rule == [{"name": "colour", "equals": "pink"}]
    assert (result.coverage, result.real_rows, result.real_precision) == (0, 0, None)
    assert codes(result) == ["unseen-value", "no-coverage"]


def test_the_widest_of_two_true_rules_wins(rows):
    result = anchor(rows, lambda batch: (batch.x > 1) | (batch.y > 0), x=2.0, y=2.0)
    assert [condition["name"] for condition in result.rule] == ["y"]
    assert result.coverage >= 0.48


def test_the_search_crosses_a_plateau_where_no_single_condition_helps():
    table, outcome = load_breast_cancer(return_X_y=True, as_frame=True)
    forest = RandomForestClassifier(50, random_state=0).fit(table, outcome)
    result = Explainer(forest, table).anchor(table.iloc[0])
    assert result.certified
    assert true_precision(forest.predict, result.rule, table, outcome[0]) >= 0.95


def test_real_rows_that_contradict_the_rule_raise_a_notice():
    kind = np.array(["rare"] * 20 + ["common"] * 980)
    table = pd.DataFrame({"kind": kind, "flag": kind == "rare"})
    explainer = Explainer(classifier(lambda batch: ~batch.flag), table)
    result = explainer.anchor({"kind": "rare", "flag": False}, rule=[{"name": "kind"}])
    assert (result.certified, result.real_precision) == (True, 0)
    assert "real-rows-disagree" in codes(result)


def test_regression_keeps_the_value_in_the_printed_band(rows):
    explainer = Explainer(lambda batch: 100 + 10 * batch.x + batch.y / 10, rows)
    result = explainer.anchor({**rows.iloc[0], "x": 0.5, "y": 0.0}, band=3)
    assert result.text.endswith("between 102 and 108")
    assert result.certified
    assert (
        true_precision(lambda b: (10 * b.x + b.y / 10).between(2, 8), result.rule, rows, True)
        > 0.95
    )


def test_a_small_budget_holds_and_gives_the_best_rule_so_far(rows):
    result = anchor(rows, lambda batch: batch.x + batch.y > 2, {"budget": 400}, x=1.2, y=1.2)
    assert not result.certified
    assert result.rule
    assert result.model_rows - result.real_rows <= 401


def test_every_snapshot_can_be_the_answer_to_stop(rows):
    def decide(batch):
        return batch.x + batch.y > 1

    case = Explainer(classifier(decide), rows).case({**rows.iloc[0], "x": 1.5, "y": 1.5})
    results = {result.text: result for result in map(stopped, case.anchor())}
    assert len(results) > 2
    for result in results.values():
        assert result.precision_lower <= true_precision(decide, result.rule, rows, True)
        assert "constant" not in result.text


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"threshold": 1}, "threshold must be"),
        ({"delta": 0}, "delta must be"),
        ({"band": 1.0}, "predicts classes"),
        ({"rule": [{"name": "x", "above": 9}]}, "does not meet"),
        ({"rule": [{"name": "colour", "above": 3}]}, "does not meet"),
        ({"rule": [{"name": "colour", "equals": "pink"}]}, "does not meet"),
        ({"rule": "x > 1"}, "list of conditions"),
    ],
)
def test_bad_settings_are_named(rows, keywords, cause):
    with pytest.raises(XaiError, match=cause):
        anchor(rows, lambda batch: batch.x > 0, keywords)
