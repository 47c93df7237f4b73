"""What the model said about recipes that the search has already tried.

All rules share their random numbers, so a rule's draws mostly repeat its parent's. Recipes are
known by a hash; a collision could mislead the search, but the certificate never looks here.
"""

import numpy as np

from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Recipes
from xai_desktop.engine.query import Query
from xai_desktop.engine.steps import Work

_SLOT_BITS = 17


class Memory:
    def __init__(self, query: Query, outcome: Outcome) -> None:
        self.query, self.outcome = query, outcome
        width = len(query.neighborhood.parts)
        self._mixers = np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64) | 1
        self._keys = np.zeros(1 << _SLOT_BITS, dtype=np.uint64)
        self._claims = np.zeros(1 << _SLOT_BITS, dtype=np.int32)
        self._values = np.zeros((1 << _SLOT_BITS, 2))

    def recall(self, recipes: Recipes) -> Work[Floats]:
        """For each recipe, whether it keeps the prediction and how nearly."""
        bits = recipes.astype(np.uint64) if recipes.dtype == bool else recipes.view(np.uint64)
        keys = np.einsum("ij,j->i", bits ^ bits >> 32, self._mixers) | 1
        slots = (keys >> 64 - _SLOT_BITS).astype(np.intp)
        values = self._values[slots]
        new = np.flatnonzero(self._keys[slots] != keys)
        if len(new):
            # Of equal recipes, the one that last claimed their slot stands for all.
            self._claims[slots[new]] = new
            claimant = self._claims[slots[new]]
            stand_in = np.where(keys[claimant] == keys[new], claimant, new)
            asked = new[stand_in == new]
            scores = yield from self.query.outputs(recipes[asked])
            values[asked, 0], values[asked, 1] = (
                self.outcome.kept(scores),
                self.outcome.closeness(scores),
            )
            values[new] = values[stand_in]
            self._keys[slots[claimant]], self._values[slots[claimant]] = (
                keys[claimant],
                values[claimant],
            )
        return values
