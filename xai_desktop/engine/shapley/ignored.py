"""Columns that a model ignores. Left out of the sampling, they are worth exactly 0."""

import numpy as np

from xai_desktop.engine.arrays import Mask
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import Work

_TRIALS = (8, 120)  # pairs of coalitions, in two rounds


def ignored_players(value_function: ValueFunction, seed: int) -> Work[Mask]:
    """Those that change no answer on leaving first, nor in any of many coalitions."""
    count, random = value_function.count, np.random.default_rng([seed, 1])
    worths = yield from value_function.by_band(~np.eye(count + 1, count, dtype=bool))
    rounding = 1e-13 * np.abs(worths).max()
    ignored = np.abs(worths[:-1] - worths[-1]).max(axis=1) <= rounding
    for trials in _TRIALS:
        if not ignored.any():
            break
        masks = random.random((trials, count)) < np.linspace(0, 1, trials)[:, None]
        both = yield from value_function.by_band(np.vstack([masks, masks ^ ignored]))
        if np.abs(both[:trials] - both[trials:]).max() > rounding:
            return np.zeros(count, bool)
    return ignored
