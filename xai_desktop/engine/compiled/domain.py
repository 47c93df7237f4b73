"""The cells on which a copy is known to hold, because the real model answers for them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.origins import Shape
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.errors import XaiError

_FAR = 1e15
_MOST_REFUSALS = 48  # bounds the search for the values on which a model fails


@dataclass(frozen=True, eq=False)
class Domain:
    low: Floats
    high: Floats
    missing: Mask  # whether each column may be empty
    listed: dict[int, Floats]  # the only values, in order, of columns that are not a range
    gapped: tuple[int, ...]  # the listed columns for which the bounds do not say it all

    def accepts(self, cells: Floats) -> bool:
        inside = (cells >= self.low) & (cells <= self.high)
        if not inside.all() and not (inside | (np.isnan(cells) & self.missing)).all():
            return False
        return all(self.holds(at, cells[:, at]).all() for at in self.gapped)

    def holds(self, column: int, values: Floats) -> Mask:
        inside = (values >= self.low[column]) & (values <= self.high[column])
        if column in self.listed:
            inside &= np.isin(values, self.listed[column])
        return inside | (np.isnan(values) & self.missing[column])


def find_domain(
    ask: Callable[[Floats], object], encoding: Encoding, cells: Floats, weakest: Shape
) -> Domain:
    """A number is a range if its features are no weaker than `weakest`, else a list of values."""
    columns = encoding.schema.columns
    ranged = [column.numeric and encoding.shape(at) <= weakest for at, column in enumerate(columns)]
    trials = []
    for at, column in enumerate(columns):
        series = cells[:, at]
        present = series[~np.isnan(series)]
        beyond = np.empty(0)
        if not isinstance(column, OrderedColumn):
            values = np.arange(len(column.levels), dtype=np.float64)
        elif ranged[at]:
            values, beyond = _ends(present, encoding.shape(at))
        else:
            values = np.union1d(present, encoding.marks(at) if column.numeric else ())
        has_gaps = len(present) < len(series)
        trials.append(
            (values, np.full(int(has_gaps), np.nan), beyond, np.full(1 - has_gaps, np.nan))
        )

    # Each kind apart, so that refusals of the unusual cost none of what the reference holds.
    answers = [_answered(ask, encoding, list(kind)) for kind in zip(*trials, strict=True)]
    taken = [np.concatenate(series) for series in zip(*answers, strict=True)]
    present_of = [np.sort(series[~np.isnan(series)]) for series in taken]
    return Domain(
        low=np.array([series.min(initial=np.inf) for series in present_of]),
        high=np.array([series.max(initial=-np.inf) for series in present_of]),
        missing=np.array([np.isnan(series).any() for series in taken]),
        listed={at: series for at, series in enumerate(present_of) if not ranged[at]},
        gapped=tuple(
            at
            for at, series in enumerate(present_of)
            if not ranged[at]
            and (isinstance(columns[at], OrderedColumn) or (np.diff(series) > 1).any())
        ),
    )


def _ends(present: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The reference's extremes, and candidates for a wider range."""
    ends = np.array([present.min(), present.max()] if len(present) else [0.0, 0.0])
    margin = 10 * max(ends[1] - ends[0], 1)
    below = [0.0] if shape == Shape.POSITIVE else [0.0, ends[0] - margin, -_FAR]
    return ends, np.array([ends[1] + margin, _FAR, *below])


def _answered(
    ask: Callable[[Floats], object], encoding: Encoding, values: list[Floats]
) -> list[Floats]:
    """Those of each column's `values` that the model takes, by halving the sets that it refuses."""
    owners = np.repeat(np.arange(len(values)), [len(series) for series in values])
    flat = np.concatenate(values)
    taken = np.zeros(len(flat), dtype=bool)
    waiting, refusals = [(0, len(flat))] if len(flat) else [], 0
    while waiting and refusals < _MOST_REFUSALS:
        start, stop = waiting.pop(0)
        edges = np.searchsorted(owners[start:stop], np.arange(1, len(values)))
        try:
            ask(encoding.rows(np.split(flat[start:stop], edges)))
        except XaiError:
            refusals += 1
            middle = (start + stop) // 2
            waiting += [(start, middle), (middle, stop)] if middle > start else []
        else:
            taken[start:stop] = True
    return [flat[taken & (owners == at)] for at in range(len(values))]
