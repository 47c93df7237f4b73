"""A picture beside its heat map, and a grid of such pairs that fills the room."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.data.pictures import resized_labels
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.engine.overview.heat import WHOLE
from xai_desktop.ui.charts.canvas import Canvas
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.theme import Palette

PADDING = 6
LINE = 16
_GAP, _SEAM = 6, 3
_LARGEST = 260  # side of a picture; thumbnails blur beyond it
_LEAST_CAPTION = 220
_VEIL, _COVER = 0.45, 0.9


def cells(area: QRectF, count: int, lines: int, shape: float = 1.0) -> Iterator[QRectF]:
    """For pairs of pictures, `shape` times as high as wide, with `lines` of text below."""
    across, down = 2 * PADDING + _SEAM, 2 * PADDING + lines * LINE

    def room(columns: int) -> tuple[float, float]:
        wide = (area.width() + _GAP) / columns - _GAP
        high = (area.height() + _GAP) / ceil(count / columns) - _GAP
        return (wide - across) / 2, high - down

    def side(columns: int) -> float:
        return min(room(columns)[0], room(columns)[1] / shape, _LARGEST)

    if not count:
        return
    columns = max(range(count, 0, -1), key=side)
    wide = 2 * min(room(columns)[0], max(side(columns), _LEAST_CAPTION / 2)) + across
    high = max(side(columns), 0) * shape + down
    for at in range(count):
        left, top = at % columns * (wide + _GAP), at // columns * (high + _GAP)
        yield QRectF(area.left() + left, area.top() + top, wide, high)


def usual_shape(pictures: list[Pixels]) -> float:
    shapes = [each.shape[0] / each.shape[1] for each in pictures]
    return float(np.clip(np.median(shapes or [1.0]), 0.5, 1.3))


def draw_pair(
    canvas: Canvas, cell: QRectF, lines: int, picture: Pixels, heat: QImage | None
) -> tuple[QRectF, QRectF]:
    """Gives where the heat map lies, and the room for the text."""
    inner = cell.adjusted(PADDING, PADDING, -PADDING, -PADDING - lines * LINE)
    half = QSizeF(max(inner.width() - _SEAM, 2) / 2, max(inner.height(), 1))
    size = QSizeF(picture.shape[1], picture.shape[0]).scaled(
        half, Qt.AspectRatioMode.KeepAspectRatio
    )
    first = QRectF(inner.topLeft(), size).translated(0, (half.height() - size.height()) / 2)
    second = first.translated(size.width() + _SEAM, 0)
    canvas.picture(first, qt_image(picture))
    if heat is None:
        canvas.box(second, canvas.colours.border)
    else:
        canvas.picture(second, heat)
    return second, QRectF(inner.left(), inner.bottom() + 3, inner.width(), lines * LINE)


def heat_image(picture: Pixels, levels: Floats, colours: Palette, smooth: bool) -> QImage:
    """`levels` run from 0 to 1. The picture loses its own colours, which could pass for heat."""
    size = picture.shape[0], picture.shape[1]
    if smooth:
        cover = Heat.of(levels, WHOLE).spread(size)
        cover *= levels.max() / (cover.max() or 1)
    else:
        cover = levels.ravel()[resized_labels(np.arange(levels.size).reshape(levels.shape), size)]
    paper, orange = (
        np.array(QColor(each).getRgb())[:3] for each in (colours.surface, colours.toward)
    )
    grey = picture.mean(axis=2, keepdims=True) * (1 - _VEIL) + _VEIL * paper
    return qt_image((grey + _COVER * cover[..., None] * (orange - grey)).astype(np.uint8))
