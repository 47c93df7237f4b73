"""How much each column matters: by five measures, and by cluster."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.overview.clusters import Cluster
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.importance import (
    REPEATS,
    Measure,
    Permuted,
    disagreements,
    measures,
)
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import (
    TWO_LINES,
    Canvas,
    Run,
    Spot,
    caption,
    fits,
    least_row,
    line_height,
    wrapped,
)
from xai_desktop.ui.overview.charts.base import OverviewChart, effects_said, rows_said, sentences
from xai_desktop.ui.overview.charts.shades import level_colours
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import number, percent

_HEADER = 66
_MOST_REMARKS = 3
_MOST_CLUSTERS = 16


class ColumnRanking(NamedTuple):
    effects: Effects
    trees: object
    permuted: Permuted | None
    no_permutation: str
    held_out: bool = False  # whether only held-out rows were shuffled


def _said(measure: Measure, player: int) -> str:
    if measure.values is None:
        return measure.absent
    margin = "" if measure.margins is None else f" ± {number(measure.margins[player], 1)}"
    return f"{number(measure.values[player], 3)}{margin}"


class Importance(OverviewChart):
    title = Phrase("What matters, five ways")
    term = "importance"
    result: ColumnRanking

    def note(self) -> str:
        effects, _, permuted, _, held_out = self.result
        shuffles = None
        if permuted:
            rows = rows_said(permuted.rows, effects.total)
            rows = tr("{rows:,} held-out rows", rows=permuted.rows) if held_out else rows
            shuffles = tr(
                "Permutation: {shuffles} shuffles of {rows}.", shuffles=REPEATS, rows=rows
            )
        note = tr("Shares of each measure's total. SHAP: {basis}", basis=effects_said(effects))
        return sentences(note, shuffles)

    def export_size(self) -> QSize:
        return QSize(760, min(_HEADER + 120 + 28 * len(self.result.effects.names), 720))

    def table(self) -> list[list[str]]:
        effects, found = self.result.effects, measures(*self.result[:4])
        rows = [[effects.names[at], *(_said(each, at) for each in found)] for at in effects.order]
        return [[tr("Column"), *(each.name for each in found)], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        effects, found = self.result.effects, measures(*self.result[:4])
        remarks = disagreements(effects.names, found)
        texts = [Run(text, "muted") for text in list(remarks.values())[:_MOST_REMARKS]]
        if not texts and sum(each.values is not None for each in found) > 1:
            texts = [Run(tr("No measure is far enough from SHAP to need a remark."), "muted")]
        lines = sum(len(wrapped(text, area.width() - 16, 2)) for text in texts)
        foot = lines * line_height("small") + 4 * len(texts) + 26
        names = [[Run(effects.names[at])] for at in effects.order]
        body = area.adjusted(10, _HEADER, 0, -foot)
        lanes, left = drawing.named_lanes(canvas, body, names, 0.24, (22, 64))
        players = effects.order[: len(lanes)]
        for lane, player in zip(lanes, players, strict=True):
            lane.setLeft(area.left())
            name, middle = effects.names[player], lane.center().y()
            canvas.line(lane.left(), lane.top(), lane.right(), lane.top(), canvas.colours.border)
            if player in remarks:
                canvas.dot(lane.left() + 5, middle, 3, canvas.colours.warn)
            said = [name, *(f"{each.name}: {_said(each, player)}" for each in found)]
            text = "\n".join([*said, remarks.get(player, "")]).strip()
            self.link(canvas, lane, text, partial(self.players_chosen.emit, player, None))
        wide = (area.right() - left) / len(found)
        for at, measure in enumerate(found):
            strip = QRectF(left + at * wide, area.top(), wide - 12, area.height())
            self._draw_measure(canvas, strip, measure, dict(zip(players, lanes, strict=True)))
        top = (lanes[-1].bottom() if lanes else area.top()) + 18
        drawing.draw_rest(
            canvas, QRectF(area.left() + 14, 0, 1, top), len(effects.names) - len(lanes)
        )
        for remark in texts:
            if remarks:
                canvas.dot(area.left() + 5, top + 12.5, 3, canvas.colours.warn)
            top = canvas.paragraph(area.left() + 14, top + 4, remark, area.width() - 16, 2)

    def _draw_measure(
        self, canvas: Canvas, strip: QRectF, measure: Measure, lanes: dict[int, QRectF]
    ) -> None:
        left, top, room = strip.left(), strip.top(), strip.width()
        canvas.text(left, top + 8, Run(measure.name, role="small_strong"), room=room)
        canvas.paragraph(left, top + 16, Run(measure.meaning, "faint", "caption"), room, 3)
        if measure.values is None:
            canvas.paragraph(left, top + _HEADER + 4, caption(measure.absent), room, 2)
            return
        shares, total = measure.shares, np.maximum(measure.values, 0).sum() or 1
        margins = 0 * shares if measure.margins is None else measure.margins / total
        scale = (room - 46) / ((shares + margins).max() or 1)
        colour = translucent(canvas.colours.accent, 1 if measure.key == "shap" else 0.55)
        for player, lane in lanes.items():
            end, reach, y = (
                left + shares[player] * scale,
                margins[player] * scale,
                lane.center().y(),
            )
            drawing.draw_bar(canvas, left, end, y, colour, min(lane.height() - 10, 18))
            if reach > 1:
                canvas.whisker(max(end - reach, left), end + reach, y)
            canvas.text(end + reach + 5, y, caption(percent(shares[player])))


class Leaders(OverviewChart):
    title = Phrase("What it leans on")
    term = "importance"
    only_for = "table"
    result: Effects

    def note(self) -> str:
        return sentences(tr("Each column's share of all the pushes."), effects_said(self.result))

    def table(self) -> list[list[str]]:
        names, shares = self.result.names, self.result.shares
        return [
            [tr("Column"), tr("Credit", context="a column's share of the pushes")],
            *([names[at], percent(shares[at])] for at in self.result.order),
        ]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        names, shares, order = self.result.names, self.result.shares, self.result.order
        runs = [[Run(names[at])] for at in order]
        body = area.adjusted(0, 0, 0, -16 * (len(names) > area.height() // TWO_LINES))
        lanes, left = drawing.named_lanes(canvas, body, runs, 0.52, (19, 30), "right")
        for lane, player in zip(lanes, order, strict=False):
            y, name = lane.center().y(), names[player]
            end = left + shares[player] / (shares.max() or 1) * (area.right() - left - 50)
            drawing.draw_bar(canvas, left, end, y, canvas.colours.accent)
            canvas.text(end + 5, y, caption(percent(shares[player])))
            plot = partial(self.players_chosen.emit, player, None)
            self.link(canvas, lane, f"{name}\n" + tr("Click to plot it."), plot)
        drawing.draw_rest(canvas, area, len(names) - len(lanes))


class Clustered(NamedTuple):
    effects: Effects
    clusters: list[Cluster]


class Clusters(OverviewChart):
    title = Phrase("Columns that move together")
    term = "correlation"
    result: Clustered

    def note(self) -> str:
        alone = tr("No numeric columns have a rank correlation of 0.85 or more.")
        linked = any(each.columns[1:] for each in self.result.clusters)
        return sentences(
            None if linked else alone,
            tr("Mean push by cluster."),
            effects_said(self.result.effects),
        )

    def export_size(self) -> QSize:
        return QSize(760, 16 + 34 * min(len(self.result.clusters), _MOST_CLUSTERS))

    def table(self) -> list[list[str]]:
        rows = [
            [
                " + ".join(each.columns),
                number(each.strength, 3),
                localize_digits(f"{each.correlation or 1:.2f}") * bool(each.columns[1:]),
            ]
            for each in self.result.clusters
        ]
        return [[tr("Cluster"), tr("Mean |SHAP|"), tr("Rank correlation")], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        (effects, found), colours = self.result, canvas.colours
        names = ([Run(" + ".join(each.columns))] for each in found[:_MOST_CLUSTERS])
        least = 18 + least_row(names, area.width() - 8, 16)
        lanes = drawing.lanes(area.adjusted(0, 0, 0, -16), len(found), least, 72)
        # A weak cluster still gets its place, since clusters are what this chart is for.
        kept = sorted(
            sorted(range(len(found)), key=lambda at: not found[at].columns[1:])[: len(lanes)]
        )
        scale = (area.width() - 56) / (found[0].strength or 1)
        for lane, cluster in zip(lanes, (found[at] for at in kept), strict=True):
            left, y, name = lane.left() + 4, lane.center().y(), " + ".join(cluster.columns)
            linked = cluster.correlation is not None
            needs = (
                16 if fits([Run(name)], lane.width() - 8) else min(TWO_LINES, lane.height() - 14)
            )
            y += (needs - 16) / 2
            canvas.name(left, QRectF(left, y - needs, 0, needs), Run(name), room=lane.width() - 8)
            strengths = effects.strength[list(cluster.players)]
            tints = level_colours(colours, len(strengths)) if linked else [colours.border_strong]
            for part, tint in zip(strengths / (strengths.sum() or 1), tints, strict=True):
                end = left + part * cluster.strength * scale
                drawing.draw_bar(canvas, left, end, y + 8, tint, 10)
                left = end + 1
            canvas.text(left + 5, y + 8, caption(number(cluster.strength, 2)))
            each = [
                f"{effects.names[at]}: {number(effects.strength[at], 3)}" for at in cluster.players
            ]
            together = [tr("Together: {strength:number,3}", strength=cluster.strength)] * (
                len(each) > 1
            )
            if linked:
                together.append(
                    tr("Rank correlation: {correlation:.2f}", correlation=cluster.correlation)
                )
            canvas.spots.append(Spot(lane, "\n".join(each + together)))
        drawing.draw_rest(canvas, area, len(found) - len(lanes))
