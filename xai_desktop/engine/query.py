"""One method's questions to the model: batched, counted, and never asked twice in a batch."""

from collections.abc import Callable

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.evaluations import Answer
from xai_desktop.engine.neighborhoods.base import Neighborhood, Recipes
from xai_desktop.engine.neighborhoods.masked import MaskedNeighborhood
from xai_desktop.engine.steps import Work

Scale = Callable[[Floats], Floats]  # from n × k scores to as many numbers in other units


class Query:
    """Budgets go by `rows`, so that what is remembered changes no result."""

    def __init__(
        self, neighborhood: Neighborhood, raw: bool = False, scale: Scale = np.asarray
    ) -> None:
        self.neighborhood = neighborhood
        self.raw, self.scale = raw, scale
        self.rows = 0
        self.recalled = 0  # those of `rows` that the model had answered before

    @property
    def is_noisy(self) -> bool:
        """Then equal inputs are each asked about, so that the noise shows in the uncertainty."""
        around = self.neighborhood
        return isinstance(around, MaskedNeighborhood) and around.evaluations.noisy

    def outputs(self, recipes: Recipes) -> Work[Floats]:
        """n × k outputs. Yields between model calls, so that the caller can stop."""
        around = self.neighborhood
        if around.predictor == "compiled" or self.is_noisy:
            return self.scale((yield from self._ask(recipes)))
        recipes = np.ascontiguousarray(recipes)
        as_bytes = recipes.view(np.dtype((np.void, recipes[0].nbytes))).ravel()
        _, first, copies = np.unique(as_bytes, return_index=True, return_inverse=True)
        if isinstance(around, MaskedNeighborhood):
            return self.scale((yield from self._recall(around, recipes[first])))[copies]
        return self.scale((yield from self._ask(recipes[first])))[copies]

    def _ask(self, recipes: Recipes) -> Work[Floats]:
        step = self.neighborhood.rows_per_call
        answers = []
        for start in range(0, len(recipes), step):
            answers.append(self.neighborhood.answer(recipes[start : start + step], self.raw))
            self.rows += len(answers[-1])
            yield None
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def _recall(self, around: MaskedNeighborhood, masks: Recipes) -> Work[Floats]:
        """Looks up each batch only when its turn comes, as another method may just have asked."""
        answer: Answer = "raw" if self.raw else "scores"
        step, kept, found = around.rows_per_call, around.evaluations, []
        for start in range(0, len(masks), step):
            some = masks[start : start + step]
            keys = around.fingerprints(some)
            known = {key: kept.recall(key, answer) for key in keys}
            if new := {key: at for at, key in enumerate(keys) if known[key] is None}:
                outputs = around.answer(some[list(new.values())], self.raw)
                for key, row in zip(new, outputs, strict=True):
                    known[key] = row
                    kept.keep(key, answer, row)
            found += [known[key] for key in keys]
            self.rows += len(keys)
            self.recalled += len(keys) - len(new)
            if new:
                yield None
        return np.array(found)
