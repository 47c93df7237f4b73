"""A small picture classifier: measures of colour and texture, and a logistic regression."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.data.pictures import resized
from xai_desktop.engine.model import Model
from xai_desktop.examples.logistic import logistic_regression
from xai_desktop.wording import plain

SIZE = (160, 160)
_STEP = 2  # every second pixel is measured
_CELL = 4
_CLOCKWISE = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def _pattern_kinds() -> Floats:
    """Which of the 256 local binary patterns are the same but for a turn."""
    codes = np.arange(256)
    turned = np.min([(codes << by | codes >> 8 - by) & 255 for by in range(8)], axis=0)
    # Pattern 0 is left out: flat patches have it, and a hidden region must add no evidence.
    return (turned[:, None] == np.unique(turned)[1:]).astype(np.float64)


_KINDS = _pattern_kinds()


def texture_and_accents(images: Pixels) -> Floats:
    """Shares of local binary patterns at two scales, and the strongest patch of each hue."""
    pixels = _measured(images)
    red, green, blue = (pixels[..., channel].astype(np.int16) for channel in range(3))
    grey = (red + 2 * green + blue) >> 2
    hues = [_cell_means(hue) for hue in (red - blue, red - green)]
    accents = [np.maximum(sign * hue, 0).max(axis=(1, 2)) for hue in hues for sign in (1, -1)]
    return np.column_stack([_patterns(grey, 1), _patterns(grey, 2), *accents])


def texture_colour_and_layout(images: Pixels) -> Floats:
    """For pictures of anything: also the shares of 64 colours, and a 10 × 10 thumbnail."""
    pixels = _measured(images)
    coarse = pixels >> 6
    colours = _shares(coarse[..., 0] << 4 | coarse[..., 1] << 2 | coarse[..., 2], 64)
    thumbnail = _cell_means(pixels[..., 1], 2 * _CELL).reshape(len(images), -1)
    return np.hstack([texture_and_accents(images), np.sqrt(colours), thumbnail])


def fit_picture_model(
    name: str, measure: Callable[[Pixels], Floats], features: Floats, labels: Any, **settings: Any
) -> Model:
    """A model fitted to `features`, which `measure` made. It takes pictures of any size."""
    fitted = make_pipeline(StandardScaler(), logistic_regression(max_iter=500, **settings))
    fitted.fit(features, labels)
    return Model(
        name=name,
        predict=lambda images: fitted.predict_proba(measure(images)),
        margin=lambda images: fitted.decision_function(measure(images)),
        output="probability",
        classes=tuple(plain(label) for label in fitted.classes_),
        kind="image",
        image_size=SIZE,
    )


def _measured(images: Pixels) -> Pixels:
    if images.shape[1:3] != SIZE:
        images = np.stack([resized(image, SIZE) for image in images])
    return images[:, ::_STEP, ::_STEP]


def _cell_means(plane: Any, cell: int = _CELL) -> Floats:
    bands = sum(plane[:, row::cell].astype(np.int16, copy=False) for row in range(cell))
    return np.sum([np.asarray(bands)[:, :, at::cell] for at in range(cell)], axis=0) / cell**2


def _patterns(grey: Any, reach: int) -> Floats:
    side = grey.shape[1] - 2 * reach
    centre = grey[:, reach:-reach, reach:-reach] + 4  # a margin, so that noise is no pattern
    codes = np.zeros(centre.shape, np.uint8)
    for row, column in _CLOCKWISE:
        codes += codes
        codes += grey[:, row * reach :, column * reach :][:, :side, :side] > centre
    return _shares(codes, 256) @ _KINDS


def _shares(codes: Any, count: int) -> Floats:
    return np.array([np.bincount(one.ravel(), minlength=count) for one in codes]) / codes[0].size
