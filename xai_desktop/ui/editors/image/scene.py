"""Drawing a painting and its overlay. Regions are shapes, so they stay sharp at any zoom."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen, QTransform
from scipy import ndimage

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.data.pictures import at_most
from xai_desktop.engine.gradients.heat import Heat
from xai_desktop.ui.charts.labels import direction
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.editors.image.heat_map import gradient_layer
from xai_desktop.ui.editors.image.overlay import (
    DARK_LINE,
    LIGHT_LINE,
    MARK_LINE,
    RULE_LINE,
    Overlay,
)
from xai_desktop.ui.theme import Palette, font, theme, translucent
from xai_desktop.workspace.images.painting import Painting

Numbers = Iterable[int | None]

_TAGS = 3  # how many of the strongest regions show their weight
_MAP_PIXELS = 40_000  # a map of gradients is smooth, so it needs no more
_POINTS_ACROSS = 320  # an outline needs no more points than this along the picture's side


class PictureScene:
    """Shapes are in the pixels of the working picture; `view` takes them to the screen."""

    def __init__(self, overlay: Overlay) -> None:
        self.overlay = overlay
        self.painting: Painting | None = None
        self.view = QTransform()
        self._source: Pixels | None = None
        self._image = self._fitted = self._grey = QImage()
        self._filling: tuple[Pixels | None, QBrush] = None, QBrush()
        self._map: tuple[Heat | None, Palette | None, QImage] = None, None, QImage()
        self._shapes: dict[int | None, QPainterPath] = {}
        self._middles: dict[int, QPointF] = {}

    def show(self, painting: Painting, sharp: Pixels | None) -> None:
        """`sharp` is a larger copy of the picture; once given, it is kept with that picture."""
        old, self.painting = self.painting, painting
        if sharp is None and old and old.picture is painting.picture:
            sharp = self._source
        sharp = painting.picture if sharp is None else sharp
        if sharp is not self._source:
            self._source, self._image, self._fitted = sharp, qt_image(sharp), QImage()
            self._grey = QImage()
        if not old or old.regions is not painting.regions:
            step = max(painting.picture.shape) // _POINTS_ACROSS + 1
            outlines = painting.regions.outlines().items()
            self._shapes = {number: _shape(lines, step) for number, lines in outlines}
            self._middles = {}

    @property
    def bounds(self) -> QRectF:
        height, width = self.painting.picture.shape[:2] if self.painting else (1, 1)
        return QRectF(0, 0, width, height)

    def middle(self, number: int) -> QPointF:
        """The point deepest inside a region."""
        assert self.painting is not None
        if number not in self._middles:
            rows, columns = box = self.painting.regions.boxes[number]
            inside = np.pad(self.painting.regions.labels[box] == number, 1)
            depth = ndimage.distance_transform_cdt(inside, "taxicab")
            y, x = map(int, np.unravel_index(depth.argmax(), depth.shape))
            self._middles[number] = QPointF(columns.start + x - 0.5, rows.start + y - 0.5)
        return self._middles[number]

    def draw(self, painter: QPainter, stale: bool) -> None:
        painting, overlay = self.painting, self.overlay
        assert painting is not None
        self._draw_picture(painter)
        if painting.hidden:
            self._draw_hidden(painter, painting)
        painter.setOpacity(overlay.opacity * (0.5 if stale else 1))
        self._draw_heat(painter, painting)
        if overlay.method == "anchor" and overlay.anchor:
            unlit = set(painting.regions.numbers) - overlay.ruled - (painting.held or set())
            self.fill(painter, unlit - overlay.tried, QColor(DARK_LINE))
            self.fill(painter, overlay.tried, translucent(DARK_LINE, 0.5))
        painter.setOpacity(1)
        painter.setPen(QPen(translucent(LIGHT_LINE, 0.1 if overlay.map else 0.3), 0))
        for shape in self._shapes.values():
            painter.drawPath(self.view.map(shape))
        self.outline(painter, painting.hidden, LIGHT_LINE, 1, dashed=True)
        self.fill(painter, painting.held or (), translucent(RULE_LINE, 0.22))
        self.outline(painter, overlay.tried, MARK_LINE, 1.5, dashed=True)
        self.outline(painter, overlay.ruled if painting.held is None else painting.held, RULE_LINE)
        if overlay.opacity and not stale:
            self._draw_tags(painter)

    def fill(self, painter: QPainter, numbers: Numbers, colour: QColor | QBrush) -> None:
        for shape in self._on_screen(numbers):
            painter.fillPath(shape, colour)

    def outline(
        self,
        painter: QPainter,
        numbers: Numbers,
        colour: str,
        width: float = 2,
        dashed: bool = False,
    ) -> None:
        """On a dark rim, so that it shows on any picture."""
        rim = QPen(translucent(DARK_LINE, 0.45), width if dashed else width + 2)
        line = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else rim.style())
        shapes = self._on_screen(numbers)
        for pen in (rim, line):
            for shape in shapes:
                painter.strokePath(shape, pen)

    def _on_screen(self, numbers: Numbers) -> list[QPainterPath]:
        return [self.view.map(self._shapes[each]) for each in numbers if each in self._shapes]

    def _draw_picture(self, painter: QPainter) -> None:
        frame, image = self.view.mapRect(self.bounds), self._image
        across = round(frame.width() * painter.device().devicePixelRatioF())
        if 0 < 2 * across < image.width():  # a painter would shrink it by skipping pixels
            if not across <= self._fitted.width() <= 2 * across:
                smooth = Qt.TransformationMode.SmoothTransformation
                self._fitted = image.scaledToWidth(across * 3 // 2, smooth)
            image = self._fitted
        greyness = self.overlay.greyness
        if greyness < 1:
            painter.drawImage(frame, image)
        if greyness:
            if self._grey.size() != image.size():
                formats = QImage.Format
                grey = image.convertToFormat(formats.Format_Grayscale8)
                self._grey = grey.convertToFormat(formats.Format_RGB32)
            painter.setOpacity(greyness)
            painter.drawImage(frame, self._grey)
            painter.setOpacity(1)

    def _draw_hidden(self, painter: QPainter, painting: Painting) -> None:
        if self._filling[0] is not painting.filling:
            self._filling = painting.filling, QBrush(qt_image(painting.filling))
        brush = self._filling[1]
        brush.setTransform(self.view)
        for shape in self._on_screen(painting.hidden):
            painter.fillPath(shape, brush)

    def _draw_heat(self, painter: QPainter, painting: Painting) -> None:
        heat, most = self.overlay.heat, self.overlay.strongest
        colours = theme().palette
        if heat and most:
            weights = {part.segment: part.weight for part in heat.parts}
            if self.overlay.map:
                self._draw_map(painter, self.overlay.map, painting)
            for number in (
                () if self.overlay.map else set(painting.regions.numbers) - painting.hidden
            ):
                tint = self.overlay.tints(weights.get(number, 0.0) / most, colours)
                self.fill(painter, [number], QColor.fromRgbF(*tint))
            hatch = QBrush(QColor(colours.surface), Qt.BrushStyle.BDiagPattern)
            self.fill(painter, self.overlay.unsure, hatch)

    def _draw_map(self, painter: QPainter, heat: Heat, painting: Painting) -> None:
        frame, colours = self.view.mapRect(self.bounds), theme().palette
        if self._map[0] is not heat or self._map[1] is not colours:
            size = at_most(painting.picture.shape, _MAP_PIXELS)
            self._map = heat, colours, qt_image(gradient_layer(self.overlay, size, colours))
        painter.drawImage(frame, self._map[2])
        if heat.seen < 1:
            scale = QTransform(frame.width(), 0, 0, frame.height(), frame.left(), frame.top())
            seen = scale.mapRect(QRectF(QPointF(*heat.box[:2]), QPointF(*heat.box[2:])))
            for pen in (QPen(QColor(DARK_LINE)), QPen(QColor(LIGHT_LINE), 1, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawRect(seen.intersected(frame))

    def _draw_tags(self, painter: QPainter) -> None:
        colours, frame = theme().palette, self.view.mapRect(self.bounds).adjusted(2, 2, -2, -2)
        painter.setFont(font("label"))
        taken: list[QRectF] = []
        for part in self.overlay.notable[:_TAGS]:
            number = part.segment
            if number is None or number in self.overlay.unsure or number not in self._shapes:
                continue
            text = self.overlay.amounts.weight(part.weight)
            tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 10, 16)
            tag.moveCenter(self.view.map(self.middle(number)))
            # Over the picture's edge, a tag would lose its sign or its last digit.
            tag.moveLeft(max(min(tag.left(), frame.right() - tag.width()), frame.left()))
            tag.moveTop(max(min(tag.top(), frame.bottom() - tag.height()), frame.top()))
            if not any(map(tag.intersects, taken)):
                taken.append(tag)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(translucent(colours.surface, 0.92))
                painter.drawRoundedRect(tag, 8, 8)
                painter.setPen(QColor(colours.ink(direction(part.weight))))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
        painter.setBrush(Qt.BrushStyle.NoBrush)


def _shape(lines: list[Floats], step: int) -> QPainterPath:
    shape = QPainterPath()
    for line in lines:
        # Corners of the picture are kept, whichever points the step skips.
        turns = np.abs(np.diff(line, 2, axis=0, prepend=line[:1], append=line[-1:])).sum(1) > 0.9
        points = line[turns | (np.arange(len(line)) % step == 0)]
        shape.addPolygon(pg.functions.arrayToQPolygonF(points[:, 0], points[:, 1]))
        shape.closeSubpath()
    return shape
