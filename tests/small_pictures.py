"""A small picture, and a model whose answer can be worked out by hand."""

import numpy as np
from scipy.special import expit

from xai_desktop.engine.model import Model


def speckled():
    """64 × 64 and greyish, with red in cell 5 of a 4 × 4 grid."""
    picture = np.random.default_rng(0).integers(90, 110, (64, 64, 3), dtype=np.uint8)
    picture[16:32, 16:32] = (250, 20, 20)
    return picture


def red_scores(pictures):
    sampled = pictures[:, ::4, ::4].astype(np.int16)
    red = expit(0.5 * (sampled[..., 0] - sampled[..., 2]).mean(axis=(1, 2)) - 3)
    return np.column_stack([1 - red, red])


def redness(**fields):
    fields = {"classes": ("plain", "red"), "output": "probability", "kind": "image"} | fields
    return Model(predict=red_scores, **fields)
