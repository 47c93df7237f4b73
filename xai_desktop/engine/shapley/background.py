"""How many rows a model lets a case be compared with, and which ones a saved result was."""

from dataclasses import fields
from typing import Any, Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.checks import whole
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.shapley.tree import trees_for
from xai_desktop.engine.steps import Work, finish
from xai_desktop.errors import XaiError

Rows = Literal["all"] | int

_SAMPLES = (5000, 2000, 1000, 500, 200)
_LIVE_SECONDS = 0.1  # nominal
_LIVE_MODEL_ROWS = 32_768


def affordable_background(neighborhood: Neighborhood, **options: Any) -> Rows:
    """All reference rows if one case is then still answered live, else the size of a sample.

    `options` are those of `Case.shap`. The answer follows from sizes, and never from a clock.
    """
    return finish(affordable_background_steps(neighborhood, **options))


def affordable_background_steps(neighborhood: Neighborhood, **options: Any) -> Work[Rows]:
    """The same, yielding between the model calls that the first case of a black box may need."""
    usual: int = ShapSettings.background
    if not isinstance(neighborhood, TableNeighborhood):
        return usual
    known = {each.name for each in fields(ShapSettings)} - {"background"}
    fast, total = neighborhood.fast, len(neighborhood.domain.cells)
    try:
        given = {key: options[key] for key in known if options.get(key) is not None}
        settings = ShapSettings(**given)
        trees = trees_for(fast, settings, neighborhood.origin)
    except XaiError:  # the explanation itself says what is wrong
        return usual
    yield None
    players, effort = len(neighborhood.groups), neighborhood.effort
    every = settings.enumerates(players, effort)
    coalitions = 2 ** min(players, 64) if every else settings.coalitions(players, effort)

    def affords(rows: int) -> bool:
        if trees:
            return bool(trees.affords(rows))
        if seconds := fast.mix_seconds(every):
            return coalitions * rows * seconds <= _LIVE_SECONDS
        return coalitions * rows <= _LIVE_MODEL_ROWS

    if total <= usual or affords(total):
        return "all"
    return next((rows for rows in _SAMPLES if rows < total and affords(rows)), usual)


def format_draw(rows: int, count: int, seed: int) -> Ints:
    """Part of the file format, so it never changes, however the engine comes to draw."""
    if count >= rows:
        return np.arange(rows)
    return np.random.Generator(np.random.PCG64(seed)).choice(rows, count, replace=False)


def backgrounds(neighborhood: Neighborhood, count: int, seed: int) -> list[pd.DataFrame]:
    """A file holds only their number and its seed: the format's draw, then the engine's.

    Texts and pictures have none.
    """
    if not isinstance(neighborhood, TableNeighborhood):
        return []
    whole("background", count, 1)
    whole("seed", seed, 0)
    domain, schema = neighborhood.domain, neighborhood.schema
    drawn = [domain.cells[format_draw(len(domain.cells), count, seed)]]
    if not np.array_equal(drawn[0], today := domain.background(count, seed, schema), True):
        drawn.append(today)
    return list(map(schema.decode, drawn))
