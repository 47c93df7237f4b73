"""The analyses of a pairing and of its cases, each with the key of all that it depends on."""

import json
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from xai_desktop.engine.case import Case
from xai_desktop.engine.lime import LimeSettings
from xai_desktop.engine.method import Method
from xai_desktop.engine.overview.trust import trust_steps
from xai_desktop.engine.results import Attribution, Part, Prediction, Result
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.background import affordable_background_steps
from xai_desktop.engine.speed import ModelSpeed
from xai_desktop.tasks import Analysis
from xai_desktop.wording import cell_key
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.speeds import speed_of
from xai_desktop.workspace.state import CaseState


class Predicted(NamedTuple):
    now: Prediction
    parts: tuple[Part, ...]
    before: Prediction | None = None  # for the case without its edits, if there are any


class Timed(NamedTuple):
    speed: ModelSpeed
    parts: int  # of the case that was timed


def scores(pairing: Pairing) -> Analysis:
    """Of all rows. Explain, the Overview, its spreadsheet and the loan officer share them."""
    return Analysis(("scores", pairing.base), pairing.base.score_steps, lane_of(pairing))


def timing_key(pairing: Pairing, parts: int | None = None) -> Hashable:
    return "timing", pairing.base, pairing.awaits_fast_path, pairing.base.retimings, parts


def timing(pairing: Pairing, case: Callable[[], Case], parts: int | None = None) -> Analysis:
    """Any case will do, unless the budgets are to fit so many `parts`."""

    def timed() -> Timed:
        return Timed(speed_of(pairing, case()), len(case().parts))

    return Analysis.of(timing_key(pairing, parts), timed, lane_of(pairing))


def _in_raw_units(options: dict[str, Any], case: Case) -> dict[str, Any]:
    """A network's LIME is shown in the units of its SHAP, unless the user has chosen."""
    return {"units": "log-odds"} | options if case.model.raw_units == "log-odds" else options


class CaseAnalyses:
    """Those of one case, which the first of them builds for all."""

    def __init__(self, pairing: Pairing, state: CaseState) -> None:
        self.pairing, self.state = pairing, state
        self.case = cache(partial(pairing.case, state))
        self.input: Hashable = pairing, pairing.input_key(state), state.groups
        # With the fast path, some estimates become exact.
        self.key: Hashable = self.input, pairing.awaits_fast_path

    @classmethod
    def of_instance(cls, pairing: Pairing, instance: object) -> "CaseAnalyses":
        """Split into parts as `Explainer` does by default, and not as an editor has."""
        made = cls(pairing, CaseState())
        made.case = cache(partial(pairing.explainer.case, instance))
        made.input = made.key = made
        return made

    def prediction(self) -> Analysis:
        def predict() -> Predicted:
            prediction = self.case().predict()  # first: it settles a function's classes
            prediction = replace(prediction, event=self.pairing.standing_event)
            return Predicted(prediction, self.case().parts)

        return Analysis.of(("prediction", self.input), predict, lane_of(self.pairing))

    def study(self) -> Analysis:
        """Whatever its editor shows beyond the instance itself."""
        key, pairing = ("study", self.key), self.pairing
        return Analysis.of(key, lambda: pairing.study(self.case()), lane_of(pairing))

    def request(self, method: Method, options: Mapping[str, Any]) -> Hashable:
        """What the user has asked of a method."""
        rule = self.state.held if method.takes_rule else None
        return method.name, self.input, json.dumps(options, sort_keys=True, default=str), rule

    def explanation(
        self, method: Method, options: Mapping[str, Any], as_shown: bool = False
    ) -> Analysis:
        """`as_shown`: as the window has it, and not as scripts do.

        Weights are then toward the event. SHAP compares with the comparison group and, unless
        `options` say how many, with as many rows as it can.
        """
        compares = as_shown and method.settings is ShapSettings and self.pairing.by_columns

        def steps() -> Iterator[Result | None]:
            case, held, given = self.case(), self.state.held, dict(options)
            if method.takes_rule and held is not None:
                given["rule"] = self.pairing.held_rule(case, held)
            if as_shown and method.takes_target and issubclass(method.result, Attribution):
                given = self._aimed(given)
            if as_shown and method.settings is LimeSettings and case.model.network:
                given = _in_raw_units(given, case)
            if compares and (group := (yield from self.pairing.comparison_steps())):
                given["comparison"] = group
            if compares and "background" not in given:
                rows = yield from affordable_background_steps(case.neighborhood, **given)
                given["background"] = rows
            yield from method.run(case, **given)

        key = self.request(method, options), as_shown, self.key
        return Analysis(key, steps, lane_of(self.pairing))

    def would_give(self, result: Result, options: Mapping[str, Any]) -> bool:
        """Older files have weights toward the predicted class, where the event is now shown."""
        classes, event = self.pairing.model.classes, self.pairing.standing_event
        if not isinstance(result, Attribution) or classes is None or event is None:
            return True
        chosen = options.get("target") if classes[2:] else None
        return cell_key(result.target) == cell_key(classes[event] if chosen is None else chosen)

    def _aimed(self, options: dict[str, Any]) -> dict[str, Any]:
        """With the class to explain, and without a second one that does not apply."""
        prediction = replace(self.case().predict(), event=self.pairing.standing_event)
        versus, classes = options.pop("versus", None), prediction.classes
        if classes is None:
            return options
        target = classes[prediction.explained(options.get("target"))]
        contrasts = classes[2:] and versus in classes and versus != target
        return options | {"target": target} | ({"versus": versus} if contrasts else {})

    def trust(self, key: Hashable, *results: Any) -> Analysis:
        """`results` are SHAP's, LIME's and the anchor's, and `key` tells them from others."""
        return Analysis(
            ("trust", key), lambda: trust_steps(self.case(), *results), lane_of(self.pairing)
        )
