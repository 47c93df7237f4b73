"""Inputs that meet an anchor's rule and still get another prediction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from xai_desktop.engine.rules import AnchorResult, Counterexample
from xai_desktop.messages import tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT, tick
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, least_row, width
from xai_desktop.ui.charts.thumbnails import Thumbnails, qt_image
from xai_desktop.wording import cell, quantity

ROW_HEIGHT = 18
_WIDEST_CELL, _GAP = 120, 14
_MOST_IN_TOOLTIP = 24


def counterexample_table(result: AnchorResult) -> list[list[str]]:
    examples = _named(result)
    if not result.tabular:
        return [
            [tr("Input"), tr("Prediction")],
            *([_sentence(e), cell(e.prediction)] for e in examples),
        ]
    header = [
        tr("Column"),
        *(tr("Exception {number}", number=count + 1) for count in range(len(examples))),
    ]
    rows = [[str(name), *(quantity(e.input[name]) for e in examples)] for name in examples[0].input]
    return [header, [tr("Prediction"), *(cell(e.prediction) for e in examples)], *rows]


def draw_counterexamples(
    canvas: Canvas, result: AnchorResult, area: QRectF, pictures: Sequence[QImage]
) -> None:
    examples = _named(result)
    if not examples:
        text = tr("Exceptions are listed once a search has run to its end.")
        if result.done and result.precision == 1:
            text = tr("None of the {draws:,} varied inputs broke the rule.", draws=result.draws)
        canvas.text(
            area.center().x(),
            area.center().y(),
            Run(text, "muted"),
            align="centre",
            room=area.width(),
        )
        return
    title = Run(tr("These meet the rule, yet get another prediction"), "muted", "caption")
    canvas.text(area.left(), area.top() + AXIS_HEIGHT / 2, title, room=area.width())
    area = area.adjusted(0, AXIS_HEIGHT, 0, 0)
    if pictures:
        _draw_pictures(canvas, examples, pictures, area)
    elif result.tabular:
        _draw_rows(canvas, examples, area)
    else:
        _draw_sentences(canvas, examples[: int(area.height() / ROW_HEIGHT)], area)


def pictures_of(result: AnchorResult, thumbnails: Thumbnails | None) -> list[QImage]:
    masks = [each.input for each in result.counterexamples if isinstance(each.input, tuple)]
    return [qt_image(thumbnails.painting.keeping(mask)) for mask in masks] if thumbnails else []


def _named(result: AnchorResult) -> list[Counterexample]:
    return [replace(e, prediction=result.called(e.prediction)) for e in result.counterexamples]


def _outcome(example: Counterexample) -> Run:
    return Run(cell(example.prediction), "text", "small_strong")


def _predicted(example: Counterexample) -> str:
    return tr("Prediction: {prediction}", prediction=cell(example.prediction))


def _sentence(example: Counterexample) -> str:
    if isinstance(example.input, str):
        return example.input
    return tr(
        "{hidden} of {total} regions hidden", hidden=len(example.changed), total=len(example.input)
    )


def _draw_sentences(canvas: Canvas, examples: Sequence[Counterexample], area: QRectF) -> None:
    gutter = min(max((width(_outcome(e)) for e in examples), default=0), _WIDEST_CELL)
    for row, example in enumerate(examples):
        band = QRectF(area.left(), area.top() + row * ROW_HEIGHT, area.width(), ROW_HEIGHT)
        y, sentence = band.center().y(), " ".join(_sentence(example).split())
        canvas.text(area.left(), y, _outcome(example), room=gutter)
        canvas.text(
            area.left() + gutter + _GAP, y, Run(sentence), room=area.width() - gutter - _GAP
        )
        canvas.spots.append(Spot(band, f"{sentence[:1000]}\n{_predicted(example)}"))


def _draw_rows(canvas: Canvas, examples: Sequence[Counterexample], area: QRectF) -> None:
    """A table of the columns that differ from the instance most often, as many as fit."""
    names = list(examples[0].input)
    head = least_row(([tick(str(name))] for name in names), _WIDEST_CELL, ROW_HEIGHT)
    examples = examples[: max(int((area.height() - head) / ROW_HEIGHT), 1)]
    changes = Counter(position for example in examples for position in example.changed)
    columns = [[Run(tr("Prediction"), "faint", "caption"), *map(_outcome, examples)]]
    for at, _ in changes.most_common(16):
        cells = [
            Run(quantity(e.input[names[at]]), "text" if at in e.changed else "faint")
            for e in examples
        ]
        columns.append([tick(str(names[at])), *cells])
    sizes = [min(max(map(width, runs)), _WIDEST_CELL) for runs in columns]
    gap = min(max((area.width() - 24 - sum(sizes)) / len(sizes), _GAP), 4 * _GAP)
    x, middle = area.left(), area.top() + head - ROW_HEIGHT / 2
    for count, (runs, size) in enumerate(zip(columns, sizes, strict=True)):
        left_out = len(changes) + 1 - count
        if x + size > area.right() - (24 if left_out > 1 else 0):
            canvas.text(area.right(), middle, tick(f"+{left_out}"), align="right")
            break
        canvas.name(x, QRectF(x, area.top(), size, head), runs[0], room=size)
        for row, run in enumerate(runs[1:], start=1):
            canvas.text(x, middle + row * ROW_HEIGHT, run, room=size)
        x += size + gap
    for row, example in enumerate(examples):
        band = QRectF(area.left(), area.top() + head + row * ROW_HEIGHT, area.width(), ROW_HEIGHT)
        canvas.line(band.left(), band.top(), band.right() - 1, band.top(), canvas.colours.sunken)
        lines = [f"{names[at]} = {quantity(example.input[names[at]])}" for at in example.changed]
        text = "\n".join([_predicted(example), *lines[:_MOST_IN_TOOLTIP]])
        canvas.spots.append(Spot(band, text))


def _draw_pictures(
    canvas: Canvas, examples: Sequence[Counterexample], pictures: Sequence[QImage], area: QRectF
) -> None:
    aspect = pictures[0].width() / pictures[0].height()
    across = min((area.height() - ROW_HEIGHT - 2) * aspect, area.width() / 2 - 8)
    slot, step = max(across, 56) + 8, across / aspect + ROW_HEIGHT + 6
    abreast = max(int((area.width() + 8) / slot), 1)
    for place, (example, picture) in enumerate(zip(examples, pictures, strict=True)):
        line, at = divmod(place, abreast)
        frame = QRectF(
            area.left() + at * slot, area.top() + 2 + line * step, across, across / aspect
        )
        if line and frame.bottom() + ROW_HEIGHT > area.bottom():
            break
        canvas.picture(frame, picture)
        canvas.text(frame.left(), frame.bottom() + ROW_HEIGHT / 2, _outcome(example), room=slot - 8)
        canvas.spots.append(Spot(frame, f"{_sentence(example)}\n{_predicted(example)}"))
