"""Counterfactuals of one case, as a stream of snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.case import Case, settings_from, streamed
from xai_desktop.engine.checks import whole
from xai_desktop.engine.counterfactuals.alterations import alterations, altered, locked_parts
from xai_desktop.engine.counterfactuals.goal import Goal, scores_or_gaps, usual_bounds
from xai_desktop.engine.counterfactuals.levers import Lever, levers_of, moved
from xai_desktop.engine.counterfactuals.narrow import tuned
from xai_desktop.engine.counterfactuals.result import (
    Counterfactual,
    CounterfactualResult,
    outcome_text,
)
from xai_desktop.engine.counterfactuals.sparse import SparseSearch
from xai_desktop.engine.neighborhoods.base import Recipes
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Notice
from xai_desktop.engine.settings import Number, seed_setting, setting
from xai_desktop.engine.steps import Work
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase, joined

BUDGETS = {"table": 60_000, "text": 20_000}
_MOST_ROWS = 500_000
_VALUES = (8, 400)  # that a column is tried at: the fewest and the most


@dataclass(frozen=True, kw_only=True)
class CounterfactualSettings:
    reach: Any = None  # the target. `target` is the class that the other methods explain
    locked: Sequence[Any] = ()
    count: int = setting(
        3,
        Number(Phrase("Options"), Phrase("The most ways to show. Each changes other parts."), 1, 6),
        flag=True,
    )
    budget: int = setting(
        None,
        Number(
            Phrase("Model rows"),
            Phrase("About how many variations the search may try."),
            500,
            _MOST_ROWS,
            10_000,
        ),
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        whole("count", self.count, 1)
        whole("budget", self.budget, 100, _MOST_ROWS)
        whole("seed", self.seed, 0)


def counterfactuals(case: Case, **options: Any) -> Iterator[CounterfactualResult]:
    around = case.neighborhood
    if around.kind not in BUDGETS:
        raise XaiError("What would change a prediction is found for tables and texts only.")
    settings = settings_from(CounterfactualSettings, options, budget=BUDGETS[around.kind])
    query = Query(around)
    yield from streamed(query, _steps(case, query, settings))


def _steps(
    case: Case, query: Query, settings: CounterfactualSettings
) -> Iterator[CounterfactualResult | None]:
    around, now, target = case.neighborhood, case.predict(), settings.reach
    locked = locked_parts(around, settings.locked)
    if target is None and now.classes is None:
        target = yield from usual_bounds(query, now.score)
    goal = Goal.of(case.model, now, target)
    names = tuple(dict.fromkeys(around.parts[at].name for at in locked))
    chosen = {"locked": names, "count": settings.count, "budget": settings.budget}
    result = CounterfactualResult(
        target=goal.target,
        now=now,
        seed=settings.seed,
        model_rows=0,
        notices=around.notices,
        settings={**around.settings, **chosen},
        predictor=around.predictor,
        class_words=now.class_words,
    )
    if goal.reached(np.array([now.scores]))[0]:
        there = Notice(
            "already-there",
            "The prediction is {now} already, so nothing has to change. Choose another target.",
            now=outcome_text(now),
        )
        yield replace(result, notices=(there, *result.notices), fewest=True)
        return
    yield replace(result, done=False, progress=0.0)
    yield (yield from _Finder(query, goal, settings).find(result, locked))


class _Finder:
    def __init__(self, query: Query, goal: Goal, settings: CounterfactualSettings) -> None:
        self._query, self._goal, self._settings = query, goal, settings
        self._around = query.neighborhood
        self._levers: list[Lever] = []
        self._hints: list[Floats] = []
        self._trusts_copy = self._around.predictor == "compiled"

    def find(
        self, result: CounterfactualResult, locked: Sequence[int]
    ) -> Work[CounterfactualResult]:
        around, settings = self._around, self._settings
        most = int(np.clip(settings.budget // (4 * len(around.parts)), *_VALUES))
        for lever in levers_of(around, locked, most):
            self._levers.append(lever)
            yield None
        if (edge := self._goal.near_edge) and isinstance(around, TableNeighborhood):
            beyond = yield from self._search(edge).run()
            self._levers, self._hints = yield from tuned(
                self._query, self._goal, self._levers, beyond
            )
        search = self._search(self._goal)
        found = (yield from search.run())[: settings.count]
        options = self._confirmed(found)
        if len(options) < len(found) and self._trusts_copy:
            self._trusts_copy, search = False, self._search(self._goal)
            result = replace(result, predictor="model")
            options = self._confirmed(found := (yield from search.run())[: settings.count])
        needed = np.count_nonzero(found[0]) - 1 if options else len(self._levers)
        fewest = bool(search.complete_to >= needed) and len(options) == len(found)
        notices = () if options else (self._why_none(result, search, fewest),)
        return replace(result, options=options, fewest=fewest, notices=notices + result.notices)

    def _search(self, goal: Goal) -> SparseSearch:
        around, settings = self._around, self._settings
        real = around.domain.cells if isinstance(around, TableNeighborhood) else None
        scale = settings.budget / BUDGETS["table"]
        excess, count = partial(self._excess, goal), settings.count
        return SparseSearch(self._levers, excess, settings.seed, scale, count, real, self._hints)

    def _excess(self, goal: Goal, picks: Ints) -> Work[Floats]:
        around = self._around
        recipes = moved(around.origin, self._levers, picks)
        if around.predictor == "compiled" and not self._trusts_copy:
            scores = self._asked(recipes)
            yield None
        else:
            scores = yield from scores_or_gaps(self._query, recipes)
        if self._trusts_copy and (tied := goal.tied(scores)).any():
            # A forest's votes often tie, which the copy's last digits must not decide.
            scores[tied] = np.char.mod("%.6g", scores[tied]).astype(float)
        shortfall = goal.shortfall(scores)
        excess = np.where(goal.reached(scores), shortfall - 1, np.maximum(shortfall, 0.0))
        is_blank = around.masked & ~recipes.any(axis=1)  # no text at all is no text to explain
        return np.where(np.isnan(excess) | is_blank, np.inf, excess)

    def _asked(self, recipes: Recipes) -> Floats:
        self._query.rows += len(recipes)
        return self._around.ask_model(recipes)

    def _confirmed(self, found: Sequence[Ints]) -> tuple[Counterfactual, ...]:
        """By the model itself, from the very values that the user is given."""
        if not found:
            return ()
        around = self._around
        changes = [alterations(around, row) for row in self._recipes(found)]
        recipes = np.array([altered(around, each) for each in changes])
        scores = self._asked(recipes)
        options = (
            Counterfactual(
                alterations=changes[at],
                outcome=around.model.prediction(scores[at : at + 1]),
                distance=float(
                    sum(each.effort[pick] for each, pick in zip(self._levers, picks, strict=True))
                ),
                remains=around.describe(recipes[at]) if around.masked else None,
            )
            for at, picks in enumerate(found)
        )
        reached = self._goal.reached(scores)
        return tuple(option for option, holds in zip(options, reached, strict=True) if holds)

    def _recipes(self, picks: Sequence[Ints]) -> Recipes:
        return moved(self._around.origin, self._levers, np.array(picks))

    def _why_none(
        self, result: CounterfactualResult, search: SparseSearch, tried_all: bool
    ) -> Notice:
        if not self._levers:
            return Notice("no-options", "Nothing is left to change. Unlock something.")
        if self._around.masked:
            sure = Phrase("No removal of words gives {aim}.", aim=result.aim)
        else:
            sure = Phrase("No change to values like the data's gives {aim}.", aim=result.aim)
        unsure = Phrase("No change was found that gives {aim}; one may exist.", aim=result.aim)
        recipe, closest = self._recipes([search.nearest_miss]), None
        if not self._around.masked or recipe.any():
            nearest = outcome_text(self._around.model.prediction(self._asked(recipe)))
            closest = Phrase("The nearest was {nearest}.", nearest=nearest)
        remedy = Phrase("Unlocking something may help.") if result.locked else None
        return Notice("no-options", joined(sure if tried_all else unsure, closest, remedy))
