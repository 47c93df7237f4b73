"""Two models on the same rows: which columns make their scores differ."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xai_desktop.engine.comparison.scorer import other_input_keys
from xai_desktop.engine.comparison.two_models import Divergence, divergence_steps, one_row_steps
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.wording import plain
from xai_desktop.workspace.exhibits.bridges import (
    UNREPEATABLE,
    ColumnPart,
    ScoreWords,
    bridge_of,
    counted,
    largest_first,
    leaders,
    rows_where,
    table_of,
)
from xai_desktop.workspace.exhibits.catalog.swaps import swap_sets
from xai_desktop.workspace.exhibits.cohorts import check_same_units
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    RowSet,
    Ruler,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, NothingChosen, for_tables
from xai_desktop.workspace.exhibits.previews import previewed
from xai_desktop.workspace.pairing import row_title

_MOST_NAMED = 2


def _overall(inquiry: Inquiry) -> Iterator[Display | None]:
    first, other = _both(inquiry)
    sets, seed = swap_sets(first, other), inquiry.choices.seed
    words, takers = ScoreWords.of(first), _takers(first, other)
    members = [np.flatnonzero(kept) for _, kept in sets]
    headers = [
        Header(Phrase("Column")),
        Header(words.header(Phrase("Typical size")), words.size),
        *(Header(Phrase("Mean: {rows}", rows=name), words.change) for name, _ in sets),
    ]
    distance = np.abs(other.score - first.score)
    rows = rows_where(Phrase("Rows where the models differ most"), first, distance > 0, distance)
    for found in divergence_steps(first, other, members, inquiry.groups, seed):
        if not found:
            yield None
            continue
        order = sorted(range(len(found.names)), key=lambda at: -found.sizes[at].value)
        lines = [
            TableRow(
                [
                    found.names[at],
                    found.sizes[at],
                    *(each[at] if each else None for each in found.means),
                ]
            )
            for at in order
        ]
        note = Phrase(
            "Shapley values of “{other}” minus “{first}” in the {score}, on {rows} ({draws:,} "
            "draws, seed {seed}), with 95 % intervals. The size is their root mean square.",
            score=words.name,
            first=first.model_name,
            other=other.model_name,
            rows=counted(first),
            draws=found.draws,
            seed=seed,
        )
        yield Display(
            table=DataTable(headers, lines),
            drawing=IntervalPlot([1], Ruler(notation=words.size), as_bars=True),
            conclusions=[Conclusion("muted", _largest(found, order, words), rows), *takers],
            note=note,
            progress=found.progress,
        )


def _largest(found: Divergence, order: list[int], words: ScoreWords) -> Message:
    named = [
        Phrase(
            "“{name}”, typically by {size}",
            name=found.names[at],
            size=words.changed(found.sizes[at], False),
        )
        for at in order[:_MOST_NAMED]
        if found.sizes[at].low > found.sizes[order[0]].value / 10
    ]
    if not named:
        return Phrase("No column is seen to make the two models differ.")
    return Phrase("They differ most in their use of {columns:listing}.", columns=named)


def _takers(first: Cohort, other: Cohort) -> list[Conclusion]:
    keys = [input_keys(first), other_input_keys(first, other)]
    found = [
        Phrase("Only “{model}” takes {names:quoted,4}.", model=cohort.model_name, names=own)
        for cohort, mine, theirs in zip((first, other), keys, keys[::-1], strict=True)
        if (own := [key for key in mine if key not in theirs])
    ]
    return [Conclusion("muted", joined(*found))] if found else []


def _for_one_row(inquiry: Inquiry) -> Iterator[Display | None]:
    first, other = _both(inquiry)
    row, seed, words = inquiry.choices.row, inquiry.choices.seed, ScoreWords.of(first)
    rows = RowSet(row_title(row), lambda: np.array([row]))
    for step in one_row_steps(first, other, row, inquiry.groups, seed):
        if not step:
            yield None
            continue
        scores, found = step
        start, end = zip((first.model_name, other.model_name), scores.tolist(), strict=True)
        labels = [_with_value(name, first, row) for name in found.names]
        columns = largest_first(map(ColumnPart, found.names, found.parts, labels))
        usual = ColumnPart("", found.start, Phrase("Their mean difference"))
        parts = largest_first([usual, *columns])
        summary = Phrase(
            "For row {row:,}, the {score} is {before} by “{first}” and {after} by “{other}”.",
            row=row,
            score=words.name,
            before=words.at(start[1]),
            after=words.at(end[1]),
            first=first.model_name,
            other=other.model_name,
        )
        note = Phrase(
            "Shapley values of the difference, against {rows}, from {pairs:,} draws of them (seed "
            "{seed}), with 95 % intervals. Their sum is exact.",
            rows=counted(first),
            pairs=found.pairs,
            seed=seed,
        )
        yield Display(
            table=table_of(start, parts, end, words),
            drawing=bridge_of(start, parts, end, words),
            conclusions=[Conclusion("muted", summary, rows), *leaders(columns, words)],
            note=note,
            notices=() if found.repeatable else (UNREPEATABLE,),
            progress=found.progress,
        )


def _with_value(name: str, cohort: Cohort, row: int) -> Message | str:
    keys = {str(key): key for key in cohort.table}
    if name not in keys:  # columns that count as one
        return name
    value = cohort.table[keys[name]].iloc[row]
    if pd.isna(value):
        return Phrase("{name} is missing", name=name)
    return Phrase("{name} = {value:quantity}", name=name, value=plain(value))


def _both(inquiry: Inquiry) -> tuple[Cohort, Cohort]:
    assert inquiry.other is not None
    if inquiry.other.domain is None:
        raise NothingChosen("“{model}” does not take columns.", model=inquiry.other.model_name)
    first, other = inquiry.cohort, inquiry.other
    check_same_units(first.model, other.model, (first.model_name, other.model_name))
    return first, other


EXHIBITS = (
    Exhibit(
        name="model_gap",
        title=Phrase("Which columns make them differ"),
        method=Phrase("Shapley values"),
        term="shap",
        topic="models",
        order=40,
        steps=previewed(_overall),
        uses=("weights", "seed"),
        against="model",
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="model_gap_for_row",
        title=Phrase("Why they differ for one row"),
        method=Phrase("Shapley values"),
        term="waterfall",
        topic="models",
        order=50,
        steps=previewed(_for_one_row),
        uses=("row", "weights", "seed"),
        against="model",
        applies=for_tables,
        asks_model=True,
    ),
)
