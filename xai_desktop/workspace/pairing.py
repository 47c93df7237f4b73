"""A model with rows to explain, ready for use. Each kind of input has its own subclass."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.case import Case
from xai_desktop.engine.compiled import kernels_ready
from xai_desktop.engine.curves import curves
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.model import Kind, Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import Rule
from xai_desktop.explainer import Explainer
from xai_desktop.wording import cell, plain
from xai_desktop.workspace.profile import Profile
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, DecisionSettings, Source

if TYPE_CHECKING:
    from xai_desktop.workspace.opening import Pieces

# Keys of `CaseState.edits` for texts and pictures.
_CUSTOM_INPUT = {"text", "picture"}  # stands in place of the row's
_TAKEN_OUT = {"removed", "hidden"}
_SETTINGS = {"unit", "repeats", "placeholder", "method", "detail", "fill", "fill_picture"}


@dataclass(eq=False, kw_only=True)
class Pairing(ABC):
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
    hashes: Mapping[str, str] = field(default_factory=dict)  # of the bytes that were read, by path
    identity: str = ""  # of a model file, with its companions and its preparation
    preparation: str = ""  # as TOML, for saved work; empty if the model takes the columns itself

    pieces: "Pieces | None" = None  # what it was made of
    _undecided: "Pairing | None" = None
    _decided: dict[DecisionSettings, "Pairing"] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.explainer.model

    @property
    def base(self) -> "Pairing":
        """Without the user's decision settings, on which scores do not depend."""
        return self._undecided or self

    def deciding(self, decision: DecisionSettings) -> "Pairing":
        """As it decides with these settings. Those about classes that it lacks do not apply."""
        base, labels = self.base, [cell(label) for label in self.model.classes or ()]
        applies = decision.event in labels and decision.cutoff is not None
        names = tuple(pair for pair in decision.names if pair[0] in labels)
        used = replace(decision, names=names) if applies else DecisionSettings(names=names)
        if used == DecisionSettings():
            return base
        if used not in self._decided:
            model = copy(base.model)
            model.renamed = dict(names)
            if used.event is not None:
                model.event, model.cutoff = labels.index(used.event), used.cutoff
            twin = self._decided[used] = copy(base)
            twin.explainer, twin._undecided = base.explainer.with_model(model), base
        return self._decided[used]

    def input_key(self, state: CaseState) -> Hashable:
        """Equal for states that give the model the same input, split into the same parts."""
        return state.row, json.dumps(state.edits, sort_keys=True, default=str)

    @property
    def is_stand_in(self) -> bool:
        return self.source.data is not None and self.source.model is None

    @abstractmethod
    def instance(self, row: int) -> Any:
        """A row as the explainer takes it."""

    @abstractmethod
    def case(self, state: CaseState) -> Case: ...

    @abstractmethod
    def score_steps(self) -> Iterator[float | Scored]:
        """The share of rows scored so far and, last, the scores."""

    @property
    def may_compile(self) -> bool:
        """Whether the model may have a fast path."""
        return False

    @property
    def awaits_fast_path(self) -> bool:
        """Whether the model may become much quicker once the kernels are compiled."""
        return self.may_compile and not kernels_ready()

    def has_cases_of(self, other: "Pairing") -> bool:
        """Whether the same rows go to the same model in the same way, so that edits carry over."""
        same_model = self.model is other.model or self.identity == other.identity != ""
        return same_model and self.table is other.table

    def is_blank(self, state: CaseState) -> bool:
        """Whether there is nothing to explain yet."""
        return self.is_custom(state) and not state.edits.keys() & _CUSTOM_INPUT

    def is_custom(self, state: CaseState) -> bool:
        """Whether the user has put their own input in place of the row's, or has to."""
        return state.row >= len(self.table) or bool(state.edits.keys() & _CUSTOM_INPUT)

    def unedited(self, state: CaseState) -> CaseState | None:
        """The state whose prediction this one's is compared with, if any."""
        if state.edits.keys() & _TAKEN_OUT:
            edits = {key: value for key, value in state.edits.items() if key not in _TAKEN_OUT}
            return CaseState(row=state.row, edits=edits)
        return None

    def at_row(self, state: CaseState, row: int) -> CaseState:
        """How inputs are split and hidden stays as it is set."""
        settings = {key: value for key, value in state.edits.items() if key in _SETTINGS}
        return replace(state.at_row(row), edits=settings)

    def reset(self, state: CaseState) -> CaseState:
        fresh = self.at_row(state, state.row)
        if state.row < len(self.table):
            return fresh
        own = {key: value for key, value in state.edits.items() if key in _CUSTOM_INPUT}
        return replace(fresh, edits={**fresh.edits, **own})  # there is no row to go back to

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

    def _scored(self, scores: Floats) -> Scored:
        outcomes = None if self.outcome is None else self.table[self.outcome]
        return Scored.of(self.model, scores, outcomes)


@dataclass(eq=False, kw_only=True)
class TablePairing(Pairing):
    kind = "table"

    @property
    def domain(self) -> TableDomain:
        return self.explainer.domain

    def __post_init__(self) -> None:
        domain = self.domain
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

    def instance(self, row: int) -> Any:
        return self.domain.select(self.table.iloc[[row]])

    def case(self, state: CaseState) -> Case:
        values = {name: array[state.row] for name, array in self._arrays.items()} | {**state.edits}
        instance = {column.key: values[column.name] for column in self.columns}
        return self.explainer.case(instance, groups=[list(group) for group in state.groups])

    def score_steps(self) -> Iterator[float | Scored]:
        scores = yield from self.domain.score_steps(self.table)
        yield self._scored(scores)

    @property
    def may_compile(self) -> bool:
        return self.model.estimator is not None

    def is_custom(self, state: CaseState) -> bool:
        return False

    def unedited(self, state: CaseState) -> CaseState | None:
        return state.at_row(state.row) if state.edits else None

    def at_row(self, state: CaseState, row: int) -> CaseState:
        return state.at_row(row)

    def reset(self, state: CaseState) -> CaseState:
        return replace(state, edits={})

    def study(self, case: Case) -> Any:
        return curves(case)

    def joinable(self) -> tuple[tuple[str, ...], ...]:
        return tuple(map(tuple, self.domain.correlated_groups()))
