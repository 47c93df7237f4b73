"""The picture on screen: zooming, panning, and strokes by mouse or keyboard."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.editors.image.overlay import DARK_LINE, LIGHT_LINE, MARK_LINE
from xai_desktop.ui.editors.image.scene import PictureScene
from xai_desktop.ui.theme import font, theme, translucent

Key, Button = Qt.Key, Qt.MouseButton
MOST_ZOOM = 16.0
_CLICK_SLACK = 4  # screen pixels that a click may slip before it is a stroke
_KEY_STEP = 10
_RADIUS = 8
_ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
_JUMPS = {Key.Key_PageDown: 1, Key.Key_PageUp: -1}


class PictureCanvas(QWidget):
    """Points in signals are in the pixels of the working picture."""

    pressed = Signal(QPointF)
    dragged = Signal(QPointF, QPointF)
    released = Signal()
    pointed = Signal(object)  # the number of the region under the pointer, or None
    zoomed = Signal()
    focus_changed = Signal()

    def __init__(self, scene: PictureScene) -> None:
        super().__init__()
        self.scene, self.zoom = scene, 1.0
        self.brush = 1  # its width on screen
        self.placeholder, self.stale = "", False
        self.lit: int | None = None
        self.chosen: Iterable[int] = ()  # about to be merged
        self.sketch = QPainterPath()  # a region that is being drawn
        self._middle = QPointF(0.5, 0.5)  # of the view, in shares of the picture
        self._pointer: QPointF | None = None
        self._stroke: QPointF | None = None  # its newest point
        self._moved = self._panning = False
        self._under: int | None = None
        self._drawn: QPixmap | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setAccessibleName(tr("Picture"))
        theme().changed.connect(self.redraw)

    @property
    def scale(self) -> float:
        bounds = self.scene.bounds
        return self.zoom * min(self.width() / bounds.width(), self.height() / bounds.height())

    def redraw(self) -> None:
        size, scale = self.scene.bounds.size() * self.scale, self.scale
        corner = []
        for room, length, share in (
            (self.width(), size.width(), self._middle.x()),
            (self.height(), size.height(), self._middle.y()),
        ):
            wanted = min(max(room / 2 - share * length, room - length), 0)
            corner.append((room - length) / 2 if length <= room else wanted)
        self._middle = QPointF(
            (self.width() / 2 - corner[0]) / size.width(),
            (self.height() / 2 - corner[1]) / size.height(),
        )
        self.scene.view = QTransform(scale, 0, 0, scale, *corner)
        self._drawn = None
        self.update()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        old, self.zoom = self.zoom, min(max(self.zoom * factor, 1.0), MOST_ZOOM)
        offset = QPointF() if around is None else around - QRectF(self.rect()).center()
        self._pan(offset * (1 - self.zoom / old))
        self.zoomed.emit()

    def fit(self) -> None:
        self.zoom_by(0)

    def region_at(self, point: QPointF) -> int | None:
        painting, bounds = self.scene.painting, self.scene.bounds
        if not (painting and 0 <= point.x() < bounds.width() and 0 <= point.y() < bounds.height()):
            return None
        return int(painting.regions.labels[int(point.y()), int(point.x())])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._drawn is None or self._drawn.devicePixelRatio() != self.devicePixelRatioF():
            self._drawn = self._draw()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn)
            if self.scene.painting:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_pointing(painter)

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point(event.position())
        moves = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if event.button() == Button.LeftButton and not moves:
            self._press()
        elif self._stroke is None:
            self._panning = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning and self._pointer is not None:
            self._pan(event.position() - self._pointer)
        self._point(event.position())
        self._drag()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning = False
        self.unsetCursor()
        self._release()

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._release()
        self.focus_changed.emit()
        if not self.underMouse():
            self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, painting = Key(event.key()), self.scene.painting
        if painting and key in _ARROWS:
            self._begin_pointing()
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._stroke is None:
                self._press()
            assert self._pointer is not None
            self._go_to(self._in_picture(self._pointer + QPointF(*_ARROWS[key]) * _KEY_STEP))
        elif painting and key in _JUMPS:
            numbers = painting.regions.numbers
            at = numbers.index(self._under) + _JUMPS[key] if self._under in numbers else 0
            self._go_to(self.scene.middle(numbers[at % len(numbers)]))
        elif painting and key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            self._begin_pointing()
            self._press()
            self._release()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Shift:
            self._release()

    def _begin_pointing(self) -> None:
        if self._pointer is None:
            self._point(QRectF(self.rect()).center())

    def _go_to(self, point: QPointF) -> None:
        """Move the keyboard's pointer, and the view if that would lose it."""
        point = _within(point, self.scene.bounds.adjusted(0, 0, -0.01, -0.01))
        wanted = self.scene.view.map(point)
        self._pan(_within(wanted, QRectF(self.rect()).adjusted(16, 16, -16, -16)) - wanted)
        self._point(self.scene.view.map(point))
        self._drag()

    def _in_picture(self, point: QPointF) -> QPointF:
        return self.scene.view.inverted()[0].map(point)

    def _pan(self, by: QPointF) -> None:
        size = self.scene.bounds.size() * self.scale
        self._middle -= QPointF(by.x() / size.width(), by.y() / size.height())
        self.redraw()

    def _point(self, position: QPointF | None) -> None:
        self._pointer = position
        under = None if position is None else self.region_at(self._in_picture(position))
        if under != self._under:
            self._under = under
            self.pointed.emit(under)
        self.update()

    def _press(self) -> None:
        if self.scene.painting and self._pointer is not None:
            self._stroke, self._moved = self._in_picture(self._pointer), False
            self.pressed.emit(self._stroke)

    def _drag(self) -> None:
        if self._stroke is not None and self._pointer is not None:
            start, end = self._stroke, self._in_picture(self._pointer)
            if self._moved or QLineF(start, end).length() * self.scale > _CLICK_SLACK:
                self._stroke, self._moved = end, True
                self.dragged.emit(start, end)

    def _release(self) -> None:
        if self._stroke is not None:
            self._stroke = None
            self.released.emit()

    def _draw(self) -> QPixmap:
        colours, ratio, area = theme().palette, self.devicePixelRatioF(), QRectF(self.rect())
        drawn = QPixmap(self.size() * ratio)
        drawn.setDevicePixelRatio(ratio)
        drawn.fill(QColor(colours.sunken))
        with QPainter(drawn) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            if self.scene.painting:
                self.scene.draw(painter, self.stale)
                self._draw_title(painter)
            else:
                painter.setFont(font())
                painter.setPen(QColor(colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                painter.drawText(area.adjusted(24, 0, -24, 0), flags, self.placeholder)
            corners = QPainterPath()
            corners.addRect(area)
            corners.addRoundedRect(self._frame, _RADIUS, _RADIUS)
            painter.fillPath(corners, QColor(colours.surface))
        return drawn

    @property
    def _frame(self) -> QRectF:
        """As much of the picture as is in view."""
        area, scene = QRectF(self.rect()), self.scene
        return area.intersected(scene.view.mapRect(scene.bounds)) if scene.painting else area

    def _draw_title(self, painter: QPainter) -> None:
        """The method's name is on the picture itself, so that none can be taken for another."""
        if (title := self.scene.overlay.title) and self.scene.overlay.opacity:
            painter.setFont(font("small_strong"))
            label = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(title) + 20, 22)
            label.moveTopLeft(self._frame.topLeft() + QPointF(_RADIUS, _RADIUS))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(DARK_LINE, 0.72))
            painter.drawRoundedRect(label, 11, 11)
            painter.setPen(QColor(LIGHT_LINE))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, title)

    def _draw_pointing(self, painter: QPainter) -> None:
        scene, marked = self.scene, translucent(theme().palette.accent, 0.5)
        scene.fill(painter, self.chosen, marked)
        scene.outline(painter, self.chosen, MARK_LINE)
        tip = QPen(marked, self.brush, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(scene.view.map(self.sketch), tip)
        scene.fill(painter, [self.lit], translucent(LIGHT_LINE, 0.16))
        scene.outline(painter, [self.lit], LIGHT_LINE)
        if self._pointer is not None and not self._panning:
            radius = max(self.brush, 6) / 2
            for pen in (QPen(translucent(DARK_LINE, 0.6), 3), QPen(QColor(LIGHT_LINE), 1.2)):
                painter.setPen(pen)
                painter.drawEllipse(self._pointer, radius, radius)
        if self.hasFocus() and not self.underMouse():
            painter.setPen(QPen(QColor(theme().palette.accent_text), 1))
            frame = self._frame.adjusted(0.5, 0.5, -0.5, -0.5)
            painter.drawRoundedRect(frame, _RADIUS, _RADIUS)


def _within(point: QPointF, area: QRectF) -> QPointF:
    x = min(max(point.x(), area.left()), area.right())
    return QPointF(x, min(max(point.y(), area.top()), area.bottom()))
