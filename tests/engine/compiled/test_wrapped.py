"""Calibration, votes, stacks, bags, AdaBoost, networks and kernels, against the real ones."""

import catboost
import lightgbm
import pytest
import xgboost
from sklearn import ensemble, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from tests.engine.compiled.copies import NUMBERS, OUTCOMES, TABLE, check_copy, copy_of, encoded
from tests.oracle import shapley_of_row
from xai_desktop import Explainer
from xai_desktop.engine.compiled import Mismatch
from xai_desktop.engine.model import Model
from xai_desktop.files.models.records import former_ensembles, former_logistic

pytestmark = pytest.mark.filterwarnings("ignore")

FEW = {"n_estimators": 4, "random_state": 0}
XGB = xgboost.XGBClassifier(n_estimators=5, max_depth=3, n_jobs=1)
FOREST, LOGISTIC = ensemble.RandomForestClassifier(**FEW), LogisticRegression()
CLASSIFIERS = [("a", XGB), ("b", FOREST), ("dropped", "drop"), ("c", LOGISTIC)]
REGRESSORS = [("a", ensemble.GradientBoostingRegressor(**FEW)), ("b", Ridge())]
NETWORK = {"hidden_layer_sizes": (6, 4), "max_iter": 15, "random_state": 0}
slow = pytest.mark.slow


def check(final, outcome, tolerance=1e-9):
    fitted = encoded(final, [StandardScaler()]).fit(TABLE, OUTCOMES[outcome])
    return check_copy(fitted, TABLE, tolerance=tolerance)


def cases(*listed):
    return pytest.mark.parametrize(
        ("final", "outcome"),
        listed,
        ids=lambda part: part if isinstance(part, str) else type(part).__name__,
    )


@cases(
    (CalibratedClassifierCV(XGB, cv=2, method="isotonic"), "two"),
    (CalibratedClassifierCV(FOREST, cv=2), "three"),
    (CalibratedClassifierCV(svm.SVC(), cv=2, ensemble=False), "two"),
    (CalibratedClassifierCV(XGB, cv=2, method="temperature"), "two"),
    pytest.param(CalibratedClassifierCV(XGB, cv=2), "two", marks=slow),
    pytest.param(CalibratedClassifierCV(LOGISTIC, cv=2, method="isotonic"), "three", marks=slow),
    pytest.param(CalibratedClassifierCV(LOGISTIC, cv=2, method="temperature"), "three", marks=slow),
    pytest.param(CalibratedClassifierCV(cv=2), "two", marks=slow),
    pytest.param(
        CalibratedClassifierCV(lightgbm.LGBMClassifier(**FEW, verbose=-1), cv=2), "two", marks=slow
    ),
)
def test_calibration(final, outcome):
    assert check(final, outcome, 1e-4).trees is None


def test_a_calibrator_around_a_finished_pipeline():
    finished = encoded(FOREST).fit(TABLE, OUTCOMES["two"])
    calibrated = CalibratedClassifierCV(FrozenEstimator(finished), method="isotonic")
    check_copy(calibrated.fit(TABLE, OUTCOMES["two"]), TABLE, tolerance=1e-9)


@cases(
    (ensemble.VotingClassifier(CLASSIFIERS, voting="soft", weights=[1, 2, 9, 4]), "three"),
    (ensemble.VotingClassifier(CLASSIFIERS[1:]), "two"),
    (ensemble.StackingClassifier(CLASSIFIERS, cv=2), "two"),
    (ensemble.StackingClassifier(CLASSIFIERS[1:], FOREST, cv=2, passthrough=True), "three"),
    (ensemble.BaggingClassifier(LOGISTIC, max_features=0.6, **FEW), "two"),
    (ensemble.AdaBoostRegressor(**FEW), "value"),
    (ensemble.AdaBoostClassifier(LOGISTIC, **FEW), "two"),
    (OneVsRestClassifier(LOGISTIC), "three"),
    (ensemble.VotingClassifier([*CLASSIFIERS, ("d", svm.SVC())]), "three"),
    (ensemble.StackingClassifier(CLASSIFIERS, cv=2, stack_method="predict"), "three"),
    (ensemble.StackingClassifier([("a", svm.SVC())], RidgeClassifier(), cv=2), "three"),
    (ensemble.StackingRegressor(REGRESSORS, cv=2, passthrough=True), "value"),
    (ensemble.BaggingClassifier(svm.SVC(), **FEW), "three"),
    (ensemble.AdaBoostClassifier(LOGISTIC, **FEW), "three"),
    (CalibratedClassifierCV(ensemble.AdaBoostClassifier(**FEW), cv=2), "two"),
    (ensemble.VotingClassifier([("a", CalibratedClassifierCV(XGB, cv=2))]), "two"),
)
@pytest.mark.slow
def test_committees(final, outcome):
    check(final, outcome, 1e-5)


@cases(
    (ensemble.AdaBoostClassifier(n_estimators=12, random_state=0), "two"),
    (ensemble.AdaBoostClassifier(n_estimators=12, random_state=0), "three"),
    (ensemble.BaggingClassifier(max_features=0.6, bootstrap_features=True, **FEW), "three"),
    (ensemble.BaggingRegressor(**FEW), "value"),
    (ensemble.VotingRegressor(REGRESSORS, weights=[3, 1]), "value"),
    (ensemble.StackingRegressor(REGRESSORS, cv=2), "value"),
    (ensemble.VotingClassifier([("a", FOREST), ("b", FOREST)], voting="soft"), "two"),
)
def test_a_sum_of_trees_and_lines_has_exact_values(final, outcome):
    assert check(final, outcome).trees is not None


def test_catboost_summed_and_in_a_vote():
    table, outcome = TABLE.fillna({"city": "none"}), OUTCOMES["two"]
    options = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    worded = catboost.CatBoostClassifier(8, cat_features=("city",), **options)
    vote = ensemble.VotingClassifier([("a", worded), ("b", encoded(FOREST))], voting="soft")
    check_copy(vote.fit(table, outcome), table, table, 1e-9)
    single = catboost.CatBoostClassifier(4, **options).fit(table[NUMBERS], outcome)
    summed = catboost.sum_models([single, single], [0.25, 0.75])
    _, schema, compiled = copy_of(summed, table[NUMBERS])
    wanted = single.predict_proba(table[NUMBERS])
    assert compiled.scores(schema.encode(table[NUMBERS])) == pytest.approx(wanted)


def test_each_member_may_have_its_own_preprocessing():
    members = [("trees", encoded(FOREST)), ("line", encoded(LOGISTIC, [StandardScaler()]))]
    fitted = ensemble.VotingClassifier(members, voting="soft").fit(TABLE, OUTCOMES["two"])
    check_copy(fitted, TABLE, tolerance=1e-9)


@cases(
    (MLPClassifier(**NETWORK), "two"),
    (MLPClassifier(activation="tanh", **NETWORK), "three"),
    (MLPRegressor(activation="logistic", **NETWORK), "value"),
    (svm.SVC(), "three"),
    (svm.SVC(probability=True, random_state=0), "two"),
    (svm.NuSVC(nu=0.1, kernel="poly", coef0=1, probability=True, random_state=0), "three"),
    (svm.SVC(kernel="sigmoid"), "two"),
    (svm.SVC(kernel="linear"), "three"),
    (svm.SVR(), "value"),
    (GaussianNB(), "three"),
)
def test_networks_and_kernels(final, outcome):
    check(final, outcome)


@pytest.mark.parametrize("outcome", ["two", "three"])
@pytest.mark.parametrize("kind", ["SAMME.R", "SAMME", "logistic"])
def test_models_that_predict_as_in_an_earlier_release(kind, outcome):
    table = TABLE[["count", "gain"]]
    if kind == "logistic":
        fitted = LogisticRegression().fit(table, OUTCOMES[outcome])
        fitted.__class__ = former_logistic.LogisticRegression
    else:
        fitted = ensemble.AdaBoostClassifier(**FEW).fit(table, OUTCOMES[outcome])
        fitted.__class__, fitted.real = former_ensembles.AdaBoostClassifier, kind == "SAMME.R"
    check_copy(fitted, table, tolerance=1e-9)


@pytest.mark.parametrize("link", ["Probit", "CLogLog", "InversePower"])
def test_a_glm_with_another_link(link):
    import statsmodels.api as sm

    table, links = TABLE[["count", "gain"]], sm.families.links
    family = sm.families.Gamma if link == "InversePower" else sm.families.Binomial
    outcome = OUTCOMES["positive" if link == "InversePower" else "two"]
    fitted = sm.GLM(outcome, sm.add_constant(table), family(getattr(links, link)())).fit()
    _, schema, compiled = copy_of(fitted, table)
    wanted = fitted.predict(sm.add_constant(table)).to_numpy()
    assert compiled.scores(schema.encode(table))[:, -1] == pytest.approx(wanted, rel=1e-9)


def test_a_kernel_whose_sums_would_overflow():
    table = TABLE[NUMBERS].fillna(0)
    fitted = svm.SVR(gamma=1e-4).fit(table, OUTCOMES["value"])
    model, schema, compiled = copy_of(fitted, table)
    check_copy(fitted, table, table, tolerance=1e-7)
    assert compiled.raw(schema.encode(table)) == pytest.approx(model.raw(table))


def test_one_member_without_a_copy_leaves_the_whole_to_the_model():
    final = ensemble.VotingClassifier([("a", FOREST), ("b", KNeighborsClassifier())], voting="soft")
    assert copy_of(encoded(final).fit(TABLE, OUTCOMES["two"]), TABLE)[2] is None


def test_a_model_that_combines_its_members_in_another_way_is_caught():
    table = TABLE[["count", "gain"]]
    fitted = ensemble.VotingRegressor(REGRESSORS).fit(table, OUTCOMES["value"])

    def predict(rows):
        return fitted.predict(rows) + 1e-6 * (rows["count"] == 3)

    with pytest.raises(Mismatch, match="combine"):
        copy_of(Model(predict=predict, output="value", estimator=fitted), table)


def test_a_calibrated_booster_has_the_values_of_its_own_function():
    final = CalibratedClassifierCV(XGB, cv=2, method="isotonic")
    fitted = encoded(final).fit(TABLE, OUTCOMES["two"])
    copied, asked = (
        Explainer(model, TABLE).shap(TABLE.iloc[3], 1, background=TABLE[50:80])
        for model in (fitted, lambda rows: fitted.predict_proba(rows))
    )
    assert (copied.predictor, asked.predictor, copied.exact) == ("compiled", "model", True)
    weights = [{part.name: part.weight for part in one.parts} for one in (copied, asked)]
    assert weights[0] == pytest.approx(weights[1], abs=1e-6)
    assert copied.base + sum(weights[0].values()) == pytest.approx(copied.prediction, abs=1e-12)


def test_a_copy_that_is_wrong_only_at_the_explained_row_is_given_up():
    table = TABLE[["count", "gain"]]
    fitted = MLPRegressor(**NETWORK).fit(table, OUTCOMES["value"])

    def predict(rows):
        return fitted.predict(rows) + 2.0 * (rows["gain"] == 0.777)

    explainer = Explainer(Model(predict=predict, output="value", estimator=fitted), table)
    row = table[:1].assign(gain=0.777)
    found = explainer.shap(row, background=table[:9])
    wanted = shapley_of_row(predict, row, table[:9], {name: [name] for name in table})
    assert {part.name: part.weight for part in found.parts} == pytest.approx(wanted)
    assert (found.predictor, found.notices[-1].code) == ("model", "black-box")
