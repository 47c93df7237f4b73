"""Who is approved, group by group."""

from collections.abc import Iterator

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.fairness import Figures, by_group, ratios_to_highest
from xai_desktop.engine.validation.groups import FEW_ROWS, Partition
from xai_desktop.messages import Phrase, joined
from xai_desktop.workspace.exhibits.catalog import group_words as words
from xai_desktop.workspace.exhibits.catalog.segment_words import flag_note, rows_note
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Gravity,
    Header,
    IntervalPlot,
    Landmark,
    Ruler,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_classes, for_numbers
from xai_desktop.workspace.exhibits.notation import as_json, said, written

_FOUR_FIFTHS = 0.8


def _approval(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups = inquiry.cohort, words.chosen_groups(inquiry)
    yield None
    rates = by_group(groups, ~cohort.flagged, cohort.weights)
    ratios, sizes = ratios_to_highest(rates), groups.sizes.tolist()
    yield None
    conclusion, marked = _verdict(cohort, groups, rates)
    headers = [
        Header(groups.column.name),
        Header(Phrase("Rows"), "count"),
        Header(Phrase("Approved"), "percent"),
        Header(Phrase("Ratio to the highest"), "score"),
    ]
    entries = zip(groups.levels, sizes, rates, ratios, strict=True)
    yield Display(
        table=DataTable(headers, words.group_lines(cohort, groups, [sizes, rates, ratios], marked)),
        drawing=IntervalPlot(
            (3,), Ruler(notation="number"), [Landmark(_FOUR_FIFTHS, Phrase("four fifths"))]
        ),
        conclusions=[conclusion, *words.thin_groups(groups, sizes)],
        note=rows_note(
            cohort,
            flag_note(cohort),
            Phrase("The others count as approved."),
            words.intervals_note(groups),
        ),
        json={
            "groups": [
                {
                    "level": level,
                    "rows": size,
                    "approval_rate": as_json(rate),
                    "ratio": as_json(ratio),
                }
                for level, size, rate, ratio in entries
            ]
        },
    )


def _verdict(cohort: Cohort, groups: Partition, rates: Figures) -> tuple[Conclusion, list[int]]:
    """And the groups that are surely below four fifths. A tiny group sets no standard here."""
    judged = groups.sizes >= FEW_ROWS if (groups.sizes >= FEW_ROWS).sum() > 1 else groups.sizes > 0
    kept = {at: rate for at, rate in enumerate(rates) if rate and judged[at]}
    # Of two groups, the one ratio is the other's inverse.
    found = ratios_to_highest([*kept.values()], len(kept) if len(kept) > 2 else 1)
    ratios: dict[int, Estimate] = {at: each for at, each in zip(kept, found, strict=True) if each}
    if not ratios:
        text = Phrase(
            "Next to no row is approved at this cutoff, so there are no rates to compare."
        )
        return Conclusion("muted", text), []
    best = max(kept, key=lambda at: kept[at].value)
    worst = min(
        (at for at in ratios if at != best), key=lambda at: (ratios[at].high, ratios[at].value)
    )
    ratio = ratios[worst]
    gravity: Gravity = "warn"
    figures = Phrase(
        "{rate} of “{group}” are approved, against {top} of “{best}”: a ratio of {ratio}.",
        rate=written(kept[worst].value, "percent"),
        group=groups.names[worst],
        top=written(kept[best].value, "percent"),
        best=groups.names[best],
        ratio=said(ratio, "score"),
    )
    if ratio.high < _FOUR_FIFTHS:
        gravity, rule = "bad", Phrase("That is below four fifths, a common rule of thumb.")
    elif min(each.low for each in ratios.values()) >= _FOUR_FIFTHS:
        gravity, rule = (
            "muted",
            Phrase("No ratio is below four fifths, which is only a rule of thumb."),
        )
    else:
        rule = Phrase(
            "These rows do not settle whether every group reaches four fifths, a rule of thumb."
        )
    aside = (
        None
        if judged.all()
        else Phrase("This leaves out groups of fewer than {few} rows.", few=FEW_ROWS)
    )
    rows = words.group_rows(cohort, groups, worst)
    below = [at for at, each in ratios.items() if each.high < _FOUR_FIFTHS]
    return Conclusion(gravity, joined(figures, rule, aside), rows), below


def _predictions(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, groups = inquiry.cohort, words.chosen_groups(inquiry)
    yield None
    means, sizes = by_group(groups, cohort.score, cohort.weights), groups.sizes.tolist()
    what = Phrase("Mean prediction")
    headers = [Header(groups.column.name), Header(Phrase("Rows"), "count"), Header(what, "number")]
    entries = zip(groups.levels, sizes, means, strict=True)
    yield Display(
        table=DataTable(headers, words.group_lines(cohort, groups, [sizes, means])),
        drawing=IntervalPlot((2,)),
        conclusions=[
            *words.contrast_of(what, means, cohort, groups, "number"),
            *words.thin_groups(groups, sizes),
        ],
        note=rows_note(cohort, words.intervals_note(groups)),
        json={
            "groups": [
                {"level": level, "rows": size, "mean_prediction": as_json(mean)}
                for level, size, mean in entries
            ]
        },
    )


EXHIBITS = (
    Exhibit(
        name="approval_by_group",
        title=Phrase("Who is approved"),
        method="Adverse impact ratio",
        term="impact-ratio",
        topic="fairness",
        order=10,
        steps=_approval,
        keys=("groups",),
        uses=("weights", "by"),
        applies=for_classes,
    ),
    Exhibit(
        name="prediction_by_group",
        title=Phrase("What each group is predicted"),
        term="groups",
        topic="fairness",
        order=10,
        steps=_predictions,
        keys=("groups",),
        uses=("weights", "by"),
        applies=for_numbers,
    ),
)
