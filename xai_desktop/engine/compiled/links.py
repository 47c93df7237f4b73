"""From raw scores to the model's own: the usual links, of which the probe rows pick one."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_expit, softmax

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.model import Model

Link = Callable[[Floats], Floats]


def links_for(model: Model, slope: float) -> list[Link]:
    def logistic(raw: Floats) -> Floats:
        return expit(slope * raw)

    def one_against_rest(raw: Floats) -> Floats:
        return softmax(log_expit(slope * raw), axis=1)

    if model.margin is None:
        return [lambda raw: raw]
    if model.classes is None:
        return [np.exp, expit, lambda raw: raw * np.abs(raw), lambda raw: np.logaddexp(0, raw)]
    if len(model.classes) == 2:
        return [logistic, lambda raw: expit(2 * raw)]
    return [lambda raw: softmax(raw, axis=1), one_against_rest]
