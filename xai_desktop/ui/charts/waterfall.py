"""Shapley values as steps from the base value to the prediction."""

from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize
from scipy.special import expit, logit

from xai_desktop.engine.methods.shap import base_name, game_name, group_words
from xai_desktop.engine.results import Z95, Part, ShapResult
from xai_desktop.engine.summary import sample_words
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, draw_ticks, round_ticks, tick
from xai_desktop.ui.charts.bars import MOST_REGIONS_EXPORTED
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, least_row, width
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.drawing import number_tick, tick_for
from xai_desktop.ui.charts.labels import (
    Amounts,
    describe,
    direction,
    has_margin,
    label_runs,
    quantity,
    rival,
    share_tick,
    subject,
    weight_rows,
)
from xai_desktop.ui.charts.regions import (
    LOWEST_REGION_ROW,
    TALLEST_REGION_ROW,
    draw_region_name,
    region_name_width,
)
from xai_desktop.ui.theme import Palette, translucent
from xai_desktop.wording import percent

_LOWEST_ROW, _TALLEST_ROW = 18, 40
_MOST_EXPORTED = 20
_GAP = 6
_END_ROW = 28  # of the base and of the prediction, between which thumbnails stand
_TIED = Phrase("tied", context="in a ranking")
_OTHERS = -1  # the index of the part that stands for those folded away
_TAILS = (0.05, 0.01, 0.001, 1e-4, 1e-5, 1e-6)


def folded(parts: tuple[Part, ...], most: int, base_margin: float = 0.0) -> list[Part]:
    """At most `most` steps with the same sum: the smallest parts become one."""
    if len(parts) <= most:
        return list(parts)
    kept, rest = parts[: most - 1], parts[most - 1 :]
    # The errors are correlated, so this is a bound. All together have only the base's error.
    margin = min(base_margin + sum(part.margin for part in kept), sum(p.margin for p in rest))
    name, weight = tr("{count:,} others", count=len(rest)), sum(part.weight for part in rest)
    return [*kept, Part(index=_OTHERS, name="", label=name, weight=weight, margin=margin)]


class _StepLanes(NamedTuple):
    steps: list[Part]
    lanes: list[QRectF]  # the base's, one for each step, and the prediction's
    edge: float  # where their names end


class Waterfall(Chart):
    result: ShapResult

    def __init__(self, result: ShapResult | None = None, palette: Palette | None = None) -> None:
        super().__init__(tr("SHAP waterfall"), result, palette)

    def heading(self) -> tuple[str, str]:
        result = self.result
        unsampled = tr("exact") if result.exact else tr("not sampled")
        accuracy = tr("estimated, with 95 % intervals") if result.estimated else unsampled
        if result.of_sample:
            accuracy = tr("from {sample}, with 95 % intervals", sample=sample_words(result))
        elif result.of_unmeasured_sample and result.exact:
            accuracy = tr("exact for a sample of {rows:,} rows", rows=result.background_rows)
        about = tr(
            "Shapley values in {units} units, {mode}, {accuracy}",
            units=units_words(result.units),
            mode=game_name(result),
            accuracy=accuracy,
        )
        if group := group_words(result):
            about = tr("{subtitle}. Compared with the {rows}", subtitle=about, rows=group)
        if other := rival(result):
            return tr(
                "Why {target} rather than {rival}", target=subject(result), rival=other
            ), about
        if result.target is None:
            return tr("What pushed the prediction"), about
        return tr("What pushed the score for {target}", target=subject(result)), about

    def table(self) -> list[list[str]]:
        result, amounts = self.result, Amounts.of(self.result)
        header, *rows = weight_rows(result, amounts)
        base = [_start(result), amounts.level(result.base), ""]
        return [header, base, *rows, [tr("This prediction"), amounts.level(result.prediction), ""]]

    def export_size(self) -> QSize:
        count = len(self.result.parts)
        if self.thumbnails:
            rows = 44 * min(count, MOST_REGIONS_EXPORTED) + 2 * _END_ROW
            return QSize(760, rows + 2 * AXIS_HEIGHT * (1 + self.result.sigmoid))
        return QSize(760, 28 * (min(count, _MOST_EXPORTED) + 2) + 2 * AXIS_HEIGHT)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        result, amounts = self.result, Amounts.of(self.result)
        titles = [
            tick(quantity(result)),
            tick(tr("Probability of {target}", target=subject(result))),
        ]
        write = self._write_regions if self.thumbnails else self._write_names
        steps, lanes, edge = write(canvas, area, titles[: 1 + result.sigmoid])
        levels = list(accumulate((step.weight for step in steps), initial=result.base))
        left = edge + 12 + (width(tick(tr(_TIED))) + _GAP) * any(step.tied for step in steps[:-1])
        plot = QRectF(QPointF(left, lanes[0].top()), lanes[-1].bottomRight())
        numbers = [[] if self.thumbnails else _number(step, amounts) for step in steps]
        x = self._scale(steps, levels, numbers, plot)

        self._draw_axes(canvas, x.widened(plot.left(), plot.right()), plot, amounts)
        middles = [lane.center().y() for lane in lanes]
        for level, (y, next_y) in zip(levels, pairwise(middles), strict=True):
            canvas.line(x(level), y, x(level), next_y, canvas.colours.faint)
        canvas.spots.append(Spot(lanes[0], _about_base(result, amounts)))
        for step, level, lane, number in zip(steps, levels, lanes[1:], numbers, strict=False):
            _draw_step(canvas, step, x, level, lane, number)
            part = None if step.index == _OTHERS else step
            canvas.spots.append(Spot(lane, describe(step, result, amounts), part))
        _draw_ties(canvas, steps, edge + 4, middles[1:])
        self._draw_ends(canvas, x, plot, (middles[0], middles[-1]), amounts)

    def _write_names(self, canvas: Canvas, area: QRectF, titles: list[Run]) -> _StepLanes:
        """`titles` are those of the lower axis and of any upper one."""
        result = self.result
        top = area.top() + (AXIS_HEIGHT if result.sigmoid else 0)
        room = area.bottom() - AXIS_HEIGHT - top
        most = _MOST_EXPORTED if self.exporting else max(int(room / _LOWEST_ROW) - 2, 2)
        widest = area.width() * 0.42
        least = least_row(map(self._name, result.parts[:most]), widest, _LOWEST_ROW)
        most = min(most, max(int(room / least) - 2, 2))
        steps = folded(result.parts, most, Z95 * result.base_stderr)
        lanes = _stacked(area, top, [min(room / (len(steps) + 2), _TALLEST_ROW)] * (len(steps) + 2))
        first, last = self._ends()
        names = [[first], *map(self._name, steps), [last]]
        gutter = min(max(*(width(*name) for name in names), *map(width, titles)), widest)
        edge = area.left() + 4 + gutter
        ys = lanes[-1].bottom() + AXIS_HEIGHT / 2, top - AXIS_HEIGHT / 2
        for title, y in zip(titles, ys, strict=False):
            canvas.text(edge, y, title, align="right", room=gutter)
        for name, lane in zip(names, lanes, strict=True):
            canvas.name(edge, lane, *name, align="right", room=gutter)
        return _StepLanes(steps, lanes, edge)

    def _write_regions(self, canvas: Canvas, area: QRectF, titles: list[Run]) -> _StepLanes:
        """The pane is narrow beside a photo, so the axes' titles have lines of their own."""
        result, amounts = self.result, Amounts.of(self.result)
        top = area.top() + 2 * AXIS_HEIGHT * result.sigmoid
        room = area.bottom() - 2 * AXIS_HEIGHT - top - 2 * _END_ROW
        most = MOST_REGIONS_EXPORTED if self.exporting else max(int(room / LOWEST_REGION_ROW), 2)
        steps = folded(result.parts, most, Z95 * result.base_stderr)
        pitch = min(room / max(len(steps), 1), TALLEST_REGION_ROW)
        lanes = _stacked(area, top, [_END_ROW, *[pitch] * len(steps), _END_ROW])
        left, gutter = area.left() + 4, 96.0
        for step, lane in zip(steps, lanes[1:], strict=False):
            draw_region_name(canvas, lane, step, number := _number(step, amounts))
            gutter = max(gutter, region_name_width(step, number, pitch))
        for name, lane in zip(self._ends(), (lanes[0], lanes[-1]), strict=True):
            canvas.name(left, lane, name, room=gutter)
        ys = lanes[-1].bottom() + 1.5 * AXIS_HEIGHT, area.top() + AXIS_HEIGHT / 2
        for title, y in zip(titles, ys, strict=False):
            canvas.text(area.right() - 4, y, title, align="right", room=area.width() - 8)
        return _StepLanes(steps, lanes, left + gutter)

    def _ends(self) -> tuple[Run, Run]:
        return Run(_start(self.result), "muted"), Run(tr("This prediction"), role="small_strong")

    @staticmethod
    def _name(step: Part) -> tuple[Run, ...]:
        if step.index == _OTHERS:
            return (Run(step.label, "muted"),)
        return label_runs(step.label, step.name)

    @staticmethod
    def _scale(
        steps: list[Part], levels: list[float], numbers: list[list[Run]], plot: QRectF
    ) -> Scale:
        """Leave room at each side for the numbers at the arrows' tips."""
        reach, room = list(levels), {False: 16.0, True: 16.0}
        for step, end, number in zip(steps, levels[1:], numbers, strict=True):
            if has_margin(step):
                reach += [end - step.margin, end + step.margin]
            needed = min(width(*number) + 2 * _GAP, plot.width() * 0.4)
            room[step.weight >= 0] = max(room[step.weight >= 0], needed)
        if min(reach) == max(reach):  # the only tick would be the base, with all its digits
            slack = 0.1 * max(abs(reach[0]), 1)
            reach += [reach[0] - slack, reach[0] + slack]
        return Scale(min(reach), max(reach), plot.left() + room[False], plot.right() - room[True])

    def _draw_axes(self, canvas: Canvas, x: Scale, plot: QRectF, amounts: Amounts) -> None:
        least = -1 if amounts.is_difference else 0
        values = [v for v in x.ticks(72) if not amounts.is_probability or least <= round(v, 9) <= 1]
        in_points = amounts.is_probability and amounts.is_difference
        words = _points if in_points else tick_for(self.result.units)
        ticks = [(x(value), tick(words(value))) for value in values]
        below = plot.bottom() + AXIS_HEIGHT / 2
        for place in draw_ticks(canvas, ticks, below, plot.left(), plot.right()):
            canvas.line(place, plot.top(), place, plot.bottom(), canvas.colours.sunken)
        if not self.result.sigmoid:
            return
        low, high = float(expit(x.low)), float(expit(x.high))
        shares = [*round_ticks(low, high, plot.width() / 56), *_TAILS, *(1 - t for t in _TAILS)]
        shown = [share for share in shares if low <= share <= high and 1e-9 < share < 1 - 1e-9]
        shown.sort(key=lambda share: abs(share - 0.5))
        ticks = [(x(logit(share)), tick(share_tick(share))) for share in shown]
        above = plot.top() - AXIS_HEIGHT / 2 - 1
        canvas.line(plot.left(), plot.top(), plot.right(), plot.top(), canvas.colours.border)
        for place in draw_ticks(canvas, ticks, above, plot.left(), plot.right()):
            canvas.line(place, plot.top() - 2, place, plot.top(), canvas.colours.faint)

    def _draw_ends(
        self, canvas: Canvas, x: Scale, plot: QRectF, ys: tuple[float, float], amounts: Amounts
    ) -> None:
        result = self.result
        # The sigmoid of the mean log-odds is not the mean probability, so the base shows none.
        base = [Run(amounts.level(result.base), "muted")]
        final = [Run(amounts.level(result.prediction), role="small_strong")]
        if result.sigmoid:
            chance = percent(float(expit(result.prediction)))
            final += [Run("  →  ", "faint"), Run(chance, role="small_strong")]
        ends = (
            (result.base, base, canvas.colours.faint),
            (result.prediction, final, canvas.colours.text),
        )
        for (value, runs, colour), y in zip(ends, ys, strict=True):
            place = int(x(value)) + 0.5
            canvas.dot(place, y, 4, colour)
            if place + 10 + width(*runs) <= plot.right():
                canvas.text(place + 10, y, *runs)
            else:
                canvas.text(place - 10, y, *runs, align="right")


def _start(result: ShapResult) -> str:
    if not result.comparison:
        return base_name(result)
    if result.of_sample:
        return tr("{count:,} of {rows}", count=result.background_rows, rows=group_words(result))
    return str(group_words(result))


def _stacked(area: QRectF, top: float, heights: list[float]) -> list[QRectF]:
    tops = accumulate(heights, initial=top)
    return [QRectF(area.left(), y, area.width(), h) for y, h in zip(tops, heights, strict=False)]


def _points(difference: float) -> str:
    return f"{number_tick(round(difference * 100, 10))} {tr('pts')}"


def _draw_ties(canvas: Canvas, steps: list[Part], x: float, middles: list[float]) -> None:
    """A bracket beside the names of each run of steps whose order is not settled."""
    x, colour = int(x) + 0.5, canvas.colours.muted
    for tied, run in groupby(range(len(steps) - 1), key=lambda at: steps[at].tied):
        if tied:
            places = list(run)
            ys = [int(y) + 0.5 for y in middles[places[0] : places[-1] + 2]]
            canvas.line(x + 4, ys[0], x + 4, ys[-1], colour)
            for y in ys:
                canvas.line(x, y, x + 4, y, colour)
            canvas.text(x + 8, (ys[0] + ys[-1]) / 2, tick(tr(_TIED)))


def _about_base(result: ShapResult, amounts: Amounts) -> str:
    margin = f" {amounts.margin(Z95 * result.base_stderr)}" if result.base_stderr else ""
    lines = [f"{_start(result)}: {amounts.level(result.base)}{margin}", tr("The steps start here.")]
    if result.sigmoid and result.background_rows != 1:
        lines.append(
            tr("This is an average of log-odds, so the upper axis is not the average probability.")
        )
    return "\n".join(lines)


def _number(step: Part, amounts: Amounts) -> list[Run]:
    runs = [Run(amounts.weight(step.weight), amounts.tone(step.weight), "label")]
    margin = f" {amounts.margin(step.margin)}" if has_margin(step) else ""
    return [*runs, tick(margin + amounts.unit)] if step.weight or margin else runs


def _draw_step(
    canvas: Canvas, step: Part, x: Scale, level: float, lane: QRectF, number: list[Run]
) -> None:
    """An arrow from `level`, its error bar, and its number beyond both."""
    y, height = lane.center().y(), min(lane.height() - 5, 22)
    end, sign = level + step.weight, 1 if step.weight >= 0 else -1
    tail = x(level)
    tip = tail + sign * max(abs(x(end) - tail), 2)
    neck = tip - sign * min(height * 0.35, abs(tip - tail) - 2)
    top, bottom = round(y - height / 2), round(y - height / 2) + round(height)
    colour = getattr(canvas.colours, direction(step.weight))
    outline = [(tail, top), (neck, top), (tip, (top + bottom) / 2), (neck, bottom), (tail, bottom)]
    if step.weight:
        canvas.polygon(outline, translucent(colour, 0.55 if step.index == _OTHERS else 1))
    if has_margin(step):
        canvas.whisker(x(end - step.margin), x(end + step.margin), y)
        tip = sign * max(sign * tip, sign * x(end + sign * step.margin))
    canvas.text(tip + sign * _GAP, y, *number, align="left" if sign > 0 else "right")
