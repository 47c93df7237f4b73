"""Any method's weights as bars, with their error bars."""

import math

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.gradients.result import GradCamResult
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Attribution, Part
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Phrase, tr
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
from xai_desktop.ui.charts.regions import (
    LOWEST_REGION_ROW,
    TALLEST_REGION_ROW,
    draw_region_name,
    region_name_width,
)
from xai_desktop.ui.theme import Palette

LOWEST_ROW, _TALLEST_ROW = 18, 36
_MOST_EXPORTED, MOST_REGIONS_EXPORTED = 30, 8
_WIDE = 520  # from this width on, margins are written out as well as drawn


class Bars(Chart):
    result: Attribution
    name = Phrase("Weights")

    def __init__(self, result: Attribution | None = None, palette: Palette | None = None) -> None:
        super().__init__(tr(self.name), result, palette)

    def heading(self) -> tuple[str, str]:
        return METHODS[self.result.method].title, quantity(self.result)

    def table(self) -> list[list[str]]:
        return weight_rows(self.result, Amounts.of(self.result))

    def export_size(self) -> QSize:
        pitch, most = (44, MOST_REGIONS_EXPORTED) if self.thumbnails else (28, _MOST_EXPORTED)
        return QSize(760, pitch * min(len(self._used()), most) + AXIS_HEIGHT + 8)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, amounts, used = self.result, Amounts.of(self.result), self._used()
        if not used:
            return
        write = self._write_regions if self.thumbnails else self._write_names
        lanes, left, right = write(canvas, area.adjusted(0, 0, 0, -4 - AXIS_HEIGHT), used, amounts)
        parts = used[: len(lanes)]
        reach = [0.0, *(p.weight + s * p.margin * has_margin(p) for p in parts for s in (-1, 1))]
        reach = [value for value in reach if math.isfinite(value)]
        x, end = Scale(min(reach), max(reach), left, right), lanes[-1].bottom()
        for part, lane in zip(parts, lanes, strict=True):
            y, height = lane.center().y(), round(min(lane.height() - 7, 18))
            bar = QRectF(x(0), round(y - height / 2), x(part.weight) - x(0), height).normalized()
            tone = "accent" if self._is_heat else direction(part.weight)
            canvas.box(bar, getattr(canvas.colours, tone), 2)
            if has_margin(part):
                canvas.whisker(x(part.weight - part.margin), x(part.weight + part.margin), y)
            canvas.spots.append(Spot(lane, describe(part, result, amounts), part))
        canvas.line(x(0), area.top(), x(0), end - 1, canvas.colours.border_strong)
        self._draw_key(canvas, area, end + AXIS_HEIGHT / 2, len(used) - len(parts))

    def _write_names(
        self, canvas: Canvas, area: QRectF, used: list[Part], amounts: Amounts
    ) -> tuple[list[QRectF], float, float]:
        """A lane for each part that fits, and the left and right of the room for the bars."""
        room = area.height()
        most = _MOST_EXPORTED if self.exporting else max(int(room / LOWEST_ROW), 1)
        widest = area.width() * (0.45 if area.width() >= _WIDE else 0.6)
        names = compact([label_runs(part.label, part.name) for part in used[:most]], widest)
        names = names[: max(int(room / least_row(names, widest, LOWEST_ROW)), 1)]
        lanes = _lanes(area, len(names), _TALLEST_ROW)
        numbers = [_number(part, amounts, area.width() >= _WIDE) for part in used[: len(names)]]
        gutter = min(max(width(*name) for name in names), widest)
        edge = area.left() + 4 + gutter
        right = area.right() - 4 - max(width(margin) for _, margin in numbers)
        for lane, name, (weight, margin) in zip(lanes, names, numbers, strict=True):
            canvas.name(edge, lane, *name, align="right", room=gutter)
            canvas.text(right, lane.center().y(), weight, align="right")
            canvas.text(right, lane.center().y(), margin)
        return lanes, edge + 8, right - max(width(weight) for weight, _ in numbers) - 6

    def _write_regions(
        self, canvas: Canvas, area: QRectF, used: list[Part], amounts: Amounts
    ) -> tuple[list[QRectF], float, float]:
        count = min(len(used), max(int(area.height() / LOWEST_REGION_ROW), 1))
        count = min(count, MOST_REGIONS_EXPORTED) if self.exporting else count
        lanes, gutter = _lanes(area, count, TALLEST_REGION_ROW), 0.0
        for lane, part in zip(lanes, used, strict=False):
            heat = [Run(amounts.size(part.weight), "accent", "label")]
            figures = heat if self._is_heat else _number(part, amounts, True)
            draw_region_name(canvas, lane, part, figures)
            gutter = max(gutter, region_name_width(part, figures, lane.height()))
        return lanes, area.left() + gutter + 16, area.right() - 8

    @property
    def _is_heat(self) -> bool:
        """It has no sign, and must not pass for weights."""
        return isinstance(self.result, GradCamResult)

    def _used(self) -> list[Part]:
        return list(self.result.parts)

    def _draw_key(self, canvas: Canvas, area: QRectF, y: float, hidden: int) -> None:
        result, used = self.result, 0.0
        if hidden:
            more = Run(tr("{count} more", count=hidden), "faint", "caption")
            used = canvas.text(area.left() + 4, y, more) + 12
        away, toward = tr("lower", context="prediction"), tr("higher", context="prediction")
        if result.target is not None:
            away, toward = (
                tr("away", context="from a class"),
                tr("toward {target}", target=subject(result)),
            )
        key = [Run(f"− {away}   ", "away", "caption"), Run(f"+ {toward}", "toward", "caption")]
        if result.units != "value":
            units = tr("points") if result.units == "probability" else units_words(result.units)
            key.append(Run(tr(", in {units}", units=units), "faint", "caption"))
        canvas.text(area.right() - 4, y, *key, align="right", room=area.width() - 8 - used)


def _lanes(area: QRectF, count: int, tallest: float) -> list[QRectF]:
    pitch = min(area.height() / count, tallest)
    return [
        QRectF(area.left(), area.top() + at * pitch, area.width(), pitch) for at in range(count)
    ]


def _number(part: Part, amounts: Amounts, with_margin: bool) -> tuple[Run, Run]:
    margin = f" {amounts.margin(part.margin)}" if with_margin and has_margin(part) else ""
    weight = Run(amounts.weight(part.weight), amounts.tone(part.weight), "label")
    return weight, Run(margin, "faint", "caption")
