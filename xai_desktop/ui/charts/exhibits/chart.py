"""The chart of any exhibit."""

from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from typing import Any

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QResizeEvent

from xai_desktop.messages import Phrase
from xai_desktop.ui.charts.canvas import Canvas, Run, Spot
from xai_desktop.ui.charts.exhibits.base import Depiction
from xai_desktop.ui.charts.exhibits.bridge import BridgeDepiction
from xai_desktop.ui.charts.exhibits.plots import BarDepiction, LineDepiction
from xai_desktop.ui.charts.exhibits.tables import TableDepiction
from xai_desktop.ui.charts.exhibits.tiles import TilesDepiction
from xai_desktop.ui.charts.linked import LinkedChart
from xai_desktop.ui.jobs import later
from xai_desktop.ui.theme import Palette
from xai_desktop.workspace.exhibits.display import BarPlot, Bridge, Display, LinePlot, RowSet, Tiles
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.notation import as_text

_DEPICTIONS: dict[type, type[Depiction]] = {
    LinePlot: LineDepiction,
    BarPlot: BarDepiction,
    Bridge: BridgeDepiction,
    Tiles: TilesDepiction,
}
_FEW_LINES, _EXPORTED_LINES, _MOST_LINES = 10, 20, 400
_GROWTH = 1.6
_SLACK = 2  # lines that are shown rather than offered
_FOOT, _EMPTY_HEIGHT, _EXPORT_WIDTH = 22, 96, 760


class ExhibitChart(LinkedChart):
    rows_wanted = Signal(object)  # a RowSet
    choices_wanted = Signal(object)  # values for fields of Choices

    result: Display

    def __init__(
        self, exhibit: Exhibit, result: Display | None = None, palette: Palette | None = None
    ) -> None:
        self.exhibit, self.unfolded = exhibit, False
        self.is_chosen: Callable[[Mapping[str, Any]], bool] = lambda _: False
        super().__init__(exhibit.title.text, result, palette)

    def heading(self) -> tuple[str, str]:
        return self.exhibit.title.text, str(self.result.note)

    def table(self) -> list[list[str]]:
        return as_text(self.result.table)

    def height_for(self, room: float, on_paper: bool = False) -> int:
        if self.result is None:
            return _EMPTY_HEIGHT
        depiction = self._depiction(None, on_paper)
        return ceil(depiction.height(room) + _FOOT * bool(self._offer(depiction, on_paper)))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        later(self, self._fit)  # a size that is set in here never reaches the view

    def sizeHint(self) -> QSize:
        """Not the scene's, which follows the size that it has."""
        return self.minimumSize()

    def export_size(self) -> QSize:
        return QSize(_EXPORT_WIDTH, self.height_for(_EXPORT_WIDTH, on_paper=True))

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        depiction = self._depiction(canvas, self.exporting)
        offer = self._offer(depiction, self.exporting)
        depiction.draw(canvas, area.adjusted(0, 0, 0, -_FOOT * bool(offer)))
        if offer:
            has_axes = isinstance(depiction, BridgeDepiction)
            top = area.bottom() - _FOOT if has_axes else area.top() + depiction.height(area.width())
            run = Run(offer, "faint" if self.exporting else "accent", "caption")
            size = canvas.text(area.left() + 6, top + _FOOT / 2, run)
            self.link(canvas, QRectF(area.left(), top, size + 12, _FOOT), offer, self._unfold)

    def _fit(self) -> None:
        """It asks for the height that its width leads to. Curves may grow beside a taller card."""
        height = self.height_for(self.width())
        grows = self.result and isinstance(self.result.drawing, LinePlot | BarPlot)
        self.setMinimumHeight(height)
        self.setMaximumHeight(round(height * _GROWTH) if grows else height)

    def _depiction(self, canvas: Canvas | None, on_paper: bool) -> Depiction:
        drawing = self.result.drawing
        lines = drawing.parts if isinstance(drawing, Bridge) else self.result.table.lines
        most = _EXPORTED_LINES if on_paper else _FEW_LINES
        if self.exhibit.unabridged or (self.unfolded and not on_paper):
            most = _MOST_LINES
        elif len(lines) <= most + _SLACK:
            most += _SLACK
        chosen = (lambda _: False) if on_paper else self.is_chosen
        kind = _DEPICTIONS.get(type(drawing), TableDepiction)
        return kind(self.result, partial(self._answer, canvas), most, chosen)

    def _offer(self, depiction: Depiction, on_paper: bool) -> str:
        if on_paper:
            is_cut = depiction.hidden and isinstance(depiction, TableDepiction)
            return Phrase("and {count:,} more", count=depiction.hidden).text if is_cut else ""
        if depiction.most == _MOST_LINES and depiction.hidden:
            return Phrase("Read the other {count:,} as a table", count=depiction.hidden).text
        if self.unfolded:
            return Phrase("Show fewer").text
        return Phrase("Show {count:,} more", count=depiction.hidden).text * bool(depiction.hidden)

    def _unfold(self) -> None:
        depiction = self._depiction(None, False)
        if depiction.most == _MOST_LINES and depiction.hidden:
            self.show_table()
            return
        self.unfolded = not self.unfolded
        self._fit()
        self.redraw()

    def _answer(
        self,
        canvas: Canvas | None,
        area: QRectF,
        text: str,
        rows: RowSet | None,
        chooses: Mapping[str, Any] | None,
    ) -> None:
        assert canvas is not None
        if chooses:
            hint = Phrase("Click to choose it.")
            self.link(canvas, area, f"{text}\n{hint}", partial(self.choices_wanted.emit, chooses))
        elif rows:
            hint = Phrase("Click to open these rows in Explain.")
            self.link(canvas, area, f"{text}\n{hint}", partial(self.rows_wanted.emit, rows))
        else:
            canvas.spots.append(Spot(area, text))
