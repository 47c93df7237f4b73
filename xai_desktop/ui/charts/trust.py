"""What each method makes of the leading parts, beside the deletion curves."""

import numpy as np
from PySide6.QtCore import QRectF

from xai_desktop.catalogue import localize_percent
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.trust import Opinion, Trust
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Colour, Run, Spot, caption, width
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.charts.labels import class_name, direction
from xai_desktop.ui.charts.regions import part_runs
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import score

_VERDICTS = {
    "agree": (Phrase("agree", context="methods do"), "good"),
    "opposite": (Phrase("opposite"), "bad"),
    "shap": (Phrase("SHAP more"), "muted"),
    "lime": (Phrase("LIME more"), "muted"),
    "anchor": (Phrase("anchor only"), "muted"),
}
_SIDE_BY_SIDE = 600
_THUMBNAIL = 28


class TrustChart(Chart):
    result: Trust

    def __init__(self) -> None:
        super().__init__(tr("Trust check"))

    def heading(self) -> tuple[str, str]:
        return tr("Trust check"), joined(self.result.agreement, self.result.faithfulness).text

    def table(self) -> list[list[str]]:
        trust = self.result
        rows = [[each.part.label, *_said(each, trust), ""] for each in trust.opinions]
        if trust.random is not None:
            curves = [*(each.scores for each in trust.deletions), trust.random.mean(axis=0)]
            for count, *scores in zip(trust.removed, *curves, strict=True):
                shap, lime, random = (score(value, trust.units) for value in scores)
                rows.append(
                    [tr("Score with {count} taken away", count=count), shap, lime, "", random]
                )
        return [[tr("Part"), "SHAP", "LIME", tr("Anchor"), tr("Random order")], *rows]

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        if area.width() >= max(_SIDE_BY_SIDE, 1.7 * area.height()):
            cut = area.width() * 0.54
            first, second = (
                area.adjusted(0, 0, cut - area.width(), 0),
                area.adjusted(cut + 20, 0, 0, 0),
            )
        else:
            cut = min(KEY_HEIGHT + 32 * len(self.result.opinions), area.height() * 0.42)
            first, second = (
                area.adjusted(0, 0, 0, cut - area.height()),
                area.adjusted(0, cut + 12, 0, 0),
            )
        self._draw_opinions(canvas, first)
        self._draw_deletion(canvas, second)

    def _draw_opinions(self, canvas: Canvas, area: QRectF) -> None:
        trust, colours = self.result, canvas.colours
        verdicts = area.right() - max(
            68, *(width(caption(tr(said))) for said, _ in _VERDICTS.values())
        )
        reach, anchor = max(26, (area.width() - 400) / 5), verdicts - 28
        lime = anchor - 28 - reach
        shap = lime - 2 * reach - 6
        for x, name in ((shap, "SHAP"), (lime, "LIME"), (anchor, tr("Anchor") * trust.has_anchor)):
            canvas.text(x, area.top() + 7, caption(name), align="centre")
        body = area.adjusted(0, KEY_HEIGHT - 2, 0, 0)
        names = [part_runs(canvas, each.part, _THUMBNAIL) for each in trust.opinions]
        share = (shap - reach - 10 - area.left()) / area.width()
        lowest = _THUMBNAIL + 2 if self.thumbnails else 17
        lanes, _ = drawing.named_lanes(canvas, body, names, share, (lowest, 32))
        for lane, opinion in zip(lanes, trust.opinions, strict=False):
            y, part = lane.center().y(), opinion.part
            for x, weight in ((shap, opinion.shap), (lime, opinion.lime)):
                canvas.line(x, lane.top(), x, lane.bottom(), colours.border_strong)
                drawing.draw_bar(
                    canvas, x, x + reach * weight, y, getattr(colours, direction(weight)), 9
                )
            if opinion.anchored:
                canvas.dot(anchor, y, 4, colours.accent)
            verdict, tone = _VERDICTS[opinion.verdict]
            canvas.text(verdicts, y, Run(tr(verdict), tone, "caption"))
            said = zip(("SHAP", "LIME", tr("Anchor")), _said(opinion, trust), strict=True)
            lines = [part.label, *(f"{name}: {text}" for name, text in said if text)]
            canvas.spots.append(Spot(lane, "\n".join(lines), part))

    def _draw_deletion(self, canvas: Canvas, area: QRectF) -> None:
        trust, colours = self.result, canvas.colours
        if trust.random is None:
            return
        steps, mean = trust.removed, trust.random.mean(axis=0)
        low, high = np.quantile(trust.random, [0.1, 0.9], axis=0)
        shap, lime = (each.scores for each in trust.deletions)
        curves: tuple[tuple[str, Floats, Colour], ...] = (
            (tr("Random"), mean, colours.faint),
            ("LIME", lime, translucent(colours.good, 0.45)),
        )
        lines = (*curves, ("SHAP", shap, colours.accent_text))
        title = (
            tr("Prediction")
            if trust.target is None
            else tr("Score of {target}", target=class_name(trust.target))
        )
        key = area.right() - max(190, sum(width(caption(name)) + 19 for name, _, _ in lines) + 24)
        is_below = width(caption(title)) > key - area.left() - 8  # the title, below the key
        frame = area.adjusted(0, 14 * is_below, 0, 0)
        x, y = drawing.draw_frame(
            canvas,
            frame,
            Axis(
                0,
                steps[-1],
                tr("Parts taken away, those that raise the score first"),
                marks=[(at, str(at)) for at in steps],
            ),
            Axis(*drawing.padded([low, high, shap, lime]), " ", drawing.tick_for(trust.units)),
        )
        canvas.text(frame.left(), frame.top() + 7, caption(title), room=frame.width())
        entries = [(name, colour) for name, _, colour in reversed(lines)]
        drawing.draw_key(canvas, entries, key, area.top() + 7, area.right())
        edge = [*zip(steps, low, strict=True), *zip(steps[::-1], high[::-1], strict=True)]
        canvas.polygon(((x(at), y(value)) for at, value in edge), translucent(colours.faint, 0.14))
        for thickness, (_, scores, colour) in zip((1.5, 7, 2), lines, strict=True):
            points = zip(map(x, steps), map(y, scores), strict=True)
            canvas.path(points, colour, thickness)
        for at, count in enumerate(steps):
            orders = (
                tr("Random order"),
                *(tr("{method} order", method=name) for name in ("LIME", "SHAP")),
            )
            said = [
                f"{order}: {score(curve[at], trust.units)}"
                for order, (_, curve, _) in zip(orders, lines, strict=True)
            ]
            text = [
                tr("With {count} taken away", count=count),
                *said[::-1],
                tr("The band holds 8 in 10 random orders."),
            ]
            spot = QRectF(x(count) - 8, y.end, 16, y.start - y.end)
            canvas.spots.append(Spot(spot, "\n".join(text)))


def _said(opinion: Opinion, trust: Trust) -> list[str]:
    def weight(share: float) -> str:
        if not share:
            return tr("no weight")
        return tr(
            "raises it, {share} of the largest weight"
            if share > 0
            else "lowers it, {share} of the largest weight",
            share=localize_percent(f"{abs(share) * 100:.0f}"),
        )

    anchor = tr("in the rule") if opinion.anchored else tr("not in the rule")
    return [weight(opinion.shap), weight(opinion.lime), anchor * trust.has_anchor]
