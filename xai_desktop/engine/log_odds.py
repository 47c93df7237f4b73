"""Log-odds from class probabilities, in which a network that is 99.99 % sure still moves."""

from collections.abc import Sequence

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError

LEAST_PROBABILITY = 1e-16  # stands for 0, whose logarithm would outweigh all else
_CAPPED = Notice(
    "log-odds-capped",
    "The model rounds a probability to 0 or 1 here, so its log-odds are cut off at about ±37, and "
    "the weights miss what happens beyond that.",
)


def log_probabilities(scores: Floats) -> Floats:
    """The difference of two is the log-odds of one class against the other."""
    return np.log(np.maximum(scores, _floors(scores)))


def log_odds(scores: Floats) -> Floats:
    """Of each class against all others. Those are added up, since 1 − p has lost their digits."""
    return log_probabilities(scores) - np.log(np.maximum(_others(scores), _floors(scores)))


def unless_resolved(scores: Floats, classes: Sequence[int]) -> tuple[Notice, ...]:
    """For one row, and the class that is explained or the two that are compared."""
    shares = np.append(scores[0, classes], _others(scores)[0, classes] if not classes[1:] else [])
    return (_CAPPED,) if shares.min() < _floors(scores)[0, 0] else ()


def require_log_odds(neighborhood: Neighborhood) -> None:
    if not neighborhood.masked or neighborhood.model.units != "probability":
        raise XaiError(
            "The units “log-odds” are for a model that gives probabilities for texts or pictures. "
            "Leave the units out."
        )


def _others(scores: Floats) -> Floats:
    others = np.zeros_like(scores)
    others[:, 1:] = np.cumsum(scores[:, :-1], axis=1)
    others[:, :-1] += np.cumsum(scores[:, :0:-1], axis=1)[:, ::-1]
    return others


def _floors(scores: Floats) -> Floats:
    """A softmax in double precision needs none. In single precision it soon reaches 0."""
    is_coarse = (scores.astype(np.float32) == scores).all(axis=1) | (scores <= 0).any(axis=1)
    return np.where(is_coarse, LEAST_PROBABILITY, 0.0)[:, None]
