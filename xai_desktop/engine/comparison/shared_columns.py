"""The columns that two data sets share, each with the cells of both."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.comparison.stability import ColumnSample
from xai_desktop.engine.data.columns import Column, NumberColumn
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.roles import Unfit, unfit_reason
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.errors import XaiError

_FEW_LEVELS, _GLANCE = 50, 5000


class SharedColumn(NamedTuple):
    column: Column
    first: ColumnSample
    other: ColumnSample
    is_input: bool


class Overlap(NamedTuple):
    """Its cohorts also hold the rows without a score, since new levels and gaps are often those."""

    first: Cohort
    other: Cohort
    keys: dict[Hashable, Hashable]  # the other's name for each of the first's; inputs come first
    inputs: frozenset[Hashable]
    splitters: frozenset[Hashable]  # that cut one table into the two, and so differ by design

    @classmethod
    def of(cls, first: Cohort, other: Cohort, splitters: Iterable[str] = ()) -> "Overlap":
        inputs = dict(zip(input_keys(first), input_keys(other), strict=True))
        mine = [key for key in first.table if key not in inputs]
        theirs = [key for key in other.table if key not in inputs.values()]
        keys = inputs | match_columns(mine, theirs)
        named = frozenset(match_columns({*splitters}, first.table.columns).values())
        return cls(_whole(first), _whole(other), keys, frozenset(inputs), named)

    @property
    def judged(self) -> list[Hashable]:
        """The inputs whose shift would be news."""
        return [key for key in self.keys if key in self.inputs and key not in self.splitters]

    @property
    def only_first(self) -> list[Hashable]:
        return [key for key in self.first.table if key not in self.keys]

    @property
    def only_other(self) -> list[Hashable]:
        return [key for key in self.other.table if key not in self.keys.values()]

    def column(self, key: Hashable) -> SharedColumn | None:
        """None for one that is no input, and names rows or holds another type in each."""
        first, other, is_input = self.first, self.other, key in self.inputs
        one, two = first.table[key].iloc[first.rows], other.table[self.keys[key]].iloc[other.rows]
        try:
            column = _column_of(key, one, two, is_input)
            if column is None:
                return None
            cells = [column.encode(values) for values in (one, two)]
        except (XaiError, TypeError):
            if is_input:
                raise
            return None
        return SharedColumn(
            column,
            ColumnSample(cells[0], first.weights),
            ColumnSample(cells[1], other.weights),
            is_input,
        )


def _whole(cohort: Cohort) -> Cohort:
    if not (rest := cohort.unscored):
        return cohort
    names = ["rows", "scores", "truth"] + ["weights"] * (cohort.weights is not None)
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(cohort, name), getattr(rest, name)]) for name in names
    }
    return replace(cohort, unscored=None, **arrays).only(np.argsort(arrays["rows"]))


def _column_of(key: Hashable, one: pd.Series, two: pd.Series, is_input: bool) -> Column | None:
    typical = one if one.notna().any() else two
    kind, some = Column.type_of(typical), typical.dropna()[:_GLANCE]
    if kind.nominal and not is_input and some.nunique() > max(_FEW_LEVELS, len(some) / 2):
        return None
    if not is_input and unfit_reason(one) is Unfit.ID:
        return None
    column = kind.describing(key, typical).including(two)
    if isinstance(column, NumberColumn):
        return replace(column, infinite=(-np.inf, np.inf))
    return column
