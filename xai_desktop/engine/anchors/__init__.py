"""Anchors: if-then rules that keep a prediction, with a certificate."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from xai_desktop.engine.anchors.guided import LEAST_BUDGET, GuidedSearch
from xai_desktop.engine.anchors.outcome import Outcome
from xai_desktop.engine.anchors.pooled import PooledSearch
from xai_desktop.engine.anchors.report import Report, stopped
from xai_desktop.engine.anchors.search import BeamSearch
from xai_desktop.engine.anchors.settings import AnchorSettings
from xai_desktop.engine.anchors.trials import Trials
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.pool.design import is_pooled, pool_size
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Prediction
from xai_desktop.engine.rules import AnchorResult, Rule
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

__all__ = ["AnchorSettings", "anchor_steps", "stopped", "usual_budget"]

_POOLS_A_BUDGET = 3  # a rule that fails its test may be followed by longer ones


def usual_budget(neighborhood: Neighborhood) -> int:
    if is_pooled(neighborhood, None):
        return _POOLS_A_BUDGET * pool_size(neighborhood)
    return neighborhood.effort.anchor_draws


def anchor_steps(
    query: Query, prediction: Prediction, settings: AnchorSettings, rule: Rule | None = None
) -> Iterator[AnchorResult | None]:
    """Searches for an anchor or, given a `rule`, tests that one."""
    neighborhood = query.neighborhood
    blank = AnchorResult(
        target=prediction.label,
        seed=settings.seed,
        model_rows=0,
        notices=neighborhood.notices,
        settings={**neighborhood.settings, **asdict(settings)},
        predictor=neighborhood.predictor,
        done=False,
        progress=0.0,
        clauses=(),
        outcome=Phrase("the prediction stays the same").text,
        certified=False,
        precision=0.0,
        precision_lower=0.0,
        draws=0,
        coverage=1.0,
        coverage_measure="",
        threshold=settings.threshold,
        delta=settings.delta,
        tabular=neighborhood.kind == "table",
    )
    yield blank
    coverage = yield from neighborhood.coverage(settings.coverage)
    outcome = yield from _outcome(query, prediction, settings)
    blank = replace(
        blank,
        outcome=outcome.message.text,
        band=outcome.band,
        coverage_measure=coverage.measure,
        coverage_among=coverage.among,
    )
    trials = Trials(query, outcome, settings.budget, settings.seed)
    # A sketch varies columns one by one, which joined columns must not be.
    guided = (
        trials.real and "groups" not in neighborhood.settings and settings.budget >= LEAST_BUDGET
    )
    pooled = is_pooled(neighborhood, settings.budget // _POOLS_A_BUDGET)
    kind = GuidedSearch if guided else PooledSearch if pooled else BeamSearch
    search = kind(trials, coverage, settings, Report(trials, blank))
    yield from search.run() if rule is None else search.check(rule)


def _outcome(query: Query, prediction: Prediction, settings: AnchorSettings) -> Work[Outcome]:
    neighborhood = query.neighborhood
    if prediction.classes:
        if settings.band is not None:
            raise XaiError("A band is for models that predict a number; this one predicts classes.")
        return Outcome(neighborhood.model, prediction)
    if settings.band is not None:
        return Outcome.around(neighborhood.model, prediction, settings.band)
    # Its own fixed seed: the default band must not change with the search's.
    shape = (min(settings.budget // 10, 1000), neighborhood.dimensions)
    values = yield from query.outputs(
        neighborhood.sample([()], np.random.default_rng(0).random(shape))
    )
    return Outcome.around(neighborhood.model, prediction, 2 / 3 * float(values.std()))
