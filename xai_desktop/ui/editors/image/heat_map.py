"""An overlay as plain pixels, for the screen or for a file. No Qt, so that a worker can make it."""

import io
import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, PngImagePlugin

from xai_desktop.engine.arrays import Floats, Ints, Pixels
from xai_desktop.engine.data.pictures import Size, resized
from xai_desktop.errors import XaiError
from xai_desktop.files.export import HEAT_MAP_SUFFIXES
from xai_desktop.messages import tr
from xai_desktop.ui.editors.image.overlay import DARK_LINE, LIGHT_LINE, RULE_LINE, Overlay
from xai_desktop.ui.theme import LIGHT, Palette
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.workspace.images.painting import Painting

_HATCHES, _LINES = 90, 300  # to a picture's longer side
_NARROWEST_HATCH = 5


def filters() -> dict[str, str]:
    return save_filters((tr("PNG picture"), ".png"), (tr("JPEG picture"), ".jpg"))


def gradient_layer(overlay: Overlay, size: Size, colours: Palette) -> Pixels:
    """The map of Grad-CAM or Integrated Gradients, with a fourth channel for opacity."""
    assert overlay.map is not None
    amounts = overlay.map.spread(size)
    return _bytes(overlay.tints(amounts / (np.abs(amounts).max() or 1), colours))


def heat_map(overlay: Overlay, painting: Painting, photo: Pixels) -> Image.Image:
    """`photo` under the overlay, pixel for pixel. The painting is of a smaller copy of it."""
    picture, labels = Image.fromarray(photo), painting.regions.labels
    if painting.hidden:
        filling = Image.fromarray(resized(painting.filling, photo.shape[:2]))
        picture.paste(filling, mask=_enlarged(255 * np.isin(labels, [*painting.hidden]), picture))
    if overlay.greyness:
        picture = Image.blend(picture, picture.convert("L").convert("RGB"), overlay.greyness)
    layer = _layer(overlay, painting)
    layer[..., 3] = layer[..., 3] * overlay.opacity
    tint = _enlarged(layer, picture)
    picture.paste(tint, mask=tint)
    if overlay.unsure:
        _hatch(picture, _enlarged(160 * np.isin(labels, np.array(overlay.unsure)), picture))
    if overlay.map and overlay.map.seen < 1:  # what the model never saw is not merely cold
        frame = np.clip(overlay.map.box, 0, 1) * (picture.size * 2)
        ImageDraw.Draw(picture).rectangle(frame.tolist(), None, LIGHT_LINE, _thickness(picture))
    if overlay.method == "anchor":
        _outline(picture, painting, overlay.ruled)
    return picture


def heat_map_file(
    overlay: Overlay, painting: Painting, photo: Pixels, path: str | os.PathLike[str]
) -> bytes:
    """In the format that the name of `path` says. The legend goes into the file's description."""
    suffix, file = Path(path).suffix.lower(), io.BytesIO()
    if suffix not in HEAT_MAP_SUFFIXES:
        raise XaiError(
            "A heat map cannot be saved as “{name}”. End the name in .png or .jpg.",
            name=Path(path).name,
        )
    picture = heat_map(overlay, painting, photo)
    if suffix == ".png":
        notes = PngImagePlugin.PngInfo()
        notes.add_itxt("Description", overlay.description)
        picture.save(file, "PNG", pnginfo=notes, compress_level=3)
    else:
        picture.save(file, "JPEG", quality=92, comment=overlay.description.encode())
    return file.getvalue()


def _layer(overlay: Overlay, painting: Painting) -> Pixels:
    labels = painting.regions.labels
    if overlay.map:
        return gradient_layer(overlay, (labels.shape[0], labels.shape[1]), LIGHT)
    tints = np.zeros((labels.max() + 1, 4))
    if overlay.method == "anchor" and overlay.anchor:
        unlit = list(set(painting.regions.numbers) - overlay.ruled)
        tints[unlit] = np.divide(ImageColor.getcolor(DARK_LINE, "RGBA"), 255)
    elif overlay.heat and overlay.strongest:
        shown = set(painting.regions.numbers) - set(painting.hidden)
        for part in overlay.heat.parts:
            if part.segment in shown:  # an altered file may name any
                tints[part.segment] = overlay.tints(part.weight / overlay.strongest, LIGHT)
    return _bytes(tints)[labels]


def _bytes(shares: Floats) -> Pixels:
    return np.round(255 * shares).astype(np.uint8)


def _enlarged(layer: Pixels | Ints, picture: Image.Image) -> Image.Image:
    small = Image.fromarray(layer.astype(np.uint8))
    if picture.width > 2 * small.width:  # its pixels would show as steps
        small = small.filter(ImageFilter.GaussianBlur(0.6))
    return small.resize(picture.size, Image.Resampling.BILINEAR)


def _hatch(picture: Image.Image, area: Image.Image) -> None:
    step, lines = max(max(picture.size) // _HATCHES, _NARROWEST_HATCH), Image.new("L", picture.size)
    pen = ImageDraw.Draw(lines)
    for x in range(0, sum(picture.size), step):
        pen.line([(x, 0), (x - picture.height, picture.height)], 255, max(step // 7, 1))
    picture.paste("white", mask=Image.composite(area, lines, lines))


def _outline(picture: Image.Image, painting: Painting, numbers: set[int | None]) -> None:
    scale, pen = np.divide(picture.size, painting.picture.shape[1::-1]), ImageDraw.Draw(picture)
    for number, lines in painting.regions.outlines().items():
        for line in lines if number in numbers else ():
            points = (line * scale).ravel().tolist()
            pen.line(points, RULE_LINE, _thickness(picture), "curve")


def _thickness(picture: Image.Image) -> int:
    return max(max(picture.size) // _LINES, 1)
