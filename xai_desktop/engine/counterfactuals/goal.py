"""What a change must achieve, and how far a score is from that."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from xai_desktop.catalogue import in_english
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns.numbers import read_number
from xai_desktop.engine.data.cuts import roundest
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Recipes
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Prediction
from xai_desktop.engine.steps import Work, quietly
from xai_desktop.errors import XaiError

Bounds = tuple[float | None, float | None]

_TYPICAL_ROWS = 256
_TIE = 1e-5  # within this share of the boundary, a copy's last digits could decide


@dataclass(frozen=True)
class Goal:
    """A class, any class but the predicted one, or a range of the predicted number."""

    model: Model
    now: Prediction
    index: int | None = None
    bounds: Bounds | None = None

    @classmethod
    def of(cls, model: Model, now: Prediction, target: Any) -> "Goal":
        if now.classes is None:
            return cls(model, now, bounds=_bounds(target))
        if isinstance(target, tuple | list):
            raise XaiError(
                "This model predicts a class, so the target must be one of {classes:quoted,6,or}.",
                classes=now.classes,
            )
        if target is None:
            return cls(model, now, 1 - now.index if len(now.classes) == 2 else None)
        return cls(model, now, model.class_index(target))

    @property
    def target(self) -> UserValue | Bounds:
        classes = self.now.classes
        return classes[self.index] if classes and self.index is not None else self.bounds

    @property
    def near_edge(self) -> "Goal | None":
        """For a range with two ends: the goal of passing the nearer one."""
        low, high = self.bounds or (None, None)
        if low is None or high is None:
            return None
        return replace(self, bounds=(low, None) if self.now.score < low else (None, high))

    def reached(self, scores: Floats) -> Mask:
        if self.bounds:
            return self.shortfall(scores) <= 0
        kept = self._outcome.kept(scores)
        reached = (~kept if self.index is None else kept) & ~np.isnan(scores[:, 0])
        if self.model.cutoff is None and self.index != self.now.index:
            # Only the order of the classes settles a draw, and at 50 % a row is still flagged.
            reached &= self.shortfall(scores) != 0
        return reached

    def shortfall(self, scores: Floats) -> Floats:
        """About 0 at the boundary, on a scale where the columns' effects tend to add up."""
        if self.bounds:
            low, high = self.bounds
            below = -np.inf if low is None else low - scores[:, 0]
            return np.maximum(below, -np.inf if high is None else scores[:, 0] - high)
        lead = self._outcome.levels(scores)
        return lead if self.index is None else -lead

    def tied(self, scores: Floats) -> Mask:
        scale = np.abs(scores[:, 0]) + abs(self.now.score) if self.bounds else 1.0
        return np.abs(self.shortfall(scores)) <= _TIE * scale

    @property
    def _outcome(self) -> Outcome:
        index = self.now.index if self.index is None else self.index
        return Outcome(self.model, replace(self.now, index=index))


def usual_bounds(query: Query, now: float) -> Work[Bounds]:
    """A move of half a standard deviation or so, toward the middle of the model's predictions."""
    around = query.neighborhood
    uniforms = np.random.default_rng(0).random((_TYPICAL_ROWS, around.dimensions))
    others = (yield from query.outputs(around.sample([()], uniforms)))[:, 0]
    spread = float(others.std()) or abs(now) or 1.0
    if now > np.median(others):
        return None, roundest(now - 0.6 * spread, now - 0.4 * spread)
    return roundest(now + 0.4 * spread, now + 0.6 * spread), None


def scores_or_gaps(query: Query, recipes: Recipes) -> Work[Floats]:
    """NaN for the rows that the model's preparation cannot take."""
    around = query.neighborhood
    try:
        return (yield from query.outputs(recipes))
    except XaiError:
        if not isinstance(around, TableNeighborhood):
            raise
    rows = around.schema.decode(np.vstack([around.origin, recipes]))
    return (yield from quietly(around.domain.score_steps(rows)))[1:]


def _bounds(target: Any) -> Bounds:
    ends = list(target) if isinstance(target, tuple | list | np.ndarray) else []
    if isinstance(target, str):  # as typed: "100..150", or with an end left out
        ends = [_typed(end) for end in target.split("..")]
    are_numbers = all(end is None or (isinstance(end, Real) and end == end) for end in ends)
    if len(ends) != 2 or not are_numbers:
        raise XaiError(
            "This model predicts a number, so the target must be a range (low, high), not "
            "“{target}”. As text it is written 100..150, and one end may be left out.",
            target=str(target),
        )
    low = -math.inf if ends[0] is None else float(ends[0])
    high = math.inf if ends[1] is None else float(ends[1])
    if low > high or not (math.isfinite(low) or math.isfinite(high)):
        raise XaiError(
            "The target must run from a lower number to a higher one, and have at least one end. "
            "It runs from {low:g} to {high:g}.",
            low=low,
            high=high,
        )
    return (low if math.isfinite(low) else None), (high if math.isfinite(high) else None)


@in_english()
def _typed(end: str) -> float | str | None:
    number = read_number(end)
    return end.strip() or None if number is None else number
