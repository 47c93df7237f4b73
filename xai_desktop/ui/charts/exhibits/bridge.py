"""A waterfall from one figure to another."""

from functools import cached_property
from itertools import accumulate

from PySide6.QtCore import QRectF

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale
from xai_desktop.ui.charts.canvas import TWO_LINES, Canvas, Run, fits, width
from xai_desktop.ui.charts.exhibits.base import Depiction, axis_of, ends
from xai_desktop.ui.charts.labels import direction
from xai_desktop.workspace.exhibits.display import Bridge, Notation
from xai_desktop.workspace.exhibits.notation import figure_and_range, said, written

_LINE, _NAMES_SHARE = 24, 0.4
_CHANGES: dict[Notation, Notation] = {"percent": "points", "points": "points", "score": "change"}


class BridgeDepiction(Depiction):
    @property
    def hidden(self) -> int:
        beyond = len(self._bridge.parts) - self.most
        return beyond if beyond > 1 else 0

    def height(self, room: float) -> float:
        fit = all(fits(name, _NAMES_SHARE * room) for name in self._names)
        return len(self._names) * (_LINE if fit else TWO_LINES + 3) + self._foot

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        bridge, colours = self._bridge, canvas.colours
        level = bridge.ruler.notation
        change = _CHANGES.get(level, "signed")
        body = area.adjusted(0, 0, 0, -self._foot)
        lanes, left = drawing.named_lanes(
            canvas, body, self._names, _NAMES_SHARE, (_LINE, 34), "right"
        )
        if len(lanes) < len(self._names):
            return
        parts = [part for _, part in self._parts]
        sums = list(accumulate((ends(part)[0] for part in parts), initial=bridge.start[1]))
        labels = [figure_and_range(part, change) for part in parts]
        asides = [Run(interval, "faint", "caption") for _, interval in labels]
        aside = max(map(width, asides), default=0)
        figures = [
            *(text for text, _ in labels),
            *(written(end, level) for end in (sums[0], sums[-1])),
        ]
        right = area.right() - 6 - (aside + 6) * bool(aside)
        reach = [
            start + end for start, part in zip(sums, parts, strict=False) for end in ends(part)
        ]
        axis = axis_of(bridge.ruler._replace(span=None), [*sums, *reach])
        widest = max(width(Run(text, role="small_strong")) for text in figures)
        x = Scale(axis.low, axis.high, left + 8, right - widest - 16)
        if level == "percent":  # a running sum may pass beyond what a share can be
            axis = axis._replace(marks=[mark for mark in axis.ticks(x, 64) if 0 <= mark[0] <= 1])
        drawing.draw_across(canvas, axis, x, body.top(), lanes[-1].bottom(), area)
        for (name, value), lane in ((bridge.start, lanes[0]), (bridge.end, lanes[-1])):
            text = written(value, level)
            canvas.dot(x(value), lane.center().y(), 4, colours.text)
            canvas.text(right, lane.center().y(), Run(text, role="small_strong"), align="right")
            self.link(lane, f"{name}: {text}", None, None)
        for at, total in enumerate(sums):
            canvas.line(
                x(total),
                lanes[at].center().y(),
                x(total),
                lanes[at + 1].center().y(),
                colours.faint,
            )
        for at, ((name, part), lane) in enumerate(zip(self._parts, lanes[1:], strict=False)):
            y, (value, *interval) = lane.center().y(), ends(part)
            tone = direction(value * any(digit in labels[at][0] for digit in "123456789"))
            drawing.draw_bar(canvas, x(sums[at]), x(sums[at + 1]), y, getattr(colours, tone), 14)
            if interval and x(sums[at] + interval[1]) - x(sums[at] + interval[0]) >= 2:
                canvas.whisker(x(sums[at] + interval[0]), x(sums[at] + interval[1]), y)
            canvas.text(right, y, Run(labels[at][0], tone, "small_strong"), align="right")
            canvas.text(right + 6, y, asides[at])
            is_own = bridge.rows and at < len(bridge.parts) - self.hidden
            unit = " " + tr("points") if change == "points" else ""
            self.link(
                lane,
                f"{name}\n{said(part, change)}{unit}",
                bridge.rows[at] if is_own else None,
                None,
            )

    @property
    def _bridge(self) -> Bridge:
        assert isinstance(self.display.drawing, Bridge)
        return self.display.drawing

    @property
    def _foot(self) -> int:
        return AXIS_HEIGHT * (1 + bool(str(self._bridge.ruler.title))) + 4

    @cached_property
    def _parts(self) -> list[tuple[str, Estimate | float]]:
        """The smallest are summed. Their intervals, which cannot be, are in the table."""
        parts = [(str(name), part) for name, part in self._bridge.parts]
        if not self.hidden:
            return parts
        rest = sum(ends(part)[0] for _, part in parts[self.most :])
        return [*parts[: self.most], (Phrase("{count:,} others", count=self.hidden).text, rest)]

    @cached_property
    def _names(self) -> list[list[Run]]:
        start, end = (
            [Run(str(name), role="small_strong")]
            for name, _ in (self._bridge.start, self._bridge.end)
        )
        return [start, *([Run(name)] for name, _ in self._parts), end]
