"""The waterfall of a mean score, against closed forms and every pair of rows."""

from dataclasses import replace

import numpy as np
import pytest

from tests.cohorts import of_model, shown
from tests.compared import (
    all_pairs,
    classifier,
    linear,
    lines_of,
    parts_of,
    people,
    risk,
    said_in,
    shapley_between,
    terms,
)
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.comparison import shift
from xai_desktop.workspace.exhibits import previews
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.exhibits.exhibit import Inquiry, NothingChosen

INPUTS = list(people(1))


@pytest.fixture(autouse=True)
def _few_pairs(monkeypatch):
    monkeypatch.setattr(shift, "_MOST_PAIRS", 900)


def between(model, first, other, **choices):
    one, two = (of_model(model, table, inputs=INPUTS, **choices) for table in (first, other))
    return shown("mean_shift", one, two, **choices)


def test_a_linear_model_has_its_closed_form_on_all_rows_though_few_are_drawn():
    first, other = people(5000), people(3000, 1, 0.5)
    other.loc[::9, "kind"], other.loc[::7, "b"] = "new", np.nan
    wanted = terms(other).mean() - terms(first).mean()
    assert parts_of(between(linear, first, other)) == pytest.approx(dict(wanted), abs=1e-9)


def test_weights_count_as_repeated_rows_at_any_scale():
    random = np.random.default_rng(0)
    first, other = (
        people(n, n, d).assign(w=random.integers(1, 9, n)) for n, d in ((80, 0), (70, 1))
    )
    means = [terms(each.loc[each.index.repeat(each.w)]).mean() for each in (first, other)]
    display = between(linear, first, other, weights="w")
    assert parts_of(display) == pytest.approx(dict(means[1] - means[0]), abs=1e-9)
    scaled = between(
        linear, first.assign(w=first.w * 1e6), other.assign(w=other.w * 1e6), weights="w"
    )
    assert scaled.json["parts"] == [pytest.approx(part) for part in display.json["parts"]]


def test_parts_are_the_mean_shapley_values_over_every_pair():
    first, other = people(60), people(50, 1, 0.8)
    wanted = shapley_between(risk, *all_pairs(first, other))
    display = between(classifier, first, other)
    assert parts_of(display) == pytest.approx({k: v.mean() for k, v in wanted.items()}, abs=0.004)
    assert display.json["shift"] == pytest.approx(risk(other).mean() - risk(first).mean())
    assert lines_of(display)["unused"].values[1][:3] == (0, 0, 0)
    assert "largest part is “a”" in said_in(display)
    assert between(classifier, first, other).json == display.json


@pytest.mark.parametrize("shuffled", [False, True])
def test_columns_that_are_the_same_in_both_get_exactly_nothing(shuffled):
    first = people(300)
    other = first.assign(b=first.b + 1)
    other = other.sample(frac=1, random_state=0, ignore_index=True) if shuffled else other
    parts = parts_of(between(classifier, first, other))
    assert parts.pop("b") == pytest.approx(risk(other).mean() - risk(first).mean())
    assert not any(parts.values())


def test_a_file_against_itself_has_no_parts():
    display = between(classifier, people(50), people(50))
    assert not any(parts_of(display).values())
    assert display.drawing.parts == []


def test_a_change_in_one_of_many_rows_is_found():
    first = people(4000)
    other = first.copy()
    other.loc[17, ["a", "c"]] += 1000
    wanted = dict.fromkeys(INPUTS, 0) | {"a": 0.5, "c": 0.125}
    assert parts_of(between(linear, first, other)) == pytest.approx(wanted)


def test_a_shift_from_rows_that_no_pair_met_widens_the_intervals(monkeypatch):
    monkeypatch.setattr(shift, "_MOST_PAIRS", 50)
    first, other = (people(4000, seed).assign(c=0.0) for seed in (0, 1))
    other.loc[17, "a"] = 1000
    display = between(lambda t: 4000.0 * (t.a > 100).to_numpy(), first, other)
    parts = {part["name"]: part for part in display.json["parts"]}
    assert parts["a"]["low"] < sum(parts_of(display).values()) == pytest.approx(1)
    assert parts["a"]["high"] > 1
    assert parts["c"] == {"name": "c", "weight": 0, "low": 0, "high": 0}
    assert "No column's part stands out" in said_in(display)


def test_one_row_on_a_side_is_taken_as_fixed():
    first, other = people(200), people(1, 1)
    display = between(linear, first, other)
    assert parts_of(display)["a"] == pytest.approx(2 * (other.a[0] - first.a.mean()))
    assert "taken as fixed" in str(display.note)


def test_data_sets_that_are_fed_differently_get_a_notice():
    one, two = of_model(linear, people(90)), of_model(lambda t: linear(t) + 1, people(80, 1))
    display = shown("mean_shift", one, two)
    assert [notice.code for notice in display.notices] == ["unrepeatable"]
    assert "No column's part stands out" in said_in(display)
    parts_of(display)


def test_gaps_that_only_the_other_data_set_fills_are_asked_about_as_it_does():
    def strict(table):
        return linear(table) + 0 * table["b"].to_numpy()

    first, other = people(90), people(80, 1)
    other.loc[60:, "b"] = np.nan
    display = shown("mean_shift", of_model(strict, first), of_model(linear, other))
    assert parts_of(display) == pytest.approx(dict(terms(other).mean() - terms(first).mean()))
    assert not display.notices


def test_a_large_table_gets_a_first_answer_that_says_it_is_sampled(monkeypatch):
    monkeypatch.setattr(previews, "_QUICK_CELLS", 0)
    monkeypatch.setattr(previews, "_SAMPLED_CELLS", 0)
    inquiry = Inquiry(Choices(), of_model(linear, people(1200)), of_model(linear, people(90, 1)))
    first, *_, last = (s for s in EXHIBITS["mean_shift"].steps(inquiry) if isinstance(s, Display))
    assert "random sample" in str(first.note)
    assert (first.progress < 1, first.json, last.progress) == (True, {}, 1)
    assert "1,200 rows" in str(last.note)


def test_the_gap_runs_from_the_most_approved_group_to_the_least_that_is_not_tiny(monkeypatch):
    monkeypatch.undo()
    table = people(310).assign(group=["low"] * 100 + ["mid"] * 100 + ["high"] * 100 + ["few"] * 10)
    table["a"] += table.group.map({"low": -1.5, "mid": 0, "high": 1.5, "few": 9})
    cohort = replace(of_model(classifier, table, inputs=INPUTS), event=1)
    display = shown("group_gap", cohort, by="group")
    low, high = table[:100][INPUTS], table[200:300][INPUTS]
    bridge = display.drawing
    assert (str(bridge.start[0]), str(bridge.end[0])) == ("group: low", "group: high")
    assert (bridge.start[1], bridge.end[1]) == pytest.approx((risk(low).mean(), risk(high).mean()))
    wanted = shapley_between(risk, *all_pairs(low, high))
    for name, part in bridge.parts:
        assert part.value == pytest.approx(wanted[name].mean(), abs=0.004)
    assert sorted(display.conclusions[0].rows.find()) == [*range(200, 300)]
    with pytest.raises(NothingChosen):
        shown("group_gap", cohort)
