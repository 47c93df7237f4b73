"""What calamine does not tell of a sheet: formulas without a result, and merged cells in ODS."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse

from xlsxwriter.utility import xl_cell_to_rowcol

Place = tuple[int, int]  # row and column, from 0
Range = tuple[Place, Place]  # its first and last cell
_BLOCK = 1 << 19
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Oddities:
    merged: list[Range] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)


def oddities(path: Path, sheet: str) -> Oddities:
    if not zipfile.is_zipfile(path):
        return Oddities()
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive, sheet)
        if "xl/workbook.xml" in archive.namelist():
            return Oddities(uncalculated=_uncalculated(archive, sheet))
    return Oddities()


def _uncalculated(archive: zipfile.ZipFile, sheet: str) -> list[Place]:
    book = fromstring(archive.read("xl/workbook.xml"))
    member = _member(archive, book, sheet)
    if member is None or not _holds(archive, member, rb"[<:]f[ >]"):
        return []
    lacking, zeros, calculated = [], [], False
    for place, cell in _cells(archive, member):
        if cell.find("{*}f") is None or cell.find("{*}is") is not None:
            continue
        value = cell.findtext("{*}v")
        if value is None or (not value and cell.get("t") != "str"):
            lacking.append(place)
        elif value in ("0", "0.0"):
            zeros.append(place)
        else:
            calculated = True
    # Some writers store 0 for every formula, and ask Excel to calculate when it opens the file.
    asks = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    return sorted(lacking + zeros) if asks and not calculated else lacking


def _member(archive: zipfile.ZipFile, book: Element, sheet: str) -> str | None:
    listed = [one for one in book.iterfind(".//{*}sheet") if one.get("name") == sheet]
    ids = [value for one in listed for key, value in one.items() if key.endswith("}id")]
    for link in fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if link.get("Id") in ids:
            wanted = "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/").lower()
            return next((name for name in archive.namelist() if name.lower() == wanted), None)
    return None


def _cells(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[Place, Element]]:
    row = -1
    with archive.open(member) as stream:
        for _, element in iterparse(stream):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    name = cell.get("r")
                    column = xl_cell_to_rowcol(name)[1] if name else column + 1
                    yield (row, column), cell
                element.clear()


def _of_ods(archive: zipfile.ZipFile, sheet: str) -> Oddities:
    found, row, inside = Oddities(), 0, False
    if not _holds(archive, "content.xml", rb"-spanned=|:formula="):
        return found
    with archive.open("content.xml") as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if element.tag == f"{_TABLE}table" and event == "start":
                inside = element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                if inside:
                    _add_ods_row(found, element, row)
                    row += _count(element, "rows-repeated")
                element.clear()
    return found


def _add_ods_row(found: Oddities, cells: Element, row: int) -> None:
    column = 0
    for cell in cells:
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height > 1 or width > 1:
            found.merged.append(((row, column), (row + height - 1, column + width - 1)))
        if cell.get(f"{_TABLE}formula") and not cell.get(_VALUE_TYPE) and not len(cell):
            found.uncalculated.append((row, column))
        column += _count(cell, "columns-repeated")


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _holds(archive: zipfile.ZipFile, member: str, pattern: bytes) -> bool:
    """Far quicker than parsing, which most sheets then do not need."""
    window = b""
    with archive.open(member) as stream:
        while block := stream.read(_BLOCK):
            if re.search(pattern, window := window[-20:] + block):
                return True
    return False
