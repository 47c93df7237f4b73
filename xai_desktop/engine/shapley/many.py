"""Shapley and interaction values for many rows of a table, a chunk at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.feeding.scoring import refused
from xai_desktop.engine.neighborhoods.table import TableNeighborhood, player_numbers
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Notice, Result, Units, doubt_in
from xai_desktop.engine.shapley import shap_steps
from xai_desktop.engine.shapley.exact import all_coalition_values, interaction_values
from xai_desktop.engine.shapley.settings import ShapSettings, recorded
from xai_desktop.engine.shapley.tree import adds_up, trees_for
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import Work, finish
from xai_desktop.engine.unscored import naming_the_cause
from xai_desktop.errors import XaiError
from xai_desktop.wording import plain

MOST_ENUMERATED_INTERACTIONS = 14
_NUMBERS_A_CHUNK = 200_000


@dataclass(frozen=True, kw_only=True)
class ShapTable(Result):
    method = "shap"
    units: Units
    algorithm: str
    exact: bool
    base: float
    names: tuple[str, ...]
    values: Any  # a DataFrame like the rows; for interactions, rows × columns × columns
    stderr: Any  # a DataFrame like `values`, or None where they are exact
    predictions: Floats

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            "units": self.units,
            "algorithm": self.algorithm,
            "exact": self.exact,
            "base": self.base,
            "names": list(self.names),
            "values": _listed(self.values),
            "stderr": None if self.stderr is None else _listed(self.stderr),
            "predictions": _listed(self.predictions),
        }


def _listed(numbers: Any) -> list[Any]:
    """With None for the rows that cannot be scored."""
    numbers = np.asarray(numbers)
    return np.where(np.isnan(numbers), np.array(None), numbers).tolist()


@dataclass(frozen=True)
class Chunk:
    """The values of rows `start` up to `end`; NaN for a row that cannot be scored."""

    start: int
    values: Floats
    stderr: Floats | None
    predictions: Floats
    base: float
    algorithm: str
    model_rows: int

    @property
    def end(self) -> int:
        return self.start + len(self.values)


class ManyRows:
    """One class is explained for all rows, so that they share a base."""

    def __init__(
        self,
        domain: TableDomain,
        rows: pd.DataFrame,
        target: Any,
        settings: ShapSettings,
        groups: Sequence[Sequence[str]] | None = None,
        pairs: bool = False,
    ) -> None:
        self.domain, self.model, self.settings, self.pairs = domain, domain.model, settings, pairs
        self.rows = domain.select(rows)
        self.schema = domain.schema_for(self.rows, settings.background)
        self.fast = domain.fast_path(self.schema)
        self.groups = domain.players(groups)
        self.names = tuple(" + ".join(self.schema.names[at] for at in g) for g in self.groups)
        self.units = settings.units_of(self.model)
        self.raw = settings.units == "raw"
        self.refused = self._refused()
        self.output = self._usual_class() if target is None else self.model.class_index(target)
        self.target = self.model.classes[self.output] if self.model.classes else None
        self.target_name = self.model.class_names[self.output] if self.model.classes else None
        self.threads = os.cpu_count() or 1

    @property
    def notices(self) -> tuple[Notice, ...]:
        domain = self.domain
        notices = domain.notices + self.fast.notices + domain.correlation_notices(self.groups)
        if not (count := int(self.refused.sum())):
            return notices
        return (
            *notices,
            Notice(
                "unexplained-rows",
                "The model cannot score {count:,} of the {total:,} rows to be explained, so "
                "their values are left empty. Explain one of them alone to see why.",
                count=count,
                total=len(self.rows),
            ),
        )

    @property
    def may_sample(self) -> bool:
        """Whether any row could get an estimate, and so needs standard errors."""
        by_trees = trees_for(self.fast, self.settings) is not None
        return not by_trees and not self.settings.enumerates(
            len(self.groups), TableNeighborhood.effort
        )

    def rows_each(self) -> Work[int]:
        """The most model rows that one row costs, for choosing how many to explain without a clock.

        It is 1 where trees are read, and a few dozen where the model is found to be additive.
        """
        yield None
        settings, players = self.settings, len(self.groups)
        trees = trees_for(self.fast, settings)
        if trees and (trees.has_interactions or not self.pairs):
            return 1
        rows = len(self.domain.background(settings.background, settings.seed, self.schema))
        effort = TableNeighborhood.effort
        every = self.pairs or settings.enumerates(players, effort)
        return rows * (2**players if every else settings.coalitions(players, effort))

    def chunks(self) -> Iterator[Chunk | None]:
        """Yields None between model calls."""
        settings, background = self.settings, None
        if settings.mode != "path":
            background = self.domain.background(settings.background, settings.seed, self.schema)
        step = max(_NUMBERS_A_CHUNK // len(self.groups) ** (1 + self.pairs), 64)
        if (trees := trees_for(self.fast, settings)) and trees.most_rows:
            step = trees.most_rows
        taken, start = np.flatnonzero(~self.refused), 0
        for chunk in self._explained(taken, step, background):
            if chunk:
                end = taken[chunk.end] if chunk.end < len(taken) else len(self.rows)
                chunk, start = _spread(chunk, start, ~self.refused[start:end]), end
            yield chunk

    def collect(self) -> ShapTable:
        shape = (len(self.rows), *[len(self.names)] * (1 + self.pairs))
        values, predictions, stderr = np.empty(shape), np.empty(shape[0]), None
        model_rows, algorithms, base = 0, set(), 0.0
        for chunk in filter(None, self.chunks()):
            values[chunk.start : chunk.end] = chunk.values
            predictions[chunk.start : chunk.end] = chunk.predictions
            if chunk.stderr is not None:
                stderr = np.zeros(shape) if stderr is None else stderr
                stderr[chunk.start : chunk.end] = chunk.stderr
            model_rows, base = model_rows + chunk.model_rows, chunk.base
            algorithms.add(chunk.algorithm)
        return ShapTable(
            target=self.target,
            seed=self.settings.seed,
            model_rows=model_rows,
            notices=self.notices,
            class_words=self.model.class_words,
            settings=plain(recorded(self.settings)),
            predictor="compiled" if self.fast.compiled else "model",
            units=self.units,
            algorithm="sampled" if stderr is not None else min(algorithms),
            exact=stderr is None and not doubt_in(self.notices),
            base=base,
            names=self.names,
            values=values if self.pairs else self._frame(values),
            stderr=None if stderr is None else self._frame(stderr),
            predictions=predictions,
        )

    def _refused(self) -> Mask:
        if self.model.feeding is None:
            return np.zeros(len(self.rows), bool)
        table = self.schema.decode(self.schema.encode(self.rows))
        with naming_the_cause(self.model, table.head(1)):
            return refused(self.model, table, self.model.feeding.preparation)

    def _explained(
        self, positions: Ints, step: int, background: Floats | None
    ) -> Iterator[Chunk | None]:
        """A chunk's `start` counts along `positions`."""
        for start in range(0, len(positions), step):
            cells = self.schema.encode(self.rows.iloc[positions[start : start + step]])
            table = self.schema.decode(cells)
            ask = self.model.raw if self.raw else self.model.scores
            predicted = ask(table)[:, self.output]
            if chunk := self._by_trees(start, cells, predicted, background):
                yield chunk
                continue
            for at in range(len(cells)):
                yield from self._one_row(start + at, cells[at], predicted[at])

    def _frame(self, numbers: Floats) -> pd.DataFrame:
        return pd.DataFrame(numbers, index=self.rows.index, columns=list(self.names), copy=False)

    def _usual_class(self) -> int:
        """The second of two classes; of more, the one that is predicted most often."""
        if len(self.model.classes or ()) <= 2:
            return 1 if self.model.classes else 0
        taken = np.flatnonzero(~self.refused)
        some = self.schema.encode(self.rows.iloc[taken[:: -(-len(taken) // 2000)]])
        return int(np.bincount(self.model.predicted(self.fast.outputs(some))).argmax())

    def _by_trees(
        self, start: int, cells: Floats, predicted: Floats, background: Floats | None
    ) -> Chunk | None:
        trees = trees_for(self.fast, self.settings, cells, background)
        if not trees or (self.pairs and not trees.has_interactions):
            return None
        compute = trees.interactions if self.pairs else trees.shap
        players = player_numbers(self.groups)
        values, base = compute(cells, self.output, players, background, self.threads)
        if adds_up(values, base, predicted):
            return Chunk(start, values, None, predicted, float(base), "tree", len(cells))
        self.fast.give_up()
        return self._by_trees(start, cells, predicted, background)

    def _one_row(self, position: int, row: Floats, predicted: float) -> Iterator[Chunk | None]:
        neighborhood = TableNeighborhood(self.domain, self.schema, row, self.groups)
        query = Query(neighborhood, self.raw)
        blank = Chunk(position, np.empty(0), None, np.array([predicted]), 0.0, "exact", 0)
        if self.pairs:
            game = neighborhood.game(self.settings.background, self.settings.seed)
            values, base = self._enumerated_pairs(ValueFunction(query, game, self.output))
            yield replace(blank, values=values[None], base=base, model_rows=query.rows + 1)
            return
        for result in shap_steps(query, self.output, predicted, self.settings):
            if not result or not result.done:
                yield None
                continue
            parts = sorted(result.parts, key=lambda part: part.index)
            yield replace(
                blank,
                values=np.array([[part.weight for part in parts]]),
                stderr=None if result.exact else np.array([[part.stderr for part in parts]]),
                base=result.base,
                algorithm=result.algorithm,
                model_rows=query.rows + 1,
            )

    def _enumerated_pairs(self, value_function: ValueFunction) -> tuple[Floats, float]:
        if (
            self.settings.algorithm == "sampled"
            or value_function.count > MOST_ENUMERATED_INTERACTIONS
        ):
            raise XaiError(
                "Interaction values are always exact. They need a tree model in raw units, or at "
                "most {most} columns; join some with `groups`.",
                most=MOST_ENUMERATED_INTERACTIONS,
            )
        table = finish(all_coalition_values(value_function))
        values = np.zeros((len(self.names), len(self.names)))
        values[np.ix_(value_function.active, value_function.active)] = interaction_values(table)
        return values, float(table[0])


def _spread(chunk: Chunk, start: int, taken: Mask) -> Chunk:
    """With NaN in the places of the rows that were passed over."""

    def filled(numbers: Floats) -> Floats:
        if taken.all():
            return numbers
        whole = np.full((len(taken), *numbers.shape[1:]), np.nan)
        whole[taken] = numbers
        return whole

    return replace(
        chunk,
        start=start,
        values=filled(chunk.values),
        stderr=None if chunk.stderr is None else filled(chunk.stderr),
        predictions=filled(chunk.predictions),
    )
