"""Calibrated classifiers. What their calibrators are given differs before and after 1.10."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xai_desktop.engine.protocols import Batch, Estimator
from xai_desktop.files.models.records.record import Record
from xai_desktop.files.models.records.registry import rebuilds
from xai_desktop.files.models.records.saved import Saved


@rebuilds("sklearn.calibration", "CalibratedClassifierCV")
def _calibrated(saved: Saved) -> Estimator:
    method = saved.choice("method", ("sigmoid", "isotonic", "temperature"))
    folds = [_fold(saved, each.state, method) for each in saved.state["calibrated_classifiers_"]]
    first = folds[0].estimator
    made = saved.new(width=getattr(first, "n_features_in_", None), estimator=first)
    made.calibrated_classifiers_ = folds
    return saved.copy(made, "classes_")


def _fold(saved: Saved, state: dict[str, Any], method: str) -> "Fold":
    record = state.get("estimator") or state["base_estimator"]
    estimator = saved.rebuilding.estimator(record)
    stored = state.get("calibrators") or state["calibrators_"]
    from_logits = saved.release >= (1, 10)
    responses = ("decision_function", "predict_proba")[:: -1 if from_logits else 1]
    response = [name for name in responses if hasattr(estimator, name)][0]  # noqa: RUF015
    calibrators = [_calibrator(saved, each, method) for each in stored]
    return Fold(estimator, calibrators, saved["classes_"], method, response, from_logits)


def _calibrator(saved: Saved, record: Record, method: str) -> Any:
    if method == "isotonic":
        return saved.rebuilding.estimator(record)
    keys = ("a_", "b_") if method == "sigmoid" else ("beta_",)
    return [float(record.state[key]) for key in keys]


@dataclass(eq=False)
class Fold:
    """One estimator with its calibrators: one a class, or one for two classes."""

    estimator: Estimator
    calibrators: list[Any]
    classes: Any
    method: str
    response: str
    from_logits: bool  # whether a sigmoid is given log-odds in place of probabilities

    def predict_proba(self, rows: Batch) -> Any:
        from scipy.special import expit, logit

        scores = getattr(self.estimator, self.response)(rows)
        scores = scores.reshape(len(scores), -1)
        if self.method == "temperature":
            return self._tempered(scores)
        two = len(self.classes) == 2
        if self.response == "predict_proba":
            scores = scores[:, 1:] if two else scores
            if self.from_logits and self.method == "sigmoid":
                scores = logit(_inside(scores))
        shares = np.zeros((len(scores), len(self.classes)))
        places = [1] if two else np.searchsorted(self.classes, self.estimator.classes_)
        for place, score, calibrator in zip(places, scores.T, self.calibrators, strict=False):
            if self.method == "isotonic":
                shares[:, place] = calibrator.predict(score)
            else:
                shares[:, place] = expit(-(calibrator[0] * score + calibrator[1]))
        if two:
            shares[:, 0] = 1 - shares[:, 1]
            return shares
        shares[shares.sum(axis=1) == 0] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def _tempered(self, scores: Any) -> Any:
        from scipy.special import softmax

        if self.response == "predict_proba":
            if scores.shape[1] == 2:
                scores = np.hstack([1 - scores[:, 1:], scores[:, 1:]])
            scores = np.log(_inside(scores) if self.from_logits else scores + 1e-12)
        elif scores.shape[1] == 1:
            scores = np.hstack([-scores, scores])
        return softmax(self.calibrators[0][0] * scores, axis=1)


def _inside(shares: Any) -> Any:
    least = np.finfo(shares.dtype).eps
    return np.clip(shares, least, 1 - least)
