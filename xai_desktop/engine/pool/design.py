"""Which masks are in the pool, how many, and when a method draws on it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice
from math import comb

import numpy as np

from xai_desktop.engine.arrays import Mask
from xai_desktop.engine.neighborhoods.base import Neighborhood

FIRST_LOOK = 60
MOST_POOLED = 2048  # beyond it a fit costs more than it saves
_MOST_FOR_A_FUNCTION = 1000  # below every default, which suits a function that is cheap
_USUAL = {"text": 320, "image": 512}
_MASKS_A_PART, _FEWEST_A_PART = 10, 4
_CANDIDATES = 16
_GOLDEN = (5**0.5 - 1) / 2


def pool_size(neighborhood: Neighborhood) -> int:
    parts = len(neighborhood.parts)
    wanted = max(_USUAL[neighborhood.kind], _MASKS_A_PART * parts)
    return max(min(wanted, MOST_POOLED), _FEWEST_A_PART * parts)


def is_pooled(neighborhood: Neighborhood, asked: int | None) -> bool:
    """For a network, and for a function that is given as few evaluations as a network would be."""
    network = neighborhood.model.network
    if not neighborhood.masked or network is False:
        return False
    if network:
        return (asked or pool_size(neighborhood)) <= MOST_POOLED
    return asked is not None and asked <= _MOST_FOR_A_FUNCTION


def looks(size: int) -> list[int]:
    """The counts of masks after which there is a new estimate."""
    steps = [FIRST_LOOK, 128, 256, 384, 512, 768, 1024, 1536]
    return [*(each for each in steps if each == FIRST_LOOK < size or each < 0.8 * size), size]


@lru_cache(maxsize=16)
def pool_masks(parts: int, size: int, seed: int) -> Mask:
    """All parts and none, then each mask with its complement. A larger pool begins alike."""
    halves = [np.ones(parts, dtype=bool), *islice(_halves(parts, seed), size // 2 - 1)]
    masks = np.stack([halves, np.logical_not(halves)], axis=1).reshape(-1, parts)
    masks.flags.writeable = False
    return masks


def _halves(parts: int, seed: int) -> Iterator[Mask]:
    """Every size is equally frequent, until it is used up. No mask comes twice.

    Of a few candidates, the one least like those before is taken: it tells the parts apart best.
    """
    random = np.random.default_rng(seed)
    left = {
        size: comb(parts, size) // (1 + (2 * size == parts)) for size in range(1, parts // 2 + 1)
    }
    seen, overlaps, start = set[bytes](), np.zeros((parts, parts)), random.random()
    for turn in count():
        if not any(left.values()):
            return
        drawn = 1 + int((start + turn * _GOLDEN) % 1 * (parts - 1))
        if not left[size := min(drawn, parts - drawn)]:
            continue
        candidates = list[Mask]()
        while not candidates:
            masks = random.random((_CANDIDATES, parts)).argsort(axis=1) < size
            candidates = [each for each in masks if (each ^ each[0]).tobytes() not in seen]
        centred = np.array(candidates) - size / parts
        best = int(((centred @ overlaps) * centred).sum(axis=1).round(9).argmin())
        seen.add((candidates[best] ^ candidates[best][0]).tobytes())
        overlaps += np.outer(centred[best], centred[best])
        left[size] -= 1
        yield candidates[best]
