"""A chart with places that a click, or the space bar, acts on."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from xai_desktop.ui.charts.canvas import Canvas, Spot
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import Palette


class LinkedChart(Chart):
    """A subclass writes `lay_out` in place of `draw`."""

    def __init__(self, name: str, result: object = None, palette: Palette | None = None) -> None:
        self._links: list[tuple[QRectF, Callable[[], object]]] = []
        super().__init__(name, result, palette)

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        raise NotImplementedError

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        self._links = []
        self.lay_out(canvas, area)

    def link(self, canvas: Canvas, area: QRectF, text: str, act: Callable[[], object]) -> None:
        canvas.spots.append(Spot(area, text))
        self._links.append((area, act))

    def _action_at(self, spot: Spot | None) -> Callable[[], object] | None:
        if spot is None or self.result is None:
            return None
        return next((act for area, act in self._links if area == spot.area), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        shapes = Qt.CursorShape
        self.setCursor(
            shapes.PointingHandCursor if self._action_at(self._spot) else shapes.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        act = self._action_at(self.canvas.spot_at(event.position() / self.magnification))
        if act and event.button() == Qt.MouseButton.LeftButton:
            act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (act := self._action_at(self._spot)):
            act()
        else:
            super().keyPressEvent(event)
