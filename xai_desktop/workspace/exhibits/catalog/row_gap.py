"""Two rows: the waterfall from one to the other, and the two side by side."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.comparison.scorer import Scorer, cells_of_rows, same_cells
from xai_desktop.engine.comparison.two_rows import RowGap, row_gap_steps
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell, quantity, series
from xai_desktop.workspace.exhibits.bridges import (
    UNREPEATABLE,
    ColumnPart,
    ScoreWords,
    bridge_of,
    largest_first,
    leaders,
    table_of,
)
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    RowSet,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.pairing import row_title


def _waterfall(inquiry: Inquiry) -> Iterator[Display | float | None]:
    choices, cohort = inquiry.choices, inquiry.cohort
    rows = [choices.row, choices.other_row]
    schema, cells, scores = cells_of_rows(cohort, rows)
    scorer, words = Scorer.of(cohort, schema, inquiry.groups), ScoreWords.of(cohort)
    texts = np.array([*map(_texts, schema.columns, cells.T)], object)
    start, end = zip(map(row_title, rows), scores.tolist(), strict=True)
    shift = end[1] - start[1]
    summary = Phrase(
        "The {score} is {first} for row {row:,} and {second} for row {other_row:,}, a difference "
        "of {shift}.",
        score=words.name,
        first=words.at(start[1]),
        second=words.at(end[1]),
        row=rows[0],
        other_row=rows[1],
        shift=words.changed(shift),
    )
    for gap in row_gap_steps(scorer, cells, scores, choices.seed):
        if not isinstance(gap, RowGap):
            yield gap
            continue
        parts = largest_first(
            ColumnPart(name, figure, _label(name, texts[scorer.owners == player]))
            for player, (name, figure) in enumerate(zip(scorer.names, gap.parts, strict=True))
        )
        yield Display(
            table=table_of(start, parts, end, words),
            drawing=bridge_of(start, parts, end, words),
            conclusions=[Conclusion("muted", summary, _both(rows)), *leaders(parts, words)],
            note=_note(gap, cohort, rows[0], choices.seed),
            notices=() if gap.repeatable else (UNREPEATABLE,),
            json={"shift": shift, "parts": [part.as_json() for part in parts]},
            progress=gap.progress,
        )


def _side_by_side(inquiry: Inquiry) -> Iterator[Display]:
    cohort, rows = inquiry.cohort, [inquiry.choices.row, inquiry.choices.other_row]
    schema, cells, scores = cells_of_rows(cohort, rows)
    keys, words, same = input_keys(cohort), ScoreWords.of(cohort), same_cells(*cells)
    lines = [TableRow([words.title, *map(words.at, scores.tolist())], _both(rows))]
    given = cohort.table.iloc[rows]
    if cohort.outcome is not None:
        outcome = Phrase("{name} (outcome)", name=cohort.outcome)
        lines.append(TableRow([outcome, *map(cell, given[cohort.outcome])]))
    for at in np.argsort(same, kind="stable"):
        name = Phrase("{name} (the same)", name=keys[at]) if same[at] else str(keys[at])
        lines.append(TableRow([name, *_texts(schema.columns[at], cells[:, at])]))
    lines += [
        TableRow([Phrase("{name} (no input)", name=key), *map(quantity, given[key])])
        for key in given
        if key not in keys and key != cohort.outcome
    ]
    found = Phrase(
        "They differ in {count:,} of the model's {inputs:,} columns.",
        count=int((~same).sum()),
        inputs=len(same),
    )
    yield Display(
        table=DataTable(
            [Header(Phrase("Column")), *(Header(row_title(row)) for row in rows)], lines
        ),
        conclusions=[Conclusion("muted", found, _both(rows))],
        note=Phrase("The rows as they are in the data, without any edits made in Explain."),
    )


def _both(rows: list[int]) -> RowSet:
    title = Phrase("Rows {row:,} and {other_row:,}", row=rows[0], other_row=rows[1])
    return RowSet(title, partial(np.array, [*dict.fromkeys(rows)]))


def _texts(column: Column, cells: Floats) -> list[str]:
    """Two values that differ never read alike."""
    texts = [cell(None) if np.isnan(each) else column.text(each) for each in cells]
    if texts[0] == texts[1] and isinstance(column, OrderedColumn) and not same_cells(*cells):
        return [column.cut_text(each) for each in cells]
    return texts


def _label(name: str, texts: np.ndarray) -> Message:
    before, after = (series(each) for each in texts.T)
    if before == after:
        return Phrase("{name}: {value} in both", name=name, value=before)
    return Phrase("{name}: {before} → {after}", name=name, before=before, after=after)


def _note(gap: RowGap, cohort: Cohort, row: int, seed: int) -> Message:
    if not gap.walks:
        return Phrase(
            "Exact Shapley values of “{model}”, with row {row:,} as the only background.",
            model=cohort.model_name,
            row=row,
        )
    return Phrase(
        "Shapley values of “{model}”, with row {row:,} as the only background, from {orders:,} "
        "random orders of the columns (seed {seed}), with 95 % intervals. Their sum is exact.",
        model=cohort.model_name,
        row=row,
        orders=2 * gap.walks,
        seed=seed,
    )


EXHIBITS = (
    Exhibit(
        name="row_gap",
        title=Phrase("From one row to the other"),
        method=Phrase("Shapley values"),
        term="waterfall",
        topic="rows",
        order=10,
        steps=_waterfall,
        uses=("row", "other_row", "seed"),
        keys=("shift", "parts"),
        applies=for_tables,
        asks_model=True,
    ),
    Exhibit(
        name="rows_side_by_side",
        title=Phrase("Side by side"),
        term="case",
        topic="rows",
        order=20,
        steps=_side_by_side,
        uses=("row", "other_row"),
        applies=for_tables,
    ),
)
