"""Every input with the size and shape of its effect."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.validation.dependence import (
    Course,
    PartialDependence,
    Reliance,
    dependence,
    grid_of,
    reliance,
)
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.catalog.varied import (
    FINAL_SECONDS,
    basis,
    cell_words,
)
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    Ruler,
    TableRow,
    Words,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.notation import as_json

_POINTS, _SHAPE_ROWS = 24, 2000
_COURSES: dict[Course, Message] = {
    "flat": Phrase("no clear shape"),
    "rises": Phrase("mostly rises"),
    "falls": Phrase("mostly falls"),
    "peak": Phrase("rises, then falls"),
    "trough": Phrase("falls, then rises"),
    "uneven": Phrase("up and down"),
}


def _steps(inquiry: Inquiry) -> Iterator[Display | float | None]:
    everyone = Varied.of(inquiry.cohort, inquiry.choices.seed)
    ranking = yield from reliance(everyone)
    shapes: dict[int, Words] = {}
    yield replace(_display(ranking, shapes), progress=0.2)
    sample = everyone.only(slice(_SHAPE_ROWS))
    sample = sample.affordable(FINAL_SECONDS, _POINTS * len(sample.columns))
    for at in ranking.order:
        grid = grid_of(sample.columns[at], everyone.cells[:, at], _POINTS)
        try:
            shapes[at] = _shape((yield from dependence(sample, at, grid)), everyone)
        except XaiError as error:
            if type(error) is not XaiError:  # its process has stopped
                raise
            shapes[at] = Phrase("cannot be varied")
        yield 0.2 + 0.8 * len(shapes) / len(sample.columns)
    yield _display(ranking, shapes, len(sample))


def _shape(found: PartialDependence, everyone: Varied) -> Words:
    if np.ptp(found.lines, axis=1).max() <= found.sample.rounding:
        return Phrase("no effect seen")
    if (course := found.course()) == "levels":
        if len(np.unique(everyone.cells[:, found.at])) > len(found.grid):
            return Phrase("differs by level")  # not all were tried
        level = cell_words(found.column, found.grid[found.means.argmax()])
        return Phrase("highest for {level}", level=level)
    gap, height = found.gap_effect(), np.ptp(found.means[found.drawn]) if len(found.drawn) else 0
    if gap is None or gap.low * gap.high <= 0 or abs(gap.value) < height / 4:
        return _COURSES[course]
    if gap.value > 0:
        return Phrase("{course}; gaps raise it", course=_COURSES[course])
    return Phrase("{course}; gaps lower it", course=_COURSES[course])


def _display(ranking: Reliance, shapes: dict[int, Words], shape_rows: int = 0) -> Display:
    sample, sizes = ranking
    words, names = ScoreWords.of(sample.cohort), sample.fast.schema.names
    headers = [
        Header(Phrase("Input")),
        Header(Phrase("Shape")),
        Header(words.header(Phrase("Effect")), words.size),
    ]
    lines = [
        TableRow((names[at], shapes.get(at, "…"), sizes[at]), chooses={"column": names[at]})
        for at in ranking.order
    ]
    conclusions = []
    if (top := sizes[ranking.order[0]]) and top.value > 0:
        text = Phrase(
            "The largest effect is that of {name}: another row's value moves the {score} by "
            "{size} on average.",
            name=names[ranking.order[0]],
            score=words.name,
            size=words.changed(top, signed=False),
        )
        conclusions.append(Conclusion("muted", text))
    if idle := [name for name, size in zip(names, sizes, strict=True) if size and not size.value]:
        text = Phrase("None of these rows' scores moved with {names:listing,3,or}.", names=idle)
        conclusions.append(Conclusion("muted", text))
    note = Phrase(
        "The effect is how far a score moves when the row is given a random other row's value, "
        "with a 95 % interval."
    )
    if shapes and shape_rows != len(sample):
        note = joined(note, Phrase("Shapes rest on {rows:,} rows.", rows=shape_rows))
    return Display(
        table=DataTable(headers, lines),
        drawing=IntervalPlot([2], Ruler(notation=words.size), as_bars=True),
        conclusions=conclusions,
        note=basis(sample, note),
        json={"input_effects": {names[at]: as_json(sizes[at]) for at in ranking.order}},
    )


EXHIBITS = (
    Exhibit(
        name="input_effects",
        title=Phrase("What each input does"),
        term="partial-dependence",
        topic="behaviour",
        order=10,
        steps=_steps,
        uses=("weights", "seed"),
        applies=for_tables,
        asks_model=True,
    ),
)
