"""Asking a model about a random sample of a cohort's rows, with some of their cells changed."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.model_copy import Jumps
from xai_desktop.engine.data.columns import Column
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.feeding.scoring import scores_with_gaps, suspects, tried_scores
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.estimates import Estimate
from xai_desktop.engine.overview.sizes import BLACK_BOX_SECONDS, round_count, seconds_a_prediction
from xai_desktop.engine.steps import Work
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.engine.validation.influence import mean_influence, shares_of, unbounded
from xai_desktop.errors import XaiError

MOST_ROWS, FEWEST_ROWS = 20_000, 100
SINGLE_ROUNDING = 1e-6  # of a score's size: about eight steps of a float32
_STEP_SECONDS = 0.03
_CELL_SECONDS = 1e-8  # to put a row together, for each column
_TRIED_ALONE = 5


@dataclass(frozen=True, eq=False)
class Varied:
    """Rows in a random order, so that the first few are a sample too."""

    cohort: Cohort  # all of it
    places: Ints  # in the cohort
    cells: Floats
    fast: FastPath
    seed: int

    @classmethod
    def of(cls, cohort: Cohort, seed: int, most: int = MOST_ROWS) -> Self:
        assert cohort.domain is not None
        if len(cohort) < 2:
            raise XaiError("This needs two rows or more, and {data} has one.", data=cohort.name)
        places = np.random.default_rng(seed).permutation(len(cohort))[:most]
        schema, cells = cohort.only(places).inputs
        return cls(cohort, places, cells, cohort.domain.fast_path(schema), seed)

    def __len__(self) -> int:
        return len(self.places)

    def only(self, kept: np.ndarray | slice) -> Self:
        return replace(self, places=self.places[kept], cells=self.cells[kept])

    @cached_property
    def rows(self) -> Ints:
        """Positions in the table."""
        return self.cohort.rows[self.places]

    @cached_property
    def weights(self) -> Floats | None:
        return self.cohort.weights_at(self.places)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.fast.schema.columns

    @property
    def rounding(self) -> float:
        return rounding_of(self.cohort.scores[:: len(self.cohort) // 2000 + 1])

    def position(self, name: str) -> int:
        names = self.fast.schema.names
        if not (found := match_columns([name], names)):
            raise XaiError(
                "“{name}” is not an input of {model}. Its inputs are {names:quoted,8}.",
                name=name,
                model=self.cohort.model_name,
                names=names,
            )
        return names.index(found[name])

    def values(self, at: int) -> Floats:
        """A column's distinct cells in these rows and in the whole data set's reference, rising."""
        assert self.cohort.domain is not None
        cells = np.unique(np.append(self.cohort.domain.cells[:, at], self.cells[:, at]))
        return cells[~np.isnan(cells)]

    def jumps(self, at: int) -> Jumps:
        return self.fast.compiled.jumps(at) if self.fast.compiled else Jumps()

    def with_values(self, at: int, values: Floats) -> Floats:
        """The first row, once with each of `values`."""
        cells = np.repeat(self.cells[:1], len(values), axis=0)
        cells[:, at] = values
        return cells

    def cost(self, cells: Floats) -> float:
        """Nominal seconds for one row like these. It follows from sizes, never from a clock."""
        copied = self.fast.compiled and self.fast.compiled.accepts(cells)
        asking = seconds_a_prediction(self.fast) if copied else BLACK_BOX_SECONDS
        return asking + _CELL_SECONDS * (10 + len(self.columns))

    def affordable(self, seconds: float, asks: int, like: Floats | None = None) -> Self:
        """The first rows: as many as can be asked about `asks` times each."""
        each = max(asks, 1) * self.cost(self.cells[:FEWEST_ROWS] if like is None else like)
        return self.only(slice(round_count(seconds / each, FEWEST_ROWS, len(self))))

    def ask(self, cells: Floats, raw: bool = False) -> Work[Floats]:
        """rows × outputs; NaN for each row that the model refuses."""
        step, found = self._step(cells), []
        for start in range(0, len(cells), step):
            some = cells[start : start + step]
            answers = self.tried(some, raw)
            found.append(self._piecemeal(some, raw) if answers is None else answers)
            yield None
        return np.concatenate(found) if found else np.empty((0, self.cohort.scores.shape[1]))

    def sweep(self, at: int, values: Floats) -> Work[Floats]:
        """rows × values: the score with each value in a column. They may differ by row."""
        event, count = self.cohort.event, len(self)
        values = np.broadcast_to(values, (count, values.shape[-1]))
        lines = np.empty(values.shape)
        step = max(self._step(self.with_values(at, values[0])) // count, 1)
        for start in range(0, values.shape[1], step):
            some = values[:, start : start + step]
            cells = np.tile(self.cells, (some.shape[1], 1))
            cells[:, at] = some.T.ravel()
            if step > 1 and (scores := self.tried(cells)) is not None:
                lines[:, start : start + step] = scores[:, event].reshape(-1, count).T
                yield None
                continue
            # Value by value, since it is mostly a value that a model refuses, and not a row.
            for offset, block in enumerate(np.split(cells, some.shape[1])):
                lines[:, start + offset] = (yield from self.ask(block))[:, event]
        return lines

    def tried(self, cells: Floats, raw: bool = False) -> Floats | None:
        """None if the model refuses any of these rows."""
        if (copy := self.fast.compiled) and copy.accepts(cells):
            outputs = copy.raw(cells) if raw else copy.scores(cells)
            if np.isfinite(outputs).all():
                return outputs
        return tried_scores(self._asked(raw), self.fast.schema.decode(cells))

    def _asked(self, raw: bool) -> Model:
        model = self.fast.model
        if raw and model.margin is not None:
            return replace(model, predict=model.margin, output="margin")
        return model

    def _piecemeal(self, cells: Floats, raw: bool) -> Floats:
        some = np.array_split(cells, min(len(cells), _TRIED_ALONE))
        if all(self.tried(each[:1], raw) is None for each in some):
            return np.full((len(cells), self.cohort.scores.shape[1]), np.nan)
        model, table = self._asked(raw), self.fast.schema.decode(cells)
        reasons = np.isnan(cells)
        if model.feeding is not None:
            with warnings.catch_warnings(action="ignore"):
                reasons = suspects(model, table, model.feeding.preparation)
        return scores_with_gaps(model, table, reasons, piecemeal=True)

    def _step(self, cells: Floats) -> int:
        return int(_STEP_SECONDS / self.cost(cells[:FEWEST_ROWS])) + 1


def skewed_mean(values: Floats, weights: Floats | None, floor: float = -np.inf) -> Estimate:
    """Most rows move little and a few much, which Student's interval does not allow for."""
    return unbounded(*mean_influence(values, shares_of(weights, len(values))), floor).estimate


def rounding_of(scores: Floats) -> float:
    """The most that a model's arithmetic moves one of these, which are its own answers."""
    size = float(np.abs(scores).max())
    with np.errstate(over="ignore"):
        if (scores.astype(np.float32) == scores).all(axis=0).any():
            return SINGLE_ROUNDING * size
    # Doubles may have been worked out from singles, but a large offset must not hide real changes.
    return float(np.clip(1e-4 * np.ptp(scores), 1e-12 * size, SINGLE_ROUNDING * size))
