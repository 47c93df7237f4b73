"""Right and wrong on labelled rows: confusion, ROC, calibration and residuals."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption
from xai_desktop.ui.charts.drawing import Axis
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import class_name, share_tick
from xai_desktop.ui.overview.charts.base import (
    OverviewChart,
    amount,
    rows_counted,
    sentences,
    with_interval,
)
from xai_desktop.ui.overview.charts.points import PointChart
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import cell, number, percent, whole
from xai_desktop.workspace.exhibits.notation import percent_digits
from xai_desktop.workspace.overview.quality import Quality

_MOST_CLASSES = 12
_MOST_EMPTY = 4  # of more classes than this, those without any row are left out


class AtCutoff(NamedTuple):
    quality: Quality
    cutoff: float | None  # None: the model's own


def _rows_said(quality: Quality) -> str:
    rows = tr(
        "{rows:,} held-out rows" if quality.held_out else "{rows:,} labelled rows",
        rows=len(quality.rows),
    )
    if quality.sampled:
        return tr("{rows}, a random sample of {total:,} (seed 0)", rows=rows, total=quality.total)
    return rows


def _figure(name: str, found: Estimate | None, meaning: str, is_share: bool = True) -> Figure:
    if found is None:
        return Figure(name, "–", sentences(meaning, tr("There are no such rows.")))
    low, high = (percent_digits(each) if is_share else number(each, 3) for each in found[1:3])
    ends = tr("{low} to {high}", low=low, high=high)
    return Figure(name, amount(found.value, is_share), meaning, aside=f"  {ends}")


def _occurring(quality: Quality, cutoff: float | None) -> tuple[list[str], Ints]:
    """Of many classes, those that some row is or is predicted to be, and their counts."""
    counts, names = quality.confusion(cutoff), quality.model.class_names
    kept = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1) + (len(counts) <= _MOST_EMPTY))
    return [cell(names[at]) for at in kept], counts[np.ix_(kept, kept)]


def _folded(names: list[str], counts: Ints) -> tuple[list[str], Ints, Ints]:
    """The rarest classes as one, so that every row is still counted. And each class's hits."""
    sizes = counts.sum(axis=0) + counts.sum(axis=1) - counts.diagonal()
    kept = np.sort(np.argsort(-sizes, kind="stable")[: _MOST_CLASSES - 1])
    places = np.full(len(names), len(kept))
    places[kept] = np.arange(len(kept))
    into = np.eye(_MOST_CLASSES, dtype=np.intp)[places]
    shown = [*(names[at] for at in kept), tr("{count:,} others", count=len(names) - len(kept))]
    return shown, into.T @ counts @ into, counts.diagonal() @ into


class Confusion(OverviewChart):
    title = Phrase("Right and wrong")
    term = "accuracy"
    result: AtCutoff

    def note(self) -> str:
        quality, cutoff = self.result
        model, at = quality.model, tr("the model's own decisions")
        if cutoff is not None:
            at = from_cutoff(quality.target, cutoff, model.units).text
        elif model.cutoff is not None:
            at = from_cutoff(model.class_names[model.event], model.cutoff, model.units).text
        return tr("{rows}; {cutoff}; 95 % intervals.", rows=_rows_said(quality), cutoff=at)

    def export_size(self) -> QSize:
        return QSize(760, 280)

    def table(self) -> list[list[str]]:
        quality, cutoff = self.result
        names, matrix = _occurring(quality, cutoff)
        counts = zip(names, matrix.tolist(), strict=True)
        rows = [[tr("Really {label}", label=name), *map(whole, row)] for name, row in counts]
        return [
            [
                tr("Outcome", context="the column that a model predicts"),
                *(tr("Predicted {label}", label=name) for name in names),
            ],
            *rows,
        ]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        quality, cutoff = self.result
        rates, label = quality.rates(cutoff), class_name(quality.target)
        figures = [
            _figure(
                tr("Right (accuracy)"), rates["accuracy"], tr("The share of rows predicted right.")
            ),
            _figure(
                tr("Found of {label} (recall)", label=label),
                rates["recall"],
                tr("Of the rows that really are {label}, the share predicted so.", label=label),
            ),
            _figure(
                tr("Right when it says {label} (precision)", label=label),
                rates["precision"],
                tr("Of the rows predicted {label}, the share that really are.", label=label),
            ),
        ]
        draw_figures(canvas, figures, area.left(), area.bottom() - FIGURES_HEIGHT, area.width())
        self._draw_matrix(canvas, area.adjusted(0, 0, 0, -FIGURES_HEIGHT - 8))

    def _draw_matrix(self, canvas: Canvas, area: QRectF) -> None:
        quality, cutoff = self.result
        (names, counts), colours = _occurring(quality, cutoff), canvas.colours
        right = counts.diagonal().copy()
        if len(names) > _MOST_CLASSES:
            names, counts, right = _folded(names, counts)
        shown = range(len(names))
        left = area.left() + drawing.name_room(
            (tr("Really {label}", label=name) for name in names), 190
        )
        wide, high = (area.right() - left) / len(shown), (area.height() - 20) / len(shown)
        for down, actual in enumerate(shown):
            top, name = area.top() + 20 + down * high, Run(names[actual])
            heading = (Run((tr("Predicted") + " ") * (wide > 130), "muted"), name)
            canvas.text(
                left + (down + 0.5) * wide, area.top() + 8, *heading, align="centre", room=wide - 4
            )
            room = left - area.left() - 10
            lane = QRectF(area.left(), top, room, high)
            canvas.name(
                left - 10,
                lane,
                Run(tr("Really", context="the true class") + " ", "muted"),
                name,
                align="right",
                room=room,
            )
            for across, said in enumerate(shown):
                count = int(counts[actual, said])
                share = count / max(counts[actual].sum(), 1)
                box = QRectF(left + across * wide, top, wide, high).adjusted(1.5, 1.5, 0, -1.5)
                is_mixed = actual == said and right[said] < count  # the classes that were folded
                tint = (
                    colours.faint if is_mixed else colours.good if actual == said else colours.bad
                )
                canvas.box(
                    box, translucent(tint, 0.06 + 0.22 * share) if count else colours.sunken, 6
                )
                runs = [
                    Run(
                        whole(count),
                        "text" if count else "faint",
                        "title" if high > 44 else "small",
                    )
                ]
                runs += [caption(f"  {percent(share, 0)}")] * (wide > 120)
                canvas.text(box.center().x(), box.center().y(), *runs, align="centre", room=wide)
                pair = tr(
                    "Really {actual}, predicted {predicted}",
                    actual=names[actual],
                    predicted=names[said],
                )
                rows = rows_counted(count)
                if is_mixed:
                    rows = tr("{rows} ({right:,} right)", rows=rows, right=right[said])
                part = tr("{rows}, {share:percent} of the former", rows=rows, share=share)
                canvas.spots.append(Spot(box, f"{pair}\n{part}"))


class Roc(OverviewChart):
    title = Phrase("How well it ranks")
    term = "accuracy"
    result: AtCutoff

    def note(self) -> str:
        quality = self.result.quality
        assert quality.auc is not None
        auc, low, high, _ = quality.auc
        return tr(
            "AUC {auc:.3f} (95 % interval {low:.3f} to {high:.3f}); {rows}.",
            auc=auc,
            low=low,
            high=high,
            rows=_rows_said(quality),
        )

    def table(self) -> list[list[str]]:
        points = np.asarray(self.result.quality.roc).T
        return [
            [tr("False alarms"), tr("Found", context="recall")],
            *([percent(x), percent(y)] for x, y in points),
        ]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        (quality, cutoff), colours = self.result, canvas.colours
        x, y = drawing.draw_frame(
            canvas,
            area,
            Axis(0, 1, tr("False alarms among the other rows"), share_tick),
            Axis(0, 1, tr("Found of {label}", label=class_name(quality.target)), share_tick),
        )
        points = [(x(across), y(up)) for across, up in np.asarray(quality.roc).T]
        canvas.polygon([*points, (x.end, y.start)], translucent(colours.accent, 0.08))
        canvas.line(x.start, y.start, x.end, y.end, colours.faint, dashed=True)
        canvas.path(points, colours.accent_text)
        rates = quality.rates(cutoff)
        alarms, found = rates["false_alarms"], rates["recall"]
        if alarms and found:
            place = x(alarms.value), y(found.value)
            canvas.dot(*place, 6, colours.surface)
            canvas.dot(*place, 4, colours.text)
            text = tr(
                "Here\nFound {found}\nFalse alarms {alarms}",
                found=with_interval(found),
                alarms=with_interval(alarms),
            )
            canvas.spots.append(Spot(QRectF(place[0] - 9, place[1] - 9, 18, 18), text))


class Calibration(OverviewChart):
    title = Phrase("Are its chances true")
    term = "calibration"
    result: Quality

    def note(self) -> str:
        return tr("{rows} in bins of like size; 95 % intervals.", rows=_rows_said(self.result))

    def table(self) -> list[list[str]]:
        bins = self.result.calibration
        rows = [[percent(said), with_interval(seen), whole(seen.rows)] for said, seen in bins]
        return [[tr("The model says"), tr("Really so"), tr("Rows")], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        bins, colours = self.result.calibration, canvas.colours
        end = min(np.ceil(10.5 * max(max(said, seen.high) for said, seen in bins)) / 10, 1)
        x, y = drawing.draw_frame(
            canvas,
            area,
            Axis(0, end, tr("What the model says"), share_tick),
            Axis(0, end, tr("Really {label}", label=class_name(self.result.target)), share_tick),
        )
        canvas.line(x.start, y.start, x.end, y.end, colours.faint, dashed=True)
        for said, seen in bins:
            bar = QRectF(x(said) - 2, y(seen.high), 4, y(seen.low) - y(seen.high))
            canvas.box(bar, translucent(colours.accent_text, 0.3), 2)
            canvas.dot(x(said), y(seen.value), 3.5, colours.accent_text)
            text = tr(
                "{rows} at about {said:percent}\nReally {seen}",
                rows=rows_counted(seen.rows),
                said=said,
                seen=with_interval(seen),
            )
            canvas.spots.append(Spot(bar.adjusted(-5, -5, 5, 5), text))


class Residuals(PointChart):
    title = Phrase("How far off it is")
    term = "residuals"
    result: Quality

    def note(self) -> str:
        return tr("{scope}; 95 % intervals.", scope=_rows_said(self.result))

    def table(self) -> list[list[str]]:
        names = {"r2": "R²", "mae": tr("mean error"), "bias": tr("bias")}
        found = self.result.errors().items()
        return [
            [tr("Measure"), tr("Value")],
            *([names[key], with_interval(each, False)] for key, each in found),
        ]

    def describe(self, point: int) -> str:
        said, actual = self.result.scores[point], self.result.truth[point]
        return tr(
            "Predicted {predicted:number}, really {actual:number} ({gap:signed})",
            predicted=said,
            actual=actual,
            gap=actual - said,
        )

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        quality, errors = self.result, self.result.errors()
        figures = [
            _figure(
                tr("Explained (R²)"),
                errors["r2"],
                tr("1 is perfect; guessing the mean gives 0."),
                False,
            ),
            _figure(tr("Mean error"), errors["mae"], tr("How far off it is, either way."), False),
            _figure(tr("Bias"), errors["bias"], tr("How much too high it is on average."), False),
        ]
        draw_figures(canvas, figures, area.left(), area.top(), area.width())
        residuals = quality.truth - quality.scores
        x, y = self.draw_frame(
            canvas,
            area.adjusted(0, FIGURES_HEIGHT + 10, 0, 0),
            Axis(*drawing.padded(quality.scores), tr("Prediction")),
            Axis(*drawing.padded(residuals), tr("Outcome minus prediction")),
        )
        drawing.draw_zero(canvas, x, y)
        shades, colours = np.zeros(len(residuals), np.intp), [canvas.colours.accent_text]
        self.draw_points(canvas, (x, y), (quality.scores, residuals), shades, colours, quality.rows)
