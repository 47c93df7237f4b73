"""Shapley values of any model, from a sample of the coalitions."""

from collections.abc import Iterator

import numpy as np

from xai_desktop.engine.shapley.coalitions import draw_pairs
from xai_desktop.engine.shapley.regression import estimate
from xai_desktop.engine.shapley.worth import Estimate, Worth
from xai_desktop.errors import XaiError


def least_budget(players: int) -> int:
    """Fewer coalitions than this leave nothing to judge the error by."""
    return min(3 * players + 6, 2**players)


def sampled(worth: Worth, budget: int, seed: int) -> Iterator[Estimate | None]:
    if budget < least_budget(worth.count):
        raise XaiError(
            f"A budget of {budget:,} coalitions is too small for {worth.count} parts. "
            f"Give at least {least_budget(worth.count):,}."
        )
    base, whole = (yield from worth.ends()).tolist()
    pairs = draw_pairs(worth.count, (budget - 2) // 2, np.random.default_rng(seed))
    count, gaps = len(pairs.masks), np.empty(0)
    first = 5 * worth.count // 4 + 2  # the fewest pairs that give a usable preview
    for end in [
        *(first << doublings for doublings in range(((count - 1) // first).bit_length())),
        count,
    ]:
        masks = pairs.masks[len(gaps) : end]
        inside, outside = np.split((yield from worth.of(np.vstack([masks, ~masks]))), 2)
        gaps = np.append(gaps, inside - outside)
        yield Estimate(
            end / count, base, *estimate(pairs.first(end), gaps, whole - base, end == count)
        )
