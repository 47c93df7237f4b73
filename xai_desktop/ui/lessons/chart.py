"""The base of the lessons' own charts, some of which are controls too."""

from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from xai_desktop.messages import tr
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.theme import Palette

_NUDGES = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_NUDGE_PIXELS = 10
KEYS = "keys"  # a widget's property: the label that says which keys work while it has the focus


class PanelChart(Chart):
    """Its result is a `Panel`."""

    moved = Signal(object)  # the new value of the panel's control

    def __init__(self, result: Any = None, palette: Palette | None = None) -> None:
        super().__init__(tr("Chart"), result, palette)

    def heading(self) -> tuple[str, str]:
        return self.result.title, ""

    def export_size(self) -> QSize:
        return QSize(520, 340)


class DraggedChart(PanelChart):
    """The pointer, or the arrow keys, carry a handle over it."""

    def handle(self) -> QPointF:
        """Where the control's value is on the canvas."""
        raise NotImplementedError

    def value_at(self, place: QPointF) -> Any:
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.OpenHandCursor if result and result.control else shapes.ArrowCursor)
        self.setProperty(KEYS, "keys_drag" if result and result.control else "")
        super().show_result(result)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._drag(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        nudge = _NUDGES.get(Qt.Key(event.key()))
        if nudge and self.result and self.result.control:
            self.moved.emit(self.value_at(self.handle() + QPointF(*nudge) * _NUDGE_PIXELS))
        else:
            super().keyPressEvent(event)

    def _drag(self, event: QMouseEvent) -> None:
        if self.result and self.result.control and event.buttons() & Qt.MouseButton.LeftButton:
            self.moved.emit(self.value_at(event.position() / self.magnification))
