"""What the Overview's charts have in common: links, and the words that state their sample."""

from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from xai_desktop.engine.overview.effects import Effects
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.ui.charts.canvas import Canvas, Spot
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.labels import class_name
from xai_desktop.ui.theme import Palette
from xai_desktop.wording import number, percent


class OverviewChart(Chart):
    """A subclass writes `lay_out`, `note` and `table`. All that it shows is in its result."""

    title: ClassVar[str]
    term: ClassVar[str]  # the glossary's entry that explains it
    only_for: ClassVar[str | None] = None  # a kind of input, where its page takes others too
    row_chosen = Signal(int)
    players_chosen = Signal(int, object)  # one to plot, and one to colour by or None

    def __init__(self, result: object = None, palette: Palette | None = None) -> None:
        self._links: list[tuple[QRectF, Callable[[], object]]] = []
        super().__init__(self.title, result, palette)

    def lay_out(self, canvas: Canvas, area: QRectF) -> None:
        raise NotImplementedError

    def note(self) -> str:
        """What the chart rests on: rows, units, background and seed."""
        raise NotImplementedError

    def heading(self) -> tuple[str, str]:
        return self.title, self.note()

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        self._links = []
        self.lay_out(canvas, area)

    def clear(self) -> None:
        self.show_result(None)

    def link(self, canvas: Canvas, area: QRectF, text: str, act: Callable[[], object]) -> None:
        """A spot that a click, or the space bar, acts on."""
        canvas.spots.append(Spot(area, text))
        self._links.append((area, act))

    def _action_at(self, spot: Spot | None) -> Callable[[], object] | None:
        if spot is None or self.result is None:
            return None
        return next((act for area, act in self._links if area == spot.area), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        shapes = Qt.CursorShape
        self.setCursor(
            shapes.PointingHandCursor if self._action_at(self._spot) else shapes.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        act = self._action_at(self.canvas.spot_at(event.position() / self.magnification))
        if act and event.button() == Qt.MouseButton.LeftButton:
            act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (act := self._action_at(self._spot)):
            act()
        else:
            super().keyPressEvent(event)


def rows_said(used: int, total: int, noun: str = "rows") -> str:
    return f"all {total:,} {noun}" if used == total else f"a sample of {used:,} of {total:,} {noun}"


def units_said(effects: Effects) -> str:
    if effects.target is None:
        return f"predicted {effects.units}"
    return f"{effects.units} of {class_name(effects.target)}"


def effects_said(effects: Effects) -> str:
    unsampled = "Worked out" if effects.doubtful else "Exact"
    kind = unsampled if effects.stderr is None else "Estimated"
    background = rows_said(effects.background_rows, effects.reference_rows, "background rows")
    if effects.background_rows < effects.reference_rows and effects.values.ndim == 2:
        background += ", whose error is in the intervals"
    return (
        f"{kind} for {rows_said(len(effects.rows), effects.total)}, in {units_said(effects)}, "
        f"against {background}; seed {effects.settings.seed}."
    )


def amount(value: float, is_share: bool) -> str:
    return percent(value) if is_share else number(value, 3)


def with_interval(found: Estimate | None, is_share: bool = True) -> str:
    if found is None:
        return "too few rows"
    value, low, high = (amount(each, is_share) for each in found[:3])
    return f"{value} (95 % interval {low} to {high})"
