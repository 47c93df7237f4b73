from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.inspection import partial_dependence

from tests.cohorts import of_model, shown
from tests.compared import said_in
from xai_desktop.engine.steps import finish
from xai_desktop.engine.validation.dependence import dependence, reliance
from xai_desktop.engine.validation.local_effects import local_effects
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.display import IntervalPlot, LinePlot


def table(rows=400, seed=0, tie=0.0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "a": a,
            "b": tie * a + np.sqrt(1 - tie**2) * b,
            "count": random.poisson(1.5, rows),
            "kind": pd.Categorical(random.choice(list("xyz"), rows)),
        }
    )


@pytest.fixture(scope="module")
def boosted():
    inputs, random = table(), np.random.default_rng(1)
    outcome = inputs.a * inputs["count"] + (inputs.kind == "y") + random.normal(size=400) > 1
    inputs.loc[::9, "a"] = np.nan
    model = HistGradientBoostingClassifier(max_iter=15, max_depth=3).fit(inputs, outcome)
    data = inputs.assign(y=outcome, w=random.uniform(0.2, 3, 400))
    return model, data, of_model(model, data, "y", list(inputs), weights="w")


@pytest.mark.parametrize("name", ["a", "count", "kind"])
def test_the_curve_and_its_lines_are_scikit_learns(boosted, name):
    model, data, cohort = boosted
    display = shown("partial_dependence", cohort, column=name)
    curve = display.json["partial_dependence"]["curve"]
    values = [np.nan if point["at"] is None else point["at"] for point in curve]
    wanted = partial_dependence(
        model,
        data.drop(columns=["y", "w"]).astype({"count": float}),
        [name],
        custom_values={name: values},
        sample_weight=data.w,
        method="brute",
        kind="both",
    )
    assert cohort.event == 1
    assert [point["score"]["value"] for point in curve] == pytest.approx(wanted.average[0])
    assert isinstance(display.drawing, IntervalPlot if name == "kind" else LinePlot)
    for hair in [each for each in getattr(display.drawing, "series", ()) if each.style == "hair"]:
        assert np.abs(wanted.individual[0][:, : len(hair.y)] - hair.y).max(axis=1).min() < 1e-9
    assert (curve[-1]["at"] is None) == (name == "a")


@pytest.mark.parametrize("name", ["a", "count"])
def test_local_effects_follow_their_definition(boosted, name):
    model, data, cohort = boosted
    curve = shown("local_effects", cohort, column=name).json["local_effects"]["curve"]
    ends = np.array([point["at"] for point in curve])
    rows = data[data[name].between(ends[0], ends[-1])]
    steps, inputs = pd.cut(rows[name], ends, include_lowest=True, labels=False), list(data)[:4]
    moves = [
        np.average(
            model.predict_proba(own[inputs].assign(**{name: ends[at + 1]}))[:, 1]
            - model.predict_proba(own[inputs].assign(**{name: ends[at]}))[:, 1],
            weights=own.w,
        )
        for at, own in rows.groupby(steps)
    ]
    wanted = np.cumsum([0, *moves])
    wanted -= np.average(np.interp(rows[name], ends, wanted), weights=rows.w)
    assert [point["effect"]["value"] for point in curve] == pytest.approx(wanted)


def test_scaling_the_weights_changes_nothing(boosted):
    cohort = boosted[2]
    for name in ("partial_dependence", "local_effects", "input_effects"):
        one, other = (
            shown(name, each) for each in (cohort, replace(cohort, weights=cohort.weights * 1024))
        )
        assert one.json == other.json


def test_the_levels_of_a_sum_differ_by_their_terms():
    terms = {"x": 0, "y": 5, "z": 2}
    cohort = of_model(lambda t: t.a + t.kind.map(terms).astype(float), table())
    curve = shown("local_effects", cohort, column="kind").json["local_effects"]["curve"]
    found = {point["at"]: point["effect"]["value"] for point in curve}
    assert {key: value - found["x"] for key, value in found.items()} == pytest.approx(terms)


def test_curves_that_part_because_columns_move_together_are_told():
    tied = table(tie=0.95)
    display = shown(
        "local_effects", of_model(lambda t: t.a + 3 * (t.a - t.b) ** 2, tied), column="a"
    )
    assert display.conclusions[0].gravity == "warn"
    assert "moves with b" in said_in(display)
    assert "agree" in said_in(
        shown("local_effects", of_model(lambda t: t.a + t.b, tied), column="a")
    )


def test_opposite_effects_are_told_with_their_rows():
    data = table()
    cohort = of_model(lambda t: t.a * np.where(t.kind == "x", -1, 1), data)
    against = shown("partial_dependence", cohort, column="a").conclusions[1]
    assert "the other way" in str(against.text)
    assert sorted(against.rows.find()) == np.flatnonzero(data.kind == "x").tolist()


def test_a_logistic_sum_is_not_said_to_differ_by_row():
    def model(t):
        p = 1 / (1 + np.exp(4 - 0.3 * t.a - 2 * t.b))
        return np.column_stack([1 - p, p])

    display = shown("partial_dependence", of_model(model, table()), column="a")
    assert [each.gravity for each in display.conclusions] == ["muted"]


def test_the_list_gives_shapes_and_leads_with_the_input_that_is_drawn():
    cohort = of_model(lambda t: 5 * t.b - t.a**2 + 0.1 * (t.kind == "z"), table())
    lines = shown("input_effects", cohort).table.lines
    assert [(line.chooses["column"], str(line.values[1])) for line in lines] == [
        ("b", "mostly rises"),
        ("a", "rises, then falls"),
        ("kind", "highest for z"),
        ("count", "no effect seen"),
    ]
    assert shown("partial_dependence", cohort).json["partial_dependence"]["column"] == "b"


def test_dates_are_drawn_at_dates_that_occur():
    days = pd.Series(pd.date_range("2020-01-01", periods=200, freq="3D"))
    cohort = of_model(lambda t: t.day.dt.year * 1.0, pd.DataFrame({"day": days}))
    curve = shown("partial_dependence", cohort).json["partial_dependence"]["curve"]
    assert all(point["score"]["value"] == int(point["at"][:4]) for point in curve)
    assert pd.to_datetime([point["at"] for point in curve]).isin(days).all()
    assert isinstance(shown("local_effects", cohort).drawing, LinePlot)


def test_rows_that_the_model_refuses_are_left_out_and_counted():
    data = table(60)[["a", "count"]].assign(a=lambda t: t.a.abs() + 7)
    data.loc[0] = 3.0, 0
    cohort = of_model(lambda t: np.where(t.a > t["count"], t.a, np.nan), data)
    display = shown("partial_dependence", cohort, column="count")
    assert [notice.values["count"] for notice in display.notices] == [1]
    assert display.table.lines[0].values[1].value == pytest.approx(data.a[1:].mean())


def test_a_column_that_is_no_input_is_named(boosted):
    with pytest.raises(XaiError, match="“w” is not an input"):
        shown("partial_dependence", boosted[2], column="w")


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_cover(weighted):
    def model(t):
        a, b = t.to_numpy().T
        return 1 / (1 + np.exp(1 - a - b * (a > 0)))

    data = table(200_000, tie=0.6)[["a", "b"]]
    data["w"] = np.random.default_rng(2).lognormal(0, 0.6, len(data))
    cohort = of_model(model, data, inputs=["a", "b"], weights="w" * weighted)
    everyone, grid = Varied.of(cohort, 0, len(data)), np.array([-1.5, -0.5, 0, 0.5, 1.5])

    def figures(sample):
        local = finish(local_effects(sample, 0, grid))
        partial = finish(dependence(sample, 0, grid)).curve
        return np.array([partial, local.accumulated, local.differences])

    truth, hits, sizes = figures(everyone)[..., 0], [], []
    a, w = everyone.cells[:, 0], everyone.weights
    other = pd.DataFrame({"a": np.roll(a, 1), "b": everyone.cells[:, 1]})
    moves = np.abs(model(other) - cohort.score[everyone.places])
    size = np.average(moves, weights=None if w is None else w * np.roll(w, 1))
    for start in range(0, len(data), 500):
        sample = everyone.only(slice(start, start + 500))
        found = figures(sample)
        hits.append((found[..., 1] <= truth + 1e-12) & (truth - 1e-12 <= found[..., 2]))
        sizes.append(finish(reliance(sample)).sizes[0])
    covered = [*np.mean(hits, axis=(0, 2)), np.mean([e.low <= size <= e.high for e in sizes])]
    print(covered)
    assert min(covered) > 0.92
