"""LIME's weights with their error bars, and how well the local model fits."""

import math

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.results import LimeResult, Part
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale
from xai_desktop.ui.charts.canvas import (
    Canvas,
    Run,
    Spot,
    compact,
    least_row,
    line_height,
    width,
    wrapped,
)
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import (
    Amounts,
    describe,
    direction,
    has_margin,
    label_runs,
    quantity,
    subject,
    weight_rows,
)
from xai_desktop.ui.theme import Palette

_LOWEST_ROW, _TALLEST_ROW = 18, 36
_MOST_EXPORTED = 30
_WIDE = 520  # from this width on, margins are written out as well as drawn


class LimeBars(Chart):
    result: LimeResult

    def __init__(self, result: LimeResult | None = None, palette: Palette | None = None) -> None:
        super().__init__("LIME weights", result, palette)

    def heading(self) -> tuple[str, str]:
        about = f"{quantity(self.result)}: weights of a simple local model, with 95 % intervals"
        return "What matters near this case (LIME)", about

    def table(self) -> list[list[str]]:
        amounts = Amounts.of(self.result)
        fit = [[figure.name, figure.value, ""] for figure in self._figures(amounts)]
        intercept = ["Intercept", amounts.level(self.result.base), ""]
        rules = [[rule, "", ""] for rule in self.result.rules]
        return [*weight_rows(self.result, amounts), intercept, *fit, *rules]

    def export_size(self) -> QSize:
        bars = 28 * min(len(self._used()), _MOST_EXPORTED)
        return QSize(760, bars + 40 * len(self.result.rules) + AXIS_HEIGHT + FIGURES_HEIGHT + 8)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, amounts = self.result, Amounts.of(self.result)
        bottom = area.bottom() - FIGURES_HEIGHT
        draw_figures(canvas, self._figures(amounts), area.left(), bottom, area.width())
        top = self._draw_rules(canvas, area)
        room = bottom - 4 - AXIS_HEIGHT - top
        used = self._used()
        if not used:
            return
        most = _MOST_EXPORTED if self.exporting else max(int(room / _LOWEST_ROW), 1)
        widest = area.width() * (0.45 if area.width() >= _WIDE else 0.6)
        names = compact([label_runs(part.label, part.name) for part in used[:most]], widest)
        names = names[: max(int(room / least_row(names, widest, _LOWEST_ROW)), 1)]
        parts, pitch = used[: len(names)], min(room / len(names), _TALLEST_ROW)
        numbers = [_number(part, amounts, area.width() >= _WIDE) for part in parts]
        gutter = min(max(width(*name) for name in names), widest)
        edge, right = area.left() + 4 + gutter, area.right() - 4
        margins_width = max(width(margin) for _, margin in numbers)
        numbers_width = max(width(weight) for weight, _ in numbers) + margins_width
        reach = [0.0, *(p.weight + s * p.margin * has_margin(p) for p in parts for s in (-1, 1))]
        reach = [value for value in reach if math.isfinite(value)]
        x = Scale(min(reach), max(reach), edge + 8, right - numbers_width - 6)

        end = top + pitch * len(parts)
        for row, (part, name, (weight, margin)) in enumerate(
            zip(parts, names, numbers, strict=True)
        ):
            y, height = top + pitch * (row + 0.5), round(min(pitch - 7, 18))
            band = QRectF(area.left(), y - pitch / 2, area.width(), pitch)
            canvas.name(edge, band, *name, align="right", room=gutter)
            bar = QRectF(x(0), round(y - height / 2), x(part.weight) - x(0), height).normalized()
            canvas.box(bar, getattr(canvas.colours, direction(part.weight)), 2)
            if has_margin(part):
                canvas.whisker(x(part.weight - part.margin), x(part.weight + part.margin), y)
            canvas.text(right - margins_width, y, weight, align="right")
            canvas.text(right - margins_width, y, margin)
            canvas.spots.append(Spot(band, describe(part, result, amounts), part))
        canvas.line(x(0), top, x(0), end - 1, canvas.colours.border_strong)
        self._draw_key(canvas, area, end + AXIS_HEIGHT / 2, len(used) - len(parts))

    def _used(self) -> list[Part]:
        """A tree gives no weight to most parts, and its rules say more than those empty rows."""
        return [part for part in self.result.parts if part.weight or not self.result.rules]

    def _draw_key(self, canvas: Canvas, area: QRectF, y: float, hidden: int) -> None:
        result, used = self.result, 0.0
        if hidden:
            used = canvas.text(area.left() + 4, y, Run(f"{hidden} more", "faint", "caption")) + 12
        away, toward = ("lower", "higher") if result.target is None else ("away", "toward")
        target = "" if result.target is None else f" {subject(result)}"
        units = {"probability": "points", "value": ""}.get(result.units, result.units)
        key = [
            Run(f"− {away}   ", "away", "caption"),
            Run(f"+ {toward}{target}", "toward", "caption"),
        ]
        key.append(Run(f", in {units}" if units else "", "faint", "caption"))
        canvas.text(area.right() - 4, y, *key, align="right", room=area.width() - 8 - used)

    def _draw_rules(self, canvas: Canvas, area: QRectF) -> float:
        """The tree's leaves, the instance's own first, as far as they leave room for the bars."""
        top, room = area.top(), area.width() - 16
        bars = _LOWEST_ROW * len(self._used()) + AXIS_HEIGHT + FIGURES_HEIGHT + 4
        for place, rule in enumerate(self.result.rules):
            text = Run(rule, "muted" if place else "text")
            height = len(wrapped(text, room, 4)) * line_height(text.role) + 4
            if place and top + height > area.bottom() - bars:
                break
            box = QRectF(area.left(), top, area.width(), height)
            if not place:
                canvas.box(box, canvas.colours.accent_soft, 6)
            canvas.paragraph(area.left() + 8, top + 2, text, room, 4)
            canvas.spots.append(Spot(box, rule if place else f"This case's rule: {rule}"))
            top += height + 2
        return top

    def _figures(self, amounts: Amounts) -> list[Figure]:
        result = self.result
        fit = f"{result.r2:.2f}" if math.isfinite(result.r2) else "–"
        return [
            Figure(
                "Fit (R²)",
                fit.replace("-", "−"),
                "How much of the model's variation nearby the simple model reproduces, "
                "on samples that it was not fitted to. 1 is all of it.",
            ),
            Figure(
                "LIME says",
                amounts.level(result.local_prediction),
                "The simple local model's answer for this case. As it only adds up weights, "
                "it can overshoot, even past 0 or 100 %.",
            ),
            Figure(
                "The model says",
                amounts.level(result.prediction),
                "The true answer for this case. Trust the bars less if LIME's is far from it.",
            ),
        ]


def _number(part: Part, amounts: Amounts, with_margin: bool) -> tuple[Run, Run]:
    margin = f" {amounts.margin(part.margin)}" if with_margin and has_margin(part) else ""
    weight = Run(amounts.weight(part.weight), amounts.tone(part.weight), "label")
    return weight, Run(margin, "faint", "caption")
