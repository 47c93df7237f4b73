"""What kind of model it is, in plain words."""

from __future__ import annotations

from xai_desktop.engine.protocols import Estimator

# The first fragment found in the class's name decides.
_NAMES = (
    ("GradientBoosting", "Boosted trees"),
    ("AdaBoost", "Boosted ensemble"),
    ("IsolationForest", "Outlier detector"),
    ("RandomForest", "Random forest"),
    ("ExtraTrees", "Extra trees"),
    ("Tree", "Decision tree"),
    ("Logistic", "Logistic regression"),
    ("MLP", "Neural network"),
    ("Neighbors", "Nearest neighbours"),
    ("NB", "Naive Bayes"),
    ("SVC", "Support vector machine"),
    ("SVR", "Support vector machine"),
    ("Discriminant", "Discriminant analysis"),
    ("GaussianProcess", "Gaussian process"),
    ("Calibrated", "Calibrated model"),
    ("Voting", "Voting ensemble"),
    ("Stacking", "Stacked ensemble"),
    ("Bagging", "Bagged ensemble"),
    ("KMeans", "Clustering"),
    ("Dummy", "Constant baseline"),
)


def plain_name(estimator: Estimator) -> str:
    # An earlier release's behaviour is kept in a subclass of the same name.
    actual = type(estimator)
    kind = next(base for base in reversed(actual.__mro__) if base.__name__ == actual.__name__)
    if not kind.__module__.startswith("sklearn."):
        return kind.__name__
    fallback = "Linear model" if ".linear_model." in kind.__module__ else kind.__name__
    return next((name for fragment, name in _NAMES if fragment in kind.__name__), fallback)
