"""Bringing pictures of more than 8 bits a channel down to the 8 that models take."""

import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps, TiffImagePlugin

from xai_desktop.engine.results import Notice

_NO_DATA = 1e30  # maps mark their gaps with the largest number that there is
_DEEP_COLOUR = re.compile(r"(RGB[AX]?|LA);16([BLN])")


def is_deep(image: ImageFile.ImageFile) -> bool:
    """Ask before the picture is loaded."""
    return image.mode[0] in "IF" or any(map(_DEEP_COLOUR.fullmatch, _raw_modes(image)))


def to_eight_bits(image: ImageFile.ImageFile, path: Path) -> tuple[Image.Image, tuple[Notice, ...]]:
    """Upright. Levels that leave most of their format's range unused are spread over all of it."""
    tags = getattr(image, "tag_v2", {})
    wide = image.mode == "F" or 32 in tags.get(TiffImagePlugin.BITSPERSAMPLE, ())
    upright = ImageOps.exif_transpose(image)
    levels = np.asarray(upright)
    if levels.ndim == 3:  # Pillow has kept only the upper byte of each colour
        if levels[..., :3].max() >= 64:
            return upright, ()
        levels = levels[..., :3] * np.uint16(256) + _lower_bytes(path)
    elif image.mode == "I" and wide and tags.get(TiffImagePlugin.SAMPLEFORMAT, (1,))[0] == 1:
        levels = levels.view(np.uint32)  # Pillow reads these as signed
    known = np.abs(levels) < np.float32(_NO_DATA)
    black, white = _range(levels[known], wide)
    scaled = (np.where(known, levels, np.float64(black)) - black) * (255 / (white - black))
    picture = Image.fromarray(scaled.round().astype(np.uint8))
    if "A" in upright.getbands():
        picture.putalpha(upright.getchannel("A"))
    if (black, white) == (0, 65535) and not wide:
        return picture, ()
    return picture, (
        Notice(
            "picture-scaled",
            "“{name}” has more than 8 bits a channel, and is scaled so that {black:number} is "
            "black and {white:number} is white. If the model's training pictures were scaled "
            "another way, save an 8-bit copy that is scaled as they were.",
            name=path.name,
            black=black,
            white=white,
        ),
    )


def _range(levels: np.ndarray, wide: bool) -> tuple[float, float]:
    """The levels that become black and white."""
    low, high = (float(levels.min()), float(levels.max())) if levels.size else (0.0, 0.0)
    usual = (1, 255) if wide else (65535,)
    if low >= 0 and (white := next((top for top in usual if top / 4 < high <= top), None)):
        return 0, white
    if low >= 0 and not wide and not (levels.astype(np.uint16) % 257).any():
        return 0, 65535  # a dark picture that had 8 bits before it was saved
    return (low, high) if low < high else (min(low, 0), max(high, 1))


def _lower_bytes(path: Path) -> np.ndarray | int:
    """Decoding with the byte order turned round gives those that Pillow otherwise drops."""
    with Image.open(path, formats=("PNG", "TIFF")) as image:
        if (mode := _raw_modes(image)[0]).startswith("LA"):  # it has no decoder the other way round
            return 0
        other = mode[:-1] + ("L" if mode.endswith("B") else "B")
        image.tile = [
            tile._replace(args=(other, *tile.args[1:]) if isinstance(tile.args, tuple) else other)
            for tile in image.tile
        ]
        return np.asarray(ImageOps.exif_transpose(image))[..., :3]


def _raw_modes(image: ImageFile.ImageFile) -> list[str]:
    return [str(tile.args[0] if isinstance(tile.args, tuple) else tile.args) for tile in image.tile]
