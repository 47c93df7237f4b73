"""Charts of one point a row: hover, click, zoom, pan and lasso, for 100,000 points."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip
from skimage.measure import points_in_poly

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.messages import tr
from xai_desktop.ui.charts.axes import Scale
from xai_desktop.ui.charts.canvas import Canvas
from xai_desktop.ui.charts.drawing import Axis, draw_frame
from xai_desktop.ui.overview.charts.base import OverviewChart
from xai_desktop.ui.overview.charts.shades import CROSS
from xai_desktop.ui.theme import Palette, icon, translucent
from xai_desktop.ui.widgets import tooltip

_REACH = 6  # pixels from the pointer to a point that it means
_CLOSEST_ZOOM = 1e-3
_EXPORT_DENSITY = 3
_RIM_OPACITY = 0.45


class PointChart(OverviewChart):
    """A subclass calls `draw_frame` and `draw_points`, and writes `describe`."""

    lassoed = Signal(object)  # the positions of the rows inside
    zooms_up: ClassVar[bool] = True
    drag_lassos: ClassVar[bool] = False  # else dragging pans, and Shift makes it a lasso

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        self._window = np.array([[0.0, 1.0], [0.0, 1.0]])  # the shares in view, across and up
        self._frame = QRectF()
        self._shown = self._rows = np.empty(0, np.intp)
        self._pixels = np.empty((2, 0))
        self._trail: list[QPointF] = []
        self._lassoing = False
        super().__init__(result, palette)
        self._ring = self.scene().addEllipse(QRectF(-5, -5, 10, 10))
        self._loop = self.scene().addPolygon(QPolygonF())
        self._ring.hide()
        self.setAccessibleDescription(tr("Plus and minus zoom, Home shows everything."))

    def describe(self, point: int) -> str:
        raise NotImplementedError

    def zoomed(self, axis: Axis, up: bool = False) -> Axis:
        start, end = (0, 1) if self.exporting else self._window[int(up)]
        length = axis.high - axis.low
        return axis._replace(low=axis.low + start * length, high=axis.low + end * length)

    def draw_frame(
        self, canvas: Canvas, area: QRectF, across: Axis, up: Axis
    ) -> tuple[Scale, Scale]:
        return draw_frame(canvas, area, self.zoomed(across), self.zoomed(up, up=True))

    def reset_view(self) -> None:
        self._window[:] = 0, 1
        self.redraw()

    def draw_points(
        self,
        canvas: Canvas,
        scales: tuple[Any, Any],  # each a `Scale`, which maps arrays too
        places: tuple[Floats, Floats],
        shades: Ints,
        colours: Sequence[str],
        rows: Ints,
    ) -> None:
        """Stamped into one picture, which costs nothing to paint again on hover."""
        (x, y), density = scales, _EXPORT_DENSITY if self.exporting else self.devicePixelRatioF()
        frame = QRectF(QPointF(round(x.start), round(y.end)), QPointF(round(x.end), round(y.start)))
        across, up = x(places[0]), y(places[1])
        inside = (across >= frame.left()) & (across < frame.right())
        shown = np.flatnonzero(inside & (up >= frame.top()) & (up < frame.bottom()))
        self._frame, self._shown, self._rows = frame, shown, rows
        self._pixels = np.stack([across[shown], up[shown]]).astype(np.float32)
        if not len(shown):
            return
        radius = float(np.interp(np.log10(len(shown)), [2, 3.4, 5], [3.2, 2.0, 1.0]))
        corner = np.array([[frame.left()], [frame.top()]], dtype=np.float32)
        size = int(frame.width() * density) + 1, int(frame.height() * density) + 1
        spots = ((self._pixels - corner) * density).astype(np.intp)
        inks = [*colours, canvas.colours.faint]
        image, pad = _stamped(size, spots, shades[shown], inks, round(radius * density, 1))
        origin = frame.topLeft() - QPointF(pad, pad) / density
        canvas.picture(QRectF(origin, image.size().toSizeF() / density), image)

    def point_at(self, place: QPointF) -> int | None:
        if self.result is None or not len(self._shown):
            return None
        gaps = (self._pixels[0] - place.x()) ** 2 + (self._pixels[1] - place.y()) ** 2
        nearest = int(gaps.argmin())
        if gaps[nearest] > _REACH**2:
            return None
        self._ring.setPos(*self._pixels[:, nearest].tolist())
        return int(self._shown[nearest])

    def clear(self) -> None:
        self._window[:] = 0, 1
        super().clear()

    def fill_menu(self, menu: QMenu) -> None:
        super().fill_menu(menu)
        menu.addAction(icon("arrows-out"), tr("Show everything"), self.reset_view)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        self._ring.hide()
        super().draw(canvas, area)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._frame.contains(event.position()):
            self._trail = [event.position()]
            shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._lassoing = shifted != self.drag_lassos

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._trail and self.result is not None:
            self._drag_to(event.position())
            return
        super().mouseMoveEvent(event)
        point = self.point_at(event.position())
        if point is not None:
            self._ring.setPen(QPen(QColor(self.colours.text), 1.5))
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            lead = tr("Row {row} · click to explain it", row=self._rows[point])
            text = f"{lead}\n{self.describe(point)}"
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)
        elif self._ring.isVisible():
            QToolTip.hideText()
        self._ring.setVisible(point is not None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        trail, self._trail = self._trail, []
        self._loop.setPolygon(QPolygonF())
        if len(trail) > 2 and self._lassoing:
            corners = np.array([(corner.x(), corner.y()) for corner in trail])
            inside = self._shown[points_in_poly(self._pixels.T, corners)]
            if len(inside):
                self.lassoed.emit(np.unique(self._rows[inside]))
        elif len(trail) < 2 and event.button() == Qt.MouseButton.LeftButton:
            if (point := self.point_at(event.position())) is None:
                super().mouseReleaseEvent(event)
            else:
                self.row_chosen.emit(int(self._rows[point]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._frame.contains(event.position()):
            self._zoom(0.998 ** event.angleDelta().y(), self._shares(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.reset_view()
        elif event.text() in ("+", "=", "-"):
            self._zoom(1.25 if event.text() == "-" else 0.8, np.full(2, 0.5))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        if not self.closed:
            self._ring.hide()

    def viewportEvent(self, event: QEvent) -> bool:
        on_a_point = isinstance(event, QHelpEvent) and self._ring.isVisible()
        return on_a_point or super().viewportEvent(event)

    def _drag_to(self, place: QPointF) -> None:
        if (place - self._trail[-1]).manhattanLength() < 4:
            return
        moved = self._shares(self._trail[-1]) - self._shares(place)
        self._trail.append(place)
        if self._lassoing:
            self._loop.setPen(QPen(QColor(self.colours.accent_text), 1))
            self._loop.setBrush(translucent(self.colours.accent, 0.12))
            self._loop.setPolygon(QPolygonF(self._trail))
        else:
            spans = np.diff(self._window)[:, 0]
            self._look_at(
                np.clip(self._window[:, 0] + moved * spans, -spans / 2, 1 - spans / 2), spans
            )

    def _zoom(self, factor: float, about: Floats) -> None:
        before = np.diff(self._window)[:, 0]
        spans = np.clip(before * factor, _CLOSEST_ZOOM, 1)
        self._look_at(np.clip(self._window[:, 0] + about * (before - spans), 0, 1 - spans), spans)

    def _look_at(self, starts: Floats, spans: Floats) -> None:
        axes = 1 + self.zooms_up
        self._window[:axes] = np.column_stack([starts, starts + spans])[:axes]
        self.redraw()

    def _shares(self, place: QPointF) -> Floats:
        frame = self._frame
        across, up = place.x() - frame.left(), frame.bottom() - place.y()
        return np.array([across / frame.width(), up / frame.height()])


def _stamped(
    size: tuple[int, int], spots: Ints, shades: Ints, inks: Sequence[str], radius: float
) -> tuple[QImage, int]:
    """A picture of dots and crosses, and its margin. The last ink is that of the crosses."""
    pad = int(radius) + 3
    stride = size[0] + 2 * pad
    pixels = np.zeros((size[1] + 2 * pad) * stride, dtype=np.uint32)
    # Of the points on one pixel only the last shows, so the others need no stamp.
    centres = (spots[1] + pad) * stride + spots[0] + pad
    pixels[centres] = numbers = np.arange(len(centres), dtype=np.uint32)
    top = pixels[centres] == numbers
    centres, shades = centres[top], shades[top]
    rim, disc, cross = _stamps(radius, stride)
    dots = shades != CROSS
    for offsets, opacity, some in ((rim, _RIM_OPACITY, dots), (cross, 1, ~dots), (disc, 1, dots)):
        table = np.array([translucent(ink, opacity).rgba() for ink in inks], dtype=np.uint32)
        pixels[centres[some, None] + offsets] = table[shades[some], None]
    image = QImage(pixels.data, stride, len(pixels) // stride, QImage.Format.Format_ARGB32)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied), pad


@lru_cache(maxsize=32)
def _stamps(radius: float, stride: int) -> tuple[Ints, Ints, Ints]:
    reach = int(radius + 0.55) + 1
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    offsets, distances = down * stride + across, np.hypot(down, across)
    solid = distances <= radius
    diagonals = np.abs(np.abs(down) - np.abs(across)) <= radius // 4
    return offsets[~solid & (distances <= radius + 0.55)], offsets[solid], offsets[diagonals]
