"""Preprocessing of unknown make: traced by trying, and widened to the numbers that it meets."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, SplineTransformer

from tests.engine.compiled.copies import OUTCOMES, TABLE, VALUE, WORDS, check_copy, copy_of, encoded
from tests.oracle import shapley_of_row
from xai_desktop import Explainer

EVENT = OUTCOMES["two"]


class Evidence(TransformerMixin, BaseEstimator):
    """Weights of evidence, of bins or of levels, with the columns in another order."""

    def fit(self, table, outcome):
        self.weights_ = {}
        for name in table.columns[::-1]:
            rates = outcome.groupby(self._bins(table[name])).mean().clip(0.05, 0.95)
            self.weights_[name] = np.log(rates / (1 - rates))
        return self

    def transform(self, table):
        found = {name: self._bins(table[name]).map(own) for name, own in self.weights_.items()}
        return pd.DataFrame(found).fillna(0.0)

    def _bins(self, column):
        if column.dtype.kind == "f":
            return pd.Series(np.digitize(column, [-1, 0, 1, 2000, 5000]), column.index)
        return column.astype(str).fillna("none")


@pytest.mark.parametrize("final", [LogisticRegression(), RandomForestClassifier(3, random_state=0)])
def test_an_encoder_of_all_columns(final):
    check_copy(make_pipeline(Evidence(), final).fit(TABLE, EVENT), TABLE, TABLE[::-1], 1e-9)


def test_an_encoder_of_some_columns_leaves_the_others_their_ranges():
    check_copy(encoded(Ridge(), words=Evidence()).fit(TABLE, EVENT), TABLE, None, 1e-9)


@pytest.mark.parametrize(
    "mix",
    [
        lambda rows: rows.assign(gain=rows["gain"].where(rows["count"] != 5, 0)),
        lambda rows: rows.assign(both=(rows["gain"] == TABLE["gain"].max()) & (rows["count"] > 1)),
        lambda rows: rows - rows.mean(),
    ],
    ids=["a column that hides another", "a rare pair", "the batch's own mean"],
)
def test_a_step_that_only_seems_to_go_by_column_has_no_copy_and_no_notice(mix):
    table = TABLE[["count", "gain"]]
    fitted = make_pipeline(FunctionTransformer(mix), Ridge()).fit(table, VALUE)
    assert copy_of(fitted, table)[2] is None


@pytest.mark.parametrize("final", [Ridge(), xgboost.XGBRegressor(n_estimators=5, n_jobs=1)])
def test_an_edited_number_behind_a_curve_stays_on_the_fast_path(final):
    fitted = encoded(final, [SplineTransformer()]).fit(TABLE, VALUE)
    row = TABLE[:1].assign(gain=0.123456, income=1234.5)
    neighborhood = Explainer(fitted, TABLE).case(row).neighborhood
    compiled = neighborhood.fast.compiled
    assert compiled.accepts(neighborhood.origin)
    assert compiled.raw(neighborhood.origin)[0] == pytest.approx(fitted.predict(row), abs=1e-6)


def test_a_cap_that_only_an_edited_row_sets_off_is_found_there():
    table = TABLE[["income", "gain"]].dropna()
    cap = FunctionTransformer(
        lambda rows: rows.assign(gain=rows["gain"].clip(None, rows["income"]))
    )
    fitted = make_pipeline(cap, Ridge()).fit(table, VALUE[table.index])
    explainer, row = Explainer(fitted, table), table[:1].assign(income=0.5, gain=0.1)
    assert explainer.shap(table[:1]).predictor == "compiled"
    found = {part.name: part.weight for part in explainer.shap(row, background=table).parts}
    wanted = shapley_of_row(fitted.predict, row, table, {name: [name] for name in table})
    assert found == pytest.approx(wanted)


def test_a_number_that_the_model_refuses_is_not_admitted():
    steps = make_column_transformer((OneHotEncoder(), ["count", *WORDS]))
    fitted = make_pipeline(steps, Ridge()).fit(TABLE, VALUE)
    neighborhood = Explainer(fitted, TABLE).case(TABLE[:1].assign(count=17)).neighborhood
    assert not neighborhood.fast.compiled.accepts(neighborhood.origin)


@pytest.mark.parametrize("kind", [str, int])
@pytest.mark.parametrize("final", [Ridge(), xgboost.XGBRegressor(n_estimators=5, n_jobs=1)])
@pytest.mark.slow
def test_thousands_of_levels_take_memory_in_proportion(final, kind):
    random, levels = np.random.default_rng(0), 3000
    table = pd.DataFrame({"code": np.arange(levels).astype(kind), "x": random.normal(size=levels)})
    steps = make_column_transformer((OneHotEncoder(), ["code"]), remainder="passthrough")
    fitted = make_pipeline(steps, final).fit(table, 5 * random.normal(size=levels) + table["x"])
    copy_of(fitted, table[:10])  # loads the kernels
    tracemalloc.start()
    _, schema, compiled = copy_of(fitted, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * levels**2 / 10
    assert compiled.raw(schema.encode(table))[:, 0] == pytest.approx(
        fitted.predict(table), abs=1e-5
    )
