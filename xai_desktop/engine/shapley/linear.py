"""The closed form for a model that is a sum of one term a column, or a formula."""

import numpy as np

from xai_desktop.engine.compiled.formulas import MOST_TIED, tied_columns
from xai_desktop.engine.shapley.exact import shapley_values
from xai_desktop.engine.shapley.value_function import ShapleyEstimate, ValueFunction
from xai_desktop.engine.steps import Work

# Each probe exposes any one interaction of two columns with a chance of a quarter.
_PROBES = 24


def closed_form(value_function: ValueFunction) -> Work[ShapleyEstimate | None]:
    """A column's value is what the prediction loses without it. None if the model is no sum.

    Asking the model, and not reading its coefficients, covers any encoding of the columns. Those
    that share a formula play a small game of their own, which is enumerated.
    """
    shared = set(tied_columns(value_function.query.neighborhood.model))
    players = (value_function.game.players[at] for at in value_function.active)
    tied = np.flatnonzero([not shared.isdisjoint(player.columns) for player in players])
    if len(tied) > MOST_TIED:
        return None
    count, worth = value_function.count, value_function.by_band
    base, whole = yield from worth(np.repeat([[False], [True]], count, axis=1))
    values = whole - (yield from worth(~np.eye(count, dtype=bool)))
    small_game, bits = np.array([whole]), 1 << np.arange(len(tied))
    if len(tied):
        masks = np.ones((2 ** len(tied), count), dtype=bool)
        masks[:, tied] = np.arange(len(masks))[:, None] & bits
        small_game, values[tied] = (yield from worth(masks)), 0
    probes = np.random.default_rng(0).random((_PROBES, count)) < 0.5
    found = np.vstack([(yield from worth(probes)), base])
    expected = np.vstack(
        [small_game[probes[:, tied] @ bits] - ~probes @ values, small_game[0] - values.sum(axis=0)]
    )
    if len(tied):
        values[tied] = shapley_values(small_game)
    shares = value_function.shares
    tolerance = 1e-6 * np.abs(values @ shares).sum() + 1e-12 * abs(whole @ shares)
    if np.abs((found - expected) @ shares).max() > tolerance:
        return None
    return ShapleyEstimate(1.0, float(base @ shares), values @ shares, None, values)
