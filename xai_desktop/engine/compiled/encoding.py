"""The user's own preprocessing, seen as one function for each source column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from xai_desktop.engine.adapters.steps import as_array
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.origins import FeatureOrigin, Shape
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.protocols import Batch

_MOST_NUMBERS = 2_000_000  # in one dense answer of the preprocessing
_SPARSE_ROWS = 16_384
_WIDE = 512


@dataclass(frozen=True, eq=False)
class Encoding:
    schema: Schema
    transform: Callable[[pd.DataFrame], Batch]
    origins: list[FeatureOrigin]  # of each encoded feature
    usual: Floats  # a row that the model takes
    absent: float = 0.0  # what a sparse matrix leaves out
    weakest: Shape = Shape.AFFINE  # of the features that its reader can follow over a range

    @cached_property
    def features(self) -> list[Ints]:
        """Each column's encoded features."""
        sources = np.array([origin.column for origin in self.origins])
        return [np.flatnonzero(sources == at) for at in range(len(self.schema.columns))]

    def is_ranged(self, column: int) -> bool:
        return self.schema.columns[column].numeric and self.shape(column) <= self.weakest

    def shape(self, column: int) -> Shape:
        return max((self.origins[at].shape for at in self.features[column]), default=Shape.SAME)

    def marks(self, column: int) -> Floats:
        distinct = {self.origins[at].marks for at in self.features[column]}
        return np.unique([mark for marks in distinct for mark in marks])

    def rows(self, values: Sequence[Floats]) -> Floats:
        """Rows that try each column's `values`. Columns are independent, so they share rows."""
        cells = np.tile(self.usual, (max(map(len, values)), 1))
        for at, tried in enumerate(values):
            cells[: len(tried), at] = tried
        return cells

    def encode(self, values: Sequence[Floats]) -> list[Any]:
        """For each column, its values × its features: an array, or sparse if they are very many.

        `dense` and `feature` read both.
        """
        cells = self.rows(values)
        blocks: list[list[Any]] = [[] for _ in values]
        for start in range(0, len(cells), self.step):
            encoded = self.of_rows(cells[start : start + self.step])
            for found, features, tried in zip(blocks, self.features, values, strict=True):
                block = encoded[: max(len(tried) - start, 0), features]
                wide = len(features) > _WIDE and len(tried) > _WIDE
                found.append(sparse.csc_array(block) if wide else _dense(block, self.absent))
        return [_stacked(found) for found in blocks]

    def of_rows(self, cells: Floats) -> Any:
        """rows × features, sparse if the preprocessing makes them so."""
        encoded = self.transform(self.schema.decode(cells))
        if encoded.shape[1] != len(self.origins):
            raise ValueError(f"{encoded.shape[1]} features came of {len(self.origins)} expected")
        if sparse.issparse(encoded):
            return sparse.csc_array(encoded, dtype=np.float64)
        return np.asarray(as_array(encoded), dtype=np.float64)

    def dense(self, encoded: Any) -> Floats:
        return _dense(encoded, self._left_out) if sparse.issparse(encoded) else encoded

    def feature(self, encoded: Any, at: int) -> Floats:
        """One column of what `encode` gave."""
        if not sparse.issparse(encoded):
            return encoded[:, at]
        values, stored = (
            np.full(encoded.shape[0], self._left_out),
            slice(*encoded.indptr[at : at + 2]),
        )
        values[encoded.indices[stored]] = encoded.data[stored]
        return values

    @property
    def _left_out(self) -> float:
        return self.absent if self._is_sparse else 0.0

    @property
    def step(self) -> int:
        """How many rows to preprocess at once."""
        dense = _MOST_NUMBERS // len(self.origins) + 1
        return dense if dense >= _SPARSE_ROWS or not self._is_sparse else _SPARSE_ROWS

    @cached_property
    def _is_sparse(self) -> bool:
        return bool(sparse.issparse(self.of_rows(self.usual[None])))


def _dense(encoded: Any, left_out: float) -> Floats:
    if not sparse.issparse(encoded):
        return encoded
    stored = encoded.tocoo()
    dense = np.full(stored.shape, left_out)
    dense[stored.row, stored.col] = stored.data
    return dense


def _stacked(blocks: list[Any]) -> Any:
    if not blocks[1:]:
        return blocks[0]
    return sparse.vstack(blocks, format="csc") if sparse.issparse(blocks[0]) else np.vstack(blocks)
