"""Finding the column names and the first row of data, under whatever stands above them."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Literal
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from xai_desktop.engine.data import gaps
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits
from xai_desktop.files.tables.cells import TableLine, matching
from xai_desktop.files.tables.columns import TRUTH
from xai_desktop.files.tables.dates import LOOKS_LIKE_DATE
from xai_desktop.files.tables.numbers import LOOKS_NUMERIC

_TOP = 30  # records that may stand above the names
_UNIT = re.compile(r".{1,6}|.*[(\[/%].*")
_GAPS = frozenset(gaps.ALWAYS + gaps.AMONG_VALUES)


@dataclass(frozen=True)
class TableLayout:
    header: int | Literal[False]  # its line
    names: list[str]  # one for each column; "" where the header has none
    first_line: int  # of the data
    skipped: list[TableLine]  # titles and rows of units
    typed: list[bool]  # the columns of numbers, dates or booleans


def find_layout(head: list[TableLine], header: int | None) -> TableLayout:
    limits.check_shape(0, max(len(record.cells) for record in head))
    if header:
        titles = [record for record in head if record.line < header]
        head = head[len(titles) :]
        if not head or head[0].line != header:
            raise XaiError(
                "Line {header:,} is empty. Choose the line with the column names.", header=header
            )
        top, at = _Top(head), 0
    else:
        titles, top = [], _Top(head)
        at = top.first_of_table()
        found = None if header is False else top.header()
        if found is None:
            return TableLayout(False, [""] * top.width, head[at].line, head[:at], top.typed)
        at = found
    names = top.names(at)
    last = at + 1 if top.is_units(at + 1) else at
    first_line = head[last].line + 1 + "".join(head[last].cells).count("\n")
    skipped = titles + head[:at] + head[at + 1 : last + 1]
    typed = top.typed + [False] * (len(names) - top.width)
    return TableLayout(head[at].line, names, first_line, skipped, typed)


def look_like_values(cells: list[str]) -> np.ndarray:
    texts = pa.array([normalize("NFKC", cell) for cell in cells], pa.string())
    return matching(texts, f"{LOOKS_NUMERIC}|{LOOKS_LIKE_DATE}|{TRUTH}")


class _Top:
    """The first records of a file. Their lower half is taken to be data."""

    def __init__(self, records: list[TableLine]) -> None:
        self._lines = [record.line for record in records]
        self._lengths = [len(record.cells) for record in records]
        self._lower = slice(min(len(records) // 2, _TOP), None)
        counts = Counter(self._lengths[self._lower])
        self.width = max(counts, key=lambda length: (counts[length], length))
        self._rows = [[" ".join(c.splitlines()).strip() for c in one.cells] for one in records]
        self._grid = [(row + [""] * self.width)[: self.width] for row in self._rows]
        flat = [cell for row in self._grid for cell in row]
        shape = (len(records), self.width)
        self._filled = np.reshape([cell != "" for cell in flat], shape)
        self._values = look_like_values(flat).reshape(shape)
        self._words = np.reshape([cell not in _GAPS for cell in flat], shape) & ~self._values
        self._typed = self._values[self._lower].sum(0) > self._words[self._lower].sum(0)
        self.typed: list[bool] = self._typed.tolist()
        self._counts = [sum(map(bool, row)) for row in self._rows]
        self._full = int(self._filled.sum(axis=1).max())

    def names(self, at: int) -> list[str]:
        row = [normalize("NFC", name) for name in self._rows[at]]
        below = self._grid[at + 1 :]
        if len(row) >= self.width or not self._filled[at + 1 :, len(row) :].any():
            return row + [""] * (self.width - len(row))
        # R writes no name, and no separator, for its column of row numbers. Any other row that
        # is longer than the header is refused when it is read.
        numbers = {cells[0] for cells in below if cells[0].isdigit() and len(cells) == len(row) + 1}
        even = set(self._lengths[at + 1 :]) == {self.width}
        return ["", *row] if even and len(numbers) == len(below) else row

    def first_of_table(self) -> int:
        return next((at for at in range(len(self._rows))[:_TOP] if not self._is_title(at)), 0)

    def header(self) -> int | None:
        first = self.first_of_table()
        indexed = not self._filled[first, 0] and self._filled[first + 1 :, 0].all()
        if not self._typed[int(indexed) :].any():
            return first if self._names_texts(first) else None
        top = range(len(self._rows))[:_TOP]
        end = next((at for at in top if self._is_data(at) and self._is_data(at + 1)), len(top))
        named = [at for at in range(end) if self._names_values(at)]
        if not named:
            return first if self._numbers_are_names(first) else self._short_header(first)
        after_gap = max((at for at in named[1:] if self._follows_blank(at)), default=0)
        return max(named, key=lambda at: (self._filled[at].sum(), at >= after_gap, -at))

    def is_units(self, at: int) -> bool:
        if at + 1 >= len(self._rows) or self._values[at].any():
            return False
        later = np.array(self._grid[at + 1 :], object)[self._words[at + 1 :] & self._typed]
        if not all(map(gaps.means_unknown, later)) or not self._filled[at, self._typed].any():
            return False
        marks = {cell for cell in self._grid[at] if cell}
        dashes = (~self._typed).any() and all(set(mark) <= set("-:") for mark in marks)
        units = self._words[at, self._typed].sum() * all(map(_UNIT.fullmatch, marks))
        alone = (~self._typed).any() and not self._filled[at, ~self._typed].any()
        return bool(dashes or units >= 2 or (units and alone))

    def _short_header(self, first: int) -> int | None:
        """Several words right above the data are its names, even if there are too few."""
        above = first - 1
        if above < 0 or self._follows_blank(first) or self._values[above].any():
            return None
        return above if self._counts[above] > 1 and self._rows[above][0][:1] != "#" else None

    def _follows_blank(self, at: int) -> bool:
        return self._lines[at] > self._lines[at - 1] + 1

    def _is_title(self, at: int) -> bool:
        row = self._rows[at]
        if row[0].startswith(("#", "sep=", "```")) and self._counts[at] < self._full:
            return True
        if len(row) < self.width - 1:
            return True
        lone = self._counts[at] == 1 and self._full > 1 and not self._values[at].any()
        return lone and not (len(row) == 2 and not row[0])

    def _is_data(self, at: int) -> bool:
        if at >= len(self._rows):
            return True
        balance = self._values[at, self._typed].sum() - self._words[at, self._typed].sum()
        return bool(balance > 0) and not self._is_title(at) and self._counts[at] > self._full / 2

    def _names_values(self, at: int) -> bool:
        words, values = self._words[at, self._typed], self._values[at, self._typed]
        shifted = self._lengths[at] == self.width - 1 and not self._values[at].any()
        return bool(words.sum() > values.sum() or shifted) and not self._is_title(at)

    def _numbers_are_names(self, at: int) -> bool:
        """As in “country, 2019, 2020”, or the 0, 1, 2 that pandas writes."""
        row, below = self._grid[at], self._grid[at + 1 :]
        numbered = [column for column in range(self.width) if self._values[at, column]]
        names = [row[column] for column in numbered]
        if len(set(names)) < len(names):
            return False
        if (self._words[at] & self._typed & ~self._words[at + 1 :].any(axis=0)).any():
            return True
        cells = [cells[column] for cells in below for column in numbered]
        if len(names) >= 2 and all(map(_is_year, names)):
            return sum(map(_is_year, cells)) < len(cells) / 2
        counting = len(names) >= 2 and names == [str(number) for number in range(len(names))]
        return counting and (len(names) > 3 or not all(cell.isdigit() for cell in cells))

    def _names_texts(self, at: int) -> bool:
        """With only text to go by: a name is not one of its column's categories, nor a sentence."""
        row, below = (
            self._grid[at],
            [cells for cells in self._grid[at + 1 :] if cells != self._grid[at]],
        )
        if not below:
            return True
        columns = list(zip(*below, strict=True))
        recurs = [name != "" and name in cells for name, cells in zip(row, columns, strict=True)]
        few = [len(set(cells)) <= len(cells) / 2 for cells in columns]
        if any(recurs) or any(few):
            return sum(recurs) < max(sum(few), 1) / 2
        return not any(map(_is_sentence_among, row, columns))


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def _is_sentence_among(name: str, cells: tuple[str, ...]) -> bool:
    prose = median(len(cell.encode()) for cell in cells) >= 16
    return prose and (len(name.split()) > 3 or bool(re.search(r"[.!]$|[，。！]|, ", name)))
