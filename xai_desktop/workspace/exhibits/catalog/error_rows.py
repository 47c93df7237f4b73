"""A model's errors along one column, and its largest ones."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.validation.cohort import input_keys
from xai_desktop.engine.validation.fairness import by_group, within
from xai_desktop.engine.validation.groups import grouped
from xai_desktop.engine.validation.segments.symptoms import (
    claimed_mistakes,
    decisions_of,
    losses_of,
    mistakes_of,
)
from xai_desktop.engine.validation.segments.weakness import most_telling
from xai_desktop.messages import Phrase
from xai_desktop.wording import cell
from xai_desktop.workspace.exhibits.bridges import rows_where
from xai_desktop.workspace.exhibits.catalog import group_words as words
from xai_desktop.workspace.exhibits.catalog.segment_words import flag_note, rows_note
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    DataTable,
    Display,
    Header,
    IntervalPlot,
    Notation,
    Ruler,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit, Inquiry, for_tables

_LISTED = 8


def _along(inquiry: Inquiry) -> Iterator[Display | None]:
    cohort, choices = inquiry.cohort.labelled, inquiry.choices
    of_classes, weights = cohort.model.classes is not None, cohort.weights
    errors: Floats | Mask = (
        mistakes_of(cohort) if of_classes else np.abs(cohort.score - cohort.truth)
    )
    name = choices.column or (yield from most_telling(cohort, errors.astype(float), choices.seed))
    groups = grouped(*cohort.column(name))
    yield None
    notation: Notation = "percent" if of_classes else "number"
    what = Phrase("Mistakes") if of_classes else Phrase("Size of the error")
    headers = [Header(groups.column.name), Header(what, notation)]
    columns = [within(by_group(groups, errors, weights), 0)]
    if cohort.model.units == "probability":
        headers.append(Header(Phrase("As scored"), notation))
        columns.append(within(by_group(groups, claimed_mistakes(cohort), weights), 0, 1))
    losses = losses_of(cohort)
    chosen = Phrase(
        "Of all inputs, the errors differ most along this one, so its gaps may be overstated."
    )
    among = 1 if choices.column else len(input_keys(cohort))
    topic = Phrase("{what} by “{column}”", what=what, column=groups.column.name)
    gap = words.contrast_of(topic, columns[0], cohort, groups, notation, losses, among)[0]
    yield Display(
        table=DataTable(headers, words.group_lines(cohort, groups, columns, by=losses)),
        drawing=IntervalPlot(range(1, len(headers)), Ruler(notation=notation)),
        conclusions=[gap._replace(gravity="muted")],  # more errors need not be a fault
        note=rows_note(
            cohort,
            flag_note(cohort),
            words.intervals_note(groups),
            None if choices.column else chosen,
        ),
    )


def _largest(inquiry: Inquiry) -> Iterator[Display]:
    cohort = inquiry.cohort.labelled
    model, names = cohort.model, cohort.model.outcome_names
    if model.classes is None:
        sizes = np.abs(cohort.score - cohort.truth)
        titles = [
            Header(Phrase("Outcome", context="the column that a model predicts"), "number"),
            Header(Phrase("Prediction"), "number"),
            Header(Phrase("Prediction − outcome"), "signed"),
        ]
    else:
        own = cohort.scores[np.arange(len(cohort)), cohort.truth.astype(np.intp)]
        sizes = np.where(mistakes_of(cohort), own.max() - own + 1, 0.0)
        notation: Notation = "percent" if model.units == "probability" else "number"
        titles = [
            Header(Phrase("Outcome", context="the column that a model predicts")),
            Header(Phrase("Predicted")),
            Header(Phrase("Score of the outcome"), notation),
        ]
        decided = decisions_of(cohort)
    worst = np.argsort(-sizes, kind="stable")[:_LISTED]
    lines = []
    for at in worst[sizes[worst] > 0]:
        truth, score, row = float(cohort.truth[at]), float(cohort.score[at]), int(cohort.rows[at])
        values: list[Value] = [truth, score, score - truth]
        if model.classes is not None:
            values = [cell(names[int(truth)]), cell(names[decided[at]]), float(own[at])]
        title = Phrase("Row {row}", row=row)
        lines.append(TableRow([title, *values], rows_where(title, cohort, np.array([at]), sizes)))
    count = int((sizes > 0).sum())
    if not count:
        text = Phrase("The model makes no error on these rows.")
    elif model.classes is None:
        squares = np.sort(sizes)[::-1] ** 2
        count = max(len(sizes) // 100, 1)
        sizes = np.where(sizes**2 >= squares[count - 1], sizes, 0)
        text = Phrase(
            (
                "The worst row makes up {share:percent} of the squared error.",
                "The worst {count:,} rows make up {share:percent} of the squared error.",
            ),
            count=count,
            share=squares[:count].sum() / squares.sum(),
        )
    else:
        text = Phrase(
            (
                "{count:,} row is given the wrong class.",
                "{count:,} rows are given the wrong class. The surest come first.",
            ),
            count=count,
        )
    rows = rows_where(Phrase("The largest errors"), cohort, sizes > 0, sizes) if count else None
    yield Display(
        table=DataTable([Header(Phrase("Row")), *titles], lines),
        conclusions=[Conclusion("muted", text, rows)],
        note=rows_note(cohort, flag_note(cohort), Phrase("Exact.")),
    )


EXHIBITS = (
    Exhibit(
        name="errors_along_column",
        title=Phrase("Errors along a column"),
        term="groups",
        topic="weakness",
        order=20,
        steps=_along,
        uses=("weights", "column", "seed"),
        applies=for_tables,
    ),
    Exhibit(
        name="largest_errors",
        title=Phrase("The largest errors"),
        term="residuals",
        topic="weakness",
        order=30,
        steps=_largest,
        uses=(),
    ),
)
