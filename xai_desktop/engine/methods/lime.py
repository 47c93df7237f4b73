"""LIME.

Ribeiro, Singh and Guestrin, "'Why Should I Trust You?': Explaining the Predictions of Any
Classifier", KDD 2016.
"""

from collections.abc import Iterator
from typing import Any

from xai_desktop.engine.case import Case
from xai_desktop.engine.lime import LimeSettings
from xai_desktop.engine.method import Budget, Method, distinct_variations, power_of_two
from xai_desktop.engine.results import LimeResult


class Lime(Method):
    result, settings = LimeResult, LimeSettings
    title, doing = "LIME", "Fitting LIME"
    terms = ("lime", "r2")
    order, frugal = 30, True

    def run(self, case: Case, **options: Any) -> Iterator[LimeResult]:
        return case.lime(**options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        samples = case.neighborhood.effort.lime_samples
        if affordable is None:
            return Budget(min(samples, distinct_variations(case)))
        samples = power_of_two(affordable, max(2 * len(case.parts), 128), samples)
        return Budget(min(samples, distinct_variations(case)), {"samples": samples})


METHOD = Lime()
