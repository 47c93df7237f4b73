"""A linear model behind its preprocessing: one line or one table for each source column."""

import numpy as np
from scipy import sparse

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.data.columns import OrderedColumn
from xai_desktop.engine.protocols import Estimator


def weights_of(final: Estimator) -> Floats:
    """features × outputs."""
    weights = final.coef_.toarray() if sparse.issparse(final.coef_) else final.coef_
    return np.atleast_2d(np.asarray(weights, dtype=np.float64)).T


class Additive:
    def __init__(self, final: Estimator, encoding: Encoding, domain: Domain, cells: Floats) -> None:
        columns = encoding.schema.columns
        tried = []
        for at in range(len(columns)):
            # A line is drawn through the reference's extremes, where rounding matters least.
            ends = np.array([np.fmin.reduce(cells[:, at]), np.fmax.reduce(cells[:, at])])
            ends = np.nan_to_num(ends) + np.array([0, 0 if ends[1] > ends[0] else 1])
            points = np.append(domain.listed.get(at, ends), np.nan)
            tried.append(np.where(domain.holds(at, points), points, encoding.usual[at]))
        weights = weights_of(final)
        pairs = zip(encoding.encode(tried), encoding.features, strict=True)
        effects = [encoded @ weights[features] for encoded, features in pairs]

        self._intercepts = np.zeros(weights.shape[1]) + final.intercept_
        self._lines = [at for at in range(len(columns)) if at not in domain.listed]
        self._zeros = np.array([tried[at][0] for at in self._lines])
        self._slopes, self._if_missing = np.zeros((2, len(self._lines), weights.shape[1]))
        for line, at in enumerate(self._lines):
            first, second, missing = effects[at]
            self._intercepts += first
            self._slopes[line] = (second - first) / ((tried[at][1] - tried[at][0]) or 1)
            self._if_missing[line] = missing - first

        # Each table ends with the effect of a missing value.
        self._by_value, self._by_level = {}, {}
        for at, values in domain.listed.items():
            if isinstance(columns[at], OrderedColumn):
                self._by_value[at] = values, effects[at]
            else:
                self._by_level[at] = np.zeros((len(columns[at].levels) + 1, weights.shape[1]))
                self._by_level[at][[*values.astype(np.intp), -1]] = effects[at]

    def predict(self, cells: Floats) -> Floats:
        """rows × outputs."""
        numbers = cells[:, self._lines] - self._zeros
        missing = np.isnan(numbers)
        total = np.tile(self._intercepts, (len(cells), 1))
        if missing.any():
            numbers[missing] = 0
            total += missing @ self._if_missing
        total += numbers @ self._slopes
        for at, table in self._by_level.items():
            total += table.take(np.fmin(cells[:, at], len(table) - 1).astype(np.intp), axis=0)
        for at, (values, table) in self._by_value.items():
            total += table.take(np.searchsorted(values, cells[:, at]), axis=0)  # NaN sorts last
        return total
