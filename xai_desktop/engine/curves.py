"""The prediction as one column of a row varies and the others stay."""

from dataclasses import dataclass

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.steps import finish
from xai_desktop.errors import XaiError

_POINTS = 24
_MOST_LEVELS = 48


@dataclass(frozen=True)
class Curve:
    column: int  # position in the schema
    cells: Floats  # rising values, or level positions
    scores: Floats  # one row for each cell


def curves(case: Case) -> list[Curve]:
    table = case.neighborhood
    if not isinstance(table, TableNeighborhood):
        return []
    grids = [_grid(table, at) for at in range(len(table.parts))]
    sizes = [len(grid) for grid in grids]
    rows = np.repeat(table.origin, sum(sizes), axis=0)
    rows[np.arange(len(rows)), np.repeat(np.arange(len(grids)), sizes)] = np.concatenate(grids)
    if not len(rows):
        return []
    try:
        answers = table.answer(rows)
    except XaiError:  # a formula may have no value for some of these
        table.ask_model(table.origin)
        answers = finish(table.domain.score_steps(table.render(rows)))
    scores = np.split(answers, np.cumsum(sizes)[:-1])
    taken = [~np.isnan(each[:, 0]) for each in scores]
    return [Curve(at, grid[taken[at]], scores[at][taken[at]]) for at, grid in enumerate(grids)]


def _grid(table: TableNeighborhood, at: int) -> Floats:
    column, values = table.schema.columns[at], table.domain.reference.present[at]
    if not len(values):
        grid = values
    elif isinstance(column, OrderedColumn):
        by_rank = values[np.linspace(0, len(values) - 1, _POINTS).astype(np.intp)]
        evenly = np.linspace(values[0], values[-1], _POINTS)
        # A model may know its dates only one by one.
        evenly = column.snapped(evenly) if column.numeric else values[values.searchsorted(evenly)]
        grid = np.append(by_rank, evenly)
    else:
        counts = np.bincount(values.astype(np.intp))
        grid = np.argsort(-counts)[: min(np.count_nonzero(counts), _MOST_LEVELS)].astype(np.float64)
    grid = np.unique(np.append(grid, table.origin[0, at]))
    return grid[~np.isnan(grid)]
