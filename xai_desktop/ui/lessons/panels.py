"""The widgets that show a scene: one a panel, and a strip for its figures."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.lessons import scenes
from xai_desktop.lessons.scenes import Explained, Panel, Scene
from xai_desktop.messages import tr
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.charts.canvas import Canvas
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.lessons.chart import PanelChart
from xai_desktop.ui.lessons.editors import RegionPainter, WordRemover
from xai_desktop.ui.lessons.photos import PhotosChart
from xai_desktop.ui.lessons.plot import PlotChart
from xai_desktop.ui.lessons.search import RaceChart, TreeChart
from xai_desktop.ui.lessons.sheet import SheetChart
from xai_desktop.ui.widgets import Label, column
from xai_desktop.ui.widgets.frames import framed

_CHART_SHARE = 0.93  # of the text's magnification, so that two charts fit side by side
_WIDGETS: dict[Any, Any] = {
    scenes.Plot: PlotChart,
    scenes.TablePanel: SheetChart,
    scenes.Photos: PhotosChart,
    scenes.RegionsPanel: RegionPainter,
    scenes.Sentence: WordRemover,
    scenes.Race: RaceChart,
    scenes.SearchTreePanel: TreeChart,
    "shap": Waterfall,
    "lime": LimeBars,
    "anchor": AnchorSearch,
}


def widget_class(panel: Panel) -> Any:
    return _WIDGETS[panel.result.method if isinstance(panel, Explained) else type(panel)]


def show_panel(widget: Any, panel: Panel) -> None:
    widget.setAccessibleName(panel.title)
    if isinstance(panel, Explained) and isinstance(widget, AnchorSearch):
        widget.panel = panel.part  # type: ignore[assignment]
    widget.show_result(panel.result if isinstance(panel, Explained) else panel)


def stacks(panels: Sequence[Panel]) -> list[list[Panel]]:
    """The panels in columns, from the left."""
    columns: list[list[Panel]] = []
    for panel in panels:
        columns[-1].append(panel) if panel.below else columns.append([panel])
    return columns


class PanelBox(QWidget):
    """A panel under its title."""

    moved = Signal(str, object)
    failed = Signal(str)

    def __init__(self, panel: Panel, scale: float, veiled: str) -> None:
        super().__init__()
        self.panel = panel
        self.title = Label(panel.title, "strong", elide=True)
        kind = widget_class(panel)
        self.content = kind(scale) if kind is WordRemover else kind()
        if isinstance(self.content, Chart):
            self.content.set_magnification(_CHART_SHARE * scale)
            self.content.failed.connect(self.failed)
        if not isinstance(panel, Explained):
            self.content.moved.connect(self._move)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        words = Label(veiled, tone="muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.veil = framed("well", column(words))
        self.setLayout(column(self.title, (self.content, 1), (self.veil, 1), spacing=6))
        self.veil.hide()

    def set_veiled(self, veiled: bool) -> None:
        self.content.setVisible(not veiled)
        self.veil.setVisible(veiled)

    def show_panel(self, panel: Panel) -> None:
        self.panel = panel
        self.title.setText(panel.title)
        show_panel(self.content, panel)

    def _move(self, value: object) -> None:
        self.moved.emit(self.panel.control, value)


def figures_of(scene: Scene, labels: Mapping[str, str]) -> list[Figure]:
    return [Figure(labels[name], scene.facts[name].text, "") for name in scene.figures]


class FigureStrip(PanelChart):
    result: list[Figure]

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.setAccessibleName(tr("Figures", context="numbers"))
        self.set_magnification(scale)
        self.setFixedHeight(round(FIGURES_HEIGHT * scale))

    def heading(self) -> tuple[str, str]:
        return tr("Figures", context="numbers"), ""

    def table(self) -> list[list[str]]:
        return [
            [tr("Figure", context="number"), tr("Value")],
            *([figure.name, figure.value] for figure in self.result),
        ]

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        draw_figures(canvas, self.result, area.left(), area.top(), area.width())
