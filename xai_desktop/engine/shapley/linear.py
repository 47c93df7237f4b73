"""The closed form for a model that is a sum of one term a column."""

import numpy as np

from xai_desktop.engine.shapley.worth import Estimate, Worth
from xai_desktop.engine.steps import Work

# Each probe exposes any one interaction of two columns with a chance of a quarter.
_PROBES = 24


def additive(worth: Worth) -> Work[Estimate | None]:
    """A column's value is what the prediction loses without it. None if the model is no sum.

    Asking the model, and not reading its coefficients, covers any encoding of the columns.
    """
    base, whole = yield from worth.ends()
    values = whole - (yield from worth.of(~np.eye(worth.count, dtype=bool)))
    probes = np.random.default_rng(0).random((_PROBES, worth.count)) < 0.5
    found = np.append((yield from worth.of(probes)), base)
    expected = whole - np.append(~probes @ values, values.sum())
    tolerance = 1e-6 * np.abs(values).sum() + 1e-12 * abs(whole)
    return (
        Estimate(1.0, float(base), values) if np.abs(found - expected).max() <= tolerance else None
    )
