"""A report as a Word document, in Word's own styles, so that it can be edited and restyled."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageWriter

from xai_desktop.engine.direction import isolate
from xai_desktop.engine.steps import Work
from xai_desktop.ui.charts.export import to_image
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Manuscript,
    Paragraph,
    Plates,
    TableOfContents,
    Text,
    TextTable,
    inlines,
    label_of,
)
from xai_desktop.ui.documents.pages import usual_paper

_DENSITY = 3  # some 340 dots to the inch
_TALLEST = 0.72  # of a page's height, for a chart
_WHOLE_ROWS = 12  # a table of so many is not split
_EMU_A_PIXEL = 9525


class _Drawn(NamedTuple):
    png: bytes
    width: int
    height: int
    description: str


def word_steps(manuscript: Manuscript) -> Work[Callable[[], bytes]]:
    drawn: dict[int, _Drawn] = {}
    for figure in (each for each in manuscript if isinstance(each, Illustration)):
        image = figure.chart.exported(partial(to_image, density=_DENSITY), alone=False)
        yield None
        output = QBuffer()
        output.open(QBuffer.OpenModeFlag.WriteOnly)
        QImageWriter(output, b"png").write(image)
        png = bytes(output.data().data())
        drawn[figure.number] = _Drawn(png, image.width(), image.height(), figure.description)
        yield None
    # Without the charts, which a worker must not hold.
    parts = [
        [
            each._replace(chart=None) if isinstance(each, Illustration) else each  # type: ignore[arg-type]
            for each in part.elements
        ]
        for part in manuscript.parts
    ]
    return partial(_document, manuscript.title, parts, drawn, usual_paper())


def _document(
    title: str, parts: Sequence[Sequence[Element]], drawn: Mapping[int, _Drawn], paper: str
) -> bytes:
    # python-docx is slow to import.
    from xai_desktop.ui.documents.word_styles import add_contents, blank_document, bookmark

    document = blank_document(title, paper)
    facts = document.core_properties
    facts.title, facts.author, facts.last_modified_by, facts.comments = title[:255], "", "", ""
    facts.created = facts.modified = datetime.now(UTC)
    listed: list[Heading] = []
    for elements in parts:
        # Words stay on the page of the chart or table that they are about.
        ends = (at for at, each in enumerate(elements) if not isinstance(each, Heading | Paragraph))
        leading = next(ends, 0)
        for at, element in enumerate(elements):
            if isinstance(element, Heading):
                heading = _write(document.add_heading(level=element.level), element.text)
                heading.paragraph_format.keep_with_next = True
                if element in listed:
                    bookmark(heading, element.anchor, listed.index(element))
            elif isinstance(element, TableOfContents):
                listed += element.headings
                lines = [
                    _write(document.add_paragraph(style=f"toc {each.level}"), each.text)
                    for each in listed
                ]
                add_contents(lines, [each.anchor for each in listed])
            elif isinstance(element, Paragraph):
                paragraph = _write(document.add_paragraph(style=_style(element)), element.text)
                paragraph.paragraph_format.keep_with_next = at < leading or None
            elif isinstance(element, TextTable):
                _add_table(document, element)
            elif isinstance(element, Plates):
                paragraph = document.add_paragraph()
                for each in element.plates:
                    plate = _Drawn(base64.b64decode(each.png), *each[1:])
                    _add_picture(paragraph, plate, each.width * _EMU_A_PIXEL)
                    paragraph.add_run(" ")
            else:
                (width, height), picture = _text_area(document), drawn[element.number]
                width = min(width, round(_TALLEST * height * picture.width / picture.height))
                _add_picture(document.add_paragraph(style="Figure"), picture, width)
                _add_caption(document, element)
    document.save(output := io.BytesIO())
    return output.getvalue()


def _style(paragraph: Paragraph) -> str:
    return "Normal" if paragraph.voice == "body" else paragraph.voice.capitalize()


def _text_area(document: Any) -> tuple[int, int]:
    page = document.sections[0]
    return (
        page.page_width - page.left_margin - page.right_margin,
        page.page_height - page.top_margin - page.bottom_margin,
    )


def _write(paragraph: Any, text: Text) -> Any:
    for piece in inlines(text):
        run = paragraph.add_run(isolate(piece.text))
        if piece.emphasis:  # by its id, since finding a style by its name is slow
            run.element.style = piece.emphasis.capitalize()
    return paragraph


def _add_picture(paragraph: Any, picture: _Drawn, width: int) -> None:
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=width)
    # python-docx has no words for these.
    shape._inline.docPr.set("descr", picture.description)
    shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))


def _add_caption(document: Any, element: Illustration | TextTable) -> Any:
    from xai_desktop.ui.documents.word_styles import add_field

    paragraph, label = document.add_paragraph(style="Caption"), label_of(element)
    paragraph.add_run(f"{label} ").bold = True
    sequence = "Figure" if isinstance(element, Illustration) else "Table"  # a name, never shown
    add_field(paragraph, f"SEQ {sequence}  \\* ARABIC", str(element.number)).bold = True
    paragraph.add_run(". ").bold = True
    return _write(paragraph, element.caption)


def _add_table(document: Any, table: TextTable) -> None:
    from xai_desktop.ui.documents.word_styles import TABLE, mark_row

    if table.caption:
        above = _add_caption(document, table).paragraph_format
        above.keep_with_next, above.space_before = True, 10 * _EMU_A_PIXEL
    lines = [table.head, *table.rows] if table.head else table.rows
    grid = document.add_table(len(lines), len(table.shares), TABLE)
    grid.autofit, room = False, _text_area(document)[0]
    widths = [round(room * share / sum(table.shares)) for share in table.shares]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for at, (row, texts) in enumerate(zip(grid.rows, lines, strict=True)):
        is_head = bool(table.head) and not at
        mark_row(row, is_head)
        holds_on = at < 2 or len(lines) <= _WHOLE_ROWS + 1 or at >= len(lines) - 2
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=False)):
            cell.width, paragraph = widths[place], _write(cell.paragraphs[0], text)
            paragraph._p.style = "TableHead" if is_head else "TableText"
            paragraph.paragraph_format.left_indent = (
                12 * _EMU_A_PIXEL * table.is_indented(place) or None
            )
            paragraph.alignment = 2 if place in table.numeric else None  # flush right
            paragraph.paragraph_format.keep_with_next = (holds_on and at < len(lines) - 1) or None
    document.add_paragraph(style="After Table")
