"""A table that a report's pages show in part, and its spreadsheet in full."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from xai_desktop.files.export import Percentage, Worktable
from xai_desktop.lending.audit.merging import Filed
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Inline,
    Paragraph,
    Segment,
    Text,
    TextTable,
    legible,
)
from xai_desktop.wording import day, percent, series, whole

MOST_ROWS = 200  # of one table, on pages
_MOST_LETTERS = 600  # of one cell, on pages

Figure = str | int | Percentage | Inline | None


class AuditTable(NamedTuple):
    title: str
    columns: dict[Phrase, int]  # each with its share of the width
    rows: Sequence[Sequence[Figure]]
    note: str = ""  # what is counted
    nothing: Phrase = Phrase("None in this period.")

    def segment(self, level: int = 1) -> Segment:
        elements: list[Element] = [Heading(self.title, level)]
        if not self.rows:
            return Segment([*elements, Paragraph(self.nothing.text, "quiet")], [self.worktable()])
        elements += [Paragraph(self.note, "quiet")] * bool(self.note)
        elements.append(self._text_table())
        if self.rows[MOST_ROWS:]:
            rest = tr(
                "These are the first {shown} of {total:,}. The .xlsx has them all.",
                shown=MOST_ROWS,
                total=len(self.rows),
            )
            elements.append(Paragraph(rest, "notice"))
        return Segment(elements, [self.worktable()])

    def _text_table(self) -> TextTable:
        """Without its empty columns."""
        columns = zip(self.columns.items(), zip(*self.rows[:MOST_ROWS], strict=True), strict=True)
        kept = [(*column, values) for column, values in columns if set(values) != {""}]
        head, shares, values = zip(*kept, strict=True)
        numeric = frozenset(at for at, its in enumerate(values) if isinstance(its[0], int | float))
        rows = [[*map(_shown, row)] for row in zip(*values, strict=True)]
        return TextTable(rows, shares, [*map(str, head)], numeric)

    def worktable(self) -> Worktable:
        rows = ([_stored(each) for each in row] for row in self.rows)
        note = self.note if self.rows else self.nothing.text
        return Worktable(self.title, [[*map(str, self.columns)], *rows], note)


def share(part: int, total: int) -> Percentage:
    return Percentage(part / total if total else 0.0)


def reference(filed: Filed) -> Figure:
    return Inline(tr("erased"), "aside") if filed.entry.erased else filed.entry.reference


def deadline(filed: Filed) -> str:
    return filed.entry.deadline and day(filed.entry.deadline)


def spans(entries: Iterable[Filed]) -> str:
    """Such as "A1–A40, A45"."""
    ordered = sorted(entries, key=lambda each: (each.register.letter, each.entry.number))
    runs = groupby(enumerate(ordered), lambda it: (it[1].register, it[1].entry.number - it[0]))
    labels = ([each.label for _, each in run] for _, run in runs)
    return series(f"{each[0]}–{each[-1]}" if each[1:] else each[0] for each in labels)


def _shown(value: Figure) -> Text:
    if isinstance(value, Percentage):
        return percent(value)
    if isinstance(value, Inline):
        return [value]
    text = whole(value) if isinstance(value, int) else value or ""
    if text[_MOST_LETTERS:]:
        return [Inline(text[:_MOST_LETTERS]), Inline(tr("… (in full in the .xlsx)"), "aside")]
    return text


def _stored(value: Figure) -> object:
    value = value.text if isinstance(value, Inline) else value
    return legible(value) if isinstance(value, str) else value
