"""A model with rows to explain, ready for use. Each kind of input has its own subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from xai_desktop.engine.case import Case
from xai_desktop.engine.curves import curves
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.model import Kind, Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.wording import plain
from xai_desktop.explainer import Explainer
from xai_desktop.workspace.profile import Profile
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, Source


@dataclass(eq=False, kw_only=True)
class Opened(ABC):
    """Its methods may call the model, so they belong on a worker."""

    kind: ClassVar[Kind]
    source: Source
    title: str
    explainer: Explainer
    table: pd.DataFrame  # one row an instance, with the outcome and any other columns
    outcome: Any = None  # the key of the column with the known outcomes
    outcome_choices: tuple[Any, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def model(self) -> Model:
        return self.explainer.model

    @property
    def is_stand_in(self) -> bool:
        return self.source.data is not None and self.source.model is None

    @abstractmethod
    def case(self, state: CaseState) -> Case: ...

    @abstractmethod
    def score_steps(self) -> Iterator[float | Scored]:
        """The share of rows scored so far and, last, the scores."""

    def study(self, case: Case) -> Any:
        """Whatever this kind's editor shows beyond the instance itself."""
        return None

    def joinable(self) -> tuple[tuple[str, ...], ...]:
        """Sets of parts that share credit. Known once SHAP has given its notice about them."""
        return ()

    def held_rule(self, case: Case, held: Rule) -> Rule:
        """The hand-built rule as it applies now: a range that an edit has left moves with it."""
        around = case.neighborhood
        return tuple(
            kept if kept.is_interval and around.holds(kept) else around.default_condition(kept.part)
            for kept in held
        )


@dataclass(eq=False, kw_only=True)
class OpenedTable(Opened):
    kind = "table"

    def __post_init__(self) -> None:
        domain = self.explainer.domain
        assert isinstance(domain, TableDomain)
        self.domain = domain
        domain.wait_for_kernels = False
        self.notices = domain.notices + self.notices
        self.columns = domain.schema.columns
        self.profiles = [
            Profile.of(*pair) for pair in zip(self.columns, domain.cells.T, strict=True)
        ]
        inputs = domain.select(self.table)
        self._arrays = {column.name: inputs[column.key].array for column in self.columns}

    def values(self, row: int) -> dict[str, Any]:
        """A row as it is in the data. Cheap, and safe on any thread."""
        return {name: plain(array[row]) for name, array in self._arrays.items()}

    def case(self, state: CaseState) -> Case:
        values = {name: array[state.row] for name, array in self._arrays.items()} | {**state.edits}
        instance = {column.key: values[column.name] for column in self.columns}
        return self.explainer.case(instance, groups=[list(group) for group in state.groups])

    def score_steps(self) -> Iterator[float | Scored]:
        scores = yield from self.domain.score_steps(self.table)
        outcomes = None if self.outcome is None else self.table[self.outcome]
        yield Scored.of(self.model, scores, outcomes)

    def study(self, case: Case) -> Any:
        return curves(case)

    def joinable(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tuple, self.domain.correlated_groups()))
