"""One column's term in a sum, read from the model's answers: steps, a straight line, or a curve."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.cuts import float_ranks, ranked_floats, ranks_between
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.steps import Work

MOST_STEPS = 300
_POINTS = 128
_SINGLE_STEP = 1.2e-7  # a library that compares in single precision moves a cut by less

# The term at each cell; None if the model refuses any.
Measure = Callable[[Floats], Floats | None]


class Edge(NamedTuple):
    """Where one range ends and the next begins."""

    cell: float
    belongs_below: bool

    @property
    def last(self) -> float:
        """The greatest cell of the lower range."""
        return self.cell if self.belongs_below else float(np.nextafter(self.cell, -np.inf))


@dataclass(frozen=True, eq=False)
class Piecewise:
    # "values" has a term for each of `cells` alone. A "curve" is only shown at them.
    form: Literal["steps", "line", "values", "curve"]
    cells: Floats  # for steps and a line, the ends of what was tried
    terms: Floats  # of each step, or at each of `cells`
    edges: list[Edge] = field(default_factory=list)
    open_ends: tuple[bool, bool] = (False, False)  # whether the outer steps hold far beyond

    @property
    def slope(self) -> float:
        return float((self.terms[1] - self.terms[0]) / (self.cells[1] - self.cells[0]))


def read_term(
    column: OrderedColumn, values: Floats, hints: Floats, measure: Measure, rounding: float
) -> Work[Piecewise | None]:
    """`values` are the data's, rising, and `hints` are cells that may be on steps of their own.

    None if the model refuses some of the values.
    """
    some = values[np.linspace(0, len(values) - 1, _POINTS).astype(np.intp)]
    evenly = column.snapped(np.linspace(values[0], values[-1], _POINTS))
    inside = np.unique(np.hstack([some, evenly, [0.0] * bool(values[0] < 0 < values[-1])]))
    inside = inside[(inside >= values[0]) & (inside <= values[-1])]
    cells = np.union1d(inside, hints)
    if (terms := measure(cells)) is None and (terms := measure(cells := inside)) is None:
        return _at_values(values, measure)
    yield None
    ends = cells.searchsorted(values[[0, -1]])
    within = slice(ends[0], ends[1] + 1)
    line = np.interp(cells[within], cells[ends], terms[ends])
    if np.ptp(terms[ends]) > rounding and np.abs(line - terms[within]).max() <= 4 * rounding:
        return Piecewise("line" if len(line) > 2 else "values", cells[ends], terms[ends])

    while len(jumps := np.flatnonzero(np.abs(np.diff(terms)) > rounding)) <= MOST_STEPS:
        if not len(between := _between(column, cells[jumps], cells[jumps + 1])):
            edges = _edges(column, values, cells[jumps], cells[jumps + 1])
            open_ends = _open_ends(column, cells, terms, measure, rounding)
            return Piecewise("steps", cells[[0, -1]], terms[[0, *jumps + 1]], edges, open_ends)
        if (found := measure(between)) is None:
            return _at_values(values, measure)
        cells, places = np.unique(np.append(cells, between), return_index=True)
        terms = np.append(terms, found)[places]
        yield None
    return as_curve(column, values, measure)


def as_curve(column: OrderedColumn, values: Floats, measure: Measure) -> Piecewise | None:
    """At round values that are spread over the data's."""
    ranks = np.linspace(0, len(values) - 1, 23).astype(np.intp)
    pairs = zip(values[ranks[:-1:3]], values[ranks[1::3]], strict=True)
    rounded = [column.roundest(low, high) if low < high else low for low, high in pairs]
    for cells in (np.unique(rounded), np.unique(values[ranks[::3]])):
        if (terms := measure(cells)) is not None:
            return Piecewise("curve", cells, terms)
    return None


def _at_values(values: Floats, measure: Measure) -> Piecewise | None:
    """For a model that knows its numbers or dates only one by one."""
    terms = measure(values)
    return None if terms is None else Piecewise("values", values, terms)


def _between(column: OrderedColumn, lows: Floats, highs: Floats) -> Floats:
    """Cells that the column can hold, strictly inside these gaps."""
    if grain := column.grain:
        first, last = np.floor(lows / grain), np.ceil(highs / grain)
        counts = ranks_between(first.astype(np.int64), last.astype(np.int64))
        return counts.astype(np.float64) * grain
    across = (lows < 0) & (highs > 0)
    if across.any():  # the ranks on the two sides of 0 are too far apart to subtract
        return np.zeros(1)
    return ranked_floats(ranks_between(float_ranks(lows + 0.0), float_ranks(highs + 0.0)))


def _edges(column: OrderedColumn, values: Floats, lasts: Floats, firsts: Floats) -> list[Edge]:
    """The roundest cuts within single precision of the true ones, that move none of `values`."""
    if column.grain:
        return [Edge(last, True) for last in lasts.tolist()]
    reach = np.maximum(_SINGLE_STEP * np.abs(lasts), 1e-30)
    padded, places = np.hstack([-np.inf, values, np.inf]), values.searchsorted(lasts, "right")
    lows = np.maximum(lasts - reach, padded[places])
    highs = np.minimum(firsts + reach, padded[places + 1])

    def roundest(lows: Floats, highs: Floats) -> Floats:
        return np.array([*map(column.roundest, lows.tolist(), highs.tolist())])

    cells = roundest(lows, np.nextafter(highs, np.inf))
    below = cells <= lasts
    # Somebody may hold a short number, so its side is the model's. The rest follow those.
    short = np.array([cell % 1 == 0 or float(f"{cell:.6g}") == cell for cell in cells], bool)
    usual = 2 * below[short].sum() > short.sum()
    alike = roundest(*(ends if usual else np.nextafter(ends, np.inf) for ends in (lows, highs)))
    sides = np.where(short, below, usual).tolist()
    return [*map(Edge, np.where(short, cells, alike).tolist(), sides)]


def _open_ends(
    column: OrderedColumn, cells: Floats, terms: Floats, measure: Measure, rounding: float
) -> tuple[bool, bool]:
    reach = max(cells[-1] - cells[0], column.grain, 1) * np.array([0.01, 0.1, 1, 3])

    def holds(far: Floats, term: float) -> bool:
        found = measure(column.snapped(far))
        return found is not None and bool(np.abs(found - term).max() <= rounding)

    # Amounts that are never negative are tried down to 0.
    below = np.maximum(cells[0] - reach, 0 if cells[0] >= 0 else -np.inf)
    return holds(below, terms[0]), holds(cells[-1] + reach, terms[-1])
