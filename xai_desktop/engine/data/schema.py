"""A table's columns, and the matrix of *cells* that the engine varies in their place.

A cell is a float: the value of a number, the position of a category among its column's levels, a
date's place in time, or NaN where the value is missing. Models get their rows back with the
original names and dtypes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns import CategoryColumn, Column
from xai_desktop.engine.protocols import UserValue

# In `DataFrame.attrs`: columns that stay categories whatever they hold, as dates do in old files.
CATEGORIES = "xai_desktop.categories"


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns that the model takes, in its order."""

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Schema":
        kept = table.attrs.get(CATEGORIES, ())
        makers = {key: CategoryColumn.describing if key in kept else Column.of for key in table}
        return cls(tuple(make(key, table[key]) for key, make in makers.items()))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def including(self, table: pd.DataFrame) -> "Schema":
        """A schema that can encode `table`: this very one, unless `table` has new categories."""
        columns = tuple(column.including(table[column.key]) for column in self.columns)
        return self if columns == self.columns else Schema(columns)

    def encode(self, table: pd.DataFrame) -> Floats:
        cells = np.empty((len(table), len(self.columns)))
        for at, column in enumerate(self.columns):
            cells[:, at] = column.encode(table[column.key])
        return cells

    def encode_row(self, values: Sequence[UserValue]) -> tuple["Schema", Floats]:
        """One row's cells, and the schema that has its levels."""
        pairs = [column.encode_one(v) for column, v in zip(self.columns, values, strict=True)]
        columns, cells = zip(*pairs, strict=True)
        return (self if columns == self.columns else Schema(columns)), np.array(cells, np.float64)

    def decode(self, cells: Floats) -> pd.DataFrame:
        arrays = {column.key: column.decode(cells[:, at]) for at, column in enumerate(self.columns)}
        return pd.DataFrame(arrays, copy=False)

    def as_reference(self, cells: Floats) -> pd.DataFrame:
        """Rows in which `of` finds these same types."""
        table = self.decode(cells)
        table.attrs[CATEGORIES] = [c.key for c in self.columns if c.nominal and c.dtype.kind == "M"]
        return table

    def values(self, cells: Sequence[float] | Floats) -> dict[str, UserValue]:
        """One row as {column name: the user's own value}."""
        pairs = zip(self.columns, cells, strict=True)
        return {column.name: column.value(cell) for column, cell in pairs}
