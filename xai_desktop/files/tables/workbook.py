"""Sheets of XLSX, XLS and ODS workbooks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits, merged
from xai_desktop.files.tables.cells import (
    HEAD_RECORDS,
    Cells,
    Reading,
    TableLine,
    and_more,
    as_texts,
    damage_in,
    not_a_table,
)
from xai_desktop.files.tables.extents import check_extents
from xai_desktop.files.tables.options import AmbiguousTableError, ImportOptions
from xai_desktop.files.tables.sheet_xml import Place, Range, oddities
from xai_desktop.messages import Phrase, tr

_UNCALCULATED = "="  # among the words for missing, it stands for a formula without a result
_CLEARLY_LARGER = 5  # times the cells of any other sheet


class Sheet:
    share = 0.9

    def __init__(self, path: Path, options: ImportOptions) -> None:
        self._path = path
        with damage_in(path):
            self.sheets, candidates = _sheets(path, options.sheet)
        if not candidates:
            raise not_a_table(path)
        self._sheet = _largest(candidates)
        limits.check_shape(self._sheet.height - 1, self._sheet.width)
        name = self._sheet.name
        self.options = replace(options, sheet=name)
        self.notices = []
        if options.sheet is None and len(self.sheets) > 1:
            self.notices.append(
                Notice(
                    "sheet", "Of {sheets:quoted}, “{name}” was read.", sheets=self.sheets, name=name
                )
            )
        # Calamine gives the empty rows above the cells, but not the empty columns to their left.
        self._left = (self._sheet.start or (0, 0))[1]
        with damage_in(path):
            odd = oddities(path, name)
        ranges = odd.merged
        with suppress(CalamineError):  # it has none to give for ODS
            ranges = self._sheet.merged_cell_ranges or ranges
        self._merged = [((a, b - self._left), (c, d - self._left)) for (a, b), (c, d) in ranges]
        self._uncalculated = odd.uncalculated
        rows = merged.spread(self._rows(1), merged.under_group_names(self._merged), False, set())
        records = (TableLine(line, [_text(cell) for cell in row]) for line, row in rows)
        self.head = list(islice(records, HEAD_RECORDS + (options.header or 0)))
        if not self.head:
            self._check_formulas(self._uncalculated)

    def body(self, first_line: int, width: int, most_rows: int | None) -> Reading[Cells]:
        # From the row of names on: a formula in a title does no harm.
        self._check_formulas([place for place in self._uncalculated if place[0] >= first_line - 2])
        filled: set[Range] = set()
        ranges = [span for span in self._merged if span[0][0] >= first_line - 1]
        rows = merged.spread(self._rows(first_line), ranges, True, filled)
        rows = islice(rows, None if most_rows is None else most_rows + 1)
        lines, parts, numbers = [], [], [np.empty((0, width), bool)]
        while batch := list(islice(rows, 1 + 50_000 // width)):
            lines += [line for line, _ in batch]
            parts.append(as_texts([[_text(cell) for cell in row] for _, row in batch], width))
            numbers.append(np.array([[type(c) in (int, float) for c in row] for _, row in batch]))
            yield lines[-1] / (self._sheet.end[0] + 1)
        if filled:
            (top, left), (bottom, right) = min(filled)
            first = xl_range(top, left + self._left, bottom, right + self._left)
            self.notices.append(
                Notice(
                    "merged",
                    "Merged cells, such as {first}, were read as their value in each row and "
                    "column.",
                    first=first,
                )
            )
        columns = [pa.chunked_array([p[at] for p in parts], pa.string()) for at in range(width)]
        return Cells(columns, np.array(lines, np.intp), [], list(np.concatenate(numbers).T))

    def _check_formulas(self, uncalculated: list[Place]) -> None:
        if not uncalculated:
            return
        cell, others = xl_rowcol_to_cell(*uncalculated[0]), and_more(len(uncalculated))
        cause = Phrase(
            "The formula in cell {cell}{others} has no stored result", cell=cell, others=others
        )
        if _UNCALCULATED not in self.options.missing:
            raise AmbiguousTableError(
                Phrase("{cause}. Open the file in a spreadsheet, and save it again.", cause=cause),
                "missing",
                {tr("Read such cells as missing"): (*self.options.missing, _UNCALCULATED)},
            )
        self.notices.append(
            Notice("uncalculated", "{cause}, and was read as missing.", cause=cause)
        )

    def _rows(self, first_line: int) -> Iterator[tuple[int, list[object]]]:
        if self._sheet.start is None:
            return
        blanks: dict[int, list[int]] = {}
        for at, column in self._uncalculated:
            if 0 <= column - self._left < self._sheet.width:
                blanks.setdefault(at + 1, []).append(column - self._left)
        with damage_in(self._path):
            for line, row in enumerate(self._sheet.iter_rows(), 1):
                for column in blanks.get(line, ()):
                    row[column] = ""
                if line >= first_line and any(cell != "" and str(cell).strip() for cell in row):
                    yield line, row


def _sheets(path: Path, wanted: str | None) -> tuple[tuple[str, ...], list[Any]]:
    """The names of all sheets, and those sheets that may be meant."""
    check_extents(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            listed = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
            names = tuple(one.name for one in listed)
            if wanted is not None and wanted not in names:
                raise XaiError(
                    "The workbook has no sheet “{wanted}”. Choose {names:quoted,20,or}.",
                    wanted=wanted,
                    names=names,
                )
            shown = [one.name for one in listed if one.visible == SheetVisibleEnum.Visible]
            meant = (shown or names) if wanted is None else [wanted]
            return names, [book.get_sheet_by_name(name) for name in meant]
    except PasswordError as error:
        raise XaiError(
            "“{name}” has a password. Save a copy without it.", name=path.name
        ) from error


def _largest(sheets: list[Any]) -> Any:
    tables = [one for one in sheets if min(one.height, one.width) > 1 or one.height > 20]
    largest = max(tables or sheets, key=_size)
    if sum(_size(one) * _CLEARLY_LARGER > _size(largest) for one in tables) > 1:
        names = [one.name for one in tables]
        raise AmbiguousTableError(
            Phrase("The sheets {names:quoted} each hold a table. Which one is meant?", names=names),
            "sheet",
            {name: name for name in names},
        )
    return largest


def _size(sheet: Any) -> int:
    return int(sheet.height * sheet.width)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
