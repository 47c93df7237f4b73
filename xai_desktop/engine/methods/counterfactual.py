"""Counterfactuals: what would change the prediction.

Wachter, Mittelstadt and Russell, "Counterfactual Explanations without Opening the Black Box",
Harvard Journal of Law & Technology 31, 2018.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from xai_desktop.engine.agreement import agree
from xai_desktop.engine.case import Case
from xai_desktop.engine.counterfactuals.alterations import altered
from xai_desktop.engine.counterfactuals.goal import Goal
from xai_desktop.engine.counterfactuals.result import CounterfactualResult, outcome_text
from xai_desktop.engine.counterfactuals.steps import (
    BUDGETS,
    CounterfactualSettings,
    counterfactuals,
)
from xai_desktop.engine.method import Budget, Method, changed, power_of_two
from xai_desktop.engine.model import Model
from xai_desktop.engine.results import Prediction, Result
from xai_desktop.engine.steps import last
from xai_desktop.messages import ClassText, Message, Phrase
from xai_desktop.wording import plain


class Counterfactuals(Method):
    result, settings = CounterfactualResult, CounterfactualSettings
    title, doing = ClassText("Counterfactuals"), ClassText("Looking for changes")
    terms = ("counterfactual",)
    kinds = frozenset(BUDGETS)
    order, takes_target, takes_goal, on_request = 200, False, True, True

    def run(self, case: Case, **options: Any) -> Iterator[CounterfactualResult]:
        return counterfactuals(case, **options)

    def budget(self, case: Case, affordable: float | None = None) -> Budget:
        rows = BUDGETS[case.neighborhood.kind]
        if affordable is None:
            return Budget(rows)
        rows = power_of_two(affordable, 512, rows)
        return Budget(rows, {"budget": rows})

    def applicable(self, options: Mapping[str, Any], cases: frozenset[str]) -> dict[str, Any]:
        own = {key: options[key] for key in ("reach", "locked") if key in options}
        return super().applicable(options, cases) | own

    def suited(
        self, options: Mapping[str, Any], model: Model, columns: Collection[str]
    ) -> dict[str, Any]:
        kept = dict(options)
        reach, locked = kept.pop("reach", None), kept.pop("locked", ())
        if reach in plain(model.classes) if model.classes else isinstance(reach, list | tuple):
            kept["reach"] = reach
        if isinstance(locked, list | tuple) and (known := [n for n in columns if n in locked]):
            kept["locked"] = known
        return kept

    def verify(self, case: Case, saved: Result) -> Iterator[Message]:
        """Puts each saved option to the model. Another search might well find others."""
        assert isinstance(saved, CounterfactualResult)
        around, now = case.neighborhood, case.predict()
        goal = Goal.of(case.model, now, saved.target)
        if not _same(now, saved.now):
            yield changed("prediction", outcome_text(now), outcome_text(saved.now))
        for place, option in enumerate(saved.options, 1):
            scores = around.ask_model(altered(around, option.alterations)[None])
            if not _same(outcome := case.model.prediction(scores), option.outcome):
                yield Message(
                    "option",
                    "option {place} now gives {now}; the file says {then}.",
                    place=place,
                    now=outcome_text(outcome),
                    then=outcome_text(option.outcome),
                )
            elif not goal.reached(scores)[0]:
                yield Message("option", "option {place} does not reach the target.", place=place)
            if option.changes.keys() & set(saved.locked):
                yield Message("option", "option {place} changes what is locked.", place=place)
        if saved.fewest and not goal.reached(np.array([now.scores]))[0]:
            yield from self._fewer(case, saved)

    def describe(self, prediction: Prediction, result: Result) -> Sequence[str]:
        assert isinstance(result, CounterfactualResult)
        lines = ["", Phrase("To get {aim}:", aim=result.aim).text]
        for place, option in enumerate(result.options, 1):
            lines.append(f"{place}. {outcome_text(option.outcome)}")
            lines += [f"     {each.text}" for each in option.alterations]
        return lines if result.options else [*lines, Phrase("No option.").text]

    def particulars(self, result: Result) -> list[str]:
        assert isinstance(result, CounterfactualResult)
        said = [
            Phrase("to get {aim}", aim=result.aim),
            Phrase("locked: {names:listing,100}", names=result.locked) if result.locked else None,
            Phrase("seed {seed}", seed=result.seed),
            Phrase("variations tried {rows:,}", rows=result.model_rows),
        ]
        return [each.text for each in said if each]

    def _fewer(self, case: Case, saved: CounterfactualResult) -> Iterator[Message]:
        """That fewer changes cannot do is a claim too."""
        options = self.options_of(saved) | {"reach": saved.target, "seed": saved.seed}
        again = last(self.run(case, **options)).options
        then = len(saved.options[0].alterations) if saved.options else np.inf
        if again and (count := len(again[0].alterations)) < then:
            yield Message(
                "fewest",
                (
                    "{count} change is enough, which the file denies.",
                    "{count} changes are enough, which the file denies.",
                ),
                count=count,
            )


def _same(now: Prediction, then: Prediction) -> bool:
    return now.index == then.index and agree(then.scores, now.scores)


METHOD = Counterfactuals()
