"""A table model, with the rows to explain. `CaseState.edits` is {column: value or None}."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.case import Case
from xai_desktop.engine.comparison_group import FilteredGroup
from xai_desktop.engine.compiled import Compiled, kernels_ready
from xai_desktop.engine.curves import curves
from xai_desktop.engine.data.filter_text import shown_filter
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.model import Batch, Model
from xai_desktop.engine.results import ShapResult
from xai_desktop.engine.steps import Work, finish, quietly
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example
from xai_desktop.explainer import Explainer
from xai_desktop.files.saved import SavedCase
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import plain
from xai_desktop.workspace.feeding import fed_from, pairing_fields
from xai_desktop.workspace.pairing import PROBES, GallerySize, Pairing, example_fields, row_title
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, Source
from xai_desktop.workspace.tables.comparison import asks_model, passing
from xai_desktop.workspace.tables.profile import Profile

_MOST_NAMED = 5
_FEWEST_SAMPLED = 30  # members of a group, from which to tell the error of its being a sample


@dataclass(eq=False, kw_only=True)
class TablePairing(Pairing):
    kind, takes = "table", Phrase("rows of a table")
    by_columns, gallery_size = True, GallerySize(30, 1024, 4)

    @classmethod
    def of_example(cls, source: Source, example: Example) -> Self:
        explainer = Explainer(example.model, example.rows.drop(columns=example.outcome))
        return cls(explainer=explainer, table=example.rows, **example_fields(source, example))

    @classmethod
    def of_files(cls, source: Source, loaded: Model, table: pd.DataFrame | None) -> Self:
        assert table is not None
        model = fed_from(source, loaded, table)
        assert model.feeding is not None
        taken = match_columns(model.feeding.preparation.columns, table.columns).values()
        return cls(
            explainer=Explainer(model, table[list(taken)]),
            table=table,
            outcome_choices=tuple(key for key in table.columns if key not in taken),
            **pairing_fields(source, loaded, model, table),
        )

    def snapshot(self, state: CaseState) -> dict[str, Any]:
        """JSON has no infinity, so it holds what the model is given in its place."""
        values = self.values(state.row)
        for column in self.columns:
            if column.numeric and (value := values[column.name]) in (-math.inf, math.inf):
                values[column.name] = column.value(column.encode(pd.Series([value]))[0])
        return {"values": values}

    def reference(self) -> SavedReference:
        return SavedReference.of_table(self.domain.schema, self.domain.cells)

    @classmethod
    def saved_explainer(cls, saved: SavedCase, model: Model) -> Explainer:
        return Explainer(model, saved.reference and saved.reference.table())

    @classmethod
    def saved_case(cls, saved: SavedCase, explainer: Explainer) -> Case:
        values = {**saved.input["values"], **saved.edits}
        columns = explainer.table_domain.schema.columns
        return explainer.case({one.key: values[one.name] for one in columns}, groups=saved.groups)

    @classmethod
    def probes(cls, saved: SavedCase, explainer: Explainer) -> Batch:
        return explainer.table_domain.schema.decode(explainer.table_domain.cells[:PROBES])

    def input_changes(self, saved: SavedCase, now: Mapping[str, Any]) -> Iterator[Message]:
        old, new = saved.input["values"], now["values"]
        names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        for name in names[:_MOST_NAMED]:
            yield Message(
                "value",
                "In row {row}, “{name}” is now {now:cell}, and was {then:cell}.",
                row=saved.row,
                name=name,
                now=new.get(name),
                then=old.get(name),
            )
        shap = saved.results.get("shap")
        if isinstance(shap, ShapResult) and (group := shap.comparison):
            as_saved = self.deciding(
                replace(saved.decision or self.decision, comparison=group.text)
            )
            try:
                if finish(as_saved.comparison_steps()) != group:
                    text = "The comparison group “{group}” now holds other rows."
                    yield Message("comparison", text, group=shown_filter(group.text, self.table))
            except XaiError as error:
                yield error.message

    @classmethod
    def saved_title(cls, saved: SavedCase) -> Message:
        return Phrase("Row {row:,}, edited", row=saved.row) if saved.edits else row_title(saved.row)

    @property
    def domain(self) -> TableDomain:
        return self.explainer.table_domain

    def __post_init__(self) -> None:
        domain = self.domain
        domain.wait_for_kernels = False
        kernels_ready()  # its first call reads and hashes, which the window must not have to do
        self.notices = domain.notices + self.notices
        self.columns = domain.schema.columns
        self.profiles = [
            Profile.of(*pair) for pair in zip(self.columns, domain.cells.T, strict=True)
        ]
        inputs = domain.select(self.table)
        self._arrays = {column.name: inputs[column.key].array for column in self.columns}
        # Its twins share these.
        self._scores: list[Floats] = []
        self._groups: dict[DecisionSettings, FilteredGroup] = {}

    def values(self, row: int) -> dict[str, Any]:
        """A row as it is in the data. Cheap, and safe on any thread."""
        return {name: plain(array[row]) for name, array in self._arrays.items()}

    def instance(self, row: int) -> Any:
        return self.domain.select(self.table.iloc[[row]])

    def case(self, state: CaseState) -> Case:
        values = {name: array[state.row] for name, array in self._arrays.items()} | {**state.edits}
        instance = {column.key: values[column.name] for column in self.columns}
        return self.explainer.case(instance, groups=[list(group) for group in state.groups])

    def score_steps(self) -> Iterator[float | Scored]:
        scores = yield from self.domain.score_steps(self.table)
        self._scores[:] = [scores]
        yield self._scored(scores)

    def comparison_steps(self) -> Work[FilteredGroup | None]:
        if not (text := self.decision.comparison):
            return None
        if self.decision not in self._groups:
            if asks_model(self.table, text) and not self._scores:
                self._scores[:] = [(yield from quietly(self.domain.score_steps(self.table)))]
            self._groups[self.decision] = self._group(text)
        return self._groups[self.decision]

    def _group(self, text: str) -> FilteredGroup:
        shown = shown_filter(text, self.table)
        try:
            passes = passing(self.table, text, self.model, self.event, lambda: self._scores[0])
        except XaiError as error:
            raise XaiError(
                "The comparison group “{group}” cannot be found. {error}", group=shown, error=error
            ) from error
        size, members = int((passes & ~self.domain.refused).sum()), passes[self.domain.rows]
        if not size:
            raise XaiError(
                "The comparison group “{group}” is empty: no row that the model can score meets "
                "it. Change it, or compare with all rows.",
                group=shown,
            )
        if members.sum() < min(size, _FEWEST_SAMPLED):
            raise XaiError(
                "The comparison group “{group}” has {size:,} rows, and too few of them are among "
                "the {kept:,} that cases are compared with. Widen it.",
                group=shown,
                size=size,
                kept=len(members),
            )
        return FilteredGroup.of(text, members, size)

    def heading(self, state: CaseState) -> tuple[Message, Message | None]:
        changes = Phrase("{count} changed", count=len(state.edits)) if state.edits else None
        return row_title(state.row), changes

    def scorable_rows(self) -> Ints:
        return np.flatnonzero(~self.domain.refused)

    def compiled(self) -> Compiled | None:
        return self.domain.fast_path(self.domain.schema).compiled

    def wait_for_fast_path(self) -> None:
        self.domain.wait_for_kernels = True

    @property
    def may_compile(self) -> bool:
        return self.model.estimator is not None

    def unedited(self, state: CaseState) -> CaseState | None:
        return state.at_row(state.row) if state.edits else None

    def reset(self, state: CaseState) -> CaseState:
        return replace(state, edits={})

    def carried(self, other: Pairing, case: CaseState, old: CaseState) -> CaseState:
        """Edits of the columns that only this model takes stay."""
        assert isinstance(other, TablePairing)
        mine, theirs = self._names_by_column(), other._names_by_column()
        names = {theirs[column]: name for column, name in mine.items() if column in theirs}
        old = old if old.row == case.row else old.at_row(case.row)
        kept = {name: value for name, value in old.edits.items() if name not in names.values()}
        edits = kept | {names[name]: value for name, value in case.edits.items() if name in names}
        return replace(old, edits=edits)

    def _names_by_column(self) -> dict[str, str]:
        """The model's name for each of the file's columns that it takes."""
        columns = {str(name): column for column, name in self.source.mapping.items()}
        return {columns.get(each.name, each.name): each.name for each in self.columns}

    def study(self, case: Case) -> Any:
        return curves(case)

    def joinable(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tuple, self.domain.correlated_groups()))
