"""Tables as people save them: CSV and its relatives, workbooks and Parquet."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.data.known_levels import known_by_name
from xai_desktop.engine.steps import finish
from xai_desktop.files.tables.levels import Levels
from xai_desktop.files.tables.options import (
    AmbiguousTableError,
    ColumnType,
    ImportedTable,
    ImportOptions,
)
from xai_desktop.files.tables.reading import file_format, import_steps

__all__ = [
    "AmbiguousTableError",
    "ImportOptions",
    "ImportedTable",
    "Levels",
    "file_format",
    "import_steps",
    "import_table",
    "read_table",
]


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
    model: Any = None,
) -> pd.DataFrame:
    r"""The table in a CSV, TSV, XLSX, XLS, ODS or Parquet file. What is not given is detected.

    Parameters
    ----------
    path : str or path
        Where the file is.
    sheet : str, optional
        The name of a workbook's sheet.
    delimiter, encoding : str, optional
        Those of a text file.
    header : int, optional
        The line of the column names, counted from 1, or False if there are none.
    decimal : {".", ","}, optional
        Settles numbers that can be read both ways.
    dayfirst : bool, optional
        Settles dates that can be read both ways.
    missing : iterable of str
        Further words for a missing value.
    types : dict, optional
        From column names to "number", "date", "boolean", "category" or "text", which keeps the
        cells as written.
    model : model, optional
        The categories that it knows are read as they are written, such as "?" or "$5".

    Returns
    -------
    DataFrame

    Raises
    ------
    XaiError
        If the file cannot be read, or can be read in two ways.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("flats.csv").write_text("rooms;area\n2;41,5\n3;70,25\n")
    >>> read_table("flats.csv")["area"].tolist()
    [41.5, 70.25]
    """
    options = ImportOptions(
        sheet=sheet,
        delimiter=delimiter,
        encoding=encoding,
        header=header,
        decimal=decimal,
        dayfirst=dayfirst,
        missing=tuple(map(str, missing if is_list_like(missing) else [missing])),
        types={} if types is None else types,
    )
    levels = None if model is None else known_by_name(as_model(model))
    return import_table(path, options, levels=levels).frame


def import_table(
    path: str | os.PathLike[str],
    options: ImportOptions | None = None,
    most_rows: int | None = None,
    *,
    levels: Levels | None = None,
) -> ImportedTable:
    """A table with all that was found out about it; for a preview, its first `most_rows`."""
    return finish(import_steps(path, options, most_rows, levels=levels))
