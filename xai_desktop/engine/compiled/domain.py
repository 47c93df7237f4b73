"""The cells on which a copy is known to hold, because the real model answers for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.origins import Shape
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.errors import XaiError

Ask = Callable[[Floats], object]

_FAR = 1e15
_MOST_REFUSALS = 48  # bounds the search for the values on which a model fails


@dataclass(frozen=True, eq=False)
class Domain:
    low: Floats
    high: Floats
    missing: Mask  # whether each column may be empty
    listed: dict[int, Floats]  # the only values, in order, of columns that are not a range
    gapped: tuple[int, ...]  # the listed columns for which the bounds do not say it all
    extremes: Floats  # columns × the reference's least and greatest, or two other cells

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

    def including(self, ask: Ask, encoding: Encoding, cells: Floats) -> "Domain":
        """With those unlisted numbers and dates of `cells` that the model takes; else itself."""
        new = [np.empty(0)] * cells.shape[1]
        for at in self.gapped:
            if isinstance(encoding.schema.columns[at], OrderedColumn):
                new[at] = np.setdiff1d(cells[np.isfinite(cells[:, at]), at], self.listed[at])
        taken = _answered(ask, encoding, new)
        if not any(map(len, taken)):
            return self
        listed = {at: np.union1d(values, taken[at]) for at, values in self.listed.items()}
        low = np.minimum(self.low, [values.min(initial=np.inf) for values in taken])
        high = np.maximum(self.high, [values.max(initial=-np.inf) for values in taken])
        return replace(self, low=low, high=high, listed=listed)


def find_domain(ask: Ask, encodings: Sequence[Encoding], cells: Floats) -> Domain:
    """A number is a range if every reader of it can follow one, else a list of values."""
    encoding = encodings[0]
    columns = encoding.schema.columns
    ranged = [all(each.is_ranged(at) for each in encodings) for at in range(len(columns))]
    extremes = np.nan_to_num(np.column_stack([np.fmin.reduce(cells), np.fmax.reduce(cells)]))
    extremes[:, 1] += extremes[:, 0] == extremes[:, 1]
    trials = []
    for at, column in enumerate(columns):
        series = cells[:, at]
        present = series[~np.isnan(series)]
        beyond = np.empty(0)
        if not isinstance(column, OrderedColumn):
            values = np.arange(len(column.levels), dtype=np.float64)
        elif ranged[at]:
            values, beyond = _ends(present, max(each.shape(at) for each in encodings))
        else:
            marks = [each.marks(at) for each in encodings if column.numeric]
            values = np.unique(np.hstack([present, *marks]))
        has_gaps = len(present) < len(series)
        # One blank turns a batch's 3 into 3.0, which a step of unknown make may read otherwise.
        retyped = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu"
        unknown = any(each.shape(at) == Shape.UNKNOWN for each in encodings)
        new_gaps = np.full(int(not has_gaps and not (retyped and unknown)), np.nan)
        trials.append((values, np.full(int(has_gaps), np.nan), beyond, new_gaps))

    # Each kind apart, so that refusals of the unusual cost none of what the reference holds.
    *kinds, blanks = map(list, zip(*trials, strict=True))
    answers = [_answered(ask, encoding, kind) for kind in kinds]
    answers.append(_answered(ask, encoding, blanks, patience=3))  # most take all blanks or none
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
        extremes=extremes,
    )


def _ends(present: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The reference's extremes, and candidates for a wider range."""
    ends = np.array([present.min(), present.max()] if len(present) else [0.0, 0.0])
    margin = 10 * max(ends[1] - ends[0], 1)
    below = [0.0] if shape == Shape.POSITIVE else [0.0, ends[0] - margin, -_FAR]
    return ends, np.array([ends[1] + margin, _FAR, *below])


def _answered(
    ask: Ask, encoding: Encoding, values: list[Floats], patience: int = _MOST_REFUSALS
) -> list[Floats]:
    """Those of each column's `values` that the model takes, by halving the sets that it refuses.

    It gives up after `patience` refusals, unless something has been taken by then.
    """
    owners = np.repeat(np.arange(len(values)), [len(series) for series in values])
    flat = np.concatenate(values)
    taken = np.zeros(len(flat), dtype=bool)
    waiting, refusals = [(0, len(flat))] if len(flat) else [], 0
    while waiting and refusals < (_MOST_REFUSALS if taken.any() else patience):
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
