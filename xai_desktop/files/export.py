"""Writing a table piece by piece, so that its size is not bounded by memory."""

import io
import math
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.messages import Phrase, tr

HEAT_MAP_SUFFIXES = (".png", ".jpg", ".jpeg")
XLSX_ROWS = 1_048_575  # below the header
_XLSX_COLUMNS = 16_384
_XLSX_CHARACTERS = 32_767
_FORMULA = r"\s*[=+\-@]"
_HARMLESS = r"[+\-]?[\d.,]*"


class Percentage(float):
    """A share, which a spreadsheet shows in per cent."""


class Worktable(NamedTuple):
    """One sheet of a workbook."""

    title: str
    rows: Sequence[Sequence[object]]  # a header, then values
    note: str = ""


def workbook(sheets: Sequence[Worktable]) -> bytes:
    """As XLSX. The first sheet lists the others, with their whole titles and their notes."""
    names = [_sheet_name(tr("Contents"), [])]
    for each in sheets:
        names.append(_sheet_name(each.title, names))
    listed = [(name, each.title, each.note) for name, each in zip(names[1:], sheets, strict=True)]
    contents = Worktable("", [(tr("Sheet"), tr("Title"), tr("What it rests on")), *listed])
    with xlsxwriter.Workbook(output := io.BytesIO(), {"in_memory": True}) as book:
        bold, share = book.add_format({"bold": True}), book.add_format({"num_format": "0.0%"})
        for name, table in zip(names, [contents, *sheets], strict=True):
            if len(table.rows) > XLSX_ROWS + 1:
                raise _too_big_for_excel("{most:,} rows", most=XLSX_ROWS)
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for row, values in enumerate(table.rows):
                for column, value in enumerate(values):
                    if isinstance(value, Percentage) and math.isfinite(value):
                        sheet.write_number(row, column, value, share)
                    else:
                        _write_cell(sheet, row, column, _cut(value))
            sheet.autofit(520)
    return output.getvalue()


def _sheet_name(title: str, taken: Sequence[str]) -> str:
    """Excel allows 31 characters, but not these, and no two that differ only in case."""
    name = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "", title).split()) or tr("Sheet")
    used = {each.lower() for each in taken}
    numbered = (f"{name:.25} ({at})" for at in count(2))
    return next(each for each in chain([f"{name:.31}"], numbered) if each.lower() not in used)


def _cut(value: object) -> object:
    is_long = isinstance(value, str) and len(value) > _XLSX_CHARACTERS
    return str(value)[: _XLSX_CHARACTERS - 1] + "…" if is_long else value


def write_table(chunks: Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Writes chunks with the same columns, without their index, as CSV, XLSX or Parquet."""
    check_export(path)
    with replacing(path) as draft:
        rest = iter(chunks)
        first = next(rest, pd.DataFrame())
        _WRITERS[Path(path).suffix.lower()](chain([first], rest), draft)


def clipboard_text(rows: Sequence[Sequence[str]]) -> str:
    """Cells between tabs, as a spreadsheet pastes them."""
    cells = pd.DataFrame(rows, dtype="str").replace(r"^−(?=\d)", "-", regex=True)
    return cells.apply(_defused).to_csv(sep="\t", header=False, index=False, lineterminator="\n")


def check_export(path: str | os.PathLike[str], rows: int = 0) -> None:
    """Refuses, before any long work, a file type that is unknown or cannot hold `rows`."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise XaiError(
            "A table cannot be saved as “{name}”. End its name in {endings:listing,6,or}.",
            name=Path(path).name,
            endings=_WRITERS,
        )
    if suffix == ".xlsx" and rows > XLSX_ROWS:
        raise _too_big_for_excel("{most:,} rows", most=XLSX_ROWS)


def _too_big_for_excel(template: str, /, most: int) -> XaiError:
    return XaiError(
        "An Excel sheet holds at most {limit}. Save as .csv or .parquet instead.",
        limit=Phrase(template, most=most),
    )


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for at, chunk in enumerate(chunks):
            names = list(_defused(pd.Series(chunk.columns, dtype="str")))
            safe = pd.DataFrame(
                {n: _defused(values) for n, (_, values) in enumerate(chunk.items())}
            )
            safe.to_csv(file, header=at == 0 and names, index=False, lineterminator="\r\n")


def _defused(values: pd.Series) -> pd.Series:
    """An apostrophe goes before any text that a spreadsheet would run."""
    if values.dtype.kind != "O":
        return values
    texts = values.astype("str")
    return texts.mask(texts.str.match(_FORMULA) & ~texts.str.fullmatch(_HARMLESS), "'" + texts)


def _write_xlsx(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        dates = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
        book = xlsxwriter.Workbook(path, settings | dates)
        sheet = book.add_worksheet()
        try:
            _fill_sheet(sheet, chunks, book.add_format({"bold": True}))
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            sheet.row_data_fh.close()


def _fill_sheet(sheet: Worksheet, chunks: Iterator[pd.DataFrame], bold: Format) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    written = 0
    for at, chunk in enumerate(chunks):
        if written + len(chunk) > XLSX_ROWS:
            raise _too_big_for_excel("{most:,} rows", most=XLSX_ROWS)
        if chunk.shape[1] > _XLSX_COLUMNS:
            raise _too_big_for_excel("{most:,} columns", most=_XLSX_COLUMNS)
        for column, name in enumerate(chunk.columns if at == 0 else ()):
            sheet.set_column(column, column, min(max(len(str(name)) + 3, 19), 40))
            _write_text(sheet, 0, column, str(name))
        for row, values in enumerate(chunk.itertuples(index=False, name=None), written + 1):
            for column, value in enumerate(values):
                _write_cell(sheet, row, column, value)
        written += len(chunk)


def _write_cell(sheet: Worksheet, row: int, column: int, value: object) -> None:
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, bool(value))
    elif isinstance(value, float | np.floating) and math.isfinite(value):
        sheet.write_number(row, column, float(value))
    elif isinstance(value, int | np.integer) and abs(int(value)) < 10**15:  # Excel keeps 15 digits
        sheet.write_number(row, column, int(value))
    elif pd.isna(value) is True:
        return
    elif isinstance(value, datetime) and value.year >= 1900:
        sheet.write_datetime(row, column, value)
    else:
        _write_text(sheet, row, column, str(value))


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    if len(text) > _XLSX_CHARACTERS:
        raise _too_big_for_excel("{most:,} characters in a cell", most=_XLSX_CHARACTERS)
    if text.startswith("<r>"):  # xlsxwriter would pass it through as rich-text markup
        sheet.write_rich_string(row, column, "<", "r", text[2:])
    else:
        sheet.write_string(row, column, text)


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    first = _as_arrow(next(chunks))
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            try:
                writer.write_table(_as_arrow(chunk).cast(first.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise XaiError(
                    "Parquet needs one type of value in each column ({error}). Save as .csv.",
                    error=error,
                ) from error


def _as_arrow(chunk: pd.DataFrame) -> pa.Table:
    arrays = []
    for _, values in chunk.items():
        loose = values.dtype.kind == "O" and pd.api.types.infer_dtype(values) != "boolean"
        arrays.append(pa.array(values.astype("str") if loose else values, from_pandas=True))
    return pa.table(arrays, names=[str(name) for name in chunk.columns])


_WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
