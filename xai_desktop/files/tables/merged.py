"""A merged cell stores its value once, and a spreadsheet shows it for all that it covers."""

from collections.abc import Iterator

from xai_desktop.files.tables.sheet_xml import Range

Rows = Iterator[tuple[int, list[object]]]  # each with its line, counted from 1


def spread(rows: Rows, ranges: list[Range], across: bool, filled: set[Range]) -> Rows:
    """The rows with each range filled downward, and sideways if `across`. Adds to `filled`."""
    waiting = sorted(ranges, reverse=True)
    covering: list[tuple[Range, object]] = []
    for line, row in rows:
        covering = [(span, value) for span, value in covering if span[1][0] >= line - 1]
        while waiting and waiting[-1][0][0] < line:
            (top, left), _ = span = waiting.pop()
            if 0 <= left < len(row):
                covering.append((span, row[left] if top == line - 1 else ""))
        # A text that is alone in its row is a heading or a footnote, and no value of each column.
        from_above = sum(span[0][0] < line - 1 for span, _ in covering)
        sideways = across and from_above + sum(cell != "" for cell in row) > 1
        for span, value in covering:
            (top, left), (_, right) = span
            end = min(right + 1, len(row)) if sideways else left + 1
            row[left:end] = [value] * (end - left)
            if value != "" and (top < line - 1 or end > left + 1):
                filled.add(span)
        yield line, row


def under_group_names(ranges: list[Range]) -> list[Range]:
    """In a header of two rows, the name of a column that is in no group spans both."""
    grouped = {top for (top, left), (bottom, right) in ranges if right > left and top == bottom}
    return [span for span in ranges if span[0][0] in grouped and span[1][0] > span[0][0]]
