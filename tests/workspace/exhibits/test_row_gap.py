"""Two rows, against Shapley values from their definition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor

from tests.cohorts import of_model, shown
from tests.compared import classifier, lines_of, parts_of, people, risk, said_in
from tests.oracle import shapley_of_row
from xai_desktop.engine.choices import Choices
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.exhibit import Inquiry

TABLE = people(40).assign(kind=["x", "y", "y", "z"] * 10)


def wide(columns, rows=2, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def test_parts_are_the_shapley_values_of_the_events_probability_whatever_the_filter():
    cohort = of_model(classifier, TABLE, rows="kind = z")
    display = shown("row_gap", cohort, row=0, other_row=1)
    assert parts_of(display) == pytest.approx(
        shapley_of_row(risk, TABLE[1:2], TABLE[:1]), abs=1e-12
    )
    assert display.json["shift"] == pytest.approx(np.diff(risk(TABLE[:2]))[0])
    assert all(part.keys() == {"name", "weight"} for part in display.json["parts"])
    assert "kind: x → y" in lines_of(display)
    assert display.conclusions[0].rows.find().tolist() == [0, 1]


def test_an_ignored_or_equal_column_gets_exactly_nothing():
    cohort = of_model(classifier, TABLE)
    parts = parts_of(shown("row_gap", cohort, row=1, other_row=2))
    assert parts["unused"] == parts["kind"] == 0
    assert not any(parts_of(shown("row_gap", cohort, row=3, other_row=3)).values())


def test_joined_columns_are_one_player():
    inquiry = Inquiry(Choices(), of_model(classifier, TABLE), groups=(("b", "c"),))
    *_, display = EXHIBITS["row_gap"].steps(inquiry)
    players = {"a": ["a"], "b + c": ["b", "c"], "kind": ["kind"], "unused": ["unused"]}
    assert parts_of(display) == pytest.approx(shapley_of_row(risk, TABLE[1:2], TABLE[:1], players))


def test_a_booster_is_explained_in_probability_and_ends_at_its_own_score():
    table = wide(5, 200)
    model = GradientBoostingClassifier(n_estimators=20).fit(table, table.x0 * table.x1 > -0.1)
    cohort = of_model(model, table)
    wanted = shapley_of_row(
        lambda t: model.predict_proba(t)[:, cohort.event], table[1:2], table[:1]
    )
    assert parts_of(shown("row_gap", cohort)) == pytest.approx(wanted, abs=1e-7)


def test_a_forest_is_exact_with_any_number_of_columns():
    table = wide(30, 100)
    model = RandomForestRegressor(3, max_depth=2, random_state=0).fit(table, table.x0 * table.x1)
    used = {name: [name] for name in table.columns[model.feature_importances_ > 0]}
    display = shown("row_gap", of_model(model, table))
    idle = table[:1].assign(**{name: table[name][1] for name in table if name not in used})
    wanted = dict.fromkeys(table, 0) | shapley_of_row(model.predict, table[1:2], idle, used)
    assert parts_of(display) == pytest.approx(wanted, abs=1e-7)
    assert "Exact" in str(display.note)


def tangled(table):
    x = table.to_numpy()
    return np.tanh(x[:, :3].prod(axis=1) + x[:, 3]) + np.maximum(x[:, 2], x[:, 4]) * x[:, 5]


def test_many_columns_get_intervals_and_ignored_ones_still_nothing():
    table = wide(22)
    display = shown("row_gap", of_model(tangled, table))
    wanted = shapley_of_row(
        tangled, table[1:], table[:1], {name: [name] for name in table.columns[:6]}
    )
    parts_of(display)
    for part in display.json["parts"]:
        reach = part["high"] - part["weight"]
        assert abs(part["weight"] - wanted.get(part["name"], 0)) <= 2 * reach + 1e-12
        assert reach < 0.02
        assert part["name"] in wanted or part["weight"] == reach == 0


def test_a_model_that_draws_random_numbers_is_not_called_exact():
    random = np.random.default_rng(0)
    noisy = of_model(lambda t: t.x0.to_numpy() + random.normal(0, 0.1, len(t)), wide(2))
    display = shown("row_gap", noisy)
    assert [notice.code for notice in display.notices] == ["unrepeatable"]
    assert all(part["low"] < part["high"] for part in display.json["parts"])


@pytest.mark.parametrize("name", ["row_gap", "rows_side_by_side"])
def test_a_row_that_is_absent_or_cannot_be_scored_is_named(name):
    cohort = of_model(classifier, TABLE)
    with pytest.raises(XaiError, match=r"no row 40.* 0 to 39"):
        shown(name, cohort, other_row=40)
    cohort.table.loc[7, "a"] = np.nan
    with pytest.raises(XaiError, match="no score for row 7"):
        shown(name, cohort, other_row=7)
    cohort.table.loc[7, "a"] = 0.0


def test_side_by_side_tells_close_values_apart_and_lists_equal_ones_last():
    table = pd.DataFrame(
        {"a": [1.0, 1.0], "b": [0.123451, 0.123459], "id": ["p", "q"], "y": [3, 4]}
    )
    display = shown("rows_side_by_side", of_model(lambda t: t.a + t.b, table, "y", ["a", "b"]))
    lines = lines_of(display)
    assert [*lines][1:] == ["y (outcome)", "b", "a (the same)", "id (no input)"]
    assert lines["b"].values[1:] == ["0.123451", "0.123459"]
    assert "1 of the model's 2" in said_in(display)
