"""A linear picture model with 1,000 long names, and gradients that are written out by hand."""

import numpy as np
from scipy.special import log_softmax, softmax

from xai_desktop.engine.model import Model

NAMES = tuple(f"hue {at}, shade number {at}, Color imaginarius of the wheel" for at in range(1000))
_ANGLES = np.linspace(0, 2 * np.pi, len(NAMES), endpoint=False)
_WEIGHTS = (
    400 * np.cos(_ANGLES - 2 * np.pi / 3 * np.arange(3)[:, None]) * (1 + np.sin(_ANGLES * 97) / 4)
)
_CELLS = 8


def _box(picture):
    """It sees the square in the centre."""
    height, width = picture.shape[:2]
    x, y = ((1 - min(height, width) / side) / 2 for side in (width, height))
    return x, y, 1 - x, 1 - y


def _cells(picture):
    left, top, right, bottom = _box(picture)
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    rows = ((top + middles * (bottom - top)) * picture.shape[0]).astype(int)
    columns = ((left + middles * (right - left)) * picture.shape[1]).astype(int)
    return picture[np.ix_(rows, columns)] / (255 * _CELLS**2)


def _logits(cells):
    return cells.sum(axis=(0, 1)) @ _WEIGHTS


def _predict(pictures):
    return softmax([_logits(_cells(each)) for each in pictures], axis=1)


def _gradcam(picture, output):
    logits, cells = _logits(_cells(picture)), _cells(picture) @ _WEIGHTS[:, output]
    return {
        "cells": cells,
        "box": _box(picture),
        "output": logits[output],
        "scores": softmax(logits),
    }


def _path_slopes(picture, fill, output, points):
    start, change = _cells(fill), _cells(picture) - _cells(fill)
    logits = np.array([_logits(start + point * change) for point in points])
    others = np.delete(logits, output, axis=1)
    pulls = _WEIGHTS[:, output] - softmax(others, axis=1) @ np.delete(_WEIGHTS, output, axis=1).T
    return {
        "slopes": np.einsum("ijc,pc->pij", change, pulls),
        "outputs": logits[:, output] - (others - log_softmax(others, axis=1))[:, 0],
        "scores": softmax(logits, axis=1),
        "box": _box(picture),
    }


def hue_network():
    return Model(
        predict=_predict,
        classes=NAMES,
        output="probability",
        kind="image",
        network=True,
        image_size=(32, 32),
        gradcam=_gradcam,
        path_slopes=_path_slopes,
    )
