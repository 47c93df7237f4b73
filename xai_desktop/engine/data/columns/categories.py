"""Columns whose cells are positions among their levels."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from xai_desktop import wording
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.data.columns.base import Column
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

_TRUTH = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


def blank_of(values: pd.Series) -> UserValue:
    gaps = values[values.isna()]
    return gaps.iloc[0] if len(gaps) else np.nan


class CategoryColumn(Column):
    kind = "category"
    holds = Phrase("categories")
    precedence = 0
    nominal = True

    @staticmethod
    def recognises(present: pd.Series, content: str) -> bool:
        return True

    @classmethod
    def describing(cls, key: Hashable, values: pd.Series) -> Self:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return cls(key, values.dtype, tuple(values.dtype.categories))
        try:
            levels = tuple(sorted(values.dropna().unique(), key=str))
        except TypeError as error:
            raise XaiError(
                "Column “{name}” holds lists or other objects. Use numbers or text in each cell.",
                name=str(key),
            ) from error
        return cls(key, values.dtype, levels, blank_of(values))

    def value(self, cell: float) -> UserValue:
        return None if np.isnan(cell) else wording.plain(self.levels[int(cell)])

    def text(self, cell: float) -> str:
        value = self.value(cell)
        return value if isinstance(value, str) else wording.quantity(value)

    def encode(self, values: pd.Series) -> Floats:
        codes, distinct = pd.factorize(values)
        cells = [self._position(value) for value in distinct]
        return np.array([*cells, np.nan], dtype=np.float64)[codes]

    def including(self, values: pd.Series) -> Self:
        new = tuple(value for value in values.dropna().unique() if self._position(value) < 0)
        return replace(self, levels=self.levels + new) if new else self

    def decode(self, cells: Floats) -> np.ndarray | pd.Series | pd.api.extensions.ExtensionArray:
        codes = np.where(np.isnan(cells), -1, cells).astype(np.intp)
        if isinstance(self.dtype, pd.CategoricalDtype) and not self.spellings:
            return pd.Categorical.from_codes(codes, dtype=self._categories, validate=False)
        choices = self._choices
        return pd.Series(choices.array.take(codes), dtype=choices.dtype, copy=False)

    def _quick_cell(self, value: UserValue) -> float | None:
        return cell if (cell := self._position(value)) >= 0 else None

    def _position(self, value: UserValue) -> float:
        return self._positions.get(value, self._positions.get(str(value), -1))

    @cached_property
    def _positions(self) -> dict[UserValue, float]:
        """Levels by themselves, and by their spelling for values that were typed or decoded."""
        places: dict[UserValue, float] = {level: at for at, level in enumerate(self.levels)}
        given = {word: places.get(level, np.nan) for level, word in self.spellings.items()}
        return given | {str(wording.plain(level)): at for level, at in places.items()} | places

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
            raise XaiError(
                "Column “{name}” cannot take “{value}”.", name=self.name, value=self.levels[-1]
            ) from error


class BooleanColumn(CategoryColumn):
    kind = "boolean"
    precedence = 1
    nominal = False

    @staticmethod
    def recognises(present: pd.Series, content: str) -> bool:
        return content == "boolean"

    @classmethod
    def describing(cls, key: Hashable, values: pd.Series) -> Self:
        return cls(key, values.dtype, (False, True), blank_of(values))

    def including(self, values: pd.Series) -> Self:
        if new := super().including(values).levels[2:]:
            raise XaiError(
                "Column “{name}” takes true or false, not “{value}”.", name=self.name, value=new[0]
            )
        return self

    def decode(self, cells: Floats) -> np.ndarray | pd.Series | pd.api.extensions.ExtensionArray:
        native = self.dtype == np.dtype(bool) and not self.spellings
        return cells.astype(bool) if native and not np.isnan(cells).any() else super().decode(cells)

    def anonymous(self) -> Self:
        return self

    def _position(self, value: UserValue) -> float:
        if isinstance(value, str):
            value = _TRUTH.get(value.strip().lower(), value)
        return super()._position(value)
