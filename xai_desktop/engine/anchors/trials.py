"""Rules under test, and the draws that are spent on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from xai_desktop.engine.anchors.bounds import kl_bounds
from xai_desktop.engine.anchors.certificate import Certificate
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.neighborhoods.base import Recipes
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.steps import Work

_MOST_CELLS_AT_ONCE = 400_000
_COUNTEREXAMPLES_KEPT = 40


@dataclass(eq=False)
class Arm:
    """A rule and its tally in the search."""

    rule: Rule
    coverage: float
    parent: Rule | None = None
    hits: int = 0
    draws: int = 0
    closeness: float = 0.0
    certificate: Certificate | None = None
    failures: list[tuple[Recipes, Floats]] = field(default_factory=list)

    @property
    def precision(self) -> float:
        return self.hits / max(self.draws, 1)

    @property
    def promise(self) -> float:
        """Precision, with ties broken by how near the misses were."""
        return (self.hits + 0.05 * self.closeness) / max(self.draws, 1)

    @property
    def reach(self) -> tuple[float, int]:
        """The widest coverage wins, then the shortest rule."""
        return self.coverage, -len(self.rule)


def bounds(arms: Sequence[Arm], level: float) -> tuple[Floats, Floats]:
    precisions = [arm.precision for arm in arms]
    return kl_bounds(precisions, [arm.draws for arm in arms], level, halvings=11)


class Trials:
    def __init__(self, query: Query, outcome: Outcome, budget: int, seed: int) -> None:
        self.query, self.outcome = query, outcome
        self.neighborhood = query.neighborhood
        self.left = budget
        self.looks = 0
        self._random = np.random.default_rng(seed)

    def draw(self, arms: Sequence[Arm], count: int) -> Work[None]:
        """Adds `count` draws to the tally of each arm."""
        uniforms = self._uniforms(count)
        step = max(_MOST_CELLS_AT_ONCE // uniforms.size, 1)
        for start in range(0, len(arms), step):
            some = arms[start : start + step]
            recipes = self.neighborhood.sample([arm.rule for arm in some], uniforms)
            scores = yield from self.query.outputs(recipes)
            hits = self.outcome.kept(scores).reshape(-1, count).sum(axis=1).tolist()
            closeness = self.outcome.closeness(scores).reshape(-1, count).sum(axis=1).tolist()
            for arm, hit, close in zip(some, hits, closeness, strict=True):
                arm.hits += hit
                arm.draws += count
                arm.closeness += close
            self.left -= len(recipes)
            self.looks += len(some)

    def draw_fresh(self, arm: Arm, certificate: Certificate, count: int) -> Work[None]:
        """Adds `count` draws to the certificate alone, and keeps some that failed."""
        recipes = self.neighborhood.sample([arm.rule], self._uniforms(count))
        scores = yield from self.query.outputs(recipes)
        failed = np.flatnonzero(~self.outcome.kept(scores))
        certificate.add(count - len(failed), count)
        failed = failed[: _COUNTEREXAMPLES_KEPT - len(arm.failures)]
        arm.failures += zip(recipes[failed], scores[failed], strict=True)
        self.left -= count

    def _uniforms(self, count: int) -> Floats:
        return self._random.random((count, self.neighborhood.dimensions))
