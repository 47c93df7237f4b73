"""LIME's weights, and how well the local model fits."""

import math

from PySide6.QtCore import QRectF, QSize

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.results import LimeResult, Part
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT
from xai_desktop.ui.charts.bars import LOWEST_ROW, Bars
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, flow, line_height, width, wrapped
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import Amounts, quantity
from xai_desktop.ui.charts.regions import LOWEST_REGION_ROW, sentence_runs

_THUMBNAIL, _SPACE = 24, 4


class LimeBars(Bars):
    result: LimeResult
    name = Phrase("LIME weights")

    def heading(self) -> tuple[str, str]:
        about = tr(
            "{quantity}: weights of a simple local model, with 95 % intervals",
            quantity=quantity(self.result),
        )
        return tr("What matters near this case (LIME)"), about

    def table(self) -> list[list[str]]:
        amounts = Amounts.of(self.result)
        fit = [[figure.name, figure.value, ""] for figure in self._figures(amounts)]
        intercept = [tr("Intercept"), amounts.level(self.result.base), ""]
        return [*super().table(), intercept, *fit, *([rule, "", ""] for rule in self.result.rules)]

    def export_size(self) -> QSize:
        return super().export_size() + QSize(
            0, (60 if self.thumbnails else 40) * len(self.result.rules) + FIGURES_HEIGHT
        )

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        bottom, figures = area.bottom() - FIGURES_HEIGHT, self._figures(Amounts.of(self.result))
        draw_figures(canvas, figures, area.left(), bottom, area.width())
        top = self._draw_rules(canvas, area)
        super().draw(canvas, QRectF(area.left(), top, area.width(), bottom - top))

    def _used(self) -> list[Part]:
        """A tree gives no weight to most parts, and its rules say more than those empty rows."""
        return [part for part in self.result.parts if part.weight or not self.result.rules]

    def _draw_rules(self, canvas: Canvas, area: QRectF) -> float:
        """The tree's leaves, the instance's own first, as far as they leave room for the bars."""
        top, room = area.top(), area.width() - 16
        pitch = LOWEST_REGION_ROW if self.thumbnails else LOWEST_ROW
        bars = pitch * len(self._used()) + AXIS_HEIGHT + FIGURES_HEIGHT + 4
        for place, rule in enumerate(self.result.rules):
            text = Run(rule, "muted" if place else "text")
            step = _THUMBNAIL + 2 if self.thumbnails else line_height(text.role)
            pieces = self._flowed(canvas, text, room)
            height = (pieces[-1][2] + 1) * step + 4
            if place and top + height > area.bottom() - bars:
                break
            box = QRectF(area.left(), top, area.width(), height)
            if not place:
                canvas.box(box, canvas.colours.accent_soft, 6)
            for run, x, line in pieces:
                canvas.text(area.left() + 8 + x, top + 2 + (line + 0.5) * step, run, room=room)
            canvas.spots.append(
                Spot(box, rule if place else tr("This case's rule: {rule}", rule=rule))
            )
            top += height + 2
        return top

    def _flowed(self, canvas: Canvas, rule: Run, room: float) -> list[tuple[Run, float, int]]:
        """Its pieces, each with where it starts and its line."""
        if not self.thumbnails:
            return [(run, 0, line) for line, run in enumerate(wrapped(rule, room, 4))]
        runs = sentence_runs(canvas, rule, self.result.parts, _THUMBNAIL)
        places = flow(list(map(width, runs)), room, _SPACE)
        return [(run, *place) for run, place in zip(runs, places, strict=True)]

    def _figures(self, amounts: Amounts) -> list[Figure]:
        result = self.result
        fit = localize_digits(f"{result.r2:.2f}") if math.isfinite(result.r2) else "–"
        return [
            Figure(
                tr("Fit (R²)"),
                fit.replace("-", "−"),
                tr(
                    "How much of the model's variation nearby the simple model reproduces, "
                    "on samples that it was not fitted to. 1 is all of it."
                ),
            ),
            Figure(
                tr("LIME says"),
                amounts.level(result.local_prediction),
                tr(
                    "The simple local model's answer for this case. As it only adds up "
                    "weights, it can overshoot, even past 0 or 100 %."
                ),
            ),
            Figure(
                tr("The model says"),
                amounts.level(result.prediction),
                tr("The true answer for this case. Trust the bars less if LIME's is far from it."),
            ),
        ]
