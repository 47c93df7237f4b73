"""The worth of coalitions: the model's mean output with only their parts from the instance."""

from collections.abc import Callable, Generator
from functools import partial
from typing import NamedTuple

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.compiled.mixes import coalition_masks
from xai_desktop.engine.neighborhoods.base import Game, Recipes
from xai_desktop.engine.neighborhoods.table import TableNeighborhood, player_numbers
from xai_desktop.engine.query import Query
from xai_desktop.engine.shapley.contrast import ClassContrast, Output, output_in
from xai_desktop.engine.steps import Work, quietly

_ROWS_AT_ONCE = 16_384
_MIXES_AT_ONCE = 500_000
_SECONDS_AT_ONCE = 0.05  # nominal, so that Stop is heard

# From the places of the players that take part, masks over those (None: every coalition) and some
# of the background rows, to masks × those rows.
Mixer = Callable[[Ints, Mask | None, slice], Floats]


class ShapleyEstimate(NamedTuple):
    """What an algorithm knows so far. `values` is None before there is anything to show."""

    progress: float
    base: float = 0.0
    values: Floats | None = None
    covariance: Floats | None = None  # None: exact for this background
    by_band: Floats | None = None  # players × bands: the values against each alone
    coalitions: int = 0  # that it rests on, where it may end before its budget does


class ValueFunction:
    """Knows only the players that can change an input; the others are worth exactly 0.

    The background is in *bands*: each of the first `apart` rows by itself, and then all the rest.
    A `mixer` gives outputs without asking the model.
    """

    def __init__(
        self, query: Query, game: Game, output: Output, apart: int = 0, mixer: Mixer | None = None
    ) -> None:
        self.query, self.game, self.output = query, game, output
        self.active = np.flatnonzero(~game.idle)
        self.noisy = False  # then equal inputs are each asked about, so that noise averages out
        self._apart, self._rest = apart, game.copies - apart
        self.shares = np.array([1] * apart + [self._rest] * (self._rest > 0)) / game.copies
        batch = query.neighborhood.rows_per_call
        rows = max(min(_ROWS_AT_ONCE, 4 * batch), batch)
        self._step = max(rows // game.copies, 1)
        self._mixer, self._copy_mixes = mixer, isinstance(query.neighborhood, TableNeighborhood)

    @property
    def count(self) -> int:
        return len(self.active)

    def leave_out(self, players: Mask) -> None:
        self.active = self.active[~players]

    def of(self, masks: Mask) -> Work[Floats]:
        return (yield from self.by_band(masks)) @ self.shares

    def by_band(self, masks: Mask) -> Work[Floats]:
        """masks × bands."""
        return quietly(self._worths(masks))

    def every_coalition(self) -> Generator[float | None, None, Floats]:
        """coalitions × bands, in the order of `coalition_masks`. Yields its progress."""
        return self._worths(None)

    def ends(self) -> Work[Floats]:
        """The worth of nobody and of everybody."""
        return (yield from self.of(np.repeat([[False], [True]], self.count, axis=1)))

    def each_anew(self, recipes: Recipes) -> Work[Floats]:
        """The output for each recipe, also for those that repeat."""
        around, found = self.query.neighborhood, []
        for start in range(0, len(recipes), around.rows_per_call):
            some = recipes[start : start + around.rows_per_call]
            found.append(
                output_in(self.query.scale(around.answer(some, self.query.raw)), self.output)
            )
            self.query.rows += len(some)
            yield None
        return np.concatenate(found)

    def for_all_players(self, numbers: Floats | None) -> Floats:
        """Along the first axis."""
        spread = np.zeros((len(self.game.players), *np.shape(numbers)[1:]))  # type: ignore[arg-type]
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
            if self.noisy:
                outputs = yield from self.each_anew(self.game.compose(full))
            else:
                answers = yield from self.query.outputs(self.game.compose(full))
                outputs = output_in(answers, self.output)
            self._add(worths[start:end], outputs.reshape(len(full), -1), 0)
            yield start / count
        return worths

    def _mixed(self, masks: Mask | None, count: int) -> Generator[float, None, Floats | None]:
        around, copies = self.query.neighborhood, self.game.copies
        if not (self._mixer or (self._copy_mixes and self.count)):
            return None
        assert isinstance(around, TableNeighborhood)
        seconds = None if self._mixer else around.fast.mix_seconds(masks is None)
        most = min(_MIXES_AT_ONCE, _SECONDS_AT_ONCE / seconds) if seconds else _MIXES_AT_ONCE
        worths, step = np.zeros((count, len(self.shares))), max(int(most) // count, 1)
        for start in range(0, copies, step):
            rows = slice(start, start + step)
            if self._mixer:
                outputs = self._mixer(self.active, masks, rows)
            elif (copied := self._from_copy(around, masks, rows)) is not None:
                outputs = copied
                self.query.rows += outputs.size
            else:
                self._copy_mixes = False
                return None
            yield start / copies
            if outputs.shape[1] == copies == self._apart:
                return outputs
            self._add(worths, outputs, start)
        return worths

    def _from_copy(
        self, around: TableNeighborhood, masks: Mask | None, rows: slice
    ) -> Floats | None:
        assert self.game.background is not None
        places = np.full(len(self.game.players), -1)
        places[self.active] = np.arange(self.count)
        players, background = places[player_numbers(around.groups)], self.game.background[rows]
        mixed = partial(around.fast.mixed, around.origin[0], background, players, masks)
        if not isinstance(self.output, ClassContrast):
            return mixed(self.output, self.query.raw)
        first, second = (mixed(at, self.query.raw) for at in self.output)
        return None if first is None or second is None else first - second

    def _add(self, worths: Floats, outputs: Floats, start: int) -> None:
        """Adds the outputs for the background rows from `start` on to their bands' means."""
        alone = min(max(self._apart - start, 0), outputs.shape[1])
        worths[:, start : start + alone] = outputs[:, :alone]
        if outputs.shape[1] > alone:
            worths[:, -1] += outputs[:, alone:].sum(axis=1) / self._rest
