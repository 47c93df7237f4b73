"""The largest table that is opened."""

from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

MOST_ROWS = 5_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 100_000_000
MOST_BYTES = 2_000_000_000  # of the file, and of its content once unpacked
LONGEST_LINE = 5_000_000


def check_shape(rows: int, columns: int) -> None:
    sizes = (
        (columns, MOST_COLUMNS, Phrase("columns")),
        (rows, MOST_ROWS, Phrase("rows")),
        (rows * columns, MOST_CELLS, Phrase("cells")),
    )
    for size, limit, unit in sizes:
        if size > limit:
            raise XaiError(
                "The table has more than {limit:,} {unit}. Save a smaller part of it.",
                limit=limit,
                unit=unit,
            )


def check_bytes(size: int, unpacked: bool = False) -> None:
    if size > MOST_BYTES:
        raise XaiError(
            "Unpacked, the file is larger than {most:g} GB. Save a smaller part of the table."
            if unpacked
            else "The file is larger than {most:g} GB. Save a smaller part of the table.",
            most=MOST_BYTES / 1e9,
        )
