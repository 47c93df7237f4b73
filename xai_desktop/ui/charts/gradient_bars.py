"""The weights of Grad-CAM and Integrated Gradients, with the question that they answer."""

from PySide6.QtCore import QRectF, QSize

from xai_desktop.engine.gradients.integrated import WIDE_GAP
from xai_desktop.engine.gradients.result import GradCamResult, IntegratedGradientsResult
from xai_desktop.engine.methods import gradcam, integrated_gradients
from xai_desktop.engine.results import Part
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.axes import AXIS_HEIGHT
from xai_desktop.ui.charts.bars import Bars
from xai_desktop.ui.charts.canvas import Canvas, Run
from xai_desktop.ui.charts.figures import FIGURES_HEIGHT, Figure, draw_figures
from xai_desktop.ui.charts.labels import Amounts, quantity, subject
from xai_desktop.wording import number


class GradCamBars(Bars):
    result: GradCamResult
    name = Phrase("Grad-CAM heat")

    def heading(self) -> tuple[str, str]:
        about = tr("{quantity}: the heat in each region.", quantity=quantity(self.result))
        return tr("Where it looks (Grad-CAM)"), f"{about}\n{gradcam.QUESTION}"

    def export_size(self) -> QSize:
        return super().export_size().expandedTo(QSize(0, 28 + AXIS_HEIGHT))

    def draw(self, canvas: Canvas, area: QRectF) -> None:
        if self._used():
            super().draw(canvas, area)
        else:
            canvas.text(area.left() + 4, area.top() + 14, Run(tr("No region has heat."), "muted"))

    def _used(self) -> list[Part]:
        return [part for part in self.result.parts if part.weight]

    def _draw_key(self, canvas: Canvas, area: QRectF, y: float, hidden: int) -> None:
        """Heat has no sign."""
        more = Run(tr("{count} more", count=hidden) if hidden else "", "faint", "caption")
        room = area.width() - 20 - canvas.text(area.left() + 4, y, more)
        key = Run(tr("heat for {target}", target=subject(self.result)), "accent", "caption")
        canvas.text(area.right() - 4, y, key, align="right", room=room)


class IntegratedGradientsBars(Bars):
    result: IntegratedGradientsResult
    name = Phrase("Integrated Gradients weights")

    def heading(self) -> tuple[str, str]:
        start = integrated_gradients.baseline_of(self.result)
        about = tr(
            "{quantity}, starting from {baseline}.", quantity=quantity(self.result), baseline=start
        )
        return tr(
            "What adds up (Integrated Gradients)"
        ), f"{about}\n{integrated_gradients.QUESTION}"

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
                tr("Baseline"),
                amounts.level(result.base),
                tr(
                    "The model's answer with {baseline}.",
                    baseline=integrated_gradients.baseline_of(result),
                ),
            ),
            Figure(
                tr("This case"), amounts.level(result.prediction), tr("The model's answer for it.")
            ),
            Figure(
                tr("Gap", context="shortfall of a sum"),
                number(abs(result.gap), 2),
                tr(
                    "The weights should add up to the change from the baseline to this "
                    "case. They miss it by this much, since the slope is read at only so "
                    "many steps."
                ),
                "warn" if result.gap_share > WIDE_GAP else "text",
                " " + tr("after {steps:,} steps", steps=result.steps),
                is_hint=True,
            ),
        ]
