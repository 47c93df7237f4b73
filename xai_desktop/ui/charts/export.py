"""A chart's scene as a PNG, SVG or PDF file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QImageWriter,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPicture,
)
from PySide6.QtSvg import QSvgGenerator

from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.ui.charts.pdf_text import searchable
from xai_desktop.ui.widgets.file_filters import save_filters

_PNG_DENSITY = 2


@dataclass(frozen=True)
class ChartPage:
    scene: pg.GraphicsScene
    size: QSize
    background: QColor
    title: str

    def paint(self, painter: QPainter, target: QRectF | None = None) -> None:
        source = QRectF(0, 0, self.size.width(), self.size.height())
        target = target or source
        # In export mode pyqtgraph draws its markers as shapes, not as cached pictures.
        items = [item for item in self.scene.items() if hasattr(item, "setExportMode")]
        scale = min(target.width() / source.width(), target.height() / source.height())
        for item in items:
            item.setExportMode(
                True, {"antialias": True, "painter": painter, "resolutionScale": scale}
            )
        painter.fillRect(target, self.background)
        self.scene.prepareForPaint()
        self.scene.render(painter, target, source)
        for item in items:
            item.setExportMode(False)


class LegiblePainter(QPainter):
    """Writes the charts' digits in their plain shapes, which a PDF reader can search and copy."""

    def setFont(self, font: Any) -> None:
        plain = QFont(font)
        plain.clearFeatures()
        plain.setFeature(QFont.Tag("calt"), 0)
        super().setFont(plain)


def to_image(page: ChartPage, density: int = _PNG_DENSITY) -> QImage:
    # With an alpha channel Qt leaves out the screen's coloured subpixel smoothing.
    image = QImage(page.size * density, QImage.Format.Format_ARGB32)
    image.fill(page.background if page.background.alpha() else QColor("white"))
    with QPainter(image) as painter:
        page.paint(painter, QRectF(image.rect()))
    return image


def _write_png(page: ChartPage, output: QBuffer) -> None:
    QImageWriter(output, b"png").write(to_image(page))


def _write_svg(page: ChartPage, output: QBuffer) -> None:
    drawing = QSvgGenerator()
    drawing.setOutputDevice(output)
    drawing.setResolution(QPicture().logicalDpiX())
    drawing.setSize(page.size)
    drawing.setViewBox(QRect(0, 0, page.size.width(), page.size.height()))
    drawing.setTitle(page.title)
    with QPainter(drawing) as painter:
        page.paint(painter)


def _write_pdf(page: ChartPage, output: QBuffer) -> None:
    # At any other resolution, items that pyqtgraph has recorded in a QPicture move or vanish.
    dots = QPicture().logicalDpiX()
    document = QPdfWriter(output)
    document.setResolution(dots)
    document.setTitle(page.title)
    inches, exactly = QSizeF(page.size) / dots, QPageSize.SizeMatchPolicy.ExactMatch
    document.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
    document.setPageMargins(QMarginsF())
    with LegiblePainter(document) as painter:
        page.paint(painter)
    output.close()
    output.setData(searchable(bytes(output.data().data())))


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}


def filters() -> dict[str, str]:
    return save_filters((tr("PNG picture"), ".png"), (tr("SVG drawing"), ".svg"), ("PDF", ".pdf"))


def encoded(page: ChartPage, path: Path) -> bytes:
    """In the format that the name of `path` says."""
    if path.suffix.lower() not in _WRITERS:
        raise XaiError(
            "A chart cannot be saved as “{name}”. End the name in .png, .svg or .pdf.",
            name=path.name,
        )
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    _WRITERS[path.suffix.lower()](page, output)
    return bytes(output.data().data())
