"""Short rules for where a model is wrong, and for where the outcome is merely hard."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.segments.finder import ConfirmedSegment, looks
from xai_desktop.engine.validation.segments.symptoms import losses_of
from xai_desktop.engine.validation.segments.weakness import Weaknesses, weaknesses
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import rows_where
from xai_desktop.workspace.exhibits.catalog import segment_words as words
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Gravity,
    Header,
    IntervalPlot,
    Notation,
    Ruler,
    TableRow,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables
from xai_desktop.workspace.exhibits.notation import said


def _steps(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, choices = inquiry.cohort, inquiry.choices
    known, of_classes = cohort.labelled, cohort.model.classes is not None
    if of_classes and np.ptp(known.truth) == 0:
        raise XaiError(
            "Every known outcome in {data} is “{label:cell}”. Weak segments need two classes.",
            data=cohort.name,
            label=cohort.model.outcome_names[int(known.truth[0])],
        )
    for effort in looks(cohort):
        found = yield from weaknesses(cohort, choices.seed, words.barred(choices), effort)
        yield replace(_display(cohort, found, choices.seed), progress=effort)


def _display(cohort: Cohort, found: Weaknesses, seed: int) -> Display:
    of_classes = cohort.model.classes is not None
    losses = np.where(np.isnan(cohort.truth), -1.0, losses_of(cohort))
    notation: Notation = "percent" if of_classes else "number"
    ranks: list[tuple[Gravity, list[ConfirmedSegment]]]
    ranks = [("bad", found.weak), ("warn", found.mild), ("muted", found.hard)]
    lines, sentences = [], []
    for gravity, segments in ranks:
        for segment in segments:
            finding, sentence = _worded(segment, cohort, notation)
            rows = rows_where(segment.text, cohort, segment.met, losses)
            count = int(segment.met.sum())
            usual = segment.expected if of_classes else segment.elsewhere
            lines.append(
                TableRow([segment.text, finding, count, segment.found, usual], rows, gravity)
            )
            lead = Phrase("{where}:", where=words.where(segment))
            sentences.append(Conclusion(gravity, joined(lead, sentence), rows))
    headers = [
        Header(Phrase("Rule")),
        Header(Phrase("Finding")),
        Header(Phrase("Rows"), "count"),
        Header(Phrase("Found", context="measured"), notation),
        Header(Phrase("As scored") if of_classes else Phrase("Other rows"), notation),
    ]
    kinds = {"weak_segments": found.weak, "mild_segments": found.mild, "hard_segments": found.hard}
    if words.too_few(found.finder):  # an empty list would say that there are none
        kinds = {}
    wrong = len(found.weak) + len(found.mild)
    return Display(
        table=DataTable(headers, lines),
        drawing=IntervalPlot((3, 4), Ruler(notation=notation)) if lines else None,
        conclusions=[
            *(sentences[: min(wrong, 1 if found.hard else 2)] or [_none(found)]),
            *sentences[wrong:][:1],
        ],
        note=words.rows_note(
            cohort,
            words.flag_note(cohort),
            words.search_note(found.finder, seed),
        ),
        json={key: words.segments_json(segments) for key, segments in kinds.items()},
    )


def _none(found: Weaknesses) -> Conclusion:
    text = Phrase(
        "No weak segment was confirmed: no short rule marks rows where the model is clearly more "
        "wrong than elsewhere. A small or slight one could go unseen."
    )
    is_telling = len(found.finder.confirming) >= 1000  # fewer rows miss most weak segments
    return words.too_few(found.finder) or Conclusion("good" if is_telling else "muted", text)


def _worded(
    segment: ConfirmedSegment, cohort: Cohort, notation: Notation
) -> tuple[Message, Message]:
    """The finding, which names what is measured, and the rest of a sentence."""
    found, elsewhere = said(segment.found, notation), said(segment.elsewhere, notation)
    kind, implied = segment.kind, said(segment.expected, notation)
    if kind == "large_errors":
        text = Phrase(
            "predictions are off by {found} on average, against {elsewhere} elsewhere.",
            found=found,
            elsewhere=elsewhere,
        )
        return Phrase("Larger errors"), text
    if kind == "hard":
        text = Phrase(
            "mistakes are {found}, against {elsewhere} elsewhere, but its scores imply {implied}. "
            "No fault was confirmed there.",
            found=found,
            elsewhere=elsewhere,
            implied=implied,
        )
        return Phrase("Mistakes, but foretold"), text
    if kind == "no_skill":
        text = Phrase(
            "the scores are about as good as a guess. Mistakes are {found}, against {elsewhere} "
            "elsewhere.",
            found=found,
            elsewhere=elsewhere,
        )
        return Phrase("Mistakes, as by guessing"), text
    if kind == "mistakes":
        text = Phrase(
            "the model is too sure. It is wrong in {found}, though its scores imply {implied}.",
            found=found,
            implied=implied,
        )
        return Phrase("More mistakes than scored"), text
    if cohort.model.classes is None:
        finding = Phrase("Predicts too low") if kind == "too_low" else Phrase("Predicts too high")
        text = Phrase(
            "prediction minus outcome is {found} on average, against {elsewhere} elsewhere.",
            found=found,
            elsewhere=elsewhere,
        )
        return finding, text
    event = cohort.event_name
    text = Phrase(
        "{found} are “{event:cell}”, though the model's scores imply {implied}.",
        found=found,
        event=event,
        implied=implied,
    )
    if kind == "too_low":
        return Phrase("More “{event:cell}” than scored", event=event), text
    return Phrase("Fewer “{event:cell}” than scored", event=event), text


EXHIBITS = (
    Exhibit(
        name="weak_segments",
        title=Phrase("Where it does worse"),
        method=Phrase("Weak segments"),
        term="weak-segments",
        topic="weakness",
        order=10,
        steps=_steps,
        keys=("weak_segments",),
        uses=("weights", "seed"),
        applies=for_tables,
        wide=True,
    ),
)
