"""An additive model as the points table of a scorecard."""

from collections.abc import Iterator
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from xai_desktop.catalogue import in_english
from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, mean_of, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.scorecard import (
    Characteristic,
    Interplay,
    PointsTable,
    tabulate,
)
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import cell, number, signed
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.catalog.point_ranges import line_names, unit_of
from xai_desktop.workspace.exhibits.catalog.varied import basis, cell_words
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    RowSet,
    TableRow,
    Words,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.measures import cutoff_text

_FIRST_ROWS = 10_000


class PointScale(NamedTuple):
    """Points are `offset` plus `factor` times the model's sum."""

    offset: float = 0.0
    factor: float = 1.0

    @classmethod
    def of(cls, choices: Choices) -> "PointScale":
        factor = choices.doubling / log(2)
        return cls(choices.points - factor * log(choices.odds), -factor)


_DUST = 1e-12  # what rounding leaves between two values that have the same points


def _steps(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = inquiry.cohort
    if (classes := len(cohort.model.classes or ())) > 2:
        raise NothingChosen(
            "A scorecard decides between two classes, and this model has {count}.", count=classes
        )
    for rows in sorted({min(len(cohort), _FIRST_ROWS), len(cohort)}):
        found = yield from tabulate(Varied.of(cohort, 0, rows))
        if isinstance(found, Interplay):
            raise NothingChosen(_no_sum(found))
        display = yield from _display(found, inquiry.choices)
        yield replace(display, progress=1.0 if rows == len(cohort) else 0.3)


def _no_sum(found: Interplay) -> Message:
    sample, units = found.adding.sample, found.adding.units
    column, other = sample.columns[found.at], Phrase("a mix of other rows")
    if found.other is not None:
        other = Phrase("row {row}", row=sample.rows[found.other])
    digits = next(
        n for n in range(3, 18) if len({f"{e:.{n}g}" for e in found.effects}) > 1 or n > 9
    )
    return Phrase(
        "This model is not a sum of points, so it has no scorecard. Changing {name} from {before} "
        "to {after} adds {one} to the {units} of row {row}, but {two} to that of {other}. "
        "On a scorecard, the two would be the same.",
        name=column.name,
        before=cell_words(column, found.cells[0]),
        after=cell_words(column, found.cells[1]),
        one=signed(found.effects[0], digits),
        two=signed(found.effects[1], digits),
        units=units_words(units),
        row=sample.rows[found.adding.place],
        other=other,
    )


def _display(found: PointsTable, choices: Choices) -> Work[Display]:
    sample, in_odds = found.adding.sample, found.adding.units == "log-odds"
    cohort, scale = sample.cohort, PointScale.of(choices) if in_odds else PointScale()
    base, whole = scale.offset + scale.factor * found.adding.level, np.zeros(len(sample))
    blocks: list[tuple[float, list[TableRow]]] = []
    unused, curves, all_steps = [], [], in_odds
    for part, cells in zip(found.characteristics, sample.cells.T, strict=True):
        terms = scale.factor * np.append(part.term.terms, part.gap)
        if np.isnan(terms).all() or np.nanmax(terms) - np.nanmin(terms) <= found.rounding:
            unused.append(part.column.name)
            continue
        zero = _zero(part, scale, terms)
        base += zero
        whole += np.round(scale.factor * part.of(cells) - zero)
        all_steps &= part.term.form in ("steps", "values")
        curves += [part.column.name] * (part.term.form == "curve")
        points = np.where(np.abs(terms - zero) <= _DUST * np.nanmax(np.abs(terms)), 0, terms - zero)
        lines = _lines(sample, part, cells, points, scale)
        blocks.append((np.nanmax(terms) - np.nanmin(terms), lines))
        yield None
    lines = [TableRow((Phrase("Base points"), Phrase("every row"), base, len(sample), None))]
    lines += [line for _, block in sorted(blocks, key=lambda each: -each[0]) for line in block]
    observed = Header(Phrase("Mean outcome"), "number")
    if cohort.model.classes is not None:
        observed = Header(Phrase("Were “{event}”", event=cohort.event_name), "percent")
    headers = [
        Header(Phrase("Input")),
        Header(Phrase("Value")),
        Header(
            Phrase("Points", context="of a scorecard"),
            "tenths" if all_steps and in_odds else "number",
        ),
        Header(Phrase("Rows"), "count"),
        observed,
    ]
    if np.isnan(cohort.truth).all():
        headers, lines = headers[:-1], [each._replace(values=each.values[:-1]) for each in lines]

    wanted, readable = scale.offset + scale.factor * found.own, found.readable
    error = float(abs(scale.factor) * np.abs(found.sums - found.own).max(where=readable, initial=0))
    rounded = np.abs(whole + round(base) - wanted).max(where=readable, initial=0)
    conclusions = [_sum_check(readable, error, rounded if all_steps else None)]
    conclusions.append(Conclusion("muted", _meaning(found, choices)))
    if curves:
        text = Phrase(
            "The points of {names:listing,4} follow a curve, shown only at some values. The check "
            "used the curve itself.",
            names=curves,
        )
        conclusions.append(Conclusion("warn", text))
    note = Phrase("Points are read from the model's answers. Outcomes have 95 % intervals.")
    idle = Phrase("No points come from {names:listing,6,or}.", names=unused) if unused else None
    keys = ("input", "value", "points", "rows")
    english = {
        part.column.name: _english_names(part)
        for part in found.characteristics
        if part.column.name not in unused
    }
    listed = [
        dict(zip(keys, (name, english[str(name)][str(value)], points, rows), strict=True))
        for name, value, points, rows, *_ in (line.values for line in lines[1:])
    ]
    return Display(
        table=DataTable(headers, lines),
        conclusions=conclusions,
        note=basis(sample, note, idle),
        json={"scorecard": {"base": base, "lines": listed, "largest_error": error}},
    )


def _english_names(part: Characteristic) -> dict[str, str]:
    """Of its lines, by their names as shown. Programs read these."""
    shown = [*map(str, line_names(part)), cell(None)]
    with in_english():
        return dict(zip(shown, [*map(str, line_names(part)), cell(None)], strict=True))


def _zero(part: Characteristic, scale: PointScale, terms: Floats) -> float:
    """What goes to the base points: a column's fewest, or a line's points at its origin."""
    if part.term.form != "line":
        return float(np.nanmin(terms))
    origin = 0.0 if part.column.numeric else part.term.cells[0]
    return float(scale.factor * part.of(np.array([origin]))[0])


def _lines(
    sample: Varied, part: Characteristic, cells: Floats, points: Floats, scale: PointScale
) -> list[TableRow]:
    column, form, codes = part.column, part.term.form, part.lines(cells)
    members = np.split(
        np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(points)))[:-1]
    )
    names: dict[int, Words] = dict(enumerate(line_names(part)))
    if form == "line":
        points = np.array([scale.factor * part.term.slope * unit_of(column), np.nan, points[-1]])
    if not isinstance(column, OrderedColumn):
        names = {at: names[at] for at in np.argsort(points[:-1], kind="stable").tolist()}
    if not np.isnan(part.gap):
        names[len(points) - 1] = cell(None)
    lines = []
    for at, name in names.items():
        if form == "curve" and at < len(points) - 1:
            lines.append(TableRow((column.name, name, float(points[at]), None, None)))
            continue
        rows = np.sort(sample.rows[members[at]])
        title = Phrase("{name}: {value}", name=column.name, value=name)
        values = column.name, name, float(points[at]), len(rows), _observed(sample, members[at])
        lines.append(TableRow(values, RowSet(title, rows.copy) if len(rows) else None))
    return lines


def _observed(sample: Varied, members: Ints) -> Estimate | None:
    cohort, places = sample.cohort, sample.places[members]
    places = places[~np.isnan(cohort.truth[places])]
    weights = cohort.weights_at(places)
    if cohort.model.classes is None:
        return mean_of(cohort.truth[places], weights=weights)
    return share_of(cohort.is_event[places], weights)


def _sum_check(readable: Mask, error: float, rounded: float | None) -> Conclusion:
    text = Phrase(
        "In each of {rows:,} rows, the points add up to the model's own score, to within {error}.",
        rows=readable.sum(),
        error=number(max(1.05 * error, 1e-6), 2),  # so that it stays a bound when rounded
    )
    if rounded is not None:
        more = Phrase("Rounded to whole points, they are off by up to {most:.1f}.", most=rounded)
        text = joined(text, more)
    if count := int((~readable).sum()):
        more = Phrase(
            "In {count:,} more they give its probability, which is too near 0 or 1 to be read as "
            "points.",
            count=count,
        )
        text = joined(text, more)
    return Conclusion("good", text)


def _meaning(found: PointsTable, choices: Choices) -> Message:
    cohort, adding = found.adding.sample.cohort, found.adding
    if adding.units != "log-odds":
        name = ScoreWords.of(cohort).name
        if adding.raw:
            return Phrase(
                "The points add up to the {units} behind the {score}.",
                units=units_words(adding.units),
                score=name,
            )
        return Phrase(
            "The points are in the model's own units: their sum is the {score}.", score=name
        )
    text = Phrase(
        "{points:number} points mean odds of {odds:number} to 1 against “{event}”, and "
        "{doubling:number} more double those odds.",
        points=choices.points,
        odds=choices.odds,
        event=cohort.event_name,
        doubling=choices.doubling,
    )
    if cohort.cutoff is None or not 0 < cohort.cutoff < 1:
        return text
    scale = PointScale.of(choices)
    flagged = Phrase(
        "The cutoff of {cutoff} flags rows with {points:.1f} points or fewer.",
        cutoff=cutoff_text(cohort, cohort.cutoff),
        points=scale.offset + scale.factor * logit(cohort.cutoff),
    )
    return joined(text, flagged)


EXHIBITS = (
    Exhibit(
        name="points",
        title=Phrase("Points for each value"),
        method=Phrase("Scorecard"),
        term="scorecard",
        topic="points",
        order=10,
        steps=_steps,
        uses=("weights", "points", "odds", "doubling"),
        applies=for_tables,
        asks_model=True,
        wide=True,
        unabridged=True,
    ),
)
