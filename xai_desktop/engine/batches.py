"""What it costs to ask a model, and how many rows a call suit that."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

_SECONDS_A_CALL = 0.1  # so that Stop is quick
_ROWS_OVER_CALL = 4  # a batch's rows may take so many times as long as an empty call
_MOST_ROWS = 65_536
_FEW_ROWS = 64


class Cost(NamedTuple):
    """In seconds."""

    call: float
    row: float

    @property
    def batch_seconds(self) -> float:
        return max(_SECONDS_A_CALL, _ROWS_OVER_CALL * self.call)

    @property
    def batch_rows(self) -> int:
        """A power of two."""
        rows = min(self.batch_seconds / max(self.row, 1e-12), _MOST_ROWS)
        return 1 << max(int(rows).bit_length() - 1, 1)

    @property
    def in_batches(self) -> float:
        """That of one row, with its share of a call."""
        return self.row + self.call / self.batch_rows


@dataclass
class Growth:
    """Watches a model's calls, and finds a larger batch for one that is slow just to call."""

    rows: int = 0
    _quickest: float = inf
    _small_calls: int = 0

    def note(self, rows: int, seconds: float, is_full: bool) -> None:
        self._quickest = min(self._quickest, seconds)
        self._small_calls += rows <= _FEW_ROWS
        cost = Cost(self._quickest, (seconds - self._quickest) / rows)
        # The first call may have paid for a cold start.
        if is_full and self._small_calls > 1 and cost.batch_seconds > _SECONDS_A_CALL:
            self.rows = cost.batch_rows
