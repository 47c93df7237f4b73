"""A table whose cells may be bars or struck-out sentences, and whose rows may be ticked."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from xai_desktop.lessons.scenes import Bar, Cell, Masked, TablePanel
from xai_desktop.ui.charts.axes import Scale
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot, width
from xai_desktop.ui.lessons.chart import KEYS, PanelChart
from xai_desktop.ui.lessons.strokes import stroke
from xai_desktop.ui.theme import translucent

Content = str | Cell | Bar | Masked
_HEADER, _TALLEST_ROW, _GAP, _EDGE, _TICK, _SHORTEST_BAR = 22, 44, 12, 8, 22, 28


def _runs(cell: Content) -> list[Run]:
    if isinstance(cell, str):
        return [Run(cell)]
    if isinstance(cell, Masked):
        pairs = zip(cell.words, cell.kept, strict=True)
        return [Run(f"{word} ", "text" if kept else "border_strong") for word, kept in pairs]
    if isinstance(cell, Bar):
        return [Run(cell.text, "muted" if cell.tone == "faint" else cell.tone, "label")]
    return [Run(cell.text, cell.tone, "small_strong" if cell.strong else "small")]


def _text(cell: Content) -> str:
    if isinstance(cell, Masked):
        return " ".join(word for word, kept in zip(cell.words, cell.kept, strict=True) if kept)
    return cell if isinstance(cell, str) else cell.text


class SheetChart(PanelChart):
    result: TablePanel

    def show_result(self, result: TablePanel | None) -> None:
        self.setProperty(KEYS, "keys_ticks" if result and result.control else "")
        super().show_result(result)

    def table(self) -> list[list[str]]:
        rows = [[_text(cell) for cell in row] for row in self.result.rows]
        header = list(self.result.header) or [""] * len(rows[0])
        return [header, *(row + [""] * (len(header) - len(row)) for row in rows)]

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        sheet, colours = self.result, canvas.colours
        top = area.top() + (_HEADER if sheet.header else 0)
        pitch = min((area.bottom() - top) / max(len(sheet.rows), 1), _TALLEST_ROW)
        for at, row in enumerate(sheet.rows):
            band = QRectF(area.left(), top + at * pitch, area.width(), pitch)
            if at in sheet.marked or (sheet.control and at in sheet.value):
                canvas.box(band.adjusted(0, 1, 0, -1), translucent(colours.accent_text, 0.1), 5)
            if sheet.control:
                _draw_tick(canvas, band, at in sheet.value)
            canvas.spots.append(Spot(band, " · ".join(filter(None, map(_text, row)))))
            if len(row) == 1:  # a remark across all columns
                room = area.width() - 2 * _EDGE
                canvas.name(band.left() + _EDGE, band.translated(0, -3), *_runs(row[0]), room=room)
        names = sheet.header or [""] * len(sheet.rows[0])
        columns = [[row[at] if row[1:] else "" for row in sheet.rows] for at in range(len(names))]
        left = area.left() + _EDGE + (_TICK if sheet.control else 0)
        sizes = _widths(names, columns, area.right() - _EDGE - left)
        if sheet.header:
            canvas.line(area.left(), top - 2, area.right(), top - 2, colours.border)
        for at, (name, cells, size) in enumerate(zip(names, columns, sizes, strict=True)):
            bars = [cell for cell in cells if isinstance(cell, Bar)]
            flush_left = bool(bars) or not at
            x, align = (left, "left") if flush_left else (left + size, "right")
            canvas.text(x, top - 12, Run(name, "muted", "caption"), align=align, room=size)  # type: ignore[arg-type]
            ends = sheet.reach or (0.0, *(bar.value for bar in bars))
            label = max((width(*_runs(bar)) for bar in bars), default=0)
            scale = Scale(min(ends), max(ends), left, left + size - label - 6)
            for down, cell in enumerate(cells):
                y = top + pitch * (down + 0.5)
                if isinstance(cell, Bar):
                    _draw_bar(canvas, cell, scale, y, min(pitch - 9, 14))
                    canvas.text(left + size, y, *_runs(cell), align="right")
                else:
                    canvas.text(x, y, *_runs(cell), align=align, room=size)  # type: ignore[arg-type]
                if isinstance(cell, Masked):
                    _strike(canvas, cell, left, y, left + size)
            left += size + _GAP

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._toggle(self.canvas.spot_at(event.position() / self.magnification))

    mouseDoubleClickEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self._spot)
        else:
            super().keyPressEvent(event)

    def _toggle(self, spot: Spot | None) -> None:
        areas = [each.area for each in self.canvas.spots]
        if spot and spot.area in areas and self.result.control:
            row, ticked = areas.index(spot.area), self.result.value
            self.moved.emit(tuple(r for r in ticked if r != row) + (row,) * (row not in ticked))


def _widths(names: Sequence[str], columns: list[list[Content]], room: float) -> list[float]:
    """Bars take the spare room or, if there are none, all share it. The widest gives way."""
    barred = [any(isinstance(cell, Bar) for cell in cells) for cells in columns]
    sizes = [
        max(
            width(Run(name, role="caption")),
            max((width(*_runs(cell)) for cell in cells), default=0) + _SHORTEST_BAR * bars,
        )
        for name, cells, bars in zip(names, columns, barred, strict=True)
    ]
    spare = room - sum(sizes) - _GAP * (len(sizes) - 1)
    if spare < 0:
        sizes[sizes.index(max(sizes))] += spare
        return sizes
    takers = barred if any(barred) else [True] * len(sizes)
    return [size + spare * takes / sum(takers) for size, takes in zip(sizes, takers, strict=True)]


def _draw_bar(canvas: Canvas, bar: Bar, x: Scale, y: float, height: float) -> None:
    top, colours = y - height / 2, canvas.colours
    canvas.box(QRectF(x.start, top, x.end - x.start, height), translucent(colours.faint, 0.1), 3)
    shape = QRectF(x(bar.start), top, x(bar.value) - x(bar.start), height).normalized()
    canvas.box(shape, getattr(colours, "border_strong" if bar.tone == "faint" else bar.tone), 3)


def _draw_tick(canvas: Canvas, band: QRectF, ticked: bool) -> None:
    colours, x, y = canvas.colours, band.left() + _EDGE, band.center().y()
    canvas.box(QRectF(x, y - 7, 14, 14), colours.accent if ticked else colours.faint, 4)
    if ticked:
        stroke(canvas, [(x + 3, y), (x + 6, y + 3), (x + 11, y - 3)], colours.on_accent, 1.8, band)
    else:
        canvas.box(QRectF(x + 1, y - 6, 12, 12), colours.surface, 3)


def _strike(canvas: Canvas, cell: Masked, x: float, y: float, right: float) -> None:
    for run, kept in zip(_runs(cell), cell.kept, strict=True):
        end = x + width(run)
        if not kept and end <= right + 1:
            canvas.line(x, y, end - 4, y, canvas.colours.faint)
        x = end
