"""Calamine reserves memory for a sheet's whole rectangle, and ends the process if it can't."""

import re
import zipfile
from pathlib import Path
from typing import IO

from xlsxwriter.utility import xl_cell_to_rowcol

from xai_desktop.files.tables import limits

_BLOCK = 1 << 19
_OVERLAP = 200  # longer than a cell's tag
_FILLED_CELL = re.compile(rb'c (?:[st]="\w+" )*r="([A-Z]{1,3})(\d{1,10})"[^>/]*><(?!/)')


def check_extents(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(one.file_size for one in archive.infolist()), unpacked=True)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_sheet(sheet)


def _check_sheet(sheet: IO[bytes]) -> None:
    """The rectangle that it states may be wrong, and includes cells that are only formatted."""
    rows = columns = 0
    window = b""
    while block := sheet.read(_BLOCK):
        window = window[-_OVERLAP:] + block
        if found := _FILLED_CELL.findall(window):
            letters, numbers = map(set, zip(*found, strict=True))
            last = max(letters, key=lambda one: (len(one), one))
            rows = max(rows, max(map(int, numbers)) - 1)
            columns = max(columns, xl_cell_to_rowcol(f"{last.decode()}1")[1] + 1)
            limits.check_shape(rows, columns)
