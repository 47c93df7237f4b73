"""What each method makes of the leading parts, beside the deletion curves."""

import numpy as np
from PySide6.QtCore import QRectF

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.trust import Opinion, Trust
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Colour, Run, Spot, caption
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.drawing import KEY_HEIGHT, Axis
from xai_desktop.ui.charts.labels import class_name, direction
from xai_desktop.ui.charts.regions import part_runs
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import score

_VERDICTS = {
    "agree": ("agree", "good"),
    "opposite": ("opposite", "bad"),
    "shap": ("SHAP more", "muted"),
    "lime": ("LIME more", "muted"),
    "anchor": ("anchor only", "muted"),
}
_SIDE_BY_SIDE = 600
_THUMBNAIL = 28


class TrustChart(Chart):
    result: Trust

    def __init__(self) -> None:
        super().__init__("Trust check")

    def heading(self) -> tuple[str, str]:
        return "Trust check", f"{self.result.agreement} {self.result.faithfulness}"

    def table(self) -> list[list[str]]:
        trust = self.result
        rows = [[each.part.label, *_said(each, trust), ""] for each in trust.opinions]
        if trust.random is not None:
            curves = [*(each.scores for each in trust.deletions), trust.random.mean(axis=0)]
            for count, *scores in zip(trust.removed, *curves, strict=True):
                shap, lime, random = (score(value, trust.units) for value in scores)
                rows.append([f"Score with {count} taken away", shap, lime, "", random])
        return [["Part", "SHAP", "LIME", "Anchor", "Random order"], *rows]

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
        verdicts = area.right() - 68
        reach, anchor = max(26, (area.width() - 400) / 5), verdicts - 28
        lime = anchor - 28 - reach
        shap = lime - 2 * reach - 6
        for x, name in ((shap, "SHAP"), (lime, "LIME"), (anchor, "Anchor" * trust.has_anchor)):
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
            canvas.text(verdicts, y, Run(*_VERDICTS[opinion.verdict], "caption"))
            said = zip(("SHAP", "LIME", "Anchor"), _said(opinion, trust), strict=True)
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
            ("Random", mean, colours.faint),
            ("LIME", lime, translucent(colours.good, 0.45)),
        )
        lines = (*curves, ("SHAP", shap, colours.accent_text))
        title = "Prediction" if trust.target is None else f"Score of {class_name(trust.target)}"
        x, y = drawing.draw_frame(
            canvas,
            area,
            Axis(
                0,
                steps[-1],
                "Parts taken away, those that raise the score first",
                marks=[(at, str(at)) for at in steps],
            ),
            Axis(*drawing.padded([low, high, shap, lime]), " ", drawing.tick_for(trust.units)),
        )
        key = area.right() - 190
        canvas.text(area.left(), area.top() + 7, caption(title), room=key - area.left() - 8)
        entries = [(name, colour) for name, _, colour in reversed(lines)]
        drawing.draw_key(canvas, entries, key, area.top() + 7, area.right())
        edge = [*zip(steps, low, strict=True), *zip(steps[::-1], high[::-1], strict=True)]
        canvas.polygon(((x(at), y(value)) for at, value in edge), translucent(colours.faint, 0.14))
        for thickness, (_, scores, colour) in zip((1.5, 7, 2), lines, strict=True):
            points = zip(map(x, steps), map(y, scores), strict=True)
            canvas.path(points, colour, thickness)
        for at, count in enumerate(steps):
            said = [f"{name} order: {score(curve[at], trust.units)}" for name, curve, _ in lines]
            text = [
                f"With {count} taken away",
                *said[::-1],
                "The band holds 8 in 10 random orders.",
            ]
            spot = QRectF(x(count) - 8, y.end, 16, y.start - y.end)
            canvas.spots.append(Spot(spot, "\n".join(text)))


def _said(opinion: Opinion, trust: Trust) -> list[str]:
    def weight(share: float) -> str:
        way = "raises" if share > 0 else "lowers"
        return f"{way} it, {abs(share) * 100:.0f} % of the largest weight" if share else "no weight"

    anchor = "in the rule" if opinion.anchored else "not in the rule"
    return [weight(opinion.shap), weight(opinion.lime), anchor * trust.has_anchor]
