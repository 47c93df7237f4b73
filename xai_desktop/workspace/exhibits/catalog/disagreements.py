"""Short rules for where two models disagree."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.segments.finder import (
    ConfirmedSegment,
    SegmentFinder,
    finder_for,
    looks,
)
from xai_desktop.engine.validation.segments.symptoms import SymptomKind, disagreements
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import rows_where
from xai_desktop.workspace.exhibits.catalog import segment_words as words
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    Notation,
    Ruler,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.notation import said

_MOST_RULES = 5


def _steps(inquiry: Inquiry) -> Iterator[Display | None]:
    first, other, choices = inquiry.cohort, inquiry.other, inquiry.choices
    assert other is not None
    for effort in looks(first):
        barred = words.barred(choices)
        finder = yield from finder_for(first, choices.seed, barred, effort, by_outcomes=False)
        segments = yield from finder.segments(
            lambda at: disagreements(first.only(at), other.only(at)), _MOST_RULES
        )
        yield replace(_display(other, finder, segments, choices.seed), progress=effort)


def _display(
    other: Cohort, finder: SegmentFinder, segments: list[ConfirmedSegment], seed: int
) -> Display:
    first = finder.cohort
    notation: Notation = "number" if first.model.classes is None else "percent"
    apart, lines, conclusions = np.abs(other.score - first.score), [], []
    for segment in segments:
        what = _measure(segment.kind, first.model_name, other.model_name)
        rows, count = rows_where(segment.text, first, segment.met, apart), int(segment.met.sum())
        lines.append(TableRow([segment.text, what, count, segment.found, segment.elsewhere], rows))
        text = Phrase(
            "{where}. {what}: {found}, against {elsewhere} elsewhere.",
            where=words.where(segment),
            what=what,
            found=said(segment.found, notation),
            elsewhere=said(segment.elsewhere, notation),
        )
        conclusions.append(Conclusion("warn", text, rows))
    if any(symptom.found.any() for symptom in disagreements(first, other)):
        text = Phrase("No short rule was confirmed that marks where the two models disagree.")
        nothing = words.too_few(finder) or Conclusion("muted", text)
    else:
        nothing = Conclusion("good", Phrase("The two models agree on every row."))
    flags = words.flag_note(first)
    if flags and first.cutoff != other.cutoff:
        its = Phrase("For “{model}”:", model=other.model_name)
        flags = joined(flags, its, words.flag_note(other))
    headers = [
        Header(Phrase("Rule")),
        Header(Phrase("Measure")),
        Header(Phrase("Rows"), "count"),
        Header(Phrase("There"), notation),
        Header(Phrase("Other rows"), notation),
    ]
    return Display(
        table=DataTable(headers, lines),
        drawing=IntervalPlot((3, 4), Ruler(notation=notation)) if lines else None,
        conclusions=conclusions[:2] or [nothing],
        note=words.rows_note(first, flags, words.search_note(finder, seed)),
        json={"disagreements": words.segments_json(segments)},
    )


def _measure(kind: SymptomKind, first: str, other: str) -> Message:
    if kind in ("first_only", "other_only"):
        return Phrase("Flagged only by “{model}”", model=first if kind == "first_only" else other)
    if kind == "other_class":
        return Phrase("Given different classes")
    if kind == "far_apart":
        return Phrase("Distance between the predictions")
    return Phrase("“{other}” minus “{first}”", other=other, first=first)


EXHIBITS = (
    Exhibit(
        name="disagreements",
        title=Phrase("Where they disagree"),
        method=Phrase("Confirmed rules"),
        term="weak-segments",
        topic="models",
        order=30,
        steps=_steps,
        uses=("weights", "seed"),
        against="model",
        applies=for_tables,
        wide=True,
    ),
)
