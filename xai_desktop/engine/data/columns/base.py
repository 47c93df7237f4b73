"""What every type of column declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message

COLUMN_TYPES: "dict[str, type[Column]]" = {}


@dataclass(frozen=True, eq=False)
class Column(ABC):
    """Turns a user's values into cells, and back."""

    kind: ClassVar[str]  # its name in stored files
    holds: ClassVar[Message]  # "numbers"
    precedence: ClassVar[int] = 1  # of the types that recognise a column, the highest takes it
    numeric: ClassVar[bool] = False  # its values are amounts, fit for arithmetic
    whole: ClassVar[bool] = False  # they are counted in ones
    nominal: ClassVar[bool] = False  # they have no order, and new ones may come

    key: Hashable  # the DataFrame's own label, which need not be a string
    dtype: Any
    levels: tuple[UserValue, ...] = ()  # the values that a cell cannot hold, and only stands for
    blank: UserValue = np.nan  # encoders tell None from NaN, so the table's own marker is kept
    # What the model is given for a level, or for None, which is a gap.
    spell: Callable[[UserValue], UserValue] | None = None
    infinite: tuple[float, float] | None = None  # the cells for −∞ and ∞, if the reference has any

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            COLUMN_TYPES[cls.kind] = cls

    @staticmethod
    def type_of(values: pd.Series) -> "type[Column]":
        present = values.dropna()
        content = pd.api.types.infer_dtype(present)
        ranked = sorted(COLUMN_TYPES.values(), key=lambda each: -each.precedence)
        return next(each for each in ranked if each.recognises(present, content))

    @staticmethod
    def of(key: Hashable, values: pd.Series) -> "Column":
        return Column.type_of(values).describing(key, values)

    @staticmethod
    @abstractmethod
    def recognises(present: pd.Series, content: str) -> bool:
        """`content` is what pandas' `infer_dtype` says of the values that are not missing."""

    @classmethod
    def describing(cls, key: Hashable, values: pd.Series) -> Self:
        return cls(key, values.dtype)

    @property
    def name(self) -> str:
        return str(self.key)

    @cached_property
    def spellings(self) -> dict[UserValue, UserValue]:
        """The levels, and None for missing, that the model is given as something else."""
        pairs = ((one, self.spell(one)) for one in (*self.levels, None) if self.spell)
        return {level: spelled for level, spelled in pairs if spelled is not level}

    @abstractmethod
    def value(self, cell: float) -> UserValue:
        """The user's own value for a cell, as JSON; None if it is missing."""

    @abstractmethod
    def text(self, cell: float) -> str:
        """A cell that is not missing, as people read it."""

    @abstractmethod
    def encode(self, values: pd.Series) -> Floats:
        """Cells for `values`. A category that is not yet a level becomes −1."""

    @abstractmethod
    def decode(self, cells: Floats) -> np.ndarray | pd.Series | pd.api.extensions.ExtensionArray:
        """An array in the column's own dtype, widened only if it cannot hold the values."""

    def including(self, values: pd.Series) -> Self:
        """This column, with a level added for each of `values` that needs one."""
        return self

    def encode_one(self, value: UserValue) -> tuple[Self, float]:
        """One value's cell, and the column that has its level."""
        if not pd.api.types.is_scalar(value) and value is not None:
            raise XaiError(
                "Column “{name}” takes one value, not “{value}”.", name=self.name, value=str(value)
            )
        if pd.isna(value):
            return self, np.nan
        if (cell := self._quick_cell(value)) is not None:
            return self, cell
        values = pd.Series([value], dtype=object)
        column = self.including(values)
        return column, float(column.encode(values)[0])

    def anonymous(self) -> Self:
        """Without any of the table's values."""
        dtype = np.dtype(object) if self.dtype == "category" else self.dtype
        return replace(self, levels=(), dtype=dtype)

    def stored_as(self) -> "Column":
        """The column whose cells stand for this one's in a saved reference."""
        return self

    def _quick_cell(self, value: UserValue) -> float | None:
        """The cell of an ordinary value, found without pandas."""
        return None


class OrderedColumn(Column):
    """Its cells are points on a line, which rules cut into ranges and charts draw as an axis.

    A result holds no columns, so what it needs to word a rule is static.
    """

    json_type: ClassVar[type | tuple[type, ...]]  # of its values and bounds
    wanted: ClassVar[Message]  # "a number"

    @property
    def grain(self) -> float:
        """The least difference between two cells; 0 if there is none."""
        return float(self.whole)

    def equal(self, cells: Floats, cell: float) -> Mask:
        """The cells that a filter's “=” finds."""
        return cells == cell

    def snapped(self, cells: Floats) -> Floats:
        return np.round(cells / self.grain) * self.grain if self.grain else cells

    def typed(self, text: str) -> UserValue:
        """Text in a field as a value that this very column can hold; else None."""
        return self.parse(text)

    @staticmethod
    @abstractmethod
    def parse(text: str) -> UserValue:
        """Typed text, in the notation of the language, as a value; None if it is none."""

    @staticmethod
    @abstractmethod
    def text(cell: float, digits: int = 4) -> str: ...

    @staticmethod
    @abstractmethod
    def typed_text(value: UserValue) -> str:
        """A value as it stands in a field, for `parse` to read."""

    @staticmethod
    @abstractmethod
    def distance_text(distance: float) -> str:
        """The difference between two cells."""

    @staticmethod
    @abstractmethod
    def roundest(low: float, high: float) -> float:
        """The roundest cut from `low` up to, but without, `high`."""

    @staticmethod
    @abstractmethod
    def cut_text(cut: float) -> str:
        """Exact, since the printed rule must be the tested one."""

    @staticmethod
    @abstractmethod
    def above_text(low: str, high: str | None = None) -> str:
        """The values above one cut and, given another, up to that."""

    @staticmethod
    @abstractmethod
    def bound(cut: float) -> UserValue:
        """A cut as JSON."""

    @staticmethod
    @abstractmethod
    def cut(bound: UserValue) -> float | None:
        """The cut for a rule's bound; None if that is of another type."""

    @abstractmethod
    def round_step(self, span: float) -> float:
        """A round change of about a hundredth of `span`."""

    @staticmethod
    @abstractmethod
    def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
        """Round places and their labels, with at most `most` steps across the range."""


def ordered_type(value: UserValue) -> type[OrderedColumn]:
    """The type of the column in a rule's range, from the instance's own value there."""
    ordered = (each for each in COLUMN_TYPES.values() if issubclass(each, OrderedColumn))
    number = COLUMN_TYPES["number"]
    assert issubclass(number, OrderedColumn)
    return next((each for each in ordered if isinstance(value, each.json_type)), number)
