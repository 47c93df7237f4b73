"""An exhibit as a part of a report, and as a sheet."""

from collections.abc import Iterator, Sequence

from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.results import doubt_in
from xai_desktop.files.export import Percentage, Worktable
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.spacing import columns_of
from xai_desktop.ui.charts.exhibits.chart import ExhibitChart
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Inline,
    Segment,
    Text,
    TextTable,
    run_in,
)
from xai_desktop.ui.documents.report_content import finding, notices, warned
from xai_desktop.ui.theme import LIGHT
from xai_desktop.workspace.exhibits.display import (
    BarPlot,
    Bridge,
    DataTable,
    Display,
    IntervalPlot,
    Notation,
    TableRow,
    Tiles,
    Value,
)
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.notation import figure_and_range, notations

_MOST_LINES, _MOST_UNABRIDGED = 30, 400  # on paper
_FEW_POINTS = 12  # of a curve, so that a table of them is read
_WIDEST_TITLE, _WIDEST_TEXT, _WIDEST_LINE = 20, 44, 110  # characters
_EARLY = Phrase("This was stopped early, so it is a first answer, from fewer rows.")


def exhibit_segment(heading: Heading, exhibit: Exhibit, display: Display, done: bool) -> Segment:
    warnings = [*(each.text for each in display.notices), *([] if done else [_EARLY.text])]
    elements: list[Element] = [
        heading,
        *(finding(each.gravity, str(each.text)) for each in display.conclusions),
        *notices(warnings),
    ]
    name = str(exhibit.method or exhibit.title)
    name = name[0].upper() + name[1:]
    caption = f"{run_in(name).text}{display.note}"
    is_drawn = display.drawing is not None and not isinstance(display.drawing, Tiles)
    if is_drawn:
        elements.append(Illustration(ExhibitChart(exhibit, display, LIGHT), caption))
        caption = tr("{name}, in figures.", name=name)
    if display.table.lines and (not is_drawn or _adds_to_drawing(display)):
        elements.append(
            _text_table(
                display.table, caption, _MOST_UNABRIDGED if exhibit.unabridged else _MOST_LINES
            )
        )
    elif not is_drawn:
        elements.append(finding("muted", "", Inline(str(display.note), "aside")))
    rows = warned(_sheet(display.table), str(doubt_in(display.notices) or ""))
    return Segment(
        elements, [Worktable(heading.text, rows, " ".join([str(display.note), *warnings]))]
    )


def _adds_to_drawing(display: Display) -> bool:
    if isinstance(display.drawing, IntervalPlot | Bridge):
        return False  # they name their lines, with their figures
    return (
        len(display.table.lines) <= (2 if isinstance(display.drawing, BarPlot) else 1) * _FEW_POINTS
    )


def _text_table(table: DataTable, caption: str, most: int) -> TextTable:
    lines, head = table.lines[:most], [str(header.title) for header in table.headers]
    if rest := len(table.lines) - len(lines):
        more = Phrase(
            (
                "{count:,} more line is in the spreadsheet.",
                "{count:,} more lines are in the spreadsheet.",
            ),
            count=rest,
        )
        caption = joined(caption, more).text
    pairs = [list(map(figure_and_range, line.values, notations(table, line))) for line in lines]
    columns = list(zip(*pairs, strict=True))
    numeric = frozenset(
        at for at in range(len(head)) if any(_is_number(line.values[at]) for line in lines)
    )

    def shares(stacked: bool, whole_titles: bool) -> list[float]:
        """In characters. An interval stands beside its figure or, if room is short, below it."""
        combined = max if stacked else sum
        titles = (columns_of(title) if whole_titles else _folded(title) for title in head)
        cells = (max(combined(map(columns_of, pair)) + 2 for pair in column) for column in columns)
        return [2 + min(_WIDEST_TEXT, max(each)) for each in zip(titles, cells, strict=True)]

    stacked = sum(shares(False, False)) > _WIDEST_LINE
    roomy = shares(stacked, True)
    rows = [list(_cells(*each, stacked)) for each in zip(lines, pairs, strict=True)]
    widths = roomy if sum(roomy) <= _WIDEST_LINE else shares(stacked, False)
    return TextTable(rows, widths, head, numeric, caption)


def _folded(title: str) -> int:
    """Its width on two lines, or more if it is long."""
    return max(min(columns_of(title) // 2, _WIDEST_TITLE), *map(len, title.split() or [""]))


def _is_number(value: Value) -> bool:
    return value is not None and not isinstance(value, str | Message)


def _cells(line: TableRow, pairs: Sequence[tuple[str, str]], stacked: bool) -> Iterator[Text]:
    for at, (figure, interval) in enumerate(pairs):
        is_marked = line.gravity != "muted" and (at == 0 or interval)
        shown = Inline(figure, line.gravity if line.gravity and is_marked else "")  # type: ignore[arg-type]
        gap = "\n" if stacked else " "
        yield [shown, Inline(f"{gap}({interval})" * bool(interval), "aside")]


def _sheet(table: DataTable) -> list[list[object]]:
    """Unrounded, and with the ends of intervals in columns of their own."""
    ranged = [
        any(isinstance(line.values[at], Estimate) for line in table.lines)
        for at in range(len(table.headers))
    ]
    head: list[object] = []
    for header, has_ends in zip(table.headers, ranged, strict=True):
        head.append(str(header.title))
        if has_ends:
            head.append(tr("{title}, 95 % low", title=header.title))
            head.append(tr("{title}, 95 % high", title=header.title))
    rows = [head]
    for line in table.lines:
        rows.append(row := [])
        for value, notation, has_ends in zip(
            line.values, notations(table, line), ranged, strict=True
        ):
            parts = value[:3] if isinstance(value, Estimate) else (value, None, None)
            row += [_stored(each, notation) for each in parts[: 1 + 2 * has_ends]]
    return rows


def _stored(value: object, notation: Notation) -> object:
    if value is None or isinstance(value, str | Message):
        return value and str(value)
    return Percentage(value) if notation in ("percent", "points") else value  # type: ignore[arg-type]
