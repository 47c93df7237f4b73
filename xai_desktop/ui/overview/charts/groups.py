"""Groups of rows side by side."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.direction import isolate
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, tick
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    amount,
    effects_said,
    rows_said,
    sentences,
    units_said,
    with_interval,
)
from xai_desktop.ui.overview.charts.points import PointChart
from xai_desktop.ui.overview.charts.shades import level_colours
from xai_desktop.ui.theme import Palette, translucent
from xai_desktop.wording import cell, score, whole
from xai_desktop.workspace.overview.groups import Comparison

_MOST_PLAYERS = 8


def _colours(comparison: Comparison, palette: Palette) -> list[str]:
    """By group code."""
    colours = level_colours(palette, comparison.groups[-1].code + 1)
    if comparison.groups[-1].is_rest:
        colours[-1] = palette.faint
    return colours


def _scope(comparison: Comparison) -> str:
    answers = comparison.answers
    return _limited(tr("From {rows}", rows=rows_said(len(answers.rows), answers.total)), comparison)


def _limited(lead: str, comparison: Comparison) -> str:
    """A report's reader does not see the controls."""
    grouping = comparison.grouping
    text, lassoed = grouping.text.strip(), grouping.lassoed
    column, text = comparison.column.name, text and isolate(shown_filter(text))
    if not text and lassoed is None:
        return (
            tr("{scope}, split by “{column}”", scope=lead, column=column)
            if grouping.split
            else lead
        )
    if lassoed is None:
        those = tr("those where {filter}", filter=text)
    elif text:
        those = tr("those where {filter} among {rows:,} in a lasso", filter=text, rows=len(lassoed))
    else:
        those = tr("those among {rows:,} in a lasso", rows=len(lassoed))
    if grouping.split:
        return tr(
            "{scope}; {those}, split by “{column}”, beside the rest",
            scope=lead,
            those=those,
            column=column,
        )
    return tr("{scope}; {those} beside the rest", scope=lead, those=those)


def _draw_estimate(canvas: Canvas, x: Scale, y: float, found: Estimate, colour: str) -> None:
    low, high = x(max(found.low, x.low)), x(min(found.high, x.high))
    drawing.draw_bar(canvas, low, high, y, translucent(colour, 0.35), 4)
    canvas.dot(x(found.value), y, 3.2, colour)


def _row_spot(lane: QRectF, header: list[str], cells: list[str]) -> Spot:
    return Spot(lane, "\n".join(map(": ".join, zip(header, cells, strict=True))))


@lru_cache(maxsize=1)
def _placed(comparison: Comparison) -> tuple[Floats, Axis]:
    return drawing.column_axis(comparison.cells[comparison.answers.rows], comparison.column)


class GroupPoints(PointChart):
    title = Phrase("Choose the groups")
    term = "groups"
    drag_lassos = True
    result: Comparison

    def note(self) -> str:
        if self.result.groups[0].is_rest:
            return tr("No row passes the filter.")
        return tr(
            "{scope}. Draw around points to compare them with the rest.", scope=_scope(self.result)
        )

    def table(self) -> list[list[str]]:
        return [
            [tr("Group"), tr("Rows")],
            *([each.name, whole(each.size)] for each in self.result.groups),
        ]

    def describe(self, point: int) -> str:
        answers, column = self.result.answers, self.result.column
        value = column.value(self.result.cells[answers.rows[point]])
        said = score(answers.scored.scores[point, self.result.output], answers.scored.model.units)
        return f"{column.name} = {cell(value)}\n{self._score_name()}: {said}"

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        answers, (places, axis) = self.result.answers, _placed(self.result)
        scores, units = answers.scored.scores[:, self.result.output], answers.scored.model.units
        up = Axis(*drawing.padded(scores), self._score_name(), drawing.tick_for(units))
        scales = self.draw_frame(canvas, area, axis, up)
        codes, colours = self.result.codes[answers.rows], _colours(self.result, canvas.colours)
        self.draw_points(canvas, scales, (places, scores), codes, colours, answers.rows)

    def _score_name(self) -> str:
        classes = self.result.answers.scored.model.class_names
        if not classes:
            return tr("Prediction")
        return tr("Score of {label}", label=class_name(classes[self.result.output]))


class GroupFigures(OverviewChart):
    title = Phrase("How the groups fare")
    term = "groups"
    result: Comparison

    def note(self) -> str:
        model, scope = self.result.answers.scored.model, _scope(self.result)
        if model.cutoff is not None:
            cutoff = from_cutoff(model.class_names[model.event], model.cutoff, model.units)
            scope = tr("{scope}; {cutoff}", scope=scope, cutoff=cutoff)
        if isinstance(model, StandIn):
            return tr(
                "{scope}; outcomes and mistakes from held-out rows only; 95 % intervals.",
                scope=scope,
            )
        return tr("{scope}; 95 % intervals.", scope=scope)

    def export_size(self) -> QSize:
        return QSize(760, 24 + 36 * len(self.result.groups))

    def table(self) -> list[list[str]]:
        rows = [
            [
                group.name,
                whole(group.size),
                *(with_interval(each, self._shares) for each in group.figures),
            ]
            for group in self.result.groups
        ]
        return [[tr("Group"), tr("Rows"), *self.result.figures], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        groups, names = self.result.groups, self.result.figures
        colours, (header, *table) = _colours(self.result, canvas.colours), self.table()
        body, runs = area.adjusted(12, KEY_HEIGHT, 0, 0), [[Run(each.name)] for each in groups]
        lanes, left = drawing.named_lanes(canvas, body, runs, 0.28, (14, 56))
        left += 54
        canvas.text(left - 6, area.top() + 7, caption(tr("Rows")), align="right")
        for lane, group, said in zip(lanes, groups, table, strict=False):
            y = lane.center().y()
            lane.setLeft(area.left())
            canvas.line(lane.left(), lane.top(), lane.right(), lane.top(), canvas.colours.border)
            canvas.dot(lane.left() + 6, y, 4, colours[group.code])
            canvas.text(left - 6, y, Run(said[1], "muted"), align="right")
            canvas.spots.append(_row_spot(lane, header, said))
        if len(lanes) < len(groups):
            canvas.text(
                area.left(),
                area.top() + 7,
                tick(tr("{shown} of {total} groups", shown=len(lanes), total=len(groups))),
            )
        wide = (area.right() - left) / len(names)
        for at, name in enumerate(names):
            start, figures = left + at * wide + 14, [group.figures[at] for group in groups]
            canvas.text(start, area.top() + 7, caption(name), room=wide - 16)
            ends = [end for each in figures if each for end in (each.low, each.high)] or [0]
            x = Scale(*drawing.padded([*ends, *[0] * self._shares]), start + 56, start + wide - 20)
            for lane, group, found in zip(lanes, groups, figures, strict=False):
                y, text = lane.center().y(), amount(found.value, self._shares) if found else "–"
                canvas.text(start + 48, y, Run(text, role="small_strong"), align="right", room=58)
                if found:
                    _draw_estimate(canvas, x, y, found, colours[group.code])

    @property
    def _shares(self) -> bool:
        return self.result.answers.scored.model.classes is not None


class GroupEffects(OverviewChart):
    title = Phrase("What sets them apart")
    term = "groups"
    result: Comparison

    def note(self) -> str:
        assert self.result.effects is not None
        lead = _limited(tr("Mean SHAP with 95 % intervals"), self.result)
        return sentences(tr("{scope}.", scope=lead), effects_said(self.result.effects))

    def table(self) -> list[list[str]]:
        effects, groups = self.result.effects, self.result.groups
        assert effects is not None
        rows = [
            [effects.names[at], *(with_interval(group.effects[at], False) for group in groups)]
            for at in self._order()
        ]
        return [[tr("Column"), *(group.name for group in groups)], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        effects, groups = self.result.effects, self.result.groups
        assert effects is not None
        colours, (header, *table) = _colours(self.result, canvas.colours), self.table()
        body = area.adjusted(0, KEY_HEIGHT, 0, -2 * AXIS_HEIGHT - 2)
        runs = [[Run(said[0])] for said in table[:_MOST_PLAYERS]]
        lanes, left = drawing.named_lanes(canvas, body, runs, 0.32, (14 + 4 * len(groups), 56))
        players = self._order()[: len(lanes)]
        drawn = [each for group in groups for at in players if (each := group.effects[at])]
        # The interval of a handful of rows would squeeze the others, so it may run off the edge.
        ends = [end for each in drawn for end in each[: 3 if each.rows >= 10 else 1]]
        x = Scale(*drawing.padded([0, *ends]), left, area.right() - 6)
        bottom = lanes[-1].bottom() if lanes else body.top()
        axis = Axis(x.low, x.high, tr("Mean push on the {score}", score=units_said(effects)))
        drawing.draw_across(canvas, axis, x, body.top(), bottom, area)
        canvas.line(x(0), body.top(), x(0), bottom, canvas.colours.faint)
        key = [(group.name, colours[group.code]) for group in groups]
        drawing.draw_key(canvas, key, area.left() + 4, area.top() + 7, area.right())
        for lane, player, said in zip(lanes, players, table, strict=False):
            canvas.line(lane.left(), lane.top(), lane.right(), lane.top(), canvas.colours.border)
            step = min((lane.height() - 10) / len(groups), 8)
            for at, group in enumerate(groups):
                if found := group.effects[player]:
                    y = lane.center().y() + (at - (len(groups) - 1) / 2) * step
                    _draw_estimate(canvas, x, y, found, colours[group.code])
            canvas.spots.append(_row_spot(lane, header, said))
        drawing.draw_rest(canvas, area, len(effects.names) - len(lanes))

    def _order(self) -> list[int]:
        """The players whose means differ most between the groups come first."""
        by_player = zip(*(group.effects for group in self.result.groups), strict=True)
        gaps = [np.ptp([each.value for each in means if each] or [0]) for means in by_player]
        assert self.result.effects is not None
        return sorted(self.result.effects.order, key=lambda at: -gaps[at])
