"""Where a canvas enters a pyqtgraph scene."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from xai_desktop.engine.results import Part
from xai_desktop.ui.charts.canvas import Canvas
from xai_desktop.ui.charts.labels import same_part
from xai_desktop.ui.theme import translucent


class CanvasItem(pg.GraphicsObject):
    """The scene's item that shows a canvas, with the marks of hover and focus."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.marked: Part | None = None
        self.pointed: QRectF | None = None
        self.focused = False
        self.plain = False
        self._bounds = QRectF()

    def replace(self, canvas: Canvas, size: QSizeF, magnification: float) -> None:
        self.prepareGeometryChange()
        self.canvas, self._bounds = canvas, QRectF(QPointF(), size)
        self.setScale(magnification)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.plain:
            self._paint_attention(painter)
        self.canvas.paint(painter)
        if self.focused and not self.plain:  # last, since a chart may fill all its room
            self._paint_focus(painter)

    def _paint_focus(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(self.canvas.colours.accent_text))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(self._bounds.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def _paint_attention(self, painter: QPainter) -> None:
        accent = self.canvas.colours.accent_text
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(accent, 0.12))
        for spot in self.canvas.spots:
            if spot.area == self.pointed or same_part(spot.part, self.marked):
                painter.drawRoundedRect(spot.area, 4, 4)
