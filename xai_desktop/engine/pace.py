"""How slow a model is, and budgets that fit it.

Timing only ever chooses settings. They are recorded with each result, which can therefore be
repeated on any machine.
"""

from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from xai_desktop.engine.case import Case
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.shapley.sampled import least_budget

SLOW_SECONDS = 20.0
_SECONDS_A_METHOD = 30.0
_SECONDS_A_CALL = 0.05
_TYPICAL_ANCHOR_SHARE = 0.1  # of its budget
_SEARCH_REPEATS = 2


@dataclass(frozen=True)
class Pace:
    seconds: float  # for all three methods, with the options below
    slow: bool = False
    shap: dict[str, Any] = field(default_factory=dict)
    lime: dict[str, Any] = field(default_factory=dict)
    anchor: dict[str, Any] = field(default_factory=dict)


def measure(case: Case) -> Pace:
    """Times the model. A slow one also gets smaller batches, so that Stop stays quick."""
    neighborhood, effort = case.neighborhood, case.neighborhood.effort
    per_row, players = _seconds_a_row(neighborhood), len(case.parts)
    if per_row * neighborhood.rows_per_call > 4 * _SECONDS_A_CALL:
        case.model.batch_rows = _power_of_two(2 * _SECONDS_A_CALL / per_row, 2, 4096)
    copies = 100 if neighborhood.kind == "table" else 1
    coalitions = min(2**players, effort.coalitions)
    # A few words or regions have few variations, and those are seldom asked about twice.
    distinct = np.inf if neighborhood.kind == "table" else 2.0 ** min(players, 64)
    searched = min(_TYPICAL_ANCHOR_SHARE * effort.anchor_draws, _SEARCH_REPEATS * distinct)
    rows = coalitions * copies + min(effort.lime_samples, distinct) + searched
    if neighborhood.predictor == "compiled" or rows * per_row <= SLOW_SECONDS:
        return Pace(rows * per_row)
    affordable = _SECONDS_A_METHOD / per_row
    least = 2 * least_budget(players)
    copies = min(copies, max(int(affordable / min(coalitions, 4 * least)), 10))
    budget = _power_of_two(affordable / copies, least, max(effort.coalitions, least))
    samples = _power_of_two(affordable, max(2 * players, 128), effort.lime_samples)
    draws = _power_of_two(2 * affordable, 2048, effort.anchor_draws)
    rows = min(budget, 2**players) * copies + min(samples, distinct)
    return Pace(
        (rows + min(draws, _SEARCH_REPEATS * distinct)) * per_row,
        slow=True,
        shap={"budget": budget} | ({"background": copies} if copies > 1 else {}),
        lime={"samples": samples},
        anchor={"budget": draws, "beam": 1 if draws < 20_000 else 2},
    )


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
        flat, before = neighborhood.kind == "table" and elapsed < 1.5 * before, elapsed
        long = elapsed > 2 * _SECONDS_A_CALL and not flat
        # Never judged by the first call alone, which may pay for a cold start.
        if seconds[1:] and (long or count >= neighborhood.rows_per_call):
            return max(min(seconds), 1e-9)
        quick = elapsed <= _SECONDS_A_CALL or (flat and seconds[1:])
        count = min(count * (8 if quick else 2), neighborhood.rows_per_call)


def _power_of_two(wanted: float, least: int, most: int) -> int:
    """Coarse steps, so that the noise in a timing seldom changes a setting."""
    return min(max(1 << max(int(wanted).bit_length() - 1, 0), least), most)
