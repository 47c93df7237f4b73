"""Weighted samples, and the sums that a linear fit needs from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.stats import qmc

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.neighborhoods.base import Perturbed
from xai_desktop.errors import XaiError

SCRAMBLES = 8
_BITS = 30


def scrambles(samples: int, dimensions: int, seed: int) -> Iterator[Floats]:
    """Independent blocks of evenly spread uniform numbers, `samples` in all.

    Each is one Sobol net with its binary digits flipped at random.
    """
    net = _net((-(-samples // SCRAMBLES) - 1).bit_length(), dimensions)
    flips = np.random.default_rng(seed).integers(1 << _BITS, size=(SCRAMBLES, dimensions))
    for at, flip in enumerate(flips.astype(np.int32)):
        yield (net[: (samples + at) // SCRAMBLES] ^ flip) / (1 << _BITS)


@lru_cache(maxsize=2)
def _net(power: int, dimensions: int) -> np.ndarray:
    points = qmc.Sobol(dimensions, bits=_BITS, rng=0).random_base2(power)
    return np.asfortranarray(points * (1 << _BITS), dtype=np.int32)


def kernel(distances: Floats, width: float) -> Floats:
    return np.exp(-((distances / width) ** 2))


def closeness(drawn: Perturbed, width: float, blocks: int | Ints) -> Floats:
    """The samples' weights, of which each of the `blocks` must have some."""
    weights = kernel(drawn.distances, width) * drawn.corrections
    if min(map(np.sum, np.split(weights, blocks))) < 1e-200:
        raise XaiError(
            "A kernel width of {width:number} gives no sample a weight. Widen it.", width=width
        )
    return weights


@dataclass(frozen=True)
class SampleBlock:
    """The samples of one Sobol scramble. Blocks are independent of each other."""

    features: Floats
    outputs: Floats
    weights: Floats

    def squared_error(self, guesses: Floats | float) -> float:
        return float(self.weights @ (self.outputs - guesses) ** 2)

    @cached_property
    def products(self) -> Floats:
        """Weighted cross-products of (1, features, output)."""
        table = np.empty((self.features.shape[1] + 2, len(self.outputs)))
        table[0] = np.sqrt(self.weights)
        np.multiply(self.features.T, table[0], out=table[1:-1])
        table[-1] = self.outputs * table[0]
        return table @ table.T


class Moments:
    """Weighted means and centred cross-products of the samples of several blocks."""

    def __init__(self, blocks: Sequence[SampleBlock]) -> None:
        products = sum((block.products for block in blocks[1:]), blocks[0].products)
        means = products[0, 1:] / products[0, 0]
        centred = products[1:, 1:] - np.outer(means, products[0, 1:])
        self.count = sum(len(block.outputs) for block in blocks)
        self.feature_means, self.output_mean = means[:-1], float(means[-1])
        self.gram, self.cross = centred[:-1, :-1], centred[:-1, -1]
        self.varies = self.gram.diagonal() > 1e-10 * products.diagonal()[1:-1]
        self.varying = self.varies.nonzero()[0]

    def solve(self, chosen: Ints, penalty: float, cross: Floats | None = None) -> Floats:
        """Ridge weights of the `chosen` features; with `cross`, for other outputs' products."""
        gram = self.gram[chosen[:, None], chosen]
        # The trace of a penalty keeps features that always move together solvable.
        gram.flat[:: len(gram) + 1] += penalty + 1e-12 * gram.diagonal() + 1e-300
        return np.linalg.solve(gram, self.cross[chosen] if cross is None else cross)
