"""Reference pictures, and which of them hold a region like a given one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from xai_desktop.engine.arrays import Floats, Ints, Mask, Pixels
from xai_desktop.engine.data.pictures import as_picture, at_most, resized, resized_labels
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.regions import segment
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError

_PIXELS = 224 * 224
_MOST_REGIONS_TO_EMBED = 12


def _region_means(maps: Floats, owners: Ints, count: int) -> Floats:
    """regions × channels, from channels × height × width maps of any resolution."""
    cells = maps.shape[1] * maps.shape[2]
    cell_of = resized_labels(np.arange(cells).reshape(maps.shape[1:]), owners.shape[:2])
    if cells == owners.size:
        sums: Any = np.column_stack([np.bincount(owners.ravel(), m.ravel(), count) for m in maps])
    else:
        overlap = np.bincount((owners * cells + cell_of).ravel(), minlength=count * cells)
        sums = overlap.reshape(count, cells) @ maps.reshape(len(maps), cells).T
    return sums / np.maximum(np.bincount(owners.ravel(), minlength=count), 1)[:, None]


def _looks(model: Model, picture: Pixels, owners: Ints, count: int) -> Work[Floats]:
    """Mean colour in CIELAB, and the lightness's contrast at two scales."""
    from skimage.color import rgb2lab  # slow to import, and seldom needed

    colours = np.moveaxis(rgb2lab(picture), 2, 0)
    contrasts = [np.abs(colours[0] - ndimage.gaussian_filter(colours[0], s)) for s in (1, 4)]
    yield None
    return _region_means(np.array([*colours, *(2 * found for found in contrasts)]), owners, count)


def _activation(model: Model, picture: Pixels, owners: Ints, count: int) -> Work[Floats]:
    """The network's last feature map, averaged over the region."""
    maps = model.feature_maps(picture[None])[0]
    yield None
    return _region_means(maps, owners, count)


def _embedding(model: Model, picture: Pixels, owners: Ints, count: int) -> Work[Floats]:
    """The network's pooled features when it is shown the region's bounding box alone."""
    found = []
    for box in ndimage.find_objects(owners + 1, count):
        crop = resized(np.ascontiguousarray(picture[box or ()]), model.image_size or (224, 224))
        found.append(model.feature_maps(crop[None])[0].mean(axis=(1, 2)))
        yield None
    return np.array(found)


class Similarity(NamedTuple):
    title: str
    describe: Callable[[Model, Pixels, Ints, int], Work[Floats]]
    metric: str
    reach: float  # the greatest distance at which two regions are alike
    most_pictures: int
    detail: int | None = None


MEASURES = {
    "similar": Similarity("pictures with a similar region", _looks, "euclidean", 12.0, 200),
    "activation": Similarity("pictures with a like activation", _activation, "cosine", 0.5, 100),
    "embedding": Similarity(
        "pictures with a like embedding", _embedding, "cosine", 0.5, 40, _MOST_REGIONS_TO_EMBED
    ),
}


class Gallery:
    def __init__(self, model: Model, pictures: Sequence[Any] | Pixels) -> None:
        """`pictures` may read each one on demand."""
        self.model, self.pictures = model, pictures
        self._described: dict[tuple[str, int], Floats] = {}

    def with_similar(self, picture: Pixels, owners: Ints, name: str) -> Work[Mask]:
        """regions × pictures: whether the picture has a region like that one."""
        measure = MEASURES[name]
        if measure.metric == "cosine" and not self.model.activations:
            raise XaiError(
                "Coverage by {name} needs a network whose layers can be read: an ONNX or Hugging "
                "Face model. Choose another coverage.",
                name=name,
            )
        size = at_most(picture.shape, _PIXELS)
        small, count = resized(picture, size), int(owners.max()) + 1
        regions = yield from measure.describe(
            self.model, small, resized_labels(owners, size), count
        )
        counted = min(len(self.pictures), measure.most_pictures)
        others = []
        for at in np.linspace(0, len(self.pictures) - 1, counted).round().astype(int).tolist():
            if (described := (yield from self._describe(name, at))) is not None:
                others.append(described)
        if not others:
            raise XaiError("None of the reference pictures could be read. Choose another folder.")
        # A network's features share a large common part, which would make everything alike.
        centre = np.concatenate(others).mean(axis=0)
        nearest = [
            cdist(regions - centre, one - centre, measure.metric).min(axis=1) for one in others
        ]
        return np.nan_to_num(np.column_stack(nearest)) <= measure.reach

    def _describe(self, name: str, at: int) -> Work[Floats | None]:
        """None for a damaged file, which is left out of the count."""
        if (name, at) not in self._described:
            try:
                image = self.pictures[at]
            except XaiError:
                return None
            picture, measure = as_picture(image), MEASURES[name]
            picture = resized(picture, at_most(picture.shape, _PIXELS))
            owners = segment(picture, detail=measure.detail)
            found = yield from measure.describe(self.model, picture, owners, int(owners.max()) + 1)
            self._described[name, at] = found
        return self._described[name, at]
