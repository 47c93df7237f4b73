"""How many rows a model lets a case be compared with, and which ones a saved result was."""

from dataclasses import fields
from typing import Any, Literal

import numpy as np
import pandas as pd

from xai_desktop.engine.checks import whole
from xai_desktop.engine.comparison_group import format_draw
from xai_desktop.engine.neighborhoods.base import Neighborhood
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.shapley.baseline import Baseline
from xai_desktop.engine.shapley.contrast import ClassContrast, Output
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.steps import Work, finish
from xai_desktop.errors import XaiError

Rows = Literal["all"] | int

_SAMPLES = (5000, 2000, 1000, 500, 200)
_LIVE_SECONDS = 0.1  # nominal
_LIVE_MODEL_ROWS = 32_768
_LOGISTIC_SECONDS = 4e-9  # for one mix of a sum in log-odds
_MOST_EFFECTS = 2_500_000  # of an additive black box: each is asked about once, and kept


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
    domain, group = neighborhood.domain, options.get("comparison")
    total = len(group.positions if group else domain.cells)
    try:
        settings = ShapSettings(
            **{key: options[key] for key in known if options.get(key) is not None}
        )
        baseline = Baseline(domain, neighborhood.schema, neighborhood.groups, settings)
        trees, model = baseline.trees(neighborhood.origin), neighborhood.model
        target = options.get("target")
        first = len(model.classes or [0]) - 1 if target is None else model.class_index(target)
        versus = options.get("versus")
        output: Output = (
            first if versus is None else ClassContrast(first, model.class_index(versus))
        )
    except XaiError:  # the explanation itself says what is wrong
        return usual
    players, raw = len(neighborhood.groups), settings.units == "raw"
    probe = None if trees or total <= usual else baseline.probe(output, raw)
    link = (yield from probe.link()) if probe else None
    seconds = neighborhood.fast.mix_seconds(settings.enumerates(players, neighborhood.effort))

    def affords(rows: int) -> bool:
        if trees:
            return bool(trees.affords(rows))
        if link == "identity":
            return bool(seconds) or rows * players <= _MOST_EFFECTS
        if each := _LOGISTIC_SECONDS if link else seconds:
            return baseline.coalitions * rows * each <= _LIVE_SECONDS
        return baseline.coalitions * rows <= _LIVE_MODEL_ROWS

    if total <= usual or affords(total):
        return "all"
    return next((rows for rows in _SAMPLES if rows < total and affords(rows)), usual)


def rows_of_a_sum(neighborhood: Neighborhood, affordable: float) -> Work[int | None]:
    """The model rows that a case costs if the model is a sum, and `affordable` rows can show it."""
    if not isinstance(neighborhood, TableNeighborhood):
        return None
    domain, groups, model = neighborhood.domain, neighborhood.groups, neighborhood.model
    baseline = Baseline(domain, neighborhood.schema, groups, ShapSettings())
    probe = baseline.probe(len(model.classes or [0]) - 1, raw=True)
    effects = min(len(domain.cells) * (len(groups) + 1), _MOST_EFFECTS)
    if not probe or probe.first_cost + effects > affordable:
        return None
    return probe.rows_each if (yield from probe.link()) else None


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
