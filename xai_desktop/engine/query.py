"""One method's questions to the model: batched, counted, and never asked twice in a batch."""

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Neighborhood, Recipes
from xai_desktop.engine.steps import Work

_FEW_PARTS = 16


class Query:
    def __init__(self, neighborhood: Neighborhood, raw: bool = False) -> None:
        self.neighborhood = neighborhood
        self.raw = raw
        self.rows = 0

    def outputs(self, recipes: Recipes) -> Work[Floats]:
        """n × k outputs. Yields between model calls, so that the caller can stop."""
        if self.neighborhood.predictor == "compiled":
            return (yield from self._ask(recipes))
        recipes = np.ascontiguousarray(recipes)
        as_bytes = recipes.view(np.dtype((np.void, recipes[0].nbytes))).ravel()
        _, first, copies = np.unique(as_bytes, return_index=True, return_inverse=True)
        return (yield from self._ask(recipes[first]))[copies]

    def _ask(self, recipes: Recipes) -> Work[Floats]:
        step = self.neighborhood.rows_per_call
        answers = []
        for start in range(0, len(recipes), step):
            answers.append(self.neighborhood.answer(recipes[start : start + step], self.raw))
            self.rows += len(answers[-1])
            yield None
        return answers[0] if len(answers) == 1 else np.concatenate(answers)


class RememberingQuery(Query):
    """Over a few words or regions, samples repeat from batch to batch. Each is asked once."""

    def __init__(self, neighborhood: Neighborhood) -> None:
        super().__init__(neighborhood)
        self._known: dict[bytes, Floats] = {}

    def outputs(self, recipes: Recipes) -> Work[Floats]:
        if recipes.dtype != bool or recipes.shape[1] > _FEW_PARTS:
            return (yield from super().outputs(recipes))
        keys = [recipe.tobytes() for recipe in recipes]
        if new := [at for at, key in enumerate(keys) if key not in self._known]:
            answers = yield from super().outputs(recipes[new])
            self._known.update(zip((keys[at] for at in new), answers, strict=True))
        return np.array([self._known[key] for key in keys])
