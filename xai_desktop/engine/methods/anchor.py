"""Anchors.

Ribeiro, Singh and Guestrin, "Anchors: High-Precision Model-Agnostic Explanations", AAAI 2018. The
search compares rules by KL-LUCB: Kaufmann and Kalyanakrishnan, "Information Complexity in Bandit
Subset Selection", COLT 2013.
"""

from collections.abc import Iterator
from typing import Any

from xai_desktop.engine.anchors import AnchorSettings, stopped
from xai_desktop.engine.case import Case
from xai_desktop.engine.method import Budget, Method, distinct_variations, power_of_two
from xai_desktop.engine.results import Result
from xai_desktop.engine.rules import AnchorResult, Rule

_TYPICAL_SHARE = 0.1  # of its budget, that a search uses
_SEARCH_REPEATS = 2


class Anchor(Method):
    result, settings = AnchorResult, AnchorSettings
    title, doing = "Anchor", "Testing rules"
    terms = ("anchor", "precision", "coverage")
    order, takes_target, takes_rule = 20, False, True

    def run(self, case: Case, rule: Rule | None = None, **options: Any) -> Iterator[AnchorResult]:
        return case.anchor(**options) if rule is None else case.check(rule, **options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        draws = case.neighborhood.effort.anchor_draws
        most = _SEARCH_REPEATS * distinct_variations(case)
        if affordable is None:
            return Budget(min(_TYPICAL_SHARE * draws, most))
        draws = power_of_two(2 * affordable, 2048, draws)
        return Budget(min(draws, most), {"budget": draws, "beam": 1 if draws < 20_000 else 2})

    def stopped(self, snapshot: Result) -> Result | None:
        return stopped(snapshot) if isinstance(snapshot, AnchorResult) and snapshot.draws else None


METHOD = Anchor()
