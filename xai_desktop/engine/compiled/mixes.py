"""One row mixed with each background row, for each of many coalitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask


def coalition_masks(coalitions: Ints, players: int) -> Mask:
    """Bit i of a coalition's number says whether player i is in."""
    return (coalitions[:, None] >> np.arange(players) & 1).astype(bool)


def every_coalition(players: int) -> Mask:
    return coalition_masks(np.arange(2**players), players)


@dataclass(frozen=True, eq=False)
class Mixes:
    """They are numbered coalition by coalition."""

    row: Floats
    background: Floats
    players: Ints  # of each column; −1 where the background's cell always stays
    chosen: Mask | None  # None for every coalition

    @property
    def player_count(self) -> int:
        return int(self.players.max()) + 1 if self.chosen is None else self.chosen.shape[1]

    @cached_property
    def masks(self) -> Mask:
        return every_coalition(self.player_count) if self.chosen is None else self.chosen

    @cached_property
    def cells(self) -> Floats:
        held = np.pad(self.masks, ((0, 0), (0, 1)))[:, None, self.players]
        return np.where(held, self.row, self.background).reshape(-1, len(self.row))
