"""A report as a PDF with vector charts, or as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Sequence
from contextlib import ExitStack
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QPicture, QTextDocument
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.files.saved import SavedWork
from xai_desktop.paths import resource
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.export import LegiblePainter
from xai_desktop.ui.charts.render import offscreen_app
from xai_desktop.ui.documents.pages import paper_font
from xai_desktop.ui.documents.report_content import Block, case_blocks, overview_blocks
from xai_desktop.ui.theme import LIGHT
from xai_desktop.ui.widgets.save_dialog import ask_for_path

if TYPE_CHECKING:
    from xai_desktop.ui.overview.view import OverviewView

_FILTERS = {"PDF (*.pdf)": ".pdf", "Web page (*.html)": ".html"}
_MARGINS = QMarginsF(64, 60, 64, 68)  # in 96ths of an inch
_GAP, _LEAST_ROOM = 22, 160
_LEAST_SHARE = 0.85  # of its size, to which a chart shrinks rather than turn the page
_STYLE = f"""
p {{ margin-top: 3px; margin-bottom: 0; }}
b {{ font-weight: 600; }}
hr {{ background-color: {LIGHT.border_strong}; }}
table {{ margin-top: 6px; border-collapse: collapse; }}
td {{ border-bottom: 1px solid {LIGHT.border}; vertical-align: top; }}
.h1 {{ font-size: 26px; font-weight: 600; margin-top: 0; }}
.h2 {{ font-size: 15px; font-weight: 600; margin-top: 0; }}
.kind {{ font-size: 11px; font-weight: 600; letter-spacing: 1px; color: {LIGHT.accent_text}; }}
.quiet {{ color: {LIGHT.muted}; }}
.answer {{ font-size: 20px; font-weight: 600; margin-top: 12px; }}
.figure {{ color: {LIGHT.toward_text}; }}
.why {{ font-size: 14px; margin-top: 4px; }}
.term {{ font-size: 11px; margin-top: 5px; color: {LIGHT.muted}; }}
.notice {{ font-size: 11px; color: {LIGHT.warn}; }}
"""
_SCREEN_STYLE = f"""
body {{ font: 13px/1.5 Inter, system-ui, sans-serif; color: {LIGHT.text};
  background: {LIGHT.window}; margin: 0; padding: 24px 12px; overflow-wrap: anywhere; }}
main {{ max-width: 800px; margin: auto; padding: 40px 5%; background: {LIGHT.surface};
  border: 1px solid {LIGHT.border}; border-radius: 12px; }}
section {{ margin-bottom: 32px; break-inside: avoid; }}
h1 {{ font-size: 28px; font-weight: 600; margin: 0; }}
h2 {{ font-size: 16px; font-weight: 600; margin: 0; }}
hr {{ border: 0; height: 1px; margin: 12px 0; }}
svg {{ display: block; width: 100%; height: auto; margin-top: 12px; }}
summary {{ color: {LIGHT.accent_text}; cursor: pointer; margin-top: 8px; }}
details td {{ padding: 3px 16px 3px 0; }}
@media print {{ body {{ background: none; }} main {{ border: 0; }} details {{ display: none; }} }}
"""
_SEALED = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"


def ask_for_report(parent: QWidget, name: str) -> Path | None:
    return ask_for_path(parent, "Export a report", name, _FILTERS)


def save_report(work: SavedWork, path: Path, overview: "OverviewView | None" = None) -> None:
    """About the work's case or, given the Overview tab, about that."""
    write = {".pdf": _pdf, ".html": _html, ".htm": _html}.get(path.suffix.lower())
    if write is None:
        raise XaiError(f"A report cannot be saved as “{path.name}”. End it in .pdf or .html.")
    assert work.case is not None
    offscreen_app()
    if overview:
        blocks = list(overview_blocks(work, overview.report_content()))
    else:
        blocks = list(case_blocks(work))
    with ExitStack() as cleanup:
        for block in blocks:
            if block.chart:
                cleanup.callback(block.chart.close)
        content = write(blocks, work.case.title)
    with replacing(path) as draft:
        draft.write_bytes(content)


def _paint(chart: Chart, painter: QPainter, target: QRectF) -> None:
    chart.exported(lambda page: page.paint(painter, target), alone=False)


def _pdf(blocks: Sequence[Block], title: str) -> bytes:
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
            _paint(block.chart, self._painter, QRectF(area.left(), self._top + 8, *size.toTuple()))
            self._top += size.height() + 8
        self._top += _GAP

    def _document(self, html: str) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(paper_font(12))
        text.setDocumentMargin(0)
        text.setUseDesignMetrics(True)
        text.setDefaultStyleSheet(f"body {{ color: {LIGHT.text}; }} {_STYLE}")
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


def _html(blocks: Sequence[Block], title: str) -> bytes:
    fonts = "".join(
        f"@font-face {{ font-family: Inter; font-weight: {weight}; src: url(data:font/otf;base64,"
        f"{base64.b64encode(resource('fonts', f'Inter-{name}.otf').read_bytes()).decode()}); }}\n"
        for name, weight in (("Regular", 400), ("SemiBold", 600))
    )
    sections = "\n".join(
        f"<section>{block.html}{_figure(block.chart) if block.chart else ''}</section>"
        for block in blocks
    )
    page = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_SEALED}">'
        f"<title>{escape(title)}</title><style>{_STYLE}{_SCREEN_STYLE}{fonts}</style></head>\n"
        f"<body><main>\n{sections}\n</main></body></html>\n"
    )
    return page.encode(errors="replace")


def _figure(chart: Chart) -> str:
    output, drawing, size = QBuffer(), QSvgGenerator(), chart.export_size()
    drawing.setOutputDevice(output)
    drawing.setResolution(QPicture().logicalDpiX())
    drawing.setViewBox(QRectF(0, 0, size.width(), size.height()))
    drawing.setTitle(chart.accessibleName())
    with QPainter(drawing) as painter:
        _paint(chart, painter, drawing.viewBoxF())
    svg = bytes(output.data().data()).decode()
    rows = ("".join(f"<td>{escape(each)}</td>" for each in row) for row in chart.table())
    numbers = "".join(f"<tr>{row}</tr>" for row in rows)
    table = f"<details><summary>As a table</summary><table>{numbers}</table></details>"
    return svg[svg.index("<svg") :] + table
