"""Two data sets: new and vanished levels, changes in gaps, and values beyond the old range."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.comparison.novelties import Novelty, novelties_of
from xai_desktop.engine.comparison.shared_columns import Overlap
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.messages import Message, Phrase
from xai_desktop.workspace.exhibits.bridges import counted, side_names
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Gravity,
    Header,
    RowSet,
    TableRow,
)
from xai_desktop.workspace.exhibits.distributions import overlap_of
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.notation import said

_TESTS_A_COLUMN, _MOST_NAMED = 3, 3


def _novelties(inquiry: Inquiry) -> Iterator[Display | float]:
    assert inquiry.other is not None
    overlap = overlap_of(inquiry)
    first, other = overlap.first, overlap.other
    keys, found = overlap.judged, []
    for at, key in enumerate(keys):
        if shared := overlap.column(key):
            found += [(key, _what(shared.column, each), each) for each in novelties_of(shared)]
        yield at / len(keys)
    lines, conclusions = [], [*_refused(inquiry.other)]
    chance = 0.05 / (_TESTS_A_COLUMN * len(overlap.inputs))
    found.sort(key=lambda each: (each[2].chance >= chance, each[2].kind != "new", -_size(each[2])))
    for key, what, novelty in found:
        title = Phrase("{name}: {what}", name=key, what=what)
        rows = RowSet(title, partial(_rows, overlap, key, novelty), novelty.in_other)
        is_real = novelty.chance < chance
        lines.append(TableRow([str(key), what, *novelty.shares], rows, "warn" if is_real else None))
        if is_real or novelty.kind == "new":  # however rare, the model may never have met it
            gravity: Gravity = "warn" if is_real else "muted"
            conclusions.append(Conclusion(gravity, _sentence(key, what, novelty), rows))
    if not conclusions:
        calm = Phrase("No level, gap or extreme value differs by more than chance would give.")
        conclusions.append(Conclusion("good", calm))
    note = Phrase(
        "The model's columns, from {first} to {other}. Shares of rows have 95 % intervals. Marked "
        "lines are beyond chance.",
        first=counted(first),
        other=counted(other),
    )
    headers = [Header(Phrase("Column")), Header(Phrase("What"))]
    headers += [Header(name, "percent") for name in side_names(first, other)]
    yield Display(
        table=DataTable(headers, lines),
        conclusions=conclusions[:_MOST_NAMED],
        note=note,
    )


def _refused(cohort: Cohort) -> Iterator[Conclusion]:
    if rest := cohort.unscored:
        texts = (
            "The model cannot score {count:,} row of {data}.",
            "The model cannot score {count:,} rows of {data}.",
        )
        rows = RowSet(Phrase("Rows without a score"), rest.rows.copy, in_other=True)
        yield Conclusion("warn", Phrase(texts, count=len(rest), data=cohort.name), rows)


def _size(novelty: Novelty) -> float:
    return abs(novelty.shares[1].value - novelty.shares[0].value)


def _what(column: Column, novelty: Novelty) -> Message:
    if novelty.kind == "gaps":
        return Phrase("more gaps") if novelty.in_other else Phrase("fewer gaps")
    texts = [column.text(each) for each in novelty.cells]
    if novelty.kind == "below":
        return Phrase("below the old minimum, {limit}", limit=texts[0])
    if novelty.kind == "above":
        return Phrase("above the old maximum, {limit}", limit=texts[0])
    new = ("the new level {levels:quoted,2}", "the new levels {levels:quoted,2}")
    gone = ("the vanished level {levels:quoted,2}", "the vanished levels {levels:quoted,2}")
    if novelty.kind == "new":
        return Phrase(new, levels=texts, count=len(texts))
    return Phrase(gone, levels=texts, count=len(texts))


def _sentence(key: Hashable, what: Message, novelty: Novelty) -> Message:
    before, after = (said(share, "percent") for share in novelty.shares)
    if novelty.kind == "gaps":
        text = "Gaps in “{name}” go from {before} of rows to {after}."
        return Phrase(text, name=key, before=before, after=after)
    if novelty.kind == "vanished":
        return Phrase("“{name}” had {what} in {share} of rows.", name=key, what=what, share=before)
    if novelty.kind == "new":
        return Phrase("“{name}” has {what} in {share} of rows.", name=key, what=what, share=after)
    return Phrase("“{name}” is {what}, in {share} of rows.", name=key, what=what, share=after)


def _rows(overlap: Overlap, key: Hashable, novelty: Novelty) -> Ints:
    """The furthest beyond the range come first."""
    shared = overlap.column(key)
    assert shared is not None
    cohort, sample = (
        (overlap.other, shared.other) if novelty.in_other else (overlap.first, shared.first)
    )
    marked = np.flatnonzero(novelty.marks(sample.cells))
    if sign := {"below": 1, "above": -1}.get(novelty.kind):
        marked = marked[np.argsort(sign * sample.cells[marked], kind="stable")]
    return cohort.rows[marked]


EXHIBITS = (
    Exhibit(
        name="novelties",
        title=Phrase("New levels, gaps and extremes"),
        term="psi",
        topic="data",
        order=30,
        steps=_novelties,
        against="data",
        applies=for_tables,
    ),
)
