"""A report as a PDF, with real text and vector charts."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QPicture, QTextDocument

from xai_desktop.ui.charts.export import LegiblePainter
from xai_desktop.ui.documents.pages import paper_font
from xai_desktop.ui.documents.report_content import STYLE, Block
from xai_desktop.ui.theme import LIGHT

_MARGINS = QMarginsF(64, 60, 64, 68)  # in 96ths of an inch
_GAP, _LEAST_ROOM = 22, 160
_LEAST_SHARE = 0.85  # of its size, to which a chart shrinks rather than turn the page


def to_pdf(blocks: Sequence[Block], title: str) -> bytes:
    is_us = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    paper = QPageSize(QPageSize.PageSizeId.Letter if is_us else QPageSize.PageSizeId.A4)
    output = QBuffer()  # Qt does not report a full disk
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, dots = QPdfWriter(output), QPicture().logicalDpiX()  # what pyqtgraph records at
    writer.setResolution(dots)
    writer.setTitle(title)
    writer.setCreator("XAI Desktop")
    writer.setPageSize(paper)
    writer.setPageMargins(QMarginsF())
    area = QRectF(paper.rectPixels(96)).marginsRemoved(_MARGINS)
    with LegiblePainter(writer) as painter:
        painter.scale(dots / 96, dots / 96)
        flow = _Flow(writer, painter, area, title)
        for block in blocks:
            flow.add(block)
    return bytes(output.data().data())


class _Flow:
    """Puts blocks one below the other, and turns the page when one does not fit."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, area: QRectF, title: str) -> None:
        self._writer, self._painter, self._area, self._title = writer, painter, area, title
        self._page, self._top = 1, area.top()
        self._sign()

    def add(self, block: Block) -> None:
        area, text = self._area, self._document(block.html)
        size = QSizeF(block.chart.export_size()) if block.chart else QSizeF(0, 0)
        if block.chart:
            keep = Qt.AspectRatioMode.KeepAspectRatio
            size.scale(area.width(), area.height() - _LEAST_ROOM, keep)
            room = area.bottom() - self._top - text.size().height() - 1
            if _LEAST_SHARE * size.height() <= room < size.height():
                size.scale(area.width(), room, keep)
        needed = text.size().height() + size.height()
        if self._top > area.top() and self._top + needed > area.bottom():
            self._turn()
        if text.size().height() > area.height():
            text.setPageSize(area.size())
        for page in range(text.pageCount()):
            if page:
                self._turn()
            self._painter.save()
            self._painter.translate(area.left(), self._top - page * area.height())
            text.drawContents(
                self._painter, QRectF(0, page * area.height(), *area.size().toTuple())
            )
            self._painter.restore()
        self._top += text.size().height() - (text.pageCount() - 1) * area.height()
        if block.chart:
            if self._top + size.height() > area.bottom():
                self._turn()
            block.chart.paint_into(
                self._painter, QRectF(area.left(), self._top + 8, *size.toTuple())
            )
            self._top += size.height() + 8
        self._top += _GAP

    def _document(self, html: str) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(paper_font(12))
        text.setDocumentMargin(0)
        text.setUseDesignMetrics(True)
        text.setDefaultStyleSheet(f"body {{ color: {LIGHT.text}; }} {STYLE}")
        # Qt sizes headings by its own steps, whatever the style says.
        html = re.sub(r"<(h[12])>(.*?)</\1>", r'<p class="\1">\2</p>', html, flags=re.S)
        text.setHtml(f"<body>{html}</body>")
        text.setTextWidth(self._area.width())
        return text

    def _turn(self) -> None:
        self._writer.newPage()
        self._page, self._top = self._page + 1, self._area.top()
        self._sign()

    def _sign(self) -> None:
        painter, flags = self._painter, Qt.AlignmentFlag
        foot = QRectF(self._area.left(), self._area.bottom() + 20, self._area.width(), 20)
        painter.setFont(paper_font(10))
        painter.setPen(QColor(LIGHT.faint))
        painter.drawText(foot.adjusted(0, 0, -40, 0), flags.AlignLeft, self._title)
        painter.drawText(foot, flags.AlignRight, str(self._page))
