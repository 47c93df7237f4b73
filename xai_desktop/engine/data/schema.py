"""A table's columns, and the matrix of *cells* that the engine varies in their place.

A cell is a float: the value of a number, the position of a category among its column's levels,
or NaN where the value is missing. Models get their rows back with the original names and dtypes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import XaiError
from xai_desktop.wording import plain

_TRUTH = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


@dataclass(frozen=True, eq=False)
class Column:
    key: Any  # the DataFrame's own label, which need not be a string
    kind: Literal["number", "integer", "category", "boolean"]
    dtype: Any
    levels: tuple[Any, ...] = ()
    blank: Any = np.nan  # encoders tell None from NaN, so the table's own marker is kept
    # What the model is given for a level, or for None, which is a gap.
    spell: Callable[[Any], Any] | None = None
    infinite: tuple[float, float] | None = None  # the cells for −∞ and ∞, if the reference has any

    @classmethod
    def of(cls, key: Any, values: pd.Series) -> "Column":
        dtype, present = values.dtype, values.dropna()
        if isinstance(dtype, pd.CategoricalDtype):
            return cls(key, "category", dtype, tuple(dtype.categories))
        gaps = values[values.isna()]
        blank = gaps.iloc[0] if len(gaps) else np.nan
        content = pd.api.types.infer_dtype(present)
        if content == "boolean":
            return cls(key, "boolean", dtype, (False, True), blank)
        if content in ("integer", "floating", "mixed-integer-float", "decimal"):
            numbers = present.to_numpy(np.float64)
            whole = len(numbers) > 0 and bool((numbers == numbers.round()).all())
            return cls(key, "integer" if whole else "number", dtype)
        try:
            return cls(key, "category", dtype, tuple(sorted(present.unique(), key=str)), blank)
        except TypeError as error:
            raise XaiError(
                f"Column “{key}” holds lists or other objects. Use numbers or text in each cell."
            ) from error

    @property
    def name(self) -> str:
        return str(self.key)

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "integer")

    @cached_property
    def spellings(self) -> dict[Any, Any]:
        """The levels, and None for missing, that the model is given as something else."""
        pairs = ((one, self.spell(one)) for one in (*self.levels, None) if self.spell)
        return {level: spelled for level, spelled in pairs if spelled is not level}

    def value(self, cell: float) -> Any:
        """The user's own value for a cell; None if it is missing."""
        if np.isnan(cell):
            return None
        if not self.numeric:
            return plain(self.levels[int(cell)])
        return int(cell) if self.kind == "integer" and cell % 1 == 0 else float(cell)

    def encode(self, values: pd.Series) -> Floats:
        """Cells for `values`. A category that is not yet a level becomes −1."""
        if self.numeric:
            return self._encode_numbers(values)
        codes, distinct = pd.factorize(values)
        cells = [self._position(value) for value in distinct]
        return np.array([*cells, np.nan], dtype=np.float64)[codes]

    def encode_one(self, value: Any) -> tuple["Column", float]:
        """One value's cell, and the column that has its level."""
        if not pd.api.types.is_scalar(value) and value is not None:
            raise XaiError(f"Column “{self.name}” takes one value, not “{value}”.")
        if pd.isna(value):
            return self, np.nan
        if self.numeric and isinstance(value, Real) and abs(float(value)) < 1e38:
            value = float(value)
            return self, float(np.float32(value) if self.dtype == np.dtype(np.float32) else value)
        if not self.numeric and self._position(value) >= 0:
            return self, self._position(value)
        values = pd.Series([value], dtype=object)
        column = self.including(values)
        return column, float(column.encode(values)[0])

    def including(self, values: pd.Series) -> "Column":
        """This column, with a level added for each new category among `values`."""
        if self.numeric:
            return self
        new = tuple(value for value in values.dropna().unique() if self._position(value) < 0)
        if new and self.kind == "boolean":
            raise XaiError(f"Column “{self.name}” takes true or false, not “{new[0]}”.")
        return replace(self, levels=self.levels + new) if new else self

    def decode(self, cells: Floats) -> Any:
        """An array in the column's own dtype, widened only if it cannot hold the values."""
        missing = np.isnan(cells)
        if self.numeric:
            if self.dtype.kind == "f" or (self.dtype.kind in "iu" and self._holds(cells, missing)):
                native = isinstance(self.dtype, np.dtype)
                return cells.astype(self.dtype) if native else pd.array(cells, dtype=self.dtype)
            return cells.copy()
        codes = np.where(missing, -1, cells).astype(np.intp)
        if isinstance(self.dtype, pd.CategoricalDtype) and not self.spellings:
            return pd.Categorical.from_codes(codes, dtype=self._categories, validate=False)
        if self.dtype == np.dtype(bool) and not self.spellings and not missing.any():
            return codes.astype(bool)
        choices = self._choices
        return pd.Series(choices.array.take(codes), dtype=choices.dtype, copy=False)

    def _holds(self, cells: Floats, missing: Any) -> bool:
        native = isinstance(self.dtype, np.dtype)
        if native and missing.any():
            return False
        limits = np.iinfo(self.dtype if native else self.dtype.numpy_dtype)
        present = cells if native else cells[~missing]
        fits = (present == np.floor(present)) & (present >= limits.min) & (present <= limits.max)
        return bool(fits.all())

    def _encode_numbers(self, values: pd.Series) -> Floats:
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        if np.isinf(numbers).any() and self.infinite is None:
            raise XaiError(
                f"Column “{self.name}” holds an infinite value, as a division by zero leaves. "
                "Correct it, or list “inf” and “-inf” as missing when the table is read."
            )
        wrong = np.isnan(numbers) & values.notna().to_numpy()
        if wrong.any():
            raise XaiError(
                f"Column “{self.name}” takes numbers, but holds “{values.iloc[wrong.argmax()]}”. "
                "Correct the value, or leave it empty."
            )
        if self.infinite is not None:
            numbers = np.select(
                [np.isneginf(numbers), np.isposinf(numbers)], self.infinite, numbers
            )
        if self.dtype == np.dtype(np.float32):
            return numbers.astype(np.float32).astype(np.float64)
        return numbers

    def _position(self, value: Any) -> float:
        if self.kind == "boolean" and isinstance(value, str):
            value = _TRUTH.get(value.strip().lower(), value)
        return self._positions.get(value, self._positions.get(str(value), -1))

    @cached_property
    def _positions(self) -> dict[Any, float]:
        """Levels by themselves, and by their spelling for values that were typed or decoded."""
        own: dict[Any, float] = {level: at for at, level in enumerate(self.levels)}
        given = {word: own.get(level, np.nan) for level, word in self.spellings.items()}
        return given | {str(plain(level)): at for level, at in own.items()} | own

    @cached_property
    def _categories(self) -> pd.CategoricalDtype:
        if len(self.levels) == len(self.dtype.categories):
            return self.dtype
        return pd.CategoricalDtype(list(self.levels), ordered=self.dtype.ordered)

    @cached_property
    def _choices(self) -> pd.Series:
        """The levels, then the blank, which code −1 picks."""
        dtype = object if self.dtype == np.dtype(bool) or self.spellings else self.dtype
        levels = [self.spellings.get(level, level) for level in self.levels]
        try:
            return pd.Series([*levels, self.spellings.get(None, self.blank)], dtype=dtype)
        except (TypeError, ValueError) as error:
            raise XaiError(f"Column “{self.name}” cannot take “{self.levels[-1]}”.") from error


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns that the model takes, in its order."""

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Schema":
        return cls(tuple(Column.of(key, table[key]) for key in table.columns))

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

    def encode_row(self, values: Sequence[Any]) -> tuple["Schema", Floats]:
        """One row's cells, and the schema that has its levels."""
        pairs = [column.encode_one(v) for column, v in zip(self.columns, values, strict=True)]
        columns, cells = zip(*pairs, strict=True)
        return (self if columns == self.columns else Schema(columns)), np.array(cells, np.float64)

    def decode(self, cells: Floats) -> pd.DataFrame:
        arrays = {column.key: column.decode(cells[:, at]) for at, column in enumerate(self.columns)}
        return pd.DataFrame(arrays, copy=False)

    def values(self, cells: Sequence[float] | Floats) -> dict[str, Any]:
        """One row as {column name: the user's own value}."""
        pairs = zip(self.columns, cells, strict=True)
        return {column.name: column.value(cell) for column, cell in pairs}
