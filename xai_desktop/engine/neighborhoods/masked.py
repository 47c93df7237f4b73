"""What text and pictures share: each part is either kept or hidden."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.data.reference import bit_set
from xai_desktop.engine.evaluations import Evaluations
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.base import (
    Coverage,
    Game,
    Neighborhood,
    Perturbation,
    Perturbed,
    Recipes,
)
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Clause, Condition, Rule
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, tr

MOST_PARTS = 1000
PROBABILISTIC = Coverage("probabilistic", lambda rule: 0.5 ** len(rule))


def counted_coverage(measure: str, members: Sequence[Mask]) -> Coverage:
    """`members` tells for each part which of the reference inputs have it."""
    sets, count = [bit_set(mask) for mask in members], len(members[0])
    everything = bit_set(np.ones(count, dtype=bool))

    def share(rule: Rule) -> float:
        left = everything
        for condition in rule:
            left &= sets[condition.part]
        return left.bit_count() / count

    return Coverage(measure, share, count)


class MaskedNeighborhood(Neighborhood):
    masked = True
    distances: ClassVar[tuple[str, ...]] = ("cosine",)

    def __init__(self, model: Model, parts: Sequence[Part]) -> None:
        self.model = model
        self.parts = tuple(parts)
        self.origin = np.ones((1, len(parts)), dtype=bool)
        self.notices = model.notices
        self.evaluations = Evaluations()  # `Explainer` puts in those that its cases share

    @abstractmethod
    def fingerprints(self, masks: Mask) -> Sequence[Hashable]:
        """Equal for equal inputs, also between neighborhoods."""

    def game(self, background: object, seed: int) -> Game:
        return Game(self.parts, lambda masks: masks, np.zeros(len(self.parts), dtype=bool))

    def perturbation(self, sampling: str, boost: float, distance: str | None) -> Perturbation:
        if sampling != "reference" or boost:
            raise XaiError("The settings `sampling` and `boost` are for tables only.")
        distance = distance or "cosine"
        name = Phrase("For text, distance" if self.kind == "text" else "For image, distance")
        one_of(name, distance, self.distances)
        measure = self._distance(distance)

        def draw(uniforms: Floats) -> Perturbed:
            masks = uniforms[:, :-1] < self._keep_chance(uniforms[:, -1:])
            return Perturbed(masks, masks.astype(np.float64), measure(masks))

        count = len(self.parts)
        width = 0.75 * math.sqrt(2 * count) if distance == "euclidean" else 0.25 * math.sqrt(2)
        return Perturbation(self.parts, np.ones(count), width, distance, draw, self._split_text)

    def extensions(self, rule: Rule) -> list[Condition]:
        held = {condition.part for condition in rule}
        return [Condition(at) for at in range(len(self.parts)) if at not in held]

    def holds(self, condition: Condition) -> bool:
        return not condition.is_interval

    def sample(self, rules: Sequence[Rule], uniforms: Floats) -> Recipes:
        held = np.zeros((len(rules), 1, len(self.parts)), dtype=bool)
        for number, rule in enumerate(rules):
            held[number, 0, [condition.part for condition in rule]] = True
        return (held | (uniforms[:, :-1] < 0.5)).reshape(-1, len(self.parts))

    def _keep_chance(self, uniforms: Floats) -> Floats | float:
        return 0.5

    def _distance(self, name: str) -> Callable[[Mask], Floats]:
        if name == "euclidean":
            return lambda masks: np.sqrt((~masks).sum(axis=1))
        return lambda masks: 1 - np.sqrt(masks.mean(axis=1))

    def _split_text(self, at: int, cut: float, above: bool) -> str:
        text = Clause(self.parts[at], Condition(at)).text
        return text if above else tr("NOT ({condition})", condition=text)
