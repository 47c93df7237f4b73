"""The lines of a scorecard in words. Cuts are in full, so the printed rule is the tested one."""

from itertools import pairwise

from xai_desktop.engine.data.columns import Column, OrderedColumn
from xai_desktop.engine.data.columns.dates import DAY
from xai_desktop.engine.validation.pieces import Edge
from xai_desktop.engine.validation.scorecard import Characteristic
from xai_desktop.messages import Phrase
from xai_desktop.workspace.exhibits.catalog.varied import cell_words
from xai_desktop.workspace.exhibits.display import Words


def unit_of(column: Column) -> float:
    """The cells in one unit of a straight line."""
    return 1.0 if column.numeric else DAY


def line_names(part: Characteristic) -> list[Words]:
    """Without the gap's."""
    column, term = part.column, part.term
    texts = [cell_words(column, value, exact=True) for value in term.cells]
    if term.form == "values":
        return [*texts]
    if term.form == "curve":
        return [Phrase("at {value}", value=text) for text in texts]
    if term.form == "line":
        daily = Phrase("for each day after {date}", date=texts[0])
        return [Phrase("for each unit") if column.numeric else daily]
    assert isinstance(column, OrderedColumn)
    first = Edge(term.cells[0] - column.grain, belongs_below=bool(column.grain))
    ends = (first, Edge(term.cells[1], belongs_below=True))
    low, high = (
        None if is_open else end for end, is_open in zip(ends, term.open_ends, strict=True)
    )
    if column.whole and term.edges and term.edges[0].cell == 0 == term.cells[0]:
        low = first  # a count, for which “≤ 0” would read oddly
    return [_range(column, *pair) for pair in pairwise([low, *term.edges, high])]


def _range(column: OrderedColumn, low: Edge | None, high: Edge | None) -> Words:
    if low is None and high is None:
        return Phrase("any value")
    if grain := column.grain:
        first = low and column.cut_text((low.cell // grain + 1) * grain)
        last = high and column.cut_text(high.cell)
        if first and last:
            return first if first == last else Phrase("{low} to {high}", low=first, high=last)
        return f"≥ {first}" if first else f"≤ {last}"
    if low and high and low.cell == high.cell:
        return column.cut_text(low.cell)
    above = low and f"{'>' if low.belongs_below else '≥'} {column.cut_text(low.cell)}"
    below = high and f"{'≤' if high.belongs_below else '<'} {column.cut_text(high.cell)}"
    if above and below:
        return Phrase("{above} and {below}", above=above, below=below)
    return above or below or ""
