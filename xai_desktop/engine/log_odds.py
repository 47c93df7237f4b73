"""Log-odds from class probabilities, in which a network that is 99.99 % sure still moves."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.errors import XaiError

LEAST_PROBABILITY = 1e-16  # stands for 0, whose logarithm would outweigh all else


def log_probabilities(scores: Floats) -> Floats:
    """The difference of two is the log-odds of one class against the other."""
    return np.log(np.maximum(scores, LEAST_PROBABILITY))


def log_odds(scores: Floats) -> Floats:
    """Of each class against all others. Those are added up, since 1 − p has lost their digits."""
    others = np.zeros_like(scores)
    others[:, 1:] = np.cumsum(scores[:, :-1], axis=1)
    others[:, :-1] += np.cumsum(scores[:, :0:-1], axis=1)[:, ::-1]
    return log_probabilities(scores) - log_probabilities(others)


def require_log_odds(neighborhood: Neighborhood) -> None:
    if not neighborhood.masked or neighborhood.model.units != "probability":
        raise XaiError(
            "The units “log-odds” are for a model that gives probabilities for texts or pictures. "
            "Leave the units out."
        )
