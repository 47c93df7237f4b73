"""Formulas over several columns. Each is worked out first, and copied as a column of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from xai_desktop.engine.adapters import as_model
from xai_desktop.engine.adapters.steps import is_a
from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.compiled.mixes import Mixes
from xai_desktop.engine.compiled.model_copy import Compiled, Jumps
from xai_desktop.engine.data.columns import NumberColumn
from xai_desktop.engine.data.schema import Schema
from xai_desktop.engine.model import Model
from xai_desktop.engine.preparation import Input, Preparation
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.trees.exact import Importances
from xai_desktop.engine.unscored import naming_the_cause

if TYPE_CHECKING:
    from xai_desktop.engine.trees.shapley import TreeShapley

MOST_TIED = 8  # the work of exact Shapley values doubles with each
_MOST_LIVE_MIXES = 20_000
_FORMULA_SECONDS = 2e-7  # nominal, for one row


def tied_columns(model: Model) -> list[int]:
    """The positions of the model's columns that share a formula with another."""
    whole = model.estimator
    front = whole.steps[0][1] if whole is not None and is_a(whole, "Pipeline") else None
    if not isinstance(front, Preparation):
        return []
    tied = {name for each in front.inputs if each.columns[1:] for name in each.columns}
    return [at for at, name in enumerate(front.columns) if name in tied]


class Unfolded:
    """The same model, taking those formulas' values as columns."""

    def __init__(self, model: Model, schema: Schema) -> None:
        assert model.estimator is not None
        (_, front), *rest = model.estimator.steps
        self.tied = tied_columns(model)
        self._outer = model, schema
        self._worked_out = lru_cache(maxsize=1)(self._work_out)  # a batch is checked, then scored
        self._formulas = {f"\0{each.name}": each for each in front.inputs if each.columns[1:]}
        inputs = [
            Input(name=each.name, column=f"\0{each.name}") if each.columns[1:] else each
            for each in front.inputs
        ]
        preparation = replace(front, inputs=tuple(inputs))
        self._names, places = preparation.columns, {n: at for at, n in enumerate(front.columns)}
        # The source columns that each of its own is made of.
        self.sources = [
            [
                places[one]
                for one in (self._formulas[name].columns if name in self._formulas else [name])
            ]
            for name in self._names
        ]
        self.schema = Schema(
            tuple(
                NumberColumn(name, np.dtype(np.float64))
                if name in self._formulas
                else schema.columns[places[name]]
                for name in self._names
            )
        )
        inner = as_model(Pipeline([("0", preparation), *rest]))
        self.model = replace(
            model, predict=inner.predict, margin=inner.margin, estimator=inner.estimator
        )

    def cells(self, cells: Floats) -> Floats:
        inner_cells = cells[:, [sources[0] for sources in self.sources]]
        places = [self._names.index(name) for name in self._formulas]
        inner_cells[:, places] = self._worked_out(cells[:, self.tied].tobytes())
        return inner_cells

    def ask_model(self, cells: Floats) -> Floats:
        model, schema = self._outer
        with naming_the_cause(model, table := schema.decode(cells), varied=True):
            return model.raw(table)

    def _work_out(self, packed: bytes) -> Floats:
        tied = Schema(tuple(self._outer[1].columns[at] for at in self.tied))
        table = tied.decode(np.frombuffer(packed).reshape(-1, len(self.tied)))
        found = (pd.Series(each.values(table)) for each in self._formulas.values())
        return np.column_stack([as_numbers(each) for each in found])


class BehindFormulas:
    """A `Compiled` of the whole model, from that of the unfolded one."""

    def __init__(self, inner: Compiled, unfolded: Unfolded) -> None:
        self._inner, self._unfolded = inner, unfolded
        plain: Any = inner.trees
        settles = len(unfolded.tied) <= MOST_TIED and hasattr(plain, "add_settled")
        self.trees = TiedShapley(plain, unfolded, inner.accepts) if settles else None

    def raw(self, cells: Floats) -> Floats:
        return self._inner.raw(self._unfolded.cells(cells))

    def scores(self, cells: Floats) -> Floats:
        return self._inner.scores(self._unfolded.cells(cells))

    def accepts(self, cells: Floats) -> bool:
        return self._inner.accepts(self._unfolded.cells(cells))

    def mixed(self, mixes: Mixes, output: int, raw: bool) -> Floats | None:
        if not self._inner.accepts(cells := self._unfolded.cells(mixes.cells)):
            return None
        return (self._inner.raw if raw else self._inner.scores)(cells)[:, output]

    def mix_seconds(self, enumerated: bool) -> float:
        return _FORMULA_SECONDS + self._inner.mix_seconds(False)

    def jumps(self, column: int) -> Jumps:
        if [column] not in self._unfolded.sources:
            return Jumps()
        cuts, complete = self._inner.jumps(self._unfolded.sources.index([column]))
        return Jumps(cuts, complete and column not in self._unfolded.tied)

    def including(self, cells: Floats) -> Compiled:
        inner = self._inner.including(self._unfolded.cells(cells))
        return self if inner is self._inner else BehindFormulas(inner, self._unfolded)


class TiedShapley:
    """Exact interventional values of trees behind such formulas.

    Once it is settled which of the tied players a coalition holds, the formulas have one value for
    each background row, and what is left is an ordinary game of the other players.
    """

    has_path_mode = has_interactions = False
    most_rows: int | None = 8  # they are solved one by one

    def __init__(
        self, trees: "TreeShapley", unfolded: Unfolded, accepts: Callable[[Floats], bool]
    ) -> None:
        self._trees, self._unfolded, self._accepts = trees, unfolded, accepts

    def affords(self, background_rows: int) -> bool:
        return background_rows << len(self._unfolded.tied) <= _MOST_LIVE_MIXES

    def shap(
        self, cells: Floats, output: int, players: Ints, background: Floats | None, threads: int = 1
    ) -> tuple[Floats, float]:
        """NaN for a row with a mix that the copy may not hold for."""
        assert background is not None
        unfolded = self._unfolded
        tied = np.unique(players[unfolded.tied])
        inner_players = players[[sources[0] for sources in unfolded.sources]]
        coalitions = (np.arange(2 ** len(tied))[:, None] >> np.arange(len(tied)) & 1).astype(bool)
        kept = np.array([np.isin(players, tied[held]) for held in coalitions])
        values = np.zeros((len(cells), players.max() + 1))
        for row, inner_cells, total in zip(cells, unfolded.cells(cells), values, strict=True):
            mixes = np.where(kept[:, None], row, background).reshape(-1, len(row))
            if not self._accepts(mixed := unfolded.cells(mixes)):
                unfolded.ask_model(mixes)  # says why, if the model refuses them too
                total[:] = np.nan
                continue
            for held, rows in zip(coalitions, np.split(mixed, len(coalitions)), strict=True):
                self._trees.add_settled(total, inner_cells, output, inner_players, rows, tied, held)
        return values, self._trees.base(output, inner_players, unfolded.cells(background))

    def importances(self) -> Importances:
        """A split on a formula counts for each of its columns."""
        found, sources = self._trees.importances(), self._unfolded.sources
        columns = np.concatenate(sources)

        def shared(numbers: Any) -> Any:
            each = np.repeat(numbers, [len(source_columns) for source_columns in sources])
            return np.bincount(columns, each).astype(numbers.dtype)

        gain = None if found.total_gain is None else shared(found.total_gain)
        return found._replace(splits=shared(found.splits), total_gain=gain)
