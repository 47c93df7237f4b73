"""Tables as people save them: CSV and its relatives, workbooks and Parquet."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from xai_desktop.engine.results import Notice
from xai_desktop.engine.wording import quoted
from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits
from xai_desktop.files.tables.cells import Cells, Source, Texts, all_match, pc, shortened
from xai_desktop.files.tables.columns import Typist
from xai_desktop.files.tables.delimited import TextFile, not_a_table
from xai_desktop.files.tables.layout import Layout, find_layout
from xai_desktop.files.tables.options import (
    AmbiguousTableError,
    ColumnType,
    ImportedTable,
    ImportOptions,
)
from xai_desktop.files.tables.parquet import read_parquet
from xai_desktop.files.tables.trimming import trim_rows
from xai_desktop.files.tables.workbook import Sheet

__all__ = [
    "AmbiguousTableError",
    "ImportOptions",
    "ImportedTable",
    "file_format",
    "import_table",
    "read_table",
]

_FORMATS = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}
_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods", ".parquet")
_ROW_NUMBERS = "Unnamed: 0"


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    missing: Iterable[str] = (),
    types: Mapping[str, ColumnType] | None = None,
) -> pd.DataFrame:
    """The table in a CSV, TSV, XLSX, XLS, ODS or Parquet file. What is not given is detected.

    `header` is the line of the column names, counted from 1, or False if there are none.
    `decimal` and `dayfirst` settle values that can be read both ways, which otherwise raise
    `XaiError`. `missing` lists further words for a missing value. `types` maps column names to
    "number", "date", "boolean", "category" or "text", which keeps the cells as written.
    """
    options = ImportOptions(
        sheet=sheet,
        delimiter=delimiter,
        encoding=encoding,
        header=header,
        decimal=decimal,
        dayfirst=dayfirst,
        missing=(missing,) if isinstance(missing, str) else tuple(map(str, missing)),
        types=dict(types or {}),
    )
    return import_table(path, options).frame


def import_table(
    path: str | os.PathLike[str], options: ImportOptions | None = None, most_rows: int | None = None
) -> ImportedTable:
    """A table with all that was found out about it; for a preview, its first `most_rows`."""
    path, options = Path(path), options or ImportOptions()
    kind = file_format(path)
    try:
        if kind == "parquet":
            return _from_typed(read_parquet(path, most_rows), options, most_rows)
        if kind == "workbook":
            return _from_cells(Sheet(path, options), path, most_rows)
        if path.suffix.lower() in _BINARY_SUFFIXES and path.stat().st_size:
            raise not_a_table(path)
        return _from_cells(TextFile(path, options), path, most_rows)
    except XaiError:
        raise
    except MemoryError as error:
        raise XaiError(f"“{path.name}” does not fit in memory. Save a smaller part.") from error
    except BaseException as error:
        # Calamine reports some damage as a Rust panic, which is no Exception and has no import.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise not_a_table(path) from error


def file_format(path: Path) -> str:
    """One of "text", "workbook" and "parquet", by the file's content and not its name."""
    try:
        if path.exists() and not path.is_file():
            raise XaiError(f"“{path}” is not a file. Choose the file that holds the table.")
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return _FORMATS.get(file.read(4), "text")
    except OSError as error:
        raise XaiError(
            f"“{path}” could not be opened ({error.strerror}). Check its name and permissions."
        ) from error


def _from_cells(source: Source, path: Path, most_rows: int | None) -> ImportedTable:
    if not source.head:
        raise XaiError(f"“{path.name}” is empty. Save the table again, or choose another sheet.")
    layout = find_layout(source.head, source.options.header)
    cells = source.body(layout.first_line, len(layout.names), most_rows)
    complete = most_rows is None or len(cells.lines) <= most_rows
    notices = [*source.notices, *_layout_notices(layout), *trim_rows(cells, layout, complete)]
    if most_rows is not None:
        cells.keep(np.arange(len(cells.lines)) < most_rows)
    if not len(cells.lines):
        raise XaiError(f"“{path.name}” has column names but no rows. Save it again with its data.")

    options = replace(source.options, header=layout.header)
    names = _column_names(layout, cells)
    if _ROW_NUMBERS not in options.types and _starts_with_row_numbers(names, cells):
        del names[0]
        notices.append(Notice("index", "The first column, which numbers the rows, was left out."))
    _check_named(options, names.values())
    typist = Typist(options, cells.lines)
    for at, name in names.items():
        texts, cells.columns[at] = cells.columns[at], None  # freed as soon as it is converted
        typist.add(name, texts, cells.stored_numbers[at] if cells.stored_numbers else None)
        if len(texts) > 100_000:
            pa.default_memory_pool().release_unused()
    return ImportedTable(
        frame=typist.frame(),
        options=typist.options,
        types=typist.types,
        notices=(*notices, *typist.notices),
        sheets=source.sheets,
        complete=complete,
    )


def _from_typed(frame: pd.DataFrame, options: ImportOptions, most: int | None) -> ImportedTable:
    if frame.empty:
        raise XaiError("The table has no rows. Save it again with its data.")
    complete, frame = most is None or len(frame) <= most, frame.iloc[:most]
    _check_named(options, frame.columns)
    typist = Typist(options, np.arange(1, len(frame) + 1))
    for name in options.types:
        typist.add(name, pa.array(frame[name].astype("str").fillna("")).cast(pa.string()))
    for name, values in typist.frame().items():
        frame[name] = values
    kinds: dict[str, ColumnType] = {"b": "boolean", "M": "date", "O": "category"}
    types = {name: kinds.get(dtype.kind, "number") for name, dtype in frame.dtypes.items()}
    return ImportedTable(
        frame=frame,
        options=typist.options,
        types=types | typist.types,
        notices=tuple(typist.notices),
        complete=complete,
    )


def _layout_notices(layout: Layout) -> list[Notice]:
    notices = []
    if layout.skipped:
        line, cells = layout.skipped[0]
        others = f" and {len(layout.skipped) - 1} more" if len(layout.skipped) > 1 else ""
        start = shortened(" ".join(" ".join(cells).split()))
        notices.append(
            Notice("left-out", f"Above the data, line {line} ({start}){others} was left out.")
        )
    if not layout.header:
        notices.append(
            Notice("no-header", "No line was read as column names, so they are numbered.")
        )
    return notices


def _column_names(layout: Layout, cells: Cells) -> dict[int, str]:
    """Names by position, spelled as pandas would. Columns with no name and no value are dropped."""
    names: dict[int, str] = {}
    given, taken = set(layout.names), set()
    for at, name in enumerate(layout.names):
        if not name and _is_blank(cells.columns[at]):
            continue
        base = unique = name or (f"Unnamed: {at}" if layout.header else f"Column {len(names) + 1}")
        repeat = 0
        while unique in taken or (repeat and unique in given):
            repeat += 1
            unique = f"{base}.{repeat}"
        names[at] = unique
        taken.add(unique)
    return names


def _is_blank(texts: Texts) -> bool:
    return all_match(texts, r"\s*")


def _starts_with_row_numbers(names: dict[int, str], cells: Cells) -> bool:
    first = cells.columns[0]
    unnamed = names.get(0) == _ROW_NUMBERS and len(names) > 1
    return unnamed and all_match(first, r"0|[1-9]\d*") and len(pc.unique(first)) == len(first)


def _check_named(options: ImportOptions, names: Iterable[str]) -> None:
    names = list(names)
    if unknown := [name for name in options.types if name not in names]:
        raise XaiError(
            f"A type is given for {quoted(unknown)}, but the columns are {quoted(names, 20)}."
        )
