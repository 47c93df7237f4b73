"""A linear predictor behind its link. The usual links take scikit-learn's own, faster, classes."""

from collections.abc import Callable

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.utils.validation import validate_data

from xai_desktop.engine.adapters.statsmodels_fit import StatsmodelsFit
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.regressions.terms import Unsupported

Mean = Callable[[Floats], Floats]

_MEANS: dict[str, Mean] = {
    "identity": lambda sums: sums,
    "log": np.exp,
    "logit": special.expit,
    "probit": special.ndtr,
    "cauchy": lambda sums: 0.5 + np.arctan(sums) / np.pi,
    "cloglog": lambda sums: -np.expm1(-np.exp(sums)),
    "loglog": lambda sums: np.exp(-np.exp(-sums)),
}
_POWERS = ("power", "sqrt", "inversepower", "inversesquared")


def estimator_for(fit: StatsmodelsFit, slopes: Floats, intercept: float) -> Estimator:
    classes, first = fit.classes()
    made: Estimator
    if classes and fit.link == "logit":
        sign = -1 if first else 1
        made = LogisticRegression()
        made.coef_, made.intercept_ = sign * slopes[None], np.array([sign * intercept])
    elif not classes and fit.link in ("identity", "log"):
        made = LinearRegression() if fit.link == "identity" else PoissonRegressor()
        made.coef_, made.intercept_ = slopes, intercept
        if fit.link == "log":
            made._base_loss = made._get_loss()
    elif classes:
        mean = _mean(fit.link, fit.power)
        made = LinkedClassifier(slopes, intercept, (lambda sums: 1 - mean(sums)) if first else mean)
    else:
        made = LinkedRegressor(slopes, intercept, _mean(fit.link, fit.power))
    if classes:
        made.classes_ = np.array(classes)
    return made


def _mean(link: str, power: float) -> Mean:
    if link in _POWERS and power:
        return lambda sums: np.power(sums, 1 / power)
    if link not in _MEANS:
        raise Unsupported("the link “{link}”", link=link)
    return _MEANS[link]


class Linked(BaseEstimator):
    def __init__(self, slopes: Floats, intercept: float, mean: Mean) -> None:
        self.slopes, self.intercept, self.mean = slopes, intercept, mean

    def fit(self, rows: Batch, outcome: object = None) -> "Linked":
        """scikit-learn takes only what has this method for an estimator."""
        raise TypeError("A model that statsmodels fitted cannot be trained here.")

    def means(self, rows: Batch) -> Floats:
        numbers = validate_data(self, rows, reset=False, accept_sparse=True, dtype=np.float64)
        with np.errstate(all="ignore"):
            return self.mean(numbers @ self.slopes + self.intercept)


class LinkedRegressor(RegressorMixin, Linked):
    def predict(self, rows: Batch) -> Floats:
        return self.means(rows)


class LinkedClassifier(ClassifierMixin, Linked):
    classes_: np.ndarray

    def predict_proba(self, rows: Batch) -> Floats:
        second = self.means(rows)
        return np.column_stack([1 - second, second])

    def predict(self, rows: Batch) -> np.ndarray:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]
