"""Sheets of XLSX, XLS and ODS workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from xai_desktop.engine.results import Notice
from xai_desktop.engine.wording import quoted
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits
from xai_desktop.files.tables.cells import HEAD_RECORDS, Cells, Record, as_texts
from xai_desktop.files.tables.options import AmbiguousTableError, ImportOptions

_CLEARLY_LARGER = 5  # times the cells of any other sheet


class Sheet:
    def __init__(self, path: Path, options: ImportOptions) -> None:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                listed = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
                self.sheets = tuple(one.name for one in listed)
                shown = [one.name for one in listed if one.visible == SheetVisibleEnum.Visible]
                self._sheet = self._choose(book, options.sheet, shown or list(self.sheets))
        except PasswordError as error:
            raise XaiError(f"“{path.name}” has a password. Save a copy without it.") from error
        limits.check_shape(self._sheet.height - 1, self._sheet.width)
        name = self._sheet.name
        self.options = replace(options, sheet=name)
        self.notices = []
        if options.sheet is None and len(self.sheets) > 1:
            self.notices.append(Notice("sheet", f"Of {quoted(self.sheets)}, “{name}” was read."))
        records = (Record(line, [_text(cell) for cell in row]) for line, row in self._rows(1))
        self.head = list(islice(records, HEAD_RECORDS + (options.header or 0)))

    def body(self, first_line: int, width: int, most_rows: int | None) -> Cells:
        rows = islice(self._rows(first_line), None if most_rows is None else most_rows + 1)
        lines, parts, numbers = [], [], [np.empty((0, width), bool)]
        while batch := list(islice(rows, 1 + 50_000 // width)):
            lines += [line for line, _ in batch]
            parts.append(as_texts([[_text(cell) for cell in row] for _, row in batch], width))
            numbers.append(np.array([[type(c) in (int, float) for c in row] for _, row in batch]))
        columns = [pa.chunked_array([p[at] for p in parts], pa.string()) for at in range(width)]
        return Cells(columns, np.array(lines, np.intp), [], list(np.concatenate(numbers).T))

    def _rows(self, first_line: int) -> Iterator[tuple[int, list[Any]]]:
        if self._sheet.start is None:
            return
        # Calamine gives the empty rows above the cells, but not the empty columns to their left.
        for line, row in enumerate(self._sheet.iter_rows(), 1):
            if line >= first_line and any(cell != "" and _text(cell).strip() for cell in row):
                yield line, row

    def _choose(self, book: Any, name: str | None, candidates: list[str]) -> Any:
        if name is not None:
            if name not in self.sheets:
                known = quoted(self.sheets, 20, "or")
                raise XaiError(f"The workbook has no sheet “{name}”. Choose {known}.")
            return book.get_sheet_by_name(name)
        sheets = [book.get_sheet_by_name(name) for name in candidates]
        tables = [one for one in sheets if min(one.height, one.width) > 1 or one.height > 20]
        largest = max(tables or sheets, key=_size)
        if sum(_size(one) * _CLEARLY_LARGER > _size(largest) for one in tables) > 1:
            names = [one.name for one in tables]
            raise AmbiguousTableError(
                f"The sheets {quoted(names)} each hold a table. Which one is meant?",
                "sheet",
                {name: name for name in names},
            )
        return largest


def _size(sheet: Any) -> int:
    return int(sheet.height * sheet.width)


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def _check_archive(path: Path) -> None:
    """Calamine reserves memory for a sheet's whole rectangle, and ends the process if it can't."""
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(one.file_size for one in archive.infolist()), "Unpacked, the file")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_extent(sheet)


def _check_extent(sheet: IO[bytes]) -> None:
    block = sheet.read(1 << 19)
    if stated := re.search(rb'dimension ref="\w+:([A-Z]{1,3}\d+)"', block):
        row, column = xl_cell_to_rowcol(stated[1].decode())
        if row * (column + 1) <= limits.MOST_CELLS:
            return
    # The stated rectangle includes cells that are only formatted, so look for real ones.
    rows = columns = 0
    while block:
        if found := re.findall(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*><(?!/)', block):
            letters = max({one for one, _ in found}, key=lambda one: (len(one), one))
            row, column = xl_cell_to_rowcol((letters + found[-1][1]).decode())
            rows, columns = max(rows, row), max(columns, column + 1)
            limits.check_shape(rows, columns)
        block = sheet.read(1 << 19)
