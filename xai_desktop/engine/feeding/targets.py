"""Judging scores by a column of the data. A loss is in nats a row, and 0 for knowing nothing."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.feeding.outcomes import on_scale
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation.cells import as_numbers

_OTHER_UNITS = 0.05  # the loss of a regression that needs a slope and an intercept to fit
_SINGLE = 2e-6


class Target(Protocol):
    truth: Floats

    def losses(self, scores: Floats, rows: Ints, strict: bool = False) -> Floats:
        """For `rows`, whose truth is known. If `strict`, confidence that is wrong costs too."""


def log_odds(model: Model, scores: Floats) -> Floats:
    """Of the second of two classes; or its margin."""
    if model.units != "probability":
        return scores[:, 1]
    return np.asarray(logit(scores[:, 1].clip(1e-15, 1 - 1e-15)))


@dataclass(eq=False)
class Classes:
    model: Model
    truth: Floats
    firmness: float = np.inf  # the cost of reading two classes the other way round

    def losses(self, scores: Floats, rows: Ints, strict: bool = False) -> Floats:
        truth = self.truth[rows].astype(np.intp)
        null = -np.log(np.bincount(truth)[truth] / len(truth))
        if scores.shape[1] > 2:
            shares = scores if self.model.units == "probability" else softmax(scores, axis=1)
            return -np.log(shares[np.arange(len(rows)), truth].clip(1e-3)) - null
        # Recalibrated, or a wrong code that undoes a class weight would look like a gain.
        odds = log_odds(self.model, scores).clip(-5, 5)
        fitted, slope = _recalibrated(odds, truth)
        losses = _log_loss(fitted, truth) - null
        if slope < 0:
            odds, losses = -odds, losses + min(self.firmness / len(rows), -losses.mean())
        overconfidence = (_log_loss(odds, truth) - null - losses).mean() - 0.05
        return losses + 0.3 * max(overconfidence, 0) * strict


@dataclass(eq=False)
class Values:
    truth: Floats

    def losses(self, scores: Floats, rows: Ints, strict: bool = False) -> Floats:
        return self._best(scores[:, 0], rows, strict)[0]

    def scale(self, scores: Floats, rows: Ints) -> Any:
        """What the model predicts of the outcome, such as its log; None for the outcome itself."""
        return self._best(scores[:, 0], rows, True)[1]

    def _best(self, predicted: Floats, rows: Ints, strict: bool) -> tuple[Floats, str | None]:
        fits = []
        for scale in (None, "log", "log1p", "log10", "sqrt"):
            truth = on_scale(self.truth[rows], scale)
            if np.isnan(truth).any() or not truth.std():
                continue
            fits.append((_gaussian(truth - predicted, truth) + 1e-3 * bool(scale), scale))
            if scale is None:
                centred, spread = predicted - predicted.mean(), predicted.var() or 1.0
                left = truth - truth.mean() - max(np.mean(centred * truth), 0) / spread * centred
                fits.append((_gaussian(left, truth) + _OTHER_UNITS * (1 + 3 * strict), None))
        return min(fits, key=lambda fit: fit[0].sum(), default=(np.zeros(len(rows)), None))


class Production:
    """Scores that the model gave elsewhere: for any one class, as shares or as percentages."""

    def __init__(self, model: Model, column: pd.Series) -> None:
        values = as_numbers(column)
        present = values[np.isfinite(values)]
        exact = (digits for digits in range(8) if (present.round(digits) == present).all())
        step = 10.0 ** -next(exact, 16)
        percentages = 1.01 < present.max(initial=0) <= 100 and present.min(initial=0) >= 0
        unit = 100 if model.units == "probability" and percentages else 1
        self.truth = np.where(np.isfinite(values), values / unit, np.nan)
        self.rounding = step / 2 / unit
        self._slack = self.rounding + _SINGLE * np.maximum(np.abs(np.nan_to_num(self.truth)), 1)

    def ours(self, scores: Floats, rows: Ints) -> Floats:
        """The class's scores that the column is nearest to."""
        apart = np.nan_to_num(np.abs(scores - self.truth[rows, None])).sum(axis=0)
        return scores[:, scores.shape[1] - 1 - apart[::-1].argmin()]

    def agrees(self, scores: Floats, rows: Ints) -> Any:
        return np.abs(self.ours(scores, rows) - self.truth[rows]) <= self._slack[rows]

    def losses(self, scores: Floats, rows: Ints, strict: bool = False) -> Floats:
        apart = np.abs(self.ours(scores, rows) - self.truth[rows])
        return np.log(np.maximum(apart, self._slack[rows]) / (np.std(self.truth[rows]) or 1))


def overlooked(model: Model, inputs: Floats, scores: Floats, truth: Floats) -> float | None:
    """The χ² of what other coefficients would gain, if it can be told for this linear model."""
    count, width = inputs.shape
    binary = model.classes is None or len(model.classes) == 2
    if not binary or model.units == "margin" or count < 10 * width or np.isnan(inputs).any():
        return None
    predicted, weights = scores[:, -1], np.ones(count)
    errors = truth - predicted
    if model.classes is not None:  # recalibrated, since class weights move the intercept
        predicted = _recalibrated(log_odds(model, scores), truth.astype(np.intp))[0]
        errors, weights = (
            truth - expit(predicted),
            np.sqrt((expit(predicted) * expit(-predicted)).clip(1e-3)),
        )
    standard = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 1e-12)

    def left(*columns: Floats) -> float:
        design = np.column_stack([np.ones(count), predicted, *columns]) * weights[:, None]
        fit = np.linalg.lstsq(design, errors / weights, rcond=1e-9)[0]
        return float(np.sum((errors / weights - design @ fit) ** 2))

    before = left()
    return 0.0 if before < 1e-12 else count * (before / max(left(standard), 1e-9 * before) - 1)


def _recalibrated(odds: Floats, truth: Ints) -> tuple[Floats, float]:
    design = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / (odds.std() + 1e-9)])
    weights = np.zeros(2)
    for _ in range(7):
        chance = expit(design @ weights)
        curvature = (design.T * (chance * (1 - chance))) @ design + 0.1 * np.eye(2)
        weights += np.linalg.solve(curvature, design.T @ (truth - chance) - 0.1 * weights)
    return design @ weights, float(weights[1])


def _log_loss(odds: Floats, truth: Ints) -> Floats:
    return np.logaddexp(0, np.where(truth == 1, -odds, odds))


def _gaussian(errors: Floats, truth: Floats) -> Floats:
    variance = np.mean(errors**2) + 1e-12 * truth.var()
    return (np.log(variance / truth.var()) + errors**2 / variance - 1) / 2
