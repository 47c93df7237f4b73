"""A table's cells before they have types, whichever kind of file they came from."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as _compute

from xai_desktop.engine.arrays import Ints, Mask
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables.options import ImportOptions
from xai_desktop.messages import Message, Phrase, tr

pc: Any = _compute  # its functions are generated, so a type checker cannot see them
Arrow: TypeAlias = pa.Array | pa.ChunkedArray
Texts: TypeAlias = Arrow  # of strings
HEAD_RECORDS = 200
T = TypeVar("T")
Reading = Generator[float, None, T]  # yields the share that is done, and returns what was read


class TableLine(NamedTuple):
    line: int  # counted from 1
    cells: list[str]


@dataclass
class Cells:
    columns: list[Texts]
    lines: Ints  # where each row starts in the file
    short_lines: list[int] = field(default_factory=list)  # those with too few separators
    # For spreadsheets: in each column, the cells that are stored as numbers.
    stored_numbers: list[Mask] | None = None
    long_lines: list[int] = field(default_factory=list)  # those with cells left over

    def keep(self, rows: Mask) -> None:
        if rows.all():
            return
        self.lines = self.lines[rows]
        for at, column in enumerate(self.columns):  # one at a time, to bound memory
            self.columns[at] = column.filter(rows)
        if self.stored_numbers:
            self.stored_numbers = [mask[rows] for mask in self.stored_numbers]

    def row(self, at: int) -> list[str]:
        return [column[at].as_py().strip() for column in self.columns]


class CellSource(Protocol):
    """A text file or a sheet."""

    options: ImportOptions
    head: list[TableLine]  # the first records that are not blank
    sheets: tuple[str, ...]
    notices: list[Notice]
    share: float  # of the time, roughly, that goes on `body`; the rest is for the columns' types

    def body(self, first_line: int, width: int, most_rows: int | None) -> Reading[Cells]:
        """The rows from `first_line` on; at least `most_rows` of them, if there are as many."""


def as_texts(rows: list[list[str]], width: int) -> list[Texts]:
    """The columns of rows that are all `width` long."""
    return [pa.array([row[at] for row in rows], pa.string()) for at in range(width)]


def as_mask(flags: Arrow) -> Mask:
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False))


def matching(texts: Texts, pattern: str) -> Mask:
    """Which texts are the pattern from start to end. Arrow's regex runs without the GIL."""
    return as_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def all_match(texts: Texts, pattern: str) -> bool:
    """Whether all that are not missing match. Most columns fail within the first few."""
    return all(
        matching(part, pattern).sum() == len(part) - part.null_count for part in (texts[:50], texts)
    )


def blanked(texts: Texts, where: Arrow | Mask) -> Texts:
    return pc.if_else(where, pa.scalar(None, texts.type), texts)


def is_ascii(texts: Texts) -> bool:
    return bool(pc.all(pc.string_is_ascii(texts), min_count=0).as_py())


def not_a_table(path: Path) -> XaiError:
    return XaiError(
        "“{name}” is damaged, or is not a table. Save it as CSV, XLSX, ODS or Parquet.",
        name=path.name,
    )


@contextmanager
def damage_in(path: Path) -> Iterator[None]:
    """Only around a library's parser, which may raise anything at a damaged file."""
    try:
        yield
    except (XaiError, MemoryError):
        raise
    except BaseException as error:
        # Calamine reports some damage as a Rust panic, which is no Exception and has no import.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise not_a_table(path) from error
        raise


def and_more(count: int) -> Message | str:
    """Follows the first of `count` things in a message."""
    return Phrase(" (and {count:,} more)", count=count - 1) if count > 1 else ""


def shortened(text: str) -> str:
    """A cell as it is quoted in a message."""
    return tr("“{item}”", item=text if len(text) <= 40 else text[:39] + "…")
