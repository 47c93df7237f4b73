"""What a cutoff does, and what others would."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.validation.bands import Flagging, Tally
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.metrics import judged
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    Landmark,
    LinePlot,
    Ruler,
    TableRow,
    Tiles,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes
from xai_desktop.workspace.exhibits.measures import (
    banded,
    basis,
    by_score,
    cutoff_text,
    flagged_from,
)
from xai_desktop.workspace.exhibits.notation import said

_AIM = 0.8  # the recall whose price is told


def _rule(cohort: Cohort) -> Message:
    if cohort.cutoff is None:
        return Phrase(
            "Rows are flagged where “{event:cell}” is likeliest.", event=cohort.event_name
        )
    return Phrase("Rows are flagged from {cutoff}.", cutoff=cutoff_text(cohort, cohort.cutoff))


def _at_cutoff(inquiry: Inquiry) -> Iterator[Display]:
    cohort = judged(inquiry.cohort)
    found, flagged, is_event = Flagging.of(cohort), cohort.flagged, cohort.is_event
    caught, alarms, missed, passed = (round(mass[2]) for mass in found)
    event = cohort.event_name
    misses = by_score(Phrase("Missed"), cohort, is_event & ~flagged, rising=True)
    false_alarms = by_score(Phrase("False alarms"), cohort, flagged & ~is_event)
    tiles = [
        (
            Phrase("Flagged"),
            found.flagged,
            Phrase("{part:,} of all {whole:,} rows.", part=caught + alarms, whole=len(cohort)),
            by_score(Phrase("Flagged"), cohort, flagged),
        ),
        (
            Phrase("Precision"),
            found.precision,
            Phrase(
                "Really “{event:cell}”: {part:,} of {whole:,} flagged.",
                event=event,
                part=caught,
                whole=caught + alarms,
            ),
            by_score(Phrase("Rightly flagged"), cohort, flagged & is_event),
        ),
        (
            Phrase("Recall"),
            found.recall,
            Phrase(
                "It misses {part:,} of the {whole:,} that are “{event:cell}”.",
                event=event,
                part=missed,
                whole=caught + missed,
            ),
            misses,
        ),
        (
            Phrase("False alarms"),
            found.alarm_rate,
            Phrase(
                "It flags {part:,} of the {whole:,} others.", part=alarms, whole=alarms + passed
            ),
            false_alarms,
        ),
    ]
    text = Phrase(
        "It catches {recall} of “{event:cell}”, and flags {alarms} of the other rows.",
        recall=said(found.recall, "percent"),
        event=event,
        alarms=said(found.alarm_rate, "percent"),
    )
    conclusion = Conclusion("muted", joined(_rule(cohort), text), misses or false_alarms)
    if flagged.all() or not flagged.any():
        idle = Phrase("That is every row.") if flagged.any() else Phrase("That is no row at all.")
        conclusion = conclusion._replace(gravity="warn", text=joined(_rule(cohort), idle))
    headers = [
        Header(Phrase("Measure")),
        Header(Phrase("Value"), "percent"),
        Header(Phrase("Rows")),
    ]
    weighted = (
        None if cohort.weights is None else Phrase("Shares are weighted, and counts are not.")
    )
    yield Display(
        table=DataTable(headers, [TableRow(values, rows) for *values, rows in tiles]),
        drawing=Tiles(),
        conclusions=[conclusion],
        note=joined(basis(inquiry.cohort), weighted, Phrase("Intervals are 95 %.")),
    )


def _tradeoff(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort = judged(inquiry.cohort)
    tally = Tally.for_curves(cohort)
    yield None
    found = [tally.upward(at) for at in range(len(tally))]
    precisions, recalls = [each.precision for each in found], [each.recall for each in found]
    lines = [
        TableRow([start, each.flagged, precision, recall], flagged_from(cohort, start))
        for start, each, precision, recall in zip(
            tally.starts.tolist(), found, precisions, recalls, strict=True
        )
    ]
    series = [
        banded(Phrase("Precision"), tally.starts, precisions, "first"),
        banded(Phrase("Recall"), tally.starts, recalls, "other"),
    ]
    at = int(np.flatnonzero(series[1].y >= _AIM)[-1])
    text = Phrase(
        "A cutoff near {cutoff} catches {recall} of “{event:cell}”, at a precision of {precision}.",
        cutoff=cutoff_text(cohort, tally.starts[at], 3),
        recall=said(recalls[at], "percent"),
        event=cohort.event_name,
        precision=said(precisions[at], "percent"),
    )
    across = Ruler(Phrase("Cutoff"), ScoreWords.of(cohort).level)
    headers = [Header(across.title, across.notation), Header(Phrase("Flagged"), "percent")]
    marks = [] if cohort.cutoff is None else [Landmark(cohort.cutoff, Phrase("Now"))]
    yield Display(
        table=DataTable([*headers, *(Header(each.name, "percent") for each in series)], lines),
        drawing=LinePlot(across, Ruler("", "percent", (0, 1)), series, marks),
        conclusions=[Conclusion("muted", text, lines[at].rows)],
        note=joined(basis(inquiry.cohort), Phrase("The bands are 95 % at each cutoff.")),
    )


EXHIBITS = (
    Exhibit(
        name="at_cutoff",
        title=Phrase("What the cutoff does"),
        term="recall",
        topic="cutoff",
        order=10,
        steps=_at_cutoff,
        applies=for_classes,
    ),
    Exhibit(
        name="precision_recall",
        title=Phrase("What other cutoffs would do"),
        method=Phrase("Precision and recall"),
        term="recall",
        topic="cutoff",
        order=20,
        steps=_tradeoff,
        applies=for_classes,
    ),
)
