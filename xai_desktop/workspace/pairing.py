"""A model with rows to explain, ready for use. A subclass declares a kind of input."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints, Mask, Pixels
from xai_desktop.engine.case import Case
from xai_desktop.engine.compiled import Compiled, kernels_ready
from xai_desktop.engine.curves import curves
from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.domains.table import TableDomain
from xai_desktop.engine.model import Batch, Kind, Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import Rule
from xai_desktop.examples import Example, HeldOutScore
from xai_desktop.explainer import Explainer
from xai_desktop.files.saved import SavedCase
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell, plain
from xai_desktop.workspace.feeding import fed_from, pairing_fields
from xai_desktop.workspace.profile import Profile
from xai_desktop.workspace.rows import Scored
from xai_desktop.workspace.state import CaseState, Source

if TYPE_CHECKING:
    from xai_desktop.workspace.opening import Pieces

PROBES = 32  # Part of the file format: how many inputs' scores are a model's fingerprint.
_MOST_NAMED = 5


class GallerySize(NamedTuple):
    """Of the Overview's representative cases."""

    candidates: int
    samples: int
    features: int


@dataclass(eq=False, kw_only=True)
class Pairing(ABC):
    """Its methods may call the model, so they belong on a worker."""

    kind: ClassVar[Kind]
    takes: ClassVar[Message]  # "rows of a table"
    # Its inputs are columns: it cannot open without data, and a preparation may mend a mismatch.
    by_columns: ClassVar[bool] = False
    gallery_size: ClassVar[GallerySize | None] = None  # if its inputs share no parts
    # Keys of `CaseState.edits`.
    custom_key: ClassVar[str | None] = None  # an input that stands in place of the row's
    taken_out_key: ClassVar[str | None] = None
    setting_keys: ClassVar[tuple[str, ...]] = ()  # how inputs are split and hidden

    source: Source
    title: str
    explainer: Explainer
    table: pd.DataFrame  # one row an instance, with the outcome and any other columns
    outcome: Any = None  # the key of the column with the known outcomes
    outcome_choices: tuple[Any, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()
    held_out: HeldOutScore | None = None  # of an example or a stand-in
    notices: tuple[Notice, ...] = ()
    hashes: Mapping[str, str] = field(default_factory=dict)  # of the bytes that were read, by path
    identity: str = ""  # of a model file, with its companions and its preparation
    preparation: str = ""  # as TOML, for saved work; empty if the model takes the columns itself

    pieces: "Pieces | None" = None  # what it was made of
    decision: DecisionSettings = field(default_factory=DecisionSettings)  # see `deciding`
    _undecided: "Pairing | None" = None
    _decided: dict[DecisionSettings, "Pairing"] = field(default_factory=dict)

    # Opening.

    @classmethod
    @abstractmethod
    def of_example(cls, source: Source, example: Example) -> "Pairing": ...

    @classmethod
    @abstractmethod
    def of_files(cls, source: Source, loaded: Model, table: pd.DataFrame | None) -> "Pairing":
        """`table` is None if there is no data, or if it is not a table."""

    @classmethod
    def suits(cls, source: Source, table: pd.DataFrame | None, strictly: bool) -> bool:
        """Whether the data has such inputs. `strictly`: nobody said that it is for this model."""
        return table is not None

    # Saved work.

    @abstractmethod
    def snapshot(self, state: CaseState) -> dict[str, Any]:
        """The input of a state that is not blank, as pure JSON."""

    def reference(self) -> SavedReference | None:
        """What a saved case is compared with."""
        return None

    @classmethod
    @abstractmethod
    def saved_explainer(cls, saved: SavedCase, model: Model) -> Explainer:
        """From the saved reference, without the data's file."""

    @classmethod
    @abstractmethod
    def saved_case(cls, saved: SavedCase, explainer: Explainer) -> Case: ...

    @classmethod
    @abstractmethod
    def probes(cls, saved: SavedCase, explainer: Explainer) -> Batch | None:
        """Part of the file format: the inputs whose scores are the model's fingerprint."""

    @abstractmethod
    def input_changes(self, saved: SavedCase, now: Mapping[str, Any]) -> Iterator[Message]:
        """How the snapshot `now` differs from the saved one."""

    @classmethod
    @abstractmethod
    def saved_title(cls, saved: SavedCase) -> Message: ...

    @classmethod
    def saved_picture(cls, saved: SavedCase) -> Callable[[Mask], Pixels] | None:
        """Draws the saved input with only some of its parts."""
        return None

    # In use.

    @property
    def model(self) -> Model:
        return self.explainer.model

    @property
    def base(self) -> "Pairing":
        """Without the user's decision settings, on which scores do not depend."""
        return self._undecided or self

    def deciding(self, decision: DecisionSettings) -> "Pairing":
        """As it decides with these settings. Those about classes that it lacks do not apply."""
        base, decided = self.base, self._decided
        if base.model.classes is None:  # a function's are settled by its first answer
            return base
        if decision not in decided:
            used = applicable(decision, base.model)
            if used not in decided and used != base.decision:
                twin = decided[used] = copy(base)
                twin.explainer = base.explainer.with_model(deciding_model(base.model, used))
                twin.decision, twin._undecided = used, base
            decided[decision] = decided.get(used, base)
        return decided[decision]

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

    @abstractmethod
    def heading(self, state: CaseState) -> tuple[Message, Message | None]:
        """What to call the case, and how much of it is changed."""

    def custom_input(self, state: CaseState) -> str | None:
        """The user's own input, as the state holds it."""
        return state.edits.get(self.custom_key) or None if self.custom_key else None

    def excerpt(self, row: int) -> str:
        """What a list of cases shows beside a row's number."""
        return ""

    def scorable_rows(self) -> Ints:
        return np.arange(len(self.table))

    def compiled(self) -> Compiled | None:
        """The model's fast path, if it is ready."""
        return None

    def wait_for_fast_path(self) -> None:  # noqa: B027
        """From now on, it is compiled first. Else the model is a black box until it is ready."""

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
        return self.is_custom(state) and self.custom_key not in state.edits

    def is_custom(self, state: CaseState) -> bool:
        """Whether the user has put their own input in place of the row's, or has to."""
        return state.row >= len(self.table) or self.custom_key in state.edits

    def unedited(self, state: CaseState) -> CaseState | None:
        """The state whose prediction this one's is compared with, if any."""
        if self.taken_out_key in state.edits:
            edits = {key: value for key, value in state.edits.items() if key != self.taken_out_key}
            return CaseState(row=state.row, edits=edits)
        return None

    def at_row(self, state: CaseState, row: int) -> CaseState:
        """How inputs are split and hidden stays as it is set."""
        settings = {key: value for key, value in state.edits.items() if key in self.setting_keys}
        return replace(state.at_row(row), edits=settings)

    def reset(self, state: CaseState) -> CaseState:
        fresh = self.at_row(state, state.row)
        if state.row < len(self.table):
            return fresh
        custom = {key: value for key, value in state.edits.items() if key == self.custom_key}
        return replace(fresh, edits={**fresh.edits, **custom})  # there is no row to go back to

    def carried(self, other: "Pairing", case: CaseState, old: CaseState) -> CaseState:
        """Its own `old` state, moved to the `case` of another model on the same data set."""
        return replace(old, row=case.row, edits=case.edits, held=None)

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
        return {"values": self.values(state.row)}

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


def row_title(row: int) -> Message:
    return Phrase("Row {row:,}", row=row)


def example_fields(source: Source, example: Example) -> dict[str, Any]:
    named = {"title": example.title, "notes": example.notes, "outcome": example.outcome}
    return {"source": source, "held_out": next(iter(example.scores), None), **named}


def applicable(decision: DecisionSettings, model: Model) -> DecisionSettings:
    labels = [cell(label) for label in model.classes or ()]
    names = tuple(pair for pair in decision.names if pair[0] in labels)
    if decision.event not in labels or decision.cutoff is None or decision.units != model.units:
        return DecisionSettings(names=names)
    return replace(decision, names=names)


def deciding_model(model: Model, decision: DecisionSettings) -> Model:
    """A copy that gives the same scores. Its classes must be settled."""
    twin, used = copy(model), applicable(decision, model)
    twin.renamed = dict(used.names)
    if used.event is not None:
        twin.event = [cell(label) for label in model.classes or ()].index(used.event)
        twin.cutoff = used.cutoff
    return twin
