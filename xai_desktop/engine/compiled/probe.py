"""The rows on which a copy must match the user's model before it is used."""

from collections.abc import Sequence

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain

_ROWS = 256  # of each kind
PLAIN_ROWS = _ROWS  # so many come first, and have only values of the reference
_MOST_CUTS = 300  # of one column
_MOST_LISTED = 4096


def probe_rows(usual: Floats, domain: Domain, cells: Floats, cuts: Sequence[Floats]) -> Floats:
    """Reference rows, their shuffled mixes, and mixes with levels, blanks and values at cuts."""
    random = np.random.default_rng(0)

    def some(values: Floats, most: int) -> Floats:
        return values[random.choice(len(values), min(most, len(values)), replace=False)]

    real = some(cells, _ROWS)
    special = []
    for at in range(cells.shape[1]):
        column = real[:, at]
        column[~domain.holds(at, column)] = usual[at]
        if at in domain.listed:
            values = some(domain.listed[at], _MOST_LISTED)
        else:
            low, high = np.fmin.reduce(column), np.fmax.reduce(column)
            on = some(cuts[at], _MOST_CUTS)
            beside = [np.nextafter(on, -np.inf), np.nextafter(on, np.inf)]
            values = np.hstack([on, *beside, 0, 2 * low - high, 2 * high - low, (low + high) / 2])
        values = np.append(values, np.nan)
        special.append(values[domain.holds(at, values)])

    count = 2 * _ROWS + max(map(len, special))
    mixed = np.take_along_axis(real, random.integers(len(real), size=(count, real.shape[1])), 0)
    for at, values in enumerate(special):
        mixed[_ROWS + random.permutation(count - _ROWS)[: len(values)], at] = values
        if domain.missing[at]:  # often enough to reach splits far down
            mixed[_ROWS + random.integers(_ROWS, size=_ROWS // 8), at] = np.nan
    return np.vstack([real, mixed])


def agree(copied: Floats, real: Floats, tolerance: float) -> bool:
    """Relative to the size of the model's answers, so that a target near 2e10 passes."""
    scale = np.maximum(np.abs(real), np.quantile(np.abs(real), 0.95))
    return copied.shape == real.shape and bool((np.abs(copied - real) <= tolerance * scale).all())
