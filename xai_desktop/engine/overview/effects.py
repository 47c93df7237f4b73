"""Shapley and interaction values of rows taken in a fixed random order.

Every snapshot is therefore a random sample. How many are taken follows from sizes, never a clock.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.overview.estimates import Estimate, mean_of
from xai_desktop.engine.overview.levels import binned
from xai_desktop.engine.overview.sizes import round_count, seconds_a_row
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
    output: int
    doubtful: bool = False
    units: Units
    settings: ShapSettings
    schema: Schema
    names: tuple[str, ...]  # of the players
    groups: list[list[int]]  # each player's columns
    reference_rows: int
    total: int  # the rows that could be explained
    rows: Ints  # the positions of those that are explained
    cells: Floats
    values: Floats  # rows × players, or rows × players × players
    stderr: Floats | None  # None where all are exact; NaN for rows whose errors were spared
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

    @property
    def background_rows(self) -> int:
        rows = self.settings.background
        return self.reference_rows if rows == "all" else min(rows, self.reference_rows)

    @cached_property
    def usual_stderr(self) -> Floats:
        """Each player's mean standard error, over the rows that have one."""
        return np.zeros(len(self.names)) if self.stderr is None else np.nanmean(self.stderr, axis=0)

    def mean_push(self, player: int, members: Mask | None = None) -> Estimate | None:
        """A player's mean value among `members` or, without them, the mean of its size."""
        values, error = self.values[:, player], self.usual_stderr[player]
        if members is None:
            return mean_of(np.abs(values), error)
        if self.stderr is not None and members.any():
            error = np.nan_to_num(self.stderr[members, player], nan=error).mean()
        return mean_of(values[members], error)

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
    """Explains up to `most` of the rows at `among`, or as many as nominally take `seconds`."""
    among = np.arange(len(table)) if among is None else among
    players = domain.players(groups)
    shape = (len(players),) * (1 + pairs)
    order, inputs = among[shuffled(len(among), settings.seed)], domain.select(table)
    many = ManyRows(domain, inputs.iloc[order[:FEWEST_ROWS]], target, settings, groups, pairs)
    each = yield from seconds_a_row(many)
    wanted = min(seconds / each, _MOST_NUMBERS / np.prod(shape))
    count = round_count(wanted, FEWEST_ROWS, min(most, len(among)))
    rows = inputs.iloc[order[:count]]
    schema = domain.schema_for(rows)
    cells, values, stderr = schema.encode(rows), np.zeros((count, *shape)), None
    blank = Effects(
        target=many.target_name,
        output=many.output,
        doubtful=doubt_in(domain.notices) is not None,
        units=many.units,
        settings=settings,
        schema=schema,
        names=many.names,
        groups=players,
        reference_rows=domain.total,
        total=len(among),
        rows=order,
        cells=cells,
        values=values,
        stderr=None,
        base=0.0,
        progress=0.0,
    )
    start, size, largest = 0, FEWEST_ROWS, max(int(_SECONDS_A_BATCH / each), FEWEST_ROWS)
    # Trees take ten times as long for the errors as for the values, so a few rows stand for all.
    with_errors = FEWEST_ROWS * (not pairs) if trees_for(many.fast, settings) else count
    while start < count:
        batch = rows.iloc[start : start + size]
        for chunk in ManyRows(domain, batch, many.target, settings, groups, pairs).chunks():
            if not chunk:
                yield None
                continue
            done = start + chunk.end
            values[start + chunk.start : done] = chunk.values
            if chunk.errors:
                stderr = np.zeros(values.shape) if stderr is None else stderr
                stderr[start + chunk.start : done] = (
                    chunk.errors() if start < with_errors else np.nan
                )
            yield replace(
                blank,
                rows=order[:done],
                cells=cells[:done],
                values=values[:done],
                stderr=None if stderr is None else stderr[:done],
                base=chunk.base,
                progress=done / count,
            )
        start, size = start + size, min(8 * size, largest)
