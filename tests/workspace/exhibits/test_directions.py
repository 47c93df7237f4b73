import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.tree import DecisionTreeRegressor

from tests import hmeq_models
from tests.cohorts import of_model, shown
from xai_desktop.errors import XaiError
from xai_desktop.workspace.exhibits.exhibit import NothingChosen

RISING = (("a", "rising"),)


def table(rows=200):
    random = np.random.default_rng(0)
    kinds = random.choice(list("xy"), rows, p=[0.3, 0.7])
    return pd.DataFrame({"a": random.uniform(0, 100, rows), "kind": kinds})


def found(cohort, trends=RISING):
    return shown("monotonicity", cohort, trends=trends).json["monotonicity"]


def test_the_rows_that_break_it_are_those_of_the_definition():
    data = table().assign(w=np.arange(1.0, 201))

    def model(t):
        return t.a - 30 * ((t.kind == "x") & (t.a > 50))

    cohort = of_model(model, data, inputs=["a", "kind"], weights="w")
    display, breaking = shown("monotonicity", cohort, trends=RISING), data.kind == "x"
    assert display.table.lines[0].values[1].value == pytest.approx(
        data.w[breaking].sum() / data.w.sum()
    )
    assert sorted(display.conclusions[0].rows.find()) == data.index[breaking].tolist()
    own = shown("monotonicity_rows", cohort, trends=RISING).conclusions[0].rows.find()
    scores = model(pd.DataFrame({"a": data.a, "kind": "x"})).to_numpy()
    wrong = ((data.a.to_numpy()[:, None] - data.a.to_numpy()) * (scores[:, None] - scores) < 0).any(
        1
    )
    assert sorted(own) == data.index[breaking & wrong].tolist()
    assert found(cohort, (("a", "falling"),))[0]["broken"]["value"] == 1


def test_a_narrow_dip_of_a_tree_is_found_where_no_row_lies():
    a = np.array([0, 50.0001, 50.0002, 50.0003, 100])
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"a": a}), [0, 5, 1, 6, 9])
    (result,) = found(of_model(tree, table()[["a"]]))
    assert (result["checked"], result["worst"]["scores"]) == ("ranges", [5, 1])
    assert tree.predict(pd.DataFrame({"a": result["worst"]["values"]})).tolist() == [5, 1]


def test_a_dip_between_whole_numbers_is_no_break_of_a_count():
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"a": [0, 1.2, 1.4, 1.6, 3]}), [0, 5, 1, 6, 9])
    assert found(of_model(tree, pd.DataFrame({"a": [0, 1, 2, 3]})))[0]["worst"] is None


def test_single_precision_is_no_break_but_an_offset_hides_none():
    def rounding(t):
        a = t.a.to_numpy(np.float32)
        return (np.float32(1000) + a) - a

    assert np.ptp(rounding(table())) > 0
    assert found(of_model(rounding, table()))[0]["worst"] is None
    assert found(of_model(lambda t: 1e9 + t.a - 5 * (t.a > 50), table()))[0]["worst"]


def test_a_black_box_claims_only_the_values_that_were_tried():
    cohort = of_model(lambda t: t.a, table(500))
    assert found(cohort)[0]["checked"] == "some"
    with pytest.raises(NothingChosen, match="None of the rows"):
        shown("monotonicity_rows", cohort, trends=RISING)


def test_directions_that_cannot_be_checked_are_named():
    cohort = of_model(lambda t: t.a, table())
    with pytest.raises(NothingChosen):
        found(cohort, ())
    with pytest.raises(XaiError, match="“kind” holds categories"):
        found(cohort, (("kind", "rising"),))
    display = shown("monotonicity", cohort, trends=(*RISING, ("gone", "rising")))
    assert "“gone” is not an input" in str(display.notices[0])


@pytest.mark.slow
def test_a_constrained_booster_keeps_its_directions_and_a_free_one_shows_real_breaks():
    data = hmeq_models.halves()[1].astype(dict.fromkeys(hmeq_models.WORDS, "category"))
    trends = ("DEBTINC", "rising"), ("DELINQ", "rising"), ("CLAGE", "falling")
    bound = hmeq_models.booster(monotone_constraints={"DEBTINC": 1, "DELINQ": 1, "CLAGE": -1})
    results = found(of_model(bound, data, "BAD"), trends)
    assert [(each["worst"], each["checked"]) for each in results] == [(None, "ranges")] * 3

    free = hmeq_models.booster()
    lines = shown("monotonicity_rows", of_model(free, data, "BAD"), trends=trends).table.lines
    for row, name, _, low, before, high, after, _ in (line.values for line in lines[:12]):
        typed = (
            data.drop(columns="BAD")
            .iloc[[int(row)] * 2]
            .assign(**{name: [float(low), float(high)]})
        )
        assert free.predict_proba(typed)[:, 1] == pytest.approx([before, after], abs=1e-5)
        assert float(low) < float(high)
        assert (after < before) == (dict(trends)[name] == "rising")


def test_bins_are_checked_at_values_that_the_fast_copy_knows():
    data = table(300)[["a"]]
    bins = KBinsDiscretizer(5, strategy="uniform", encode="onehot-dense")
    model = make_pipeline(bins, LinearRegression()).fit(data, -abs(data.a - 70))
    (result,) = found(of_model(model, data))
    assert set(result["worst"]["values"]) <= set(data.a)
    asked = model.predict(pd.DataFrame({"a": result["worst"]["values"]}))
    assert asked == pytest.approx(model.predict(pd.DataFrame({"a": [70, 90]})))
