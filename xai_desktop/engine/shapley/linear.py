"""The closed form for a model that is a sum of one term a column, or a formula."""

import numpy as np

from xai_desktop.engine.compiled.formulas import MOST_TIED, tied_columns
from xai_desktop.engine.shapley.exact import shapley_values
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.engine.steps import Work

# Each probe exposes any one interaction of two columns with a chance of a quarter.
_PROBES = 24


def additive(value_function: ValueFunction) -> Work[ShapleyEstimate | None]:
    """A column's value is what the prediction loses without it. None if the model is no sum.

    Asking the model, and not reading its coefficients, covers any encoding of the columns. Those
    that share a formula play a small game of their own, which is enumerated.
    """
    shared = set(tied_columns(value_function.query.neighborhood.model))
    players = (value_function.game.players[at] for at in value_function.active)
    tied = np.flatnonzero([not shared.isdisjoint(player.columns) for player in players])
    if len(tied) > MOST_TIED:
        return None
    base, whole = yield from value_function.ends()
    values = whole - (yield from value_function.of(~np.eye(value_function.count, dtype=bool)))
    small_game, bits = np.array([whole]), 1 << np.arange(len(tied))
    if len(tied):
        masks = np.ones((2 ** len(tied), value_function.count), dtype=bool)
        masks[:, tied] = np.arange(len(masks))[:, None] & bits
        small_game, values[tied] = (yield from value_function.of(masks)), 0
    probes = np.random.default_rng(0).random((_PROBES, value_function.count)) < 0.5
    found = np.append((yield from value_function.of(probes)), base)
    expected = np.append(
        small_game[probes[:, tied] @ bits] - ~probes @ values, small_game[0] - values.sum()
    )
    if len(tied):
        values[tied] = shapley_values(small_game)
    tolerance = 1e-6 * np.abs(values).sum() + 1e-12 * abs(whole)
    return (
        ShapleyEstimate(1.0, float(base), values)
        if np.abs(found - expected).max() <= tolerance
        else None
    )
