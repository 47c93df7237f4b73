"""Each test prepares a table as an author would, and expects that author's own scores."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.sparse import csr_matrix
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from tests.authors import NUMBERS, coded, dummies, fed, outcome_of, people, training_rows
from xai_desktop.engine.feeding.pairing import UnsettledError

UNKNOWN_SEED = 918_273


def forest(**settings):
    return RandomForestClassifier(15, random_state=0, **settings)


def check(estimator, table, made, verdicts=("confirmed",), scaler=None, saved=True, seed=42):
    rows, companions = training_rows(table, seed), {}
    if scaler is not None:
        made = scaler.fit(made.loc[rows] if hasattr(made, "loc") else made[rows]).transform(made)
        companions = {"scaler.pkl": scaler} if saved else {}
    estimator.fit(made.loc[rows] if hasattr(made, "loc") else made[rows], outcome_of(table)[rows])
    feeding, scores = fed(estimator, table, companions)
    own = getattr(estimator, "predict_proba", None)
    truth = own(made)[:, 1] if own else estimator.decision_function(made)
    np.testing.assert_allclose(scores, truth, atol=1e-6)
    assert feeding.verdict in verdicts, feeding.evidence
    return {each.name: each for each in feeding.preparation.inputs}


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_are_known_by_their_names(drop_first):
    table = people()
    found = check(XGBClassifier(n_estimators=10), table, dummies(table, drop_first=drop_first))
    assert (found["Area_Town"].column, found["Area_Town"].source) == ("Area", "matched")
    assert found["Age"].source == "stated"


def test_the_order_of_unnamed_inputs_is_in_the_scaler():
    table = people()
    made = coded(table)[["Debt", "Area", "Age", "Married", "Income"]].to_numpy(float)
    assert [*check(LogisticRegression(), table, made, scaler=StandardScaler())] == [
        *("Debt", "Area", "Age", "Married", "Income")
    ]


@pytest.mark.parametrize("seed", [42, UNKNOWN_SEED])
@pytest.mark.parametrize("estimator", [forest(), KNeighborsClassifier()], ids=["forest", "knn"])
def test_odd_codes_and_a_mean_fill_are_found_from_the_training_rows(estimator, seed):
    table = people(gaps=True).dropna(subset="Married").reset_index(drop=True)
    made = coded(table, Area={"Town": 0, "Urban": 1, "Rural": 2}, Married={"Yes": 0, "No": 1})
    made = made.fillna({"Debt": made["Debt"].mean()})
    check(estimator, table, made, ("confirmed", "plausible"), seed=seed)


def test_shallow_trees_need_the_split():
    table = people()
    made = coded(table, Area={"Urban": 0, "Rural": 1, "Town": 2})
    check(GradientBoostingClassifier(n_estimators=30, random_state=0), table, made)


def test_a_linear_model_has_no_gradient_for_its_own_codes():
    table = people().assign(Price=lambda t: t["Income"] / 100 + t["Age"] + np.sin(t.index))
    made = coded(table, Area={"Town": 0, "Rural": 1, "Urban": 2}, Married={"Yes": 0, "No": 1})
    made, rows = made.drop(columns="Price"), training_rows(table, 2)
    model = LinearRegression().fit(made.loc[rows], table["Price"][rows])
    feeding, scores = fed(model, table)
    np.testing.assert_allclose(scores, model.predict(made))
    assert feeding.verdict == "confirmed"


def test_a_scaler_gives_away_a_fill_and_a_cap_that_are_no_habit():
    table = people(gaps=True).dropna(subset="Married").reset_index(drop=True)
    made = coded(table).fillna({"Debt": 777.7})
    made["Income"] = made["Income"].clip(upper=6100)
    found = check(LogisticRegression(), table, made, scaler=StandardScaler())
    assert (found["Debt"].fill, found["Income"].formula) == (777.7, "min([Income], 6100)")


def test_a_change_that_is_not_found_is_not_confirmed():
    table = people()
    made, rows = coded(table), training_rows(table)
    made["Income"] = made["Income"].clip(1000, 7000)
    scaler = StandardScaler().fit(made.loc[rows])
    model = LogisticRegression().fit(scaler.transform(made.loc[rows]), outcome_of(table)[rows])
    feeding, _ = fed(model, table, {"scaler.pkl": scaler})
    guessed = [each.name for each in feeding.preparation.inputs if each.source == "guessed"]
    assert (feeding.verdict, guessed) == ("plausible", ["Income"])


def test_gaps_that_were_filled_before_a_pipeline():
    table = people(gaps=True)
    made = table[NUMBERS].fillna(table[NUMBERS].median())
    check(make_pipeline(StandardScaler(), forest()), table, made)


@pytest.mark.parametrize(
    ("estimator", "scaler"),
    [
        (SVC(), StandardScaler()),
        (XGBClassifier(n_estimators=20), StandardScaler()),
        (KNeighborsClassifier(), MinMaxScaler()),
        (LogisticRegression(tol=1e-7), StandardScaler()),
    ],
    ids=["svm", "xgboost", "knn", "logistic"],
)
def test_a_lost_scaler_is_made_again(estimator, scaler):
    table = people()
    scaler = scaler.set_output(transform="pandas")
    check(estimator, table, table[NUMBERS], ("confirmed", "plausible"), scaler, saved=False)


def test_a_lost_scaler_of_skewed_values():
    table = people().assign(
        Income=lambda t: (t["Income"] / 1000) ** 5, Debt=lambda t: t["Debt"] ** 2
    )
    scaler = StandardScaler().set_output(transform="pandas")
    check(SVC(), table, table[NUMBERS], scaler=scaler, saved=False)


def test_a_log_under_the_columns_own_name():
    table = people()
    made = coded(table).assign(Income=np.log(table["Income"]))
    found = check(forest(max_depth=5), table, made, ("confirmed", "plausible"))
    assert found["Income"].formula == "log([Income])"


def test_a_year_that_became_an_age():
    table = people().assign(Age=lambda t: 2019 - t["Age"] // 5).rename(columns={"Age": "Year"})
    made = dummies(table, drop_first=True)
    made.insert(3, "age", 2021 - made["Year"])
    made = made.drop(columns="Year").to_numpy()
    check(forest(), table, made, ("confirmed", "plausible"), seed=UNKNOWN_SEED)


def test_thousands_in_a_scaler():
    table = people()
    made = table[NUMBERS].assign(Income=table["Income"] / 1000)
    check(LogisticRegression(), table, made, ("confirmed", "plausible"), RobustScaler())


def test_dummies_with_names_of_the_authors_own():
    table = people()
    made = dummies(table).rename(columns={"Area_Rural": "Farm", "Area_Town": "Mid"})
    check(LogisticRegression(), table, made, scaler=StandardScaler())


def test_a_level_that_several_columns_share():
    table = people().assign(Plan=lambda t: t["Area"].replace({"Town": "Basic", "Urban": "Full"}))
    made = table[NUMBERS].assign(rural=table["Area"] == "Rural")
    check(forest(), table, made, ("confirmed", "plausible"))


def test_saved_encoders_state_the_codes():
    table = people()
    encoders = {name: LabelEncoder().fit(table[name]) for name in ("Area", "Married")}
    model = forest().fit(coded(table), outcome_of(table))
    feeding, scores = fed(model, people(seed=1), {"encoders.pkl": encoders})
    np.testing.assert_array_equal(scores, model.predict_proba(coded(people(seed=1)))[:, 1])
    assert {each.source for each in feeding.preparation.inputs} == {"stated"}


def test_a_scaler_of_another_model_is_left_out():
    table = people()
    model = forest().fit(table[NUMBERS], outcome_of(table))
    feeding, scores = fed(model, table, {"scaler.pkl": StandardScaler().fit(table[NUMBERS])})
    np.testing.assert_array_equal(scores, model.predict_proba(table[NUMBERS])[:, 1])
    assert "unused-companion" in {each.code for each in feeding.evidence}


def test_a_scaler_with_names_is_believed_though_an_input_cannot_be_made():
    table = people()
    made = coded(table).assign(Score=np.sin(table["Debt"]) * 40 + table["Age"] ** 1.7)
    scaler = StandardScaler().fit(made)
    model = forest().fit(scaler.transform(made), outcome_of(table))
    with pytest.raises(UnsettledError, match="Score") as caught:
        fed(model, table, {"scaler.pkl": scaler})
    assert [each.name for each in caught.value.draft.inputs if not each.settled] == ["Score"]


def test_a_few_rows_keep_the_order_of_the_file():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((400, 8)) * random.uniform(0.5, 1, 8)).rename(columns=str)
    model = forest().fit(rows.to_numpy()[20:], rows["0"][20:] + rows["5"][20:] > 0.7)
    _, scores = fed(model, rows[:20])
    np.testing.assert_array_equal(scores, model.predict_proba(rows.to_numpy()[:20])[:, 1])


@pytest.mark.parametrize("marker", [0, -999])
def test_what_xgboost_took_as_a_gap(marker):
    table = people()[[*NUMBERS, "Default"]].astype({"Age": float})
    hidden = np.random.default_rng(0).random((len(table), 3))
    table[NUMBERS] = table[NUMBERS].mask(
        hidden < 0.1 + 0.3 * outcome_of(table).to_numpy()[:, None], marker
    )
    matrix = xgboost.DMatrix(table[NUMBERS], outcome_of(table), missing=marker)
    booster = xgboost.train({"objective": "binary:logistic"}, matrix, 15)
    feeding, scores = fed(booster, table)
    np.testing.assert_allclose(scores, booster.predict(matrix), atol=1e-6)
    assert feeding.verdict == "plausible"


def test_the_dummy_of_an_absent_level_is_not_fed_from_another_column():
    table = people().assign(Origin=lambda t: np.roll(t["Area"], 1))
    model = forest().fit(dummies(table), outcome_of(table))
    some = table.index[table["Area"] != "Town"][:20]
    _, scores = fed(model, table.loc[some])
    np.testing.assert_array_equal(scores, model.predict_proba(dummies(table).loc[some])[:, 1])


def test_months_in_the_order_of_the_year():
    months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
    table = people().assign(Area=np.random.default_rng(0).choice(months, 500))
    made = coded(table, Area={name: at + 1 for at, name in enumerate(months)})
    check(LogisticRegression(), table, made, scaler=StandardScaler())


def test_dummies_in_a_sparse_matrix():
    table = people()
    made = dummies(table)
    matrix = xgboost.DMatrix(csr_matrix(made), outcome_of(table), feature_names=list(made))
    booster = xgboost.train({"objective": "binary:logistic"}, matrix, 15)
    feeding, scores = fed(booster, table)
    np.testing.assert_allclose(scores, booster.predict(matrix), atol=1e-6)
    assert feeding.verdict == "plausible"
