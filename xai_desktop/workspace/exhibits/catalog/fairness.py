"""Who is approved, group by group."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.fairness import Figures, by_group, ratios_to_highest
from xai_desktop.engine.validation.groups import FEW_ROWS, Partition
from xai_desktop.messages import Message, Phrase, joined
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
    conclusion, marked = _verdict(cohort, groups, rates, ratios)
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


def _verdict(
    cohort: Cohort, groups: Partition, rates: Figures, shown: Figures
) -> tuple[Conclusion, list[int]]:
    """And the groups that are surely below four fifths, allowing for how many there are."""
    values = np.array([rate.value if rate else 0.0 for rate in rates])
    best = int(np.where(groups.standards, values, -1).argmax())
    judged = groups.standards | ((groups.sizes >= FEW_ROWS) & (values <= values[best]))
    kept = [rate if is_judged else None for rate, is_judged in zip(rates, judged, strict=True)]
    # Of two groups, the one ratio is the other's inverse.
    found = ratios_to_highest(kept, int(judged.sum()) if judged.sum() > 2 else 1)
    if not (ratios := {at: each for at, each in enumerate(found) if each}):
        text = Phrase("Next to no row is approved, so there are no rates to compare.")
        return Conclusion("muted", text), []
    below = [at for at, each in ratios.items() if each.high < _FOUR_FIFTHS]
    worst = min(below or [at for at in ratios if at != best], key=values.__getitem__)
    aside, is_highest = None, values[best] == values.max()
    if not judged.all():
        aside = Phrase("This leaves out {names:quoted,3}.", names=compress(groups.names, ~judged))
    if not is_highest:
        highest = groups.titles[int(values.argmax())]
        aside = joined(aside, Phrase("The table's ratios are to “{group}”.", group=highest))
    figures = Phrase(
        "{rate} of “{group}” are approved, against {top} of “{best}”: a ratio of {ratio}.",
        rate=written(values[worst], "percent"),
        group=groups.titles[worst],
        top=written(values[best], "percent"),
        best=groups.titles[best],
        ratio=said((shown if is_highest else ratios_to_highest(kept))[worst], "score"),
    )
    gravity, rule = _by_four_fifths(list(ratios.values()))
    rows = words.group_rows(cohort, groups, worst)
    return Conclusion(gravity, joined(figures, rule, aside), rows), below


def _by_four_fifths(ratios: list[Estimate]) -> tuple[Gravity, Message]:
    if min(each.high for each in ratios) < _FOUR_FIFTHS:
        return "bad", Phrase("That is below four fifths, a common rule of thumb.")
    if min(each.low for each in ratios) >= _FOUR_FIFTHS:
        return "muted", Phrase("No ratio is below four fifths, which is only a rule of thumb.")
    return "warn", Phrase(
        "These rows do not settle whether every group reaches four fifths, a rule of thumb."
    )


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
        method=Phrase("Adverse impact ratio"),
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
