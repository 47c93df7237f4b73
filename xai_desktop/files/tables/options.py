"""What can be corrected about how a table is read, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, get_args

import pandas as pd
from pandas.api.types import is_scalar

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables.limits import MOST_ROWS
from xai_desktop.messages import Message, Phrase

# "category" is text that is trimmed and has its gaps marked; "text" is the cells as written.
ColumnType = Literal["number", "date", "boolean", "category", "text"]
_KINDS: dict[str, tuple[Any, Message]] = {
    "sheet": (str | None, Phrase("a sheet's name")),
    **dict.fromkeys(("delimiter", "encoding", "decimal"), (str | None, Phrase("text"))),
    "types": (Mapping, Phrase("a dictionary from columns to types")),
}


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """None means: find it out from the file."""

    sheet: str | None = None
    delimiter: str | None = None  # "" keeps each line whole
    encoding: str | None = None
    header: int | None = None  # the line of the column names, from 1; False if there are none
    decimal: str | None = None  # for numbers that can be read both ways
    dayfirst: bool | None = None  # for dates that can be read both ways
    missing: tuple[str, ...] = ()  # further words that stand for a missing value
    types: Mapping[str, ColumnType] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, (kinds, wanted) in _KINDS.items():
            if not isinstance(value := getattr(self, name), kinds):
                raise XaiError(
                    "{name} must be {wanted}, not {value:.60}.",
                    name=name,
                    wanted=wanted,
                    value=repr(value),
                )
        line = isinstance(self.header, Integral) and 1 <= self.header <= MOST_ROWS
        if not (line or self.header is None or self.header is False):
            raise XaiError(
                "Give the header as the number of its line, counting from 1, "
                "or as False if the file has no column names."
            )
        if not all(isinstance(word, str) for word in self.missing):
            raise XaiError("The words for a missing value must be texts.")
        if not (is_scalar(self.dayfirst) and self.dayfirst in (None, True, False)):
            raise XaiError(
                "dayfirst must be True or False, not {dayfirst:.60}.", dayfirst=repr(self.dayfirst)
            )
        if self.decimal not in (None, ".", ","):
            raise XaiError("The decimal mark is either “.” or “,”.")
        if self.delimiter and not (len(self.delimiter) == 1 and _can_separate(self.delimiter)):
            raise XaiError("The separator must be one plain character, such as a comma or a tab.")
        if unknown := set(map(str, self.types.values())) - set(get_args(ColumnType)):
            raise XaiError(
                "There is no column type {unknown:quoted}. Choose {types:quoted,6,or}.",
                unknown=unknown,
                types=get_args(ColumnType),
            )


def _can_separate(character: str) -> bool:
    return character.isascii() and character not in '"\r\n\0'


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportedTable:
    frame: pd.DataFrame
    options: ImportOptions  # as given or detected; reading with them gives the same frame
    types: Mapping[str, ColumnType]
    notices: tuple[Notice, ...] = ()
    # The units in each column that stayed text, and that the type "number" would read.
    units: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    complete: bool = True  # False if `most_rows` may have cut it short


class AmbiguousTableError(XaiError):
    """The file can be read in more than one way, and only the user knows which is meant."""

    code = "ambiguous-table"

    def __init__(
        self, question: Message, option: str, choices: dict[str, Any], columns: tuple[str, ...] = ()
    ) -> None:
        """`choices` gives, for each answer in words, its value for the field named `option`."""
        self.question, self.option, self.choices = question.text, option, choices
        self.columns = columns  # all whose values are in doubt
        fixes = [f"{option}={value!r}" for value in list(choices.values())[:6]]
        super().__init__(
            "{question} Choose in the import preview, or give {fixes:listing,6,or}.",
            question=question,
            fixes=fixes,
        )
