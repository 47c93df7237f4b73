"""The model by example: SP-LIME's gallery, its coverage, and the weightiest words."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize

from xai_desktop.catalogue import localize_digits
from xai_desktop.engine.overview.pick import PickedFeature
from xai_desktop.engine.results import LimeResult
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption, width
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.charts.labels import Amounts, direction, label_runs, share_tick, subject
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    click_to_explain,
    rows_said,
    sentences,
)
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import percent, score, whole
from xai_desktop.workspace.overview.analyses import PickedCases

_GAP = 8


def _pick_said(gallery: PickedCases) -> str:
    pick = gallery.pick
    rows = rows_said(pick.explained, gallery.total)
    return tr(
        "LIME on {rows}, {samples:,} samples each; seed {seed}.",
        rows=rows,
        samples=pick.settings["samples"],
        seed=pick.seed,
    )


def _way_said(result: LimeResult) -> tuple[Run, ...]:
    unit = tr(", in points") if result.units == "probability" else ""
    up, down = tr("+ raises the prediction"), tr("− lowers")
    if result.target is not None:
        up, down = tr("+ toward {label}", label=subject(result)), tr("− away")
    return Run(f"{down}   ", "away", "caption"), Run(up, "toward", "caption"), caption(unit)


class Cases(OverviewChart):
    title = Phrase("A few cases that show the most")
    term = "sp-lime"
    result: PickedCases

    def note(self) -> str:
        pick = self.result.pick
        covers = tr("They cover {share:percent,0} of what matters.", share=pick.coverage)
        return sentences(covers, _pick_said(self.result))

    def export_size(self) -> QSize:
        return QSize(760, 560)

    def table(self) -> list[list[str]]:
        pick = self.result.pick
        rows = [
            [part.label, Amounts.of(result).estimate(part), str(row)]
            for row, result in zip(self.result.rows[pick.rows], pick.explanations, strict=True)
            for part in result.parts
        ]
        return [[tr("Part"), tr("Weight"), tr("Row")], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        pick = self.result.pick
        canvas.text(area.right(), area.top() + 7, *_way_said(pick.explanations[0]), align="right")
        wide, high = (area.width() + _GAP) / 2, (area.height() - KEY_HEIGHT + _GAP) / 3
        for at in range(len(pick.rows)):
            left, top = area.left() + at % 2 * wide, area.top() + KEY_HEIGHT + at // 2 * high
            self._draw_case(canvas, QRectF(left, top, wide - _GAP, high - _GAP), at)

    def _draw_case(self, canvas: Canvas, box: QRectF, at: int) -> None:
        pick, colours, text = self.result.pick, canvas.colours, self.result.texts[at]
        result, row = pick.explanations[at], int(self.result.rows[pick.rows[at]])
        canvas.box(box, translucent(colours.faint, 0.07), 8)
        self.link(canvas, box, click_to_explain(row), partial(self.row_chosen.emit, row))
        inner, amounts = box.adjusted(12, 8, -12, -8), Amounts.of(result)
        adds = pick.curve[at] - (pick.curve[at - 1] if at else 0)
        top = inner.top() + 9
        aside = caption(
            tr(
                "covers {share:percent,0} more · fit R² {fit:.2f}",
                share=adds,
                fit=max(result.r2, 0),
            )
        )
        room = inner.width() - canvas.text(inner.right(), top, aside, align="right") - 8
        which = "" if result.target is None else f" {subject(result)}"
        said = Run(f"   {score(result.prediction, result.units)}{which}", "muted")
        canvas.text(
            inner.left(), top, Run(tr("Row {row}", row=row), "accent", "strong"), said, room=room
        )
        top = (
            canvas.paragraph(inner.left(), top + 11, Run(text), inner.width(), 2)
            if text
            else top + 12
        )
        body = QRectF(inner.left(), top + 2, inner.width(), inner.bottom() - top - 2)
        zero = inner.right() - 132
        scale = 48 / (max(abs(each.parts[0].weight) for each in pick.explanations) or 1)
        for lane, part in zip(
            drawing.lanes(body, len(result.parts), 16, 34), result.parts, strict=False
        ):
            y, way = lane.center().y(), direction(part.weight)
            room = zero - 52 - lane.left()
            canvas.name(lane.left(), lane, *label_runs(part.label, part.name), room=room)
            canvas.line(zero, lane.top(), zero, lane.bottom(), colours.border_strong)
            drawing.draw_bar(canvas, zero, zero + part.weight * scale, y, getattr(colours, way), 10)
            weight = Run(amounts.weight(part.weight), amounts.tone(part.weight), "label")
            canvas.text(
                lane.right(), y, weight, caption(f" {amounts.margin(part.margin)}"), align="right"
            )


class CoverageChart(OverviewChart):
    title = Phrase("How much they cover")
    term = "sp-lime"
    result: PickedCases

    def note(self) -> str:
        return sentences(
            tr("Share of the importance of all words or value ranges."), _pick_said(self.result)
        )

    def table(self) -> list[list[str]]:
        pairs = enumerate(zip(self.result.pick.curve, self.result.pick.chance, strict=True), 1)
        rows = [[str(count), percent(picked), percent(chance)] for count, (picked, chance) in pairs]
        return [[tr("Cases"), tr("Picked"), tr("Random, on average")], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        pick, colours, count = self.result.pick, canvas.colours, len(self.result.pick.rows)
        across = Axis(0, count, tr("Cases"), marks=[(at, str(at)) for at in range(count + 1)])
        end = min(1.25 * pick.coverage, 1) or 1
        x, y = drawing.draw_frame(canvas, area, across, Axis(0, end, " ", share_tick))
        key = ((tr("Picked"), colours.accent_text), (tr("Random, on average"), colours.faint))
        drawing.draw_key(canvas, key, x.start, area.top() + 7, area.right())
        for shares, colour in ((pick.chance, colours.faint), (pick.curve, colours.accent_text)):
            points = [(x(at), y(share)) for at, share in enumerate((0, *shares))]
            canvas.path(points, colour)
            for point in points[1:]:
                canvas.dot(*point, 3.5, colour)
        for at, (_, picked, chance) in enumerate(self.table()[1:], 1):
            spot = QRectF(x(at) - 8, y.end, 16, y.start - y.end)
            canvas.spots.append(
                Spot(
                    spot,
                    tr(
                        "{cases} picked: {picked}\n{cases} at random: {chance}",
                        cases=at,
                        picked=picked,
                        chance=chance,
                    ),
                )
            )


class Words(OverviewChart):
    title = Phrase("Words that matter most")
    term = "sp-lime"
    only_for = "text"
    result: PickedCases

    def note(self) -> str:
        key = tr(
            "With the mean weight, its 95 % interval, and in how many cases. Grey: the cases are "
            "too few, or differ too much, to tell its usual way."
        )
        return sentences(key, _pick_said(self.result))

    def table(self) -> list[list[str]]:
        pick = self.result.pick
        amounts = Amounts.of(pick.explanations[0])
        rows = [
            [
                word.name,
                localize_digits(f"{word.importance:.2f}"),
                amounts.weight(word.weight) + amounts.unit,
                amounts.margin(word.interval.high - word.weight) if word.interval else tr("none"),
                whole(word.count),
            ]
            for word in pick.features
        ]
        return [
            [tr("Part"), tr("Importance"), tr("Mean weight"), tr("95 % interval"), tr("Cases")],
            *rows,
        ]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        words = self.result.pick.features
        names = [label_runs(word.name, word.part_name) for word in words]
        lanes, left = drawing.named_lanes(canvas, area, names, 0.52, (19, 28), "right")
        table = self.table()[1:]
        widest = max(
            (width(*_figures(*each)) for each in zip(words, table, strict=False)), default=0
        )
        room = area.right() - left - max(148, widest + 6)
        for lane, word, said in zip(lanes, words, table, strict=False):
            is_clear = word.interval is not None and word.interval.low * word.interval.high > 0
            y, way = lane.center().y(), direction(word.weight * is_clear)
            end = left + word.importance / words[0].importance * room
            drawing.draw_bar(canvas, left, end, y, getattr(canvas.colours, way), 11)
            margin = f" {said[3]}" * (word.interval is not None)
            canvas.text(end + 6, y, *_figures(word, said, way))
            values = {"word": word.name, "weight": said[2] + margin}
            seen = tr("“{word}” weighs {weight} in the one case that has it", **values)
            if margin:
                seen = tr(
                    "“{word}” weighs {weight} on average in {cases:,} cases",
                    cases=word.count,
                    **values,
                )
            text = f"{seen}\n" + tr("Click for where it weighs most.")
            row = int(self.result.rows[word.strongest])
            self.link(canvas, lane, text, partial(self.row_chosen.emit, row))


def _figures(word: PickedFeature, said: Sequence[str], tone: str = "text") -> tuple[Run, Run]:
    """`said` is the word's line of the table."""
    margin, cases = (
        f" {said[3]}" * (word.interval is not None),
        tr("in {cases:,}", cases=word.count),
    )
    return Run(said[2], tone, "label"), caption(f"{margin}  {cases}")


class Ranges(Words):
    title = Phrase("Values that matter most")
    only_for = "table"
