"""Groups of rows, compared by predictions, errors and contributions."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import Estimate, mean_of, share_of
from xai_desktop.engine.overview.levels import named_bins
from xai_desktop.engine.selection import Grouping, RowFilter
from xai_desktop.messages import tr
from xai_desktop.wording import cell
from xai_desktop.workspace.overview.quality import Answers
from xai_desktop.workspace.rows import list_rows, other_columns

MOST_LEVELS = 6


@dataclass(frozen=True)
class Group:
    name: str
    code: int
    is_rest: bool
    size: int
    figures: tuple[Estimate | None, ...]
    effects: tuple[Estimate | None, ...]  # each player's mean Shapley value


@dataclass(frozen=True, eq=False)
class Comparison:
    answers: Answers
    output: int
    effects: Effects | None
    grouping: Grouping
    column: Column
    cells: Floats  # of `column`, for every row of the table
    codes: Ints  # each row's group
    figures: tuple[str, ...]
    groups: tuple[Group, ...]


def first_split(table: pd.DataFrame, outcome: Hashable) -> Hashable:
    """A column worth splitting by: one with few values, or else the first of numbers."""
    some = table[other_columns(table, outcome)].head(1000)
    counts = some.astype(str).nunique()
    few = [key for key in some if 1 < counts[key] <= MOST_LEVELS]
    return next(iter([*few, *some.select_dtypes("number"), *some]))


def compare(
    table: pd.DataFrame, grouping: Grouping, answers: Answers, output: int, effects: Effects | None
) -> Comparison:
    values = table[grouping.column].replace([np.inf, -np.inf], np.nan)
    column = Column.of(grouping.column, values)
    cells, chosen = column.encode(values), np.zeros(len(table), dtype=bool)
    chosen[list_rows(table, None, None, RowFilter(text=grouping.text))] = True
    if grouping.lassoed is not None:
        chosen &= np.isin(np.arange(len(table)), grouping.lassoed)
    codes, names = (
        np.zeros(len(table), np.intp),
        [tr("All rows") if chosen.all() else tr("Selected")],
    )
    if grouping.split:
        codes[chosen], names = named_bins(cells[chosen], column, MOST_LEVELS)
    codes[~chosen] = len(names)
    groups = []
    for code, name in enumerate([*names, tr("The rest")]):
        if (members := codes == code).any():
            figures = _figures(answers, output, members[answers.rows])
            means = _mean_pushes(effects, members) if effects else ()
            size, is_rest = int(members.sum()), code == len(names)
            groups.append(Group(name, code, is_rest, size, (*figures.values(),), means))
    return Comparison(
        answers, output, effects, grouping, column, cells, codes, (*figures,), (*groups,)
    )


def _mean_pushes(effects: Effects, members: Mask) -> tuple[Estimate | None, ...]:
    explained = members[effects.rows]
    return tuple(effects.mean_push(player, explained) for player in range(len(effects.names)))


def _figures(answers: Answers, output: int, members: Mask) -> dict[str, Estimate | None]:
    scored = answers.scored
    classes, scores = scored.model.classes, scored.scores[:, output]
    truth = scored.truth
    known = members & (truth is not None and np.isfinite(truth))
    if classes is None:
        figures = {tr("Mean prediction"): mean_of(scores[members])}
        if truth is not None:
            figures[tr("Mean outcome")] = mean_of(truth[known])
            figures[tr("Mean error")] = mean_of(np.abs(scores - truth)[known])
        return figures
    label = cell(scored.model.class_names[output])
    figures = {
        tr("Predicted “{label}”", label=label): share_of(scored.predicted[members] == output)
    }
    if truth is not None:
        figures[tr("Really “{label}”", label=label)] = share_of(truth[known] == output)
        figures[tr("Mistakes")] = share_of(truth[known] != scored.predicted[known])
    return figures
