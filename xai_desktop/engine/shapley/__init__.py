"""Shapley values: exact where that is possible, with error bars where it is not."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from xai_desktop.engine.adapters import is_linear
from xai_desktop.engine.neighborhoods.base import Game
from xai_desktop.engine.neighborhoods.table import TableNeighborhood, player_numbers
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import ShapResult, weighted
from xai_desktop.engine.shapley.exact import enumerated
from xai_desktop.engine.shapley.linear import additive
from xai_desktop.engine.shapley.sampled import sampled
from xai_desktop.engine.shapley.settings import ShapSettings, recorded
from xai_desktop.engine.shapley.tree import adds_up, trees_for
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction

__all__ = ["ShapSettings", "shap_steps"]

_Z95 = 1.96


def shap_steps(
    query: Query, output: int, prediction: float, settings: ShapSettings
) -> Iterator[ShapResult | None]:
    """`prediction` is the model's own output for the instance, in the units asked for."""
    neighborhood, model = query.neighborhood, query.neighborhood.model
    units = settings.units_of(model)
    game = neighborhood.game(settings.background, settings.seed)
    used = None if settings.mode == "path" else game.background
    blank = ShapResult(
        target=model.classes[output] if model.classes else None,
        seed=settings.seed,
        model_rows=0,
        notices=neighborhood.notices + neighborhood.shap_notices(),
        settings={**neighborhood.settings, **recorded(settings)},
        predictor=neighborhood.predictor,
        done=False,
        progress=0.0,
        units=units,
        prediction=prediction,
        base=prediction,
        exact=False,
        parts=(),
        algorithm="tree",
        mode=settings.mode,
        background_rows=0 if used is None else len(used),
        sigmoid=units == "log-odds" and len(model.classes or ()) == 2,
    )
    table = neighborhood if isinstance(neighborhood, TableNeighborhood) else None
    trees = trees_for(table.fast if table else None, settings, neighborhood.origin, used)
    if table and trees:
        values, base = trees.shap(table.origin, output, player_numbers(table.groups), used)
        if adds_up(values, base, np.array([prediction])):
            parts = weighted(game.players, values[0])
            yield replace(blank, done=True, progress=1.0, base=float(base), exact=True, parts=parts)
            return
        table.fast.give_up()
        trees_for(table.fast, settings)  # raises if only the trees could have answered
        blank = replace(blank, predictor="model", notices=blank.notices + table.fast.notices)
    yield from _from_coalitions(blank, ValueFunction(query, game, output), settings)


def _from_coalitions(
    blank: ShapResult, value_function: ValueFunction, settings: ShapSettings
) -> Iterator[ShapResult | None]:
    effort = value_function.query.neighborhood.effort
    budget, exact = (
        settings.coalitions(value_function.count, effort),
        settings.enumerates(value_function.count, effort),
    )
    blank = replace(blank, algorithm="exact" if exact else "sampled")
    yield blank
    if settings.algorithm == "auto" and (yield from _closed_form(blank, value_function)):
        return
    if not exact:
        blank = replace(blank, settings={**blank.settings, "budget": budget})
    latest = blank
    for found in (
        enumerated(value_function) if exact else sampled(value_function, budget, settings.seed)
    ):
        if found and found.values is not None:
            latest = _result(blank, value_function, found)
        yield found and replace(latest, progress=found.progress)


def _closed_form(
    blank: ShapResult, value_function: ValueFunction
) -> Generator[ShapResult | None, None, bool]:
    game: Game = value_function.game
    model = value_function.query.neighborhood.model
    if game.background is None or blank.units != model.raw_units or not is_linear(model):
        return False
    found = yield from additive(value_function)
    if found:
        yield _result(replace(blank, algorithm="linear"), value_function, found)
    return found is not None


def _result(blank: ShapResult, value_function: ValueFunction, found: ShapleyEstimate) -> ShapResult:
    values, stderr = (
        value_function.for_all_players(found.values),
        value_function.for_all_players(found.stderr),
    )
    return replace(
        blank,
        done=found.progress == 1,
        progress=found.progress,
        base=found.base,
        exact=found.stderr is None,
        parts=weighted(value_function.game.players, values, stderr, _Z95),
    )
