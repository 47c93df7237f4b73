"""Grad-CAM.

Selvaraju and others, "Grad-CAM: Visual Explanations from Deep Networks via Gradient-based
Localization", ICCV 2017.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from xai_desktop.engine.case import Case
from xai_desktop.engine.gradients.cam import GradCamSettings, gradcam
from xai_desktop.engine.gradients.method import GradientMethod
from xai_desktop.engine.gradients.result import GradCamResult
from xai_desktop.engine.method import Budget, weight_lines
from xai_desktop.engine.results import Prediction, Result
from xai_desktop.messages import ClassText, Phrase

QUESTION = Phrase(
    "Where the network finds signs of the class. LIME and SHAP ask something else: what hiding a "
    "region would do."
)


class GradCam(GradientMethod):
    result, settings = GradCamResult, GradCamSettings
    title, doing = "Grad-CAM", ClassText("Reading the network")
    terms = ("gradcam",)
    kinds = frozenset({"image"})
    order, instant, needs = 40, True, "gradcam"

    def run(self, case: Case, **options: Any) -> Iterator[GradCamResult]:
        return gradcam(case, **options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        return Budget(2)

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, GradCamResult)
        return ["", self.heading(result), QUESTION.text, *weight_lines(result)]

    def particulars(self, result: Any) -> list[str]:
        rows, columns = len(result.heat.cells), len(result.heat.cells[0])
        said = Phrase(
            "gradient of the raw score at a map of {columns} × {rows} places",
            columns=columns,
            rows=rows,
        )
        return [said.text, *super().particulars(result)]


METHOD = GradCam()
