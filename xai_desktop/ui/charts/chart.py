"""The base of every chart."""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip

from xai_desktop.engine.results import Notice, Part, doubt_in
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.ui.charts import export
from xai_desktop.ui.charts.axes import Scale
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, line_height, wrapped
from xai_desktop.ui.charts.layer import CanvasItem
from xai_desktop.ui.charts.table import open_table
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.theme import Palette, icon, theme
from xai_desktop.ui.widgets import tooltip
from xai_desktop.ui.widgets.save_dialog import ask_for_path, write_for
from xai_desktop.workspace.disk import write_file

T = TypeVar("T")
_PAGE_MARGIN = 24


class Chart(pg.GraphicsView):
    """A result, drawn in a palette (the theme's, unless one is given).

    A subclass writes `draw`, `heading` and `table`. It lays out text and a few shapes on the
    canvas. For many points or an image, it adds pyqtgraph items to `plot` once, and in `draw`
    gives them their data and calls `place_plot`.
    """

    part_hovered = Signal(object)  # a Part, or None
    failed = Signal(str)  # saving from the menu went wrong
    emptied = Signal()  # an open menu then has nothing to act on

    def __init__(self, name: str, result: Any = None, palette: Palette | None = None) -> None:
        super().__init__(background=None)
        self.result = result
        self.colours = palette or theme().palette
        self.magnification = 1.0
        self.exporting = False
        self.doubt: Notice | None = None  # for a result that carries no notices of its own
        self.thumbnails: Thumbnails | None = None  # of the picture that the result is about
        self._placeholder = ""
        self._spot: Spot | None = None
        self._layer = CanvasItem(Canvas(self.colours))
        self.addItem(self._layer)
        self.setBackground(self.colours.surface)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        if palette is None:
            theme().changed.connect(self.set_colours)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        raise NotImplementedError

    def heading(self) -> tuple[str, str]:
        """The title and subtitle that let an exported chart stand alone."""
        raise NotImplementedError

    def table(self) -> list[list[str]]:
        """The chart's numbers: a header, then rows."""
        raise NotImplementedError

    def export_size(self) -> QSize:
        """The room that `draw` gets in an export."""
        return QSize(760, 400)

    @property
    def canvas(self) -> Canvas:
        return self._layer.canvas

    @cached_property
    def plot(self) -> pg.ViewBox:
        box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.addItem(box)
        box.setParentItem(self._layer)
        box.disableAutoRange()
        box.setZValue(1)
        return box

    def place_plot(self, x: Scale, y: Scale) -> None:
        """Make `plot` follow two scales; `y` starts at the bottom."""
        self.plot.setGeometry(QRectF(QPointF(x.start, y.end), QPointF(x.end, y.start)))
        self.plot.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
        self.plot.updateMatrix()
        self.plot.show()

    def show_result(self, result: Any) -> None:
        """Draw a result, or nothing for None."""
        self.result = result
        if result is None:
            self.emptied.emit()
        self._fit()
        self.redraw()

    def set_placeholder(self, text: str) -> None:
        """What to say while there is no result."""
        self._placeholder = text
        if self.result is None:
            self.redraw()

    def set_colours(self, palette: Palette) -> None:
        self.colours = palette
        self.setBackground(palette.surface)
        self.redraw()

    def set_magnification(self, factor: float) -> None:
        """Enlarge type and lines, as for a projector."""
        self.magnification = factor
        self.redraw()

    def highlight(self, part: Part | None) -> None:
        self._layer.marked = part
        self._layer.update()

    def redraw(self) -> None:
        if self.closed or not self.isVisible():
            return
        canvas, size = self._fresh_canvas(), QSizeF(self.size()) / self.magnification
        if self.result is not None:
            try:
                self.draw(canvas, QRectF(QPointF(), size))
            except Exception:  # on Python 3.11, PySide crashes if it leaves a resize event
                canvas = self._fresh_canvas()
                sys.excepthook(*sys.exc_info())
        else:
            lines = wrapped(Run(self._placeholder, "faint"), min(size.width() - 48, 360), 3)
            for count, line in enumerate(lines):
                y = size.height() / 2 + (count - len(lines) / 2) * line_height(line.role)
                canvas.text(size.width() / 2, y, line, align="centre")
        self._layer.replace(canvas, size, self.magnification)

    def image(self) -> QImage:
        return self.exported(export.to_image)

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.image())

    def save(self, path: Path) -> None:
        """Write a PNG, SVG or PDF file, as its name says."""
        write_file(path, self._encoded(path))

    def paint_into(self, painter: QPainter, target: QRectF) -> None:
        """Without a heading or margins, for a document that has its own."""
        self.exported(lambda page: page.paint(painter, target), alone=False)

    def fill_menu(self, menu: QMenu) -> None:
        for name, text, action in (
            ("copy", tr("Copy as a picture"), self.copy),
            ("download-simple", tr("Save as PNG, SVG or PDF…"), self._ask_and_save),
            ("table", tr("Read as a table"), self.show_table),
        ):
            menu.addAction(icon(name), text, action).setEnabled(self.result is not None)

    def show_table(self) -> None:
        open_table(self, self.heading()[0], self.table())

    def _fit(self) -> None:
        """For a chart whose size follows its result."""

    def _encoded(self, path: Path) -> bytes:
        return self.exported(lambda page: export.encoded(page, path))

    def _ask_and_save(self) -> None:
        try:
            if path := ask_for_path(
                self, tr("Save the chart"), self.accessibleName(), export.filters()
            ):
                write_for(self, path, self._encoded(path), lambda: None, self.failed.emit)
        except XaiError as error:
            self.failed.emit(str(error))

    def _fresh_canvas(self) -> Canvas:
        if "plot" in vars(self):
            self.plot.hide()
        return Canvas(self.colours, self.thumbnails)

    def exported(self, write: Callable[[export.ChartPage], T], *, alone: bool = True) -> T:
        """Lay the scene out as a page for as long as `write` takes.

        A chart that stands `alone` gets a heading, margins and a background.
        """
        if self.result is None:
            raise XaiError("There is no chart to save yet. Wait for the result, then try again.")
        self.exporting = self._layer.plain = True
        try:
            canvas, size, margin = self._fresh_canvas(), self.export_size(), _PAGE_MARGIN * alone
            (title, subtitle), top = self.heading(), 0.0
            if alone:
                top = canvas.paragraph(margin, margin, Run(title, role="heading"), size.width())
                top = canvas.paragraph(margin, top + 2, Run(subtitle, "muted"), size.width())
                if doubt := self.doubt or doubt_in(getattr(self.result, "notices", ())):
                    top = canvas.paragraph(margin, top + 6, Run(doubt.text, "bad"), size.width())
                top += 16
            self.draw(canvas, QRectF(QPointF(margin, top), QSizeF(size)))
            page = QSize(size.width() + 2 * margin, int(top) + size.height() + margin)
            self._layer.replace(canvas, QSizeF(page), 1.0)
            ground = QColor(self.colours.surface if alone else Qt.GlobalColor.transparent)
            return write(export.ChartPage(self.scene(), page, ground, title))
        finally:
            self.exporting = self._layer.plain = False
            self.redraw()

    def _rest_on(self, spot: Spot | None) -> None:
        before, self._spot = self._spot, spot
        self._layer.pointed = spot.area if spot else None
        self._layer.update()
        part = spot.part if spot else None
        if part != (before.part if before else None):
            self.part_hovered.emit(part)

    def _step(self, by: int) -> None:
        areas = [spot.area for spot in self.canvas.spots]
        if not areas:
            return
        known = self._spot is not None and self._spot.area in areas
        here = areas.index(self._spot.area) if self._spot and known else -(by > 0)
        spot = self.canvas.spots[(here + by) % len(areas)]
        self._rest_on(spot)
        self.setAccessibleDescription(spot.text)
        place = (spot.area.center() * self.magnification).toPoint()
        QToolTip.showText(self.mapToGlobal(place), tooltip(spot.text), self)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        spot = self.canvas.spot_at(event.position() / self.magnification)
        if spot is not self._spot:
            self._rest_on(spot)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._rest_on(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            tip = self.canvas.tip_at(QPointF(event.pos()) / self.magnification)
            QToolTip.showText(event.globalPos(), tooltip(tip), self)
            return True
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        by_key = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self._layer.focused = event.reason() in by_key
        self._layer.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.closed:
            self._layer.focused = False
            self._rest_on(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self._step(1 if event.key() == Qt.Key.Key_Down else -1)
        elif self.result is not None and event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif self.result is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.show_table()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        self.emptied.connect(menu.close)
        self.fill_menu(menu)
        menu.popup(event.globalPos())
