"""A table's reference rows, sorted once so that any condition is a range of ranks."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.data.schema import Schema

Span = tuple[int, int]  # ranks from the first up to, but without, the second

CORRELATED = 0.85
_CORRELATION_ROWS = 4000


def bit_set(members: Mask) -> int:
    """A mask as an integer, for which `&` and `bit_count` are very fast."""
    return int.from_bytes(np.packbits(members).tobytes())


class Reference:
    def __init__(self, schema: Schema, cells: Floats) -> None:
        self.schema = schema
        self.cells = cells
        self.count = len(cells)
        self.rows_in = lru_cache(maxsize=2048)(self._rows_in)

    @cached_property
    def ranks(self) -> np.ndarray:
        """columns × rows: each cell's place in its sorted column. Missing cells come last."""
        ranks = np.empty(self.cells.shape[::-1], dtype=np.int32)
        for column, values in enumerate(self.cells.T):
            ranks[column, np.argsort(values)] = np.arange(self.count)
        return ranks

    @cached_property
    def ordered(self) -> Floats:
        """columns × rows: each column's cells in rising order."""
        return np.sort(np.ascontiguousarray(self.cells.T), axis=1)

    @cached_property
    def present(self) -> list[Floats]:
        """Each column's sorted cells, without the missing ones."""
        return [values[: values.searchsorted(np.nan)] for values in self.ordered]

    def level_span(self, column: int, cell: float) -> Span:
        """The cells that equal `cell`, or the missing ones for NaN."""
        values = self.ordered[column]
        return int(values.searchsorted(cell)), int(values.searchsorted(cell, "right"))

    def interval_span(self, column: int, above: float | None, at_most: float | None) -> Span:
        values = self.present[column]
        start = 0 if above is None else int(values.searchsorted(above, "right"))
        return start, len(values) if at_most is None else int(values.searchsorted(at_most, "right"))

    def within(self, column: int, span: Span) -> Mask:
        return (self.ranks[column] >= span[0]) & (self.ranks[column] < span[1])

    def _rows_in(self, column: int, span: Span) -> int:
        return bit_set(self.within(column, span))

    @cached_property
    def correlated_groups(self) -> list[list[int]]:
        """Ordered columns that are linked by a rank correlation of `CORRELATED` or more."""
        numeric = [
            at
            for at, column in enumerate(self.schema.columns)
            if not column.nominal and len(self.present[at]) > 0
        ]
        if len(numeric) < 2 or self.count < 30:
            return []
        rows = self.cells[:: -(-self.count // _CORRELATION_ROWS)]
        centred = np.column_stack([self._centred_ranks(at, rows[:, at]) for at in numeric])
        lengths = np.linalg.norm(centred, axis=0)
        strength = np.abs(centred.T @ centred)
        linked = (strength >= CORRELATED * np.outer(lengths, lengths)) & (strength > 0)
        count, labels = connected_components(linked, directed=False)
        groups = [[numeric[at] for at in np.flatnonzero(labels == n)] for n in range(count)]
        return [group for group in groups if len(group) > 1]

    def _centred_ranks(self, column: int, cells: Floats) -> Floats:
        values = self.present[column]
        doubled = values.searchsorted(cells) + values.searchsorted(cells, "right") - len(values)
        return np.where(np.isnan(cells), 0.0, doubled)
