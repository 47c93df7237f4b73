import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import truncnorm
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from tests import planted
from tests.cohorts import of_model, of_scores, shown
from tests.oracle import meets
from tests.planted import classified, corner, flipped, overlap, regressed
from xai_desktop.engine.model import Model
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.multiplicity import reach_after_test
from xai_desktop.engine.validation.segments.symptoms import at_like_scores
from xai_desktop.engine.validation.segments.weakness import weaknesses
from xai_desktop.errors import XaiError

pytestmark = pytest.mark.filterwarnings("error")


def segments(cohort, **choices):
    return json.loads(json.dumps(shown("weak_segments", cohort, **choices).json, allow_nan=False))


def met(segment, table):
    return meets(segment["rule"], table)


@pytest.mark.parametrize("name", planted.FAULTY)
def test_a_planted_fault_comes_first_and_alone(name):
    cohort = planted.FAULTY[name](1, 5000)
    (first,) = segments(cohort)["weak_segments"]
    assert overlap(met(first, cohort.table), corner(cohort.table)) > 0.75
    assert first["rows"] == met(first, cohort.table).sum()


@pytest.mark.parametrize(
    "name", ["right scores", "outcomes are pure noise", "numbers, normal errors"]
)
def test_a_sound_model_and_noise_yield_none(name):
    found = segments(planted.SOUND[name](0, 2000))
    assert found["weak_segments"] == found["mild_segments"] == []


def test_copies_of_a_row_confirm_no_chance_pattern():
    once = planted.along_one_column(0, 400)
    rows = np.tile(np.arange(400), 20)
    table = once.table.iloc[rows].reset_index(drop=True)
    copied = replace(once.only(rows), table=table, rows=np.arange(len(rows)))
    found = segments(copied)
    assert found["weak_segments"] == found["mild_segments"] == []
    assert "sought on 200 rows" in shown("weak_segments", copied).note.text


def test_an_uncertain_outcome_is_hard_and_no_fault():
    found = segments(planted.along_one_column(0, 3000))
    hard = found["hard_segments"][0]
    assert hard["rule"][0]["above"] < 0 < hard["rule"][0]["at_most"]
    assert hard["elsewhere"]["high"] < hard["found"]["low"] < hard["expected"]["value"]


@pytest.mark.slow
def test_a_region_of_noise_that_the_model_has_learnt_is_weak():
    cohort = classified(0, 5000)
    inside = (cohort.table["kind"] == "b").to_numpy()
    score = np.where(inside, 0.5, np.where(cohort.score > 0.5, 0.95, 0.05))
    truth = np.random.default_rng(1).random(5000) < score
    (first,) = segments(of_scores(score, truth, table=cohort.table.assign(y=truth)))[
        "weak_segments"
    ]
    assert (first["kind"], first["rule"]) == ("no_skill", [{"name": "kind", "equals": "b"}])


@pytest.mark.parametrize(
    ("region", "text"),
    [
        (lambda table: table["kind"] == "c", "kind = c"),
        (lambda table: table["gappy"].isna(), "gappy is missing"),
        (lambda table: table["day"] > "2023", "day > 2023-01-01"),
        (lambda table: table["x4"].between(0, 0.5), "0 < x4 ≤ 0.5"),
    ],
)
def test_rules_take_levels_gaps_dates_and_round_cuts(region, text):
    cohort = classified(2, 3000, lambda table, score: flipped(table, score, region))
    (first,) = segments(cohort)["weak_segments"]
    assert first["text"] == text
    assert first["rows"] == region(cohort.table).sum()


def test_figures_are_those_of_the_confirming_rows():
    cohort = classified(3, 3000, flipped, weighted=True)
    found = finish(weaknesses(cohort, 0))
    finder, segment = found.finder, found.weak[0]
    assert not np.intersect1d(finder.searched, finder.confirming).size
    rows = finder.confirming[segment.met[finder.confirming]]
    hits = cohort.is_event != cohort.flagged if segment.kind == "mistakes" else cohort.is_event
    assert segment.found.value == pytest.approx(
        np.average(hits[rows], weights=cohort.weights[rows])
    )
    scaled = finish(weaknesses(replace(cohort, weights=cohort.weights * 1e6), 0)).weak[0]
    assert scaled.text == segment.text
    assert scaled.found == pytest.approx(segment.found)


def test_leaks_ids_and_weights_are_in_no_rule_and_rows_without_outcomes_count():
    cohort = classified(4, 3000, flipped)
    table, truth = cohort.table, cohort.truth.copy()
    truth[::5] = np.nan
    table["written off"] = table["y"] * np.random.default_rng(0).random(3000)
    table["customer_id"] = np.argsort(np.argsort(corner(table), kind="stable"))
    table["w"] = 1.0 + corner(table)
    table["lists"] = [[]] * 3000
    display = shown("weak_segments", replace(cohort, truth=truth), weights="w")
    (first,) = display.json["weak_segments"]
    assert [each["name"] for each in first["rule"]] == ["x0", "x3"]
    assert "“written off”" in display.note.text
    opened = display.conclusions[0].rows.find()
    assert sorted(opened) == np.flatnonzero(met(first, table)).tolist()


def of_three(scores, truth, table, classes=(0, 1, 2)):
    model = Model(predict=None, output="probability", classes=classes)
    return replace(
        of_scores(scores[:, 0], truth, table=table),
        model=model,
        scores=scores,
        event=0,
        cutoff=None,
    )


@pytest.mark.slow
def test_several_classes_and_margins():
    table = planted.table_of(np.random.default_rng(0), 3000)
    scores = softmax(4 * table[["x1", "x2", "x4"]].to_numpy(), axis=1)
    swapped = np.where(corner(table)[:, None], scores[:, [0, 2, 1]], scores)
    first = of_three(scores, swapped.argmax(axis=1), table)
    assert overlap(met(segments(first)["weak_segments"][0], table), corner(table)) > 0.5
    same = of_three(
        scores[:, [0, 2, 1]], np.array([0, 2, 1])[swapped.argmax(axis=1)], table, (0, 2, 1)
    )
    assert "agree on every row" in shown("disagreements", first, same).conclusions[0].text.text

    cohort = classified(0, 3000, flipped)
    margin = Model(predict=None, output="margin", classes=(0, 1))
    cohort = replace(cohort, model=margin, scores=cohort.scores * 8 - 4, cutoff=0.0)
    assert (
        overlap(met(segments(cohort)["weak_segments"][0], cohort.table), corner(cohort.table)) > 0.7
    )


@pytest.mark.slow
def test_one_wild_outcome_hides_nothing_and_rounding_is_no_fault():
    cohort = regressed(0, 3000, planted.shifted)
    cohort.truth[np.flatnonzero(~corner(cohort.table))[:4]] = 1e9
    found = segments(cohort)
    assert [each["kind"] for each in found["weak_segments"]] == ["too_low"]
    exact = planted.of_values(
        cohort.score.astype(np.float32).astype(float), cohort.score, cohort.table
    )
    assert segments(exact)["weak_segments"] == []


@pytest.mark.parametrize("rows", [2, 3, 25])
def test_a_few_rows_say_so(rows):
    cohort = of_scores(
        np.linspace(0.1, 0.9, rows),
        np.arange(rows) % 2,
        table=pd.DataFrame({"x": np.arange(rows) / 3, "y": 0}),
    )
    assert "takes 40 rows" in shown("weak_segments", cohort).conclusions[0].text.text


def test_one_class_is_named():
    with pytest.raises(XaiError, match=r"Every known outcome in “data\.csv” is “1”"):
        shown("weak_segments", of_scores([0.2, 0.7], [1, 1]))


def test_two_models_disagree_where_one_was_changed():
    first = classified(0, 3000)
    inside = (first.table["kind"] == "d").to_numpy()
    other = replace(of_scores(np.where(inside, 0.9, first.score), first.truth), model_name="new")
    unlabelled = replace(first, truth=np.full(3000, np.nan))
    top = shown("disagreements", unlabelled, other).json["disagreements"][0]
    assert top["kind"] == "other_only"
    assert {"name": "kind", "equals": "d"} in top["rule"]
    assert (
        top["found"]["low"]
        <= (other.flagged > first.flagged)[met(top, first.table)].mean()
        <= top["found"]["high"]
    )

    first = regressed(0, 3000)
    noise = np.random.default_rng(9).normal(size=3000)
    for change, kinds in ((noise, []), (noise - 2 * corner(first.table), ["other_lower"])):
        other = planted.of_values(first.score + change, first.truth, first.table)
        found = shown("disagreements", first, other).json["disagreements"]
        assert [each["kind"] for each in found] == kinds


def test_errors_along_a_column_and_the_largest():
    table = classified(0, 1500, lambda table, score: np.where(table["x3"] > 0.7, 0.5, score)).table
    inputs = ["x0", "x1", "x2", "x3"]
    model = LogisticRegression().fit(table[inputs], table["y"])
    cohort, wrong = of_model(model, table, "y", inputs), model.predict(table[inputs]) != table["y"]
    display = shown("errors_along_column", cohort)
    assert display.table.headers[0].title == "x3"
    for line in display.table.lines:
        assert line.values[1].value == pytest.approx(wrong[line.rows.find()].mean())
    largest = shown("largest_errors", cohort)
    own = model.predict_proba(table[inputs])[np.arange(1500), table["y"]]
    assert [line.rows.find()[0] for line in largest.table.lines] == np.argsort(own)[:8].tolist()
    assert len(largest.conclusions[0].rows.find()) == wrong.sum()

    numbers = regressed(0, 300)
    squares = np.sort((numbers.score - numbers.truth) ** 2)
    share = f"{100 * squares[-3:].sum() / squares.sum():.1f} %"
    assert share in shown("largest_errors", numbers).conclusions[0].text.text


def test_like_scores_are_an_isotonic_regression():
    cohort = classified(0, 500, weighted=True)
    score = cohort.score.round(2)
    expected = IsotonicRegression().fit(score, cohort.truth, cohort.weights).predict(score)
    assert at_like_scores(score, cohort.is_event, cohort.weights) == pytest.approx(expected)


@pytest.mark.parametrize("lead", [0.5, 1.0, 2.0])
def test_the_reach_after_a_test_is_the_truncated_normals(lead):
    mean = lead - 1.959964 - reach_after_test(lead)  # the test's threshold is at 0
    assert truncnorm.sf(lead, -mean, np.inf, loc=mean) == pytest.approx(0.025, rel=1e-3)


@pytest.mark.slow
def test_false_alarms_power_and_coverage():
    assert sum(planted.false_alarms(make, 1000, 8) for make in planted.SOUND.values()) <= 2
    assert planted.recoveries(planted.FAULTY["labels flipped"], 2000, 20)[0] >= 18
    shown_ones = list(planted.shown_errors(1000, 60))
    assert len(shown_ones) >= 15
    assert np.mean([each.low <= true <= each.high for each, true in shown_ones]) >= 0.88
