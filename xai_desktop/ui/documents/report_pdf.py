"""A report as a PDF, with real text and vector charts."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QPicture, QTextDocument

from xai_desktop.engine.steps import Work
from xai_desktop.ui.charts.export import LegiblePainter
from xai_desktop.ui.charts.pdf_text import searchable
from xai_desktop.ui.documents.manuscript import (
    Element,
    Heading,
    Illustration,
    Inline,
    Manuscript,
    Paragraph,
    TableOfContents,
    TextTable,
)
from xai_desktop.ui.documents.markup import STYLE, markup
from xai_desktop.ui.documents.pages import paper_font, usual_paper
from xai_desktop.ui.theme import LIGHT

_MARGINS = QMarginsF(64, 60, 64, 68)  # in 96ths of an inch
_GAP, _SMALL_GAP, _LEAST_ROOM = 22, 5, 160
_INDENT = 4 * "\N{NO-BREAK SPACE}"
_LEAST_SHARE = 0.85  # of its size, to which a chart shrinks rather than turn the page
_WHOLE_ROWS, _FIRST_ROWS = 12, 4  # a table of so many is not split; a longer one begins with these


def paged_steps(manuscript: Manuscript) -> Work[Callable[[], bytes]]:
    paper = QPageSize(getattr(QPageSize.PageSizeId, usual_paper()))
    output = QBuffer()  # Qt does not report a full disk
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, dots = QPdfWriter(output), QPicture().logicalDpiX()  # what pyqtgraph records at
    writer.setResolution(dots)
    writer.setTitle(manuscript.title)
    writer.setCreator("XAI Desktop")
    writer.setPageSize(paper)
    writer.setPageMargins(QMarginsF())
    area = QRectF(paper.rectPixels(96)).marginsRemoved(_MARGINS)
    pages: dict[Heading, int] = {}
    if any(isinstance(each, TableOfContents) for each in manuscript):
        yield from _Flow(None, area, pages).steps(manuscript)
    with LegiblePainter(writer) as painter:
        painter.scale(dots / 96, dots / 96)
        yield from _Flow(_Press(writer, painter, manuscript.title), area, pages).steps(manuscript)
    content = searchable(bytes(output.data().data()))
    return lambda: content


class _Press(NamedTuple):
    writer: QPdfWriter
    painter: QPainter
    title: str


class _Flow:
    """Puts elements one below the other, and turns the page when one does not fit.

    Without a press, it only notes in `pages` where each heading falls.
    """

    def __init__(self, press: _Press | None, area: QRectF, pages: dict[Heading, int]) -> None:
        self._press, self._area, self._pages = press, area, pages
        self._page, self._top = 1, area.top()
        self._sign()

    @property
    def _room(self) -> float:
        return self._area.bottom() - self._top

    def steps(self, manuscript: Manuscript) -> Work[None]:
        for part in manuscript.parts:
            self._add(
                [self._listed(e) if isinstance(e, TableOfContents) else e for e in part.elements]
            )
            yield None

    def _listed(self, contents: TableOfContents) -> TextTable:
        rows = [
            [
                [Inline(each.text, "strong")] if each.level == 1 else f"{_INDENT}{each.text}",
                str(self._pages.get(each, 0)),
            ]
            for each in contents.headings
        ]
        return TextTable(rows, (92, 8), numeric=frozenset({1}))

    def _add(self, elements: Sequence[Element]) -> None:
        """Their words stay with the first chart or table, if a page can hold them all."""
        words = (
            at for at, each in enumerate(elements) if not isinstance(each, Heading | Paragraph)
        )
        least = [self._least(each) + _SMALL_GAP for each in elements[: next(words, 2) + 1]]
        self._make_room(sum(least) if sum(least) < self._area.height() else _LEAST_ROOM)
        for at, element in enumerate(elements):
            if at and isinstance(element, Heading) and element.level:
                self._top += 2 * _SMALL_GAP
            if isinstance(element, Illustration):
                self._add_chart(element)
            elif isinstance(element, TextTable):
                self._add_table(element)
            else:
                self._add_text(element)
            if isinstance(element, Heading):
                self._pages[element] = self._page
            self._top += _SMALL_GAP
        self._top += _GAP - _SMALL_GAP

    def _least(self, element: Element) -> float:
        """The height that it needs to begin on a page."""
        if isinstance(element, TextTable) and len(element.rows) > _WHOLE_ROWS:
            element = element._replace(rows=element.rows[:_FIRST_ROWS])
        text = self._document(element).size().height()
        if isinstance(element, TextTable) and text > self._area.height() - _LEAST_ROOM:
            return self._document(element._replace(rows=element.rows[:1])).size().height()
        if isinstance(element, Illustration):
            return text + _LEAST_SHARE * self._size(element).height() + 2 * _SMALL_GAP
        return text

    def _size(self, figure: Illustration) -> QSizeF:
        most = QSizeF(self._area.width(), self._area.height() - _LEAST_ROOM)
        return QSizeF(figure.chart.export_size()).scaled(most, Qt.AspectRatioMode.KeepAspectRatio)

    def _add_chart(self, figure: Illustration) -> None:
        self._make_room(self._least(figure))
        size, caption = self._size(figure), self._document(figure).size().height()
        size *= min(1.0, (self._room - caption - 2 * _SMALL_GAP - 1) / size.height())
        place = QRectF(self._area.left(), self._top + _SMALL_GAP, *size.toTuple())
        if self._press:
            figure.chart.paint_into(self._press.painter, place)
        self._top = place.bottom() + _SMALL_GAP
        self._add_text(figure)

    def _add_table(self, table: TextTable) -> None:
        """Each page gets as many rows as fit, under the same head."""

        def overflows(count: int) -> bool:
            some = table._replace(rows=table.rows[:count])
            return self._document(some).size().height() > self._room

        self._top += _SMALL_GAP * bool(table.caption)
        self._make_room(self._least(table))
        while True:
            counts = range(1, min(len(table.rows), 64) + 1)
            fit = max(bisect_left(counts, True, key=overflows), 1)
            self._add_text(table._replace(rows=table.rows[:fit]))
            if not (table := table._replace(rows=table.rows[fit:], caption="")).rows:
                return
            self._turn()

    def _add_text(self, element: Element) -> None:
        area, text = self._area, self._document(element)
        self._make_room(text.size().height())
        if text.size().height() > area.height():
            text.setPageSize(area.size())
        for page in range(text.pageCount()):
            if page:
                self._turn()
            if self._press:
                painter = self._press.painter
                painter.save()
                painter.translate(area.left(), self._top - page * area.height())
                text.drawContents(painter, QRectF(0, page * area.height(), *area.size().toTuple()))
                painter.restore()
        end = text.documentLayout().blockBoundingRect(text.lastBlock()).bottom()
        is_paged = text.pageCount() > 1
        self._top += (
            end - (text.pageCount() - 1) * area.height() if is_paged else text.size().height()
        )

    def _document(self, element: Element) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(paper_font(12))
        text.setDocumentMargin(0)
        text.setUseDesignMetrics(True)
        text.setDefaultStyleSheet(f"body {{ color: {LIGHT.text}; }} {STYLE}")
        text.setHtml(f"<body>{markup(element, for_qt=True)}</body>")
        text.setTextWidth(self._area.width())
        return text

    def _make_room(self, height: float) -> None:
        if self._top > self._area.top() + _GAP and height > self._room:
            self._turn()

    def _turn(self) -> None:
        if self._press:
            self._press.writer.newPage()
        self._page, self._top = self._page + 1, self._area.top()
        self._sign()

    def _sign(self) -> None:
        if not self._press:
            return
        painter, flags = self._press.painter, Qt.AlignmentFlag
        foot = QRectF(self._area.left(), self._area.bottom() + 20, self._area.width(), 20)
        painter.setFont(paper_font(10))
        painter.setPen(QColor(LIGHT.faint))
        painter.drawText(foot.adjusted(0, 0, -40, 0), flags.AlignLeft, self._press.title)
        painter.drawText(foot, flags.AlignRight, str(self._page))
