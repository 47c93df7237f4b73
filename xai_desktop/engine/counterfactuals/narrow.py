"""Finer values, for a range so narrow that one step of a column passes over it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.counterfactuals.goal import Goal, scores_or_gaps
from xai_desktop.engine.counterfactuals.levers import Lever, moved, ordered_lever
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.query import Query
from xai_desktop.engine.steps import Work

_ROUNDS = 5  # each gives about one more digit
_LEVERS_TUNED = 3  # of one candidate


class _Sweep(NamedTuple):
    row: Floats
    lever: int
    values: Floats  # rising, to be put into the row


def tuned(
    query: Query, goal: Goal, levers: Sequence[Lever], beyond: Sequence[Ints]
) -> Work[tuple[list[Lever], list[Floats]]]:
    """The levers with values that bring the candidates `beyond` its edge into the range.

    The rows that are then worth trying come second.
    """
    around, finer, rows, sweeps = query.neighborhood, list(levers), [], []
    assert isinstance(around, TableNeighborhood)
    for picks in beyond:
        row = moved(around.origin, levers, picks[None])[0]
        lines = [at for at, pick in enumerate(picks) if abs(levers[at].sides[pick]) == 1]
        sweeps += [_Sweep(row, at, np.unique(levers[at].cells)) for at in lines[:_LEVERS_TUNED]]
        rows.append(row)
    for _ in range(_ROUNDS):
        if not sweeps:
            break
        blocks = [np.tile(sweep.row, (len(sweep.values), 1)) for sweep in sweeps]
        for block, sweep in zip(blocks, sweeps, strict=True):
            block[:, levers[sweep.lever].places[0]] = sweep.values
        scores = yield from scores_or_gaps(query, np.vstack(blocks))
        pieces = np.split(scores, np.cumsum([len(block) for block in blocks])[:-1])
        swept, sweeps = sweeps, []
        for (row, at, values), block, piece in zip(swept, blocks, pieces, strict=True):
            place = levers[at].places[0]
            column, present = around.schema.columns[place], around.domain.reference.present[place]
            assert isinstance(column, OrderedColumn)
            if (
                met := goal.reached(piece) & (values >= present[0]) & (values <= present[-1])
            ).any():
                finer[at] = ordered_lever(around, place, np.append(finer[at].cells, values[met]))
                rows.append(block[met.argmax()])
            elif edge := goal.near_edge:
                between = _between(column, values, edge.reached(piece), row[place])
                sweeps += [_Sweep(row, at, between)] * (len(between) > 2)
    return finer, rows


def _between(column: OrderedColumn, values: Floats, passed: Mask, start: float) -> Floats:
    """Round values across the step nearest to `start` at which the prediction crosses the range."""
    if not len(steps := np.flatnonzero(np.diff(passed))):
        return values[:0]
    at = steps[np.abs(values[steps] - start).argmin()]
    edges = np.linspace(values[at], values[at + 1], 17)
    inner = [column.roundest(*pair) for pair in pairwise(edges)]
    return np.unique([values[at], *column.snapped(np.array(inner)), values[at + 1]])
