"""A few large figures, each with its interval and what it means."""

from math import ceil

from PySide6.QtCore import QRectF

from xai_desktop.ui.charts.canvas import Canvas, Run, caption, line_height, wrapped
from xai_desktop.ui.charts.exhibits.base import Depiction
from xai_desktop.workspace.exhibits.display import TableRow
from xai_desktop.workspace.exhibits.notation import figure_and_range, notations, said

_LEAST_WIDTH, _GAP, _PADDING = 190, 8, 12
_FIGURE_HEIGHT, _MOST_LINES = 58, 4


class TilesDepiction(Depiction):
    def height(self, room: float) -> float:
        across, _, high = self._grid(room)
        return ceil(len(self.display.table.lines) / across) * (high + _GAP) - _GAP

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        table, (across, wide, high) = self.display.table, self._grid(area.width())
        for at, line in enumerate(table.lines):
            down, along = divmod(at, across)
            left, top = area.left() + along * (wide + _GAP), area.top() + down * (high + _GAP)
            tile, x, room = QRectF(left, top, wide, high), left + _PADDING, wide - 2 * _PADDING
            name, notation = str(line.values[0]), notations(table, line)[1]
            figure, interval = figure_and_range(line.values[1], notation)
            tone = line.gravity if line.gravity in ("bad", "warn") else "text"
            canvas.box(tile, canvas.colours.sunken, 8)
            canvas.text(x, top + 16, Run(name, "muted"), room=room)
            used = canvas.text(x, top + 39, Run(figure, tone, "title"), room=room) + 8
            canvas.text(x + used, top + 41, caption(interval), room=max(room - used, 0))
            canvas.paragraph(x, top + _FIGURE_HEIGHT - 4, _meaning(line), room, _MOST_LINES)
            text = f"{name}: {said(line.values[1], notation)}\n{_meaning(line).text}".strip()
            self.link(tile, text, line.rows, line.chooses)

    def _grid(self, room: float) -> tuple[int, float, float]:
        """Tiles a line, as even as can be, and their width and height."""
        lines = self.display.table.lines
        most = max(int((room + _GAP) // (_LEAST_WIDTH + _GAP)), 1)
        across = max(ceil(len(lines) / max(ceil(len(lines) / most), 1)), 1)
        wide = (room + _GAP) / across - _GAP
        meanings = [meaning for meaning in map(_meaning, lines) if meaning.text]
        longest = max(
            (len(wrapped(each, wide - 2 * _PADDING, _MOST_LINES)) for each in meanings), default=0
        )
        return across, wide, _FIGURE_HEIGHT + longest * line_height("caption") + 4 * bool(longest)


def _meaning(line: TableRow) -> Run:
    words = [each for each in line.values[2:] if each is not None and not isinstance(each, tuple)]
    return Run(str(words[-1]) if words else "", "faint", "caption")
