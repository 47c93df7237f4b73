"""Shapley and interaction values for many rows of a table, a chunk at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.feeding.scoring import refused
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.query import Query
from xai_desktop.engine.results import Notice, doubt_in
from xai_desktop.engine.shapley import shap_steps
from xai_desktop.engine.shapley.baseline import Baseline
from xai_desktop.engine.shapley.exact import all_coalition_values, interaction_values
from xai_desktop.engine.shapley.noise import NOISY, noise_of
from xai_desktop.engine.shapley.settings import ShapSettings, recorded
from xai_desktop.engine.shapley.sums import Sums
from xai_desktop.engine.shapley.table import Chunk, ShapTable
from xai_desktop.engine.shapley.tree import adds_up, against_each, in_bands, trees_for
from xai_desktop.engine.shapley.value_function import ValueFunction
from xai_desktop.engine.steps import Work, finish, quietly
from xai_desktop.engine.unscored import naming_the_cause
from xai_desktop.errors import XaiError
from xai_desktop.wording import plain

__all__ = ["Chunk", "ManyRows", "ShapTable"]

MOST_ENUMERATED_INTERACTIONS = 14
_NUMBERS_A_CHUNK = 200_000
_SUMS_A_CHUNK = 1024
_MIXES_A_MODEL_ROW = 500  # of a logistic sum, which are two operations each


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
        self.baseline = Baseline(domain, self.schema, self.groups, settings)
        self._noise: tuple[Notice, ...] = ()  # once a row has met it

    @property
    def notices(self) -> tuple[Notice, ...]:
        domain = self.domain
        notices = domain.notices + self.fast.notices + domain.correlation_notices(self.groups)
        notices += self._noise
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
        if self.baseline.rows < self.baseline.among:
            return True
        by_trees = trees_for(self.fast, self.settings) is not None
        return not by_trees and not self.settings.enumerates(
            len(self.groups), TableNeighborhood.effort
        )

    def rows_each(self) -> Work[int]:
        """The most model rows that one row costs, for choosing how many to explain without a clock.

        It is 1 where trees are read, and a few dozen where the model is found to be additive.
        """
        trees, baseline = trees_for(self.fast, self.settings), self.baseline
        if trees and (trees.has_interactions or not self.pairs):
            return 1
        coalitions = 1 << min(len(self.groups), 62) if self.pairs else baseline.coalitions
        probe = baseline.probe(self.output, self.raw, len(self.rows))
        if not probe or not (link := (yield from probe.link())):
            return coalitions * baseline.rows
        mixes = coalitions * baseline.rows if link == "logistic" else 0
        return probe.rows_each + mixes // _MIXES_A_MODEL_ROW

    def chunks(self) -> Iterator[Chunk | None]:
        """Yields None between model calls."""
        step = max(_NUMBERS_A_CHUNK // len(self.groups) ** (1 + self.pairs), 64)
        if (trees := trees_for(self.fast, self.settings)) and trees.most_rows:
            step = min(step, trees.most_rows)
        taken, start = np.flatnonzero(~self.refused), 0
        for chunk in self._explained(taken, step if trees else min(step, _SUMS_A_CHUNK)):
            if chunk:
                end = taken[chunk.end] if chunk.end < len(taken) else len(self.rows)
                chunk, start = chunk.spread(start, ~self.refused[start:end]), end
            yield chunk

    def collect(self) -> ShapTable:
        shape = (len(self.rows), *[len(self.names)] * (1 + self.pairs))
        values, predictions, errors = np.empty(shape), np.empty(shape[0]), []
        model_rows, algorithms, base = 0, set(), 0.0
        for chunk in filter(None, self.chunks()):
            values[chunk.start : chunk.end] = chunk.values
            predictions[chunk.start : chunk.end] = chunk.predictions
            if chunk.errors:
                errors.append((slice(chunk.start, chunk.end), chunk.errors))
            model_rows, base = model_rows + chunk.model_rows, chunk.base
            algorithms.add(chunk.algorithm)

        def stderr() -> Any:
            found = np.zeros(shape)
            for rows, of_rows in errors:
                found[rows] = of_rows()
            return found if self.pairs else self._frame(found)

        return ShapTable(
            target=self.target,
            seed=self.settings.seed,
            model_rows=model_rows,
            notices=self.notices,
            class_words=self.model.class_words,
            settings=plain(recorded(self.settings)),
            predictor="compiled" if self.fast.compiled else "model",
            units=self.units,
            algorithm="sampled" if "sampled" in algorithms else min(algorithms),
            exact=not errors and not doubt_in(self.notices),
            base=base,
            names=self.names,
            values=values if self.pairs else self._frame(values),
            stderr=stderr if errors else None,
            predictions=predictions,
        )

    def _refused(self) -> Mask:
        if self.model.feeding is None:
            return np.zeros(len(self.rows), bool)
        table = self.schema.decode(self.schema.encode(self.rows))
        with naming_the_cause(self.model, table.head(1)):
            return refused(self.model, table, self.model.feeding.preparation)

    def _explained(self, positions: Ints, step: int) -> Iterator[Chunk | None]:
        """A chunk's `start` counts along `positions`."""
        probe, uncounted = self.baseline.probe(self.output, self.raw, len(positions)), 0
        for start in range(0, len(positions), step):
            cells = self.schema.encode(self.rows.iloc[positions[start : start + step]])
            self.fast.admit(cells)
            table = self.schema.decode(cells)
            ask = self.model.raw if self.raw else self.model.scores
            predicted = ask(table)[:, self.output]
            if chunk := self._by_trees(start, cells, predicted):
                yield chunk
                continue
            sums = None
            if probe:
                before = probe.rows
                if start or (yield from probe.link()):
                    sums = yield from probe.sums(cells, self.baseline.cells, self.baseline.sample)
                uncounted, probe = probe.rows - before, probe if sums else None
            for chunk in self._without_trees(start, cells, predicted, sums):
                if chunk:
                    chunk, uncounted = replace(chunk, model_rows=chunk.model_rows + uncounted), 0
                yield chunk

    def _without_trees(
        self, start: int, cells: Floats, predicted: Floats, sums: Sums | None
    ) -> Iterator[Chunk | None]:
        holds = sums.lead_to(predicted) if sums else np.zeros(len(cells), bool)
        for run in np.split(np.arange(len(cells)), np.flatnonzero(np.diff(holds)) + 1):
            if sums and holds[run[0]] and not sums.logistic:
                yield self._by_sums(start + run[0], sums.of_rows(run), predicted[run])
                continue
            for at in run:
                own = sums.of_rows([at]) if sums and holds[at] else None
                chunk = yield from self._one_row(start + at, cells[at], predicted[at], own)
                yield chunk

    def _frame(self, numbers: Floats) -> pd.DataFrame:
        return pd.DataFrame(numbers, index=self.rows.index, columns=list(self.names), copy=False)

    def _usual_class(self) -> int:
        """The second of two classes; of more, the one that is predicted most often."""
        if len(self.model.classes or ()) <= 2:
            return 1 if self.model.classes else 0
        taken = np.flatnonzero(~self.refused)
        some = self.schema.encode(self.rows.iloc[taken[:: -(-len(taken) // 2000)]])
        return int(np.bincount(self.model.predicted(self.fast.outputs(some))).argmax())

    def _by_trees(self, start: int, cells: Floats, predicted: Floats) -> Chunk | None:
        trees, baseline = self.baseline.trees(cells), self.baseline
        if not trees or (self.pairs and not trees.has_interactions):
            return None
        compute = trees.interactions if self.pairs else trees.shap

        def solve(background: Floats | None) -> tuple[Floats, float]:
            return compute(cells, self.output, baseline.owners, background, self.threads)

        def errors() -> Floats:
            sample = baseline.sample
            assert sample
            if self.pairs:
                return sample.stderr(*in_bands(lambda band: solve(band)[0], sample), None)
            against = against_each(trees, cells, self.output, baseline.owners, sample, self.threads)
            stderr = sample.stderr(*against, finish(sample.gains(self._ask, cells, predicted)))
            return baseline.unless_belied(cells, self.output, values, stderr)

        values, base = solve(baseline.cells)
        if adds_up(values, base, predicted):
            spread = errors if baseline.rows < baseline.among else None
            return Chunk(start, values, spread, predicted, float(base), "tree", len(cells))
        self.fast.give_up()
        return self._by_trees(start, cells, predicted)

    def _ask(self, cells: Floats) -> Work[Floats]:
        yield None
        return self.fast.outputs(cells, self.raw)[:, self.output]

    def _by_sums(self, start: int, sums: Sums, predicted: Floats) -> Chunk:
        def shaped(numbers: Floats) -> Floats:
            return numbers[..., None] * np.eye(len(self.names)) if self.pairs else numbers

        values, errors = shaped(sums.values()), None
        if (covariance := sums.covariance()) is not None:
            errors = partial(np.broadcast_to, shaped(np.sqrt(covariance.diagonal())), values.shape)
        name = self.baseline.sum_name
        return Chunk(start, values, errors, predicted, sums.base, name, len(values))

    def _one_row(
        self, position: int, row: Floats, predicted: float, sums: Sums | None
    ) -> Work[Chunk]:
        neighborhood = TableNeighborhood(self.domain, self.schema, row, self.groups)
        query = Query(neighborhood, self.raw)
        if self.pairs:
            values, stderr, base = yield from self._enumerated_pairs(query, predicted, sums)
            algorithm = "exact"
        else:
            steps = shap_steps(
                query, self.output, predicted, self.settings, self.baseline, sums, probed=True
            )
            for result in steps:  # noqa: B007
                yield None
            assert result
            parts = sorted(result.parts, key=lambda part: part.index)
            values, base, algorithm = (
                np.array([p.weight for p in parts]),
                result.base,
                result.algorithm,
            )
            stderr = None if result.exact else np.array([part.stderr for part in parts])
            self._noise = self._noise or tuple(n for n in result.notices if n.code == NOISY)
        errors = None if stderr is None else stderr[None].copy
        return Chunk(
            position, values[None], errors, np.array([predicted]), base, algorithm, query.rows + 1
        )

    def _enumerated_pairs(
        self, query: Query, predicted: float, sums: Sums | None
    ) -> Work[tuple[Floats, Floats | None, float]]:
        game = query.neighborhood.game(self.settings.background, self.settings.seed)
        apart = len(sample.witnesses) if (sample := self.baseline.sample) else 0
        worth = ValueFunction(query, game, self.output, apart, sums.mixed if sums else None)
        if self.settings.algorithm == "sampled" or worth.count > MOST_ENUMERATED_INTERACTIONS:
            raise XaiError(
                "Interaction values are never sampled. They need a tree model in raw units, or at "
                "most {most} columns; join some with `groups`.",
                most=MOST_ENUMERATED_INTERACTIONS,
            )
        asked = query.neighborhood.predictor == "model" and not sums
        noise = (yield from noise_of(worth, predicted)) if asked else None
        worth.noisy = noise is not None
        table = yield from quietly(all_coalition_values(worth))
        by_band = worth.for_all_players(interaction_values(table)).swapaxes(0, 1)
        by_band = worth.for_all_players(by_band)
        stderr = sample.stderr(by_band[..., :apart], np.ones(apart), None) if sample else None
        if noise:
            self._noise = (noise.notice,)
            # A bound: no entry's weights on the coalitions have a sum of squares above 4.
            added = np.full(by_band.shape[:2], 2 * np.sqrt(max(noise) / game.copies))
            stderr = added if stderr is None else np.hypot(stderr, added)
        return by_band @ worth.shares, stderr, float(table[0] @ worth.shares)
