import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import ensemble, linear_model, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from xai_desktop.engine.adapters import as_model, is_linear
from xai_desktop.errors import XaiError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
X, CODES = load_iris(return_X_y=True, as_frame=True)
THREE = np.array(["c", "a", "b"])[CODES]
TWO = np.where(CODES == 2, "yes", "no")
AMOUNT = np.exp(X.iloc[:, 0] / 4)


def logistic():
    return linear_model.LogisticRegression(max_iter=500)


def boosted(**options):
    return ensemble.GradientBoostingClassifier(n_estimators=5, **options)


@pytest.mark.parametrize("labels", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize(
    ("make", "name", "raw_units", "linear"),
    [
        (logistic, "Logistic regression", "log-odds", True),
        (boosted, "Boosted trees", "log-odds", False),
        (
            lambda: ensemble.HistGradientBoostingClassifier(max_iter=5),
            *("Boosted trees", "log-odds", False),
        ),
        (lambda: ensemble.RandomForestClassifier(5), "Random forest", "probability", False),
        (GaussianNB, "Naive Bayes", "probability", False),
        (KNeighborsClassifier, "Nearest neighbours", "probability", False),
        (
            lambda: CalibratedClassifierCV(logistic(), cv=2),
            "Calibrated model",
            "probability",
            False,
        ),
        (
            lambda: GridSearchCV(
                make_pipeline("passthrough", StandardScaler(), make_pipeline(logistic())),
                {"standardscaler__with_mean": [True, False]},
                cv=2,
            ),
            *("Logistic regression", "log-odds", True),
        ),
    ],
)
def test_classifiers_give_their_own_probabilities(make, name, raw_units, linear, labels):
    fitted = make().fit(X, labels)
    model = as_model(fitted)
    units = "margin" if raw_units == "log-odds" and labels is THREE else raw_units
    assert (model.name, model.raw_units, is_linear(model)) == (name, units, linear)
    assert model.classes == tuple(fitted.classes_)
    assert type(model.classes[0]) is str
    assert (model.columns, model.kind, model.estimator) == (tuple(X), "table", fitted)
    np.testing.assert_array_equal(model.scores(X), fitted.predict_proba(X))
    if raw_units == "log-odds":
        raw = model.raw(X)
        linked = expit(raw) if labels is TWO else softmax(raw, axis=1)
        np.testing.assert_allclose(linked, fitted.predict_proba(X), atol=1e-9)


def test_a_margin_is_called_log_odds_only_if_it_is():
    assert as_model(boosted(loss="exponential").fit(X, TWO)).raw_units == "margin"
    model = as_model(ensemble.AdaBoostClassifier(n_estimators=5).fit(X, TWO))
    assert model.raw_units == "log-odds"
    np.testing.assert_allclose(expit(model.raw(X)), model.scores(X))


@pytest.mark.parametrize(
    ("estimator", "units", "linear"),
    [
        (linear_model.Ridge(), "value", True),
        (svm.SVR(kernel="linear"), "value", True),
        (svm.SVR(), "value", False),
        (DecisionTreeRegressor(), "value", False),
        (linear_model.PoissonRegressor(), "log value", True),
        (linear_model.TweedieRegressor(power=0), "value", True),
        (ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=5), "log value", False),
    ],
)
def test_regressors(estimator, units, linear):
    model = as_model(estimator.fit(X, AMOUNT))
    assert (model.classes, model.raw_units, is_linear(model)) == (None, units, linear)
    np.testing.assert_array_equal(model.scores(X)[:, 0], estimator.predict(X))
    undo = np.exp if units == "log value" else np.asarray
    np.testing.assert_allclose(undo(model.raw(X)), model.scores(X))


@pytest.mark.parametrize(
    ("estimator", "labels", "output"),
    [
        (svm.LinearSVC(), TWO, "margin"),
        (linear_model.RidgeClassifier(), THREE, "margin"),
        (svm.SVC(decision_function_shape="ovo"), THREE, "margin"),
        (ensemble.VotingClassifier([("a", GaussianNB()), ("b", logistic())]), THREE, "probability"),
        (ensemble.IsolationForest(n_estimators=5), None, "margin"),
        (KMeans(3, n_init=1), None, "probability"),
    ],
)
def test_models_without_probabilities_decide_as_they_do_themselves(estimator, labels, output):
    before = pickle.dumps(estimator.fit(X, labels))
    model = as_model(estimator)
    decided = np.array(model.classes)[model.predicted(model.scores(X))]
    assert pickle.dumps(estimator) == before
    assert model.output == output
    np.testing.assert_array_equal(decided, estimator.predict(X))
    assert [notice.code for notice in model.notices] == ["votes-only"] * (output == "probability")


@pytest.mark.parametrize(
    "wrapper",
    [
        FixedThresholdClassifier(logistic(), threshold=0.9),
        FixedThresholdClassifier(logistic(), threshold=0.9, pos_label="no"),
        FixedThresholdClassifier(logistic(), threshold=2, response_method="decision_function"),
        FixedThresholdClassifier(svm.LinearSVC(), threshold=0.7, pos_label="no"),
        FixedThresholdClassifier(FrozenEstimator(logistic().fit(X, TWO)), threshold=0.1),
        TunedThresholdClassifierCV(logistic(), cv=2),
        TunedThresholdClassifierCV(logistic(), cv=2, scoring=make_scorer(f1_score, pos_label="no")),
    ],
)
def test_a_moved_threshold_decides_the_class(wrapper):
    model = as_model(wrapper.fit(X, TWO))
    assert model.cutoff is not None
    decided = np.array(model.classes)[model.predicted(model.scores(X))]
    np.testing.assert_array_equal(decided, wrapper.predict(X))


def test_a_model_fitted_on_arrays_gets_arrays():
    fitted = make_pipeline(StandardScaler(), logistic()).fit(X.to_numpy(), CODES)
    model = as_model(fitted)
    assert (model.columns, model.column_count, model.classes) == (None, 4, (0, 1, 2))
    for table in (X, X.astype("Float64")):
        np.testing.assert_allclose(model.scores(table), fitted.predict_proba(X.to_numpy()))


def test_text_pipelines_are_known_as_such():
    fitted = make_pipeline(TfidfVectorizer(), logistic()).fit(
        ["good one", "bad one"], [True, False]
    )
    model = as_model(fitted)
    assert (model.kind, model.classes, model.column_count) == ("text", (False, True), None)
    np.testing.assert_array_equal(model.scores(["good"]), fitted.predict_proba(["good"]))


def test_functions_are_settled_by_their_first_answer():
    model = as_model(lambda table: np.tile([0.2, 0.8], (len(table), 1)))
    assert model.output is None
    model.scores(X)
    assert (model.output, model.classes, is_linear(model)) == ("probability", (0, 1), False)


def test_renaming_classes_leaves_the_original():
    model = as_model(logistic().fit(X, TWO))
    assert as_model(model) is model
    assert as_model(model, pd.Index(["repaid", "default"])).classes == ("repaid", "default")
    assert model.classes == ("no", "yes")
    for wrong in (["a", "b", "c"], ["a", "a"], "ab", 2):
        with pytest.raises(XaiError, match="name"):
            as_model(model, wrong)
    with pytest.raises(XaiError, match="predicts a number"):
        as_model(linear_model.Ridge().fit(X, AMOUNT), ["a", "b"])


BOTH = np.c_[CODES == 1, CODES == 2].astype(int)


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (logistic(), "not been trained"),
        (make_pipeline(StandardScaler(), logistic()), "not been trained"),
        (GridSearchCV(logistic(), {}), "no trained model"),
        (linear_model.Ridge, "is a class"),
        (StandardScaler().fit(X), "cannot predict"),
        (X, "cannot predict"),
        (None, "cannot predict"),
        (linear_model.Ridge().fit(X, BOTH), "several outcomes"),
        (DecisionTreeRegressor().fit(X, BOTH), "several outcomes"),
        (KNeighborsClassifier().fit(X, BOTH), "several outcomes"),
        (MultiOutputClassifier(GaussianNB()).fit(X, BOTH), "several outcomes"),
        (OneVsRestClassifier(GaussianNB()).fit(X, BOTH), "several outcomes"),
    ],
)
def test_what_cannot_be_explained_is_refused(thing, cause):
    with pytest.raises(XaiError, match=cause):
        as_model(thing)


def test_no_model_library_is_imported_for_a_function():
    code = (
        "import sys; from xai_desktop.engine.adapters import as_model; as_model(len);"
        "assert not {'sklearn', 'xgboost', 'lightgbm', 'catboost'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
