"""What the exhibits of fairness all say."""

from collections.abc import Sequence
from math import inf

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.groups import FEW_ROWS, Partition, partition
from xai_desktop.engine.validation.multiplicity import clearest_contrast
from xai_desktop.messages import Message, Phrase, joined
from xai_desktop.workspace.exhibits.bridges import rows_where
from xai_desktop.workspace.exhibits.display import (
    Conclusion,
    Gravity,
    Notation,
    RowSet,
    TableRow,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Inquiry, NothingChosen
from xai_desktop.workspace.exhibits.notation import figure_and_range, said

_SHOWN = 12  # with more groups than this, the largest come first


def chosen_groups(inquiry: Inquiry) -> Partition:
    if not inquiry.choices.by:
        raise NothingChosen(
            "Choose the column whose groups should be treated alike. It need not be an input."
        )
    return partition(inquiry.cohort, inquiry.choices.by)


def group_rows(cohort: Cohort, groups: Partition, at: int, by: Floats | None = None) -> RowSet:
    title = Phrase("{column}: {level}", column=groups.column.name, level=groups.names[at])
    return rows_where(title, cohort, groups.members[at], cohort.score if by is None else by)


def group_lines(
    cohort: Cohort,
    groups: Partition,
    columns: Sequence[Sequence[Value]],
    marked: Sequence[int] = (),
    by: Floats | None = None,
) -> list[TableRow]:
    """Each group's name and its value in each of `columns`."""
    order = list(range(len(groups)))
    if len(order) > _SHOWN:
        order.sort(key=lambda at: (at not in marked, -groups.sizes[at]))
    return [
        TableRow(
            [groups.names[at], *(column[at] for column in columns)],
            group_rows(cohort, groups, at, by),
            "warn" if at in marked else None,
        )
        for at in order
    ]


def contrast_of(
    what: Message,
    figures: Sequence[Estimate | None],
    cohort: Cohort,
    groups: Partition,
    notation: Notation,
    by: Floats | None = None,
    among: int = 1,
) -> list[Conclusion]:
    """Whether any two groups differ, allowing for all the pairs that could have."""
    is_share = notation == "percent"
    limits = (-1, 1) if is_share else (-inf, inf)
    usual = [each if sets else None for each, sets in zip(figures, groups.standards, strict=True)]
    contrast, of_all = (clearest_contrast(each, limits, among) for each in (usual, figures))
    # Gaps and tiny groups are named only where they alone stand out.
    if of_all and (contrast is None or contrast.difference.low <= 0 < of_all.difference.low):
        contrast = of_all
    if contrast is None:
        return [
            Conclusion(
                "muted", Phrase("{what}: fewer than two groups have rows to tell.", what=what)
            )
        ]
    lower, higher, difference = contrast
    gap = said(difference, "distance" if is_share else "number")
    gap = Phrase("{gap} points", gap=gap).text if is_share else gap
    gravity: Gravity = "warn" if difference.low > 0 else "muted"
    if difference.low > 0:
        text = Phrase(
            "{what}: {high} for “{higher}” against {low} for “{lower}”, a gap of {gap}.",
            what=what,
            high=figure_and_range(figures[higher], notation)[0],
            low=figure_and_range(figures[lower], notation)[0],
            higher=groups.titles[higher],
            lower=groups.titles[lower],
            gap=gap,
        )
    else:
        text = Phrase(
            "{what}: no gap between groups is beyond chance. “{higher}” minus “{lower}” is {gap}.",
            what=what,
            higher=groups.titles[higher],
            lower=groups.titles[lower],
            gap=gap,
        )
    return [Conclusion(gravity, text, group_rows(cohort, groups, higher, by))]


def thin_groups(groups: Partition, counts: Sequence[int]) -> list[Conclusion]:
    """Names the groups with few rows to judge by, and those with none."""
    pairs = list(zip(groups.names, counts, strict=True))
    tiny = [name for name, count in pairs if 0 < count < FEW_ROWS]
    empty = [*(name for name, count in pairs if not count), *groups.empty]
    few = Phrase("Fewer than {few} rows to judge by: {names:quoted,5}.", few=FEW_ROWS, names=tiny)
    none = Phrase("No rows to judge by: {names:quoted,5}.", names=empty)
    text = joined(few if tiny else None, none if empty else None)
    return [Conclusion("muted", text)] if tiny or empty else []


def intervals_note(groups: Partition) -> Message:
    if len(groups) == 2:
        return Phrase("With 95 % intervals.")
    return Phrase("With 95 % intervals; findings allow for comparing several groups.")
