"""The conditions of a segment's rule, and the columns that they may use."""

from collections.abc import Collection, Hashable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import Unfit, unfit_reason
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Clause, Condition
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.errors import XaiError

_HEAD = 1000  # rows that tell an ID
# The share of the outcome's variance that a leak explains alone. For a number it is that of the
# ranks, of which two groups, however far apart, explain at most three quarters.
_LEAK_OF_CLASS, _LEAK_OF_NUMBER = 0.5, 0.8


class RuleTerm(NamedTuple):
    """A range of one column, which leaves out its gaps, or else a single cell of it."""

    place: int  # of the column
    above: float = -inf
    at_most: float = inf
    level: float | None = None  # NaN for gaps

    @property
    def bounds(self) -> int:
        return max((self.above > -inf) + (self.at_most < inf), 1)

    def holds(self, cells: Floats) -> Mask:
        if self.level is None:
            return (cells > self.above) & (cells <= self.at_most)
        return np.isnan(cells) if np.isnan(self.level) else cells == self.level

    def clause(self, column: Column, cells: Floats) -> Clause:
        """`cells` are all that it is applied to."""
        met = cells[self.holds(cells)]
        part = Part(
            index=self.place,
            name=column.name,
            value=column.value(met[0]),
            label=column.name,
            columns=(self.place,),
        )
        if self.level is not None or (column.whole and met.min() == met.max()):
            return Clause(part, Condition(self.place))
        above, at_most = (end if abs(end) < inf else None for end in (self.above, self.at_most))
        if above is None and at_most is None:
            return Clause(part, Condition(self.place, None, float(met.max())), only_known=True)
        return Clause(part, Condition(self.place, above, at_most))


def meeting(terms: Sequence[RuleTerm], cells: Floats) -> Mask:
    """`cells` has a line for each column."""
    met = np.ones(cells.shape[1], bool)
    for term in terms:
        met &= term.holds(cells[term.place])
    return met


def rule_keys(cohort: Cohort, barred: Collection[str]) -> list[Hashable]:
    """All but the outcome and `barred`."""
    left_out = {cohort.outcome, *match_columns(barred, cohort.table.columns).values()}
    return [key for key in cohort.table.columns if key not in left_out]


def is_identifier(column: Column, values: pd.Series) -> bool:
    could_be = column.whole or column.nominal
    return could_be and unfit_reason(values.iloc[:_HEAD]) in (Unfit.ID, Unfit.FREE_TEXT)


def described(values: pd.Series, rows: Ints) -> tuple[Column, Floats] | None:
    """A column, and its cells for a sample of rows. None if it holds lists or the like."""
    # Only all of its values tell the type of a column of objects.
    some = _finite(values if values.dtype == object else values.iloc[rows])
    try:
        column = Column.of(values.name, some)
        return column, cells_of(column, values, rows)
    except (XaiError, TypeError):
        return None


def cells_of(column: Column, values: pd.Series, rows: Ints) -> Floats:
    return column.encode(_finite(values.iloc[rows]))


def is_leak(column: Column, cells: Floats, truth: Floats, of_classes: bool) -> bool:
    """Whether the column alone gives away most of the outcome, or of one class."""
    classes, counts = np.unique(truth, return_counts=True)
    targets = [truth == each for each in classes[counts >= 10]] if of_classes else [rankdata(truth)]
    least, bins = _LEAK_OF_CLASS if of_classes else _LEAK_OF_NUMBER, binned(cells, column, 16)
    return any(explained(bins, target * 1.0) > least for target in targets)


def explained(bins: Ints, values: Floats) -> float:
    """The share of the variance that lies between bins, beyond chance (adjusted R²)."""
    sizes = np.bincount(bins)
    freedom = len(bins) - np.count_nonzero(sizes)
    if freedom < max(len(bins) / 2, 2) or not np.ptp(values):
        return 0.0
    rest = values - np.bincount(bins, values)[bins] / sizes[bins]
    return float(1 - rest @ rest / freedom / values.var(ddof=1))


def _finite(values: pd.Series) -> pd.Series:
    return values.replace([inf, -inf], np.nan) if values.dtype.kind in "fO" else values
