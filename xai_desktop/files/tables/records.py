"""Splitting text into cells when its quotes cannot be trusted."""

import re
from collections.abc import Iterator

import pyarrow as pa

from xai_desktop.files.tables.cells import TableLine, matching


def well_quoted(text: str, delimiter: str) -> bool:
    """Whether each cell that opens with a quote also ends with it, as CSV writers have it."""
    if '"' not in text:
        return True
    mark = _escaped(delimiter)
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" \n{mark}][^\n{mark}]*)?)'
    return bool(matching(pa.array([text]), rf"{cell}(?:[\n{mark}]{cell})*")[0])


def split_records(
    text: str, delimiter: str, first_line: int, width: int = 0
) -> Iterator[TableLine]:
    """The records of `text`. A quote that does not enclose a whole cell is an ordinary character.

    In a file with such quotes, two of them may enclose several lines by chance. If each of those
    lines has `width` cells by itself, they stay apart.
    """
    mark = _escaped(delimiter)
    spaces = "" if delimiter == " " else " *+"
    cell = re.compile(rf'{spaces}"((?:[^"]++|"")*+)"{spaces}(?=[\n{mark}]|\Z)|([^\n{mark}]*)')
    doubtful = width > 0 and not well_quoted(text, delimiter)
    line, start = first_line, 0
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        whole = text[start:end]
        if '"' in whole:
            cells, stop = _cells(cell, text, start, len(text))
            spanned = text[start:stop].split("\n")
            if doubtful and all(len(_cells(cell, one, 0, len(one))[0]) == width for one in spanned):
                cells, stop = _cells(cell, text, start, end)
        else:
            cells, stop = whole.split(delimiter or "\n"), end
        yield TableLine(line, cells)
        line += 1 + text.count("\n", end, stop)
        start = stop + 1


def _cells(cell: re.Pattern[str], text: str, start: int, limit: int) -> tuple[list[str], int]:
    """One record's cells, and where it ends."""
    cells = []
    while found := cell.match(text, start, limit):
        quoted, bare = found.groups()
        cells.append(bare if quoted is None else quoted.replace('""', '"'))
        start = found.end() + 1
        if start > limit or text[start - 1] == "\n":
            break
    return cells, start - 1


def _escaped(delimiter: str) -> str:
    return rf"\x{ord(delimiter):02x}" if delimiter else ""
