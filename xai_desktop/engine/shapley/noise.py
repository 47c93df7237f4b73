"""Models that give another answer each time that they are asked."""

from typing import NamedTuple

import numpy as np
from scipy.special import comb

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.domains.fast_path import agree
from xai_desktop.engine.results import Notice
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import Work

NOISY = "noisy-model"
_REPEATS, _MOST_OTHERS = 32, 1024
_SINGLE_ROUNDING = 3e-6  # of the largest output


class Noise(NamedTuple):
    """Variances of one answer."""

    at_instance: float
    elsewhere: float

    @property
    def notice(self) -> Notice:
        return Notice(
            NOISY,
            "The model gives different answers for the same input, about {spread:number,2} apart. "
            "The intervals include that noise. Fix its random seed to be rid of it.",
            spread=max(self) ** 0.5,
        )

    def covariance(self, players: int, copies: int) -> Floats:
        """Of values that lead to one noisy prediction, if a worth is the mean of `copies`."""
        if not players:
            return np.zeros((0, 0))
        sizes = np.arange(min(players, 8))  # coalitions of other sizes weigh next to nothing
        own = 2 / players**2 * ((1 / comb(players - 1, sizes)).sum() + (players > 8))
        return np.eye(players) * own * max(self) / copies + self.at_instance / players**2


def noise_of(value_function: ValueFunction, prediction: float) -> Work[Noise | None]:
    """Asks about the instance, and some background rows, several times."""
    origin, background = value_function.query.neighborhood.origin, value_function.game.background
    others = origin if background is None else background[:: len(background) // _MOST_OTHERS + 1]
    recipes = np.concatenate([np.repeat(origin, _REPEATS, axis=0), others, others])
    outputs = yield from value_function.each_anew(recipes)
    repeats, (first, second) = outputs[:_REPEATS], np.split(outputs[_REPEATS:], 2)
    scale = float(np.abs(outputs).max())
    rounding = _SINGLE_ROUNDING * scale
    steady = max(np.ptp(repeats), np.abs(first - second).max()) <= rounding
    # The prediction came from a batch of another size, which may round otherwise.
    if steady and agree(repeats, prediction, scale):
        return None
    own = float(np.append(repeats, prediction).var(ddof=1))
    return Noise(own, float(np.mean((first - second) ** 2) / 2))
