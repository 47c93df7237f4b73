"""One number from rows of cells: a model's score, or the difference of two models' scores."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.neighborhoods.table import player_numbers
from xai_desktop.engine.overview.sizes import seconds_a_prediction
from xai_desktop.engine.unscored import naming_the_cause
from xai_desktop.engine.validation.cohort import Cohort, input_keys
from xai_desktop.errors import XaiError

Joined = Sequence[Sequence[str]]  # columns that count as one

MAGNIFIED_ROUNDING = 20  # times a copy's usual: a calibrator may be very steep at one row

_SECONDS, _STEP_SECONDS, _CELL_SECONDS = 2.0, 0.05, 5e-9  # nominal
_LEAST_ROWS, _MOST_ROWS = 100_000, 1_000_000


class Summand(NamedTuple):
    fast: FastPath
    output: int
    sign: float


@dataclass(frozen=True, eq=False)
class Scorer:
    """Its cells are those of each summand's model, side by side."""

    summands: tuple[Summand, ...]
    owners: Ints  # each cell's player
    names: tuple[str, ...]  # of the players

    @classmethod
    def of(cls, cohort: Cohort, schema: Schema, groups: Joined = ()) -> Self:
        assert cohort.domain is not None
        players, own = cohort.domain.players([*groups]), input_keys(cohort)
        return cls(
            (Summand(cohort.domain.fast_path(schema), cohort.event, 1.0),),
            player_numbers(players),
            tuple(" + ".join(str(own[at]) for at in player) for player in players),
        )

    @classmethod
    def of_difference(
        cls, first: Cohort, other: Cohort, schemas: Sequence[Schema], groups: Joined = ()
    ) -> Self:
        """The other's score less the first's. A column that both take is one player."""
        assert other.domain is not None
        one = cls.of(first, schemas[0], groups)
        players, names = dict(zip(input_keys(first), one.owners, strict=True)), [*one.names]
        keys = other_input_keys(first, other)
        for key in keys:
            if key not in players:
                players[key] = len(names)
                names.append(str(key))
        return cls(
            (
                one.summands[0]._replace(sign=-1.0),
                Summand(other.domain.fast_path(schemas[1]), other.event, 1.0),
            ),
            np.append(one.owners, [players[key] for key in keys]),
            tuple(names),
        )

    @cached_property
    def columns(self) -> list[Column]:
        return [column for each in self.summands for column in each.fast.schema.columns]

    @cached_property
    def budget(self) -> int:
        """The rows that one analysis may ask about."""
        return int(np.clip(_SECONDS / self._seconds, _LEAST_ROWS, _MOST_ROWS))

    @property
    def batch(self) -> int:
        """The rows of one short step."""
        asked = (each.fast.model for each in self.summands if not each.fast.compiled)
        most = (model.rows_per_call("table") for model in asked)
        return min(most, default=max(int(_STEP_SECONDS / self._seconds), 256))

    def scores(self, cells: Floats) -> Floats:
        parts = zip(self.summands, self._apart(cells), strict=True)
        return np.sum([sign * fast.outputs(own)[:, at] for (fast, at, sign), own in parts], axis=0)

    def admit(self, cells: Floats) -> None:
        for each, own in zip(self.summands, self._apart(cells), strict=True):
            each.fast.admit(own)

    def differing(self, starts: Floats, ends: Floats) -> Ints:
        """pairs × players: in how many cells the two rows differ."""
        counts = np.zeros((len(self.names), len(starts)), np.intp)
        np.add.at(counts, self.owners, ~same_cells(starts, ends).T)
        return counts.T

    @property
    def _seconds(self) -> float:
        asking = sum(seconds_a_prediction(each.fast) for each in self.summands)
        return asking + _CELL_SECONDS * len(self.owners)

    def _apart(self, cells: Floats) -> list[Floats]:
        ends = np.cumsum([len(each.fast.schema.columns) for each in self.summands])
        return [np.ascontiguousarray(own) for own in np.split(cells, ends[:-1], axis=1)]


def same_cells(one: Floats, two: Floats) -> np.ndarray:
    return (one == two) | (np.isnan(one) & np.isnan(two))


def other_input_keys(first: Cohort, other: Cohort) -> list[Hashable]:
    """By the first's names. Both hold one file, whose columns either model may have renamed."""
    keys, names = input_keys(other), first.table.columns
    found = match_columns(keys, names)
    if first.table.shape == other.table.shape:
        found = dict(zip(other.table.columns, names, strict=True)) | found
    return [found.get(key, key) for key in keys]


def cells_of_rows(
    cohort: Cohort, rows: Sequence[int], schema: Schema | None = None
) -> tuple[Schema, Floats, Floats]:
    """Rows of the whole table, whatever the filter, with the model's own scores for them."""
    assert cohort.domain is not None
    for row in rows:
        if not 0 <= row < len(cohort.table):
            raise XaiError(
                "There is no row {row}. The rows are numbered from 0 to {last}.",
                row=row,
                last=len(cohort.table) - 1,
            )
    table = cohort.domain.select(cohort.table.iloc[[*rows]])
    schema = (schema or cohort.domain.schema).including(table)
    cells, scores = schema.encode(table), []
    for row, own in zip(rows, cells, strict=True):
        given = schema.decode(own[None])
        try:
            with naming_the_cause(cohort.model, given):
                scores.append(cohort.model.scores(given)[0, cohort.event])
        except XaiError as error:
            if type(error) is not XaiError:  # its process has stopped, which is not the row's fault
                raise
            raise XaiError(
                "“{model}” gives no score for row {row}. {cause}",
                model=cohort.model_name,
                row=row,
                cause=error.message,
            ) from error
    return schema, cells, np.array(scores)
