"""Shapley values.

Lundberg and Lee, "A Unified Approach to Interpreting Model Predictions", NeurIPS 2017. For trees:
Lundberg and others, "From local explanations to global understanding with explainable AI for
trees", Nature Machine Intelligence 2, 2020.
"""

from collections.abc import Iterator
from typing import Any

from xai_desktop.engine.case import Case
from xai_desktop.engine.method import Budget, Method, power_of_two
from xai_desktop.engine.results import ShapResult
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.sampled import least_budget


class Shap(Method):
    result, settings = ShapResult, ShapSettings
    title, doing = "SHAP", "Computing Shapley values"
    terms = ("shap", "background")
    order, immediate = 10, True

    def run(self, case: Case, **options: Any) -> Iterator[ShapResult]:
        return case.shap(**options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        players, most = len(case.parts), case.neighborhood.effort.coalitions
        copies = 1 if case.neighborhood.masked else ShapSettings.background
        coalitions, least = min(2**players, most), 2 * least_budget(players)
        if affordable is None:
            return Budget(coalitions * copies)
        copies = min(copies, max(int(affordable / min(coalitions, 4 * least)), 10))
        budget = power_of_two(affordable / copies, least, max(most, least))
        options = {"budget": budget} | ({"background": copies} if copies > 1 else {})
        return Budget(min(budget, 2**players) * copies, options)


METHOD = Shap()
