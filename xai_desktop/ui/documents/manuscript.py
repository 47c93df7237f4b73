"""What a report is made of, whatever its format. All of its text is plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple
from zlib import crc32

from xai_desktop.files.export import Worktable
from xai_desktop.messages import tr
from xai_desktop.ui.charts.chart import Chart

Emphasis = Literal["", "strong", "aside", "struck", "toward", "away", "good", "warn", "bad"]
Voice = Literal["kind", "body", "quiet", "answer", "why", "doubt", "finding", "notice", "term"]

_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Inline(NamedTuple):
    text: str
    emphasis: Emphasis = ""


Text = str | Sequence[Inline]


class Heading(NamedTuple):
    text: str
    level: int = 1  # 0 is the report's title

    @property
    def anchor(self) -> str:
        """What a link to it is called. The parts' numbers keep their headings apart."""
        return f"_Toc{crc32(legible(self.text).encode())}"


class TableOfContents(NamedTuple):
    headings: Sequence[Heading]


class Paragraph(NamedTuple):
    text: Text
    voice: Voice = "body"


class TextTable(NamedTuple):
    rows: Sequence[Sequence[Text]]
    shares: Sequence[float]  # of the width, for each column
    head: Sequence[str] = ()
    numeric: frozenset[int] = frozenset()  # the columns that are set flush right
    caption: str = ""
    number: int = 0

    def is_indented(self, column: int) -> bool:
        """Words that follow figures would touch them."""
        return column - 1 in self.numeric and column not in self.numeric


class Illustration(NamedTuple):
    chart: Chart
    caption: str
    number: int = 0

    @property
    def description(self) -> str:
        """For those who cannot see it."""
        head, *rows = self.chart.table() or [[]]
        lines = (", ".join(map(" ".join, zip(head, row, strict=False))) for row in rows[:12])
        return legible(f"{self.chart.accessibleName()}. {'; '.join(lines)}")


class Plate(NamedTuple):
    png: str  # in Base64
    width: int
    height: int
    description: str


class Plates(NamedTuple):
    plates: Sequence[Plate]


Element = Heading | TableOfContents | Paragraph | TextTable | Illustration | Plates


@dataclass(frozen=True)
class Segment:
    """Elements that begin on one page, and the numbers that a spreadsheet gets of them."""

    elements: Sequence[Element]
    sheets: Sequence[Worktable] = ()


class Manuscript:
    """It numbers its figures and tables."""

    def __init__(self, title: str, parts: Sequence[Segment]) -> None:
        self.title = legible(title)
        numbers = {Illustration: count(1), TextTable: count(1)}

        def numbered(element: Element) -> Element:
            if isinstance(element, Illustration | TextTable) and element.caption:
                return element._replace(
                    caption=_unbroken(element.caption), number=next(numbers[type(element)])
                )
            if isinstance(element, Paragraph) and element.voice == "finding":
                pieces = inlines(element.text)
                return element._replace(text=[e._replace(text=_unbroken(e.text)) for e in pieces])
            return element

        self.parts = [replace(part, elements=[*map(numbered, part.elements)]) for part in parts]

    def __iter__(self) -> Iterator[Element]:
        return (element for part in self.parts for element in part.elements)

    def close(self) -> None:
        for element in self:
            if isinstance(element, Illustration):
                element.chart.close()


def _unbroken(text: str) -> str:
    return text.replace(" %", "\N{NO-BREAK SPACE}%")


def inlines(text: Text) -> list[Inline]:
    pieces = [Inline(text)] if isinstance(text, str) else text
    return [piece._replace(text=legible(piece.text)) for piece in pieces if piece.text]


def bare(text: Text) -> str:
    return "".join(piece.text for piece in inlines(text))


def legible(text: str) -> str:
    """Without the characters that no document may hold."""
    return _UNWRITABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def run_in(heading: str, emphasis: Emphasis = "") -> Inline:
    """A heading on the line of its text."""
    return Inline(tr("{heading}. ", heading=heading), emphasis)


def label_of(element: Illustration | TextTable) -> str:
    is_figure = isinstance(element, Illustration)
    return (
        tr("Figure", context="in a caption") if is_figure else tr("Table", context="in a caption")
    )


def named_values(pairs: Sequence[tuple[str, Text]], share: int, across: int = 1) -> TextTable:
    """`share` is a name's part of the width, in %, and `across` the pairs in one line."""
    cells: list[Text] = [each for name, text in pairs for each in ([Inline(name, "aside")], text)]
    rows = [cells[at : at + 2 * across] for at in range(0, len(cells), 2 * across)]
    return TextTable(rows, (share, 100 - share) * across)
