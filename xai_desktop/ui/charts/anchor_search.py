"""The anchor search: the best rule, its certificate, and the candidates behind it."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QBrush, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from xai_desktop.engine.rules import AnchorResult, Candidate, Round, Rule
from xai_desktop.engine.wording import percent, percent_at_least
from xai_desktop.ui.charts.anchor_intervals import describe, draw_intervals, state_colour
from xai_desktop.ui.charts.anchor_rule import certificate, draw_rule, verdict
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, tick
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.counterexamples import (
    ROW_HEIGHT,
    PictureOf,
    counterexample_table,
    draw_counterexamples,
    pictures_of,
)
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, draw_figures
from xai_desktop.ui.charts.labels import share_tick
from xai_desktop.ui.charts.table import open_table
from xai_desktop.ui.theme import Palette, icon, translucent

Panel = Literal["intervals", "trade-off", "exceptions", "all"]


def lineage(rounds: Sequence[Round], rule: Rule) -> list[Candidate]:
    """The candidates that led to a rule, each as last seen, from the first to the rule itself."""
    seen = {each.rule: each for one in rounds for each in one.candidates}
    parents: dict[Rule, Rule] = {}
    for one in rounds:
        for each in one.candidates:
            if each.parent is not None:
                parents.setdefault(each.rule, each.parent)
    path: list[Rule] = []
    step: Rule | None = rule
    while step is not None and step not in path:
        path.append(step)
        step = parents.get(step)
    return [seen[step] for step in reversed(path) if step in seen]


class AnchorSearch(Chart):
    result: AnchorResult

    def __init__(self, result: AnchorResult | None = None, palette: Palette | None = None) -> None:
        super().__init__("Anchor search", result, palette)
        self.panel: Panel = "all"
        self.picture_of: PictureOf | None = None
        self._pictures: tuple[AnchorResult | None, list[QImage]] = (None, [])
        self.round: int | None = None  # the position being replayed; None follows the search
        self._path = pg.PlotCurveItem(antialias=True)
        self._points = pg.ScatterPlotItem(antialias=True, pen=None)
        self.plot.addItem(self._path)
        self.plot.addItem(self._points)

    def heading(self) -> tuple[str, str]:
        return "What keeps this prediction (Anchor)", verdict(self.result)

    def table(self) -> list[list[str]]:
        rounds = self._rounds()
        rows = [
            [
                c.text,
                *map(percent, (c.precision, c.coverage)),
                percent_at_least(c.lower),
                f"{c.draws:,}",
            ]
            for c in (rounds[-1].candidates if rounds else ())
        ]
        result = self.result
        shares = percent(result.precision), percent(result.coverage)
        best = [result.text, *shares, percent_at_least(result.precision_lower), f"{result.draws:,}"]
        return [["Rule", "Precision", "Coverage", "Lower bound", "Draws"], best, *rows]

    def export_size(self) -> QSize:
        rule = draw_rule(Canvas(self.colours), self.result, QRectF(0, 0, 860, 0), 99)
        return QSize(860, int(rule) + FIGURES_HEIGHT + 300 + self._exceptions_height())

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, rounds = self.result, self._rounds()
        roomy = area.height() > 320
        top = draw_rule(canvas, result, area, 99 if self.exporting else 8 if roomy else 4)
        # Two lines are kept for the rule, so that the rest keeps still while it grows.
        top = max(top, area.top() + (0 if roomy else 46)) + (8 if roomy else 1)
        draw_figures(canvas, certificate(result), area.left(), top, area.width())
        top += FIGURES_HEIGHT + (16 if roomy else 4)
        below = QRectF(area.left(), top, area.width(), area.bottom() - top)
        panel = "all" if self.exporting else self.panel
        if below.height() < 48:
            return
        left = right = below
        if panel == "all":
            exceptions = self._exceptions_height()
            if exceptions and below.height() >= exceptions + 140:
                self._draw_exceptions(canvas, below.adjusted(0, below.height() - exceptions, 0, 0))
                below = below.adjusted(0, 0, 0, -exceptions - 12)
            left = below.adjusted(0, 0, -below.width() * 0.38, 0)
            right = below.adjusted(left.width() + 24, 0, 0, 0)
        if panel == "exceptions":
            self._draw_exceptions(canvas, below)
        if rounds and panel in ("intervals", "all"):
            draw_intervals(canvas, rounds, result.threshold, left)
        if rounds and panel in ("trade-off", "all"):
            self._draw_trade_off(canvas, rounds, right)

    def fill_menu(self, menu: QMenu) -> None:
        super().fill_menu(menu)
        if self.result is None:
            return
        menu.addSeparator()
        menu.addAction(icon("text-aa"), "Copy the rule as text", self._copy_rule)
        if self.result.counterexamples:
            menu.addAction(icon("table"), "Read the exceptions as a table", self._show_exceptions)

    def _copy_rule(self) -> None:
        QGuiApplication.clipboard().setText(self.result.text)

    def _show_exceptions(self) -> None:
        open_table(self, f"Exceptions to: {self.result.text}", counterexample_table(self.result))

    def _exceptions_height(self) -> int:
        count = len(self.result.counterexamples)
        rows = max(count, 5) if self.picture_of else count + self.result.tabular
        return AXIS_HEIGHT + ROW_HEIGHT * rows if count else 0

    def _draw_exceptions(self, canvas: Canvas, area: QRectF) -> None:
        if self._pictures[0] is not self.result:
            self._pictures = (self.result, pictures_of(self.result, self.picture_of))
        draw_counterexamples(canvas, self.result, area, self._pictures[1])

    def _rounds(self) -> Sequence[Round]:
        rounds = self.result.rounds
        return rounds if self.round is None else rounds[: self.round + 1]

    def _draw_trade_off(self, canvas: Canvas, rounds: Sequence[Round], area: QRectF) -> None:
        colours, threshold = self.colours, self.result.threshold
        seen = {each.rule: each for one in rounds for each in one.candidates if each.draws}
        if not seen:
            return
        current = {each.rule for each in rounds[-1].candidates}
        final = self.result.done and len(rounds) == len(self.result.rounds)
        leader = (
            self.result.conditions if final else next((c.rule for c in rounds[-1].candidates), ())
        )
        path = [each for each in lineage(rounds, leader) if each.draws]

        lowest = math.floor(min(threshold - 0.05, *(c.precision for c in seen.values())) * 10) / 10
        frame = area.adjusted(40, AXIS_HEIGHT + 6, -8, -AXIS_HEIGHT - 4)
        x = Scale(0, 1, frame.left(), frame.right())
        y = Scale(lowest, 1, frame.bottom(), frame.top())
        title = Run("Precision ↑ against coverage →", "muted", "caption")
        canvas.text(area.left(), area.top() + AXIS_HEIGHT / 2, title, room=area.width())
        goal = QRectF(frame.left(), frame.top(), frame.width(), y(threshold) - frame.top())
        canvas.box(goal, translucent(colours.good, 0.1))
        canvas.text(
            frame.left() - 6,
            y(threshold),
            Run(share_tick(threshold), "good", "label"),
            align="right",
        )
        for value in y.ticks(24):
            canvas.line(frame.left(), y(value), frame.right(), y(value), colours.sunken)
            if abs(y(value) - y(threshold)) > 12:
                canvas.text(frame.left() - 6, y(value), tick(share_tick(value)), align="right")
        canvas.line(
            frame.left(), y(threshold), frame.right(), y(threshold), colours.good, dashed=True
        )
        ticks = [(x(value), tick(share_tick(value))) for value in x.ticks(56)]
        draw_ticks(canvas, ticks, area.bottom() - AXIS_HEIGHT / 2, area.left(), area.right())

        on_path = {each.rule for each in path}
        points = sorted(seen.values(), key=lambda c: (c.rule in on_path, c.rule == leader))
        zoom = 1.0 if self.exporting else self.magnification
        sizes, brushes = [], []
        for each in points:
            stands_out = each.rule in on_path or each.rule in current
            colour = state_colour(each, colours) if stands_out else colours.faint
            if each.rule in on_path and each.state != "certified":
                colour = colours.accent_text
            sizes.append(zoom * (11 if each.rule == leader else 7 if each.rule in on_path else 5))
            brushes.append(_brush(colour, 1.0 if each.rule in on_path else 0.5))
            place = QRectF(x(each.coverage) - 7, y(each.precision) - 7, 14, 14)
            canvas.spots.append(Spot(place, describe(each)))
        across, up = [c.coverage for c in points], [c.precision for c in points]
        self._points.setData(x=across, y=up, size=sizes, brush=brushes)
        pen = pg.mkPen(colours.accent_text, width=1.5 * zoom)
        self._path.setData([c.coverage for c in path], [c.precision for c in path], pen=pen)
        # The plot is a little larger than the frame, so that points on its edge stay whole.
        self.place_plot(x.widened(x.start - 8, x.end + 8), y.widened(y.start + 8, y.end - 8))


@cache
def _brush(colour: str, opacity: float) -> QBrush:
    """pyqtgraph redraws a marker's picture for every new brush object."""
    return QBrush(translucent(colour, opacity))
