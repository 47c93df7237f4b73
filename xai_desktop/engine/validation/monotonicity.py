"""Whether raising one column, with the others kept, only ever moves the score the stated way."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.choices import Trend
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.overview.estimates import Estimate, share_of
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.varying import Varied
from xai_desktop.errors import XaiError

_POINTS, _MOST_RANGES = 200, 5000
_SCORES_AT_ONCE = 500_000


class Ascent(NamedTuple):
    """The values along which a column is raised: over the data's range, and no further."""

    cells: Floats
    # One value for each range of the trees; every value in the data; or some between its ends.
    covers: Literal["ranges", "values", "some"]


def ascent_of(sample: Varied, at: int) -> Ascent:
    column, values = sample.columns[at], sample.values(at)
    if column.nominal:
        raise XaiError(
            "“{name}” holds categories, which have no order, so it can have no direction.",
            name=column.name,
        )
    if len(values) < 2:
        raise XaiError(
            "“{name}” has fewer than two values, so it cannot be raised.", name=column.name
        )
    span = float(values[0]), float(values[-1])
    if not isinstance(column, OrderedColumn):
        return Ascent(values, "values")
    cuts, complete = sample.jumps(at)
    cuts = cuts[(cuts >= span[0]) & (cuts < span[1])]
    if complete and len(cuts) < _MOST_RANGES:
        return Ascent(round_cells(column, cuts, span), "ranges")
    if len(values) <= _POINTS:
        return Ascent(values, "values")
    by_rank = values[np.linspace(0, len(values) - 1, _POINTS // 2).astype(np.intp)]
    evenly = np.linspace(*span, _POINTS // 2)
    cuts = cuts[:: len(cuts) // _MOST_RANGES + 1]
    if column.numeric:
        ends = np.unique(np.hstack([by_rank[:-1], evenly[:-1], cuts]))
        cells, copy = np.union1d(round_cells(column, ends, span), span), sample.fast.compiled
        if copy is None or copy.accepts(sample.with_values(at, cells)):
            return Ascent(cells, "some")
    # A model may know its dates only one by one, and its fast copy the numbers that it has met.
    places = np.append(values.searchsorted(evenly), values.searchsorted(cuts, "right"))
    return Ascent(np.union1d(by_rank, values[places]), "some")


def round_cells(column: OrderedColumn, cuts: Floats, span: tuple[float, float]) -> Floats:
    """The roundest cell of each range, if the column can hold one there."""
    starts = np.hstack([span[0], np.nextafter(np.append(cuts, span[1]), np.inf)])
    cells = np.array([column.roundest(*ends) for ends in pairwise(starts.tolist())])
    return cells[column.snapped(cells) == cells]


@dataclass(frozen=True, eq=False)
class Breaches:
    """For each row, its worst step the wrong way."""

    sample: Varied
    at: int
    trend: Trend
    ascent: Ascent
    cells: Floats  # rows × the lower and the higher value
    scores: Floats  # rows × the scores at those
    broken: Mask
    from_own: Mask  # whether a move from the row's own value shows it too
    crossing: Mask | None  # whether some such move crosses the cutoff
    refused: int  # scores that the model would not give

    @property
    def steps(self) -> Floats:
        return self.scores[:, 1] - self.scores[:, 0]

    @property
    def worst_first(self) -> Ints:
        """The places in the sample of the rows that break it."""
        order = np.argsort(-np.abs(self.steps) * self.broken, kind="stable")
        return order[: self.broken.sum()]

    def share(self, hits: Mask) -> Estimate:
        found = share_of(hits, self.sample.weights)
        assert found is not None
        return found


def breaches(sample: Varied, at: int, trend: Trend, ascent: Ascent) -> Work[Breaches]:
    cohort, sign = sample.cohort, 1 if trend == "rising" else -1
    rounding, step, parts = sample.rounding, _SCORES_AT_ONCE // len(ascent.cells), []
    for start in range(0, len(sample), step):
        some = sample.only(slice(start, start + step))
        lines = sign * (yield from some.sweep(at, ascent.cells))
        own = sign * (yield from some.ask(some.cells))[:, [cohort.event]]
        peaks = np.fmax.accumulate(lines, axis=1)
        falls = np.nan_to_num(peaks - lines)
        each, ends = np.arange(len(some)), falls.argmax(axis=1)
        # The nearest of equal peaks, so that the two values show where it happens.
        places = np.arange(lines.shape[1])
        starts = np.where((lines == peaks) & (places <= ends[:, None]), places, 0).max(axis=1)
        pairs = np.column_stack([starts, ends])
        ways = np.sign(ascent.cells - some.cells[:, [at]])
        crosses = np.zeros(len(some), bool)
        if cohort.cutoff is not None:
            differ = (sign * peaks >= cohort.cutoff) != (sign * lines >= cohort.cutoff)
            crosses = (differ & (falls > rounding)).any(axis=1)
        parts.append(
            (
                ascent.cells[pairs],
                sign * np.take_along_axis(lines, pairs, axis=1),
                falls[each, ends] > rounding,
                (ways * (own - lines) > rounding).any(axis=1),
                crosses,
                np.isnan(lines).sum(axis=1),
            )
        )
        yield None
    cells, scores, broken, from_own, crossing, refused = map(
        np.concatenate, zip(*parts, strict=True)
    )
    if refused.mean() > len(ascent.cells) / 2:
        raise XaiError(
            "The model cannot score most values of “{name}” between those that it knows.",
            name=sample.columns[at].name,
        )
    return Breaches(
        sample,
        at,
        trend,
        ascent,
        cells,
        scores,
        broken,
        from_own & broken,
        None if cohort.cutoff is None else crossing,
        int(refused.sum()),
    )
