"""The largest table that is opened."""

from xai_desktop.errors import XaiError

MOST_ROWS = 5_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 100_000_000
MOST_BYTES = 2_000_000_000  # of the file, and of its content once unpacked
LONGEST_LINE = 5_000_000


def check_shape(rows: int, columns: int) -> None:
    sizes = (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    )
    for size, limit, unit in sizes:
        if size > limit:
            raise XaiError(f"The table has more than {limit:,} {unit}. Save a smaller part of it.")


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MOST_BYTES:
        raise XaiError(
            f"{what} is larger than {MOST_BYTES / 1e9:g} GB. Save a smaller part of the table."
        )
