"""The score as one input varies: partial dependence with its rows' lines, and ALE."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.dependence import (
    POINTS,
    PartialDependence,
    dependence,
    grid_of,
    reliance,
)
from xai_desktop.engine.validation.local_effects import (
    FEWEST_A_STEP,
    LocalEffects,
    closest_tie,
    local_effects,
    steps_of,
)
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.catalog.varied import (
    basis,
    cell_words,
    left_out,
    refined,
    rows_by_size,
)
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Drawing,
    Header,
    IntervalPlot,
    LinePlot,
    RowSet,
    Ruler,
    Series,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.measures import banded
from xai_desktop.workspace.exhibits.notation import as_json, said

_HAIRS = 30
_MANY_AGAINST, _WIDE_SCATTER, _CLOSE_TIE = 0.1, 1.5, 0.3


def _chosen(inquiry: Inquiry) -> Work[tuple[Varied, int]]:
    everyone = Varied.of(inquiry.cohort, inquiry.choices.seed)
    if inquiry.choices.column:
        return everyone, everyone.position(inquiry.choices.column)
    return everyone, (yield from reliance(everyone)).order[0]


def _partial_steps(inquiry: Inquiry) -> Iterator[Display | None]:
    everyone, at = yield from _chosen(inquiry)
    grid = grid_of(everyone.columns[at], everyone.cells[:, at])

    def show(seconds: float) -> Work[Display]:
        found = yield from dependence(everyone.affordable(seconds, len(grid)), at, grid)
        return _partial_display(found, everyone)

    yield from refined(show, lambda seconds: len(everyone.affordable(seconds, len(grid))))


def _partial_display(found: PartialDependence, everyone: Varied) -> Display:
    column, words = found.column, ScoreWords.of(everyone.cohort)
    curve, cells = found.curve, everyone.cells[:, found.at]
    if words.level == "percent":
        curve = [each._replace(low=max(each.low, 0), high=min(each.high, 1)) for each in curve]
    places, ruler = list(range(len(curve))), Ruler(words.title, words.level)
    drawing: Drawing = IntervalPlot([1], ruler)
    limit = None
    if isinstance(column, OrderedColumn) and len(found.drawn) > 2:
        x = found.grid[found.drawn]
        series = [Series("", x, y, "faint", style="hair") for y in _hairs(found)]
        series[0] = series[0]._replace(name=Phrase("Single rows"))
        series.append(banded(Phrase("Average"), x, curve[: len(x)], "first"))
        if len(x) < len(curve):
            gap = banded(Phrase("If missing"), x[[0, -1]], curve[-1:] * 2, "muted")
            series.append(gap._replace(style="dashed"))
        drawing = LinePlot(Ruler(column.name, column=column), ruler, series)
        if x[0] > np.nanmin(cells) or x[-1] < np.nanmax(cells):
            limit = Phrase("The lowest and highest 1 % of values are not drawn.")
    elif not isinstance(column, OrderedColumn):
        places.sort(key=lambda place: -curve[place].value)
        if (levels := len(np.unique(cells))) > len(curve):
            limit = Phrase(
                "{shown} of its {levels:,} levels are shown, the commonest.",
                shown=len(curve),
                levels=levels,
            )
    lines = [
        TableRow((cell_words(column, found.grid[at]), curve[at]), _near(everyone, found, at))
        for at in places
    ]
    note = Phrase(
        "Each row is given each value of {name} in turn. 95 % intervals, value by value.",
        name=column.name,
    )
    points = [
        {"at": column.value(value), "score": as_json(score)}
        for value, score in zip(found.grid, curve, strict=True)
    ]
    return Display(
        table=DataTable([Header(column.name), Header(words.title, words.level)], lines),
        drawing=drawing,
        conclusions=_partial_conclusions(found),
        notices=left_out(found.refused),
        note=basis(found.sample, note, limit),
        json={"partial_dependence": {"column": column.name, "curve": points}},
    )


def _hairs(found: PartialDependence) -> Floats:
    """The first rows, which are random; with weights, drawn by them."""
    if (weights := found.sample.weights) is None:
        return found.lines[:_HAIRS, found.drawn]
    random = np.random.default_rng(found.sample.seed)
    return random.choice(found.lines, _HAIRS, p=weights / weights.sum())[:, found.drawn]


def _near(sample: Varied, found: PartialDependence, place: int) -> RowSet | None:
    """The rows that hold a value, or are nearer to it than to the next in the table."""
    cells, value, name = sample.cells[:, found.at], found.grid[place], found.column.name
    shown = cell_words(found.column, value)
    title = Phrase("{name} is {value}", name=name, value=shown)
    among = np.isnan(cells) if np.isnan(value) else cells == value
    if isinstance(found.column, OrderedColumn) and not np.isnan(value):
        grid = found.grid[found.drawn]
        among = (np.searchsorted((grid[1:] + grid[:-1]) / 2, cells) == place) & ~np.isnan(cells)
        title = Phrase("{name} is about {value}", name=name, value=shown)
    return rows_by_size(title, sample, 1 / (1 + np.nan_to_num(np.abs(cells - value))), among)


def _partial_conclusions(found: PartialDependence) -> list[Conclusion]:
    sample, column, name = found.sample, found.column, found.column.name
    words, conclusions = ScoreWords.of(sample.cohort), []
    if (swing := found.swing()) is None:
        text = Phrase("No row's score moves between these values of {name}.", name=name)
        conclusions.append(Conclusion("muted", text))
    else:
        text = Phrase(
            "With {name} at {high} rather than {low}, the {score} changes by {change} on average.",
            name=name,
            high=cell_words(column, swing.high),
            low=cell_words(column, swing.low),
            score=words.name,
            change=words.changed(swing.mean),
        )
        title = Phrase("Moved most by {name}", name=name)
        rows = rows_by_size(title, sample, swing.changes, swing.changes != 0)
        conclusions.append(Conclusion("muted", text, rows))
        if swing.share_against.low >= _MANY_AGAINST:
            text = Phrase(
                "For {share} of rows, {name} works the other way, so its average hides opposite "
                "effects.",
                name=name,
                share=said(swing.share_against, "percent"),
            )
            title = Phrase("Against the average effect of {name}", name=name)
            against = rows_by_size(title, sample, swing.changes, swing.against)
            conclusions.append(Conclusion("warn", text, against))
        elif swing.scatter > _WIDE_SCATTER:
            text = Phrase(
                "The effect of {name} differs much by row: for the middle 80 % it is {low} to "
                "{high}.",
                name=name,
                low=said(swing.middle[0], words.change),
                high=words.changed(swing.middle[1]),
            )
            conclusions.append(Conclusion("warn", text, rows))
    if (gap := found.gap_effect()) and abs(gap.value) > sample.rounding:
        text = Phrase(
            "A gap, in place of its usual values, changes it by {change}.",
            change=words.changed(gap),
        )
        conclusions.append(Conclusion("muted", text, _near(sample, found, len(found.grid) - 1)))
    return conclusions


def _local_steps(inquiry: Inquiry) -> Iterator[Display | None]:
    everyone, at = yield from _chosen(inquiry)

    def show(seconds: float) -> Work[Display]:
        # A rare value may have enough rows only in a larger sample.
        for sample in (everyone.affordable(seconds, POINTS), everyone):
            if found := (yield from local_effects(sample, at, steps_of(sample, at))):
                return _local_display(found, at)
        raise NothingChosen(
            "“{name}” has too few rows with different values for this: it needs {rows} a step.",
            name=everyone.columns[at].name,
            rows=FEWEST_A_STEP,
        )

    yield from refined(show, lambda seconds: len(everyone.affordable(seconds, POINTS)))


def _local_display(found: LocalEffects, at: int) -> Display:
    column, words = found.sample.columns[at], ScoreWords.of(found.sample.cohort)
    names = Phrase("Small moves (ALE)"), Phrase("Partial dependence")
    ruler = Ruler(words.header(Phrase("Against the average")), words.change)
    drawing: Drawing = IntervalPlot([1, 2], ruler)
    limit = Phrase("Levels with fewer than {rows} rows are left out.", rows=FEWEST_A_STEP)
    if isinstance(column, OrderedColumn):
        limit = Phrase("Rows with a gap or beyond the ends are left out.")
        series = [
            banded(names[0], found.grid, found.accumulated, "first"),
            banded(names[1], found.grid, found.partial, "other"),
        ]
        drawing = LinePlot(Ruler(column.name, column=column), ruler, series)
    values = list(zip(found.grid, found.accumulated, found.partial, strict=True))
    if not isinstance(column, OrderedColumn):
        values.sort(key=lambda each: -each[1].value)
    headers = [Header(column.name), *(Header(name, words.change) for name in names)]
    note = Phrase("Each row moves only across its own step. 95 % intervals, value by value.")
    points = [{"at": column.value(value), "effect": as_json(ale)} for value, ale, _ in values]
    return Display(
        table=DataTable(headers, [TableRow((cell_words(column, x), *ys)) for x, *ys in values]),
        drawing=drawing,
        conclusions=[_comparison(found, at)],
        note=basis(found.sample, limit, note),
        json={"local_effects": {"column": column.name, "curve": points}},
    )


def _comparison(found: LocalEffects, at: int) -> Conclusion:
    sample, column = found.sample, found.sample.columns[at]
    if found.agree:
        text = Phrase("ALE and partial dependence agree closely for {name}.", name=column.name)
        return Conclusion("good", text)
    place = found.widest
    if not found.disagree:
        place = int(np.argmax([abs(each.value) for each in found.differences]))
    distance = Phrase(
        "{change} at {value}",
        change=ScoreWords.of(sample.cohort).changed(found.differences[place]),
        value=cell_words(column, found.grid[place]),
    )
    if not found.disagree:
        text = Phrase(
            "For {name}, ALE differs from partial dependence by up to {distance}. Allowing for "
            "chance, that may be small beside the curves' height.",
            name=column.name,
            distance=distance,
        )
        return Conclusion("muted", text)
    text = Phrase(
        "ALE differs from partial dependence by {distance}: the rows that hold such values of "
        "{name} respond unlike the rest.",
        name=column.name,
        distance=distance,
    )
    if (tie := closest_tie(sample, at)) and tie.strength >= _CLOSE_TIE:
        reason = Phrase(
            "It moves with {other}, so partial dependence mixes values that are rarely seen "
            "together. ALE keeps nearer to real rows.",
            other=sample.columns[tie.column].name,
        )
        text = joined(text, reason)
    return Conclusion("warn", text)


EXHIBITS = (
    Exhibit(
        name="partial_dependence",
        title=Phrase("The score as one input varies"),
        method="PDP, ICE",
        term="partial-dependence",
        topic="behaviour",
        order=20,
        steps=_partial_steps,
        uses=("weights", "seed", "column"),
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="local_effects",
        title=Phrase("An input's effect near real rows"),
        method="ALE",
        term="ale",
        topic="behaviour",
        order=40,
        steps=_local_steps,
        uses=("weights", "seed", "column"),
        applies=for_tables,
        asks_model=True,
    ),
)
