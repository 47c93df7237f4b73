"""Categories that boosters store in awkward ways. Each model's own prediction is the truth."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost

from tests.small_models import NUMBERS, TABLE, THREE, TWO, cat, lgb, save_booster, xgb
from xai_desktop import Explainer, XaiError, load_model
from xai_desktop.engine.adapters import as_model

HOMES = sorted(set(TABLE["home"]))


def with_homes(levels):
    return TABLE.assign(home=TABLE["home"].map(dict(zip(HOMES, levels, strict=True))))


def check(model, table, truth, trees=True):
    np.testing.assert_allclose(model.scores(table), truth, atol=1e-6)
    explainer = Explainer(model, table)
    for row in table.reset_index().groupby("home", dropna=False).head(1).index:
        np.testing.assert_allclose(model.scores(table.iloc[[row]])[0], truth[row], atol=1e-6)
        shap = explainer.shap(table.iloc[row], target=1, background=10)
        total = shap.base + sum(part.weight for part in shap.parts)
        assert 1 / (1 + np.exp(-total)) == pytest.approx(truth[row, 1], abs=1e-5)
        assert shap.algorithm == "tree" or not trees


@pytest.mark.parametrize(
    "names",
    [
        ["Bern", "Genève", "Zug", "Zürich", "Åre"],
        ["Basel", "Bern", "Chur", "Zug", "Zürich"],
        ["上海", "东京", "北京", "广州", "深圳"],
        ["Zürich", "a", "b", "c", "d"],
    ],
)
def test_xgboost_categories_that_are_not_ascii(tmp_path, names):
    table = with_homes(names)
    coded = table.astype({"home": "category"})
    fitted = xgb().fit(coded, TWO)
    fitted.save_model(tmp_path / "m.json")
    for model in (as_model(fitted), load_model(tmp_path / "m.json")):
        check(model, table, fitted.predict_proba(coded))


def test_xgboost_names_are_placed_from_a_part_of_the_data_or_refused():
    table = with_homes(["Zürich", "Genève", "Bern", "Zug", "Åre"])
    coded = table.astype({"home": pd.CategoricalDtype(["Zürich", "Genève", "Åre", "Zug", "Bern"])})
    fitted = xgb().fit(coded, TWO)
    for home in coded["home"].cat.categories:
        rows = table["home"] == home
        scores = as_model(pickle.loads(pickle.dumps(fitted))).scores(table[rows])
        np.testing.assert_allclose(scores, fitted.predict_proba(coded[rows]), atol=1e-6)
    table = with_homes(["上海", "东京", "北京", "广州", "深圳"])
    fitted = xgb().fit(table.astype({"home": "category"}), TWO)
    rows = table["home"] == "深圳"
    saved = json.loads(fitted.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    if len(saved["model"]["cats"]["enc"][1]["values"]) == 5 * len("深圳".encode()):  # stored whole
        truth = fitted.predict_proba(table.astype({"home": "category"}))[rows]
        np.testing.assert_allclose(as_model(fitted).scores(table[rows]), truth, atol=1e-6)
    else:
        with pytest.raises(XaiError, match="“深圳” cannot be placed"):
            as_model(fitted).scores(table[rows])


@pytest.mark.parametrize("missing", [-999.0, 0.0])
@pytest.mark.parametrize("booster", ["gbtree", "gblinear"])
def test_a_pickled_xgboost_keeps_its_mark_for_missing(tmp_path, missing, booster):
    table = TABLE.assign(home=np.where(TABLE["home"] > "p", missing, 1.0 + THREE))
    fitted = xgb(missing=missing, booster=booster, enable_categorical=False).fit(table, TWO)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(fitted))
    model = load_model(tmp_path / "m.pkl", trust=True)
    check(model, table, fitted.predict_proba(table), trees=booster == "gbtree")
    if missing:
        unmarked = fitted.get_booster().predict(xgboost.DMatrix(table))
        assert not np.allclose(unmarked, fitted.predict_proba(table)[:, 1])


@pytest.mark.parametrize("one_hot", [True, False])
@pytest.mark.parametrize(
    ("learnt", "read"),
    [
        (["1.0", "2.0", "3.0", "40.0", "nan"], [1, 2, 3, 40, np.nan]),
        (["1.0", "2.0", "3.0", "4.0", "-5.0"], [1, 2, 3, 4, -5]),
        (["1", "2", "3", "4", "None"], [1, 2, 3, 4, np.nan]),
        (["001", "007", "010", "100", "250"], [1, 7, 10, 100, 250]),
        ([" a", " b", " c", " d", " ?"], ["a", "b", "c", "d", None]),
        (["true", "true", "false", "false", "true"], [True, True, False, False, True]),
        ([True, True, False, False, True], [True, True, False, False, True]),
    ],
)
def test_catboost_is_given_the_spelling_that_it_learnt(learnt, read, one_hot):
    fitted = cat(one_hot_max_size=9 if one_hot else 2).fit(with_homes(learnt), TWO)
    check(as_model(fitted), with_homes(read), fitted.predict_proba(with_homes(learnt)), one_hot)


def test_catboost_columns_that_count_only_together():
    pairs = np.random.default_rng(0).integers(0, 4, (600, 2)).astype(float)
    table = pd.DataFrame(pairs, columns=["a", "b"])
    fitted = cat(cat_features=["a", "b"], iterations=30)
    fitted.fit(table.astype(str), pairs.sum(axis=1) % 2)
    truth = fitted.predict_proba(table.astype(str))
    np.testing.assert_allclose(as_model(fitted).scores(table), truth)
    model = as_model(fitted)
    np.testing.assert_allclose(
        [model.scores(table[at : at + 1])[0] for at in range(30)], truth[:30]
    )


def test_catboost_decides_at_its_stored_threshold(tmp_path):
    fitted = cat().fit(TABLE, TWO)
    usual = fitted.predict(TABLE)
    fitted.set_probability_threshold(0.8)
    assert (fitted.predict(TABLE) != usual).any()
    fitted.save_model(str(tmp_path / "m.cbm"))
    for model in (as_model(fitted), load_model(tmp_path / "m.cbm")):
        np.testing.assert_array_equal(model.predicted(model.scores(TABLE)), fitted.predict(TABLE))
        assert dict(model.facts)["Decision threshold"] == "0.8"


@pytest.mark.parametrize("levels", [[30, 10, 20, 50, 40], [1, 2, 3, 4, 5], [0, 1, 2, 3, 4]])
@pytest.mark.parametrize("declared", ["auto", ["count"]])
def test_lightgbm_with_an_ordered_category_of_whole_numbers(tmp_path, levels, declared):
    # Its codes have the same range as the plain column before it.
    table = with_homes(sorted(levels))
    table.insert(1, "count", np.arange(len(table)) % 5)
    coded = table.astype({"home": pd.CategoricalDtype(levels, ordered=True)})
    fitted = lgb().fit(coded, TWO, categorical_feature=declared)
    save_booster(fitted, tmp_path / "m.txt")
    for model in (as_model(fitted), load_model(tmp_path / "m.txt")):
        check(model, table, fitted.predict_proba(coded))


def test_lightgbm_with_text_and_ordered_numbers():
    table = TABLE.assign(grade=THREE * 2 + 1)
    coded = table.astype({"home": "category", "grade": pd.CategoricalDtype([5, 3, 1], True)})
    fitted = lgb().fit(coded, TWO)
    check(as_model(fitted), table, fitted.predict_proba(coded))


def test_lightgbm_columns_that_cannot_be_told_apart_are_named():
    table = NUMBERS.assign(rooms=THREE, grade=THREE[::-1])
    coded = table.astype({"grade": pd.CategoricalDtype([2, 0, 1], ordered=True)})
    fitted = lgb().fit(coded, TWO)
    with pytest.raises(XaiError, match="whether “rooms” or “grade” was a category"):
        as_model(fitted).scores(table)
    np.testing.assert_allclose(as_model(fitted).scores(coded), fitted.predict_proba(coded))
