"""A network as a fitted scikit-learn estimator, so that it can end a pipeline."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from xai_desktop.engine.adapters.steps import as_array
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.protocols import Batch
from xai_desktop.files.models.keras.layers import Step


class Network(BaseEstimator):
    def __init__(self, layers: list[Step], inputs: int, units: int) -> None:
        self.layers, self.inputs, self.units = layers, inputs, units
        self.n_features_in_ = inputs

    def fit(self, rows: Batch, outcome: object = None) -> "Network":
        """scikit-learn takes only what has this method for an estimator."""
        raise TypeError("A network that was read from a file cannot be trained.")

    def outputs(self, rows: Batch) -> Floats:
        """In double precision, so that a row's answer does not depend on its batch."""
        dense = rows.toarray() if hasattr(rows, "toarray") else as_array(rows)
        values = np.asarray(dense, dtype=np.float64)
        if values.ndim != 2 or values.shape[1] != self.inputs:
            raise ValueError(f"it takes {self.inputs} columns, not the shape {values.shape}")
        with np.errstate(all="ignore"):
            for layer in self.layers:
                values = layer(values)
        return values


class DenseRegressor(RegressorMixin, Network):
    def predict(self, rows: Batch) -> Floats:
        return self.outputs(rows)[:, 0]


class _WithClasses(ClassifierMixin, Network):
    def __init__(self, layers: list[Step], inputs: int, units: int) -> None:
        super().__init__(layers, inputs, units)
        self.classes_ = np.arange(max(units, 2))

    def predict(self, rows: Batch) -> np.ndarray:
        scores = self.outputs(rows)
        return self.classes_[scores.argmax(axis=1) if self.units > 1 else (scores[:, 0] > 0.5) * 1]


class DenseClassifier(_WithClasses):
    def predict_proba(self, rows: Batch) -> Floats:
        scores = self.outputs(rows)
        return scores if self.units > 1 else np.hstack([1 - scores, scores])


class DenseScorer(_WithClasses):
    """One score a class. The highest wins, but they do not add up to 1."""

    def decision_function(self, rows: Batch) -> Floats:
        return self.outputs(rows)
