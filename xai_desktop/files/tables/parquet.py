"""Parquet files, which carry their own column names and types."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from xai_desktop.files.tables import limits


def read_parquet(path: Path, most_rows: int | None) -> pd.DataFrame:
    with path.open("rb") as stream, pq.ParquetFile(stream) as file:
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.check_bytes(unpacked, "Unpacked, the file")
        if most_rows is None or about.num_rows <= most_rows:
            table = file.read()
        else:
            table = pa.Table.from_batches([next(file.iter_batches(most_rows + 1))])
    table.validate(full=True)
    for at, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type):
            # Through text, as Arrow's direct cast is not rounded to the nearest float.
            table = table.set_column(at, field.name, table[at].cast("string").cast("float64"))
    frame = table.to_pandas(date_as_object=False)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)
