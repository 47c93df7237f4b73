"""The anchor search: the best rule, its certificate, and the candidates behind it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from xai_desktop.engine.rules import AnchorResult, Candidate, Condition, LooserRule, Round
from xai_desktop.messages import tr
from xai_desktop.ui.charts.anchor_intervals import draw_intervals
from xai_desktop.ui.charts.anchor_looser import draw_looser, looser_height
from xai_desktop.ui.charts.anchor_rule import certificate, draw_rule, verdict
from xai_desktop.ui.charts.anchor_trade_off import TradeOff, last_seen, lineage
from xai_desktop.ui.charts.axes import AXIS_HEIGHT
from xai_desktop.ui.charts.canvas import TWO_LINES, Canvas
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.counterexamples import (
    ROW_HEIGHT,
    counterexample_table,
    draw_counterexamples,
    pictures_of,
)
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, draw_figures
from xai_desktop.ui.charts.table import open_table
from xai_desktop.ui.theme import Palette, icon
from xai_desktop.wording import percent, percent_at_least, whole

Panel = Literal["intervals", "trade-off", "exceptions", "all"]

_MOST_RIVALS = 4
_LEAST_PANEL = 110
_ONE_INTERVAL = 56  # the height of a chart with a single row


def summary(result: AnchorResult) -> Round:
    """A finished search as one more round: its rule, the rules it came from, and wider rivals."""
    path = lineage(result.rounds, result.conditions)[::-1]
    if not path:
        return Round(len(result.rounds), "certify", "", (), 0)
    chosen = replace(
        path[0],
        precision=result.precision,
        lower=result.precision_lower,
        upper=max(path[0].upper, result.precision),
        draws=result.draws,
        state="certified" if result.certified else "testing",
    )
    steps = [replace(each, state="beam") for each in path[1:]]
    rivals: dict[frozenset[Condition], Candidate] = {}
    for each in sorted(last_seen(result.rounds).values(), key=lambda each: -each.lower):
        if each.draws and each.coverage > result.coverage and each not in path:
            # One for each new condition, since a long rule is named by that alone.
            news = frozenset(each.rule).difference(each.parent or ())
            rivals.setdefault(news, replace(each, state="waiting"))
    title = tr("The rule against the precision needed")
    if rivals:
        title = tr("The rule, the steps that led to it, and wider ones tried")
    elif steps:
        title = tr("The rule, the steps that led to it")
    return Round(
        len(result.rounds),
        "certify",
        title,
        (chosen, *steps, *list(rivals.values())[:_MOST_RIVALS]),
        0,
    )


class AnchorSearch(Chart):
    result: AnchorResult

    def __init__(self, result: AnchorResult | None = None, palette: Palette | None = None) -> None:
        super().__init__(tr("Anchor search"), result, palette)
        self.panel: Panel = "all"
        self._pictures: tuple[AnchorResult | None, list[QImage]] = (None, [])
        self.round: int | None = None  # the position being replayed; None follows the search
        self.trade_off = TradeOff(self.plot)

    def heading(self) -> tuple[str, str]:
        return tr("What keeps this prediction (Anchor)"), verdict(self.result)

    def table(self) -> list[list[str]]:
        """The chosen rule, the wider ones of lower precision, then every round's candidates."""
        result = self.result

        def figures(of: AnchorResult | Candidate | LooserRule, lower: float) -> list[str]:
            return [
                percent(of.precision),
                percent_at_least(lower),
                percent(of.coverage),
                whole(of.draws),
            ]

        rows = [[result.text, "", *figures(result, result.precision_lower)]]
        rows += [[each.text, "", *figures(each, each.lower)] for each in result.trade_off]
        for count, one in enumerate(result.rounds, start=1):
            rows += [[c.text, str(count), *figures(c, c.lower)] for c in one.candidates if c.draws]
        return [
            [
                tr("Rule"),
                tr("Round", context="of a search"),
                tr("Precision"),
                tr("Lower bound"),
                tr("Coverage"),
                tr("Draws", context="random samples"),
            ],
            *rows,
        ]

    def export_size(self) -> QSize:
        rule = draw_rule(
            Canvas(self.colours, self.thumbnails), self.result, QRectF(0, 0, 860, 2400)
        )
        extras = self._exceptions_height() + looser_height(self.result)
        return QSize(860, int(rule) + FIGURES_HEIGHT + 260 + extras)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, rounds = self.result, self._rounds()
        roomy = area.height() > 320
        # The rule is the answer, so the search below gives way to it; its other panels do not.
        spare = 0 if self.panel in ("intervals", "all") else _LEAST_PANEL
        top = draw_rule(canvas, result, area.adjusted(0, 0, 0, -FIGURES_HEIGHT - spare - 8 * roomy))
        # Two lines are kept for the rule, so that the rest keeps still while it grows.
        top = max(top, area.top() + (0 if roomy else 46)) + (8 if roomy else 1)
        draw_figures(canvas, certificate(result), area.left(), top, area.width())
        top += FIGURES_HEIGHT + (16 if roomy else 4)
        below = QRectF(area.left(), top, area.width(), area.bottom() - top)
        panel = "all" if self.exporting else self.panel
        if below.height() < 48:
            return
        # While the search is replayed, the trade-off is that of the rules being tried.
        looser = looser_height(result) if len(rounds) > len(result.rounds) else 0
        if looser and panel == "trade-off" and below.height() < looser + _LEAST_PANEL + 30:
            draw_looser(canvas, result, below)
            return
        if looser and panel in ("trade-off", "all") and below.height() >= looser + _LEAST_PANEL:
            draw_looser(canvas, result, QRectF(below.topLeft(), QSizeF(below.width(), looser)))
            below = below.adjusted(0, looser + 10, 0, 0)
        left = right = below
        if panel == "all":
            exceptions = self._exceptions_height()
            if exceptions and below.height() >= exceptions + 140:
                self._draw_exceptions(canvas, below.adjusted(0, below.height() - exceptions, 0, 0))
                below = below.adjusted(0, 0, 0, -exceptions - 12)
            left = below.adjusted(0, 0, -below.width() * 0.38, 0)
            right = below.adjusted(left.width() + 24, 0, 0, 0)
        # A hand-built rule has no rivals, which leaves room for its exceptions.
        alone = result.done and len(result.rounds) == 1
        if panel == "intervals" and alone and below.height() > 2 * _ONE_INTERVAL:
            left = QRectF(below.topLeft(), QSizeF(below.width(), _ONE_INTERVAL))
            self._draw_exceptions(canvas, below.adjusted(0, _ONE_INTERVAL + 2, 0, 0))
        if panel == "exceptions":
            self._draw_exceptions(canvas, below)
        if rounds and panel in ("intervals", "all"):
            draw_intervals(canvas, rounds[-1], result, left)
        if rounds and panel in ("trade-off", "all"):
            zoom = 1.0 if self.exporting else self.magnification
            self.place_plot(*self.trade_off.draw(canvas, rounds, result.threshold, right, zoom))

    def fill_menu(self, menu: QMenu) -> None:
        super().fill_menu(menu)
        if self.result is None:
            return
        menu.addSeparator()
        menu.addAction(icon("text-aa"), tr("Copy the rule as text"), self._copy_rule)
        if self.result.counterexamples:
            menu.addAction(
                icon("table"), tr("Read the exceptions as a table"), self._show_exceptions
            )

    def _copy_rule(self) -> None:
        QGuiApplication.clipboard().setText(self.result.text)

    def _show_exceptions(self) -> None:
        open_table(
            self,
            tr("Exceptions to: {rule}", rule=self.result.text),
            counterexample_table(self.result),
        )

    def _exceptions_height(self) -> int:
        count = len(self.result.counterexamples)
        rows = max(count, 6) if self.thumbnails else count
        return AXIS_HEIGHT + TWO_LINES * self.result.tabular + ROW_HEIGHT * rows if count else 0

    def _draw_exceptions(self, canvas: Canvas, area: QRectF) -> None:
        if self._pictures[0] is not self.result:
            self._pictures = (self.result, pictures_of(self.result, self.thumbnails))
        draw_counterexamples(canvas, self.result, area, self._pictures[1])

    def _rounds(self) -> Sequence[Round]:
        rounds = self.result.rounds
        if self.result.done:
            rounds = (*rounds, summary(self.result))
        return rounds if self.round is None else rounds[: self.round + 1]
