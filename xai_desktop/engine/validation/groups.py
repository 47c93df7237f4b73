"""A cohort's rows in the groups of one column, which need not be an input."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.overview.levels import named_bins, others_text
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.validation.cohort import Cohort, with_column
from xai_desktop.errors import XaiError
from xai_desktop.wording import cell, exact_number

FEW_ROWS = 30  # a group with fewer says little
_MOST_VALUES, _MOST_LEVELS = 12, 60  # beyond these: quartiles, or the rarest levels as one


@dataclass(frozen=True, eq=False)
class Partition:
    """Every group had rows when it was made. Gaps come last."""

    column: Column
    codes: Ints  # each row's group
    names: tuple[str, ...]
    levels: tuple[UserValue, ...]  # the user's own values; None for gaps; a bin's is its name
    empty: tuple[str, ...] = ()  # levels that only rows outside the cohort have

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The names, for a sentence."""
        return tuple(with_column(name, self.column.name) for name in self.names)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self))

    @cached_property
    def members(self) -> list[Ints]:
        """Each group's positions in the cohort, rising."""
        order = np.argsort(self.codes.astype(np.int16), kind="stable")
        return np.split(order, np.cumsum(self.sizes)[:-1])

    @cached_property
    def standards(self) -> Mask:
        """The groups to compare others with: not gaps or tiny ones, if two others will serve."""
        sizeable = self.sizes >= FEW_ROWS
        known = sizeable & np.array([level is not None for level in self.levels])
        return next((each for each in (known, sizeable) if each.sum() > 1), self.sizes > 0)

    def only(self, kept: Mask | Ints) -> Self:
        """For `cohort.only(kept)`."""
        return replace(self, codes=self.codes[kept])


def partition(cohort: Cohort, name: str) -> Partition:
    """Raises unless there are two groups or more."""
    groups = grouped(*cohort.column(name))
    if len(groups) < 2:
        raise XaiError(
            "“{name}” is {level} in every row of {data}, so there are no groups to compare.",
            name=groups.column.name,
            level=groups.names[0],
            data=cohort.name,
        )
    return groups


def grouped(column: Column, cells: Floats) -> Partition:
    missing = np.isnan(cells)
    distinct, inverse = np.unique(cells[~missing], return_inverse=True)
    ordered = isinstance(column, OrderedColumn)
    codes = np.full(len(cells), len(distinct))
    codes[~missing] = inverse
    levels: list[UserValue]
    if ordered and len(distinct) > _MOST_VALUES:
        codes[~missing], names = named_bins(cells[~missing], column, _MOST_VALUES)
        levels = [*names]
    elif len(distinct) > _MOST_LEVELS:
        common = np.argsort(-np.bincount(inverse), kind="stable")[: _MOST_LEVELS - 1]
        places = np.full(len(distinct), len(common))
        places[common] = np.arange(len(common))
        codes[~missing] = places[inverse]
        levels = [column.value(each) for each in distinct[common]]
        levels.append(others_text(len(distinct) - len(common)))
    else:
        levels = [column.value(each) for each in distinct]
    codes[missing] = len(levels)
    levels += [None] * bool(missing.any())
    unused = () if ordered else np.setdiff1d(np.arange(len(column.levels)), distinct)
    return Partition(
        column,
        codes,
        tuple(exact_number(each) if isinstance(each, float) else cell(each) for each in levels),
        tuple(levels),
        tuple(cell(column.value(each)) for each in unused),
    )


def group_means(groups: Partition, values: Floats | Mask, weights: Floats | None) -> Floats:
    """NaN for a group without rows."""
    weights = np.ones(len(values)) if weights is None else weights
    totals = np.bincount(groups.codes, weights, len(groups))
    sums = np.bincount(groups.codes, weights * values, len(groups))
    return sums / np.where(totals > 0, totals, np.nan)


def reference_group(cohort: Cohort, groups: Partition) -> int:
    """The most approved of the groups that set a standard; for a number, the largest group."""
    if cohort.model.classes is None or groups.sizes.max() < FEW_ROWS:
        return int(groups.sizes.argmax())
    rates = group_means(groups, ~cohort.flagged, cohort.weights)
    return int(np.where(groups.standards & (groups.sizes >= FEW_ROWS), rates, -1).argmax())
