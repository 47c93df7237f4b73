import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit, softmax
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.small_models import AMOUNT, CODED, NUMBERS, TABLE, THREE, TWO, cat, lgb, xgb
from xai_desktop.engine.adapters import as_model
from xai_desktop.errors import XaiError

MAKERS = {"xgboost": xgb, "lightgbm": lgb, "catboost": cat}


@pytest.mark.parametrize("labels", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("library", MAKERS)
def test_text_columns_are_coded_as_in_training(library, labels):
    fitted = MAKERS[library]().fit(CODED, labels)
    model = as_model(fitted)
    # These rows lack some levels, so codes taken from them would be wrong.
    rows = TABLE["home"] > "b"
    truth = fitted.predict_proba(CODED[rows])
    for table in (TABLE[rows], TABLE[rows].astype({"home": "category"}), CODED[rows]):
        before = table.copy()
        np.testing.assert_allclose(model.scores(table), truth, atol=1e-6)
        pd.testing.assert_frame_equal(table, before)
    raw = model.raw(TABLE[rows])
    linked = expit(raw) if labels is TWO else softmax(raw, axis=1)
    np.testing.assert_allclose(linked, truth, atol=1e-6)
    assert (model.name, model.raw_units) == (
        "Boosted trees",
        "log-odds" if labels is TWO else "margin",
    )
    assert model.classes == tuple(range(truth.shape[1]))


@pytest.mark.parametrize("make", [xgb, lgb])
def test_unseen_and_blank_categories_are_missing(make):
    fitted = make().fit(CODED, TWO)
    blank = CODED[:5].assign(home=pd.Categorical([None] * 5, dtype=CODED["home"].dtype))
    for value in ("castle", None):
        scores = as_model(fitted).scores(TABLE[:5].assign(home=value))
        np.testing.assert_allclose(scores, fitted.predict_proba(blank), atol=1e-6)


@pytest.mark.parametrize("library", MAKERS)
def test_numbered_categories_read_as_numbers(library):
    numbered = TABLE.assign(home=CODED["home"].cat.codes.astype(int) * 10 + 5)
    coded = numbered.astype({"home": "category"})
    fitted = MAKERS[library]().fit(coded, TWO)
    scores = as_model(fitted).scores(numbered.astype(float))
    np.testing.assert_allclose(scores, fitted.predict_proba(coded), atol=1e-6)


def test_scikit_learns_own_native_categories():
    fitted = HistGradientBoostingClassifier(max_iter=5).fit(CODED, TWO)
    np.testing.assert_allclose(as_model(fitted).scores(TABLE), fitted.predict_proba(CODED))


@pytest.mark.parametrize("library", MAKERS)
def test_boosters_as_the_last_step(library):
    scale = make_column_transformer(
        (StandardScaler(), ["age"]), remainder="passthrough", verbose_feature_names_out=False
    ).set_output(transform="pandas")
    fitted = make_pipeline(scale, MAKERS[library]()).fit(CODED, TWO)
    model = as_model(fitted)
    assert model.columns == tuple(TABLE)
    np.testing.assert_allclose(model.scores(TABLE), fitted.predict_proba(CODED), atol=1e-6)
    np.testing.assert_allclose(expit(model.raw(TABLE)), model.scores(TABLE), atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [xgb, lgb, lambda: cat(cat_features=None)])
def test_boosters_fitted_on_arrays(make):
    model = as_model(make().fit(NUMBERS.to_numpy(), TWO))
    assert (model.columns, model.column_count) == (None, 2)
    named = make().fit(NUMBERS, TWO)
    np.testing.assert_allclose(model.scores(NUMBERS), named.predict_proba(NUMBERS), atol=1e-6)


@pytest.mark.parametrize(
    ("estimator", "units"),
    [
        (xgb(xgboost.XGBRegressor), "value"),
        (xgb(xgboost.XGBRegressor, objective="count:poisson"), "log value"),
        (xgb(xgboost.XGBRegressor, objective="reg:logistic"), "log-odds"),
        (lgb(lightgbm.LGBMRegressor), "value"),
        (lgb(lightgbm.LGBMRegressor, objective="tweedie"), "log value"),
        (lgb(lightgbm.LGBMRegressor, objective="cross_entropy"), "log-odds"),
        (cat(catboost.CatBoostRegressor), "value"),
        (cat(catboost.CatBoostRegressor, loss_function="Poisson"), "log value"),
    ],
)
def test_regressors_and_their_links(estimator, units):
    model = as_model(estimator.fit(CODED, AMOUNT / AMOUNT.max()))
    undo = {"value": np.asarray, "log value": np.exp, "log-odds": expit}[units]
    assert (model.output, model.raw_units) == ("value", units)
    np.testing.assert_allclose(model.scores(TABLE)[:, 0], estimator.predict(CODED), rtol=1e-6)
    np.testing.assert_allclose(undo(model.raw(TABLE)), model.scores(TABLE), rtol=1e-5)


@pytest.mark.parametrize(
    ("estimator", "labels", "units"),
    [
        (xgb(objective="multi:softmax"), THREE, "margin"),
        (xgb(objective="binary:hinge"), TWO, "margin"),
        (xgb(booster="gblinear", enable_categorical=False), TWO, "log-odds"),
        (xgb(booster="dart"), TWO, "log-odds"),
        (lgb(objective="multiclassova"), THREE, "margin"),
        (lgb(sigmoid=2), TWO, "margin"),
        (lgb(boosting_type="rf", subsample=0.5, subsample_freq=1), TWO, "log-odds"),
        (cat(loss_function="MultiClassOneVsAll", cat_features=None), THREE, "margin"),
    ],
)
def test_unusual_classifiers_decide_as_they_do_themselves(estimator, labels, units):
    model = as_model(estimator.fit(NUMBERS, labels))
    assert model.raw_units == units
    decided = model.predicted(model.scores(NUMBERS))
    np.testing.assert_array_equal(decided, np.ravel(estimator.predict(NUMBERS)))
    if units == "log-odds":
        np.testing.assert_allclose(expit(model.raw(NUMBERS)), model.scores(NUMBERS), atol=1e-6)


def test_early_stopping_uses_the_best_round():
    noise = np.random.default_rng(0).permutation(TWO)
    held_out = [(CODED, noise)]
    first = xgb(n_estimators=50, early_stopping_rounds=3)
    first.fit(CODED, TWO, eval_set=held_out, verbose=False)
    assert first.best_iteration + 1 < first.get_booster().num_boosted_rounds()
    second = lgb(n_estimators=50, early_stopping_round=3).fit(
        CODED, TWO, eval_X=CODED, eval_y=noise
    )
    for fitted, booster in ((first, first.get_booster()), (second, second.booster_)):
        for thing in (fitted, booster):
            scores = as_model(thing).scores(TABLE)
            np.testing.assert_allclose(scores, fitted.predict_proba(CODED), atol=1e-6)


def test_labels_keep_the_models_order():
    labels = np.array(["c", "a", "b"])[THREE]
    for fitted in (lgb().fit(CODED, labels), cat().fit(CODED, labels)):
        model = as_model(fitted)
        decided = np.array(model.classes)[model.predicted(model.scores(TABLE))]
        np.testing.assert_array_equal(decided, np.ravel(fitted.predict(CODED)))


@pytest.mark.parametrize("make", [xgb, lgb, cat, xgboost.Booster])
def test_untrained_boosters_are_refused(make):
    with pytest.raises(XaiError, match="not been trained"):
        as_model(make())


def test_several_outcomes_are_refused():
    both = np.c_[AMOUNT, AMOUNT * 2]
    several = cat(catboost.CatBoostRegressor, loss_function="MultiRMSE")
    for estimator in (xgb(xgboost.XGBRegressor), several):
        with pytest.raises(XaiError, match="several outcomes"):
            as_model(estimator.fit(CODED, both))


def test_a_subclass_that_changes_the_prediction_is_asked_itself():
    def flipped(base):
        def predict_proba(self, rows):
            return base.predict_proba(self, rows)[:, ::-1]

        return type("Flipped", (base,), {"predict_proba": predict_proba})

    steps = [("scale", StandardScaler()), ("trees", xgb())]
    histogram = flipped(HistGradientBoostingClassifier)(max_iter=3)
    for fitted in (xgb(flipped(xgboost.XGBClassifier)), flipped(Pipeline)(steps), histogram):
        model = as_model(fitted.fit(NUMBERS, TWO))
        np.testing.assert_array_equal(model.raw(NUMBERS), fitted.predict_proba(NUMBERS))


def test_xgboost_without_stored_categories_takes_codes_and_refuses_text():
    codes = TABLE.assign(home=CODED["home"].cat.codes)
    fitted = xgb(feature_types=["q", "c", "q"]).fit(codes.to_numpy(), TWO)
    model = as_model(fitted)
    assert [notice.code for notice in model.notices] == ["categories-unrecorded"]
    np.testing.assert_allclose(
        model.scores(codes), fitted.predict_proba(codes.to_numpy()), atol=1e-6
    )
    with pytest.raises(XaiError, match="does not record the categories of “home”"):
        model.scores(TABLE)
