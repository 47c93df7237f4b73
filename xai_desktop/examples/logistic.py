"""One logistic regression for every supported scikit-learn."""

from typing import Any

from sklearn.linear_model import LogisticRegression


def logistic_regression(C: float, solver: str = "lbfgs", **settings: Any) -> LogisticRegression:
    """scikit-learn 1.10 wants `alpha` in place of `C`, and has another default solver."""
    strength = {"alpha": 1 / C} if "alpha" in LogisticRegression().get_params() else {"C": C}
    return LogisticRegression(solver=solver, **strength, **settings)
