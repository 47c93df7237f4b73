"""The one front door to the engine, for the window, the command line and scripts."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any

import pandas as pd

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.case import Case, settings_from
from xai_desktop.engine.checks import one_of
from xai_desktop.engine.domains.image import ImageDomain
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.domains.text import TextDomain, as_texts
from xai_desktop.engine.feeding.pairing import paired
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.pick import PickResult, pick
from xai_desktop.engine.results import LimeResult, ShapResult
from xai_desktop.engine.rules import AnchorResult, read_rule
from xai_desktop.engine.shapley import ShapSettings
from xai_desktop.engine.shapley.many import ManyRows, ShapTable
from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError

_DOMAINS: dict[str, Any] = {"table": TableDomain, "text": TextDomain, "image": ImageDomain}


class Explainer:
    """Explains one model's predictions.

    `model` is what `load_model` returns, a fitted estimator or booster, or a function from a
    batch to class probabilities or numbers. `reference` is what an instance is compared with:
    a DataFrame for tables and, optionally, a list of texts or pictures.
    """

    def __init__(
        self,
        model: Any,
        reference: Any = None,
        kind: str = "table",
        classes: Sequence[Any] | None = None,
    ) -> None:
        one_of("kind", kind, tuple(_DOMAINS))
        model = as_model(model)
        if _awaits_data(model) and isinstance(reference, pd.DataFrame) and not reference.empty:
            model = paired(model, reference)
        self.model = as_model(model, classes)
        self.kind = kind
        self._reference = reference
        if self.model.kind not in (None, kind):
            raise XaiError(
                f"This is a model for {self.model.kind} input, and it was given {kind} input. "
                f"Use kind=“{self.model.kind}”, or open another model."
            )
        if reference is not None:
            _ = self.domain  # a wrong reference is reported now, not at the first explanation

    def shap(
        self,
        instance: Any,
        target: Any = None,
        units: str = "raw",
        background: int | pd.DataFrame = 100,
        mode: str = "interventional",
        algorithm: str = "auto",
        budget: int | None = None,
        seed: int = 0,
        **options: Any,
    ) -> ShapResult:
        """Shapley values: how each part moves the prediction away from the base."""
        explainer = self._with_reference(background, instance if mode == "path" else None)
        shaping, options = explainer._sorted(options)
        if self.kind == "table":
            shaping["background"] = background  # it may hold categories that the reference lacks
        case = explainer.case(instance, **shaping)
        settings = {"units": units, "background": background, "mode": mode, "budget": budget}
        return last(case.shap(target, algorithm=algorithm, seed=seed, **settings, **options))

    def lime(
        self,
        instance: Any,
        target: Any = None,
        features: int = 10,
        samples: int | None = None,
        seed: int = 0,
        **options: Any,
    ) -> LimeResult:
        """The weights of a simple model that imitates the real one near the instance."""
        shaping, options = self._sorted(options)
        case = self.case(instance, **shaping)
        return last(case.lime(target, features=features, samples=samples, seed=seed, **options))

    def anchor(
        self,
        instance: Any,
        threshold: float = 0.95,
        delta: float = 0.05,
        seed: int = 0,
        *,
        rule: Sequence[Mapping[str, Any]] | None = None,
        **options: Any,
    ) -> AnchorResult:
        """The widest rule found that keeps the prediction; or the test of a given `rule`."""
        shaping, options = self._sorted(options)
        case = self.case(instance, **shaping)
        options |= {"threshold": threshold, "delta": delta, "seed": seed}
        if rule is None:
            return last(case.anchor(**options))
        return last(case.check(read_rule(rule, case.parts), **options))

    def shap_table(self, rows: pd.DataFrame, target: Any = None, **options: Any) -> ShapTable:
        """Shapley values of every row, for one class. Takes the keywords of `shap`."""
        return self.many_rows(rows, target, False, **options).collect()

    def interactions(self, rows: pd.DataFrame, target: Any = None, **options: Any) -> ShapTable:
        """Interaction values of every row, for one class. Takes the keywords of `shap`."""
        return self.many_rows(rows, target, True, **options).collect()

    def pick(self, rows: Any, count: int = 5, seed: int = 0, **options: Any) -> PickResult:
        """SP-LIME: the few rows or texts that together cover most of the model's behaviour."""
        if self.kind == "image":
            raise XaiError("Pictures share no parts, so SP-LIME can pick rows and texts only.")
        if self.kind == "text":
            instances: Sequence[Any] = as_texts(rows)
        else:
            instances = self.domain.select(rows).to_dict("records")
        shaping, rest = self._sorted(options)
        return pick(partial(self.case, **shaping), instances, count, seed, **rest)

    # The rest is internal: the window and the command line use it to stream results.

    @cached_property
    def domain(self) -> Any:
        return _DOMAINS[self.kind](self.model, self._reference)

    def with_model(self, model: Model) -> "Explainer":
        """For a copy of the model that gives the same scores. Nothing is worked out again."""
        twin = copy(self)
        twin.domain = copy(self.domain)
        twin.model = twin.domain.model = model
        return twin

    def case(self, instance: Any, **options: Any) -> Case:
        given = {name: value for name, value in options.items() if value is not None}
        return Case(self.domain.neighborhood(instance, **given))

    def many_rows(
        self, rows: pd.DataFrame, target: Any = None, pairs: bool = False, **options: Any
    ) -> ManyRows:
        if self.kind != "table":
            raise XaiError("Many rows at once can be explained for tables only.")
        groups = options.pop("groups", None)
        settings = settings_from(ShapSettings, options)
        spare = rows if settings.mode == "path" else None
        domain = self._with_reference(settings.background, spare).domain
        return ManyRows(domain, rows, target, settings, groups, pairs)

    def _sorted(self, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keywords that shape an instance's parts, and the method's own."""
        shaping = {name: options[name] for name in self.domain.options if name in options}
        return shaping, {name: value for name, value in options.items() if name not in shaping}

    def _with_reference(self, background: Any, rows: Any) -> "Explainer":
        """SHAP needs no reference if it has a background, or in path mode any rows at all."""
        if self.kind != "table" or self._reference is not None:
            return self
        if isinstance(rows, pd.Series | Mapping):
            rows = pd.DataFrame([dict(rows)])
        return Explainer(self.model, background if isinstance(background, pd.DataFrame) else rows)


def _awaits_data(model: Model) -> bool:
    """Whether it was loaded with companions, whose place only a table can settle."""
    useful = any(each.role != "other" for each in model.companions)
    return useful and model.feeding is None and model.kind != "text"
