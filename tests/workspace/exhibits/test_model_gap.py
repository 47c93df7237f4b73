"""Two models on the same rows: swap sets by counting, and columns' shares by closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from tests.cohorts import of_model, of_scores, shown
from tests.compared import (
    all_pairs,
    classifier,
    linear,
    lines_of,
    people,
    risk,
    said_in,
    shapley_between,
    terms,
)
from xai_desktop.engine.comparison import shift, two_models
from xai_desktop.errors import XaiError

TABLE = people(120).assign(extra=np.random.default_rng(5).normal(size=120))


@pytest.fixture(autouse=True)
def _few_draws(monkeypatch):
    monkeypatch.setattr(shift, "_MOST_PAIRS", 720)
    monkeypatch.setattr(two_models, "_MOST_DRAWS", 720)


def simpler(table):
    return (0.5 * table["a"] - table["b"] + 3 * table["extra"] + 1).to_numpy()


def linear_pair(table=TABLE):
    first = of_model(linear, TABLE, inputs=list(people(1)), names=("one", "data.csv"))
    inputs = [table.columns[at] for at in (5, 1, 0)]
    names = dict(zip(table.columns, TABLE.columns, strict=True))
    other = of_model(lambda t: simpler(t.rename(columns=names)), table, inputs=inputs)
    differences = (-terms(TABLE)).assign(a=-1.5 * TABLE.a, b=0.0, extra=3 * TABLE.extra)
    return first, replace(other, model_name="two"), differences - differences.mean()


def test_swap_sets_use_each_models_own_cutoff_and_the_known_outcomes():
    random = np.random.default_rng(0)
    one, two, weights = random.random((3, 400))
    truth = np.where(np.arange(400) % 5, random.random(400) < two, np.nan)
    first = of_scores(one, truth, weights, cutoff=0.5)
    other = replace(of_scores(two, truth, weights, cutoff=0.3), model_name="new")
    display = shown("swaps", first, other)
    firsts, others = (one >= 0.5) & (two < 0.3), (one < 0.5) & (two >= 0.3)
    counts = {"flagged_by_first_only": firsts.sum(), "flagged_by_other_only": others.sum()}
    assert display.json == {"swaps": counts}
    for line, kept in zip(display.table.lines, (firsts, others), strict=False):
        known = kept & ~np.isnan(truth)
        assert line.values[2].value == pytest.approx(np.average(kept, weights=weights))
        assert line.values[3].value == pytest.approx(
            np.average(truth[known], weights=weights[known])
        )
        assert sorted(line.rows.find()) == np.flatnonzero(kept).tolist()
    assert "may be chance" not in said_in(display)


def test_models_that_agree_without_outcomes_have_empty_swap_sets():
    cohort = of_scores([0.1, 0.5, 0.9], [np.nan] * 3)
    display = shown("swaps", cohort, cohort)
    assert [line.values[1] for line in display.table.lines] == [0, 0, 2, 1]
    assert len(display.table.headers) == 3


def test_numbers_are_compared_by_their_distance():
    first, other, _ = linear_pair()
    gaps, display = other.score - first.score, shown("prediction_distances", first, other)
    lower, higher = (line.values for line in display.table.lines)
    assert (lower[1], lower[2].value, lower[3]) == pytest.approx(
        ((gaps < 0).sum(), gaps[gaps < 0].mean(), gaps.min())
    )
    assert higher[3] == gaps.max()
    assert display.conclusions[0].rows.find()[0] == np.abs(gaps).argmax()
    assert "0 apart" in said_in(shown("prediction_distances", first, first))


@pytest.mark.parametrize("renamed", [{}, {"a": "A", "b": "the model's name"}])
def test_sizes_and_signed_means_of_linear_models_with_different_columns(renamed):
    first, other, wanted = linear_pair(TABLE.rename(columns=renamed))
    display = shown("model_gap", first, other)
    lines, higher = lines_of(display), other.score > first.score
    assert lines.keys() == set(wanted)
    assert next(iter(lines)) == "extra"
    for name, values in wanted.items():
        truths = np.sqrt(np.mean(values**2)), values[~higher].mean(), values[higher].mean()
        for found, truth in zip(lines[name].values[1:], truths, strict=True):
            assert abs(found.value - truth) <= found.high - found.low
            assert found.high - found.low <= 0.5 * truths[0]
    assert "Only “two” takes “extra”" in said_in(display)


def test_one_row_of_linear_models_has_its_closed_form():
    first, other, wanted = linear_pair()
    bridge = shown("model_gap_for_row", first, other, row=7).drawing
    assert (bridge.start[1], bridge.end[1]) == pytest.approx((first.score[7], other.score[7]))
    parts = {str(name).split(" = ")[0]: getattr(part, "value", part) for name, part in bridge.parts}
    assert parts.pop("Their mean difference") == pytest.approx(np.mean(other.score - first.score))
    assert parts == pytest.approx({k: v for k, v in wanted.iloc[7].items() if v}, abs=1e-9)
    with pytest.raises(XaiError, match="no row 120"):
        shown("model_gap_for_row", first, other, row=120)


def test_one_row_of_tangled_models_has_the_shapley_values_of_their_difference():
    table = people(120)

    def damped(rows):
        return classifier(rows.assign(c=rows.c / 4))

    first, other = (replace(of_model(model, table), event=1) for model in (classifier, damped))
    wanted = shapley_between(lambda t: damped(t)[:, 1] - risk(t), *all_pairs(table, table[3:4]))
    bridge = shown("model_gap_for_row", first, other, row=3).drawing
    for name, part in bridge.parts:
        if " = " in str(name):
            assert part.value == pytest.approx(wanted[str(name).split()[0]].mean(), abs=0.003)
    total = sum(getattr(part, "value", part) for _, part in bridge.parts)
    assert bridge.start[1] + total == pytest.approx(bridge.end[1])


def test_a_model_against_itself_differs_in_no_column():
    cohort = of_model(classifier, people(30))
    assert "No column is seen" in said_in(shown("model_gap", cohort, cohort))
    assert shown("model_gap_for_row", cohort, cohort).drawing.parts == []
