"""Reading a calibrated classifier: the mean of its folds, each an estimator under calibrators."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sklearn

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.estimators import Features
from xai_desktop.engine.compiled.graph import Combined, Link, Node, for_each_class, weighted_sum
from xai_desktop.engine.compiled.links import logistic, softmax
from xai_desktop.engine.protocols import Estimator

Reader = Callable[[Estimator, str, Features], Node]

# From this release on, probabilities come before scores, and a sigmoid is given their log-odds.
_FROM_LOGITS = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10)


def read_calibrated(final: Estimator, features: Features, read: Reader) -> Node:
    folds = [_fold(fold, features, read) for fold in final.calibrated_classifiers_]
    return weighted_sum(folds, np.full(len(folds), 1 / len(folds))) if folds[1:] else folds[0]


def _fold(fold: Any, features: Features, read: Reader) -> Node:
    """It may be scikit-learn's own, or one that was rebuilt from another release's file."""
    from_logits = getattr(fold, "from_logits", _FROM_LOGITS)
    responses = ("decision_function", "predict_proba")[:: -1 if from_logits else 1]
    response = next(name for name in responses if hasattr(fold.estimator, name))
    member, classes = read(fold.estimator, response, features), len(fold.classes)
    least = 0.0  # how near to 0 and 1 a probability may be, where its logarithm is taken
    if from_logits and response == "predict_proba" and fold.method != "isotonic":
        least = float(np.finfo(fold.estimator.predict_proba(features.sample).dtype).eps)

    def tempered(scores: Floats) -> Floats:
        scores = for_each_class(scores, float(response == "predict_proba"))
        if response == "predict_proba":
            scores = np.log(scores.clip(least, 1 - least) if least else scores.clip(0) + 1e-12)
        return softmax(_parameters(fold.calibrators[0], "beta_")[0] * scores)

    if fold.method == "temperature":
        return Combined(tempered, [member], 1e-8 * classes)
    curves = [_curve(calibrator, fold.method, least) for calibrator in fold.calibrators]
    if classes == 2:
        return Combined(curves[0], [member], 1e-8)
    places = np.searchsorted(fold.classes, fold.estimator.classes_)

    def normalised(scores: Floats) -> Floats:
        shares = np.zeros((classes, scores.shape[1]))
        for place, curve, score in zip(places, curves, scores, strict=False):
            shares[place] = curve(score)
        shares[:, ~shares.any(axis=0)] = 1
        return shares / shares.sum(axis=0)

    return Combined(normalised, [member], 1.5e-8 * classes)


def _curve(calibrator: Any, method: str, least: float) -> Link:
    if method == "isotonic":
        knots = np.array([calibrator.X_thresholds_, calibrator.y_thresholds_], dtype=np.float64)
        return lambda scores: np.interp(scores, knots[0], knots[1])
    slope, intercept = _parameters(calibrator, "a_", "b_")

    def sigmoid(scores: Floats) -> Floats:
        if least:
            scores = scores.clip(least, 1 - least)
            scores = np.log(scores / (1 - scores))
        return logistic(-slope * scores - intercept)

    return sigmoid


def _parameters(calibrator: Any, *names: str) -> list[float]:
    if isinstance(calibrator, list):
        return calibrator
    return [float(getattr(calibrator, name)) for name in names]
