"""Shapley values of any model, from a sample of the coalitions."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.shapley.coalitions import draw_pairs
from xai_desktop.engine.shapley.regression import estimate
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.errors import XaiError


def least_budget(players: int) -> int:
    """Fewer coalitions than this leave nothing to judge the error by."""
    return min(3 * players + 6, 2**players)


def require_budget(players: int, budget: int) -> None:
    if budget < least_budget(players):
        raise XaiError(
            "A budget of {budget:,} coalitions is too small for {count} parts. Give at least "
            "{least_budget:,}.",
            budget=budget,
            count=players,
            least_budget=least_budget(players),
        )


def sampled(
    value_function: ValueFunction, budget: int, seed: int
) -> Iterator[ShapleyEstimate | None]:
    require_budget(value_function.count, budget)
    worth, shares = value_function.by_band, value_function.shares
    base, whole = yield from worth(np.repeat([[False], [True]], value_function.count, axis=1))
    pairs = draw_pairs(value_function.count, (budget - 2) // 2, np.random.default_rng(seed))
    count, gaps = len(pairs.masks), np.empty((0, len(shares)))
    first = 5 * value_function.count // 4 + 2  # the fewest pairs that give a usable preview
    for end in [
        *(first << doublings for doublings in range(((count - 1) // first).bit_length())),
        count,
    ]:
        masks = pairs.masks[len(gaps) : end]
        inside, outside = np.split((yield from worth(np.vstack([masks, ~masks]))), 2)
        gaps, totals = np.vstack([gaps, inside - outside]), whole - base
        fit = estimate(pairs.first(end), gaps @ shares, float(totals @ shares), end == count)
        yield ShapleyEstimate(
            end / count, float(base @ shares), fit.values, fit.covariance, fit.of(gaps, totals)
        )
