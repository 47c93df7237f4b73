"""Reading the estimators that take features themselves: trees, lines, networks and GLMs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from xai_desktop.engine.adapters import has_linear_scores
from xai_desktop.engine.adapters.estimators import describe
from xai_desktop.engine.adapters.steps import is_a, transformed
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.graph import (
    Layers,
    Learner,
    Link,
    Unreadable,
    as_outputs,
    rounded,
    same,
)
from xai_desktop.engine.compiled.links import fitting_link, logistic, rectified, softmax
from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.engine.regressions.estimators import Linked
from xai_desktop.engine.trees.forest import Forest
from xai_desktop.engine.trees.readers import read_forest

_ACTIVATIONS: dict[str, Link] = {
    "identity": same,
    "logistic": logistic,
    "tanh": lambda sums: np.tanh(sums, out=sums),
    "relu": rectified,
    "softmax": softmax,
    "exp": np.exp,
}


@dataclass(frozen=True)
class Features:
    """What an estimator is given: the steps that make it, and what they make of a few rows."""

    front: tuple[Estimator, ...]
    sample: Batch

    def through(self, *steps: Any) -> "Features":
        return Features((*self.front, *steps), transformed(steps, self.sample))


def is_copyable(final: Estimator) -> bool:
    """Whether it is one of our own classes, which predict as a library once did."""
    return type(final).__module__.startswith("xai_desktop.") and hasattr(final, "copyable")


def read_raw(final: Estimator, features: Features) -> tuple[Learner, Link]:
    """Its scores on the scale on which it adds up, and the link from those to its predictions."""
    if isinstance(final, Linked):
        layers = Layers(final.slopes[:, None], np.array([final.intercept]), None, final.mean, 3e-8)
        total = 1.0 if hasattr(final, "classes_") else None
        return Learner(features.front, layers, final.means, total=total), same
    fields = describe(final)
    margin = final.decision_function if is_copyable(final) else fields.get("margin")
    classes = len(fields.get("classes") or ())
    total = float(not margin and fields["output"] == "probability") if classes == 2 else None
    core = read_forest(final) or _layers(final, bool(margin) or fields["output"] != "probability")
    learner = Learner(features.front, core, margin or fields["predict"], total=total)
    if not margin:
        return learner, same
    raw = as_outputs(margin(features.sample), None)
    scores = as_outputs(fields["predict"](features.sample), 1.0 if classes == 2 else None)
    return learner, fitting_link(
        raw, scores, classes, core.slope if isinstance(core, Forest) else 1.0
    )


def read_member(final: Estimator, method: str, features: Features) -> Learner:
    """What an ensemble gets from a classifier's or a regressor's `method`."""
    learner, link = read_raw(final, features)
    if method == "decision_function":
        return replace(learner, real=final.decision_function)
    if link is same and method == "predict_proba" and isinstance(learner.core, Forest):
        link = rounded
    total = None if learner.total is None else 1.0
    return replace(learner, real=getattr(final, method), link=link, total=total)


def dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=np.float64)


def linear_layers(final: Estimator) -> Layers:
    weights = np.atleast_2d(dense(final.coef_)).T
    single = final.coef_.dtype.itemsize < 8
    return Layers(weights, np.zeros(weights.shape[1]) + final.intercept_, single_precision=single)


def _layers(final: Estimator, has_scores: bool) -> Layers:
    if has_scores and has_linear_scores(final):
        return linear_layers(final)
    if is_a(final, "BaseMultilayerPerceptron"):
        return _perceptron(final)
    if is_a(final, "GaussianNB"):
        return _naive_bayes(final)
    raise Unreadable


def _perceptron(final: Estimator) -> Layers:
    """Each hidden layer gets a unit that is always 1, so that the products add the biases too."""
    hidden, last = _ACTIVATIONS[final.activation], _ACTIVATIONS[final.out_activation_]
    always_on = 1.0 if final.activation in ("relu", "identity") else 50.0
    layers = [
        np.vstack([dense(weights), biases]).T
        for weights, biases in zip(final.coefs_, final.intercepts_, strict=True)
    ]
    for at, layer in enumerate(layers[:-1]):
        layers[at] = np.vstack([layer, np.append(np.zeros(layer.shape[1] - 1), always_on)])
    first, *later = map(np.ascontiguousarray, layers)

    def rest(sums: Floats) -> Floats:
        for weights in later:
            sums = weights @ hidden(sums)
        return last(sums)

    each = 3e-10 if final.activation == "relu" else 3e-9
    seconds = sum(5e-11 * weights.size + each * weights.shape[1] for weights in later)
    single = final.coefs_[0].dtype.itemsize < 8
    return Layers(first[:, :-1].T, first[:, -1], None, rest, seconds, single_precision=single)


def _naive_bayes(final: Estimator) -> Layers:
    means, variances = dense(final.theta_).T, dense(final.var_).T
    constants = np.log(2 * np.pi * variances) + means**2 / variances
    intercepts = np.log(final.class_prior_) - constants.sum(axis=0) / 2
    # A feature that never varies in a class has a tiny variance, and its terms nearly cancel.
    return Layers(means / variances, intercepts, -0.5 / variances, softmax, 1e-8, None, True)
