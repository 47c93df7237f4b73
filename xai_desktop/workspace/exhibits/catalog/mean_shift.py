"""Which columns make up a difference in mean score: between two data sets, or two groups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from xai_desktop.engine.comparison.scorer import Scorer
from xai_desktop.engine.comparison.shift import (
    MeanShift,
    cohort_shift_steps,
    population,
    shift_steps,
)
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import Z95
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import (
    FEW_ROWS,
    Partition,
    group_means,
    partition,
    reference_group,
)
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import (
    UNREPEATABLE,
    ColumnPart,
    ScoreWords,
    bridge_of,
    counted,
    largest_first,
    leaders,
    rows_where,
    side_names,
    table_of,
)
from xai_desktop.workspace.exhibits.display import Conclusion, Display, RowSet, Words
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables


def _between_data_sets(inquiry: Inquiry) -> Iterator[Display | None]:
    first, other, seed = inquiry.cohort, inquiry.other, inquiry.choices.seed
    assert other is not None
    rows = rows_where(other.name, other, np.arange(len(other)), other.score, in_other=True)
    for found in cohort_shift_steps(first, other, inquiry.groups, seed):
        if not found:
            yield None
            continue
        parts = largest_first(map(ColumnPart, found.names, found.parts))
        json = {"shift": found.shift.value, "parts": [part.as_json() for part in parts]}
        yield replace(
            _display(found, (first, other), side_names(first, other), rows, seed), json=json
        )


def _between_groups(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, choices = inquiry.cohort, inquiry.choices
    if not choices.by:
        raise NothingChosen("Choose the column whose groups should be treated alike.")
    groups = partition(cohort, choices.by)
    reference = reference_group(cohort, groups)
    chosen = reference, _furthest_group(cohort, groups, reference)
    members = [groups.members[group] for group in chosen]
    one, two = (
        Phrase("{column} = {level}", column=groups.column.name, level=groups.names[group])
        for group in chosen
    )
    first, other = (
        replace(cohort.only(rows), name=Phrase("{data} with {group}", data=cohort.name, group=name))
        for rows, name in zip(members, (one, two), strict=True)
    )
    schema, cells = cohort.inputs
    yield None
    sides = population(first, cells[members[0]]), population(other, cells[members[1]])
    rows = rows_where(two, cohort, members[1], cohort.score)
    caveat = Phrase("This describes the model's scores, and not whether the gap is justified.")
    for found in shift_steps(Scorer.of(cohort, schema, inquiry.groups), *sides, choices.seed):
        yield found and _display(found, (first, other), (one, two), rows, choices.seed, caveat)


def _furthest_group(cohort: Cohort, groups: Partition, reference: int) -> int:
    """The least approved, or for a number the furthest in mean. Tiny groups come last."""
    means = group_means(groups, cohort.score, cohort.weights)
    if cohort.model.classes is None:
        keys = [np.abs(means - means[reference])]
    else:
        keys = [means, group_means(groups, cohort.flagged, cohort.weights)]
    others = np.arange(len(groups)) != reference
    return int(np.lexsort([*keys, groups.sizes >= FEW_ROWS, others])[-1])


def _display(
    found: MeanShift,
    cohorts: tuple[Cohort, Cohort],
    names: tuple[Words, Words],
    rows: RowSet,
    seed: int,
    caveat: Message | None = None,
) -> Display:
    words = ScoreWords.of(cohorts[0])
    parts = largest_first(map(ColumnPart, found.names, found.parts))
    start, end = (names[0], found.start), (names[1], found.start + found.shift.value)
    summary = Phrase(
        "The mean {score} goes from {before} to {after}, by {shift}.",
        score=words.name,
        before=words.at(start[1]),
        after=words.at(end[1]),
        shift=words.changed(found.shift),
    )
    standing_out = [part for part in parts if _stands_out(part, found)]
    named = leaders(standing_out, words) or Phrase("No column's part stands out from chance.")
    pairing = (
        Phrase("Both hold the same rows with some columns changed, so each is paired with itself.")
        if found.matched
        else None
    )
    note = Phrase(
        "From {first} to {other}. Shapley values over {pairs:,} pairs of rows (seed {seed}). Their "
        "sum is exact, and the 95 % intervals allow for the sampling of rows and of pairs.",
        first=counted(cohorts[0]),
        other=counted(cohorts[1]),
        pairs=found.pairs,
        seed=seed,
    )
    return Display(
        table=table_of(start, parts, end, words),
        drawing=bridge_of(start, parts, end, words),
        conclusions=[Conclusion("muted", joined(summary, named), rows)],
        note=joined(note, pairing, caveat),
        notices=() if found.repeatable else (UNREPEATABLE,),
        progress=found.progress,
    )


def _stands_out(part: ColumnPart, found: MeanShift) -> bool:
    """Among many columns, one in twenty would clear its own interval by chance."""
    assert isinstance(part.figure, Estimate)
    tested = sum(each.low != each.high for each in found.parts)
    stretch = -ndtri(0.025 / max(tested, 1)) / Z95
    return bool(abs(part.value) > stretch * (part.figure.high - part.value))


EXHIBITS = (
    Exhibit(
        name="mean-shift",
        title=Phrase("Which columns moved the mean score"),
        method="Shapley values",
        term="mean-shift",
        topic="data",
        order=15,
        steps=_between_data_sets,
        uses=("weights", "seed"),
        keys=("shift", "parts"),
        against="data",
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="group-gap",
        title=Phrase("Which columns make up the gap"),
        method="Shapley values",
        term="mean-shift",
        topic="fairness",
        order=40,
        steps=_between_groups,
        uses=("by", "weights", "seed"),
        applies=for_tables,
        asks_model=True,
    ),
)
