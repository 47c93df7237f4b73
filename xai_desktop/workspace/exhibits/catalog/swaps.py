"""Two models on the same rows: who is flagged by only one, or how far their numbers differ."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Mask
from xai_desktop.engine.overview.estimates import Estimate, difference_of, mean_of, share_of
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import ScoreWords, counted, rows_where
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes, for_numbers
from xai_desktop.workspace.exhibits.notation import said


def swap_sets(first: Cohort, other: Cohort) -> list[tuple[Message, Mask]]:
    """The rows that the first model puts higher, and those that the other does."""
    names = first.model_name, other.model_name
    if first.model.classes is None:
        titles = [Phrase("higher by “{model}”", model=name) for name in names]
        masks = first.score > other.score, other.score > first.score
    else:
        titles = [Phrase("flagged only by “{model}”", model=name) for name in names]
        masks = first.flagged > other.flagged, other.flagged > first.flagged
    return [*zip(titles, masks, strict=True)]


def _swaps(inquiry: Inquiry) -> Iterator[Display]:
    first, other = inquiry.cohort, inquiry.other
    assert other is not None
    (_, firsts), (_, others) = swap_sets(first, other)
    sets = [
        (Phrase("Only “{model}”", model=first.model_name), firsts),
        (Phrase("Only “{model}”", model=other.model_name), others),
        (Phrase("Both"), first.flagged & other.flagged),
        (Phrase("Neither"), ~(first.flagged | other.flagged)),
    ]
    known, distance = ~np.isnan(first.truth), np.abs(other.score - first.score)
    headers = [Header(Phrase("Flagged by")), Header(Phrase("Rows"), "count")]
    headers.append(Header(Phrase("Share", context="proportion"), "percent"))
    if known.any():
        headers.append(Header(Phrase("Really “{event:cell}”", event=first.event_name), "percent"))
    rates = [
        share_of(first.is_event[kept & known], first.weights_at(kept & known)) for _, kept in sets
    ]
    lines = []
    for (name, kept), rate in zip(sets, rates, strict=True):
        rows = rows_where(Phrase("Flagged by: {models}", models=name), first, kept, distance)
        values: list[Value] = [name, int(kept.sum()), share_of(kept, first.weights), rate]
        lines.append(TableRow(values[: len(headers)], rows if kept.any() else None))
    differ = firsts | others
    swapped = Phrase(
        "They decide differently on {count:,} of {rows:,} rows, or {share}.",
        count=int(differ.sum()),
        rows=len(first),
        share=said(share_of(differ, first.weights), "percent"),
    )
    rows = rows_where(Phrase("Flagged by one model only"), first, differ, distance)
    conclusions = [Conclusion("muted", swapped, rows if differ.any() else None)]
    if rates[0] and rates[1]:
        verdict = _better_catch(first, other, rates[0], rates[1])
        conclusions.append(Conclusion("muted", verdict, rows))
    note = Phrase(
        "{rows} that both models can score. {first} {other} Counts are exact, and shares have 95 % "
        "intervals.",
        rows=counted(first),
        first=_rule(first),
        other=_rule(other),
    )
    counts = {
        "flagged_by_first_only": int(firsts.sum()),
        "flagged_by_other_only": int(others.sum()),
    }
    yield Display(
        table=DataTable(headers, lines), conclusions=conclusions, note=note, json={"swaps": counts}
    )


def _better_catch(first: Cohort, other: Cohort, firsts: Estimate, others: Estimate) -> Message:
    rates = Phrase(
        "Of the rows that only “{first}” flags, {firsts} are really “{event:cell}”, against "
        "{others} for “{other}”.",
        first=first.model_name,
        other=other.model_name,
        firsts=said(firsts, "percent"),
        others=said(others, "percent"),
        event=first.event_name,
    )
    gap = difference_of(firsts, others)
    return joined(rates, None if gap.low * gap.high > 0 else Phrase("That may be chance."))


def _rule(cohort: Cohort) -> Message:
    if cohort.cutoff is None:
        text = "“{model}” flags where “{event:cell}” is the likeliest class."
        return Phrase(text, model=cohort.model_name, event=cohort.event_name)
    cutoff = ScoreWords.of(cohort).at(cohort.cutoff)
    return Phrase("“{model}” flags from {cutoff}.", model=cohort.model_name, cutoff=cutoff)


def _distances(inquiry: Inquiry) -> Iterator[Display]:
    first, other = inquiry.cohort, inquiry.other
    assert other is not None
    gaps, words = other.score - first.score, ScoreWords.of(first)
    distance, known = np.abs(gaps), ~np.isnan(first.truth)
    closer = np.abs(other.score - first.truth) < np.abs(first.score - first.truth)
    headers = [
        Header(Phrase("Higher by", context="according to which model")),
        Header(Phrase("Rows"), "count"),
        Header(Phrase("Mean difference"), "signed"),
        Header(Phrase("Largest"), "signed"),
    ]
    if known.any():
        headers.append(Header(Phrase("“{model}” is closer", model=other.model_name), "percent"))
    lines = []
    for cohort, (_, kept) in zip((first, other), swap_sets(first, other), strict=True):
        values: list[Value] = [
            Phrase("“{model}”", model=cohort.model_name),
            int(kept.sum()),
            mean_of(gaps[kept], weights=first.weights_at(kept)),
            float(gaps[kept][distance[kept].argmax()]) if kept.any() else None,
            share_of(closer[kept & known], first.weights_at(kept & known)),
        ]
        title = Phrase("Rows higher by “{model}”", model=cohort.model_name)
        rows = rows_where(title, first, kept, distance)
        lines.append(TableRow(values[: len(headers)], rows if kept.any() else None))
    mean, size = (
        mean_of(each, weights=first.weights) or float(each[0]) for each in (gaps, distance)
    )
    found = Phrase(
        "The predictions lie {size} apart on average. The mean of “{other}” minus that of "
        "“{first}” is {mean}.",
        size=words.at(size),
        mean=words.changed(mean),
        first=first.model_name,
        other=other.model_name,
    )
    rows = rows_where(Phrase("Rows where the models differ most"), first, distance > 0, distance)
    note = Phrase(
        "{rows} that both models can score. Differences are “{other}” minus “{first}”, with 95 % "
        "intervals.",
        rows=counted(first),
        first=first.model_name,
        other=other.model_name,
    )
    yield Display(
        table=DataTable(headers, lines),
        conclusions=[Conclusion("muted", found, rows if distance.any() else None)],
        note=note,
    )


EXHIBITS = (
    Exhibit(
        name="swaps",
        title=Phrase("Who is decided differently"),
        method=Phrase("Swap sets"),
        term="swap-set",
        topic="models",
        order=20,
        steps=_swaps,
        keys=("swaps",),
        against="model",
        applies=for_classes,
    ),
    Exhibit(
        name="prediction_distances",
        title=Phrase("How far they differ"),
        term="prediction",
        topic="models",
        order=20,
        steps=_distances,
        against="model",
        applies=for_numbers,
    ),
)
