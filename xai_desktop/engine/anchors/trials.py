"""Rules under test, and the draws that are spent on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np

from xai_desktop.engine.anchors.bounds import kl, tally_bounds
from xai_desktop.engine.anchors.certificate import Certificate
from xai_desktop.engine.anchors.memory import Memory
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.anchors.real_rows import RealRows
from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.neighborhoods.base import Recipes
from xai_desktop.engine.query import Query
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.steps import Work

MOST_CELLS_AT_ONCE = 400_000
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
    stage: int = 0  # how many steps of its round's race it lasted
    excess: float = 0.0  # real rows with another prediction, beyond those that are allowed
    levels: list[Floats] = field(default_factory=list)  # of its draws, for a sketch
    kept: list[Mask] = field(default_factory=list)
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
    def thrift(self) -> float:
        """The odds of keeping the prediction, times the coverage that is left."""
        return (self.hits + 0.5) / (self.draws - self.hits + 1.5) * (self.coverage + 1e-4)

    @property
    def reach(self) -> tuple[bool, float, int]:
        """A rule that real rows bear out wins, then the widest, then the shortest."""
        return self.excess <= 0 < self.coverage, self.coverage, -len(self.rule)


def bounds(arms: Sequence[Arm], level: float) -> tuple[Floats, Floats]:
    return tally_bounds([(arm.hits, arm.draws) for arm in arms], level)


def distances(arms: Sequence[Arm], precision: float) -> list[float]:
    """The level at which each arm's bound would just reach `precision`; negative from below."""
    found = np.array([arm.precision for arm in arms])
    levels = kl(found, precision) * [arm.draws for arm in arms]
    return np.copysign(levels, found - precision).tolist()


class Trials:
    def __init__(self, query: Query, outcome: Outcome, budget: int, seed: int) -> None:
        self.query, self.outcome = query, outcome
        self.neighborhood = query.neighborhood
        self.budget = budget
        self.looks = 0
        self._search_random, self._fresh_random = np.random.default_rng(seed).spawn(2)
        self._shared = np.empty((0, self.neighborhood.dimensions))
        conditions = self.neighborhood.row_conditions
        self.real = RealRows(query, outcome, conditions) if conditions else None

    @cached_property
    def _memory(self) -> Memory:
        return Memory(self.query, self.outcome)

    @property
    def left(self) -> int:
        return self.budget - self.query.rows

    def draw(self, arms: Sequence[Arm], count: int, remember: bool = True) -> Work[None]:
        """Adds `count` draws to the tally of each arm. Every arm's nth draw has the same luck.

        Without `remember`, every draw goes to the model, and the arm keeps its level.
        """
        step = max(MOST_CELLS_AT_ONCE // (count * self.neighborhood.dimensions), 1)
        arms = sorted(arms, key=attrgetter("draws"))
        for start in range(0, len(arms), step):
            some = arms[start : start + step]
            recipes = [
                self.neighborhood.sample([arm.rule for arm in alike], self.luck(drawn, count))
                for drawn, alike in groupby(some, attrgetter("draws"))
            ]
            joined = np.concatenate(recipes) if recipes[1:] else recipes[0]
            if remember:
                found = (yield from self._memory.recall(joined)).T
            else:
                scores = yield from self.query.outputs(joined)
                kept = self.outcome.kept(scores)
                found = np.array([kept, self.outcome.closeness(scores)])
                levels = self.outcome.levels(scores).reshape(-1, count)
                for at, arm in enumerate(some):
                    arm.levels.append(levels[at])
                    arm.kept.append(kept[at * count : (at + 1) * count])
            hits, closeness = found.reshape(2, -1, count).sum(axis=2).tolist()
            for arm, hit, close in zip(some, hits, closeness, strict=True):
                arm.hits += round(hit)
                arm.draws += count
                arm.closeness += close
            self.looks += len(some)

    def draw_beside(self, arms: Sequence[Arm], other: Arm, draws: int) -> Work[None]:
        """Brings each table rule to `draws`, asking only about those that differ from `other`'s."""
        assert self.real is not None
        levels, kept = np.concatenate(other.levels)[:draws], np.concatenate(other.kept)[:draws]
        luck, new, recipes = self.luck(0, draws), [], []
        for arm in arms:
            apart = self.real.conditions.drawn_apart(arm.rule, other.rule, luck[arm.draws :])
            new.append(apart.nonzero()[0])
            recipes.append(self.neighborhood.sample([arm.rule], luck[arm.draws + new[-1]]))
        scores = np.empty((0, len(self.outcome.prediction.scores)))
        if any(map(len, new)):
            scores = yield from self.query.outputs(np.concatenate(recipes))
        found, start = (self.outcome.levels(scores), self.outcome.kept(scores)), 0
        for arm, places in zip(arms, new, strict=True):
            own, hits = levels[arm.draws :].copy(), kept[arm.draws :].copy()
            own[places], hits[places] = (each[start : start + len(places)] for each in found)
            arm.levels.append(own)
            arm.kept.append(hits)
            count, start = int(np.count_nonzero(hits)), start + len(places)
            arm.hits, arm.closeness, arm.draws = arm.hits + count, arm.closeness + count, draws
        self.looks += len(arms)

    def fresh(self, rule: Rule, count: int) -> Work[tuple[Recipes, Floats]]:
        """Draws that have no part in any choice, and their scores."""
        uniforms = self._fresh_random.random((count, self.neighborhood.dimensions))
        recipes = self.neighborhood.sample([rule], uniforms)
        return recipes, (yield from self.query.outputs(recipes))

    def draw_fresh(
        self, arm: Arm, certificate: Certificate, count: int
    ) -> Work[tuple[Recipes, Floats]]:
        """Adds `count` draws to the certificate alone, and keeps some that failed."""
        recipes, scores = yield from self.fresh(arm.rule, count)
        failed = np.flatnonzero(~self.outcome.kept(scores))
        certificate.add(count - len(failed), count)
        failed = failed[: _COUNTEREXAMPLES_KEPT - len(arm.failures)]
        arm.failures += zip(recipes[failed], scores[failed], strict=True)
        return recipes, scores

    def luck(self, start: int, count: int) -> Floats:
        if (short := start + count - len(self._shared)) > 0:
            more = self._search_random.random((max(short, start), self.neighborhood.dimensions))
            self._shared = np.concatenate([self._shared, more])
        return self._shared[start : start + count]
