"""A split as CatBoost makes it: hash some features of the row, and look the hash up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.trees.forest import Forest

Hashes = NDArray[np.uint64]
NO_HASH = 2**64 - 1  # CatBoost's mark of an empty bucket
_MULTIPLIER, _MODULUS = 0x4906BA494954CB65, 2**64


class Element(NamedTuple):
    """Whether a number is above `threshold`, whether a category is `level`, or else a category."""

    feature: int
    threshold: float | None = None
    missing_is_above: bool = False
    level: int | None = None

    def read(self, values: Floats) -> Hashes:
        """A category's value is its 32-bit hash, which CatBoost widens as a signed number."""
        if self.threshold is not None:
            above = (values > self.threshold) | (np.isnan(values) & self.missing_is_above)
            return above.astype(np.uint64)
        if self.level is not None:
            return (values == self.level).astype(np.uint64)
        return values.astype(np.uint32).astype(np.int32).astype(np.uint64)


@dataclass(frozen=True, eq=False)
class Combination:
    elements: tuple[Element, ...]
    known: Hashes  # those met in training, in order, and then NO_HASH for all others

    def share(self, at: int, values: Floats) -> Hashes:
        """What one element adds to the hash. Each step is h ← m·(h + m·value), so it is a sum."""
        factor = pow(_MULTIPLIER, len(self.elements) - at + 1, _MODULUS)
        return self.elements[at].read(values) * np.uint64(factor)

    def find(self, hashes: Hashes) -> Any:
        places = np.searchsorted(self.known, hashes)
        return np.where(self.known[places] == hashes, places, len(self.known) - 1)


@dataclass(frozen=True, eq=False)
class CombinationSplit:
    combination: Combination
    goes_right: Mask  # for each of its known hashes

    @classmethod
    def on(cls, element: Element) -> "CombinationSplit":
        """A plain split, which sends to the right the rows for which `element` holds."""
        known = np.array([pow(_MULTIPLIER, 2, _MODULUS), NO_HASH], dtype=np.uint64)
        return cls(Combination((element,), known), np.array([True, False]))

    @cached_property
    def exceptions(self) -> tuple[int, ...]:
        """Of a split on one category: the levels that do not go the way of an unseen one."""
        hashes = self.combination.known[self.goes_right != self.goes_right[-1]]
        levels = hashes * np.uint64(pow(_MULTIPLIER, -2, _MODULUS))
        return tuple(levels.astype(np.uint32).tolist())


@dataclass(eq=False, kw_only=True)
class SymmetricForest(Forest):
    """Each level of a tree has one split.

    Of a split on several features, `trees` hold only the first, which is a category.
    """

    splits: list[CombinationSplit]
    levels: list[list[int]]  # each tree's splits; the first gives the lowest bit of a leaf's number

    @property
    def is_plain(self) -> bool:
        """Whether `trees` say it all."""
        return all(len(split.combination.elements) == 1 for split in self.splits)

    @property
    def leaves(self) -> Floats:
        """Tree after tree × outputs."""
        return np.concatenate([tree.values[tree.left < 0] for tree in self.trees])
