"""What the exhibits of segments and groups all say."""

from collections.abc import Sequence
from typing import Any

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.segments.finder import (
    FALSE_ALARMS,
    FEWEST_TO_SPLIT,
    ConfirmedSegment,
    SegmentFinder,
)
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import counted
from xai_desktop.workspace.exhibits.display import Conclusion
from xai_desktop.workspace.exhibits.notation import as_json


def barred(choices: Choices) -> list[str]:
    return [choices.weights] if choices.weights else []


def rows_note(cohort: Cohort, *more: Message | None) -> Message:
    return joined(Phrase("{rows}.", rows=counted(cohort)), *more)


def flag_note(cohort: Cohort) -> Message | None:
    if cohort.model.classes is None:
        return None
    if cohort.cutoff is None:
        return Phrase(
            "A row is flagged when “{event:cell}” is its likeliest class.", event=cohort.event_name
        )
    if cohort.model.units == "probability":
        return Phrase(
            "A row is flagged as “{event:cell}” from {cutoff:percent}.",
            event=cohort.event_name,
            cutoff=cohort.cutoff,
        )
    return Phrase(
        "A row is flagged as “{event:cell}” from a score of {cutoff:number}.",
        event=cohort.event_name,
        cutoff=cohort.cutoff,
    )


def search_note(finder: SegmentFinder, seed: int) -> Message | None:
    if too_few(finder):
        return None
    halves = Phrase(
        "Rules were sought on {searched:,} rows (seed {seed}), then tested and measured on "
        "{confirming:,} others, with at most a {chance:percent,0} chance of a false alarm. The "
        "95 % intervals allow for that test.",
        searched=len(finder.searched),
        confirming=len(finder.confirming),
        seed=seed,
        chance=FALSE_ALARMS,
    )
    leaks = Phrase("Left out, for giving away the outcome: {names:quoted,4}.", names=finder.leaks)
    return joined(halves, leaks if finder.leaks else None)


def where(segment: ConfirmedSegment) -> Message:
    return Phrase(
        "Where {rule} ({count:,} rows, judged on {judged:,})",
        rule=segment.text,
        count=int(segment.met.sum()),
        judged=segment.found.rows,
    )


def too_few(finder: SegmentFinder) -> Conclusion | None:
    if (count := len(finder.searched) + len(finder.confirming)) >= FEWEST_TO_SPLIT:
        return None
    text = Phrase(
        "Finding a rule and confirming it takes {fewest} rows, and {data} has {count} to judge by.",
        fewest=FEWEST_TO_SPLIT,
        data=finder.cohort.name,
        count=count,
    )
    return Conclusion("muted", text)


def segments_json(segments: Sequence[ConfirmedSegment]) -> list[dict[str, Any]]:
    return [
        {
            "rule": [clause.to_dict() for clause in segment.clauses],
            "text": segment.text,
            "rows": int(segment.met.sum()),
            "kind": segment.kind,
            "found": as_json(segment.found),
            "expected": as_json(segment.expected),
            "elsewhere": as_json(segment.elsewhere),
        }
        for segment in segments
    ]
