"""The user's own preprocessing, seen as one function for each source column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from xai_desktop.engine.adapters.steps import as_array
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.origins import FeatureOrigin, Shape
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.protocols import Batch

_MOST_NUMBERS = 4_000_000  # in one dense answer of the preprocessing


@dataclass(frozen=True, eq=False)
class Encoding:
    schema: Schema
    transform: Callable[[pd.DataFrame], Batch]
    origins: list[FeatureOrigin]  # of each encoded feature
    usual: Floats  # a row that the model takes
    absent: float = 0.0  # what a sparse matrix leaves out

    @cached_property
    def features(self) -> list[Ints]:
        """Each column's encoded features."""
        sources = np.array([origin.column for origin in self.origins])
        return [np.flatnonzero(sources == at) for at in range(len(self.schema.columns))]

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

    def encode(self, values: Sequence[Floats]) -> list[Floats]:
        """For each column, its values × its features."""
        cells = self.rows(values)
        answers = [
            np.empty((len(tried), len(self.features[at]))) for at, tried in enumerate(values)
        ]
        step = _MOST_NUMBERS // len(self.origins) + 1
        for start in range(0, len(cells), step):
            encoded = self._dense(self.transform(self.schema.decode(cells[start : start + step])))
            for answer, features in zip(answers, self.features, strict=True):
                part = answer[start : start + step]
                part[:] = encoded[: len(part), features]
        return answers

    def _dense(self, encoded: Batch) -> Floats:
        if encoded.shape[1] != len(self.origins):
            raise ValueError(f"{encoded.shape[1]} features came of {len(self.origins)} expected")
        if not sparse.issparse(encoded):
            return np.asarray(as_array(encoded), dtype=np.float64)
        stored = encoded.tocoo()
        dense = np.full(stored.shape, self.absent)
        dense[stored.row, stored.col] = stored.data
        return dense
