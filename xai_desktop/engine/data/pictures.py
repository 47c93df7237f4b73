"""Pictures as arrays: checking and resizing them."""

import math
from typing import Any

import numpy as np
from PIL import Image

from xai_desktop.engine.arrays import Ints, Pixels
from xai_desktop.errors import XaiError

Size = tuple[int, int]  # height, width


def as_picture(image: Any) -> Pixels:
    """uint8, height × width × 3, from that or from its grey or transparent form."""
    shape = np.shape(image) if isinstance(image, np.ndarray) else ()
    is_picture = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    if not is_picture or image.dtype != np.uint8 or not image.size:
        raise XaiError(
            "A picture must be a uint8 array of height × width × 3, with values from 0 to 255. "
            "`read_image` gives one from a file."
        )
    if shape[2:] == (4,):
        white = Image.new("RGBA", shape[1::-1], "white")
        return np.asarray(Image.alpha_composite(white, Image.fromarray(image)).convert("RGB"))
    return image if shape[2:] == (3,) else np.repeat(image.reshape(*shape[:2], 1), 3, axis=2)


def resized(picture: Pixels, size: Size) -> Pixels:
    if picture.shape[:2] == size:
        return picture
    smooth = Image.Resampling.LANCZOS
    return np.asarray(Image.fromarray(picture).resize(size[::-1], smooth, reducing_gap=3.0))


def resized_labels(labels: Ints, size: Size) -> Ints:
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(np.intp)
        for old, new in zip(labels.shape, size, strict=True)
    )
    return labels[np.ix_(rows, columns)]


def scaled(size: tuple[int, ...], factor: float) -> Size:
    """The size shrunk by `factor`, but never grown."""
    factor = min(factor, 1.0)
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)


def at_most(size: tuple[int, ...], pixels: int) -> Size:
    factor = math.sqrt(pixels / (size[0] * size[1]))
    # A size that rounding left just over the limit must not shrink again.
    return scaled(size, 1.0 if factor > 0.99 else factor)
