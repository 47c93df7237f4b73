"""A table with its intervals, alone or beside their dots and whiskers."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale
from xai_desktop.ui.charts.canvas import Canvas, Run, breakable, caption, fits, width
from xai_desktop.ui.charts.exhibits.base import Depiction, axis_of, colour, ends, paled, within
from xai_desktop.ui.theme import translucent
from xai_desktop.workspace.exhibits.display import Ink, IntervalPlot, TableRow
from xai_desktop.workspace.exhibits.notation import as_text, figure_and_range, notations

_GAP, _EDGE, _RANGE_GAP = 18, 6, 6
_ONE_LINE, _TWO_LINES = 24, 34
_LEAST_TEXT, _LEAST_PLOT = 130, 130
_INKS: tuple[Ink, ...] = ("first", "other", "toward", "away")


class Slot(NamedTuple):
    """A column's place."""

    at: int  # among the headers
    left: float
    room: float


class Arrangement(NamedTuple):
    slots: list[Slot]
    stacked: bool  # whether intervals stand below their figures
    head: float  # heights
    line: float
    plot: tuple[float, float] | None  # its left and right


class TableDepiction(Depiction):
    @property
    def hidden(self) -> int:
        return len(self.display.table.lines) - len(self._lines)

    def height(self, room: float) -> float:
        laid = self._arranged(room)
        return laid.head + laid.line * len(self._lines) + self._foot

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        laid, colours = self._arranged(area.width()), canvas.colours
        top = area.top() + laid.head
        lanes = [
            QRectF(area.left(), top + at * laid.line, area.width(), laid.line)
            for at in range(len(self._lines))
        ]
        titles, *texts = as_text(self.display.table._replace(lines=self._lines))
        for line, lane, said in zip(self._lines, lanes, texts, strict=True):
            if line.chooses and self.chosen(line.chooses):
                canvas.box(lane.adjusted(0, 1, 0, 0), colours.accent_soft, 5)
            canvas.line(lane.left(), lane.top(), lane.right() - 1, lane.top(), colours.border)
            pairs = (f"{title}: {text}" for title, text in zip(titles[1:], said[1:], strict=True))
            self.link(lane, "\n".join([said[0], *pairs]), line.rows, line.chooses)
        head = QRectF(area.left(), area.top(), area.width(), laid.head - 2)
        for slot in laid.slots:
            self._draw_column(
                canvas, slot._replace(left=area.left() + slot.left), laid, head, lanes
            )
        if laid.plot and lanes:
            left, right = (area.left() + side for side in laid.plot)
            self._draw_plot(canvas, QRectF(left, head.top(), right - left, head.height()), lanes)

    @cached_property
    def _lines(self) -> Sequence[TableRow]:
        return self.display.table.lines[: self.most]

    @property
    def _plot(self) -> IntervalPlot | None:
        return found if isinstance(found := self.display.drawing, IntervalPlot) else None

    @property
    def _foot(self) -> float:
        return 2 + (AXIS_HEIGHT * (1 + bool(self._plot.ruler.title)) + 2 if self._plot else 0)

    @cached_property
    def _cells(self) -> list[list[tuple[Run, Run]]]:
        """For each column, each line's figure or text, and its interval."""
        table = self.display.table
        columns: list[list[tuple[Run, Run]]] = [[] for _ in table.headers]
        for line in self._lines:
            tone = line.gravity if line.gravity in ("bad", "warn", "good") else "text"
            for at, pair in enumerate(zip(line.values, notations(table, line), strict=True)):
                figure, interval = figure_and_range(*pair)
                is_marked = tone != "text" and (at == 0 or bool(interval))
                run = Run(
                    figure, tone if is_marked else "text", "small_strong" if interval else "small"
                )
                columns[at].append((run, Run(interval, "faint", "caption")))
        return columns

    def _is_text(self, at: int) -> bool:
        values = [line.values[at] for line in self._lines]
        return not any(map(ends, values)) and any(value is not None for value in values)

    def _title(self, at: int) -> Run:
        return caption(str(self.display.table.headers[at].title))

    def _widths(self, at: int) -> tuple[float, float]:
        """Of its figures, and of their intervals."""
        figures, intervals = (
            max((width(cell[part]) for cell in self._cells[at]), default=0) for part in (0, 1)
        )
        return figures + 1, intervals

    def _need(self, at: int, stacked: bool) -> float:
        figures, intervals = self._widths(at)
        title = self._title(at)
        longest_word = max(
            (width(caption(word.rstrip())) for word in breakable(title.text)), default=0
        )
        half = (width(title) + longest_word) / 2 + 2
        heading = min(width(title) + 1, max(half, longest_word + 1), 150)
        if self._is_text(at):
            return max(min(figures, _LEAST_TEXT), heading)
        beside = figures + (_RANGE_GAP + intervals) * bool(intervals)
        return max(max(figures, intervals) if stacked else beside, heading)

    def _arranged(self, room: float) -> Arrangement:
        """Short of room, intervals go below their figures; then the last columns are left out."""
        shown, plot = list(range(len(self._cells))), self._plot
        texts = [at for at in shown if self._is_text(at)]
        room -= 2 * _EDGE + (_LEAST_PLOT + _GAP) * bool(plot)

        def spare(stacked: bool) -> float:
            return room - sum(self._need(at, stacked) + _GAP for at in shown) + _GAP

        wish = {at: max(self._widths(at)[0] - self._need(at, False), 0) for at in texts}
        stacked = spare(False) < sum(wish.values()) / 2 and any(self._widths(at)[1] for at in shown)
        while spare(stacked) < 0 and len(shown) > 2:
            optional = [at for at in shown[1:] if not (plot and at in plot.plotted)]
            shown.remove((optional or shown)[-1])
        widths, left = {at: self._need(at, stacked) for at in shown}, max(spare(stacked), 0)
        wish = {at: wanted for at, wanted in wish.items() if at in shown}
        given = min(left, total := sum(wish.values()))
        for at, wanted in wish.items():
            widths[at] += given * wanted / (total or 1)
        left -= given
        for at in shown:  # a title on one line, if there is room for that
            if 0 < (more := width(self._title(at)) + 1 - widths[at]) <= left / (1 + bool(plot)):
                widths[at], left = widths[at] + more, left - more
        gap = _GAP + (0 if plot else left / len(shown))
        slots, x, span = [], float(_EDGE), None
        for at in shown:
            if plot and span is None and not self._is_text(at):
                span = x, x + _LEAST_PLOT + left
                x = span[1] + _GAP
            slots.append(Slot(at, x, widths[at]))
            x += widths[at] + gap
        folds = any(
            not fits([cell[0]], slot.room) for slot in slots for cell in self._cells[slot.at]
        )
        long_titles = any(not fits([self._title(slot.at)], slot.room) for slot in slots)
        line = _TWO_LINES if stacked or folds else _ONE_LINE
        return Arrangement(slots, stacked, 34 if long_titles else 22, line, span)

    def _draw_column(
        self, canvas: Canvas, slot: Slot, laid: Arrangement, head: QRectF, lanes: list[QRectF]
    ) -> None:
        right, title = slot.left + slot.room, self._title(slot.at)
        if self._is_text(slot.at):
            canvas.name(slot.left, head, title, room=slot.room)
            above = None
            for (text, _), lane in zip(self._cells[slot.at], lanes, strict=True):
                if slot.at or text != above:  # the first column names a run of lines once
                    canvas.name(slot.left, lane, text, room=slot.room)
                above = text
            return
        intervals = self._widths(slot.at)[1]
        over_figures = right - (intervals + _RANGE_GAP) * bool(intervals and not laid.stacked)
        end = min(max(over_figures, slot.left + width(title)), right)
        canvas.name(end, head, title, align="right", room=slot.room)
        for (figure, interval), lane in zip(self._cells[slot.at], lanes, strict=True):
            y = lane.center().y()
            if laid.stacked and interval.text:
                canvas.text(right, y - 6, figure, align="right")
                canvas.text(right, y + 8, interval, align="right")
            elif laid.stacked or not intervals:
                canvas.text(right, y, figure, align="right")
            else:
                canvas.text(right - intervals - _RANGE_GAP, y, figure, align="right")
                canvas.text(right - intervals, y, interval)

    def _draw_plot(self, canvas: Canvas, head: QRectF, lanes: list[QRectF]) -> None:
        plot, colours = self._plot, canvas.colours
        assert plot is not None
        found = [[ends(line.values[at]) for at in plot.plotted] for line in self._lines]
        values = [value for line in found for each in line for value in each]
        axis = axis_of(
            plot.ruler, [*values, *(mark.value for mark in plot.landmarks)], plot.as_bars
        )
        x, top, bottom = (
            Scale(*axis[:2], head.left(), head.right()),
            lanes[0].top(),
            lanes[-1].bottom(),
        )
        if len(axis.ticks(x, 64)) < 2:  # a narrow plot still needs a scale
            axis = axis._replace(marks=axis.ticks(x, 28))
        drawing.draw_across(canvas, axis, x, top, bottom, head.adjusted(-8, 0, 8, 0))
        inks = [colour(ink, colours) for ink in _INKS]
        key = [(self._title(at).text, ink) for at, ink in zip(plot.plotted, inks, strict=False)]
        taken = (
            head.left()
            if len(key) < 2
            else drawing.draw_key(canvas, key, head.left(), top - 12, head.right())
        )
        for mark in plot.landmarks:
            at, name = within(x, mark.value), caption(str(mark.name))
            canvas.line(at, top, at, bottom, colours.muted, dashed=True)
            start = min(max(at - width(name) / 2, head.left()), head.right() - width(name))
            if name.text and start >= taken:
                taken = start + 8 + canvas.text(start, top - 12, name)
        for line, lane, row in zip(found, lanes, self._lines, strict=True):
            for count, (value, ink) in enumerate(zip(line, inks, strict=False)):
                y = lane.center().y() + 9 * (count - (len(line) - 1) / 2)
                if len(line) == 1 and row.gravity in ("bad", "warn"):
                    ink = getattr(colours, row.gravity)
                if value and np.isfinite(value[0]):
                    _draw_estimate(canvas, x, y, value, ink, plot.as_bars * 12 / len(line))


def _draw_estimate(
    canvas: Canvas, x: Scale, y: float, value: Sequence[float], ink: str, bar: float
) -> None:
    """`bar` is its thickness; with 0 it is a dot."""
    middle, *interval = (within(x, each) for each in value if not np.isnan(each))
    has_interval = len(interval) == 2 and interval[1] - interval[0] >= 1
    if bar:
        drawing.draw_bar(canvas, within(x, 0), middle, y, paled(ink, canvas.colours), bar)
        if has_interval:
            canvas.whisker(interval[0], interval[1], y)
        return
    if has_interval:
        canvas.box(
            QRectF(interval[0], y - 2, interval[1] - interval[0], 4), translucent(ink, 0.35), 2
        )
    canvas.dot(middle, y, 3.5, ink)
