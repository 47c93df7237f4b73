"""Shapley values and their standard errors from sampled pairs of coalitions."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.shapley.coalitions import Pairs


def estimate(pairs: Pairs, gaps: Floats, total: float) -> tuple[Floats, Floats]:
    """`gaps` is each coalition's worth less its complement's; the values add up to `total`."""
    signs = np.where(pairs.masks, 1.0, -1.0)
    roots = np.sqrt(pairs.weights)
    balance = signs.mean(axis=1)
    design = (signs - balance[:, None]) * roots[:, None]
    target = (gaps - total * balance) * roots
    solver = np.linalg.pinv(design, rtol=1e-9)
    shifts = solver @ target
    leverage = np.einsum("ij,ji->i", design, solver)
    left_out = (target - design @ shifts) / np.maximum(1 - leverage, 1e-6)
    variance = solver**2 @ (left_out**2 * (1 - pairs.chances))
    return total / len(shifts) + shifts, np.sqrt(variance)
