"""What R's write.table does unlike others: spaces, unannounced row names, and \\" for a quote."""

import re

from xai_desktop.files.tables.cells import TableLine
from xai_desktop.files.tables.records import well_quoted

_NUMBER = re.compile(r"-?(\d+\.?\d*(e[-+]\d+)?|Inf)|NA|NaN")


def is_spaced(text: str) -> bool:
    """Whether single spaces separate the cells. Without quotes, only columns of numbers show it."""
    if re.match(r'"[^"\n]*"(( "[^"\n]+")+\n|\n"[^"\n]+" ("[^\n]*"|\S+)\n)', text):
        return True
    names, *rows = [line.split(" ") for line in text[:100_000].split("\n", 100)[:-1]] or [[]]
    if len(names) < 2 or len(rows) < 3 or not all(re.fullmatch(r"[^\W\d][\w.]*", n) for n in names):
        return False
    if {len(row) for row in rows} not in ({len(names)}, {len(names) + 1}):
        return False
    first, *rest = zip(*rows, strict=True)
    counted = len(rest) == len(names) and first == tuple(map(str, range(1, len(rows) + 1)))
    return counted or sum(all(map(_NUMBER.fullmatch, column)) for column in rest) > 1


def has_row_names(text: str, head: list[TableLine], delimiter: str) -> bool:
    """Whether each row starts with a name of its own, which has no place in the header."""
    rows = [record.cells for record in head[1:]]
    if not (
        rows
        and {len(row) for row in rows} == {len(head[0].cells) + 1}
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
    ):
        return False
    lines = text.split("\n", head[-1].line)
    if re.fullmatch(r'"[^"]+"(."[^"]+")*', lines[head[0].line - 1]):
        return all(lines[record.line - 1].startswith('"') for record in head)
    # Without quotes, the first line may be a title, or a value may have been split at its comma.
    names = head[0].cells
    if len(names) < 2 or len(rows) < 3 or not all(re.fullmatch(r"[^\W\d][\w.]*", n) for n in names):
        return False
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=True)]
    return any(numeric[1:]) and not (delimiter == "," and _may_be_split(rows))


def _may_be_split(rows: list[list[str]]) -> bool:
    return any(
        all(
            row[at][:1] == " " or (row[at].isdigit() and row[at - 1][-1:].isdigit()) for row in rows
        )
        for at in range(1, len(rows[0]))
    )


def unescaped(text: str, delimiter: str) -> str:
    """With the quotes inside cells doubled, if backslashes are what marks them."""
    if '\\"' not in text or well_quoted(text, delimiter):
        return text
    doubled = text.replace('\\"', '""')
    return doubled if well_quoted(doubled, delimiter) else text
