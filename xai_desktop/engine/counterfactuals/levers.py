"""What can be changed in an instance, and the realistic values that each may take."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.data.cuts import cuts_between
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.neighborhoods.base import Neighborhood, Recipes
from xai_desktop.engine.neighborhoods.table import TableNeighborhood

_FEW_VALUES = 32  # a column with no more takes only those that occur
_TAIL = 0.02  # of the rows at each end, which have no say in the size of a step
_JUMP = 1.0  # the effort of another category, or of filling a gap
_RARITY = 0.01  # so that of two categories which both do, the commoner is chosen
_ROWS_FOR_PATTERNS, _ROWS_FOR_DUMMIES = 5000, 30
# They are the same for every row, and take longer to choose than to try.
_ROUND_VALUES: WeakKeyDictionary[Reference, dict[tuple[int, int], Floats]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Lever:
    """One column or word, or columns that change together."""

    places: tuple[int, ...]  # in a recipe
    cells: Recipes  # values × places: the instance's own first, then the others, easiest first
    effort: Floats  # of each, in standard deviations of the reference
    sides: Ints  # −1 for a value below the instance's own and 1 above; any other is no direction

    @classmethod
    def of(
        cls,
        places: Sequence[int],
        own: Recipes,
        others: Recipes,
        effort: Floats,
        sides: Floats | None = None,
    ) -> "Lever":
        order = np.argsort(effort, kind="stable")
        ways = np.arange(2, len(order) + 2) if sides is None else sides[order].astype(np.intp)
        cells = np.vstack([own, others.reshape(len(order), len(own))[order]])
        return cls(tuple(places), cells, np.append(0.0, effort[order]), np.append(0, ways))

    def nearest(self, rows: Floats) -> Ints:
        """The pick that is most like each of these rows. A gap there changes nothing."""
        apart = np.abs(rows[:, None, self.places] - self.cells).sum(axis=2)
        return np.nan_to_num(apart, nan=np.inf).argmin(axis=1)


def moved(origin: Recipes, levers: Sequence[Lever], picks: Ints) -> Recipes:
    recipes = np.tile(origin, (len(picks), 1))
    for lever, chosen in zip(levers, picks.T, strict=True):
        rows = np.flatnonzero(chosen)
        recipes[rows[:, None], lever.places] = lever.cells[chosen[rows]]
    return recipes


def levers_of(around: Neighborhood, locked: Collection[int], most: int) -> Iterator[Lever]:
    """Each has at most about `most` values. `locked` holds positions among the parts."""
    if not isinstance(around, TableNeighborhood):
        free = (part.index for part in around.parts if part.index not in locked)
        yield from (Lever.of([at], np.ones(1, bool), np.zeros(1, bool), np.ones(1)) for at in free)
        return
    known = _ROUND_VALUES.setdefault(reference := around.domain.reference, {})
    for group in _together(around):
        if all(at in locked for at in group):
            continue
        column = around.schema.columns[group[0]]
        if len(group) == 1 and isinstance(column, OrderedColumn):
            if (key := (group[0], most)) not in known:
                known[key] = _round_values(column, reference.present[group[0]], most)
            lever = ordered_lever(around, group[0], known[key])
        else:
            lever = _as_they_occur(around, group, locked, most)
        if len(lever.cells) > 1:
            yield lever


def ordered_lever(around: TableNeighborhood, at: int, values: Floats) -> Lever:
    own, present = around.origin[0, [at]], around.domain.reference.present[at]
    if around.schema.columns[at].dtype == np.dtype(np.float32):
        values = values.astype(np.float32).astype(np.float64)
    values = np.unique(values[values != own[0]])
    if not len(values):
        return Lever.of([at], own, values, values)
    if np.isnan(own[0]):
        usual = present[len(present) // 2]
        return Lever.of([at], own, values, _JUMP + np.abs(values - usual) / _spread(present))
    offsets = (values - own[0]) / _spread(present)
    return Lever.of([at], own, values, np.maximum(np.abs(offsets), 1e-8), np.sign(offsets))


def _spread(present: Floats) -> float:
    return (float(present.std()) if len(present) else 0.0) or 1.0


def _round_values(column: OrderedColumn, present: Floats, most: int) -> Floats:
    """Within the range of the sorted `present` cells, and no finer than they are."""
    distinct = present[np.flatnonzero(np.diff(present, prepend=-np.inf))]
    if len(distinct) <= min(_FEW_VALUES, most):
        return distinct
    low, high = present[(np.array([_TAIL, 1 - _TAIL]) * (len(present) - 1)).astype(int)]
    low, high = (low, high) if high > low else (distinct[0], distinct[-1])
    finest = 10.0 ** math.floor(math.log10(np.diff(distinct).min()) + 1e-3)
    step = max(column.round_step(high - low), finest if column.numeric else 0.0)
    crowded = (high - low) / step / most
    step *= next((each for each in (1, 2, 5, 10, 20, 50) if each >= crowded), math.ceil(crowded))
    grid = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    # Steps of one size would pass over a tail, or a crowd of small values.
    shares = np.linspace(0, 1, min(most // 8, 24) + 2)[1:-1]
    parts = (present, distinct[distinct <= low], distinct[distinct >= high])
    cuts = [cut for each in parts for cut in cuts_between(each, shares, 0.1, column.roundest)]
    first, last = distinct[0], distinct[-1]
    for start, end in ((first, low), (high, last)):
        edges = np.unique(np.linspace(start, end, min(most // 8, 12) + 1))
        cuts += [column.roundest(*pair) for pair in pairwise(edges)]
    ends = [
        end if not column.numeric or column.whole or _is_short(end) else column.roundest(*inside)
        for end, inside in ((first, (first, first + step / 10)), (last, (last - step / 10, last)))
    ]
    values = column.snapped(np.array([float(f"{each:.14g}") for each in grid] + cuts))
    return np.append(values[(values > first) & (values < last)], ends)


def _is_short(number: float) -> bool:
    return math.isclose(float(f"{number:.5g}"), number, rel_tol=1e-7)


def _as_they_occur(
    around: TableNeighborhood, group: Sequence[int], locked: Collection[int], most: int
) -> Lever:
    """A column's categories, or the values that joined columns have in one and the same row."""
    own, reference = around.origin[0, group], around.domain.reference
    if len(group) == 1:
        levels, counts = np.unique(reference.present[group[0]], return_counts=True)
        rows = levels[:, None]
    else:
        some = reference.cells[:: -(-reference.count // _ROWS_FOR_PATTERNS), group]
        rows, counts = np.unique(some[~np.isnan(some).any(axis=1)], axis=0, return_counts=True)
    differs, effort = rows != own, np.zeros(len(rows))
    for place, at in enumerate(group):
        is_line = isinstance(around.schema.columns[at], OrderedColumn) and not _is_flag(around, at)
        apart = np.abs(rows[:, place] - own[place]) / _spread(reference.present[at])
        steps = np.nan_to_num(apart, nan=_JUMP) if is_line else _JUMP * differs[:, place]
        effort = np.maximum(effort, steps)
    effort += _RARITY * (1 - counts / max(counts.sum(), 1))
    allowed = differs.any(axis=1) & ~differs[:, [at in locked for at in group]].any(axis=1)
    kept = np.flatnonzero(allowed)[np.argsort(effort[allowed], kind="stable")]
    if len(kept) > most:  # the commonest categories, but joined rows from near to far
        kept = kept[np.linspace(0, len(kept) - 1, most).astype(int)] if group[1:] else kept[:most]
    return Lever.of(group, own, rows[kept], effort[kept])


def _together(around: TableNeighborhood) -> list[list[int]]:
    """The user's groups, and the dummy columns of one category, of which only one may be set."""
    groups: list[list[int]] = []
    cells, names, is_run = around.domain.reference.cells, around.schema.names, False
    for group in around.groups:
        is_flag = not group[1:] and len(cells) >= _ROWS_FOR_DUMMIES and _is_flag(around, group[0])
        run = groups[-1] + group if is_flag and is_run else []
        stems = {re.split(r"[_=:.\- ]", names[at])[0] for at in run}
        if len(stems) == 1 and not (cells[:, run].sum(axis=1) > 1).any():
            groups[-1] = run
        else:
            groups.append(list(group))
        is_run = is_flag
    return groups


def _is_flag(around: TableNeighborhood, at: int) -> bool:
    present = around.domain.reference.present[at]
    if around.schema.columns[at].nominal or not len(present):
        return False
    return present[0] >= 0 and present[-1] <= 1 and not (present % 1).any()
