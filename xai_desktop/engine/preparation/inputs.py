"""One model input: where it comes from in the data, and how sure that is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from xai_desktop.engine.preparation.cells import (
    GAP_WORDS,
    as_numbers,
    is_among,
    is_numeric,
    looked_up,
    spelled,
)
from xai_desktop.engine.preparation.formula import parsed
from xai_desktop.engine.preparation.grounds import grounds, words_of
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

Source = Literal["stated", "matched", "guessed"]
SOURCES: tuple[Source, ...] = get_args(Source)
# The reasons that the app acts on. Stored preparations hold only the sentence, so these are part
# of that format: they are never reworded, and `Input.why` is never translated in place.
WHY = {
    "open-order": grounds(
        Phrase(
            "The model names no inputs, the data can be laid out for it in several ways, and "
            "there is no outcome to choose between them."
        )
    ),
    "set": grounds(Phrase("It was set on the preparation page.")),
    "changed": grounds(
        Phrase("It was changed on the preparation page."),
        Phrase("The rest of it is still a guess."),
    ),
}
_WHY_CODES = {sentence: code for code, sentence in WHY.items()}


def numbered_names(width: int) -> list[str]:
    """For the inputs of a model that names none. They are stored, so they are not translated."""
    return [f"Input {at + 1}" for at in range(width)]


@dataclass(frozen=True, kw_only=True)
class Input:
    """The fields apply in their order here. With neither column nor formula, it is unsettled."""

    name: str
    column: str | None = None
    missing: tuple[UserValue, ...] = ()  # cells that count as gaps
    fill: UserValue = None  # stands in for a gap, in each column that is read
    formula: str | None = None
    equals: UserValue = None  # 1 for this level, and 0 for all others
    codes: Mapping[str, float] | None = field(default=None, hash=False)
    other: float | None = None  # the code of levels that `codes` lacks
    center: float = 0.0
    scale: float = 1.0  # the model gets (value − center) / scale
    source: Source = field(default="stated", compare=False)
    why: str = field(default="", compare=False)  # the evidence; for a guess, the other reading

    def __post_init__(self) -> None:
        if self.column is not None and self.formula is not None:
            raise XaiError(
                "The input “{name}” has both a column and a formula. Keep one.", name=self.name
            )
        if self.equals is not None and self.codes is not None:
            raise XaiError(
                "The input “{name}” has both “equals” and “codes”. Keep one.", name=self.name
            )
        numbers = [self.center, self.scale, self.other or 0, *(self.codes or {}).values()]
        if not all(map(math.isfinite, numbers)) or self.scale == 0:
            raise XaiError(
                "The input “{name}” needs finite codes and a finite center, and a scale that is "
                "not 0.",
                name=self.name,
            )
        if self.formula is not None:
            parsed(self.formula)

    @property
    def why_code(self) -> str | None:
        return _WHY_CODES.get(self.why)

    @property
    def reason(self) -> str:
        """`why`, as it is shown."""
        return words_of(self.why).text

    @property
    def settled(self) -> bool:
        return self.column is not None or self.formula is not None

    @cached_property
    def key(self) -> tuple[object, ...]:
        """The same for inputs that take the same steps, whatever their names."""
        codes = None if self.codes is None else frozenset(self.codes.items())
        coding = (self.equals, codes, self.other, self.center, self.scale)
        return (self.column, self.missing, self.fill, self.formula, *coding)

    @property
    def columns(self) -> list[str]:
        """Those of the data that it reads."""
        if self.formula is not None:
            return parsed(self.formula).columns
        return [] if self.column is None else [self.column]

    @property
    def is_scaled(self) -> bool:
        return (self.center, self.scale) != (0, 1)

    @property
    def is_gap_dummy(self) -> bool:
        return self.equals is not None and spelled(self.equals).casefold() in GAP_WORDS

    @property
    def keeps_cells(self) -> bool:
        """Whether the model gets the column's own values, gaps aside."""
        coded = self.equals is not None or self.codes is not None
        return self.column is not None and not coded and not self.is_scaled

    def values(self, table: pd.DataFrame | Mapping[str, pd.Series]) -> Any:
        """An array with a value for each row. `table` has its columns under their exact names."""
        if not self.settled:
            raise XaiError(
                "The model's input “{name}” has no column or formula yet.", name=self.name
            )
        columns = {name: self._filled(table[name]) for name in self.columns}
        if self.formula is None:
            (found,) = columns.values()
        else:
            found = parsed(self.formula).values(columns, len(table))
        if self.equals is not None:
            numbers = is_among(found, [self.equals]).astype(np.float64)
        elif self.codes is not None:
            numbers = looked_up(found, self.codes, np.nan if self.other is None else self.other)
        elif self.is_scaled:
            numbers = as_numbers(found)
        else:
            return found.array
        return (numbers - self.center) / self.scale if self.is_scaled else numbers

    @property
    def text(self) -> str:
        return self.words.text

    @property
    def words(self) -> Message:
        """The steps in plain words."""
        if not self.settled:
            return Phrase("not found in the data")
        read = self.formula or Phrase("“{item}”", item=self.column)
        if self.equals is not None:
            read = Phrase(
                "1 if {column} is “{level}”, else 0", column=read, level=spelled(self.equals)
            )
        if self.codes is not None:
            ordered = sorted(self.codes.items(), key=lambda pair: pair[1])
            codes = (Phrase("{level} = {code:number}", level=a, code=b) for a, b in ordered)
            read = Phrase("{column} as {codes:listing}", column=read, codes=codes)
        steps = [read]
        if self.codes is not None and self.other is not None:
            steps.append(Phrase("others = {code:number}", code=self.other))
        if self.missing:
            marks = (Phrase("{value:cell}", value=each) for each in self.missing)
            steps.append(Phrase("{values:quoted} read as a gap", values=marks))
        if self.fill is not None:
            steps.append(Phrase("a gap becomes {value:cell}", value=self.fill))
        if self.center:
            amount = abs(self.center)
            steps.append(
                Phrase(
                    "minus {amount:number}" if self.center > 0 else "plus {amount:number}",
                    amount=amount,
                )
            )
        if self.scale != 1:
            steps.append(Phrase("divided by {amount:number}", amount=self.scale))
        return Phrase("{steps:series}", steps=steps)

    def _filled(self, values: pd.Series) -> pd.Series:
        if self.missing:
            values = values.mask(is_among(values, self.missing))
        if self.fill is None or not values.hasnans:
            return values
        if isinstance(values.dtype, pd.CategoricalDtype) and self.fill in values.cat.categories:
            return values.fillna(self.fill)
        if is_numeric(values) and np.isfinite(fill := as_numbers(pd.Series([self.fill]))[0]):
            return pd.Series(as_numbers(values)).fillna(fill)
        if is_numeric(values) and self.equals is None and self.codes is None:
            raise XaiError(
                "The input “{name}” is filled with “{fill}”. Give a number.",
                name=self.name,
                fill=self.fill,
            )
        return values.astype(object).where(values.notna(), self.fill)
