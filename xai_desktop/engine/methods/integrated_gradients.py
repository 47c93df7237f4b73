"""Integrated Gradients.

Sundararajan, Taly and Yan, "Axiomatic Attribution for Deep Networks", ICML 2017.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from xai_desktop.engine.agreement import Measurement
from xai_desktop.engine.case import Case
from xai_desktop.engine.gradients.integrated import (
    IntegratedGradientsSettings,
    integrated_gradients,
    with_gap_notice,
)
from xai_desktop.engine.gradients.method import GradientMethod
from xai_desktop.engine.gradients.result import IntegratedGradientsResult
from xai_desktop.engine.method import Budget, weight_lines
from xai_desktop.engine.results import Attribution, Prediction, Result
from xai_desktop.engine.vocabulary import fill_words
from xai_desktop.messages import ClassText, Message, Phrase

QUESTION = Phrase(
    "What each part adds as all of them fade in together. LIME and SHAP ask something else: what "
    "hiding a part would do."
)
_PASSES_A_STEP = 3  # forward, and about twice that back


def baseline_of(result: IntegratedGradientsResult) -> Message | str:
    if result.heat is None:
        if result.baseline == "zeros":
            return Phrase("zeros in place of each word")
        return Phrase("{token} in place of each word", token=result.baseline)
    return fill_words(str(result.settings.get("fill")))


class IntegratedGradients(GradientMethod):
    result, settings = IntegratedGradientsResult, IntegratedGradientsSettings
    title, doing = "Integrated Gradients", ClassText("Adding up gradients")
    terms = ("integrated_gradients", "completeness")
    kinds = frozenset({"image", "text"})
    order, on_request, needs = 50, True, "path_slopes"
    tolerance = 3.0

    def run(self, case: Case, **options: Any) -> Iterator[IntegratedGradientsResult]:
        return integrated_gradients(case, **options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        """It draws from its first steps on, so a slow model needs no smaller limit."""
        return Budget(_PASSES_A_STEP * IntegratedGradientsSettings().steps)

    def stopped(self, snapshot: Result) -> Result | None:
        assert isinstance(snapshot, IntegratedGradientsResult)
        return super().stopped(replace(snapshot, notices=with_gap_notice(snapshot)))

    def figures(self, result: Attribution) -> dict[str, Measurement]:
        return {"base": Measurement(result.base)}

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, IntegratedGradientsResult)
        way = Phrase(
            "From {base:number} with {baseline} to {prediction:number}, in {steps:,} steps. The "
            "weights miss that change by {gap:number,2}:",
            base=result.base,
            baseline=baseline_of(result),
            prediction=result.prediction,
            steps=result.steps,
            gap=abs(result.gap),
        )
        return ["", self.heading(result), QUESTION.text, way.text, *weight_lines(result)]

    def particulars(self, result: Any) -> list[str]:
        said = (
            Phrase("baseline: {baseline}", baseline=baseline_of(result)),
            Phrase("{steps:,} steps", steps=result.steps),
            Phrase("completeness gap {gap:number,2}", gap=abs(result.gap)),
        )
        return [*(each.text for each in said), *super().particulars(result)]


METHOD = IntegratedGradients()
