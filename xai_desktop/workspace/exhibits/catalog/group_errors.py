"""Whether a model's errors fall alike on every group."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.fairness import Figures, by_group, excess_by_group, within
from xai_desktop.engine.validation.groups import Partition
from xai_desktop.engine.validation.multiplicity import clearest_contrast, widened
from xai_desktop.engine.validation.segments.symptoms import at_like_scores
from xai_desktop.messages import Phrase
from xai_desktop.workspace.exhibits.catalog import group_words as words
from xai_desktop.workspace.exhibits.catalog.segment_words import flag_note, rows_note
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    Landmark,
    Ruler,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes, for_numbers
from xai_desktop.workspace.exhibits.notation import as_json, said


def _judged(inquiry: Inquiry) -> tuple[Cohort, Partition]:
    """The rows with an outcome, in the groups of all rows."""
    groups = words.chosen_groups(inquiry)
    return inquiry.cohort.labelled, groups.only(~np.isnan(inquiry.cohort.truth))


def _entries(groups: Partition, **columns: Figures) -> list[dict[str, object]]:
    return [
        {"level": level, "rows": int(groups.sizes[at])}
        | {key: as_json(figures[at]) for key, figures in columns.items()}
        for at, level in enumerate(groups.levels)
    ]


def _error_rates(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups = _judged(inquiry)
    yield None
    event, score, sizes = cohort.event_name, cohort.score, groups.sizes.tolist()
    alarms = by_group(groups, cohort.flagged, cohort.weights, ~cohort.is_event)
    misses = by_group(groups, ~cohort.flagged, cohort.weights, cohort.is_event)
    headers = [
        Header(groups.column.name),
        Header(Phrase("False alarms"), "percent"),
        Header(Phrase("Misses"), "percent"),
    ]
    alarmed = Phrase("Flagged though not “{event:cell}”", event=event)
    missed = Phrase("Approved though “{event:cell}”", event=event)
    alarms_first = np.where(cohort.is_event, -np.inf, score)
    misses_first = np.where(cohort.is_event, -score, -np.inf)
    meaning = Phrase(
        "Misses are a share of the rows that are “{event:cell}”, false alarms of the others.",
        event=event,
    )
    yield Display(
        table=DataTable(
            headers,
            words.group_lines(
                cohort,
                groups,
                [alarms, misses],
                by=np.not_equal(cohort.flagged, cohort.is_event) * 1.0,
            ),
        ),
        drawing=IntervalPlot((1, 2), Ruler(notation="percent")),
        conclusions=[
            *words.contrast_of(alarmed, alarms, cohort, groups, "percent", alarms_first),
            *words.contrast_of(missed, misses, cohort, groups, "percent", misses_first),
            *words.thin_groups(groups, sizes),
        ],
        note=rows_note(cohort, flag_note(cohort), meaning, words.intervals_note(groups)),
        json={
            "group_errors": _entries(groups, false_positive_rate=alarms, false_negative_rate=misses)
        },
    )


def _error_sizes(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups = _judged(inquiry)
    yield None
    errors = cohort.score - cohort.truth
    apart = np.abs(errors)
    biases = by_group(groups, errors, cohort.weights)
    sizes = within(by_group(groups, apart, cohort.weights), 0)
    bias, size = Phrase("Prediction − outcome"), Phrase("Size of the error")
    headers = [Header(groups.column.name), Header(bias, "signed"), Header(size, "number")]
    yield Display(
        table=DataTable(headers, words.group_lines(cohort, groups, [biases, sizes], by=apart)),
        drawing=IntervalPlot((1, 2), landmarks=[Landmark(0)]),
        conclusions=[
            *words.contrast_of(bias, biases, cohort, groups, "signed", errors),
            *words.contrast_of(size, sizes, cohort, groups, "number", apart),
            *words.thin_groups(groups, groups.sizes.tolist()),
        ],
        note=rows_note(cohort, Phrase("Both are means."), words.intervals_note(groups)),
        json={"group_errors": _entries(groups, mean_error=biases, mean_absolute_error=sizes)},
    )


def _calibration(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups = _judged(inquiry)
    yield None
    hits, weights = cohort.is_event, cohort.weights
    scores = within(by_group(groups, cohort.score, weights), 0, 1)
    rates = by_group(groups, hits, weights)
    excesses = excess_by_group(groups, hits, cohort.score, weights)
    yield None
    first, marked = _miscalibrated(cohort, groups, excesses)
    yield None
    headers = [
        Header(groups.column.name),
        Header(Phrase("Mean score"), "percent"),
        Header(Phrase("Really “{event:cell}”", event=cohort.event_name), "percent"),
    ]
    lines = words.group_lines(cohort, groups, [scores, rates], marked, np.abs(hits - cohort.score))
    thin = words.thin_groups(groups, groups.sizes.tolist())
    entries = _entries(groups, mean_score=scores, event_rate=rates, excess=excesses)
    yield Display(
        table=DataTable(headers, lines),
        drawing=IntervalPlot((1, 2), Ruler(notation="percent")),
        conclusions=[first, *_at_like_scores(cohort, groups), *thin],
        note=rows_note(cohort, flag_note(cohort), words.intervals_note(groups)),
        json={"group_calibration": entries},
    )


def _miscalibrated(
    cohort: Cohort, groups: Partition, excesses: Figures
) -> tuple[Conclusion, list[int]]:
    """Too many events on one side of the cutoff and too few on the other would cancel."""
    parts = [(Phrase("the rows"), excesses)]
    for name, kept in (
        (Phrase("the flagged rows"), cohort.flagged),
        (Phrase("the approved rows"), ~cohort.flagged),
    ):
        side = cohort.only(kept)
        parts.append(
            (name, excess_by_group(groups.only(kept), side.is_event, side.score, side.weights))
        )
    tested = [
        (name, at, widened(each, len(parts) * len(groups), (-1, 1)))
        for name, figures in parts
        for at, each in enumerate(figures)
        if each
    ]
    name, worst, gap = max(tested, key=lambda each: _clearance(each[2]))
    if _clearance(gap) <= 0:
        text = Phrase(
            "No group's share of “{event:cell}” differs from its mean score beyond chance, in all "
            "or on either side of the cutoff.",
            event=cohort.event_name,
        )
        return Conclusion("muted", text), []
    text = Phrase(
        "Among {rows} of “{group}”, the share of “{event:cell}” minus the mean score is {gap} "
        "points.",
        rows=name,
        group=groups.titles[worst],
        event=cohort.event_name,
        gap=said(gap, "points"),
    )
    rows = words.group_rows(cohort, groups, worst, np.abs(cohort.is_event - cohort.score))
    return Conclusion("warn", text, rows), [at for _, at, each in tested if _clearance(each) > 0]


def _at_like_scores(cohort: Cohort, groups: Partition) -> list[Conclusion]:
    """A model that is off for everyone alike treats no group worse."""
    usual = at_like_scores(cohort.score, cohort.is_event, cohort.weights)
    relative = excess_by_group(groups, cohort.is_event, usual, cohort.weights)
    contrast = clearest_contrast(relative, (-1, 1))
    if contrast is None or contrast.difference.low <= 0:
        return []
    text = Phrase(
        "At like scores, “{event:cell}” is more common in “{higher}” than in “{lower}”, by {gap} "
        "points.",
        higher=groups.titles[contrast.higher],
        lower=groups.titles[contrast.lower],
        gap=said(contrast.difference, "distance"),
        event=cohort.event_name,
    )
    return [Conclusion("warn", text, words.group_rows(cohort, groups, contrast.lower))]


def _clearance(estimate: Estimate) -> float:
    return max(estimate.low, -estimate.high)


EXHIBITS = (
    Exhibit(
        name="error_rates_by_group",
        title=Phrase("Who bears the mistakes"),
        method=Phrase("Equalised odds"),
        term="equalised-odds",
        topic="fairness",
        order=20,
        steps=_error_rates,
        uses=("weights", "by"),
        applies=for_classes,
    ),
    Exhibit(
        name="errors_by_group",
        title=Phrase("Who bears the errors"),
        term="residuals",
        topic="fairness",
        order=20,
        steps=_error_sizes,
        uses=("weights", "by"),
        applies=for_numbers,
    ),
    Exhibit(
        name="calibration_by_group",
        title=Phrase("Does a score mean the same for all?"),
        method=Phrase("Calibration by group"),
        term="calibration",
        topic="fairness",
        order=30,
        steps=_calibration,
        uses=("weights", "by"),
        applies=lambda pairing: pairing.model.units == "probability",
    ),
)
