"""Pictures with captions, in a grid."""

import math

from PySide6.QtCore import QPointF, QRectF

from xai_desktop.lessons.scenes import Photos
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.lessons.chart import DraggedChart

_CAPTION, _GAP = 24, 12


class PhotosChart(DraggedChart):
    result: Photos
    _first = QRectF()

    def table(self) -> list[list[str]]:
        rows = [[str(at), photo.caption.text] for at, photo in enumerate(self.result.photos, 1)]
        return [["", self.result.title], *rows]

    def handle(self) -> QPointF:
        return self._first.topLeft() + QPointF(*self.result.value) * self._zoom

    def value_at(self, place: QPointF) -> tuple[int, int]:
        at, (height, width, _) = place - self._first.topLeft(), self.result.photos[0].pixels.shape
        x, y = round(at.x() / self._zoom), round(at.y() / self._zoom)
        return min(max(x, 0), width), min(max(y, 0), height)

    @property
    def _zoom(self) -> float:
        return self._first.width() / self.result.photos[0].pixels.shape[1]

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        photos, across = self.result.photos, self.result.across
        height, width, _ = photos[0].pixels.shape
        down = math.ceil(len(photos) / across)
        zoom = min(
            ((area.width() + _GAP) / across - _GAP) / width,
            (area.height() / down - _CAPTION) / height,
        )
        pitch = QPointF(width * zoom + _GAP, height * zoom + _CAPTION)
        left = area.center().x() - (across * pitch.x() - _GAP) / 2
        top = area.center().y() - down * pitch.y() / 2
        for at, (pixels, caption) in enumerate(photos):
            x, y = left + at % across * pitch.x(), top + at // across * pitch.y()
            frame = QRectF(x, y, width * zoom, height * zoom)
            self._first = self._first if at else frame
            canvas.picture(frame, qt_image(pixels))
            words = Run(caption.text, caption.tone, "small_strong")
            middle = frame.bottom() + _CAPTION / 2 - 1
            canvas.text(frame.center().x(), middle, words, align="centre", room=pitch.x())
            if not self.result.control:
                canvas.spots.append(Spot(frame, caption.text))
