"""A column's sorted reference values in bins, at whose edges a condition on one row may cut."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.cuts import Rounder
from xai_desktop.engine.data.reference import Reference, Span
from xai_desktop.engine.rules import Condition

# There is a cut between each two places. These are shares of the values on one side of the row,
_PLACES = np.array([0.0, 0.015, 0.06, 0.16, 0.32, 0.5, 0.68, 0.84, 0.94, 0.985, 1.0])
# and these are distances from a bound that is held, as shares of the values that meet it.
_BESIDE = np.array([-0.3, -0.18, -0.1, -0.05, -0.015, 0.015, 0.05, 0.1, 0.18, 0.3, 0.5, 1.0, 2.0])
_LEVELS = np.linspace(0, 1, 12, endpoint=False)
MOST_BINS = 2 * (len(_PLACES) + len(_BESIDE) + 2)


@dataclass(frozen=True, eq=False)
class Ladder:
    part: int
    edges: Ints  # ranks, from 0 to the number of rows
    own: int  # the bin of the row's value, which may be empty
    # The cut at each edge as far as the last present value; none unless the column is ranged.
    cuts: list[float | None]
    bins: NDArray[np.uint8]  # of each rank
    codes: NDArray[np.uint8]  # the bin of each reference row

    @classmethod
    def of_levels(cls, reference: Reference, part: int, own: Span) -> "Ladder":
        values = reference.ordered[part]
        common = values[(_LEVELS * reference.count).astype(np.intp)]
        ends = {0, reference.count, *own, *values.searchsorted(common).tolist()}
        ends.update(values.searchsorted(common, "right").tolist())
        below = sorted(end for end in ends if end <= own[0])
        edges = below + sorted(end for end in ends if end >= own[1])
        return cls._made(reference, part, edges, len(below) - 1, [])

    @classmethod
    def of_range(
        cls, reference: Reference, held: Condition, value: float, rounder: Rounder
    ) -> "Ladder":
        values, (low, high) = reference.present[held.part], reference.interval_span(*held)
        (start, end), count = reference.level_span(held.part, value), len(values)
        floors, ceilings = start * _PLACES, end + (count - end) * _PLACES
        if held.above is not None:
            floors = np.append(floors, low - (high - low) * _BESIDE)
        if held.at_most is not None:
            ceilings = np.append(ceilings, high + (high - low) * _BESIDE)
        # Each side has the row's own value, so that a cut can stand right next to it.
        below = _cuts(np.append(values[:start], value), floors, rounder)
        beyond = _cuts(np.append(value, values[end:]), ceilings - end, rounder)
        lower = _rungs(values, below, held.above, 0)
        upper = _rungs(values, beyond, held.at_most, count)
        edges = [edge for edge, _ in lower + upper] + [reference.count] * (count < reference.count)
        return cls._made(
            reference, held.part, edges, len(lower) - 1, [cut for _, cut in lower + upper]
        )

    @classmethod
    def _made(
        cls, reference: Reference, part: int, edges: list[int], own: int, cuts: list[float | None]
    ) -> "Ladder":
        ranks = np.array(edges)
        bins = np.arange(len(edges) - 1, dtype=np.uint8).repeat(ranks[1:] - ranks[:-1])
        return cls(part, ranks, own, cuts, bins, bins.take(reference.ranks[part]))


def _cuts(values: Floats, places: Floats, rounder: Rounder) -> list[float]:
    """The roundest cut between each two neighbouring places in sorted `values`."""
    marks = values[np.sort(places).clip(0, len(values) - 1).astype(np.intp)].tolist()
    marks.append(float(values[-1]))
    return [rounder(low, high) for low, high in pairwise(marks) if low < high]


def _rungs(
    values: Floats, cuts: list[float], held: float | None, open_end: int
) -> list[tuple[int, float | None]]:
    cuts = cuts if held is None else [*cuts, held]
    edges = values.searchsorted(cuts, "right").tolist()
    return sorted({open_end: None, **dict(zip(edges, cuts, strict=True))}.items())
