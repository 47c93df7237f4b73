"""Curves, points and boxes on two axes, over a decision surface if there is one."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage

from xai_desktop.engine.arrays import Floats
from xai_desktop.lessons.scenes import Area, Dots, Mark, Numbers, Pin, Plot, PlotAxis, PlotCurve
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, tick
from xai_desktop.ui.charts.canvas import Canvas, Run, caption, width
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.lessons.chart import DraggedChart
from xai_desktop.ui.lessons.strokes import stroke
from xai_desktop.ui.theme import Palette, translucent
from xai_desktop.wording import number

_SWATCH = 16
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Ruler:
    """An axis laid over pixels."""

    def __init__(self, axis: PlotAxis, start: float, end: float) -> None:
        self.axis = axis
        low, high = self._spread([axis.low, axis.high])
        self.scale = Scale(low, high, start, end)

    def __call__(self, values: Numbers) -> list[float]:
        return [self.scale(value) for value in self._spread(values)]

    def ticks(self, spacing: float) -> list[tuple[float, Run]]:
        values = self.scale.ticks(spacing)
        if self.axis.kind == "log":
            return [(self.scale(v), tick(_power(round(v)))) for v in values if v == round(v)]
        write = share_tick if self.axis.kind == "share" else number
        return [(self.scale(value), tick(write(value))) for value in values]

    def value_at(self, place: float) -> float:
        low, high, start, end = vars(self.scale).values()
        return round(min(max(Scale(start, end, low, high)(place), low), high), 1)

    def _spread(self, values: Numbers) -> list[float]:
        return (np.log10(values) if self.axis.kind == "log" else np.asarray(values)).tolist()


def _power(exponent: int) -> str:
    return number(10**exponent) if exponent < 4 else "10" + str(exponent).translate(_RAISED)


class PlotChart(DraggedChart):
    result: Plot
    _x: _Ruler
    _y: _Ruler

    def table(self) -> list[list[str]]:
        rows = [["", self.result.x.title, self.result.y.title]]
        for mark in self.result.marks:
            if isinstance(mark, Pin):
                rows.append([mark.text, number(mark.x), number(mark.y)])
            else:
                pairs = zip(mark.xs, mark.ys, strict=True)
                rows += [[mark.name, number(x), number(y)] for x, y in pairs]
        return rows

    def handle(self) -> QPointF:
        x, y = self.result.value
        return QPointF(*self._x([x]), *self._y([y]))

    def value_at(self, place: QPointF) -> tuple[float, float]:
        return self._x.value_at(place.x()), self._y.value_at(place.y())

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        plot, colours = self.result, canvas.colours
        top = area.top() + AXIS_HEIGHT + 8
        bottom = _draw_key(canvas, plot, area) - 2 * AXIS_HEIGHT - 2
        y = self._y = _Ruler(plot.y, bottom, top)
        levels = y.ticks(36)
        left = area.left() + max(width(label) for _, label in levels) + 8
        x = self._x = _Ruler(plot.x, left, area.right() - 8)
        frame = QRectF(QPointF(left, top), QPointF(x.scale.end, bottom))
        canvas.text(area.left(), area.top() + 8, caption(f"↑ {plot.y.title}"), room=area.width())
        below = bottom + 1.5 * AXIS_HEIGHT + 2
        canvas.text(frame.right(), below, caption(f"{plot.x.title} →"), align="right")
        draw_ticks(canvas, x.ticks(48), bottom + AXIS_HEIGHT / 2 + 2, area.left(), area.right())
        for place, label in levels:
            canvas.text(left - 6, place, label, align="right")
            if plot.surface is None:
                canvas.line(left, place, frame.right(), place, colours.sunken)
        if plot.surface is None:
            canvas.line(left, bottom, frame.right(), bottom, colours.border_strong)
        else:
            canvas.picture(frame, _shaded(plot.surface, colours))
        for mark in plot.marks:
            self._draw_mark(canvas, mark, frame)

    def _draw_mark(self, canvas: Canvas, mark: Mark, frame: QRectF) -> None:
        colours = canvas.colours
        if isinstance(mark, Pin):
            (x,), (y,) = self._x([mark.x]), self._y([mark.y])
            if self.result.control:
                canvas.dot(x, y, 14, translucent(colours.accent, 0.3))
            canvas.dot(x, y, 7.5, colours.surface)
            canvas.dot(x, y, 5, colours.text)
            label = Run(mark.text, role="small_strong")
            if x + 12 + width(label) < frame.right():
                canvas.text(x + 12, y, label)
            else:
                canvas.text(x - 12, y - 6, label, align="right")
            return
        colour = _colour(mark.tone, colours)
        places = list(zip(self._x(mark.xs), self._y(mark.ys), strict=True))
        if isinstance(mark, Area):
            (x1, y1), (x2, y2) = places
            box = QRectF(QPointF(x1, y1), QPointF(x2, y2)).normalized() & frame
            canvas.box(box, translucent(colour, 0.12))
            stroke(canvas, [(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)], colour, 2, frame)
        elif isinstance(mark, PlotCurve):
            thickness = 2.5 if mark.style == "solid" else 1.3
            stroke(canvas, places, colour, thickness, frame, mark.style == "dashed")
        else:
            ink = translucent(colour, 0.5 if len(places) > 300 else 1)
            room = frame.adjusted(-0.5, -0.5, 0.5, 0.5)
            radii = np.broadcast_to(mark.radii, len(places)).tolist()
            for (x, y), radius in zip(places, radii, strict=True):
                if room.contains(x, y):
                    canvas.dot(x, y, radius, ink)


def _colour(tone: str, colours: Palette) -> str:
    return colours.accent_text if tone == "accent" else getattr(colours, tone)


def _draw_key(canvas: Canvas, plot: Plot, area: QRectF) -> float:
    """Flows the marks' names along the foot, and returns where they begin."""
    named = {mark.name: mark for mark in plot.marks if not isinstance(mark, Pin) and mark.name}
    entries, x, line = [], 0.0, 0
    for name, mark in named.items():
        size = _SWATCH + 5 + width(caption(name))
        if x and x + size > area.width():
            x, line = 0.0, line + 1
        entries.append((mark, area.left() + x, line))
        x += size + 12
    top = area.bottom() - (AXIS_HEIGHT * (line + 1) if entries else 0)
    for mark, x, line in entries:
        y, colour = top + AXIS_HEIGHT * (line + 0.5), _colour(mark.tone, canvas.colours)
        if isinstance(mark, Dots):
            canvas.dot(x + _SWATCH / 2, y, 3, colour)
        elif isinstance(mark, Area):
            canvas.box(QRectF(x, y - 5, _SWATCH, 10), translucent(colour, 0.35), 2)
        else:
            stroke(canvas, [(x, y), (x + _SWATCH, y)], colour, 2.5, area, mark.style == "dashed")
        canvas.text(x + _SWATCH + 5, y, caption(mark.name), room=area.right() - x - _SWATCH - 5)
    return top


def _shaded(chances: Floats, colours: Palette) -> QImage:
    """From the colour for "away", through the card's own at one half, to that for "toward"."""
    away, plain, toward = (
        np.array(QColor(colour).getRgb()[:3])  # type: ignore[index]
        for colour in (colours.away, colours.surface, colours.toward)
    )
    lean = 2 * chances[..., None] - 1
    strength = 0.4 * np.abs(lean) ** 0.7
    pixels = (plain + strength * (np.where(lean > 0, toward, away) - plain)).astype(np.uint8)
    return qt_image(pixels)
