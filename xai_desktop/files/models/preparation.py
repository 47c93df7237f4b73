"""How a picture becomes a network's input, for models that do not do that themselves."""

import json
import math
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from xai_desktop.engine.arrays import Pixels
from xai_desktop.errors import XaiError
from xai_desktop.files.models.consent import file_hash
from xai_desktop.messages import Message, Phrase
from xai_desktop.paths import user_folder

LARGEST_SIDE = 2048
CHOICES = {
    "layout": ("channels first", "channels last"),
    "colours": ("RGB", "BGR", "grey"),
    "smoothing": ("bilinear", "bicubic", "lanczos", "nearest"),
}
NORMALISATIONS: dict[str, dict[str, Any]] = {
    "0 to 1": {"scale": 1 / 255, "mean": (0, 0, 0), "std": (1, 1, 1)},
    "0 to 255": {"scale": 1, "mean": (0, 0, 0), "std": (1, 1, 1)},
    "−1 to 1": {"scale": 1 / 255, "mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)},
    "ImageNet": {"scale": 1 / 255, "mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)},
    "Caffe": {"scale": 1, "mean": (123.68, 116.779, 103.939), "std": (1, 1, 1)},
}
_RANGES = {"0 to 1": Phrase("0 to 1"), "0 to 255": Phrase("0 to 255"), "−1 to 1": Phrase("−1 to 1")}


def normalisation_words(name: str) -> Message | str:
    return _RANGES.get(name, name)


@dataclass(frozen=True, kw_only=True)
class ImagePreparation:
    """The network is given (pixel × scale − mean) / std, with pixels from 0 to 255."""

    layout: str = "channels first"
    height: int = 224
    width: int = 224
    colours: str = "RGB"
    crop: float | None = None  # the share of the shorter side that is kept; None stretches it all
    squash: bool = False  # stretches the picture before the crop, which keeps a share of each side
    # Of a crop that cannot be centred on whole pixels: transformers rounds down, and timm does not.
    rounding: Literal["down", "nearest"] = "down"
    smoothing: str = "bilinear"
    scale: float = 1 / 255
    mean: tuple[float, ...] = (0, 0, 0)  # red, green, blue, whatever `colours` is; grey takes red
    std: tuple[float, ...] = (1, 1, 1)
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise XaiError(
                    "An image's {name} must be one of: {choices}.",
                    name=name,
                    choices=", ".join(choices),
                )
        if not all(1 <= side <= LARGEST_SIDE for side in (self.height, self.width)):
            raise XaiError(
                "An image model's sides must be from 1 to {largest_side} pixels.",
                largest_side=LARGEST_SIDE,
            )
        if self.crop is not None and not 0.1 <= self.crop <= 1:
            raise XaiError("The centre crop must keep from 10 % to 100 % of the image.")
        finite = all(map(math.isfinite, (self.scale, *self.mean, *self.std)))
        if not (finite and len(self.mean) == len(self.std) == 3 and min(self.scale, *self.std) > 0):
            raise XaiError("Give three means, and a scale and three spreads above zero.")

    def preview(self, image: Pixels) -> Pixels:
        """What the model sees of an image: its size and crop, in true colours or grey."""
        picture = Image.fromarray(image)
        smoothing = Image.Resampling[self.smoothing.upper()]
        zoomed, (left, top) = self._placed(*picture.size)
        if max(zoomed) <= 2 * LARGEST_SIDE:
            kept = (left, top, left + self.width, top + self.height)
            picture = picture.resize(zoomed, smoothing).crop(kept)
        else:  # this rounds a little differently, but spares the memory of a long, thin picture
            box = np.multiply(self.box(picture.height, picture.width), picture.size * 2)
            picture = picture.resize((self.width, self.height), smoothing, tuple(box))
        return np.asarray(
            picture.convert("L").convert("RGB") if self.colours == "grey" else picture
        )

    def box(self, height: int, width: int) -> tuple[float, float, float, float]:
        """What is kept of a picture of that size: left, top, right and bottom, from 0 to 1."""
        (across, down), (left, top) = self._placed(width, height)
        return left / across, top / down, (left + self.width) / across, (top + self.height) / down

    def _placed(self, *size: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """The width and height that a picture is resized to, and the corner of the crop in that."""
        wanted, nearest = np.array([self.width, self.height]), self.rounding == "nearest"
        zoomed = np.floor(wanted / (self.crop or 1) + 1e-6)
        if self.crop is not None and not self.squash:
            exact = (zoomed / size).max() * np.array(size)
            oblong = self.width != self.height
            zoomed = exact.round() if nearest and oblong else np.floor(exact + 1e-6)
        left, top = (np.round if nearest else np.floor)((zoomed - wanted) / 2)
        return (int(zoomed[0]), int(zoomed[1])), (int(left), int(top))

    def tensor(self, images: Pixels) -> NDArray[np.float32]:
        values = np.stack([self.preview(image) for image in images]).astype(np.float32)
        values *= self.scale
        values -= np.array(self.mean, np.float32)
        values /= np.array(self.std, np.float32)
        channels = {"RGB": slice(None), "BGR": slice(None, None, -1), "grey": slice(1)}
        values = values[..., channels[self.colours]]
        first = self.layout == "channels first"
        return np.ascontiguousarray(values.transpose(0, 3, 1, 2) if first else values)


def remember_preparation(path: str | os.PathLike[str], preparation: ImagePreparation) -> None:
    """Use this preparation whenever the same model file is opened."""
    record = _record(path)
    record.parent.mkdir(exist_ok=True)
    record.write_text(json.dumps(asdict(preparation)))


def remembered_preparation(path: Path) -> ImagePreparation | None:
    try:
        stored = _record(path).read_bytes()
        from pydantic import TypeAdapter  # most models have no record, and need not wait for it

        return TypeAdapter(ImagePreparation).validate_json(stored)
    except (OSError, ValueError):
        return None


def _record(path: str | os.PathLike[str]) -> Path:
    return user_folder() / "image-preparations" / f"{file_hash(path)}.json"
