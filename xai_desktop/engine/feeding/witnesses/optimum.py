"""On its own training rows, the gradient of a linear model's loss is zero."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, softmax

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.splits import Split
from xai_desktop.engine.feeding.witnesses.witness import Witness
from xai_desktop.engine.protocols import Estimator
from xai_desktop.messages import Phrase


class Optimum(Witness):
    what = Phrase("the model's coefficients")
    separate = False

    def __init__(self, model: Estimator, truth: Floats) -> None:
        self._model, self._truth = model, truth
        self._weights, self._logistic = np.atleast_2d(model.coef_), hasattr(model, "C")
        # From scikit-learn 1.10, C is a word unless it was set, and alpha counts instead.
        has_c = self._logistic and not isinstance(model.C, str)
        self._penalty = 1 / model.C if has_c else np.max(getattr(model, "alpha", 0.0))
        self._penalty *= getattr(model, "penalty", "l2") not in (None, "none")
        self._held = self._penalty * (model.get_params().get("solver") == "liblinear")
        # In standard errors. A solver stops early, but few features may come as close by chance.
        width, self.is_sharp = self._weights.shape[1], not self._logistic
        self.tolerance = min(0.02, 0.3 * 1e-8 ** (1 / width)) if self._logistic else 1e-6

    def errors(self, features: Floats, rows: Ints) -> Floats:
        margins = features @ self._weights.T + self._model.intercept_
        truth = self._truth[rows, None]
        if margins.shape[1] > 1:
            left = (truth == np.arange(margins.shape[1])) - softmax(margins, axis=1)
        else:
            left = truth - (expit(margins) if self._logistic else margins)
        if getattr(self._model, "class_weight", None) == "balanced":
            _, kinds, counts = np.unique(truth[:, 0], False, True, True)
            left = left * (len(rows) / len(counts) / counts)[kinds, None]
        shift = left.sum(axis=0) - self._held * self._model.intercept_
        # Centred, or a code that is off by a constant would be blamed on every feature.
        gradient = features.T @ left - self._penalty * self._weights.T
        gradient = np.abs(gradient - np.outer(features.mean(axis=0), shift)).max(axis=1)
        spread = features.std(axis=0) + 1e-12
        gradient, unit = (
            gradient / spread + 0.05 * np.abs(shift).max(),
            left.std() * len(rows) ** 0.5,
        )
        return np.nan_to_num(gradient / unit, nan=99.0)

    def located(self, features: Floats, splits: Iterable[Split]) -> tuple[list[Split], bool]:
        found: list[tuple[float, Split]] = []
        # A stand-in for a lost scaler is fitted on all rows, and the real one often was not.
        standard = np.isclose(features.mean(axis=0), 0) & np.isclose(features.std(axis=0), 1)
        for split in splits:
            variants = [features[split.training]]
            if standard.any():
                again = (variants[0] - variants[0].mean(axis=0)) / (
                    variants[0].std(axis=0) + 1e-300
                )
                variants.append(np.where(standard, again, variants[0]))
            errors = min((self.errors(each, split.training) for each in variants), key=np.max)
            if errors.max() <= self.tolerance:
                return [split], False
            found.append((float(np.median(errors)), split))
        # While an input is far off, errors say nothing of the split: all rows serve best.
        error, best = min(found, key=lambda pair: pair[0], default=(np.inf, None))
        return [best if best and error < 0.15 else split for _, split in found[:1]], False
