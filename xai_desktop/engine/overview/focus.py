"""Where in the frame a model looks, over many pictures, and whether one place stands out.

A place is 2 × 2 cells of the grid, a ninth of the frame. A picture points at a place if that holds
its hottest spot and a third of its heat. If the hottest spot could as well be anywhere, that
happens to a ninth of pictures at most, so their count has an exact binomial test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xai_desktop.engine.arrays import Floats, Pixels
from xai_desktop.engine.data.pictures import resized
from xai_desktop.engine.overview.estimates import Estimate, mean_of, share_from
from xai_desktop.engine.overview.heat import SIDE, SPAN, WHOLE, Area, PictureHeat

PLACES = (SIDE - SPAN + 1) ** 2
EVEN = (SPAN / SIDE) ** 2
FEWEST = 5  # pictures: fewer could not show anything beyond chance
_LEAST_SHARE = 1 / 3
_BEYOND = 2  # times chance
_FALSE_ALARMS = 0.05  # over all places and classes (Bonferroni)
_RIM = 0.3  # heat that centres nearer than this to a border is at that border


@dataclass(frozen=True)
class Place:
    top: int  # its first cell
    left: int
    rows: tuple[int, ...]  # the pictures that point at it, the clearest first
    chance: float  # that a picture does
    side: tuple[int, int]  # down and across: −1 at the start, 0 in the middle, 1 at the end

    @property
    def is_central(self) -> bool:
        return self.side == (0, 0)

    def within(self, frame: Area = WHOLE) -> Area:
        start, end = np.reshape(frame, (2, 2))
        first = np.array([self.top, self.left])
        (top, left), (bottom, right) = start + (end - start) * [first, first + SPAN] / SIDE
        return top, left, bottom, right

    def share_in(self, heat: PictureHeat) -> float:
        return float(_by_place(heat.shares)[self.top, self.left])


@dataclass(frozen=True, eq=False)
class MeanHeat:
    """Each picture counts alike, by the shares of its heat. One without any heat is left out."""

    heats: Mapping[int, PictureHeat] = field(default_factory=dict)  # by row
    pixels: Floats | None = None  # the sum of their thumbnails, in the shape of the first

    def plus(self, row: int, heat: PictureHeat) -> "MeanHeat":
        total = np.zeros(heat.thumbnail.shape) if self.pixels is None else self.pixels
        added = resized(heat.thumbnail, (total.shape[0], total.shape[1]))
        return MeanHeat({**self.heats, row: heat}, total + added)

    @cached_property
    def rows(self) -> list[int]:
        return [row for row, heat in self.heats.items() if not heat.is_cold]

    @cached_property
    def mean(self) -> Floats:
        return self._shares.sum(axis=0) / max(len(self.rows), 1)

    @cached_property
    def cells(self) -> list[Estimate]:
        """Row by row. Of a single picture, nothing is known about the mean."""
        columns = self._shares.reshape(-1, SIDE**2).T
        found = (mean_of(each) or Estimate(float(each.sum()), 0, 1, len(each)) for each in columns)
        return [each._replace(low=max(each.low, 0.0), high=min(each.high, 1.0)) for each in found]

    @cached_property
    def picture(self) -> Pixels:
        """The mean of the pictures, in which a mark that never moves stays sharp."""
        assert self.pixels is not None
        return (self.pixels / len(self.heats)).round().astype(np.uint8)

    def standing_out(self, maps: int) -> Place | None:
        """Among so many `maps`. A place at the rim goes before one in the middle."""
        tail, count = _FALSE_ALARMS / (PLACES * maps), len(self.rows)

        def is_beyond_chance(place: Place) -> bool:
            hit, missed = len(place.rows), count - len(place.rows)
            low = share_from((hit, hit), (missed, missed), count, tail).low
            return low > _BEYOND * place.chance

        peaks = filter(is_beyond_chance, self._peaks())
        return min(peaks, key=lambda place: place.is_central, default=None)

    @cached_property
    def _shares(self) -> Floats:
        return np.array([self.heats[row].shares for row in self.rows]).reshape(-1, SIDE, SIDE)

    def _peaks(self) -> Sequence[Place]:
        """The places that none overlapping them beats: the flank of a peak is no second one."""
        if not self.rows:
            return []
        shares = _by_place(self._shares)
        hottest, chance = np.array([_hottest(self.heats[row]) for row in self.rows]).swapaxes(0, 1)
        points = (hottest > 0) & (shares >= _LEAST_SHARE)
        merit = points.sum(axis=0) + shares.mean(axis=0) / 2  # the heat only breaks ties
        found = []
        for top, left in sorted(np.ndindex(merit.shape), key=lambda at: -merit[at]):
            around = merit[max(top - 1, 0) : top + 2, max(left - 1, 0) : left + 2]
            at = np.flatnonzero(points[:, top, left])
            if len(at) and merit[top, left] == around.max():
                at = at[np.argsort(-shares[at, top, left], kind="stable")]
                rows, odds = tuple(self.rows[each] for each in at), chance[:, top, left].mean()
                side = _side(self._shares[at].mean(axis=0), top, left)
                found.append(Place(top, left, rows, max(float(odds), EVEN), side))
        return found


def _by_place(cells: Floats) -> Floats:
    return sliding_window_view(cells, (SPAN, SPAN), axis=(-2, -1)).sum(axis=(-2, -1))


def _hottest(heat: PictureHeat) -> tuple[Floats, Floats]:
    """For each place: whether it holds the hottest spot, and its share of all the map's spots."""
    down, across = (
        np.eye(SIDE)[((np.arange(count) + 0.5) * SIDE / count).astype(int)]
        for count in heat.values.shape
    )
    row, column = np.unravel_index(heat.values.argmax(), heat.values.shape)
    spots = np.outer(down.mean(axis=0), across.mean(axis=0))
    return _by_place(np.outer(down[row], across[column])), _by_place(spots)


def _side(shares: Floats, top: int, left: int) -> tuple[int, int]:
    """By the centre of the heat within the place."""
    within, middles = shares[top : top + SPAN, left : left + SPAN], np.arange(SPAN) + 0.5
    down = (top + np.average(middles, weights=within.sum(axis=1))) / SIDE
    across = (left + np.average(middles, weights=within.sum(axis=0))) / SIDE
    return int(down > 1 - _RIM) - int(down < _RIM), int(across > 1 - _RIM) - int(across < _RIM)
