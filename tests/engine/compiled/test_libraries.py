"""Each library's precision, missing values, categories, intercepts and links."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble, tree
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression

from tests.engine.compiled.copies import NUMBERS, OUTCOMES, TABLE, VALUE, check_copy, copy_of
from xai_desktop.engine.compiled import Mismatch
from xai_desktop.engine.model import Model

NATIVE = TABLE.astype({"city": "category"})
FEW = {"n_estimators": 6, "random_state": 0}
XGB = {**FEW, "max_depth": 4, "n_jobs": 1}
LGB = {**FEW, "min_child_samples": 5, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}
CAT = {**FEW, "depth": 4, "thread_count": 1, "verbose": 0, "allow_writing_files": False}


def cases(*pairs):
    names = [f"{type(estimator).__name__}-{outcome}" for estimator, outcome in pairs]
    return pytest.mark.parametrize(("estimator", "outcome"), pairs, ids=names)


@cases(
    (tree.DecisionTreeClassifier(random_state=0), "three"),
    (tree.DecisionTreeRegressor(min_samples_split=1000), "value"),
    (ensemble.RandomForestClassifier(**FEW, class_weight="balanced"), "two"),
    (ensemble.ExtraTreesRegressor(**FEW), "value"),
    (ensemble.HistGradientBoostingRegressor(max_iter=6, loss="poisson"), "positive"),
    (xgboost.XGBClassifier(**XGB, objective="binary:logitraw"), "two"),
    (xgboost.XGBClassifier(**XGB, objective="binary:hinge"), "two"),
    (xgboost.XGBClassifier(**XGB, objective="multi:softmax", num_parallel_tree=2), "three"),
    (xgboost.XGBClassifier(**XGB, multi_strategy="multi_output_tree"), "three"),
    (xgboost.XGBClassifier(**XGB, booster="dart", rate_drop=0.5), "two"),
    (xgboost.XGBRegressor(**XGB, objective="reg:tweedie"), "positive"),
    (xgboost.XGBRegressor(**XGB, objective="reg:logistic"), "two"),
    (xgboost.XGBRegressor(**XGB, tree_method="exact", gamma=8), "value"),
    (xgboost.XGBRFRegressor(**XGB), "value"),
    (lightgbm.LGBMClassifier(**LGB, sigmoid=0.6), "two"),
    (lightgbm.LGBMClassifier(**LGB, objective="multiclassova"), "three"),
    (lightgbm.LGBMClassifier(**LGB, boosting_type="rf", subsample=0.7, subsample_freq=1), "three"),
    (lightgbm.LGBMRegressor(**LGB, zero_as_missing=True), "value"),
    (lightgbm.LGBMRegressor(**LGB, use_missing=False, reg_sqrt=True), "value"),
    (lightgbm.LGBMRegressor(**LGB, objective="gamma"), "positive"),
    (lightgbm.LGBMRegressor(**LGB, min_split_gain=1e9), "value"),
    (catboost.CatBoostClassifier(**CAT), "two"),
    (catboost.CatBoostClassifier(**CAT, nan_mode="Max"), "three"),
    (catboost.CatBoostClassifier(**CAT, grow_policy="Lossguide"), "three"),
    (catboost.CatBoostRegressor(**CAT, grow_policy="Depthwise"), "value"),
    (catboost.CatBoostRegressor(**CAT, loss_function="Poisson"), "positive"),
)
def test_numbers_with_blanks(estimator, outcome):
    assert check_copy(estimator.fit(TABLE[NUMBERS], OUTCOMES[outcome]), TABLE[NUMBERS]).trees


@cases(
    (ensemble.GradientBoostingClassifier(**FEW), "three"),
    (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), "two"),
    (ensemble.GradientBoostingRegressor(**FEW, loss="huber", init="zero"), "value"),
)
def test_a_model_that_refuses_blanks_is_left_to_say_so(estimator, outcome):
    table = TABLE[["count", "gain", "owner"]]
    compiled = check_copy(estimator.fit(table, OUTCOMES[outcome]), table)
    assert compiled.accepts(np.array([[-400, 1e9, 1]]))
    assert not compiled.accepts(np.array([[1, np.nan, 1]]))
    assert not compiled.accepts(np.array([[1, 1e300, 1]]))


@cases(
    (ensemble.HistGradientBoostingClassifier(max_iter=6), "two"),
    (ensemble.HistGradientBoostingClassifier(max_iter=6, categorical_features=[1, 2]), "three"),
    (xgboost.XGBClassifier(**XGB, enable_categorical=True), "three"),
    (xgboost.XGBRegressor(**XGB, enable_categorical=True, max_cat_to_onehot=9), "value"),
    (lightgbm.LGBMClassifier(**LGB), "two"),
    (lightgbm.LGBMRegressor(**LGB, max_cat_to_onehot=9), "value"),
)
@pytest.mark.parametrize("table", [NATIVE, TABLE], ids=["as trained", "as text"])
def test_native_categories(estimator, outcome, table):
    compiled = check_copy(estimator.fit(NATIVE, OUTCOMES[outcome]), table)
    assert compiled.trees.importances().splits[1] > 0


@pytest.mark.parametrize("growth", ["SymmetricTree", "Depthwise"])
def test_catboosts_one_hot_categories(growth):
    options = {"cat_features": ["city", "count"], "one_hot_max_size": 9, "grow_policy": growth}
    fitted = catboost.CatBoostRegressor(**CAT, **options).fit(TABLE.fillna({"city": "nan"}), VALUE)
    assert check_copy(fitted, TABLE).trees.importances().splits[1:3].all()


def test_whole_numbers_that_lightgbm_reads_as_categories():
    table = TABLE[NUMBERS]
    fitted = lightgbm.LGBMRegressor(**LGB).fit(table, VALUE, categorical_feature=["count"])
    assert not check_copy(fitted, table).accepts(np.array([[1, 2.5, 0]]))


def test_xgboost_with_its_own_marker_for_missing():
    table = TABLE[NUMBERS].fillna(-999.9)
    check_copy(xgboost.XGBRegressor(**XGB, missing=-999.9).fit(table, VALUE), table, table)


def test_lightgbm_trained_without_blanks_reads_one_as_zero():
    fitted = lightgbm.LGBMRegressor(**LGB).fit(TABLE[NUMBERS].fillna(1), VALUE)
    check_copy(fitted, TABLE[NUMBERS].fillna(1), TABLE[NUMBERS].mask(TABLE[NUMBERS] < 0.5))


@pytest.mark.parametrize("library", [xgboost, lightgbm])
def test_a_booster_stopped_early_uses_its_best_round(library):
    rows = TABLE[NUMBERS].to_numpy()
    if library is xgboost:
        train, check = xgboost.DMatrix(rows, VALUE), xgboost.DMatrix(rows, VALUE * 0.8)
        options = {"evals": [(check, "check")], "early_stopping_rounds": 3, "verbose_eval": False}
        booster = xgboost.train({"nthread": 1}, train, 50, **options)
        assert booster.best_iteration < booster.num_boosted_rounds() - 1
    else:
        train, check = lightgbm.Dataset(rows, VALUE), lightgbm.Dataset(rows, VALUE * 0.5 + 1)
        options = {"callbacks": [lightgbm.early_stopping(3)], "keep_training_booster": True}
        booster = lightgbm.train({"verbose": -1}, train, 50, [check], **options)
        assert booster.best_iteration < booster.current_iteration()
    check_copy(booster, TABLE[NUMBERS])


def test_values_on_and_beside_the_thresholds_of_an_iris_forest():
    table, species = load_iris(return_X_y=True, as_frame=True)
    forest = ensemble.RandomForestClassifier(**FEW).fit(table, species)
    random = np.random.default_rng(0)
    fresh = {}
    for at, name in enumerate(table):
        on = np.hstack([one.tree_.threshold[one.tree_.feature == at] for one in forest])
        fresh[name] = random.choice(np.hstack([on, on.round(2), on + 1e-7, on - 1e-7]), 3000)
    check_copy(forest, table, pd.DataFrame(fresh), tolerance=1e-12)


def test_a_target_near_2e10():
    table = TABLE[NUMBERS]
    fitted = xgboost.XGBRegressor(**XGB).fit(table, 2e10 + 1e9 * VALUE)
    model, schema, compiled = copy_of(fitted, table)
    cells = schema.encode(table)
    values, base = compiled.trees.shap(cells, 0, np.arange(3), cells[:50])
    assert base + values.sum(axis=1) == pytest.approx(model.raw(table)[:, 0], rel=1e-6)


def test_path_values_interactions_and_gains_equal_xgboosts_own():
    fitted = xgboost.XGBClassifier(**XGB, enable_categorical=True).fit(NATIVE, OUTCOMES["three"])
    _, schema, compiled = copy_of(fitted, NATIVE)
    cells, players = schema.encode(NATIVE[:30]), np.arange(5)
    booster, rows = fitted.get_booster(), xgboost.DMatrix(NATIVE[:30], enable_categorical=True)
    theirs = booster.predict(rows, pred_interactions=True)
    for output in range(3):
        pairs, base = compiled.trees.interactions(cells, output, players, None)
        assert pairs == pytest.approx(theirs[:, output, :5, :5], abs=1e-5)
        assert base == pytest.approx(theirs[0, output, 5, 5], abs=1e-5)
    splits, total = compiled.trees.importances()
    measures = {"weight": splits, "total_gain": total, "gain": total / np.maximum(splits, 1)}
    for kind, ours in measures.items():
        scores = booster.get_score(importance_type=kind)
        assert ours == pytest.approx([scores.get(name, 0) for name in NATIVE], rel=1e-4)


def test_path_values_equal_lightgbms_and_catboosts_own():
    table = TABLE[NUMBERS]
    light = lightgbm.LGBMRegressor(**LGB).fit(table, VALUE)
    cat = catboost.CatBoostRegressor(**{**CAT, "depth": 2}).fit(table, VALUE)
    of_cat = cat.get_feature_importance(catboost.Pool(table), type="ShapValues")
    for fitted, theirs in ((light, light.predict(table, pred_contrib=True)), (cat, of_cat)):
        _, schema, compiled = copy_of(fitted, table)
        values, base = compiled.trees.shap(schema.encode(table), 0, np.arange(3), None)
        assert values == pytest.approx(theirs[:, :3], abs=1e-9)
        assert base == pytest.approx(theirs[0, 3])
    assert compiled.trees.importances().total_gain is None


def test_gain_is_scikit_learns_decrease_in_impurity():
    fitted = tree.DecisionTreeRegressor(max_depth=5).fit(TABLE[NUMBERS], VALUE)
    gain = copy_of(fitted, TABLE[NUMBERS])[2].trees.importances().total_gain
    assert gain / gain.sum() == pytest.approx(fitted.feature_importances_)


@cases(
    (lightgbm.LGBMRegressor(**LGB, linear_tree=True), "value"),
    (xgboost.XGBRegressor(booster="gblinear", n_estimators=2), "value"),
    (ensemble.GradientBoostingRegressor(**FEW, init=LinearRegression()), "value"),
    (ensemble.IsolationForest(**FEW), "value"),
)
def test_what_is_not_a_sum_of_constant_leaves_has_no_copy(estimator, outcome):
    table = TABLE[["count", "gain"]]
    assert copy_of(estimator.fit(table, OUTCOMES[outcome]), table)[2] is None


def test_a_subclass_that_predicts_in_its_own_way_has_no_copy():
    class Capped(tree.DecisionTreeRegressor):
        def predict(self, rows):
            return np.where(rows["count"] == 77, 0, super().predict(rows))

    assert copy_of(Capped().fit(TABLE[NUMBERS], VALUE), TABLE[NUMBERS])[2] is None


@pytest.mark.parametrize("where", ["on blanks", "on one threshold"])
def test_a_model_that_departs_from_its_trees_is_caught(where):
    table = TABLE[NUMBERS]
    fitted = ensemble.HistGradientBoostingRegressor(max_iter=2).fit(table, VALUE)
    nodes = fitted._predictors[0][0].nodes
    cut = nodes["num_threshold"][nodes["feature_idx"] == 2][0]

    def predict(rows):
        odd = rows["gain"].isna() if where == "on blanks" else rows["gain"] == cut
        return fitted.predict(rows) + 1e-6 * odd

    with pytest.raises(Mismatch, match="other answers"):
        copy_of(Model(predict=predict, output="value", estimator=fitted), table)
