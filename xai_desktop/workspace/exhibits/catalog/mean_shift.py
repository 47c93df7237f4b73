"""Which columns make up a difference in mean score: between two data sets, or two groups."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb

import numpy as np

from xai_desktop.engine.comparison.scorer import Scorer
from xai_desktop.engine.comparison.shift import (
    MeanShift,
    cohort_shift_steps,
    population,
    shift_steps,
)
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import (
    FEW_ROWS,
    Partition,
    group_means,
    reference_group,
)
from xai_desktop.engine.validation.multiplicity import widened
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.exhibits.bridges import (
    UNREPEATABLE,
    ColumnPart,
    ScoreWords,
    bridge_of,
    counted,
    largest_first,
    leaders,
    mean_moved,
    rows_where,
    side_names,
    table_of,
)
from xai_desktop.workspace.exhibits.catalog.group_words import chosen_groups, group_rows
from xai_desktop.workspace.exhibits.display import Conclusion, Display, Words
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.previews import previewed


def _between_data_sets(inquiry: Inquiry) -> Iterator[Display | None]:
    first, other, seed = inquiry.cohort, inquiry.other, inquiry.choices.seed
    assert other is not None
    words, names = ScoreWords.of(first), side_names(first, other)
    rows = rows_where(other.name, other, np.arange(len(other)), other.score, in_other=True)
    for found in cohort_shift_steps(first, other, inquiry.groups, seed):
        if not found:
            yield None
            continue
        parts = largest_first(map(ColumnPart, found.names, found.parts))
        summary = mean_moved(words, found.start, found.shift)
        yield replace(
            _display(found, parts, (first, other), names, seed),
            conclusions=[Conclusion("muted", summary, rows), *leaders(parts, words)],
            json={"shift": found.shift.value, "parts": [part.as_json() for part in parts]},
        )


def _between_groups(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, seed, groups = inquiry.cohort, inquiry.choices.seed, chosen_groups(inquiry)
    reference = reference_group(cohort, groups)
    chosen = reference, _furthest_group(cohort, groups, reference)
    members = [groups.members[group] for group in chosen]
    one, two = (
        Phrase("{column}: {level}", column=groups.column.name, level=groups.names[group])
        for group in chosen
    )
    first, other = (
        replace(cohort.only(rows), name=Phrase("{data} ({group})", data=cohort.name, group=name))
        for rows, name in zip(members, (one, two), strict=True)
    )
    schema, cells = cohort.inputs
    yield None
    sides = population(first, cells[members[0]]), population(other, cells[members[1]])
    words, among = ScoreWords.of(cohort), comb(len(groups), 2)
    picked = Phrase("The gap's allows for picking 2 of {count:,} groups.", count=len(groups))
    caveat = Phrase("It does not say whether the gap is justified.")
    for found in shift_steps(Scorer.of(cohort, schema, inquiry.groups), *sides, seed):
        if not found:
            yield None
            continue
        parts = largest_first(map(ColumnPart, found.names, found.parts))
        summary = Phrase(
            "The mean {score} is {after} for “{other}” against {before} for “{first}”, a gap of "
            "{shift}.",
            score=words.name,
            first=groups.titles[chosen[0]],
            other=groups.titles[chosen[1]],
            before=words.at(found.start),
            after=words.at(found.start + found.shift.value),
            shift=words.changed(widened(found.shift, among)),
        )
        shown = _display(found, parts, (first, other), (one, two), seed)
        rows = group_rows(cohort, groups, chosen[1])
        yield replace(
            shown,
            conclusions=[Conclusion("muted", summary, rows), *leaders(parts, words, among)],
            note=joined(shown.note, picked if among > 1 else None, caveat),
        )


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
    parts: list[ColumnPart],
    cohorts: tuple[Cohort, Cohort],
    names: tuple[Words, Words],
    seed: int,
) -> Display:
    words = ScoreWords.of(cohorts[0])
    start, end = (names[0], found.start), (names[1], found.start + found.shift.value)
    note = Phrase(
        "From {first} to {other}. Shapley values over {pairs:,} pairs of rows (seed {seed}), "
        "with 95 % intervals.",
        first=counted(cohorts[0]),
        other=counted(cohorts[1]),
        pairs=found.pairs,
        seed=seed,
    )
    matched = Phrase("Rows are paired by the columns that are the same in both.")
    single = Phrase("A set of one row is taken as fixed.")
    is_single = min(map(len, cohorts)) == 1
    return Display(
        table=table_of(start, parts, end, words),
        drawing=bridge_of(start, parts, end, words),
        note=joined(note, matched if found.matched else None, single if is_single else None),
        notices=() if found.repeatable else (UNREPEATABLE,),
        progress=found.progress,
    )


EXHIBITS = (
    Exhibit(
        name="mean_shift",
        title=Phrase("Which columns moved the mean score"),
        method=Phrase("Shapley values"),
        term="mean-shift",
        topic="data",
        order=15,
        steps=previewed(_between_data_sets),
        uses=("weights", "seed"),
        keys=("shift", "parts"),
        against="data",
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="group_gap",
        title=Phrase("Which columns make up the gap"),
        method=Phrase("Shapley values"),
        term="mean-shift",
        topic="fairness",
        order=40,
        steps=_between_groups,
        uses=("by", "weights", "seed"),
        applies=for_tables,
        asks_model=True,
    ),
)
