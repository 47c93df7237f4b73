"""A step's panels and formula as pictures inside rich text, for paper."""

import base64
from collections.abc import Collection, Sequence

from PySide6.QtCore import QBuffer, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPainter

from xai_desktop.lessons import scenes
from xai_desktop.lessons.scenes import Cell, Panel
from xai_desktop.ui.charts.canvas import Canvas, Run, caption
from xai_desktop.ui.charts.export import ChartPage
from xai_desktop.ui.lessons.editors import painting_of
from xai_desktop.ui.lessons.panels import show_panel, stacks, widget_class
from xai_desktop.ui.theme import LIGHT, translucent
from xai_desktop.ui.widgets.prose import formula_drawing

_ROOM = QSizeF(760, 440)  # in which a scene is laid out
_WIDTH, _DENSITY, _TITLE, _GAP = 636, 3, 26, 24


def panels_still(panels: Sequence[Panel], drawn: Collection[Panel]) -> str:
    """Those that are not `drawn` become empty frames under their titles."""
    image, columns = _blank(_ROOM), stacks(panels)
    across = (_ROOM.width() - _GAP * (len(columns) - 1)) / sum(each[0].span for each in columns)
    left = 0.0
    for stack in columns:
        top, down = 0.0, _ROOM.height() / sum(panel.height for panel in stack)
        for panel in stack:
            area = QRectF(left, top, across * stack[0].span, down * panel.height)
            _draw(image, _printable(panel), area, is_empty=panel not in drawn)
            top += down * panel.height
        left += across * stack[0].span + _GAP
    return _tag(image, _WIDTH)


def formula_still(svg: str) -> str:
    drawing = formula_drawing(svg, LIGHT.text)
    size = drawing.viewBoxF().size()
    image = _blank(size)
    with QPainter(image) as painter:
        drawing.render(painter)
    return _tag(image, min(0.8 * size.width(), _WIDTH))


def _printable(panel: Panel) -> Panel:
    """An editor's panel as a still."""
    if isinstance(panel, scenes.RegionsPanel):
        return scenes.Photos(panel.title, [scenes.Photo(painting_of(panel).shown, Cell(""))])
    if isinstance(panel, scenes.Sentence):
        return scenes.TablePanel(panel.title, (), [[panel.text]])
    return panel


def _draw_frame(canvas: Canvas, panel: Panel, area: QRectF) -> None:
    """Room for a sketch. It has no ticks, since a range can be an answer too."""
    canvas.box(area, LIGHT.border_strong, 6)
    canvas.box(area.adjusted(1, 1, -1, -1), LIGHT.surface, 5)
    if isinstance(panel, scenes.Plot):
        inner = area.adjusted(8, 14, -8, -14)
        canvas.text(inner.left(), inner.top(), caption(f"↑ {panel.y.title}"), room=inner.width())
        canvas.text(inner.right(), inner.bottom(), caption(f"{panel.x.title} →"), align="right")


def _paint(image: QImage, canvas: Canvas, area: QRectF) -> None:
    with QPainter(image) as painter:
        painter.scale(_DENSITY, _DENSITY)
        painter.translate(area.topLeft())
        canvas.paint(painter)


def _draw(image: QImage, panel: Panel, area: QRectF, is_empty: bool) -> None:
    canvas, size = Canvas(LIGHT), area.size()
    canvas.text(0, _TITLE / 2, Run(panel.title, role="strong"), room=size.width())
    inside = QRectF(0, _TITLE, size.width(), size.height() - _TITLE)
    if is_empty:
        _draw_frame(canvas, panel, inside.adjusted(0, 0, 0, -4))
        _paint(image, canvas, area)
        return
    chart = widget_class(panel)(None, LIGHT)
    show_panel(chart, panel)
    chart.plot.hide()  # until `draw` places it
    chart.draw(canvas, inside)
    _paint(image, canvas, area)
    with QPainter(image) as painter:
        target = QRectF(area.topLeft() * _DENSITY, size * _DENSITY)
        ChartPage(chart.scene(), size.toSize(), translucent(LIGHT.surface, 0), "").paint(
            painter, target
        )
    chart.close()
    chart.deleteLater()


def _blank(size: QSizeF) -> QImage:
    image = QImage((size * _DENSITY).toSize(), QImage.Format.Format_ARGB32)
    image.fill(LIGHT.surface)
    return image


def _tag(image: QImage, width: float) -> str:
    png = QBuffer()
    QImageWriter(png, b"png").write(image)
    data, height = (
        base64.b64encode(png.data().data()).decode(),
        width * image.height() / image.width(),
    )
    return f'<img src="data:image/png;base64,{data}" width="{width:.0f}" height="{height:.0f}">'
