"""A column's distribution, with the value on it and the prediction's curve. Drag to change it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.rules import Condition
from xai_desktop.messages import tr
from xai_desktop.ui.theme import Tone, theme, translucent
from xai_desktop.ui.widgets import isolate, tooltip
from xai_desktop.wording import score
from xai_desktop.workspace.tables.profile import Profile

_INSET = 5  # room for the handle
# Each edit cancels the work on the one before, so a drag leaves time for answers in between.
_DRAG_MS = 50


class StripCurve(NamedTuple):
    cells: Floats
    scores: Floats
    span: tuple[float, float]  # all columns share one, so that a flat curve means no effect
    units: str
    tone: Tone


class Strip(QWidget):
    grabbed = Signal(bool)
    dragged = Signal(float)

    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__()
        self._column, self._profile = column, profile
        self._ordered = isinstance(column, OrderedColumn)
        self._cell = self._original = math.nan
        self._condition: Condition | None = None
        self.curve: StripCurve | None = None
        self._pointer: float | None = None  # the cell under a drag that is not yet reported
        self._pause = QTimer(self, singleShot=True, interval=_DRAG_MS)
        self._pause.timeout.connect(self._report)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleName(tr("Distribution of {name}", name=column.name))

    def show_cell(self, cell: float, original: float) -> None:
        self._cell, self._original = cell, original
        self.update()

    def show_condition(self, condition: Condition | None) -> None:
        if condition != self._condition:
            self._condition = condition
            self.update()

    def show_curve(self, curve: StripCurve | None) -> None:
        self.curve = curve
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.grabbed.emit(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._pointer = self._cell_at(event.position().x())
            self.update()
            if not self._pause.isActive():
                self._report()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._report()
        self._pause.stop()
        self.grabbed.emit(False)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self._reading(event.pos().x())), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        vars(self).pop("_bars", None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_bars(painter)
            self._paint_condition(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_curve(painter)
            self._paint_handle(painter)

    def _report(self) -> None:
        pointer, self._pointer = self._pointer, None
        if pointer is not None:
            self.dragged.emit(pointer)
            self._pause.start()

    def _reading(self, x: float) -> str:
        at, says = self._cell_at(x), ""
        if self.curve:
            cells, scores, _, units, _ = self.curve
            nearest = np.abs(cells - at).argmin()
            at, says = cells[nearest], f" → {score(scores[nearest], units)}"
        known = self._ordered or at < len(self._column.levels)
        value = self._column.text(at) if known else tr("this value")
        reading = f"{isolate(self._column.name)} = {isolate(value)}{says}"
        return f"{reading}\n" + tr("Drag to change the value.")

    @property
    def _floor(self) -> float:
        return self.height() - _INSET

    def _cell_at(self, x: float) -> float:
        return self._profile.cell_at((x - _INSET) / (self.width() - 2 * _INSET))

    def _x(self, cell: float) -> float:
        return _INSET + min(max(self._profile.share(cell), 0), 1) * (self.width() - 2 * _INSET)

    @cached_property
    def _bars(self) -> list[QRectF]:
        counts, floor, bars = self._profile.counts, self._floor, []
        width = (self.width() - 2 * _INSET) / len(counts)
        gap = max(width * 0.12, width - 40) if self._profile.discrete else 1
        for at, share in enumerate((counts / max(counts.max(), 1)).tolist()):
            if share:
                height = max(share * (floor - 2), 1.5)
                bars.append(
                    QRectF(_INSET + at * width + gap / 2, floor - height, width - gap, height)
                )
        return bars

    def _paint_bars(self, painter: QPainter) -> None:
        colours = theme().palette
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.border))
        painter.drawRects(self._bars)
        track = QRectF(_INSET, self._floor, self.width() - 2 * _INSET, 1)
        painter.fillRect(track, QColor(colours.border_strong))

    def _paint_condition(self, painter: QPainter) -> None:
        if self._condition is None or math.isnan(self._cell):
            return
        _, above, at_most = self._condition
        half = 0.5 if self._profile.discrete else 0
        if not self._condition.is_interval:
            low, high = self._cell - half, self._cell + half
        else:
            edge = (lambda cut: math.floor(cut) + half) if half else float
            low = -math.inf if above is None else edge(above)
            high = math.inf if at_most is None else edge(at_most)
        left, width = self._x(low), max(self._x(high) - self._x(low), 2)
        good = theme().palette.good
        painter.fillRect(QRectF(left, 0, width, self._floor), translucent(good, 0.07))
        painter.fillRect(QRectF(left, self._floor - 0.5, width, 2), QColor(good))

    def _paint_curve(self, painter: QPainter) -> None:
        if self.curve is None:
            return
        (cells, scores, (low, high), _, tone), profile = self.curve, self._profile
        if self._ordered:
            first, last = max(profile.low, cells[0]), min(profile.high, cells[-1])
            shown = np.array([first, *cells[(cells > first) & (cells < last)], last])
            cells, scores = shown, np.interp(shown, cells, scores)
        shares = (scores - low) / (high - low) if high > low else np.full(len(scores), 0.5)
        heights = self._floor - 4 - np.clip(shares, 0, 1) * (self._floor - 6)
        xs = np.interp(cells, (profile.low, profile.high), (_INSET, self.width() - _INSET))
        points = list(map(QPointF, xs.tolist(), heights.tolist()))
        pen = QPen(QColor(getattr(theme().palette, tone)), 1.6, c=Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        if self._ordered:
            painter.drawPolyline(QPolygonF(points))
            return
        reach = QPointF(min(0.3 * self.width() / len(profile.counts), 12), 0)
        for point in points:
            painter.drawLine(point - reach, point + reach)

    def _paint_handle(self, painter: QPainter) -> None:
        colours = theme().palette
        current = self._cell if self._pointer is None else self._pointer
        if not math.isnan(self._original) and self._original != current:
            painter.setPen(QPen(QColor(colours.faint), 1.2))
            painter.setBrush(QColor(colours.surface))
            painter.drawEllipse(QPointF(self._x(self._original), self._floor), 3, 3)
        if not math.isnan(current):
            x = self._x(current)
            painter.setPen(QPen(translucent(colours.accent_text, 0.7), 1))
            painter.drawLine(QPointF(x, 1), QPointF(x, self._floor))
            painter.setPen(QPen(QColor(colours.surface), 1.2))
            painter.setBrush(QColor(colours.accent_text))
            painter.drawEllipse(QPointF(x, self._floor), 4.6, 4.6)
