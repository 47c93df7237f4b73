"""Right and wrong on labelled rows: confusion, ROC, calibration and residuals."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.summary import from_cutoff
from xai_desktop.ui.charts import drawing
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, caption
from xai_desktop.ui.charts.drawing import Axis
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import class_name, share_tick
from xai_desktop.ui.overview.charts.base import OverviewChart, amount, with_interval
from xai_desktop.ui.overview.charts.points import PointChart
from xai_desktop.ui.theme import translucent
from xai_desktop.wording import cell, number, percent, signed
from xai_desktop.workspace.overview.quality import Quality

_MOST_CLASSES = 12
_MOST_EMPTY = 4  # of more classes than this, those without any row are left out


class AtCutoff(NamedTuple):
    quality: Quality
    cutoff: float | None  # None: the model's own


def _rows_said(quality: Quality) -> str:
    sample = f", a random sample of {quality.total:,} (seed 0)" if quality.sampled else ""
    return f"{len(quality.rows):,} {'held-out' if quality.held_out else 'labelled'} rows{sample}"


def _figure(name: str, found: Estimate | None, meaning: str, is_share: bool = True) -> Figure:
    if found is None:
        return Figure(name, "–", f"{meaning} There are no such rows.")
    low, high = (amount(each, is_share).removesuffix(" %") for each in found[1:3])
    return Figure(name, amount(found.value, is_share), meaning, aside=f"  {low} to {high}")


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
    shown = [*(names[at] for at in kept), f"{len(names) - len(kept):,} others"]
    return shown, into.T @ counts @ into, counts.diagonal() @ into


class Confusion(OverviewChart):
    title = "Right and wrong"
    term = "accuracy"
    result: AtCutoff

    def note(self) -> str:
        quality, cutoff = self.result
        model, at = quality.model, "the model's own decisions"
        if cutoff is not None:
            at = from_cutoff(quality.target, cutoff, model.units).text
        elif model.cutoff is not None:
            at = from_cutoff(model.class_names[model.event], model.cutoff, model.units).text
        return f"{_rows_said(quality)}; {at}; 95 % intervals."

    def export_size(self) -> QSize:
        return QSize(760, 280)

    def table(self) -> list[list[str]]:
        quality, cutoff = self.result
        names, matrix = _occurring(quality, cutoff)
        counts = zip(names, matrix.tolist(), strict=True)
        rows = [[f"Really {name}", *(f"{count:,}" for count in row)] for name, row in counts]
        return [["Outcome", *(f"Predicted {name}" for name in names)], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        quality, cutoff = self.result
        rates, subject = quality.rates(cutoff), class_name(quality.target)
        figures = [
            _figure("Right (accuracy)", rates["accuracy"], "The share of rows predicted right."),
            _figure(
                f"Found of {subject} (recall)",
                rates["recall"],
                f"Of the rows that really are {subject}, the share predicted so.",
            ),
            _figure(
                f"Right when it says {subject} (precision)",
                rates["precision"],
                f"Of the rows predicted {subject}, the share that really are.",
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
        left = area.left() + drawing.name_room((f"Really {name}" for name in names), 190)
        wide, high = (area.right() - left) / len(shown), (area.height() - 20) / len(shown)
        for down, actual in enumerate(shown):
            top, name = area.top() + 20 + down * high, Run(names[actual])
            heading = (Run("Predicted " * (wide > 130), "muted"), name)
            canvas.text(
                left + (down + 0.5) * wide, area.top() + 8, *heading, align="centre", room=wide - 4
            )
            room = left - area.left() - 10
            lane = QRectF(area.left(), top, room, high)
            canvas.name(left - 10, lane, Run("Really ", "muted"), name, align="right", room=room)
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
                        f"{count:,}",
                        "text" if count else "faint",
                        "title" if high > 44 else "small",
                    )
                ]
                runs += [caption(f"  {percent(share, 0)}")] * (wide > 120)
                canvas.text(box.center().x(), box.center().y(), *runs, align="centre", room=wide)
                text = f"Really {names[actual]}, predicted {names[said]}\n{count:,} rows"
                text += f" ({right[said]:,} right)" * bool(is_mixed)
                canvas.spots.append(Spot(box, f"{text}, {percent(share)} of the former"))


class Roc(OverviewChart):
    title = "How well it ranks"
    term = "accuracy"
    result: AtCutoff

    def note(self) -> str:
        quality = self.result.quality
        assert quality.auc is not None
        auc, low, high, _ = quality.auc
        return f"AUC {auc:.3f} (95 % interval {low:.3f} to {high:.3f}); {_rows_said(quality)}."

    def table(self) -> list[list[str]]:
        points = np.asarray(self.result.quality.roc).T
        return [["False alarms", "Found"], *([percent(x), percent(y)] for x, y in points)]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        (quality, cutoff), colours = self.result, canvas.colours
        x, y = drawing.draw_frame(
            canvas,
            area,
            Axis(0, 1, "False alarms among the other rows", share_tick),
            Axis(0, 1, f"Found of {class_name(quality.target)}", share_tick),
        )
        points = [(x(across), y(up)) for across, up in np.asarray(quality.roc).T]
        canvas.polygon([*points, (x.end, y.start)], translucent(colours.accent, 0.08))
        canvas.line(x.start, y.start, x.end, y.end, colours.faint, dashed=True)
        canvas.path(points, colours.accent_text)
        rates = quality.rates(cutoff)
        alarms, found = rates["false alarms"], rates["recall"]
        if alarms and found:
            place = x(alarms.value), y(found.value)
            canvas.dot(*place, 6, colours.surface)
            canvas.dot(*place, 4, colours.text)
            text = f"Here\nFound {with_interval(found)}\nFalse alarms {with_interval(alarms)}"
            canvas.spots.append(Spot(QRectF(place[0] - 9, place[1] - 9, 18, 18), text))


class Calibration(OverviewChart):
    title = "Are its chances true"
    term = "calibration"
    result: Quality

    def note(self) -> str:
        return f"{_rows_said(self.result)} in bins of like size; 95 % intervals."

    def table(self) -> list[list[str]]:
        bins = self.result.calibration
        rows = [[percent(said), with_interval(seen), f"{seen.rows:,}"] for said, seen in bins]
        return [["The model says", "Really so", "Rows"], *rows]

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        bins, colours = self.result.calibration, canvas.colours
        end = min(np.ceil(10.5 * max(max(said, seen.high) for said, seen in bins)) / 10, 1)
        x, y = drawing.draw_frame(
            canvas,
            area,
            Axis(0, end, "What the model says", share_tick),
            Axis(0, end, f"Really {class_name(self.result.target)}", share_tick),
        )
        canvas.line(x.start, y.start, x.end, y.end, colours.faint, dashed=True)
        for said, seen in bins:
            bar = QRectF(x(said) - 2, y(seen.high), 4, y(seen.low) - y(seen.high))
            canvas.box(bar, translucent(colours.accent_text, 0.3), 2)
            canvas.dot(x(said), y(seen.value), 3.5, colours.accent_text)
            text = f"{seen.rows:,} rows at about {percent(said)}\nReally {with_interval(seen)}"
            canvas.spots.append(Spot(bar.adjusted(-5, -5, 5, 5), text))


class Residuals(PointChart):
    title = "How far off it is"
    term = "residuals"
    result: Quality

    def note(self) -> str:
        return f"{_rows_said(self.result)}; 95 % intervals."

    def table(self) -> list[list[str]]:
        found = self.result.errors().items()
        return [["Measure", "Value"], *([name, with_interval(each, False)] for name, each in found)]

    def describe(self, point: int) -> str:
        said, actual = self.result.scores[point], self.result.truth[point]
        return f"Predicted {number(said)}, really {number(actual)} ({signed(actual - said)})"

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        quality, errors = self.result, self.result.errors()
        figures = [
            _figure(
                "Explained (R²)", errors["R²"], "1 is perfect; guessing the mean gives 0.", False
            ),
            _figure("Mean error", errors["mean error"], "How far off it is, either way.", False),
            _figure("Bias", errors["bias"], "How much too high it is on average.", False),
        ]
        draw_figures(canvas, figures, area.left(), area.top(), area.width())
        residuals = quality.truth - quality.scores
        x, y = self.draw_frame(
            canvas,
            area.adjusted(0, FIGURES_HEIGHT + 10, 0, 0),
            Axis(*drawing.padded(quality.scores), "Prediction"),
            Axis(*drawing.padded(residuals), "Outcome minus prediction"),
        )
        drawing.draw_zero(canvas, x, y)
        shades, colours = np.zeros(len(residuals), np.intp), [canvas.colours.accent_text]
        self.draw_points(canvas, (x, y), (quality.scores, residuals), shades, colours, quality.rows)
