"""The worth of coalitions: the model's mean output with only their parts from the instance."""

from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.neighborhoods.base import Game
from xai_desktop.engine.neighborhoods.table import TableNeighborhood, player_numbers
from xai_desktop.engine.query import Query
from xai_desktop.engine.steps import Work

_ROWS_AT_ONCE = 16_384
_MIXES_AT_ONCE = 500_000
_SECONDS_AT_ONCE = 0.05  # nominal, so that Stop is heard

# For masks (None: every coalition) and some of the background rows: masks × those rows.
Mixer = Callable[[Mask | None, slice], Floats | None]


class ShapleyEstimate(NamedTuple):
    """What an algorithm knows so far. `values` is None before there is anything to show."""

    progress: float
    base: float = 0.0
    values: Floats | None = None
    stderr: Floats | None = None  # None: exact


def band_edges(rows: int, bands: int) -> Ints:
    """Splits a background into runs of rows, of nearly one size."""
    bands = min(bands, rows)
    return np.arange(bands + 1) * rows // bands


def coalition_masks(coalitions: Ints, players: int) -> Mask:
    """Bit i of a coalition's number says whether player i is in."""
    return (coalitions[:, None] >> np.arange(players) & 1).astype(bool)


class ValueFunction:
    """Knows only the players that can change an input; the others are worth exactly 0.

    The background can be kept apart in `bands`, whose spread tells how much its choice matters.
    """

    def __init__(self, query: Query, game: Game, output: int, bands: int = 1) -> None:
        self.query, self.game, self.output = query, game, output
        self.active = np.flatnonzero(~game.idle)
        self.count = len(self.active)
        self._edges = band_edges(game.copies, bands)
        self.shares = np.diff(self._edges) / game.copies
        rows = min(_ROWS_AT_ONCE, 4 * query.neighborhood.rows_per_call)
        self._step = max(rows // game.copies, 1)
        self._mixer: Mixer | None = self._from_copy

    def of(self, masks: Mask) -> Work[Floats]:
        return (yield from self.by_band(masks)) @ self.shares

    def by_band(self, masks: Mask) -> Work[Floats]:
        """masks × bands."""
        work = self._worths(masks)
        while True:
            try:
                next(work)
            except StopIteration as end:
                return end.value
            yield None

    def every_coalition(self) -> Generator[float | None, None, Floats]:
        """coalitions × bands, in the order of `coalition_masks`. Yields its progress."""
        return self._worths(None)

    def ends(self) -> Work[Floats]:
        """The worth of nobody and of everybody."""
        return (yield from self.of(np.repeat([[False], [True]], self.count, axis=1)))

    def for_all_players(self, numbers: Floats | None) -> Floats:
        spread = np.zeros(len(self.game.players))
        if numbers is not None:
            spread[self.active] = numbers
        return spread

    def _worths(self, masks: Mask | None) -> Generator[float | None, None, Floats]:
        count = 2**self.count if masks is None else len(masks)
        if (mixed := (yield from self._mixed(masks, count))) is not None:
            return mixed
        worths = np.zeros((count, len(self.shares)))
        for start in range(0, count, self._step):
            end = min(start + self._step, count)
            full = np.ones((end - start, len(self.game.players)), dtype=bool)
            full[:, self.active] = (
                coalition_masks(np.arange(start, end), self.count)
                if masks is None
                else masks[start:end]
            )
            outputs = yield from self.query.outputs(self.game.compose(full))
            self._add(worths[start:end], outputs[:, self.output].reshape(len(full), -1), 0)
            yield start / count
        return worths

    def _mixed(self, masks: Mask | None, count: int) -> Generator[float, None, Floats | None]:
        around, copies = self.query.neighborhood, self.game.copies
        if not (self._mixer and self.count and isinstance(around, TableNeighborhood)):
            return None
        seconds = around.fast.mix_seconds(masks is None) or 1e-12
        step = max(int(min(_MIXES_AT_ONCE, _SECONDS_AT_ONCE / seconds)) // count, 1)
        worths = np.zeros((count, len(self.shares)))
        for start in range(0, copies, step):
            if (outputs := self._mixer(masks, slice(start, start + step))) is None:
                self._mixer = None
                return None
            self.query.rows += outputs.size
            yield start / copies
            if outputs.shape[1] == copies == len(self.shares):
                return outputs
            self._add(worths, outputs, start)
        return worths

    def _from_copy(self, masks: Mask | None, rows: slice) -> Floats | None:
        around, background = self.query.neighborhood, self.game.background
        assert isinstance(around, TableNeighborhood)
        assert background is not None
        places = np.full(len(self.game.players), -1)
        places[self.active] = np.arange(self.count)
        players = places[player_numbers(around.groups)]
        return around.fast.mixed(
            around.origin[0], background[rows], players, masks, self.output, self.query.raw
        )

    def _add(self, worths: Floats, outputs: Floats, start: int) -> None:
        """Adds the outputs for the background rows from `start` on to their bands' means."""
        rows = np.arange(start, start + outputs.shape[1])
        if len(self.shares) == self.game.copies:
            worths[:, start : rows[-1] + 1] = outputs
            return
        bands = np.searchsorted(self._edges, rows, "right") - 1
        met = np.arange(bands[0], bands[-1] + 1)
        weights = (bands[:, None] == met) / np.diff(self._edges)[met]
        worths[:, met[0] : met[-1] + 1] += outputs @ weights
