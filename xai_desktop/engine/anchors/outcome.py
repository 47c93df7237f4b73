"""What counts as "the same prediction"."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.model import Model
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Prediction
from xai_desktop.messages import Message

_FOREST_FLOOR = 0.005  # a forest's votes reach 0, whose logarithm must not outweigh all else


@dataclass(frozen=True)
class Outcome:
    model: Model
    prediction: Prediction
    band: tuple[float, float] | None = None

    @classmethod
    def around(cls, model: Model, prediction: Prediction, reach: float) -> "Outcome":
        """A band whose ends are round, so that the printed band is the tested one."""
        reach = reach or 1e-6 * abs(prediction.score) or 1e-6
        decimals = 1 - math.floor(math.log10(reach))
        low, high = (round(prediction.score + side * reach, decimals) for side in (-1, 1))
        return cls(model, prediction, (low, high))

    @property
    def message(self) -> Message:
        if self.band:
            return Message(
                "in-band",
                "the prediction is between {low:exact_number} and {high:exact_number}",
                low=self.band[0],
                high=self.band[1],
            )
        return Message("same-class", "the prediction is {name}", name=self.prediction.name)

    def kept(self, scores: Floats) -> Mask:
        if self.band:
            return (scores[:, 0] >= self.band[0]) & (scores[:, 0] <= self.band[1])
        return self.model.predicted(scores) == self.prediction.index

    def closeness(self, scores: Floats) -> Floats:
        """From 0 to 1. It ranks rules that are all still far from keeping the prediction."""
        score = scores[:, self.prediction.index]
        if self.band:
            return 1 / (1 + np.abs(score - self.prediction.score) / (self.band[1] - self.band[0]))
        return score if self.prediction.units == "probability" else (1 + np.tanh(score / 2)) / 2

    def levels(self, scores: Floats, floor: float = _FOREST_FLOOR) -> Floats:
        """On a scale where parts tend to add up: the class's lead, or the way from mid-band."""
        if self.band:
            return scores[:, 0] - sum(self.band) / 2
        own, event, cutoff = self.prediction.index, self.model.event, self.model.cutoff
        is_share = self.prediction.units == "probability"

        def scaled(score: Floats | float) -> Floats:
            return np.log(np.maximum(score, 0) + floor) if is_share else np.asarray(score)

        rivals = [at for at in range(scores.shape[1]) if at != own]
        leads = []
        if cutoff is not None:
            over = scaled(scores[:, event]) - scaled(1 - scores[:, event])
            over -= scaled(cutoff) - scaled(1 - cutoff)
            leads.append(over if own == event else -over)
            rivals = [at for at in rivals if event not in (at, own)]
        leads += [scaled(scores[:, own]) - scaled(scores[:, at]) for at in rivals]
        return reduce(np.minimum, leads) if leads else np.ones(len(scores))

    def slack(self, levels: Any) -> Any:
        """How far each level is from losing the prediction; negative once it is lost."""
        return (self.band[1] - self.band[0]) / 2 - np.abs(levels) if self.band else levels

    def instead(self, scores: Floats) -> UserValue:
        """What one row of scores predicts."""
        other = self.model.prediction(scores[None])
        return other.score if self.band else other.label
