"""A picture, varied by filling in some of its regions."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from xai_desktop.engine.arrays import Ints, Mask, Pixels
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.data.gallery import MEASURES, Gallery
from xai_desktop.engine.data.pictures import as_picture, resized
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import Coverage, Effort, Game, Recipes
from xai_desktop.engine.neighborhoods.masked import (
    PROBABILISTIC,
    MaskedNeighborhood,
    counted_coverage,
)
from xai_desktop.engine.neighborhoods.regions import region_parts
from xai_desktop.engine.results import Notice
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError

FILLS = ("grey", "black", "mean", "blur")
_BYTES_A_CALL = 16_000_000
_RESIZING_REACH = 4  # pixels: Lanczos, the widest filter, takes three
_BOX_ERROR = 0.01  # of a side, since a crop may have been measured


def fill_for(picture: Pixels, owners: Ints, fill: Any) -> Pixels:
    """What shows where a region is hidden. `fill` is one of `FILLS`, or another picture."""
    if isinstance(fill, np.ndarray):
        return resized(as_picture(fill), (picture.shape[0], picture.shape[1]))
    one_of("fill", fill, FILLS)
    if fill == "blur":
        blur = ImageFilter.GaussianBlur(max(picture.shape[:2]) / 12)
        return np.asarray(Image.fromarray(picture).filter(blur))
    if fill == "mean":
        sums = [np.bincount(owners.ravel(), picture[..., at].ravel()) for at in range(3)]
        means = np.column_stack(sums) / np.bincount(owners.ravel())[:, None]
        return means.round().astype(np.uint8)[owners]
    return np.full_like(picture, 128 if fill == "grey" else 0)


@lru_cache(maxsize=1)
def _mixers(pixels: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(2**64, size=pixels, dtype=np.uint64)


def _with_margin(span: tuple[float, float], side: int, seen: int) -> slice:
    """The pixels of a `side` that are drawn on, when its `span` is resized to `seen` pixels."""
    start, end = span[0] * side, span[1] * side
    reach = _RESIZING_REACH * max((end - start) / seen, 1) + _BOX_ERROR * side
    return slice(max(floor(start - reach), 0), ceil(end + reach))


class ImageNeighborhood(MaskedNeighborhood):
    kind = "image"
    effort = Effort(coalitions=1024, lime_samples=1024, anchor_draws=16_000, beam=2)

    def __init__(
        self, model: Model, gallery: Gallery | None, picture: Pixels, labels: Ints, fill: Any
    ) -> None:
        parts, self.owners = region_parts(labels)
        super().__init__(model, parts)
        self.gallery, self.picture, self.labels = gallery, picture, labels
        self.fill = np.ascontiguousarray(fill_for(picture, self.owners, fill))
        self.settings = {"fill": fill if isinstance(fill, str) else "picture"}
        self._difference = (picture ^ self.fill).ravel()
        # Rows of pixels are long runs of one region, which expand far faster than a look-up.
        flat = self.owners.ravel()
        starts = np.flatnonzero(np.diff(flat, prepend=-1))
        self._run_owners, self._run_bytes = flat[starts], 3 * np.diff(starts, append=len(flat))
        if isinstance(fill, str) and fill in ("mean", "blur"):
            text = (
                "The mean fill keeps each region's colour, so a model that goes by colour seems "
                "not to use it. Compare with the grey fill."
                if fill == "mean"
                else "The blur fill keeps each region's colour, so a model that goes by colour "
                "seems not to use it. Compare with the grey fill."
            )
            self.notices += (Notice("fill-keeps-colour", text),)

    @property
    def rows_per_call(self) -> int:
        return min(super().rows_per_call, max(_BYTES_A_CALL // self.picture.nbytes, 1))

    def render(self, recipes: Recipes) -> Pixels:
        batch = np.empty((len(recipes), self.picture.size), dtype=np.uint8)
        for pixels, runs in zip(batch, recipes[:, self._run_owners] * np.uint8(255), strict=True):
            np.bitwise_and(np.repeat(runs, self._run_bytes), self._difference, out=pixels)
            pixels ^= self.fill.ravel()
        return batch.reshape(-1, *self.picture.shape)

    def fingerprints(self, masks: Mask) -> Sequence[Hashable]:
        """A random linear hash of the pixels, so that no picture need be rendered for it."""
        filled, by_region = self._hashes
        return [(self.picture.shape, each) for each in (masks @ by_region + filled).tolist()]

    @cached_property
    def _hashes(self) -> tuple[np.uint64, NDArray[np.uint64]]:
        """That of the fill, and what each region adds to it. All sums wrap around."""
        colours, mixers = np.array([1, 1 << 8, 1 << 16], np.uint32), _mixers(self.owners.size)
        filled, shown = (
            (each.reshape(-1, 3) @ colours) * mixers for each in (self.fill, self.picture)
        )
        by_region = np.zeros(len(self.parts), np.uint64)
        np.add.at(by_region, self.owners.ravel(), shown - filled)
        return filled.sum(), by_region

    def describe(self, recipe: Recipes) -> tuple[bool, ...]:
        return tuple(recipe.tolist())

    def game(self, background: object, seed: int) -> Game:
        return replace(super().game(background, seed), idle=self._idle)

    @cached_property
    def _idle(self) -> Mask:
        """Regions that equal their fill, or that the model crops away."""
        seen = self._seen()
        changed = self.owners[seen][(self.picture[seen] != self.fill[seen]).any(axis=2)]
        return np.bincount(changed, minlength=len(self.parts)) == 0

    def _seen(self) -> tuple[slice, ...]:
        """The rows and columns that reach the model."""
        size, model = self.owners.shape, self.model
        if model.crop_box and model.image_size:
            with suppress(XaiError):  # it does more than resize and crop
                left, top, right, bottom = model.crop_box(*size)
                spans = (top, bottom), (left, right)
                return tuple(map(_with_margin, spans, size, model.image_size))
        return slice(None), slice(None)

    def coverage(self, measure: str | None) -> Work[Coverage]:
        if measure in (None, "probabilistic"):
            return PROBABILISTIC
        one_of("coverage", measure, ("probabilistic", *MEASURES))
        if not self.gallery:
            raise XaiError("This coverage is counted on other pictures. Open a folder of them.")
        members = yield from self.gallery.with_similar(self.picture, self.owners, str(measure))
        return counted_coverage(MEASURES[str(measure)].title, list(members))
