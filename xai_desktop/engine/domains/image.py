"""An image model, with the pictures that an anchor's coverage can be counted on."""

from collections.abc import Generator, Sequence
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.data.gallery import Gallery
from xai_desktop.engine.data.pictures import as_picture, at_most, resized, resized_labels, scaled
from xai_desktop.engine.domains.scoring import scores_in_steps
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood
from xai_desktop.engine.neighborhoods.regions import checked_labels, segment
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError

MOST_WORKING_PIXELS = 1024 * 1024


class ImageDomain:
    options = ("segments", "detail", "fill")

    def __init__(self, model: Model, reference: Any) -> None:
        if isinstance(reference, str) or not isinstance(reference, Sequence | np.ndarray | None):
            raise XaiError("Give the reference pictures as a list of arrays.")
        self.model = model
        self.notices: tuple[Notice, ...] = ()
        self.gallery = (
            Gallery(model, reference) if reference is not None and len(reference) else None
        )

    def working_picture(self, image: Any) -> Pixels:
        """The picture at the size at which it is varied: at most twice what the model sees."""
        picture = as_picture(image)
        size = at_most(picture.shape, MOST_WORKING_PIXELS)
        if seen := self.model.image_size:
            size = min(size, scaled(picture.shape, 2 * max(np.divide(seen, picture.shape[:2]))))
        return resized(picture, size)

    def neighborhood(
        self, instance: Any, segments: Any = "slic", detail: int | None = None, fill: Any = "grey"
    ) -> ImageNeighborhood:
        """`segments` is a label map, or the name of a way to make one."""
        original = as_picture(instance)
        picture = self.working_picture(original)
        size = picture.shape[0], picture.shape[1]
        if isinstance(segments, str):
            labels = segment(picture, segments, detail)
        else:
            labels = resized_labels(checked_labels(segments, original), size)
        found = ImageNeighborhood(self.model, self.gallery, picture, labels, fill)
        way = segments if isinstance(segments, str) else "given"
        found.settings = {**found.settings, "segments": way, "detail": detail}
        if picture.shape != original.shape and not self.model.image_size:
            found.notices += (
                Notice(
                    "picture-reduced",
                    "The picture was reduced to {width} × {height} pixels for the model.",
                    width=size[1],
                    height=size[0],
                ),
            )
        return found

    def score_steps(self, pictures: Sequence[Any]) -> Generator[float, None, Floats]:
        """One picture a call, since their sizes may differ."""
        return scores_in_steps(
            len(pictures),
            1,
            lambda one: self.model.scores(self.working_picture(pictures[one.start])[None]),
        )
