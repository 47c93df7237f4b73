"""The copies of base learners. Each gives outputs × rows, for rows of cells or for mixes."""

from functools import cached_property
from typing import Protocol

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.graph import Layers, Learner
from xai_desktop.engine.compiled.linear import Additive
from xai_desktop.engine.compiled.mixes import Mixes, every_coalition
from xai_desktop.engine.compiled.tree_copy import copy_trees
from xai_desktop.engine.trees.forest import Forest

_CACHED_NUMBERS = 2**16  # in one step of the layers, so that they stay in the processor's cache
_EFFECTS_AT_ONCE = 2**21


class LearnerCopy(Protocol):
    cuts: list[Floats]  # for each column, the cells at which its answer may jump

    def predict(self, cells: Floats) -> Floats: ...

    def mixed(self, mixes: Mixes) -> Floats: ...

    def seconds(self, enumerated: bool) -> float:
        """The nominal cost of one mix."""


def copy_of(learner: Learner, encoding: Encoding, domain: Domain) -> LearnerCopy:
    if isinstance(learner.core, Layers):
        return LayersCopy(learner.core, encoding, domain)
    return ForestCopy(learner.core, encoding, domain, learner.total)


class ForestCopy:
    def __init__(
        self, forest: Forest, encoding: Encoding, domain: Domain, total: float | None
    ) -> None:
        self.trees = copy_trees(forest, encoding, domain, total)
        self.cuts = self.trees.cuts
        self._forest, self._columns = forest, len(encoding.schema.columns)

    def predict(self, cells: Floats) -> Floats:
        return self.trees.predict(cells).T

    def mixed(self, mixes: Mixes) -> Floats:
        if mixes.chosen is not None or self.trees.flat is None:
            return self.predict(mixes.cells)
        from xai_desktop.engine.trees.coalitions import coalition_outputs  # imports numba

        return coalition_outputs(self.trees.flat, mixes.row, mixes.background, mixes.players)

    def seconds(self, enumerated: bool) -> float:
        trees, depth = self._size
        if not enumerated or self.trees.flat is None:
            return 1e-8 * self._columns + 1e-10 * trees * depth**2
        walk = 2e-9 * trees * 2 ** min(depth, 11) / 2 ** min(self._columns, 12)
        return 6e-9 * len(self._forest.intercepts) + walk

    @cached_property
    def _size(self) -> tuple[int, float]:
        """How many trees there are, and how deep one would be if it were balanced."""
        nodes = [len(tree.left) for tree in self._forest.trees]
        return len(nodes), max(float(np.log2(np.mean(nodes) + 1)) - 1, 1.0)


class LayersCopy:
    def __init__(self, layers: Layers, encoding: Encoding, domain: Domain) -> None:
        self.first, self._layers = Additive(layers, encoding, domain), layers
        self._columns, self._width = len(encoding.schema.columns), len(layers.intercepts)
        self.cuts = [encoding.marks(at) for at in range(self._columns)]

    def predict(self, cells: Floats) -> Floats:
        step = max(_CACHED_NUMBERS // self._width, 64)
        blocks = (cells[at : at + step] for at in range(0, len(cells), step))
        return np.hstack([self._layers.rest(self.first.predict(block).T) for block in blocks])

    def mixed(self, mixes: Mixes) -> Floats:
        """The first layer is linear in the mask, so no row is put together or encoded."""
        owned = mixes.players == np.arange(mixes.player_count)[:, None]
        own_effects = self.first.effects(mixes.row[None])
        step, answers = max(_EFFECTS_AT_ONCE // (self._columns * self._width), 1), []
        for at in range(0, len(mixes.background), step):
            effects = self.first.effects(mixes.background[at : at + step])
            changes = np.tensordot(own_effects - effects, owned, (0, 1))
            bases = effects.sum(axis=0) + self.first.intercepts
            if mixes.chosen is None and self._layers.exponentials is not None:
                answers.append(_by_halves(self._layers.exponentials, bases, changes))
            else:
                answers.append(self._by_masks(np.dstack([changes, bases]), mixes))
        joined = np.concatenate(answers)
        return joined.transpose(1, 2, 0).reshape(joined.shape[1], -1)

    def seconds(self, enumerated: bool) -> float:
        if enumerated and self._layers.exponentials is not None:
            return 5e-9 + 1e-10 * self._width
        return 3e-9 + (5e-10 + 4e-11 * self._columns) * self._width + self._layers.rest_seconds

    def _by_masks(self, terms: Floats, mixes: Mixes) -> Floats:
        """background rows × outputs × masks. `terms` ends with the sums of the row itself."""
        masks = np.vstack([mixes.masks.T, np.ones(len(mixes.masks))])
        some_masks = min(
            1 << max(_CACHED_NUMBERS // self._width, 64).bit_length() - 1, len(masks.T)
        )
        some_rows = max(_CACHED_NUMBERS // (self._width * some_masks), 1)
        parts = [
            np.ascontiguousarray(masks[:, at : at + some_masks])
            for at in range(0, masks.shape[1], some_masks)
        ]
        blocks = (terms[at : at + some_rows] for at in range(0, len(terms), some_rows))
        rest = self._layers.rest
        return np.concatenate([np.dstack([rest(rows @ part) for part in parts]) for rows in blocks])


def _by_halves(factors: Floats, bases: Floats, changes: Floats) -> Floats:
    """`factors` times exp(sums), for every coalition.

    The exponential of a sum is a product, so each half of the players needs only its own
    coalitions' exponentials, and one matrix product joins the halves.
    """
    half = changes.shape[2] // 2
    low, high = (every_coalition(count).astype(float) for count in (half, changes.shape[2] - half))
    answers = np.empty((len(bases), len(factors), len(high), len(low)))
    for base, change, answer in zip(bases, changes, answers, strict=True):
        # The lower half's largest sum goes to the upper, so that neither can overflow.
        most = change[:, :half].clip(min=0).sum(axis=1)
        lower = np.exp(low @ change[:, :half].T - most)
        upper = np.exp(high @ change[:, half:].T + (base + most))
        answer[:] = upper @ (factors[:, None] * lower).swapaxes(1, 2)
    return answers.reshape(len(bases), len(factors), -1)
