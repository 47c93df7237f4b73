"""Rows reach the model as the user's own table, and real pipelines work end to end."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from xgboost import XGBRegressor

from tests.oracle import meets, true_precision
from tests.real_data import boosted_pipeline, dataset, pipeline
from xai_desktop import Explainer, XaiError, read_table, wording
from xai_desktop.engine.curves import curves
from xai_desktop.engine.data.cuts import roundest
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.summary import summarise

EVERY_TYPE = pd.DataFrame(
    {
        "float": [0.5, np.nan, 2.0],
        "single": np.float32([0.1, 0.2, 0.3]),
        "int": [1, 2, 3],
        "nullable": pd.array([1, None, 3], dtype="Int64"),
        "bool": [True, False, True],
        "maybe": pd.array([True, None, False], dtype="boolean"),
        "loose": pd.Series([True, None, False], dtype=object),
        "text": ["a", None, "None"],
        "object": pd.Series(["a", None, "b"], dtype=object),
        "category": pd.Categorical(["lo", "hi", None], ["lo", "mid", "hi"], ordered=True),
        "date": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
        7: [1.5, 2.5, 3.5],
    }
)


def test_every_dtype_comes_back_as_it_was():
    schema = Schema.of(EVERY_TYPE)
    pd.testing.assert_frame_equal(schema.decode(schema.encode(EVERY_TYPE)), EVERY_TYPE)


@pytest.mark.parametrize("at", range(3))
def test_a_series_a_dict_a_frame_and_stored_values_are_the_same_row(at):
    explainer = Explainer(lambda rows: rows["int"], EVERY_TYPE)
    cells, row = explainer.domain.cells[at], EVERY_TYPE.iloc[at]
    for form in (row, row.to_dict(), EVERY_TYPE.iloc[[at]], explainer.domain.schema.values(cells)):
        np.testing.assert_array_equal(explainer.case(form).neighborhood.origin[0], cells)


@pytest.mark.parametrize("method", ["shap", "lime", "anchor"])
def test_every_method_takes_every_dtype(method):
    explainer = Explainer(lambda rows: np.eye(2)[rows["maybe"].isna() * 1], EVERY_TYPE)
    found = getattr(explainer, method)(EVERY_TYPE.iloc[1]).to_dict()
    assert found["rule" if method == "anchor" else "parts"][0]["name"] == "maybe"


@pytest.fixture
def line():
    rows = pd.DataFrame({"Monthly income": np.arange(50.0), "age": np.arange(50) % 7})
    return LinearRegression().fit(rows, 2 * rows["Monthly income"] - 20 * rows["age"]), rows


def test_columns_are_matched_by_name_and_extra_ones_ignored(line):
    model, rows = line
    messy = pd.DataFrame({"id": "x", " AGE": rows["age"], "monthly_income": rows["Monthly income"]})
    expected = Explainer(model, rows).shap(rows.iloc[3]).to_dict()
    assert Explainer(model, messy).shap(messy.iloc[3]).to_dict() == expected


@pytest.mark.parametrize(
    ("instance", "cause"),
    [
        ({"age": 3, "Montly income": 1}, "Is “Montly income” meant to be “Monthly income”"),
        ({"age": "old", "Monthly income": 1}, "takes numbers, but holds “old”"),
        ({"age": np.inf, "Monthly income": 1}, "holds an infinite value"),
        ({"age": [1, 2], "Monthly income": 1}, "one value"),
        ({"age": None, "Monthly income": 1}, "NaN"),
        ([1, 2], "one row"),
    ],
)
def test_a_bad_row_is_named(line, instance, cause):
    with pytest.raises(XaiError, match=cause):
        Explainer(*line).shap(instance)


def test_a_model_without_names_says_that_it_goes_by_position(line):
    rows = line[1]
    model = LinearRegression().fit(rows.to_numpy(), rows["age"])
    assert [n.code for n in Explainer(model, rows).shap(rows.iloc[0]).notices] == ["by-position"]
    with pytest.raises(XaiError, match="2 unnamed columns, and the data has 3"):
        Explainer(model, rows.assign(outcome=1))


def test_a_background_stands_in_for_the_reference(line):
    model, rows = line
    result = Explainer(model).shap(rows.iloc[0], background=rows)
    assert result.base == pytest.approx(model.predict(rows).mean())
    with pytest.raises(XaiError, match="needs reference rows"):
        Explainer(model).lime(rows.iloc[0])


@pytest.mark.parametrize("final", [LinearRegression(), GradientBoostingRegressor(n_estimators=20)])
def test_a_model_trained_on_raw_cells_gets_its_own_spelling(tmp_path, final):
    random = np.random.default_rng(0)
    choices = [["1", "2", "3"], [" Private", " ?", " State"], ["None", "Gold", "Basic"]]
    lines = [",".join(map(random.choice, choices)) for _ in range(90)]
    (tmp_path / "t.csv").write_text("\n".join(["size,job,plan", *lines]))
    raw, careful = pd.read_csv(tmp_path / "t.csv"), read_table(tmp_path / "t.csv")
    model = pipeline(raw, final).fit(raw, raw["size"] + raw["job"].str.len() + raw["plan"].isna())
    assert not np.allclose(model.predict(careful), model.predict(raw))
    table = Explainer(model, careful).shap_table(careful[:20])
    assert table.base + table.values.sum(axis=1).to_numpy() == pytest.approx(
        model.predict(raw[:20])
    )
    assert [notice.code for notice in table.notices] == ["respelled"]
    foreign = Explainer(model, raw.assign(job="Privat")).shap(raw.iloc[0]).notices[0]
    assert "“job” in 100 % of the rows, such as “Privat”" in foreign.text


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(n_estimators=9, min_child_samples=2, min_data_per_group=2, verbose=-1),
        XGBRegressor(n_estimators=9, enable_categorical=True),
        HistGradientBoostingRegressor(max_iter=9, min_samples_leaf=2),
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression()),
    ],
)
def test_native_categories_that_read_as_other_things_keep_their_meaning(tmp_path, model):
    random = np.random.default_rng(0)
    levels = {
        "my job": [" Private", " ?", " State"],
        "digit": ["1", "2", "3"],
        "rate": ["5%", "10%"],
        "flag": ["True", "False"],
        "day": ["2024-01-02", "2024-03-04"],
    }
    raw = pd.DataFrame(
        {name: pd.Categorical(random.choice(own, 200)) for name, own in levels.items()}
    )
    model.fit(raw, sum(raw[name].cat.codes for name in raw))
    raw.to_csv(tmp_path / "t.csv", index=False)
    careful = read_table(tmp_path / "t.csv")
    table = Explainer(model, careful).shap_table(careful[:30], background=5)
    assert table.predictions == pytest.approx(model.predict(raw[:30]))
    assert list(table.values) == list(levels)


def test_a_support_vector_machine_says_that_its_probabilities_are_explained(line):
    rows = line[1]
    model = SVC(probability=True, random_state=0).fit(rows, rows["age"] > 3)
    assert Explainer(model, rows).shap(rows.iloc[0]).notices[0].code == "probability-differs"


def test_curves_summary_and_range_notice(line):
    model, rows = line
    case = Explainer(model, rows).case({"Monthly income": 80.0, "age": 6})
    curve = curves(case)[0]
    assert curve.scores[:, 0] == pytest.approx(2 * curve.cells - 120)
    *_, shap = case.shap()
    assert [notice.code for notice in shap.notices] == ["out-of-range"]
    sentence = "Above average mostly because Monthly income is 80, even though age is 6."
    assert summarise(case.predict(), shap) == sentence


def test_a_prediction_that_its_parts_oppose_is_put_down_to_the_base(line):
    def model(rows):
        chance = 0.9 - 0.05 * rows["age"] + 0.002 * rows["Monthly income"]
        return np.column_stack([1 - chance, chance])

    case = Explainer(model, line[1]).case({"Monthly income": 49.0, "age": 6})
    *_, shap = case.shap()
    sentence = "Predicted “1”, as most cases are, even though age is 6."
    assert summarise(case.predict(), shap) == sentence


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e6))
def test_a_cut_lies_in_its_window_and_prints_exactly(low, width):
    cut = roundest(low, low + width)
    assert low <= cut < low + width or cut == low
    assert float(wording.exact_number(cut).replace(",", "").replace("−", "-")) == cut


def test_rounding_never_claims_certainty():
    assert [wording.percent(share) for share in (0, 1e-5, 0.99999, 1)] == [
        *("0.0 %", "< 0.1 %", "> 99.9 %", "100.0 %")
    ]
    assert wording.percent_at_least(0.94999) == "94.9 %"


@pytest.mark.parametrize("name", ["german", "hmeq", "adult"])
@pytest.mark.slow
def test_all_three_methods_on_a_real_pipeline(name):
    model, rows = boosted_pipeline(name), dataset(name)[0]
    explainer, row = Explainer(model, rows), rows.iloc[[1]]
    label = model.predict(row)[0]
    sign = 1 if label == model.classes_[1] else -1
    shap = explainer.shap(row)
    assert sorted(part.name for part in shap.parts) == sorted(rows)
    total = shap.base + sum(part.weight for part in shap.parts)
    assert total == pytest.approx(sign * model.decision_function(row)[0], abs=1e-5)
    assert explainer.lime(row).prediction == model.predict_proba(row).max()
    anchor = explainer.anchor(row)
    assert anchor.certified
    assert meets(anchor.rule, row).all()
    assert anchor.coverage == meets(anchor.rule, rows).mean()
    assert true_precision(model.predict, anchor.rule, rows, label) >= 0.95
