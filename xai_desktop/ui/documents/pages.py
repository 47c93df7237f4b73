"""Rich text on pages: laid out once, and painted alike on a screen, in a PDF and on a printer."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPagedPaintDevice,
    QPageSize,
    QPainter,
    QPainterPath,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTextLayout,
)

from xai_desktop.errors import XaiError
from xai_desktop.ui.charts.pdf_text import searchable
from xai_desktop.ui.charts.render import offscreen_app
from xai_desktop.ui.theme import LIGHT, font, translucent

_DOTS = 96  # to the inch, in which sizes in "px" are meant
_MARGINS = QMarginsF(76, 64, 76, 72)


class _Sealed(QTextDocument):
    """Shows pictures that are in the text itself, and reads no file that the text names."""

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if QUrl(name).scheme() == "data":
            return super().loadResource(kind, name)
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(0)
        return blank if kind == QTextDocument.ResourceType.ImageResource.value else ""


class Pages:
    """One document. `paper` is "A4" or "Letter"; `mark` is written across every page."""

    def __init__(
        self,
        html: str,
        paper: str,
        *,
        style: str = "",
        rtl: bool = False,
        mark: str = "",
        language: str = "",
    ) -> None:
        offscreen_app()
        self.paper = QPageSize(getattr(QPageSize.PageSizeId, paper))
        self.size = QSizeF(self.paper.sizePixels(_DOTS))
        self._mark, self._font = mark, partial(paper_font, language=language)
        self._area = QRectF(0, 0, self.size.width(), self.size.height()).marginsRemoved(_MARGINS)
        self._text = _Sealed()
        self._text.setDefaultFont(self._font(13))
        self._text.setDocumentMargin(0)
        self._text.setIndentWidth(22)
        self._text.setDefaultStyleSheet(style)
        option = self._text.defaultTextOption()
        option.setUseDesignMetrics(True)
        direction = Qt.LayoutDirection
        option.setTextDirection(direction.RightToLeft if rtl else direction.LeftToRight)
        self._text.setDefaultTextOption(option)
        self._text.setHtml(html)
        self._text.setPageSize(self._area.size())

    def __len__(self) -> int:
        return self._text.pageCount()

    def paint(self, painter: QPainter, page: int) -> None:
        """Into a rectangle of `size` at the painter's origin."""
        area = self._area
        if self._mark:
            self._paint_mark(painter)
        painter.save()
        painter.translate(area.left(), area.top() - page * area.height())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(0, page * area.height(), area.width(), area.height())
        context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.text))
        painter.setClipRect(context.clip.adjusted(-8, 0, 8, 0), Qt.ClipOperation.IntersectClip)
        self._text.documentLayout().draw(painter, context)
        painter.restore()
        if len(self) > 1:
            foot = QRectF(area.left(), area.bottom() + 16, area.width(), 20)
            _write(
                painter,
                foot,
                f"{page + 1} / {len(self)}",
                self._font(10, True),
                QColor(LIGHT.faint),
            )

    def unprintable(self) -> list[str]:
        """The characters that no font on this computer has."""
        letters = sorted(set(self._text.toPlainText() + self._mark) - {"\ufffc"})
        return [letter for letter in letters if not can_print(letter)]

    def _paint_mark(self, painter: QPainter) -> None:
        head = QRectF(self._area.left(), 28, self._area.width(), 22)
        _write(painter, head, self._mark, self._font(13, True), QColor(LIGHT.bad))
        painter.save()
        painter.translate(self._area.center())
        painter.rotate(-35)
        # An outline, so that its letters are not strewn among the text that is copied or read out.
        outline = QPainterPath()
        outline.addText(0, 0, self._font(min(150, 900 // len(self._mark) + 1), True), self._mark)
        painter.translate(-outline.boundingRect().center())
        painter.fillPath(outline, translucent(LIGHT.bad, 0.07))
        painter.restore()


def can_print(letter: str) -> bool:
    if letter.isascii() or letter.isspace() or unicodedata.category(letter) in ("Cf", "Cc"):
        return True
    line = QTextLayout(letter, paper_font(12))
    line.beginLayout()
    line.createLine()
    line.endLayout()
    return all(all(run.glyphIndexes()) for run in line.glyphRuns())


def paint_steps(documents: Iterable[Pages], device: QPagedPaintDevice) -> Iterator[Pages]:
    """Each document starts a page, shrunk if the device's paper is smaller. Yields after each."""
    painter, is_first = QPainter(), True
    if not painter.begin(device):
        raise XaiError("The printer did not take the job. Check that it is on, or save a PDF.")
    try:
        for pages in documents:
            room = QSizeF(device.width(), device.height())
            scale = pages.size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).width()
            for page in range(len(pages)):
                if not is_first:
                    device.newPage()
                is_first = False
                painter.resetTransform()
                painter.scale(scale / pages.size.width(), scale / pages.size.width())
                pages.paint(painter, page)
            yield pages
    finally:
        painter.end()


def pdf_steps(
    documents: Iterable[Pages], write: Callable[[bytes], object], title: str
) -> Iterator[Pages]:
    """One PDF on the first document's paper, which `write` gets after the last step."""
    first = next(rest := iter(documents))
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setTitle(title)
    writer.setCreator("XAI Desktop")
    writer.setPageSize(first.paper)
    writer.setPageMargins(QMarginsF())
    yield from paint_steps(chain([first], rest), writer)
    write(searchable(bytes(output.data().data())))


def usual_paper() -> str:
    is_us = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    return "Letter" if is_us else "A4"


def paper_font(pixels: int, strong: bool = False, language: str = "") -> QFont:
    """Without substituted shapes, which a PDF reader cannot turn back into characters."""
    face = font("strong" if strong else "body", language=language)
    face.setPixelSize(pixels)
    face.clearFeatures()
    face.setFeature(QFont.Tag("calt"), 0)
    return face


def _write(painter: QPainter, area: QRectF, text: str, face: QFont, colour: QColor) -> None:
    painter.setFont(face)
    painter.setPen(colour)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
