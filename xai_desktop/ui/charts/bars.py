"""Any method's weights as bars, with their error bars."""

import math

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution, Part
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale
from xai_desktop.ui.charts.canvas import (
    Canvas,
    Run,
    Spot,
    compact,
    least_row,
    width,
)
from xai_desktop.ui.charts.chart import Chart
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

LOWEST_ROW, _TALLEST_ROW = 18, 36
_MOST_EXPORTED = 30
_WIDE = 520  # from this width on, margins are written out as well as drawn


class Bars(Chart):
    result: Attribution
    name = "Weights"

    def __init__(self, result: Attribution | None = None, palette: Palette | None = None) -> None:
        super().__init__(self.name, result, palette)

    def heading(self) -> tuple[str, str]:
        return METHODS[self.result.method].title, quantity(self.result)

    def table(self) -> list[list[str]]:
        return weight_rows(self.result, Amounts.of(self.result))

    def export_size(self) -> QSize:
        return QSize(760, 28 * min(len(self._used()), _MOST_EXPORTED) + AXIS_HEIGHT + 8)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, amounts, top = self.result, Amounts.of(self.result), area.top()
        room = area.height() - 4 - AXIS_HEIGHT
        used = self._used()
        if not used:
            return
        most = _MOST_EXPORTED if self.exporting else max(int(room / LOWEST_ROW), 1)
        widest = area.width() * (0.45 if area.width() >= _WIDE else 0.6)
        names = compact([label_runs(part.label, part.name) for part in used[:most]], widest)
        names = names[: max(int(room / least_row(names, widest, LOWEST_ROW)), 1)]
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
        return list(self.result.parts)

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


def _number(part: Part, amounts: Amounts, with_margin: bool) -> tuple[Run, Run]:
    margin = f" {amounts.margin(part.margin)}" if with_margin and has_margin(part) else ""
    weight = Run(amounts.weight(part.weight), amounts.tone(part.weight), "label")
    return weight, Run(margin, "faint", "caption")
