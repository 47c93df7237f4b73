"""Shapley values of a network, read from the surrogate of the pool."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xai_desktop.engine.pool.readings import is_settled, read
from xai_desktop.engine.pool.steps import pool_steps
from xai_desktop.engine.shapley.contrast import output_in
from xai_desktop.engine.shapley.sampled import require_budget
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction


def pooled(
    value_function: ValueFunction, budget: int, seed: int, settles: bool
) -> Iterator[ShapleyEstimate | None]:
    """If it `settles`, it ends as soon as the leading parts have."""
    require_budget(value_function.count, budget)
    worth = partial(output_in, output=value_function.output)
    for look in pool_steps(value_function.query, worth, budget, seed):
        if look is None:
            yield None
            continue
        process = look.process
        found = read(process, process.shapley_sections(), np.eye(len(look.parts)))
        whole, base = process.values[:2]
        values = found.weights + (whole - base - found.weights.sum()) / len(look.parts)  # rounding
        done = look.is_last or (settles and is_settled(values, found.stderr, look.size))
        progress = 1.0 if done else look.size / budget
        yield ShapleyEstimate(progress, base, values, found.covariance, coalitions=look.size)
        if done:
            return
