"""How slow a model is, and budgets that fit it.

Timing only ever chooses settings. They are recorded with each result, which can therefore be
repeated on any machine.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from xai_desktop.engine.case import Case
from xai_desktop.engine.method import power_of_two
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.neighborhoods.base import Neighborhood

SLOW_SECONDS = 20.0
_SECONDS_A_METHOD = 30.0
_SECONDS_A_CALL = 0.05


@dataclass(frozen=True)
class ModelSpeed:
    seconds: float  # for all methods on one case, within their budgets
    slow: bool = False
    budgets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    def options(self, method: str) -> dict[str, int]:
        """Those that fit the method to the model. A quick one needs none."""
        return dict(self.budgets.get(method, {}))


def measure(case: Case) -> ModelSpeed:
    """Times the model. A slow one also gets smaller batches, so that Stop stays quick."""
    neighborhood = case.neighborhood
    per_row = _seconds_a_row(neighborhood)
    if per_row * neighborhood.rows_per_call > 4 * _SECONDS_A_CALL:
        case.model.batch_rows = power_of_two(2 * _SECONDS_A_CALL / per_row, 2, 4096)
    methods = [method for method in METHODS.values() if neighborhood.kind in method.kinds]
    seconds = per_row * sum(method.budget(case).rows for method in methods)
    if neighborhood.predictor == "compiled" or seconds <= SLOW_SECONDS:
        return ModelSpeed(seconds)
    fitted = {method.name: method.budget(case, _SECONDS_A_METHOD / per_row) for method in methods}
    seconds = per_row * sum(budget.rows for budget in fitted.values())
    return ModelSpeed(seconds, True, {name: budget.options for name, budget in fitted.items()})


def _seconds_a_row(neighborhood: Neighborhood) -> float:
    random, count, seconds = np.random.default_rng(0), 2, []
    before = np.inf
    while True:
        recipes = neighborhood.sample([()], random.random((count, neighborhood.dimensions)))
        started = perf_counter()
        neighborhood.answer(recipes)
        elapsed = perf_counter() - started
        seconds.append(elapsed / count)
        # Some pipelines cost much for each call and little for each row. Small batches are worse.
        flat, before = not neighborhood.masked and elapsed < 1.5 * before, elapsed
        long = elapsed > 2 * _SECONDS_A_CALL and not flat
        # Never judged by the first call alone, which may pay for a cold start.
        if seconds[1:] and (long or count >= neighborhood.rows_per_call):
            return max(min(seconds), 1e-9)
        quick = elapsed <= _SECONDS_A_CALL or (flat and seconds[1:])
        count = min(count * (8 if quick else 2), neighborhood.rows_per_call)
