"""Finer values, for a range so narrow that one step of a column passes over it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.counterfactuals.goal import Goal, scores_or_gaps
from xai_desktop.engine.counterfactuals.levers import Lever, ordered_lever
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.query import Query
from xai_desktop.engine.steps import Work

_ROUNDS = 4  # each gives about one more digit


def refined(query: Query, goal: Goal, levers: Sequence[Lever]) -> Work[list[Lever]]:
    around, finer = query.neighborhood, list(levers)
    if not isinstance(around, TableNeighborhood) or not goal.bounds or None in goal.bounds:
        return finer
    lines = {at: np.unique(each.cells) for at, each in enumerate(levers) if _is_line(each)}
    for _ in range(_ROUNDS):
        if not lines:
            break
        blocks = [np.tile(around.origin, (len(values), 1)) for values in lines.values()]
        for block, (at, values) in zip(blocks, lines.items(), strict=True):
            block[:, levers[at].places[0]] = values
        scores = yield from scores_or_gaps(query, np.vstack(blocks))
        pieces = np.split(scores, np.cumsum([len(block) for block in blocks])[:-1])
        for (at, values), piece in zip(list(lines.items()), pieces, strict=True):
            place = levers[at].places[0]
            column, known = around.schema.columns[place], finer[at].cells[1:, 0]
            assert isinstance(column, OrderedColumn)
            if (met := goal.reached(piece)).any():
                finer[at] = ordered_lever(around, place, np.append(known, values[met]))
            between = _between(
                column, values, piece[:, 0] > goal.bounds[0], around.origin[0, place]
            )
            inside = around.domain.reference.present[place][[0, -1]]
            lines[at] = between[(between >= inside[0]) & (between <= inside[1])]
            if met.any() or len(lines[at]) < 3:
                del lines[at]
    return finer


def _is_line(lever: Lever) -> bool:
    return abs(lever.sides[1]) == 1


def _between(column: OrderedColumn, values: Floats, above: Floats, own: float) -> Floats:
    """Round values across the step nearest to `own` at which the prediction crosses the range."""
    if not len(steps := np.flatnonzero(np.diff(above))):
        return values[:0]
    at = steps[np.abs(values[steps] - own).argmin()]
    edges = np.linspace(values[at], values[at + 1], 17)
    inner = [column.roundest(*pair) for pair in pairwise(edges)]
    return np.unique([values[at], *column.snapped(np.array(inner)), values[at + 1]])
