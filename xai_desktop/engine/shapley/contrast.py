"""Why one class rather than another: the game whose worth is the difference of their outputs.

Shapley values are linear in the game, so whatever is exact for each class is exact for that.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood

_PROBES = 16
_LEAST_READABLE = 1e-6  # below it, a probability in single precision may be mostly rounding


class ClassContrast(NamedTuple):
    """Positions of classes."""

    first: int
    second: int


Output = int | ClassContrast


def output_in(outputs: Floats, output: Output) -> Floats:
    """From outputs that have the classes on their last axis."""
    if isinstance(output, ClassContrast):
        return outputs[..., output.first] - outputs[..., output.second]
    return outputs[..., output]


def is_softmax(neighborhood: Neighborhood) -> bool:
    """If so, the difference of two raw scores is the log-odds of one class against the other."""
    model, recipes = neighborhood.model, neighborhood.origin
    if model.units != "probability" or model.margin is None:
        return False
    if isinstance(neighborhood, TableNeighborhood):
        cells = neighborhood.domain.cells
        recipes = np.vstack([recipes, cells[:: len(cells) // _PROBES + 1]])
    scores, raw = (neighborhood.answer(recipes, raw) for raw in (False, True))
    floor = np.log(_LEAST_READABLE)
    logs = np.log(np.maximum(scores, _LEAST_READABLE))
    return bool(np.abs(logs - np.maximum(log_softmax(raw, axis=1), floor)).max() < 1e-4)
