"""The straight way from a baseline to a picture or a text, and the slopes along it by part."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.gradients.heat import region_sums, regridded
from xai_desktop.engine.neighborhoods.image import ImageNeighborhood
from xai_desktop.engine.neighborhoods.text import TextNeighborhood
from xai_desktop.engine.results import Notice

_MOST_CELLS = 56  # along a side of the heat map


class PartSlopes(NamedTuple):
    parts: Floats
    cells: Floats  # of a picture's heat map


class PicturePath:
    def __init__(self, around: ImageNeighborhood) -> None:
        self.ends, self._owners = (around.picture, around.fill), around.owners

    def by_part(self, slopes: Floats, answer: Mapping[str, Any]) -> PartSlopes:
        pixels = regridded(slopes, answer["box"], self._owners.shape)
        cells = regridded(slopes, (0, 0, 1, 1), np.minimum(slopes.shape, _MOST_CELLS).tolist())
        return PartSlopes(region_sums(pixels, self._owners), cells)

    def notices(self, answer: Mapping[str, Any]) -> tuple[Notice, ...]:
        return ()


class TextPath:
    """Tokens outside all parts stay as they are, as they do when parts are hidden."""

    def __init__(self, around: TextNeighborhood) -> None:
        places = [(*span, at) for at, part in enumerate(around.parts) for span in part.spans]
        self._spans, self._owners = np.split(np.array(places), [2], axis=1)
        self.ends = around.text, self._spans

    def by_part(self, slopes: Floats, answer: Mapping[str, Any]) -> PartSlopes:
        """A token that lies across parts is shared out by its characters."""
        shared = self._overlaps(answer)
        by_span = slopes / np.maximum(shared.sum(axis=1), 1) @ shared
        return PartSlopes(region_sums(by_span, self._owners), np.empty(0))

    def notices(self, answer: Mapping[str, Any]) -> tuple[Notice, ...]:
        read = self._owners[self._overlaps(answer).any(axis=0)]
        if not (unread := len(np.setdiff1d(self._owners, read))):
            return ()
        words = (
            "The network does not read {count:,} part of this text, which therefore weighs 0.",
            "The network does not read {count:,} parts of this text, which therefore weigh 0.",
        )
        return (Notice("parts-unread", words, count=unread),)

    def _overlaps(self, answer: Mapping[str, Any]) -> Floats:
        """Tokens × spans: the characters that they have in common."""
        tokens, spans = answer["offsets"][:, None], self._spans
        ends, starts = np.minimum(tokens, spans)[..., 1], np.maximum(tokens, spans)[..., 0]
        return np.maximum(ends - starts, 0)
