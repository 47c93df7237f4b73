"""Splitting a picture into superpixels, and naming them."""

import math
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Ints, Pixels
from xai_desktop.engine.checks import one_of, whole
from xai_desktop.engine.data.pictures import at_most, resized, resized_labels
from xai_desktop.engine.neighborhoods.masked import MOST_PARTS
from xai_desktop.engine.results import Part
from xai_desktop.engine.vocabulary import place_words
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr

METHODS = ("slic", "quickshift", "felzenszwalb", "grid")
# Edges found at these sizes are as good, and quick enough to follow a slider.
_PIXELS = {"slic": 160_000, "quickshift": 16_000, "felzenszwalb": 90_000}
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def default_detail(picture: Pixels) -> int:
    return min(max(picture.shape[0] * picture.shape[1] // 256, 9), 50)


def segment(picture: Pixels, method: str = "slic", detail: int | None = None) -> Ints:
    """A label map, numbered from 0, with roughly `detail` regions."""
    one_of(Phrase("The way to split a picture"), method, METHODS)
    detail = default_detail(picture) if detail is None else detail
    whole("detail", detail, 2, MOST_PARTS // 2)
    size = picture.shape[0], picture.shape[1]
    if method == "grid" or min(size) < 8:
        return _grid(size, detail)
    small = resized(picture, at_most(size, _PIXELS[method]))
    labels = _by_content(small, method, detail)
    if labels.min() == labels.max():
        return _grid(size, detail)
    return resized_labels(np.unique(labels, return_inverse=True)[1], size)


def _by_content(picture: Pixels, method: str, detail: int) -> Ints:
    from skimage import segmentation  # slow to import, and only pictures need it

    area = picture.shape[0] * picture.shape[1] / detail
    if method == "slic":
        return segmentation.slic(picture, n_segments=detail, compactness=15, sigma=1)
    if method == "felzenszwalb":
        return segmentation.felzenszwalb(picture, scale=40, sigma=0.8, min_size=int(area / 3) + 1)
    reach = max(math.sqrt(area) / 6, 1)
    return segmentation.quickshift(picture, ratio=0.3, kernel_size=reach, max_dist=6 * reach, rng=0)


def _grid(size: tuple[int, int], detail: int) -> Ints:
    rows = min(max(round(math.sqrt(detail * size[0] / size[1])), 1), size[0], detail)
    columns = min(max(round(detail / rows), 1), size[1])
    return resized_labels(np.arange(rows * columns).reshape(rows, columns), size)


def checked_labels(segments: Any, picture: Pixels) -> Ints:
    labels = np.asarray(segments)
    if labels.shape != picture.shape[:2] or labels.dtype.kind not in "iub":
        raise XaiError(
            "`segments` must hold one whole number for each pixel: an array of {height} × {width}.",
            height=picture.shape[0],
            width=picture.shape[1],
        )
    return labels


def region_parts(labels: Ints) -> tuple[tuple[Part, ...], Ints]:
    """A part for each label, and the map of each pixel's position among those parts."""
    numbers, owners, areas = np.unique(labels, return_inverse=True, return_counts=True)
    if len(numbers) > MOST_PARTS:
        raise XaiError(
            "The picture has {count:,} regions, and the limit is {most_parts:,}. Use less detail.",
            count=len(numbers),
            most_parts=MOST_PARTS,
        )
    rows, columns = (
        (3 * (np.bincount(owners.ravel(), axis.ravel()) / areas + 0.5) / length).astype(int)
        for axis, length in zip(np.indices(labels.shape), labels.shape, strict=True)
    )
    parts = []
    for at, number in enumerate(map(int, numbers)):
        name, place = f"region {number}", _PLACES[rows[at]][columns[at]]
        label = tr("region {number}, {place}", number=number, place=place_words(place))
        parts.append(Part(index=at, name=name, value=place, label=label, segment=number))
    return tuple(parts), owners
