"""Shapley and interaction values of rows taken in a fixed random order.

Every snapshot is therefore a random sample. Timing only settles how many rows are taken.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.protocols import UserValue
from xai_desktop.engine.results import Units, doubt_in
from xai_desktop.engine.shapley.many import ManyRows
from xai_desktop.engine.shapley.settings import ShapSettings
from xai_desktop.engine.shapley.tree import trees_for

FEWEST_ROWS = 20
_MOST_NUMBERS = 5_000_000
_SECONDS_A_BATCH = 0.15
_PARTNER_ROWS = 5000


@dataclass(frozen=True, kw_only=True, eq=False)
class Effects:
    target: UserValue  # as it is shown
    doubtful: bool = False
    units: Units
    settings: ShapSettings
    schema: Schema
    names: tuple[str, ...]  # of the players
    groups: list[list[int]]  # each player's columns
    total: int  # the rows that could be explained
    rows: Ints  # the positions of those that are explained
    cells: Floats
    values: Floats  # rows × players, or rows × players × players
    stderr: Floats | None  # None where all are exact
    base: float
    progress: float

    @cached_property
    def strength(self) -> Floats:
        """The mean absolute value of each player, or each pair."""
        return np.abs(self.values).mean(axis=0)

    @property
    def order(self) -> list[int]:
        """The players, strongest first."""
        return np.argsort(-self.strength, kind="stable").tolist()

    @property
    def shares(self) -> Floats:
        return self.strength / (self.strength.sum() or 1)

    def partner(self, player: int, pairs: "Effects | None") -> int | None:
        """The player that interacts most with `player`, if any does.

        Without interaction values, the one that best accounts for the spread that is left at
        equal values of `player`.
        """
        if pairs is not None:
            strength = pairs.strength[player].copy()
        else:
            strength = np.array([self._accounts_for(player, at) for at in range(len(self.names))])
        strength[player] = 0
        return int(strength.argmax()) if strength.max() > 1e-6 * self.strength[player] else None

    def _accounts_for(self, player: int, other: int) -> float:
        values, cells = self.values[:_PARTNER_ROWS, player], self.cells[:_PARTNER_ROWS]
        player_bins, others = (
            binned(cells[:, self.groups[at][0]], self.schema.columns[self.groups[at][0]], bins)
            for at, bins in ((player, 8), (other, 2))
        )
        rest = pd.Series(values) - pd.Series(values).groupby(player_bins).transform("mean")
        return float(rest.groupby([player_bins, others]).transform("mean").abs().mean())


def shuffled(count: int, seed: int = 0) -> Ints:
    return np.random.default_rng(seed).permutation(count)


def round_count(wanted: float, least: int, most: int) -> int:
    """1, 2 or 5 times a power of ten, so that the noise in a timing seldom changes a sample."""
    if wanted >= most:
        return most
    power = 10 ** (len(str(int(wanted))) - 1)
    return min(max(max(n * power for n in (0, 1, 2, 5) if n * power <= wanted), least), most)


def effect_steps(
    domain: TableDomain,
    table: pd.DataFrame,
    target: UserValue,
    settings: ShapSettings,
    groups: Sequence[Sequence[str]] = (),
    *,
    among: Ints | None = None,
    pairs: bool = False,
    most: int = 100_000,
    seconds: float = 10.0,
) -> Iterator[Effects | None]:
    """Explains up to `most` rows, or as many as take about `seconds`, of those at `among`."""
    among = np.arange(len(table)) if among is None else among
    players = domain.players(groups)
    shape = (len(players),) * (1 + pairs)
    count = round_count(_MOST_NUMBERS / np.prod(shape), FEWEST_ROWS, min(most, len(among)))
    order = among[shuffled(len(among), settings.seed)[:count]]
    rows = domain.select(table).iloc[order]
    schema = domain.schema_for(rows)
    cells, values, stderr = schema.encode(rows), np.zeros((count, *shape)), None
    start, size, settled = 0, FEWEST_ROWS, False
    while start < count:
        end, spent, began = min(start + size, count), 0.0, perf_counter()
        many = ManyRows(domain, rows.iloc[start:end], target, settings, groups, pairs)
        blank = Effects(
            target=many.target_name,
            doubtful=doubt_in(domain.notices) is not None,
            units=many.units,
            settings=settings,
            schema=schema,
            names=many.names,
            groups=players,
            total=len(among),
            rows=order,
            cells=cells,
            values=values,
            stderr=None,
            base=0.0,
            progress=0.0,
        )
        for chunk in many.chunks():
            spent += perf_counter() - began  # the time between steps belongs to other jobs
            if chunk:
                done = start + chunk.end
                values[start + chunk.start : done] = chunk.values
                if chunk.stderr is not None:
                    stderr = np.zeros(values.shape) if stderr is None else stderr
                    stderr[start + chunk.start : done] = chunk.stderr
                yield replace(
                    blank,
                    rows=order[:done],
                    cells=cells[:done],
                    values=values[:done],
                    stderr=None if stderr is None else stderr[:done],
                    base=chunk.base,
                    progress=done / count,
                )
            else:
                yield None
            began = perf_counter()
        rate = (end - start) / max(spent, 1e-6)
        # A small batch is mostly overhead, and the first pays for preparing the trees.
        telling = spent > (_SECONDS_A_BATCH / 2 if size > 200 else 1)
        if telling and not settled and (start or not trees_for(many.fast, settings)):
            count, settled = round_count(rate * seconds, end, count), True
        start, size = (
            end,
            int(np.clip(rate * _SECONDS_A_BATCH, size if settled else 2 * size, 8 * size)),
        )
