"""Parquet files, which carry their own column names and types."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from xai_desktop.errors import XaiError
from xai_desktop.files.tables import limits
from xai_desktop.files.tables.cells import damage_in


def read_parquet(path: Path, most_rows: int | None, *, flat: bool = False) -> pd.DataFrame:
    """`flat` turns lists and records, which can be neither compared nor counted, into text."""
    with damage_in(path):
        table = _table(path, most_rows)
        table = _flattened(table) if flat else table
    if len(set(table.column_names)) < table.num_columns:
        raise XaiError(
            "Two columns of “{name}” have one name. Rename one, and save it again.", name=path.name
        )
    with damage_in(path):
        frame = table.to_pandas(date_as_object=False)
        named = [name for name in frame.index.names if name is not None and name not in frame]
        return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def _flattened(table: pa.Table) -> pa.Table:
    for at, field in enumerate(table.schema):
        if pa.types.is_nested(field.type):
            texts = [
                None if cell is None else json.dumps(cell, ensure_ascii=False, default=str)
                for cell in table[at].to_pylist()
            ]
            table = table.set_column(at, field.name, pa.array(texts, pa.string()))
    return table


def _table(path: Path, most_rows: int | None) -> pa.Table:
    # In nanoseconds, the default, Spark's and Hive's dates wrap around outside 1677 to 2262.
    with (
        path.open("rb") as stream,
        pq.ParquetFile(stream, coerce_int96_timestamp_unit="us") as file,
    ):
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.check_bytes(unpacked, unpacked=True)
        if most_rows is None or about.num_rows <= most_rows:
            table = file.read()
        else:
            table = pa.Table.from_batches([next(file.iter_batches(most_rows + 1))])
    table.validate(full=True)
    described = (table.schema.pandas_metadata or {}).get("columns", ())
    zones = {
        one.get("field_name"): (one.get("metadata") or {}).get("timezone") for one in described
    }
    for at, field in enumerate(table.schema):
        if field.type == pa.timestamp("us") and zones.get(field.name):
            # Arrow would put the zone back by way of nanoseconds.
            zoned = table[at].cast(pa.timestamp("us", zones[field.name]))
            table = table.set_column(at, field.name, zoned)
        if pa.types.is_decimal(field.type):
            # Through text, as Arrow's direct cast is not rounded to the nearest float.
            table = table.set_column(at, field.name, table[at].cast("string").cast("float64"))
    return table
