"""How slow a model is, and budgets that fit it.

A copy of a model is judged by its size, and only a black box is timed. Its cost chooses settings,
which are recorded with each result. Given that cost again, it chooses the same ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from xai_desktop.engine.batches import Cost
from xai_desktop.engine.case import Case
from xai_desktop.engine.method import Budget, distinct_variations
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.masked import MaskedNeighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.pool.design import FIRST_LOOK, is_pooled, pool_masks
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.tree import trees_for

SLOW_SECONDS = 20.0
_SECONDS_A_METHOD = 30.0
_CALLS_A_CASE = 60  # that larger batches cannot spare, such as the rounds of a search
_TELLING_SECONDS = 0.05
_BEYOND_DELAY_SECONDS = 0.5
_MOST_TIMED_ROWS = 4096


@dataclass(frozen=True)
class ModelSpeed:
    seconds: float  # for all methods on one case, within their budgets
    slow: bool = False
    budgets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    cost: Cost | None = None  # that the budgets follow from, if it came from a clock
    # The budgets of methods that run only on request, and so make no model slow.
    on_request: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    pooled: bool = False

    @property
    def waits(self) -> bool:
        """Whether a case waits for Start. A pool is bounded, and is drawn as it comes."""
        return self.slow and not self.pooled

    def options(self, method: str) -> dict[str, int]:
        """Those that fit the method to the model. A quick one needs none."""
        return dict(self.budgets.get(method) or self.on_request.get(method, {}))


def measure(case: Case, remembered: Cost | None = None) -> ModelSpeed:
    """A slow model also gets smaller batches, so that Stop stays quick.

    With a `remembered` cost, today's decides only the batches and whether to ask before starting.
    """
    neighborhood = case.neighborhood
    methods = [each for each in METHODS.values() if each.is_due(neighborhood.kind, (), case.model)]
    nominal, shap_row = _nominal(neighborhood)
    now = nominal or (_timed_network if case.model.network else _timed)(neighborhood)
    kept = nominal or remembered or now
    network = bool(case.model.network)  # its batches follow from its size
    if not network and now.row * neighborhood.rows_per_call > 2 * now.batch_seconds:
        case.model.batch_rows = now.batch_rows

    def row_seconds(name: str, cost: Cost) -> float:
        if name == "shap" and shap_row is not None:
            return shap_row
        return cost.in_batches

    def seconds(budgets: Mapping[str, Budget], cost: Cost) -> float:
        apart = sum(row_seconds(name, cost) * budget.rows for name, budget in budgets.items())
        return min(apart, cost.in_batches * distinct_variations(case))

    budgets = {method.name: method.budget(case) for method in methods}
    if seconds(budgets, kept) > SLOW_SECONDS:
        fitted = dict(budgets)
        for method in methods:
            each = row_seconds(method.name, kept)
            # A copy may be slow to predict, and still quick to mix rows.
            if not nominal or each * budgets[method.name].rows > _SECONDS_A_METHOD / 4:
                fitted[method.name] = method.budget(case, _SECONDS_A_METHOD / each)
        # A method that needs no cut has found a shorter way, as for a model that is a sum.
        budgets |= {name: budget for name, budget in fitted.items() if not budget.options}
        budgets = fitted if seconds(budgets, kept) > SLOW_SECONDS else budgets
    total = seconds(budgets, now) + _CALLS_A_CASE * now.call
    options = {name: budget.options for name, budget in budgets.items() if budget.options}
    slow = bool(options) or total > SLOW_SECONDS
    affordable = _SECONDS_A_METHOD / max(kept.in_batches, 1e-9)
    on_request = {
        each.name: each.budget(case, affordable).options
        for each in METHODS.values()
        if each.on_request and neighborhood.kind in each.kinds
        if affordable < each.budget(case).rows
    }
    cost = None if nominal else kept
    pooled = is_pooled(neighborhood, None)
    return ModelSpeed(total, slow, {} if pooled else options, cost, on_request, pooled)


def _nominal(neighborhood: Neighborhood) -> tuple[Cost | None, float | None]:
    """For a copy: the cost of its predictions, and the seconds of one mixed row for SHAP."""
    if not isinstance(neighborhood, TableNeighborhood):
        return None, None
    fast, settings = neighborhood.fast, ShapSettings()
    if (row := fast.mix_seconds(False)) is None:
        return None, None
    every = settings.enumerates(len(neighborhood.groups), neighborhood.effort)
    return Cost(0.0, row), 0.0 if trees_for(fast, settings) else fast.mix_seconds(every)


def _timed_network(neighborhood: Neighborhood) -> Cost:
    """One batch of the pool's, which is kept: the methods would ask for it next."""
    assert isinstance(neighborhood, MaskedNeighborhood)
    masks, kept = pool_masks(len(neighborhood.parts), FIRST_LOOK, 0), neighborhood.evaluations
    new = [kept.recall(key, "scores") is None for key in neighborhood.fingerprints(masks)]
    masks = (masks[new] if any(new) else masks)[: min(neighborhood.rows_per_call, 32)]
    started = perf_counter()
    outputs = neighborhood.answer(masks)
    seconds = perf_counter() - started
    for key, scores in zip(neighborhood.fingerprints(masks), outputs, strict=True):
        kept.keep(key, "scores", scores)
    neighborhood.rows_untold += len(masks)
    return Cost(0.0, seconds / len(masks))


def _timed(neighborhood: Neighborhood) -> Cost:
    """Asks about more and more rows, until they take clearly longer than the call itself."""
    random, most = np.random.default_rng(0), min(neighborhood.rows_per_call, _MOST_TIMED_ROWS)

    def seconds(count: int) -> float:
        recipes = neighborhood.sample([()], random.random((count, neighborhood.dimensions)))
        started = perf_counter()
        neighborhood.answer(recipes)
        return perf_counter() - started

    # Other work on the machine only ever adds time, as does a cold start. So the least counts.
    call = min(seconds(1), seconds(1))
    count, slopes = 1, list[float]()  # of the latest calls, as long as each was long
    while count < most or count == 1:
        step = 2 if slopes else 8 if call < _TELLING_SECONDS else 4
        count, long = max(min(step * count, most), 2), call + max(call, _TELLING_SECONDS)
        taken = seconds(count)
        if long < taken < _BEYOND_DELAY_SECONDS:
            taken = min(taken, seconds(count))
        call = min(call, taken)
        slope = (taken - call) / (count - 1)
        slopes = [*slopes[-1:], slope] if taken > long else []
        if slopes[1:] and slope > 0.7 * slopes[0]:  # a delay does not grow with the rows
            break
    row = max(min([slope, *slopes]), 1e-9)
    return Cost(max(call - row, 0.0), row)
