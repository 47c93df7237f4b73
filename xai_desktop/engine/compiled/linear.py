"""Sums of one term a feature, behind their preprocessing: a curve or a table for each column."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.compiled.domain import Domain
from xai_desktop.engine.compiled.encoding import Encoding
from xai_desktop.engine.compiled.graph import Layers
from xai_desktop.engine.data.columns import OrderedColumn

_MOST_TABLED = 500_000  # numbers in one column's table of effects


class _Table(NamedTuple):
    """A column's effects, ending with that of a missing value."""

    values: Floats | None  # None for levels, which are their own places
    rows: Any
    weights: Floats | None  # if `rows` are still features, because their effects would be many

    def of(self, cells: Floats) -> Floats:
        if self.values is None:
            places = np.fmin(cells, self.rows.shape[0] - 1).astype(np.intp)
        else:
            places = np.searchsorted(self.values, cells)  # NaN sorts last
        if self.weights is None:
            return self.rows.take(places, axis=0)
        return self.rows[places] @ self.weights


class Additive:
    """Gives rows × sums."""

    def __init__(self, layers: Layers, encoding: Encoding, domain: Domain) -> None:
        columns = encoding.schema.columns
        tried = []
        for at, column in enumerate(columns):
            # A line is drawn through the reference's extremes, where rounding matters least.
            points = domain.listed.get(at, domain.extremes[at])
            if not isinstance(column, OrderedColumn):
                points = np.arange(len(column.levels), dtype=np.float64)
            points = np.append(points, np.nan)
            tried.append(np.where(domain.holds(at, points), points, encoding.usual[at]))

        self.intercepts = np.array(layers.intercepts, dtype=np.float64)
        self._count = len(columns)
        self._curved = [at for at in range(len(columns)) if at not in domain.listed]
        self._zeros = np.array([tried[at][0] for at in self._curved])
        # For each curve: its slope, its curvature, and the effect of a missing value.
        self._terms = np.zeros((3, len(self._curved), len(self.intercepts)))
        self._has_squares = layers.squares is not None
        self._tables: dict[int, _Table] = {}
        for at, encoded in enumerate(encoding.encode(tried)):
            features = encoding.features[at]
            weights = layers.weights[features]
            squares = None if layers.squares is None else layers.squares[features]
            if at not in domain.listed:
                self._add_curve(at, tried[at], encoded, weights, squares)
            elif len(features):
                values = domain.listed[at] if isinstance(columns[at], OrderedColumn) else None
                self._tables[at] = _table(values, encoded, weights, squares)

    def predict(self, cells: Floats) -> Floats:
        numbers, missing = self._along_curves(cells)
        total = numbers @ self._terms[0]
        total += self.intercepts
        if self._has_squares:
            total += numbers**2 @ self._terms[1]
        if missing.any():
            total += missing @ self._terms[2]
        for at, table in self._tables.items():
            total += table.of(cells[:, at])
        return total

    def effects(self, cells: Floats) -> Floats:
        """columns × rows × sums, which add up to `predict` less the intercepts."""
        numbers, missing = self._along_curves(cells)
        effects = np.zeros((self._count, len(cells), len(self.intercepts)))
        factors = np.stack([numbers.T, numbers.T**2, missing.T], axis=2)
        effects[self._curved] = factors @ self._terms.swapaxes(0, 1)
        for at, table in self._tables.items():
            effects[at] = table.of(cells[:, at])
        return effects

    def _along_curves(self, cells: Floats) -> tuple[Floats, Any]:
        numbers = cells[:, self._curved] - self._zeros
        missing = np.isnan(numbers)
        numbers[missing] = 0
        return numbers, missing

    def _add_curve(
        self, column: int, tried: Floats, encoded: Floats, weights: Floats, squares: Floats | None
    ) -> None:
        first, second, missing = encoded
        slope = (second - first) / ((tried[1] - tried[0]) or 1)
        terms = self._terms[:, self._curved.index(column)]
        self.intercepts += first @ weights
        terms[0], terms[2] = slope @ weights, (missing - first) @ weights
        if squares is not None:
            self.intercepts += first**2 @ squares
            terms += np.array([2 * first * slope, slope**2, missing**2 - first**2]) @ squares


def _table(values: Floats | None, encoded: Any, weights: Floats, squares: Floats | None) -> _Table:
    if squares is not None:
        join = sparse.hstack if sparse.issparse(encoded) else np.hstack
        encoded, weights = join([encoded, encoded * encoded]), np.vstack([weights, squares])
    if encoded.shape[0] * weights.shape[1] <= _MOST_TABLED or weights.shape[1] == 1:
        return _Table(values, encoded @ weights, None)
    return _Table(values, encoded if isinstance(encoded, np.ndarray) else encoded.tocsr(), weights)
