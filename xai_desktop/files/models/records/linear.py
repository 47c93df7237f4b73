"""scikit-learn's linear models."""

from importlib import import_module
from typing import Any

from xai_desktop.engine.protocols import Estimator
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved, copied

_PACKAGE = "sklearn.linear_model"
_REGRESSORS = (
    "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV Lars LassoLars "
    "BayesianRidge ARDRegression HuberRegressor SGDRegressor LarsCV LassoLarsCV LassoLarsIC "
    "TheilSenRegressor QuantileRegressor OrthogonalMatchingPursuit"
)
_regressor = copied("coef_ intercept_", width="coef_")
_classifier = copied("coef_ intercept_ classes_", width="coef_")
rebuilds(_PACKAGE, _REGRESSORS)(_regressor)
rebuilds("sklearn.svm", "LinearSVR")(_regressor)
rebuilds(_PACKAGE, "Perceptron")(_classifier)
rebuilds("sklearn.svm", "LinearSVC")(_classifier)


def _as(saved: Saved, kind: Any, keys: str = "", **settings: object) -> Estimator:
    made = saved.new(kind, width=saved["coef_"].shape[-1], **settings)
    return saved.copy(made, f"coef_ intercept_ {keys}", numbers=True)


@rebuilds(_PACKAGE, "LogisticRegression LogisticRegressionCV")
def _logistic(saved: Saved) -> Estimator:
    scheme = saved.choice(
        "multi_class", ("auto", "deprecated", "warn", "ovr", "multinomial"), "auto"
    )
    # Solvers that could not fit all classes at once.
    separate = ["liblinear", *["newton-cholesky"] * (saved.release < (1, 6))]
    against_rest = scheme in ("ovr", "warn") or (
        scheme != "multinomial" and saved["solver"] in separate
    )
    if against_rest if len(saved["classes_"]) > 2 else scheme == "multinomial":
        from xai_desktop.files.models.records import former_logistic

        return _as(saved, former_logistic.LogisticRegression, "classes_")
    return _as(saved, saved.today, "classes_")


@rebuilds(_PACKAGE, "SGDClassifier")
def _descent(saved: Saved) -> Estimator:
    loss = saved["loss"]
    return _as(saved, saved.today, "classes_", loss="log_loss" if loss == "log" else loss)


@rebuilds(_PACKAGE, "PassiveAggressiveClassifier PassiveAggressiveRegressor", learns=False)
def _passive_aggressive(saved: Saved) -> Estimator:
    """These have become a way of training the SGD models."""
    linear, classifies = import_module(_PACKAGE), saved.name.endswith("Classifier")
    kind = linear.SGDClassifier if classifies else linear.SGDRegressor
    return _as(saved, kind, "classes_" * classifies) if saved.fitted else kind()


@rebuilds(_PACKAGE, "RidgeClassifier RidgeClassifierCV")
def _ridge_classifier(saved: Saved) -> Estimator:
    made = _regressor(saved)
    made._label_binarizer = saved.part("_label_binarizer")
    if not hasattr(type(made), "classes_"):
        made.classes_ = made._label_binarizer.classes_
    return made


@rebuilds(_PACKAGE, "RANSACRegressor")
def _consensus(saved: Saved) -> Estimator:
    inner = saved.part("estimator_")
    made = saved.new(width=inner.n_features_in_, is_data_valid=None, is_model_valid=None)
    made.estimator_ = inner
    return made


@rebuilds(_PACKAGE, "PoissonRegressor GammaRegressor TweedieRegressor")
def _generalised(saved: Saved) -> Estimator:
    settings = {}
    if saved.name == "TweedieRegressor":
        settings["link"] = saved.choice("link", ("auto", "identity", "log"))
        if saved.release < (1, 1):
            settings["power"] = float(saved.state["_family_instance"].state["_power"])
    made = _as(saved, saved.today, **settings)
    made._base_loss = made._get_loss()
    return made


@rebuilds("sklearn.discriminant_analysis", "LinearDiscriminantAnalysis")
def _discriminant(saved: Saved) -> Estimator:
    made = saved.copy(_classifier(saved), "_max_components")
    made._n_features_out = made._max_components
    return made
