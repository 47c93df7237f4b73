"""Small pictures of a photo's regions, which charts show in place of their numbers."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageFilter
from PySide6.QtGui import QImage

from xai_desktop.engine.arrays import Pixels

if TYPE_CHECKING:
    from xai_desktop.workspace.images.painting import Painting

_SIDE = 96  # sharp at 200 %, and on paper
_SURROUND = 1.15  # a thumbnail's side, in lengths of its region
_LEAST_SHARE = 0.12  # of the picture's shorter side, so that a speck is seen in its setting
_VEIL, _VEIL_COVER = (18, 20, 26), 0.62
_ROUNDING = 0.14  # of the side


class Thumbnails:
    """Each is made when a chart first draws it."""

    def __init__(self, painting: "Painting") -> None:
        self.painting = painting
        self._made: dict[int, QImage] = {}

    def __contains__(self, region: int | None) -> bool:
        return region in self.painting.regions.numbers

    def __getitem__(self, region: int) -> QImage:
        """The region in its own colours, within a square of its dimmed surroundings."""
        if region not in self._made:
            self._made[region] = qt_image(np.asarray(self._cut_out(region)))
        return self._made[region]

    @cached_property
    def _photo(self) -> Image.Image:
        return Image.fromarray(self.painting.shown)

    def _cut_out(self, region: int) -> Image.Image:
        labels, box = self.painting.regions.labels, self.painting.regions.boxes[region]
        longest = max(span.stop - span.start for span in box)
        side = round(max(_SURROUND * longest, _LEAST_SHARE * min(labels.shape)))
        top, left = (_start(span, side, room) for span, room in zip(box, labels.shape, strict=True))
        frame, size = (left, top, left + side, top + side), (_SIDE, _SIDE)
        photo = self._photo.crop(frame).resize(size, Image.Resampling.LANCZOS)
        inside = Image.fromarray(labels == region).crop(frame).convert("L")
        inside = inside.resize(size, Image.Resampling.BILINEAR).filter(ImageFilter.BoxBlur(0.7))
        dimmed = Image.blend(photo, Image.new("RGB", size, _VEIL), _VEIL_COVER)
        rim = inside.filter(ImageFilter.MaxFilter(3)).point(lambda level: level * 3 // 4)
        dimmed.paste("white", mask=rim)  # a dark region would be lost in the veil
        dimmed.paste(photo, mask=inside)
        dimmed.putalpha(_rounded_square())
        return dimmed


def qt_image(picture: Pixels) -> QImage:
    """With three channels, or with a fourth for opacity."""
    height, width, channels = picture.shape
    formats, data = QImage.Format, np.ascontiguousarray(picture).data
    given, kept = {
        3: (formats.Format_RGB888, formats.Format_RGB32),
        4: (formats.Format_RGBA8888, formats.Format_ARGB32_Premultiplied),
    }[channels]
    return QImage(data, width, height, channels * width, given).convertToFormat(kept)


def _start(span: slice, side: int, room: int) -> int:
    """Centred on the region, as far as the picture's edges allow."""
    if side > room:
        return (room - side) // 2
    return int(min(max((span.start + span.stop - side) // 2, 0), room - side))


def _rounded_square() -> Image.Image:
    radius = _ROUNDING * _SIDE
    beyond = np.maximum(np.abs(np.arange(_SIDE) + 0.5 - _SIDE / 2) - (_SIDE / 2 - radius), 0)
    cover = np.clip(radius + 0.5 - np.hypot(beyond[:, None], beyond), 0, 1)
    return Image.fromarray((255 * cover).astype(np.uint8))
