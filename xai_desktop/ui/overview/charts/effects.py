"""How each column pushes predictions: beeswarm, dependence and interactions."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from PySide6.QtCore import QRectF, QSize

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.results import Z95
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, Scale, tick
from xai_desktop.ui.charts.canvas import TWO_LINES, Canvas, Run, caption, fits, width
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.overview.charts.base import OverviewChart, effects_said, sentences, units_said
from xai_desktop.ui.overview.charts.points import PointChart
from xai_desktop.ui.overview.charts.shades import CROSS, Shades, level_colours, ramp
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import cell, number, signed

_MOST_LANES, _MOST_PAIRED = 16, 12
_MOST_DOTS = 120_000
_MOST_TABLE_ROWS = 500
_SWARM_BINS = 120


def _value_said(effects: Effects, row: int, player: int) -> str:
    columns = effects.schema.columns
    values = [columns[at].value(effects.cells[row, at]) for at in effects.groups[player]]
    return f"{effects.names[player]} = {cell(values)}"


def _push_said(effects: Effects, row: int, player: int) -> str:
    error = 0 if effects.stderr is None else Z95 * effects.stderr[row, player]
    margin = f" ± {number(error, 2)}" if error > 0 else ""
    if np.isnan(error):
        margin = " " + tr("± about {margin:number,1}", margin=Z95 * effects.usual_stderr[player])
    return f"{signed(effects.values[row, player])}{margin}"


def _shades(effects: Effects, player: int, rows: int | None = None) -> Shades:
    """Joined columns move together, so the first stands for them."""
    first = effects.groups[player][0]
    return Shades.of(effects.cells[:rows, first], effects.schema.columns[first])


def _dots_a_lane(effects: Effects) -> int:
    return min(_MOST_DOTS // min(len(effects.names), _MOST_LANES), len(effects.rows))


@lru_cache(maxsize=_MOST_LANES)
def _lane(effects: Effects, player: int) -> tuple[Floats, Floats, Shades]:
    """Values, and offsets that make the lane as thick as it is crowded."""
    values = np.ascontiguousarray(effects.values[: _dots_a_lane(effects), player])
    bins = (
        (values - values.min()) / (np.ptp(effects.values[: len(values)]) or 1) * _SWARM_BINS
    ).astype(np.intp)
    counts = np.convolve(np.bincount(bins), [1, 2, 1])[1:-1]
    thickness = np.interp(bins, range(len(counts)), (counts / counts.max()) ** 0.6)
    return values, thickness * drawing.spread(len(values)), _shades(effects, player, len(values))


def _draw_name(canvas: Canvas, area: QRectF, name: str, shades: Shades) -> None:
    """With the key to its levels below it, where that leaves room for the whole name."""
    needs = 16 if fits([Run(name)], area.width()) else TWO_LINES
    if shades.levels is not None and area.height() >= needs + 14:
        is_long = sum(width(caption(level)) + 18 for level in shades.levels) > area.width()
        lines = 2 if is_long and area.height() >= needs + 26 else 1
        top = area.center().y() - (needs + 2 + 12 * lines) / 2
        area = QRectF(area.left(), top, area.width(), needs)
        entries = list(zip(shades.levels, shades.colours(canvas.colours), strict=True))
        drawing.draw_key(canvas, entries, area.left(), area.bottom() + 6, area.right(), lines)
    canvas.name(area.left(), area, Run(name), room=area.width())


class Beeswarm(PointChart):
    title = Phrase("What pushes predictions")
    term = "beeswarm"
    zooms_up = False
    result: Effects

    def export_size(self) -> QSize:
        return QSize(760, 60 + 43 * min(max(len(self.result.names), 6), _MOST_LANES))

    def note(self) -> str:
        dots = _dots_a_lane(self.result)
        drawn = tr("{dots:,} of them are drawn.", dots=dots) * (dots < len(self.result.rows))
        return sentences(effects_said(self.result), drawn)

    def table(self) -> list[list[str]]:
        effects = self.result
        rows = [
            [
                effects.names[at],
                number(effects.strength[at], 3),
                signed(pushes.min()),
                signed(pushes.max()),
            ]
            for at in effects.order
            for pushes in [effects.values[:, at]]
        ]
        return [[tr("Column"), tr("Mean |SHAP|"), tr("Lowest"), tr("Highest")], *rows]

    def describe(self, point: int) -> str:
        effects = self.result
        lane, row = divmod(point, _dots_a_lane(effects))
        player = effects.order[lane]
        push = _push_said(effects, row, player)
        return f"{_value_said(effects, row, player)}\n{push} {units_said(effects)}"

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        effects, colours = self.result, canvas.colours
        body = area.adjusted(0, KEY_HEIGHT + 2, 0, -2 * AXIS_HEIGHT - 2)
        lanes = drawing.lanes(body, min(len(effects.names), _MOST_LANES), TWO_LINES, 130)
        players = effects.order[: len(lanes)]
        if not lanes:
            return
        values, offsets, shades = zip(*(_lane(effects, at) for at in players), strict=True)
        least = 200 * any(shade.levels is not None for shade in shades)
        widest = 0.32 * area.width()
        left = area.left() + max(
            drawing.name_room((effects.names[at] for at in players), widest), least
        )
        across, bottom = np.concatenate(values), lanes[-1].bottom()
        axis = self.zoomed(
            Axis(*drawing.padded(across), tr("Push on the {score}", score=units_said(effects)))
        )
        x = Scale(axis.low, axis.high, left, area.right() - 6)
        drawing.draw_across(canvas, axis, x, body.top(), bottom, area)
        if x.low < 0 < x.high:
            canvas.line(x(0), body.top(), x(0), bottom, colours.faint)
        steps, ups, codes = ramp(colours), [], []
        for lane, player, offset, shade in zip(lanes, players, offsets, shades, strict=True):
            middle, name = lane.center().y(), effects.names[player]
            label = QRectF(lane.left(), lane.top(), left - lane.left(), lane.height())
            text = tr(
                "{column}\nMean |SHAP| {strength:number,3}. Click to plot it.",
                column=name,
                strength=effects.strength[player],
            )
            self.link(canvas, label, text, partial(self.players_chosen.emit, player, None))
            _draw_name(canvas, label.adjusted(4, 0, -6, 0), name, shade)
            ups.append(middle + offset * min(0.4 * lane.height(), 36))
            first = 0 if shade.levels is None else len(steps)
            codes.append(np.where(shade.codes == CROSS, CROSS, shade.codes + first))
        joined = np.concatenate(codes)
        key = left + canvas.text(left, area.top() + 8, caption(tr("The column's value:"))) + 10
        Shades(joined, None).draw_key(canvas, key, area.top() + 8, area.right())
        drawing.draw_rest(canvas, area, len(effects.names) - len(lanes))
        self.draw_points(
            canvas,
            (x, Scale(bottom, body.top(), bottom, body.top())),
            (across, np.concatenate(ups)),
            joined,
            [*steps, *level_colours(colours, 8)],
            np.tile(effects.rows[: len(values[0])], len(lanes)),
        )


@dataclass(frozen=True)
class Dependence:
    effects: Effects
    pairs: Effects | None
    player: int
    chosen_partner: int | None = None

    @cached_property
    def partner(self) -> int | None:
        chosen = self.chosen_partner
        return self.effects.partner(self.player, self.pairs) if chosen is None else chosen

    @cached_property
    def placed(self) -> tuple[Floats, Axis]:
        first = self.effects.groups[self.player][0]
        return drawing.column_axis(self.effects.cells[:, first], self.effects.schema.columns[first])

    @cached_property
    def shades(self) -> Shades:
        return _shades(self.effects, self.player if self.partner is None else self.partner)


class DependenceChart(PointChart):
    title = Phrase("How one column pushes")
    term = "dependence"
    result: Dependence

    def note(self) -> str:
        view = self.result
        why = tr("Coloured by its strongest interaction.")
        if view.partner is None:
            why = tr("It interacts with no other column.")
        elif view.chosen_partner is not None:
            why = tr("Coloured by the column chosen.")
        elif view.pairs is None:
            why = tr("Coloured by what best explains the spread.")
        return sentences(why, effects_said(view.effects))

    def table(self) -> list[list[str]]:
        effects, player = self.result.effects, self.result.player
        some = np.argsort(effects.cells[:_MOST_TABLE_ROWS, effects.groups[player][0]])
        rows = [
            [
                _value_said(effects, at, player),
                _push_said(effects, at, player),
                str(effects.rows[at]),
            ]
            for at in some
        ]
        return [
            [
                tr("Value, in {count} random rows", count=len(rows)),
                tr("Push", context="noun: a SHAP value"),
                tr("Row"),
            ],
            *rows,
        ]

    def describe(self, point: int) -> str:
        view, effects = self.result, self.result.effects
        lines = [
            _value_said(effects, point, at) for at in (view.player, view.partner) if at is not None
        ]
        return "\n".join(
            [*lines, f"{_push_said(effects, point, view.player)} {units_said(effects)}"]
        )

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        view, effects = self.result, self.result.effects
        (places, axis), pushes = view.placed, effects.values[:, view.player]
        x, y = self.draw_frame(
            canvas,
            area,
            axis,
            Axis(*drawing.padded(pushes), tr("Push", context="noun: a SHAP value")),
        )
        drawing.draw_zero(canvas, x, y)
        first = effects.groups[view.player if view.partner is None else view.partner][0]
        left, name = area.left() + 60, caption(f"{effects.schema.names[first]}:")
        left += canvas.text(left, area.top() + 7, name, room=0.4 * area.width()) + 10
        view.shades.draw_key(canvas, left, area.top() + 7, area.right())
        colours = view.shades.colours(canvas.colours)
        self.draw_points(canvas, (x, y), (places, pushes), view.shades.codes, colours, effects.rows)


class Interactions(OverviewChart):
    title = Phrase("Which columns work together")
    term = "interaction"
    result: Effects

    def note(self) -> str:
        return sentences(tr("Mean size of each pair's joint effect."), effects_said(self.result))

    def table(self) -> list[list[str]]:
        joint, names = self._joint(), self.result.names
        firsts, seconds = np.triu_indices(len(names), 1)
        best = np.argsort(-joint[firsts, seconds], kind="stable")[:_MOST_TABLE_ROWS]
        pairs = zip(firsts[best], seconds[best], strict=True)
        rows = [[f"{names[a]} × {names[b]}", number(joint[a, b], 3)] for a, b in pairs]
        return [[tr("Pair"), tr("Joint effect")], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        joint, names, colours = self._joint(), self.result.names, canvas.colours
        players = np.argsort(-joint.max(axis=1), kind="stable")[:_MOST_PAIRED].tolist()
        runs, body = [[Run(names[at])] for at in players], area.adjusted(0, 18, 0, 0)
        lanes, left = drawing.named_lanes(canvas, body, runs, 0.36, (19, 44), "right")
        players = players[: len(lanes)]
        # Where the names do not fit above their columns, numbers stand for them.
        room = (area.right() - left) / max(len(lanes), 1) - 4
        numbered = not all(fits([caption(names[at])], room) for at in players)
        left += 20 * numbered
        wide, most = (area.right() - left) / max(len(lanes), 1), joint.max() or 1
        decimals = max(1 - int(np.floor(np.log10(most))), 0)
        if len(lanes) < len(names):
            canvas.text(
                area.left(),
                area.top() + 7,
                tick(tr("Top {shown} of {total}", shown=len(lanes), total=len(names))),
            )
        for down, (lane, player) in enumerate(zip(lanes, players, strict=True)):
            name = names[player]
            key = caption(str(down + 1) if numbered else name)
            canvas.text(left + (down + 0.5) * wide, area.top() + 7, key, align="centre")
            if numbered:
                canvas.text(left - 8, lane.center().y(), key, align="right")
            for across, other in enumerate(players):
                if other == player:
                    continue
                box = QRectF(left + across * wide, lane.top(), wide - 2, lane.height() - 2)
                value = joint[player, other]
                canvas.box(box, translucent(colours.accent, 0.04 + 0.6 * value / most), 4)
                shown = Run(localize_digits(f"{value:,.{decimals}f}"), role="caption")
                canvas.text(
                    box.center().x(), box.center().y(), shown, align="centre", room=wide - 4
                )
                text = f"{name} × {names[other]}\n" + tr(
                    "Joint effect {effect:number,3}. Click to plot it.", effect=value
                )
                self.link(canvas, box, text, partial(self.players_chosen.emit, player, other))

    def _joint(self) -> Floats:
        """Both halves of each pair's effect, without the rounding noise of an additive model."""
        strength = self.result.strength
        joint = 2 * strength * (1 - np.eye(len(strength)))
        return np.where(joint > 1e-7 * strength.max(), joint, 0)
