"""The weights of Grad-CAM and Integrated Gradients, with the question that they answer."""

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.gradients.integrated import WIDE_GAP
from xai_desktop.engine.gradients.result import GradCamResult, IntegratedGradientsResult
from xai_desktop.engine.methods import gradcam, integrated_gradients
from xai_desktop.engine.results import Part
from xai_desktop.ui.charts.axes import AXIS_HEIGHT
from xai_desktop.ui.charts.bars import Bars
from xai_desktop.ui.charts.canvas import Canvas, Run
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import Amounts, quantity, subject
from xai_desktop.wording import number


class GradCamBars(Bars):
    result: GradCamResult
    name = "Grad-CAM heat"

    def heading(self) -> tuple[str, str]:
        about = f"{quantity(self.result)}: the heat in each region.\n{gradcam.QUESTION}"
        return "Where it looks (Grad-CAM)", about

    def export_size(self) -> QSize:
        return super().export_size().expandedTo(QSize(0, 28 + AXIS_HEIGHT))

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        if self._used():
            super().draw(canvas, area)
        else:
            canvas.text(area.left() + 4, area.top() + 14, Run("No region has heat.", "muted"))

    def _used(self) -> list[Part]:
        return [part for part in self.result.parts if part.weight]

    def _draw_key(self, canvas: Canvas, area: QRectF, y: float, hidden: int) -> None:
        """Heat has no sign."""
        more = Run(f"{hidden} more" if hidden else "", "faint", "caption")
        room = area.width() - 20 - canvas.text(area.left() + 4, y, more)
        key = Run(f"heat for {subject(self.result)}", "accent", "caption")
        canvas.text(area.right() - 4, y, key, align="right", room=room)


class IntegratedGradientsBars(Bars):
    result: IntegratedGradientsResult
    name = "Integrated Gradients weights"

    def heading(self) -> tuple[str, str]:
        start = integrated_gradients.baseline_of(self.result)
        about = f"{quantity(self.result)}, starting from {start}.\n{integrated_gradients.QUESTION}"
        return "What adds up (Integrated Gradients)", about

    def table(self) -> list[list[str]]:
        return [*super().table(), *([each.name, each.value, ""] for each in self._figures())]

    def export_size(self) -> QSize:
        return super().export_size() + QSize(0, FIGURES_HEIGHT)

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        bottom = area.bottom() - FIGURES_HEIGHT
        draw_figures(canvas, self._figures(), area.left(), bottom, area.width())
        super().draw(canvas, area.adjusted(0, 0, 0, -FIGURES_HEIGHT))

    def _figures(self) -> list[Figure]:
        result, amounts = self.result, Amounts.of(self.result)
        return [
            Figure(
                "Baseline",
                amounts.level(result.base),
                f"The model's answer with {integrated_gradients.baseline_of(result)}.",
            ),
            Figure("This case", amounts.level(result.prediction), "The model's answer for it."),
            Figure(
                "Gap",
                number(abs(result.gap), 2),
                "The weights should add up to the change from the baseline to this case. They "
                "miss it by this much, since the slope is read at only so many steps.",
                "warn" if result.gap_share > WIDE_GAP else "text",
                f" after {result.steps:,} steps",
                is_hint=True,
            ),
        ]
