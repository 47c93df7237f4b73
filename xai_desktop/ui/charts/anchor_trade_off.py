"""Every rule tried, by precision and coverage, with the path to the leading one."""

import math
from collections.abc import Sequence
from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QBrush

from xai_desktop.engine.rules import Candidate, Round, Rule
from xai_desktop.messages import tr
from xai_desktop.ui.charts.anchor_intervals import describe
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, tick
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.theme import translucent

_OVERHANG = 8  # the plot is larger than its frame, so that points on the edge stay whole


def last_seen(rounds: Sequence[Round]) -> dict[Rule, Candidate]:
    return {each.rule: each for one in rounds for each in one.candidates}


def lineage(rounds: Sequence[Round], rule: Rule) -> list[Candidate]:
    """The candidates that led to a rule, each as last seen, from the first to the rule itself."""
    seen = last_seen(rounds)
    path: dict[Rule, Candidate] = {}
    step: Rule | None = rule
    while step is not None and step in seen and step not in path:
        path[step] = seen[step]
        step = seen[step].parent
    return list(reversed(path.values()))


class TradeOff:
    def __init__(self, plot: pg.ViewBox) -> None:
        self.path = pg.PlotCurveItem(antialias=True)
        self.points = pg.ScatterPlotItem(antialias=True, pen=None)
        plot.addItem(self.path)
        plot.addItem(self.points)

    def draw(
        self, canvas: Canvas, rounds: Sequence[Round], threshold: float, area: QRectF, zoom: float
    ) -> tuple[Scale, Scale]:
        """Give the items their data, and return the scales for their plot."""
        colours = canvas.colours
        seen = {rule: each for rule, each in last_seen(rounds).items() if each.draws}
        leader = next((each.rule for each in rounds[-1].candidates), ())
        path = {each.rule: each for each in lineage(rounds, leader) if each.draws}
        points = [*(each for rule, each in seen.items() if rule not in path), *path.values()]
        lowest = min([threshold - 0.05, *(each.precision for each in points)])
        x, y = _draw_frame(canvas, area, max(math.floor(lowest * 20 + 1e-9) / 20, 0), threshold)

        sizes, brushes = [], []
        for each in points:
            on_path = each.rule in path
            colour = colours.accent_text if on_path else colours.faint
            sizes.append(zoom * (11 if each.rule == leader else 7 if on_path else 5))
            brushes.append(_brush(colours.good if each.state == "certified" else colour, on_path))
            place = QRectF(x(each.coverage) - 7, y(each.precision) - 7, 14, 14)
            canvas.spots.append(Spot(place, describe(each)))
        self.points.setData(*_places(points), size=sizes, brush=brushes)
        pen = pg.mkPen(translucent(colours.accent_text, 0.7), width=2 * zoom)
        self.path.setData(*_places(list(path.values())), pen=pen)
        return (
            x.widened(x.start - _OVERHANG, x.end + _OVERHANG),
            y.widened(y.start + _OVERHANG, y.end - _OVERHANG),
        )


def _places(candidates: list[Candidate]) -> tuple[list[float], list[float]]:
    return [each.coverage for each in candidates], [each.precision for each in candidates]


def _draw_frame(
    canvas: Canvas, area: QRectF, lowest: float, threshold: float
) -> tuple[Scale, Scale]:
    colours = canvas.colours
    frame = area.adjusted(44, AXIS_HEIGHT + 8, -_OVERHANG, -AXIS_HEIGHT - 3)
    x, y = Scale(0, 1, frame.left(), frame.right()), Scale(lowest, 1, frame.bottom(), frame.top())
    title = Run(tr("Precision ↑ against coverage →"), "muted", "caption")
    canvas.text(area.left(), area.top() + AXIS_HEIGHT / 2, title, room=area.width())
    goal, edge = y(threshold), x.start - _OVERHANG
    for value in y.ticks(18 if frame.height() < 100 else 32):
        canvas.line(x.start, y(value), x.end, y(value), colours.sunken)
        if abs(y(value) - goal) > 12:
            canvas.text(edge, y(value), tick(share_tick(value)), align="right")
    canvas.box(QRectF(x.start, y.end, frame.width(), goal - y.end), translucent(colours.good, 0.1))
    canvas.line(x.start, goal, x.end, goal, colours.good, dashed=True)
    canvas.text(edge, goal, Run(share_tick(threshold), "good", "label"), align="right")
    ticks = [(x(value), tick(share_tick(value))) for value in x.ticks(44)]
    draw_ticks(canvas, ticks, area.bottom() - AXIS_HEIGHT / 2, area.left(), area.right())
    return x, y


@cache
def _brush(colour: str, solid: bool) -> QBrush:
    """Kept, since pyqtgraph draws a marker's picture anew for every new brush."""
    return QBrush(translucent(colour, 1.0 if solid else 0.45))
