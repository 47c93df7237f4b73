"""A model together with the reference table that its rows are compared with."""

from collections.abc import Generator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.adapters.steps import library_of
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.checks import whole
from xai_desktop.engine.compiled import kernels_ready
from xai_desktop.engine.data.matching import find_columns, match_columns, select_columns
from xai_desktop.engine.data.reference import Reference
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.data.spellings import respelled
from xai_desktop.engine.domains.fast_path import FastPath
from xai_desktop.engine.domains.scoring import scores_in_steps
from xai_desktop.engine.feeding.checking import glanced
from xai_desktop.engine.feeding.scoring import refused, scores_with_gaps, suspects
from xai_desktop.engine.model import Model
from xai_desktop.engine.neighborhoods.table import TableNeighborhood
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError

MOST_REFERENCE_ROWS = 100_000


class TableDomain:
    options = ("groups",)

    def __init__(self, model: Model, table: Any) -> None:
        if not isinstance(table, pd.DataFrame) or table.empty:
            raise XaiError(
                "Explaining a table needs reference rows to compare with. Pass a DataFrame with "
                "at least one row, such as the training data, as `reference`."
            )
        self.model = model
        self.notices = model.notices
        # The window turns this off: a black box answers sooner than the compiler does.
        self.wait_for_kernels = True
        self._keys = self._model_columns(table)
        self.refused = np.zeros(len(table), bool)  # the rows that the model cannot score
        table = select_columns(table, self._keys, "data")
        self.schema, notices = respelled(Schema.of(table), table, model)
        self.notices += notices
        table = self._scorable(table)
        self.rows = np.flatnonzero(~self.refused)  # the positions of the reference rows
        self.total = len(table)  # of which the reference may be a sample
        if len(table) > MOST_REFERENCE_ROWS:
            text = (
                "The reference is a fixed random sample of {kept:,} of the "
                "{rows:,} rows. Backgrounds, coverage and real rows come from that sample."
            )
            self.notices += (
                Notice("reference-sampled", text, kept=MOST_REFERENCE_ROWS, rows=len(table)),
            )
            some = pd.Series(np.arange(len(table))).sample(MOST_REFERENCE_ROWS, random_state=0)
            table, self.rows = table.iloc[some], self.rows[some]
        self.cells = self.schema.encode(table)
        self.reference = Reference(self.schema, self.cells)
        self._black_box = FastPath(model, self.schema, None)
        self._fast_paths: dict[tuple[Any, ...], FastPath] = {}
        self._drawn = lru_cache(maxsize=4)(self._draw)
        # A trial, which also settles a function's classes.
        model.scores(self.schema.decode(self.cells[:8]))
        if model.feeding is None:
            self.notices = glanced(model, self.schema.decode(self.cells)) + self.notices

    def select(self, table: Any) -> pd.DataFrame:
        """The model's columns of `table`, in its order and spelling."""
        if not isinstance(table, pd.DataFrame) or not len(table):
            raise XaiError("Rows must be given as a DataFrame with at least one row.")
        return select_columns(table, self._keys, "data")

    def neighborhood(
        self, instance: Any, groups: Sequence[Sequence[str]] | None = None, background: Any = None
    ) -> TableNeighborhood:
        values = self._values(instance)
        schema = self.schema_for(background)
        schema, row = schema.encode_row(values)
        self.fast_path(schema).admit(row[None])
        return TableNeighborhood(self, schema, row, self.players(groups))

    def schema_for(self, *tables: Any) -> Schema:
        """The schema, with any new categories of those `tables` that are DataFrames."""
        schema = self.schema
        for table in tables:
            if isinstance(table, pd.DataFrame):
                schema = schema.including(self.select(table))
        return schema

    def fast_path(self, schema: Schema) -> FastPath:
        added = tuple(
            column.levels[len(original.levels) :]
            for column, original in zip(schema.columns, self.schema.columns, strict=True)
        )
        if added not in self._fast_paths:
            if not self.wait_for_kernels and not kernels_ready():
                return FastPath(self.model, schema, None) if any(added) else self._black_box
            self._fast_paths = {key: kept for key, kept in self._fast_paths.items() if not any(key)}
            self._fast_paths[added] = FastPath(self.model, schema, self.cells)
        return self._fast_paths[added]

    def background(self, background: Any, seed: int, schema: Schema) -> Floats:
        if isinstance(background, pd.DataFrame):
            cells = schema.encode(self.select(background))
            self.fast_path(schema).admit(cells)
            return cells
        if background == "all":
            return self.cells
        whole("background", background, 1)
        return self._drawn(int(background), int(seed))

    def players(self, groups: Sequence[Sequence[str]] | None) -> list[list[int]]:
        """The columns of each player: `groups` joined, and every other one alone."""
        names, joined = self.schema.names, []
        for group in (
            groups if isinstance(groups, list | tuple) else [groups] * (groups is not None)
        ):
            found = match_columns(group, names) if isinstance(group, list | tuple) else {}
            if not found or len(found) < len(group or ()):
                raise XaiError(
                    "A group must be a list of the model's columns, not “{group}”.",
                    group=str(group),
                )
            joined.append(sorted(names.index(name) for name in found.values()))
        taken = [at for group in joined for at in group]
        if len(set(taken)) < len(taken):
            raise XaiError("A column can be in one group only.")
        return sorted(joined + [[at] for at in range(len(names)) if at not in taken])

    def correlated_groups(self) -> list[list[str]]:
        names = self.schema.names
        return [[names[at] for at in group] for group in self.reference.correlated_groups]

    def correlation_notices(self, players: list[list[int]]) -> tuple[Notice, ...]:
        apart = [
            [self.schema.names[at] for at in group]
            for group in self.reference.correlated_groups
            if not any(set(group) <= set(player) for player in players)
        ]
        if not apart:
            return ()
        if not apart[1:]:
            text = (
                "{names:quoted,4} move together, so they share credit. Join them to see it as one."
            )
            return (Notice("correlated", text, names=apart[0]),)
        texts = (
            "{names:quoted,4} move together, as do {count} more set, so they share credit. "
            "Join them to see it as one.",
            "{names:quoted,4} move together, as do {count} more sets, so they share credit. "
            "Join them to see it as one.",
        )
        return (Notice("correlated", texts, names=apart[0], count=len(apart) - 1),)

    def score_steps(self, table: pd.DataFrame) -> Generator[float, None, Floats]:
        table = self.select(table)

        def batch(some: slice) -> pd.DataFrame:
            schema = self.schema.including(table.iloc[some])
            return schema.decode(schema.encode(table.iloc[some]))

        def ask(some: slice) -> Floats:
            if (feeding := self.model.feeding) is None:
                return self.model.scores(batch(some))
            rows = batch(some)
            return scores_with_gaps(
                self.model, rows, suspects(self.model, rows, feeding.preparation)
            )

        return scores_in_steps(len(table), self.model.rows_per_call("table"), ask)

    def _scorable(self, table: pd.DataFrame) -> pd.DataFrame:
        if (feeding := self.model.feeding) is None:
            return table
        spelled = self.schema.decode(self.schema.encode(table))
        self.refused = refused(self.model, spelled, feeding.preparation)
        if count := int(self.refused.sum()):
            text = (
                "The model cannot score {count:,} of the {rows:,} rows, which have a gap or "
                "a value that it does not know. They are left out. A preparation can fill them in."
            )
            self.notices += (Notice("unscored-rows", text, count=count, rows=len(table)),)
        return table[~self.refused]

    def _draw(self, count: int, seed: int) -> Floats:
        if count >= len(self.cells):
            return self.cells
        return self.cells[np.random.default_rng(seed).choice(len(self.cells), count, replace=False)]

    def _model_columns(self, table: pd.DataFrame) -> list[Any]:
        if self.model.columns is not None and library_of(self.model.estimator) == "lightgbm":
            # LightGBM stores a space as an underscore, and reads columns by position.
            spelled = {str(name).replace(" ", "_"): name for name in table.columns}
            return [
                name if name in table else spelled.get(name, name) for name in self.model.columns
            ]
        if self.model.columns is not None:
            return list(self.model.columns)
        wanted, found = self.model.column_count, len(table.columns)
        if wanted is not None and wanted != found:
            raise XaiError(
                "The model was trained on {wanted} unnamed columns, and the data has {found}. Keep "
                "just the model's columns, in the order of training.",
                wanted=wanted,
                found=found,
            )
        if wanted is not None:
            text = (
                "The model does not name its columns, so they are passed in the data's order. "
                "Check that this is the order of training."
            )
            self.notices += (Notice("by-position", text),)
        return list(table.columns)

    def _values(self, instance: Any) -> list[Any]:
        if isinstance(instance, pd.DataFrame) and len(instance) == 1:
            names, values = instance.columns.tolist(), instance.to_numpy(dtype=object)[0].tolist()
        elif isinstance(instance, pd.Series):
            names, values = instance.index.tolist(), instance.tolist()
        elif isinstance(instance, Mapping):
            names, values = list(instance), list(instance.values())
        else:
            raise XaiError("Give one row to explain: a Series, a dict or a one-row DataFrame.")
        by_name = dict(zip(names, values, strict=True))
        return [by_name[name] for name in find_columns(self._keys, names, "row")]
