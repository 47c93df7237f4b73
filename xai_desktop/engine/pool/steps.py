"""Evaluates the pool in its order, and fits the surrogate at each look."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.pool.design import looks, pool_masks
from xai_desktop.engine.pool.process import GaussianProcess
from xai_desktop.engine.query import Query

_MASKS_AT_ONCE = 32  # so that methods that take turns on the model stay together


class PoolLook(NamedTuple):
    process: GaussianProcess  # its first two masks keep all parts and none
    parts: Ints  # those that it knows; hiding any other changes nothing
    size: int  # of the pool so far
    is_last: bool


def pool_steps(
    query: Query, worth: Callable[[Floats], Floats], size: int, seed: int, fewest: int = 0
) -> Iterator[PoolLook | None]:
    """`worth` gives one number for each row of outputs. No look is at under `fewest` masks."""
    around = query.neighborhood
    idle = around.game(None, seed).idle
    parts = np.flatnonzero(~idle | idle.all())
    # Drawn over all parts, so that painting one out leaves half of the inputs as they were.
    masks, values = pool_masks(len(idle), size, seed), np.empty(0)
    for end in looks(len(masks)):
        for start in range(len(values), end, _MASKS_AT_ONCE):
            outputs = yield from query.outputs(masks[start : min(start + _MASKS_AT_ONCE, end)])
            values = np.append(values, worth(outputs))
        if end >= min(fewest, len(masks)):
            halves = masks[:end:2, parts]
            first = np.sort(np.unique(halves ^ halves[:, :1], axis=0, return_index=True)[1])
            distinct = np.arange(end).reshape(-1, 2)[first].ravel()
            process = _fitted(masks[distinct][:, parts].tobytes(), values[distinct].tobytes())
            yield PoolLook(process, parts, end if end < len(masks) else size, end == len(masks))


@lru_cache(maxsize=4)
def _fitted(masks: bytes, values: bytes) -> GaussianProcess:
    """Methods in the same units share the fit too."""
    numbers = np.frombuffer(values)
    kept = np.frombuffer(masks, dtype=bool).reshape(len(numbers), -1)
    return GaussianProcess.fitted(kept.astype(np.float64), numbers)
