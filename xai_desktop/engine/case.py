"""One instance of any kind, and the three methods on it as streams of snapshots."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from xai_desktop.engine.anchors import AnchorSettings, anchor_steps, usual_budget
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.caching import cached_property
from xai_desktop.engine.comparison_group import FilteredGroup
from xai_desktop.engine.lime import LimeSettings, lime_steps
from xai_desktop.engine.lime.pooled import pooled_lime_steps
from xai_desktop.engine.log_odds import (
    log_odds,
    log_probabilities,
    require_log_odds,
    unless_resolved,
)
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.masked import MaskedNeighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.pool.design import is_pooled, pool_size
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import LimeResult, Notice, Prediction, Result, ShapResult, Units
from xai_desktop.engine.rules import AnchorResult, Rule
from xai_desktop.engine.shapley import ShapSettings, shap_steps
from xai_desktop.engine.shapley.baseline import Baseline
from xai_desktop.engine.shapley.contrast import ClassContrast, Output, output_in
from xai_desktop.errors import XaiError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

R = TypeVar("R", bound=Result)
S = TypeVar("S", bound="DataclassInstance")


class Case:
    def __init__(self, neighborhood: Neighborhood, pools_lime: bool = True) -> None:
        self.neighborhood = neighborhood
        self.model = neighborhood.model
        self.parts = neighborhood.parts
        self._pools_lime = pools_lime

    def predict(self) -> Prediction:
        """The model's own answer, never a compiled copy's."""
        return self._prediction

    def shap(
        self,
        target: Any = None,
        versus: Any = None,
        comparison: FilteredGroup | None = None,
        **options: Any,
    ) -> Iterator[ShapResult]:
        """With `versus`, of the target's output less that class's."""
        settings = settings_from(ShapSettings, options)
        yield from self.shap_among(None, target, settings, versus, comparison)

    def shap_among(
        self,
        among: int | None,
        target: Any,
        settings: ShapSettings,
        versus: Any = None,
        comparison: FilteredGroup | None = None,
    ) -> Iterator[ShapResult]:
        """With `among`, the background that is given is a sample of so many rows."""
        around, baseline = self.neighborhood, None
        if isinstance(around, TableNeighborhood):
            baseline = Baseline(
                around.domain, around.schema, around.groups, settings, among, comparison
            )
        output = self.contrast(target, versus)
        query = self._query(settings.units_of(self.model), output)
        own = self._raw if query.raw else query.scale(np.array([self._prediction.scores]))[0]
        predicted = float(output_in(own, output))
        steps = shap_steps(query, output, predicted, settings, baseline)
        yield from streamed(query, steps, self._scale_notices(query, output))

    def lime(self, target: Any = None, **options: Any) -> Iterator[LimeResult]:
        around, asked = self.neighborhood, options.get("samples")
        settings = settings_from(LimeSettings, options, samples=around.effort.lime_samples)
        output, prediction = self.output(target), self._prediction
        query = Query(around)
        if settings.units_of(self.model) != prediction.units:
            require_log_odds(around)
            query = Query(around, scale=log_odds)
            scores = tuple(log_odds(np.array([prediction.scores]))[0].tolist())
            prediction = replace(prediction, scores=scores, units="log-odds")
        if self._pools_lime and settings.surrogate != "tree" and is_pooled(around, asked):
            settings = replace(settings, samples=asked or pool_size(around))
            steps = pooled_lime_steps(query, prediction, output, settings, settles=asked is None)
        else:
            steps = lime_steps(query, prediction, output, settings)
        yield from streamed(query, steps, self._scale_notices(query, output))

    def anchor(self, **options: Any) -> Iterator[AnchorResult]:
        yield from self._anchor(None, options)

    def check(self, rule: Rule, **options: Any) -> Iterator[AnchorResult]:
        """The precision, certificate and counterexamples of a rule that the user built."""
        if len({condition.part for condition in rule}) < len(rule):
            raise XaiError("A rule takes one condition for each part.")
        for condition in rule:
            if not self.neighborhood.holds(condition):
                name = self.parts[condition.part].name
                raise XaiError(
                    "This case does not meet the rule's condition on “{name}”.", name=name
                )
        yield from self._anchor(tuple(sorted(rule)), options)

    def _anchor(self, rule: Rule | None, options: dict[str, Any]) -> Iterator[AnchorResult]:
        beam, budget = self.neighborhood.effort.beam, usual_budget(self.neighborhood)
        settings = settings_from(AnchorSettings, options, beam=beam, budget=budget)
        query = Query(self.neighborhood)
        return streamed(query, anchor_steps(query, self._prediction, settings, rule))

    def as_it_was_for(self, result: Result) -> "Case":
        """In older files only SHAP joined columns. Other results that did so record `groups`."""
        apart = isinstance(result, LimeResult | AnchorResult) and "groups" not in result.settings
        return Case(self.neighborhood.unjoined()) if apart else self

    def output(self, target: Any) -> int:
        """The position of a class among the scores; for None, that of the predicted one."""
        predicted = self._prediction.index  # asked first: it settles a function's classes
        return predicted if target is None else self.model.class_index(target)

    def contrast(self, target: Any, versus: Any) -> Output:
        first = self.output(target)
        if versus is None:
            return first
        if (second := self.model.class_index(versus)) == first:
            raise XaiError(
                "“{versus:cell}” is the class that is explained. Set it against another.",
                versus=versus,
            )
        return ClassContrast(first, second)

    def _query(self, units: Units, output: Output) -> Query:
        around = self.neighborhood
        if self.model.margin and units == self.model.margin_units:
            return Query(around, raw=True)
        if units == self.model.units:
            return Query(around)
        require_log_odds(around)
        paired = isinstance(output, ClassContrast)
        return Query(around, scale=log_probabilities if paired else log_odds)

    def _scale_notices(self, query: Query, output: Output) -> tuple[Notice, ...]:
        if query.scale not in (log_odds, log_probabilities):
            return ()
        classes = list(output) if isinstance(output, ClassContrast) else [output]
        return unless_resolved(np.array([self._prediction.scores]), classes)

    @cached_property
    def _prediction(self) -> Prediction:
        around = self.neighborhood
        scores = around.ask_model(around.origin)
        if isinstance(around, MaskedNeighborhood):
            around.evaluations.confirm(around.fingerprints(around.origin)[0], scores[0])
        return self.model.prediction(scores)

    @cached_property
    def _raw(self) -> Floats:
        return self.neighborhood.ask_model(self.neighborhood.origin, raw=True)[0]


def settings_from(kind: type[S], options: dict[str, Any], **defaults: Any) -> S:
    """Settings from keywords, where None stands for the default."""
    known = [field.name for field in fields(kind)]
    if unknown := [name for name in options if name not in known]:
        raise XaiError(
            "There is no setting {unknown:quoted}. There are {known:quoted,12}.",
            unknown=unknown,
            known=known,
        )
    return kind(**defaults | {name: value for name, value in options.items() if value is not None})


def streamed(
    query: Query, steps: Iterator[R | None], notices: tuple[Notice, ...] = ()
) -> Iterator[R]:
    """Repeats the newest snapshot after each model batch, with the count of rows up to date."""
    latest, words = None, query.neighborhood.model.class_words
    notices += query.neighborhood.instance_notices()
    earlier, query.neighborhood.rows_untold = query.neighborhood.rows_untold + 1, 0
    for step in steps:
        latest = step or latest
        if latest:
            told = replace(latest, class_words=words, notices=latest.notices + notices)
            yield replace(
                told, model_rows=query.rows - query.recalled + earlier, **_withheld(latest)
            )


def _withheld(result: Result) -> dict[str, Any]:
    """Nothing is exact about a model that may be fed wrongly."""
    return {"exact": False} if result.doubtful and isinstance(result, ShapResult) else {}
