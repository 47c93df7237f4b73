"""Preprocessing in front of trees and linear models: one player for each source column."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import linear_model, svm
from sklearn import preprocessing as pre
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeRegressor

from tests.engine.compiled.copies import (
    OUTCOMES,
    TABLE,
    VALUE,
    check_copy,
    copy_of,
    encoded,
)
from tests.real_data import boosted_pipeline, dataset
from xai_desktop.engine.compiled import compile_model
from xai_desktop.errors import XaiError

FOREST = RandomForestRegressor(3, random_state=0)


def by_column(**steps):
    return make_column_transformer(*((step, [name]) for name, step in steps.items()))


@pytest.mark.parametrize(
    "steps",
    [
        [pre.StandardScaler()],
        [pre.MinMaxScaler(clip=True)],
        [pre.PowerTransformer()],
        [pre.QuantileTransformer(n_quantiles=20), pre.RobustScaler()],
        [pre.KBinsDiscretizer(4, strategy="uniform")],
        [pre.StandardScaler(), pre.KBinsDiscretizer(4, encode="ordinal", strategy="uniform")],
        [make_union(pre.Binarizer(), pre.MaxAbsScaler()), SelectKBest(f_regression, k=5)],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_steps_on_numbers(steps):
    check_copy(encoded(FOREST, steps).fit(TABLE, VALUE), TABLE, tolerance=1e-10)


@pytest.mark.parametrize(
    "encoder",
    [
        pre.OneHotEncoder(drop="first", max_categories=4, sparse_output=False),
        pre.OrdinalEncoder(categories=[["Rome", "Bern", "Oslo", "Lima", "Kyiv", np.nan], [0, 1]]),
        pre.TargetEncoder(),
    ],
    ids=lambda encoder: type(encoder).__name__,
)
def test_steps_on_categories(encoder):
    check_copy(encoded(FOREST, words=encoder).fit(TABLE, VALUE), TABLE, tolerance=1e-10)


@pytest.mark.parametrize("final", [FOREST, linear_model.Ridge()], ids=["trees", "linear"])
def test_numbers_that_are_encoded_logged_or_marked_as_missing(final):
    steps = by_column(
        income=make_pipeline(pre.FunctionTransformer(np.log1p), SimpleImputer(add_indicator=True)),
        count=pre.OneHotEncoder(),
        gain=SimpleImputer(missing_values=0, add_indicator=True),
        city=make_pipeline(pre.FunctionTransformer(lambda city: city == "Oslo")),
    )
    fitted = make_pipeline(steps, clone(final)).fit(TABLE, VALUE)
    compiled = check_copy(fitted, TABLE, TABLE[::-1], tolerance=1e-10)
    assert not compiled.accepts(np.array([[TABLE["income"].max(), 0, 17, 0, 0]]))


def test_zeros_left_out_of_a_sparse_matrix_are_missing_to_xgboost():
    final = xgboost.XGBRegressor(n_estimators=10, n_jobs=1)
    check_copy(encoded(final, sparse_threshold=1).fit(TABLE, VALUE), TABLE)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_cuts_are_exact_to_the_last_digit(dtype):
    table = TABLE[["gain"]].astype(dtype) * 1000
    fitted = make_pipeline(pre.StandardScaler(), clone(FOREST)).fit(table, VALUE)
    model, schema, compiled = copy_of(fitted, table)
    # Bisects the model itself to the two adjacent floats at each of its steps.
    values = np.unique(schema.encode(table))[:, None]
    low, high = values[:-1], values[1:]
    for _ in range(64):
        middle = (low + high) / 2
        same = model.raw(schema.decode(middle)) == model.raw(schema.decode(low))
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    edges = np.vstack([low, high])
    assert compiled.raw(edges) == pytest.approx(model.raw(schema.decode(edges)), abs=1e-12)


def test_a_search_over_a_pipeline_that_passes_tables():
    steps = encoded(FOREST, words=pre.OrdinalEncoder()).set_output(transform="pandas")
    search = GridSearchCV(steps, {"randomforestregressor__max_depth": [4]}, cv=2)
    check_copy(search.fit(TABLE, VALUE), TABLE)


@pytest.mark.parametrize(
    ("final", "outcome"),
    [
        (linear_model.LogisticRegression(), "two"),
        (linear_model.LogisticRegression(), "three"),
        (linear_model.SGDClassifier(loss="log_loss", random_state=0), "three"),
        (linear_model.RidgeClassifier(), "two"),
        (linear_model.Lasso(0.01), "value"),
        (linear_model.PoissonRegressor(), "positive"),
        (LinearDiscriminantAnalysis(), "three"),
        (svm.SVC(kernel="linear"), "two"),
    ],
    ids=lambda part: part if isinstance(part, str) else type(part).__name__,
)
def test_linear_models(final, outcome):
    fitted = encoded(final, [pre.StandardScaler()]).fit(TABLE, OUTCOMES[outcome])
    assert check_copy(fitted, TABLE, tolerance=1e-10).trees is None


@pytest.mark.parametrize("final", [FOREST, linear_model.Ridge()], ids=["trees", "linear"])
@pytest.mark.parametrize("unknown", ["ignore", "error"])
def test_a_new_level_is_accepted_only_if_the_model_takes_it(final, unknown):
    fitted = encoded(final, words=pre.OneHotEncoder(handle_unknown=unknown)).fit(TABLE, VALUE)
    model, schema, _ = copy_of(fitted, TABLE)
    row = TABLE[:1].assign(city="Accra")
    schema = schema.including(row)
    compiled = compile_model(model, schema, schema.encode(TABLE))
    assert compiled.accepts(schema.encode(TABLE))
    assert compiled.accepts(schema.encode(row)) == (unknown == "ignore")
    if unknown == "ignore":
        assert compiled.raw(schema.encode(row)) == pytest.approx(model.raw(row))
    else:
        with pytest.raises(XaiError):
            model.raw(row)


def test_a_refused_level_inside_the_reference_costs_no_other_level():
    known = TABLE["city"] != "Lima"
    fitted = encoded(FOREST, words=pre.OneHotEncoder()).fit(TABLE[known], VALUE[known])
    compiled = check_copy(fitted, TABLE, TABLE[known])
    assert not compiled.accepts(np.array([[1, 2, 1, 1, 1.0]]))


def test_a_curve_of_unknown_shape_is_trusted_only_where_it_was_tried():
    table = TABLE[["count", "gain", "owner"]]
    steps = by_column(count=pre.FunctionTransformer(np.sin), gain=pre.SplineTransformer())
    compiled = check_copy(make_pipeline(steps, clone(FOREST)).fit(table, VALUE), table, table)
    assert not compiled.accepts(np.array([[1.5, 0, 0]]))


@pytest.mark.parametrize(
    "step",
    [PCA(2), KNNImputer(), pre.Normalizer(), pre.FunctionTransformer(np.sort)],
    ids=lambda step: type(step).__name__,
)
def test_a_step_that_may_mix_columns_has_no_copy(step):
    assert copy_of(encoded(FOREST, [step]).fit(TABLE, VALUE), TABLE)[2] is None


def test_a_function_has_no_copy():
    assert copy_of(lambda rows: rows["count"], TABLE)[2] is None


@pytest.mark.parametrize("name", ["german", "hmeq"])
@pytest.mark.slow
def test_real_credit_data(name):
    table, _ = dataset(name)
    check_copy(boosted_pipeline(name), table[:500], table[500:1000], tolerance=1e-10)


@pytest.mark.parametrize("final", [FOREST, linear_model.Ridge()], ids=["trees", "linear"])
def test_a_reference_of_one_row_with_empty_columns(final):
    fitted = encoded(final).fit(TABLE, VALUE)
    row = TABLE[TABLE["income"].isna() & TABLE["city"].isna()][:1]
    check_copy(fitted, row, TABLE.assign(city=row["city"].iloc[0]).astype(row.dtypes))


def test_a_column_with_more_cuts_than_16_bits_can_count():
    table = pd.DataFrame({"x": np.arange(40_000.0)})
    fitted = DecisionTreeRegressor().fit(table, table["x"])
    _, schema, compiled = copy_of(fitted, table)
    assert (compiled.raw(schema.encode(table)) == table.to_numpy()).all()
