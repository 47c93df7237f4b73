"""From a file to a typed table, in steps that say how far they are."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.tables import limits
from xai_desktop.files.tables.cells import (
    Cells,
    CellSource,
    Reading,
    Texts,
    all_match,
    not_a_table,
    pc,
    shortened,
)
from xai_desktop.files.tables.columns import Typist, infinite_notices
from xai_desktop.files.tables.delimited import TextFile
from xai_desktop.files.tables.layout import TableLayout, find_layout
from xai_desktop.files.tables.levels import Levels, as_written, levels_by_name
from xai_desktop.files.tables.options import ColumnType, ImportedTable, ImportOptions
from xai_desktop.files.tables.parquet import read_parquet
from xai_desktop.files.tables.trimming import trim_rows
from xai_desktop.files.tables.workbook import Sheet
from xai_desktop.messages import Phrase

_FORMATS = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}
_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods", ".parquet")
_ROW_NUMBERS = "Unnamed: 0"


def import_steps(
    path: str | os.PathLike[str],
    options: ImportOptions | None = None,
    most_rows: int | None = None,
    *,
    levels: Levels | None = None,
) -> Reading[ImportedTable]:
    """`levels` are a model's, by column name. A cell that is one of them is read as just that."""
    path, options = given_path(path, "a table file"), options or ImportOptions()
    with reading(path):
        if file_format(path) == "parquet":
            return _from_typed(read_parquet(path, most_rows, flat=True), options, most_rows, levels)
        return (yield from _from_cells(cell_source(path, options), path.name, most_rows, levels))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise XaiError(
            "“{name}” does not fit in memory. Save a smaller part.", name=path.name
        ) from error
    except OSError as error:
        raise unreadable(path, error) from error


def cell_source(path: Path, options: ImportOptions) -> CellSource:
    if file_format(path) == "workbook":
        return Sheet(path, options)
    if path.suffix.lower() in _BINARY_SUFFIXES and path.stat().st_size:
        raise not_a_table(path)
    return TextFile(path, options)


def file_format(path: Path) -> str:
    """One of "text", "workbook" and "parquet", by the file's content and not its name."""
    try:
        if path.exists() and not path.is_file():
            raise XaiError(
                "“{path}” is not a file. Choose the file that holds the table.", path=path
            )
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return _FORMATS.get(file.read(4), "text")
    except OSError as error:
        raise unreadable(path, error) from error


def table_cells(
    source: CellSource, name: str, header: int | None, most_rows: int | None = None
) -> Reading[tuple[TableLayout, Cells, list[Notice], bool]]:
    """Without titles, totals and blank rows. The flag says whether these are all the rows."""
    if not source.head:
        raise XaiError(
            "“{name}” is empty. Save the table again, or choose another sheet.", name=name
        )
    layout = find_layout(source.head, header)
    body = source.body(layout.first_line, len(layout.names), most_rows)
    cells = yield from _scaled(body, source.share)
    complete = most_rows is None or len(cells.lines) <= most_rows
    notices = [*source.notices, *_layout_notices(layout), *trim_rows(cells, layout, complete)]
    if most_rows is not None:
        cells.keep(np.arange(len(cells.lines)) < most_rows)
    if not len(cells.lines):
        raise XaiError(
            "“{name}” has column names but no rows. Save it again with its data.", name=name
        )
    return layout, cells, notices, complete


def _from_cells(
    source: CellSource, title: str, most_rows: int | None, levels: Levels | None
) -> Reading[ImportedTable]:
    found = table_cells(source, title, source.options.header, most_rows)
    layout, cells, notices, complete = yield from found
    options = replace(source.options, header=layout.header)
    names = _column_names(layout, cells)
    if _ROW_NUMBERS not in options.types and _starts_with_row_numbers(names, cells):
        del names[0]
        notices.append(Notice("index", "The first column, which numbers the rows, was left out."))
    _check_named(options, names.values())
    typist, known = Typist(options, cells.lines), levels_by_name(levels, names.values())
    for done, (at, name) in enumerate(names.items()):
        yield source.share + (1 - source.share) * done / len(names)
        texts, cells.columns[at] = cells.columns[at], None  # freed as soon as it is converted
        stored = cells.stored_numbers[at] if cells.stored_numbers else None
        typist.add(name, texts, stored, known.get(name))
        if len(texts) > 100_000:
            pa.default_memory_pool().release_unused()
    frame = typist.frame()
    return ImportedTable(
        frame=frame,
        options=typist.options,
        types=typist.types,
        notices=(*notices, *typist.notices, *infinite_notices(frame, cells.lines)),
        units=typist.units,
        sheets=source.sheets,
        complete=complete,
    )


def _scaled(part: Reading[Cells], share: float) -> Reading[Cells]:
    try:
        while True:
            yield share * next(part)
    except StopIteration as end:
        return end.value


def _from_typed(
    frame: pd.DataFrame, options: ImportOptions, most: int | None, levels: Levels | None
) -> ImportedTable:
    if frame.empty:
        raise XaiError("The table has no rows. Save it again with its data.")
    complete, frame = most is None or len(frame) <= most, frame.iloc[:most]
    _check_named(options, frame.columns)
    typist = Typist(options, lines := np.arange(1, len(frame) + 1))
    for name in options.types:
        typist.add(name, pa.array(frame[name].astype("str").fillna("")).cast(pa.string()))
    for name in frame.columns if options.missing else ():
        frame[name] = _without(frame[name], options.missing)
    for name, values in typist.frame().items():
        frame[name] = values
    for name, known in levels_by_name(levels, frame.columns).items():
        if pd.api.types.infer_dtype(frame[name]) == "string":
            frame[name] = as_written(name, frame[name].array, known)
    kinds: dict[str, ColumnType] = {"b": "boolean", "M": "date", "O": "category"}
    types = {name: kinds.get(dtype.kind, "number") for name, dtype in frame.dtypes.items()}
    return ImportedTable(
        frame=frame,
        options=typist.options,
        types=types | typist.types,
        notices=(*typist.notices, *infinite_notices(frame, lines)),
        complete=complete,
    )


def _without(values: pd.Series, words: tuple[str, ...]) -> pd.Series:
    """Typed values, missing where they are what one of the words says."""
    numeric = values.dtype.kind in "iuf"
    marked = values.isin(pd.to_numeric(words, errors="coerce") if numeric else words)
    return values.mask(marked) if marked.any() else values


def _layout_notices(layout: TableLayout) -> list[Notice]:
    notices = []
    if layout.skipped:
        line, cells = layout.skipped[0]
        others = (
            Phrase(" and {count} more", count=len(layout.skipped) - 1) if layout.skipped[1:] else ""
        )
        start = shortened(" ".join(" ".join(cells).split()))
        notices.append(
            Notice(
                "left-out",
                "Above the data, line {line} ({start}){others} was left out.",
                line=line,
                start=start,
                others=others,
            )
        )
    if not layout.header:
        notices.append(
            Notice("no-header", "No line was read as column names, so they are numbered.")
        )
    return notices


def _column_names(layout: TableLayout, cells: Cells) -> dict[int, str]:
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
            "A type is given for {unknown:quoted}, but the columns are {names:quoted,20}.",
            unknown=unknown,
            names=names,
        )
