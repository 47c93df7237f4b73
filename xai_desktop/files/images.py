"""Pictures as a viewer shows them: upright, in 8-bit colour, on white."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image, ImageOps, UnidentifiedImageError

from xai_desktop.engine.arrays import Pixels
from xai_desktop.engine.data.pictures import resized
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.image_depth import is_deep, to_eight_bits

MOST_PIXELS = 80_000_000
MOST_PICTURES = 200_000
# Named, because Pillow hands some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "AVIF", "PPM")
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp"),
    *(".gif", ".webp", ".avif", ".ppm", ".pgm"),
)


class Picture(NamedTuple):
    pixels: Pixels
    notices: tuple[Notice, ...] = ()


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """The picture in a file, turned upright.

    Levels of more than 8 bits that leave most of their format's range unused, such as 12-bit data
    in a 16-bit PNG, are scaled from their lowest to their highest.

    Parameters
    ----------
    path : str or path
        Where the file is.

    Returns
    -------
    ndarray of uint8
        Height × width × 3, in pixels: red, green and blue, each from 0 to 255.

    Raises
    ------
    XaiError
        If the file is not a picture that can be read.

    Examples
    --------
    >>> from PIL import Image
    >>> Image.new("L", (4, 2)).save("black.png")
    >>> read_image("black.png").shape
    (2, 4, 3)
    """
    return read_picture(path).pixels


def read_picture(path: str | os.PathLike[str]) -> Picture:
    """As `read_image`, with what the user should know of how it was read."""
    image, notices = _open(given_path(path, "a picture file"))
    return Picture(np.array(image), notices)


def read_resized(path: str | os.PathLike[str], size: tuple[int, int]) -> Pixels:
    """The picture at `size` (height, width). Large JPEGs are decoded small, which is quicker."""
    return resized(np.asarray(_open(Path(path), 2 * max(size))[0]), size)


def list_images(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """A `path` for each picture, and its `class` if all are sorted into two or more subfolders."""
    root = Path(folder)
    if not root.is_dir():
        raise XaiError("There is no folder “{folder}”. Check its name.", folder=folder)
    paths: list[Path] = []
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        shown = (name for name in sorted(names) if not name.startswith("."))
        paths += [Path(parent, name) for name in shown if name.lower().endswith(IMAGE_SUFFIXES)]
        if len(paths) > MOST_PICTURES:
            raise XaiError(
                "“{name}” holds more than {most_pictures:,} pictures. Open a smaller folder.",
                name=root.name,
                most_pictures=MOST_PICTURES,
            )
    if not paths:
        raise XaiError(
            "“{name}” holds no pictures. Open a folder of JPEG or PNG files.", name=root.name
        )
    table = pd.DataFrame({"path": [str(path) for path in paths]}, dtype=object)
    places = [path.relative_to(root).parts for path in paths]
    classes = [parts[0] if len(parts) > 1 else None for parts in places]
    if len(set(classes) - {None}) > 1:
        table["class"] = classes
    return table


def _open(path: Path, enough: int | None = None) -> tuple[Image.Image, tuple[Notice, ...]]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            if enough:
                image.draft(None, (enough, enough))
            if not is_deep(image):
                return _in_colour(ImageOps.exif_transpose(image)), ()
            shallow, notices = to_eight_bits(image, path)
            return _in_colour(shallow), notices
    except Image.DecompressionBombError as error:
        raise XaiError(
            "“{name}” has more than {most_pixels} megapixels. Save a smaller copy.",
            name=path.name,
            most_pixels=MOST_PIXELS // 10**6,
        ) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise unreadable(path, error) from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        if isinstance(error, UnidentifiedImageError) and path.suffix.lower() in (".tif", ".tiff"):
            raise XaiError(
                "“{name}” is damaged, or is a kind of TIFF that cannot be read, such as colour of "
                "32 bits a channel. Save it again as JPEG or PNG.",
                name=path.name,
            ) from error
        raise XaiError(
            "“{name}” is damaged, or is not a JPEG, PNG, TIFF, BMP, GIF, WebP or AVIF picture. "
            "Save it again as JPEG or PNG.",
            name=path.name,
        ) from error


def _in_colour(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
