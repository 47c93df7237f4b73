"""Weights that are read from the surrogate, and how far they may be from the model's own."""

from typing import NamedTuple

import numpy as np
from scipy.special import comb

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.pool.process import GaussianProcess
from xai_desktop.engine.results import Z95

# The kernel was learnt from the very pairs that are left out, so the jackknife alone is too sure.
# docs/performance.md has how often the widened intervals cover.
_CALIBRATION = 1.2
_RESOLUTION = 1e-6  # of the values' range: single precision's rounding
_LEADING = 5
_SETTLED_MARGIN = 0.05  # of the largest weight
_FEWEST_SETTLED = 256


class ReadWeights(NamedTuple):
    weights: Floats
    covariance: Floats

    @property
    def stderr(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())


def read(process: GaussianProcess, sections: Floats, of_lines: Floats) -> ReadWeights:
    """Any weights that are linear in the model's output, for a process fitted to the pool's pairs.

    `sections` are those weights for each of the process's sections, and `of_lines` for each part's
    own indicator. The error is the jackknife's over pairs, and that of slopes too little sampled.
    """
    influence = sections @ process.precision
    weights = sections @ process.coefficients
    residuals = _pair_residuals(process) * np.sqrt(unseen_share(process))
    moves = (influence * residuals).reshape(len(weights), -1, 2).sum(axis=2)
    shrinkage = influence @ (process.masks - 0.5) - of_lines
    slope = 3 * np.var(process.values) / process.masks.shape[1]  # its square, if all are alike
    covariance = _CALIBRATION**2 * moves @ moves.T + slope * shrinkage @ shrinkage.T
    covariance.flat[:: len(weights) + 1] += (_RESOLUTION * np.ptp(process.values)) ** 2
    # A pair tells one slope. With fewer pairs than parts, one that stands out shows only in part.
    lacking = max(2 * process.masks.shape[1] / len(process.masks) - 1, 0)
    covariance.flat[:: len(weights) + 1] += (lacking * weights) ** 2
    return ReadWeights(weights, covariance)


def unseen_share(process: GaussianProcess) -> Floats:
    """For each mask, the share of all masks of its size that are not in the pool."""
    sizes = process.masks.sum(axis=1).astype(np.intp)
    return np.maximum(1 - np.bincount(sizes)[sizes] / comb(process.masks.shape[1], sizes), 0)


def is_settled(weights: Floats, stderr: Floats, evaluations: int) -> bool:
    """Whether the leading parts' weights are narrowly known, and no other may be among them."""
    sizes, margins = np.abs(weights), Z95 * stderr
    order, slight = np.argsort(-sizes), _SETTLED_MARGIN * sizes.max()
    leading, rest = order[:_LEADING], order[_LEADING:]
    rival = max((sizes + margins)[rest], default=0.0)
    is_apart = (sizes - margins)[leading].min() >= rival or rival <= slight
    return evaluations >= _FEWEST_SETTLED and margins[leading].max() <= slight and bool(is_apart)


def _pair_residuals(process: GaussianProcess) -> Floats:
    """Each value, less what all but itself and its complement predict."""
    pairs = np.arange(len(process.masks)).reshape(-1, 2)
    blocks = process.precision[pairs[:, :, None], pairs[:, None, :]]
    residuals = np.linalg.solve(blocks, process.coefficients[pairs][..., None])
    return np.asarray(residuals, dtype=np.float64).ravel()
