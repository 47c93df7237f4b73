"""LIME.

Ribeiro, Singh and Guestrin, "'Why Should I Trust You?': Explaining the Predictions of Any
Classifier", KDD 2016.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from xai_desktop.engine.agreement import BEYOND_CHANCE, Measurement, place_of
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case, settings_from
from xai_desktop.engine.lime import LimeSettings
from xai_desktop.engine.method import (
    Budget,
    Method,
    distinct_variations,
    power_of_two,
    unless_sum,
    weight_lines,
)
from xai_desktop.engine.neighborhoods.base import Perturbation, Perturbed
from xai_desktop.engine.pool.design import is_pooled
from xai_desktop.engine.results import Attribution, LimeResult, Notice, Prediction, Result
from xai_desktop.engine.steps import last
from xai_desktop.messages import ClassText, Message, Phrase
from xai_desktop.wording import score


class Lime(Method):
    result, settings = LimeResult, LimeSettings
    title, doing = "LIME", ClassText("Fitting LIME")
    terms = ("lime", "r2")
    order, frugal = 30, True

    def run(self, case: Case, **options: Any) -> Iterator[LimeResult]:
        return case.lime(**options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        samples = case.neighborhood.effort.lime_samples
        if affordable is None:
            return Budget(min(samples, distinct_variations(case)))
        samples = power_of_two(affordable, max(2 * len(case.parts), 128), samples)
        return Budget(min(samples, distinct_variations(case)), {"samples": samples})

    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        """Which parts are kept may be chance, so a line is fitted to those that the file kept."""
        assert isinstance(saved, LimeResult)
        options = {key: value for key, value in self.options_of(saved).items() if key != "target"}
        settings = settings_from(LimeSettings, options)
        near = case.neighborhood.perturbation(settings.sampling, settings.boost, settings.distance)
        if settings.surrogate == "tree":
            terms = [part.weight for part in saved.parts]
            found = list(super().verify(case, saved))
            yield from (faults := [each for each in found if each.code not in ("weight", "r2")])
            if len(faults) < len(found):
                yield Notice(
                    "other-tree",
                    "fresh samples grow another tree, so only its base and its sum were checked.",
                )
        else:
            origin = dict(zip(map(place_of, near.parts), near.origin.tolist(), strict=True))
            terms = [part.weight * origin.get(place_of(part), 0.0) for part in saved.parts]
            yield from self._line_faults(_keeping(case, near, saved), saved, settings)
        yield from unless_sum([saved.base, *terms], saved.local_prediction)

    def _line_faults(self, case: Case, saved: LimeResult, settings: LimeSettings) -> list[Message]:
        """Older files asked the model about every sample. The ridge shrinks a line of few more."""
        if is_pooled(case.neighborhood, settings.samples) and not self._repeats(case, saved):
            unpooled = Case(case.neighborhood, pools_lime=False)
            if not list(super().verify(unpooled, saved)):
                return []
        return list(super().verify(case, saved))

    def _repeats(self, case: Case, saved: LimeResult) -> bool:
        now = {
            place_of(part): part for part in last(self.run(case, **self.options_of(saved))).parts
        }
        pairs = ((then, now.get(place_of(then), then)) for then in saved.parts)
        return all(abs(then.weight - again.weight) <= again.stderr for then, again in pairs)

    def figures(self, result: Attribution) -> dict[str, Measurement]:
        assert isinstance(result, LimeResult)
        squares = [part.weight**2 for part in result.parts] or [0.0]
        noise, total = sum(part.stderr**2 for part in result.parts), sum(squares) or 1.0
        # R² is unsteady if the weights are, and the weakest part may give way to another.
        stderr = (noise + min(squares) / BEYOND_CHANCE) / total
        found = super().figures(result) | {"r2": Measurement(max(result.r2, 0.0), stderr)}
        if result.rules and result.units == "probability":
            # A tree's base is a mean of numbers from 0 to 1, however unsteady its weights are.
            found["base"] = Measurement(result.base, 0.5 / result.settings["samples"] ** 0.5)
        return found

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, LimeResult)
        fit = Phrase(
            "R² {r2:.2f} on unused samples. It says {local}, and the model says {real}:",
            r2=result.r2,
            local=score(result.local_prediction, result.units),
            real=score(result.prediction, result.units),
        )
        return ["", self.heading(result), fit.text, *weight_lines(result), *map(str, result.rules)]


def _keeping(case: Case, near: Perturbation, saved: LimeResult) -> Case:
    """The case with the same samples, of which the simple model sees only the saved parts."""
    places = set(map(place_of, saved.parts))
    kept = [at for at, part in enumerate(near.parts) if place_of(part) in places]

    def draw(uniforms: Floats) -> Perturbed:
        drawn = near.draw(uniforms)
        return drawn._replace(features=drawn.features[:, kept])

    parts = tuple(near.parts[at] for at in kept)
    narrowed = replace(near, parts=parts, origin=near.origin[kept], draw=draw)
    neighborhood = copy(case.neighborhood)
    vars(neighborhood)["perturbation"] = lambda *settings: narrowed
    return Case(neighborhood)


METHOD = Lime()
