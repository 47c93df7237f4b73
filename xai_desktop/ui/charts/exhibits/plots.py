"""Curves with their bands, and bars side by side."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QRectF

from xai_desktop.engine.arrays import Floats
from xai_desktop.messages import tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.axes import Scale
from xai_desktop.ui.charts.canvas import Canvas, Colour, caption, width
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.charts.exhibits.base import (
    Depiction,
    axis_of,
    colour,
    draw_landmarks,
    ends,
    paled,
    within,
)
from xai_desktop.ui.theme import translucent
from xai_desktop.workspace.exhibits.display import BarPlot, LinePlot, Ruler, Series
from xai_desktop.workspace.exhibits.notation import said, written

_HEIGHT = 232
_STOPS = 24  # places where the pointer or the arrow keys read the curves


class LineDepiction(Depiction):
    def height(self, room: float) -> float:
        return _HEIGHT

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        plot, colours = self.display.drawing, canvas.colours
        assert isinstance(plot, LinePlot)
        xs = [value for each in plot.series for value in each.x]
        ys = [
            value for each in plot.series for part in (each.y, *(each.band or ())) for value in part
        ]
        across = axis_of(plot.across, [*xs, *(mark.value for mark in plot.landmarks)])
        key = [
            (str(each.name), colour(each.ink, colours))
            for each in plot.series
            if str(each.name) and not _is_guide(each)
        ]
        x, y = _framed(canvas, area, across, axis_of(plot.up, ys), key)
        for each in plot.series:
            if each.band and each.style != "dots":
                tint = translucent(colour(each.ink, colours), 0.16)
                for run in _unbroken(each.x, *each.band):
                    sides = [_points(x, y, each.x[run], side[run]) for side in each.band]
                    canvas.polygon([*sides[0], *reversed(sides[1])], tint)
        for each in sorted(plot.series, key=lambda each: each.style not in ("hair", "dashed")):
            _draw_series(canvas, each, x, y)
        for each in filter(_is_guide, plot.series):
            _name_guide(canvas, each, x, y)
        draw_landmarks(canvas, plot.landmarks, x, y.end, y.start)
        self._link_stops(plot, x, y)

    def _link_stops(self, plot: LinePlot, x: Scale, y: Scale) -> None:
        read = [each for each in plot.series if each.style in ("line", "dots") and len(each.x)]
        places = np.unique(np.concatenate([each.x for each in read] or [np.empty(0)]))
        places = places[(places >= x.low) & (places <= x.high)]
        if len(places) > _STOPS:
            even = np.linspace(places[0], places[-1], _STOPS)
            places = np.unique(places[np.searchsorted(places, even).clip(max=len(places) - 1)])
        edges = [x.start, *(x(at) for at in (places[1:] + places[:-1]) / 2), x.end]
        for at, place in enumerate(places):
            lines = [f"{plot.across.title}: {_said(place, plot.across)}"]
            for each in (each for each in read if np.nanmin(each.x) <= place <= np.nanmax(each.x)):
                near = int(np.nanargmin(np.abs(each.x - place)))
                if each.style == "line" or each.x[near] == place:
                    text = f"{str(each.name) or plot.up.title}: {_said(each.y[near], plot.up)}"
                    if each.band:
                        low, high = (_said(side[near], plot.up) for side in each.band)
                        text += f" ({tr('{low} to {high}', low=low, high=high)})"
                    lines.append(text)
            strip = QRectF(edges[at], y.end, edges[at + 1] - edges[at], y.start - y.end)
            self.link(strip, "\n".join(lines), None, None)


class BarDepiction(Depiction):
    def height(self, room: float) -> float:
        return _HEIGHT

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        plot, colours = self.display.drawing, canvas.colours
        assert isinstance(plot, BarPlot)
        names = [str(name) for name in plot.names]
        across = Axis(
            -0.5, len(names) - 0.5, str(plot.across), marks=[*enumerate(names)], strips=True
        )
        values = [end for _, heights, _ in plot.heights for each in heights for end in ends(each)]
        key = [(str(name), colour(ink, colours)) for name, _, ink in plot.heights if str(name)]
        x, y = _framed(canvas, area, across, axis_of(plot.up, values, from_zero=True), key)
        strip = x(1) - x(0)
        thick, zero = min(0.76 * strip / max(len(plot.heights), 1), 36), within(y, 0)
        for at, name in enumerate(names):
            lines = [name]
            for count, (title, heights, ink) in enumerate(plot.heights):
                lines.append(f"{title}: {said(heights[at], plot.up.notation)}".removeprefix(": "))
                if not (found := ends(heights[at])) or np.isnan(found).any():
                    continue
                middle = x(at) + thick * (count - (len(plot.heights) - 1) / 2)
                top, *interval = (within(y, each) for each in found)
                bar = QRectF(middle - thick / 2 + 0.5, min(top, zero), thick - 1, abs(zero - top))
                canvas.box(bar, paled(colour(ink, colours), colours), 2)
                if interval and interval[0] - interval[1] >= 2:
                    canvas.line(middle, interval[0], middle, interval[1], colours.text)
            lane = QRectF(x(at - 0.5), y.end, strip, y.start - y.end)
            self.link(lane, "\n".join(lines), plot.rows[at] if plot.rows else None, None)


def _framed(
    canvas: Canvas, area: QRectF, across: Axis, up: Axis, key: Sequence[tuple[str, Colour]]
) -> tuple[Scale, Scale]:
    """The key stands beside the upright axis's title if it fits there, and else at the foot."""
    key = list(dict(key).items())
    wanted = sum(width(caption(name)) + 19 for name, _ in key)
    if len(key) > 1 and up.title and wanted + width(caption(up.title)) + 24 <= area.width():
        drawing.draw_key(canvas, key, area.right() - wanted, area.top() + 7, area.right() + 24)
    elif len(key) > 1:
        lines = 1 + (wanted + 24 > area.width())
        area = area.adjusted(0, 0, 0, -KEY_HEIGHT - 12 * (lines - 1))
        drawing.draw_key(canvas, key, area.left(), area.bottom() + 12, area.right(), lines)
    return drawing.draw_frame(canvas, area, across, up)


def _said(value: float, ruler: Ruler) -> str:
    return ruler.column.text(value) if ruler.column else written(value, ruler.notation)


def _points(x: Scale, y: Scale, xs: Floats, ys: Floats) -> list[tuple[float, float]]:
    return [(within(x, a), within(y, b)) for a, b in zip(xs.tolist(), ys.tolist(), strict=True)]


def _unbroken(*arrays: Floats) -> Iterator[slice]:
    """The stretches in which none of them has a gap."""
    whole = np.concatenate([[False], ~np.isnan(arrays).any(axis=0), [False]])
    for start, end in np.flatnonzero(np.diff(whole)).reshape(-1, 2):
        yield slice(start, end)


def _draw_series(canvas: Canvas, series: Series, x: Scale, y: Scale) -> None:
    ink = colour(series.ink, canvas.colours)
    for run in _unbroken(series.x, series.y):
        points = _points(x, y, series.x[run], series.y[run])
        if series.style == "dots":
            for at, (across, up) in enumerate(points, run.start):
                if series.band and not np.isnan([side[at] for side in series.band]).any():
                    low, high = (within(y, side[at]) for side in series.band)
                    canvas.box(
                        QRectF(across - 1.5, high, 3, low - high), translucent(ink, 0.35), 1.5
                    )
                canvas.dot(across, up, 3.5 if len(series.x) < 40 else 1.5, ink)
        elif series.style == "hair":
            canvas.path(points, translucent(ink, 0.3), 0.8)
        elif series.style == "dashed":
            canvas.path(points, ink, 1.2, dashed=True)
        else:
            canvas.path(points, ink, 2)


def _is_guide(series: Series) -> bool:
    """Straight dashes, such as those of guessing, are named where they run."""
    return series.style == "dashed" and len(series.x) in (2, 3)


def _name_guide(canvas: Canvas, series: Series, x: Scale, y: Scale) -> None:
    name, is_bent = caption(str(series.name)), len(series.x) > 2 and series.y[-1] > series.y[0]
    if is_bent:  # a bound: named outside it, or else in its corner, far from the curves under it
        across, up = within(x, series.x[1]), within(y, series.y[1]) + 9
        start = x.start + 0.85 * (across - x.start) - 6 - width(name)
        canvas.text(start if start > x.start else across + 4, up, name)
        return
    place = series.x[0] + 0.7 * np.ptp(series.x)
    across, up = within(x, place), within(y, float(np.interp(place, series.x, series.y)))
    if name.text and across + 8 + width(name) < x.end:
        canvas.text(across + 8, up + (9 if up + 16 < y.start else -9), name)
