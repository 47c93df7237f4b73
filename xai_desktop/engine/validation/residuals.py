"""How far predictions of a number lie from the outcomes."""

from math import sqrt

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.influence import (
    Influence,
    Metric,
    Metrics,
    mean_influence,
    shares_of,
    unbounded,
)


def error_metrics(predicted: Floats, truth: Floats, weights: Floats | None = None) -> Metrics:
    """Bias is the prediction minus the outcome. There is no R² if all outcomes are the same."""
    shares, errors = shares_of(weights, len(truth)), predicted - truth
    squared = unbounded(*mean_influence(errors**2, shares), floor=0)
    value, low, high, rows = squared.estimate
    root = Estimate(sqrt(value), sqrt(low), sqrt(high), rows)
    parts, freedom, *_ = squared.influence
    found = {
        "rmse": Metric(root, Influence(parts / (2 * root.value or 1.0), freedom)),
        "mae": unbounded(*mean_influence(np.abs(errors), shares), floor=0),
        "bias": unbounded(*mean_influence(errors, shares)),
    }
    if np.ptp(truth):
        spread, its = mean_influence((truth - shares @ truth) ** 2, shares)
        left = value / spread
        unexplained = Influence((parts - left * its.parts) / spread, freedom)
        found["r2"] = unbounded(left, unexplained, floor=0).scaled(-1, 1)
    return found
