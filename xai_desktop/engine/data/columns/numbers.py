"""Columns whose cells are their values."""

import math
import re
from numbers import Real

import numpy as np
import pandas as pd

from xai_desktop.catalogue import current_language
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.columns.base import OrderedColumn
from xai_desktop.engine.data.cuts import round_ticks, roundest
from xai_desktop.engine.data.units import narrowed
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr
from xai_desktop.wording import exact_number, number

_CONTENTS = ("integer", "floating", "mixed-integer-float", "decimal")
_LONGEST_EXACT = 10
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?"


def read_number(text: str) -> float | None:
    """A typed number, also as the app prints it ("−13,140.5"); None for anything else.

    Either mark is a decimal mark, unless it groups thousands in the language: "1.234" is 1234 in
    German. So text that is stored, or given in a flag, is read `in_english`.
    """
    text, notation = narrowed(text).strip().replace("−", "-"), current_language().notation
    group, decimal = (notation.group_mark, notation.decimal_mark) if notation else ",."
    group = "'’" if group in "'’" else narrowed(group)
    if re.fullmatch(_GROUPED.format(group=group, decimal=decimal), text):
        text = re.sub(f"[{group}]", "", text).replace(decimal, ".")
    elif found := re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", text):
        if found[1] != decimal:  # a mark that the language lacks may be meant either way
            return None
    elif re.fullmatch(_GROUPED.format(group=",", decimal="."), text):
        text = text.replace(",", "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if np.isfinite(value) else None


class NumberColumn(OrderedColumn):
    kind = "number"
    holds, wanted = Phrase("numbers"), Phrase("a number")
    numeric = True
    json_type = (int, float)
    parse = staticmethod(read_number)
    roundest = staticmethod(roundest)

    @staticmethod
    def recognises(present: pd.Series, content: str) -> bool:
        return content in _CONTENTS

    def value(self, cell: float) -> UserValue:
        if np.isnan(cell):
            return None
        return int(cell) if self.whole and cell % 1 == 0 else float(cell)

    def encode(self, values: pd.Series) -> Floats:
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        if np.isinf(numbers).any() and self.infinite is None:
            raise XaiError(
                "Column “{name}” holds an infinite value, as a division by zero leaves. "
                "Correct it, or list “inf” and “-inf” as missing when the table is read.",
                name=self.name,
            )
        wrong = np.isnan(numbers) & values.notna().to_numpy()
        if wrong.any():
            raise XaiError(
                "Column “{name}” takes numbers, but holds “{value}”. "
                "Correct the value, or leave it empty.",
                name=self.name,
                value=str(values.iloc[wrong.argmax()]),
            )
        if self.infinite is not None:
            numbers = np.select(
                [np.isneginf(numbers), np.isposinf(numbers)], self.infinite, numbers
            )
        if self.dtype == np.dtype(np.float32):
            return numbers.astype(np.float32).astype(np.float64)
        return numbers

    def decode(self, cells: Floats) -> np.ndarray | pd.Series | pd.api.extensions.ExtensionArray:
        kind, native = self.dtype.kind, isinstance(self.dtype, np.dtype)
        if kind == "f" or (kind in "iu" and self._fits(cells, np.isnan(cells))):
            return cells.astype(self.dtype) if native else pd.array(cells, dtype=self.dtype)
        return cells.copy()

    @staticmethod
    def text(cell: float, digits: int = 4) -> str:
        return number(cell, digits)

    @staticmethod
    def typed_text(value: UserValue) -> str:
        exact = exact_number(float(value))
        return exact if len(exact) <= _LONGEST_EXACT else number(float(value), 6)

    @staticmethod
    def distance_text(distance: float) -> str:
        return number(distance, 3)

    @staticmethod
    def cut_text(cut: float) -> str:
        return exact_number(cut)

    @staticmethod
    def above_text(low: str, high: str | None = None) -> str:
        return tr("over {low} to {high}", low=low, high=high) if high else tr("over {low}", low=low)

    @staticmethod
    def bound(cut: float) -> float:
        return cut

    @staticmethod
    def cut(bound: UserValue) -> float | None:
        return float(bound) if isinstance(bound, Real) else None

    def round_step(self, span: float) -> float:
        return max(10.0 ** math.floor(math.log10(span / 40)) if span > 0 else 1.0, self.grain)

    @staticmethod
    def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
        return [(at, number(at, 10)) for at in round_ticks(low, high, most)]

    def _quick_cell(self, value: UserValue) -> float | None:
        if not isinstance(value, Real) or not abs(cell := float(value)) < 1e38:
            return None
        return float(np.float32(cell)) if self.dtype == np.dtype(np.float32) else cell

    def _fits(self, cells: Floats, missing: Mask) -> bool:
        native = isinstance(self.dtype, np.dtype)
        if native and missing.any():
            return False
        limits = np.iinfo(self.dtype if native else self.dtype.numpy_dtype)
        present = cells if native else cells[~missing]
        fits = (present == np.floor(present)) & (present >= limits.min) & (present <= limits.max)
        return bool(fits.all())


class IntegerColumn(NumberColumn):
    kind = "integer"
    precedence = 2
    whole = True

    @staticmethod
    def recognises(present: pd.Series, content: str) -> bool:
        if content not in _CONTENTS or present.empty:
            return False
        numbers = present.to_numpy(np.float64)
        return bool((numbers == numbers.round()).all())
