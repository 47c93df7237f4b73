"""The worth of coalitions: the model's mean output with only their parts from the instance."""

from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Mask
from xai_desktop.engine.neighborhoods.base import Game
from xai_desktop.engine.query import Query
from xai_desktop.engine.steps import Work

_ROWS_AT_ONCE = 16_384


class ShapleyEstimate(NamedTuple):
    """What an algorithm knows so far. `values` is None before there is anything to show."""

    progress: float
    base: float = 0.0
    values: Floats | None = None
    stderr: Floats | None = None  # None: exact


class ValueFunction:
    """Knows only the players that can change an input; the others are worth exactly 0."""

    def __init__(self, query: Query, game: Game, output: int) -> None:
        self.query, self.game, self.output = query, game, output
        self.active = np.flatnonzero(~game.idle)
        self.count = len(self.active)
        rows = min(_ROWS_AT_ONCE, 4 * query.neighborhood.rows_per_call)
        self.step = max(rows // game.copies, 1)

    def of(self, masks: Mask) -> Work[Floats]:
        values = np.empty(len(masks))
        for start in range(0, len(masks), self.step):
            some = masks[start : start + self.step]
            full = np.ones((len(some), len(self.game.players)), dtype=bool)
            full[:, self.active] = some
            outputs = yield from self.query.outputs(self.game.compose(full))
            values[start : start + self.step] = (
                outputs[:, self.output].reshape(len(some), -1).mean(1)
            )
        return values

    def ends(self) -> Work[Floats]:
        """The worth of nobody and of everybody."""
        return (yield from self.of(np.repeat([[False], [True]], self.count, axis=1)))

    def for_all_players(self, numbers: Floats | None) -> Floats:
        spread = np.zeros(len(self.game.players))
        if numbers is not None:
            spread[self.active] = numbers
        return spread
