"""A model with rows to explain, ready for use. A subclass declares a kind of input."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from xai_desktop.engine.arrays import Floats, Ints
from xai_desktop.engine.case import Case
from xai_desktop.engine.comparison_group import FilteredGroup
from xai_desktop.engine.compiled import Compiled, kernels_ready
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.model import Batch, Kind, Model
from xai_desktop.engine.results import Notice
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.steps import Work
from xai_desktop.examples import Example, HeldOutScore
from xai_desktop.explainer import Explainer
from xai_desktop.files.preparations import preparation_text
from xai_desktop.files.saved import SavedCase
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.messages import Message, Phrase
from xai_desktop.wording import cell_key
from xai_desktop.workspace.rows import Scored, usual_event
from xai_desktop.workspace.state import CaseState, Source

if TYPE_CHECKING:
    from xai_desktop.workspace.images.painting import Painting
    from xai_desktop.workspace.opening import Pieces

PROBES = 32  # Part of the file format: how many inputs' scores are a model's fingerprint.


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
    retimings: int = 0  # how often the user has asked to forget how slow its model is
    _undecided: "Pairing | None" = None
    _decided: dict[DecisionSettings, "Pairing"] = field(default_factory=dict)
    _usual_event: int | None = None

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
    def saved_picture(cls, saved: SavedCase) -> "Painting | None":
        """Raises if it is damaged."""
        return None

    # In use.

    @property
    def model(self) -> Model:
        return self.explainer.model

    @property
    def base(self) -> "Pairing":
        """Without the user's decision settings, on which scores do not depend."""
        return self._undecided or self

    @property
    def event(self) -> int:
        """The position of the class that every tab is about: the chosen one, or the usual."""
        base, labels = self.base, [cell_key(label) for label in self.model.classes or ()]
        if self.decision.event is not None:
            return labels.index(self.decision.event)
        if labels and base._usual_event is None:
            outcomes = None if self.outcome is None else self.table[self.outcome]
            truth = None if outcomes is None else truth_of(base.model, outcomes)
            base._usual_event = usual_event(base.model, truth)
        return base._usual_event or 0

    @property
    def standing_event(self) -> int | None:
        """The event, if cases are explained toward it. Several classes have none until chosen."""
        is_binary = len(self.model.classes or ()) == 2
        return self.event if is_binary or self.decision.event is not None else None

    def with_event(self, decision: DecisionSettings, event: int | None) -> DecisionSettings:
        """Of two classes, the other's cutoff is the one that decides as before."""
        model, cutoff = self.model, self.decision.cutoff
        if event is None:
            return replace(decision, event=None, cutoff=None)
        if cutoff is not None and event != self.event and len(model.classes or ()) == 2:
            cutoff = round((model.units == "probability") - cutoff, 10)
        label = cell_key((model.classes or ())[event])
        return replace(decision, event=label, cutoff=cutoff, units=model.units)

    def comparison_steps(self) -> Work[FilteredGroup | None]:
        """The rows that its cases are compared with, unless that is all."""
        yield from ()
        return None

    def deciding(self, decision: DecisionSettings) -> "Pairing":
        """As it decides with these settings. Those about classes that it lacks do not apply."""
        base, decided = self.base, self._decided
        if base.model.classes is base.model.output is None:  # until a function's first answer
            return base
        if decision not in decided:
            used = applicable(decision, base.model)
            used = used if self.by_columns else replace(used, comparison="")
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
    def whole_preparation(self) -> str:
        """For its model on other data. Left to be guessed there, new gaps might be filled."""
        feeding = self.model.feeding if self.by_columns else None
        return preparation_text(feeding.preparation) if feeding else self.preparation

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


def row_title(row: int) -> Message:
    return Phrase("Row {row:,}", row=row)


def example_fields(source: Source, example: Example) -> dict[str, Any]:
    named = {"title": example.title, "notes": example.notes, "outcome": example.outcome}
    return {"source": source, "held_out": next(iter(example.scores), None), **named}


def applicable(decision: DecisionSettings, model: Model) -> DecisionSettings:
    labels = [cell_key(label) for label in model.classes or ()]
    names = tuple(pair for pair in decision.names if pair[0] in labels)
    used = DecisionSettings(names=names, comparison=decision.comparison.strip())
    if decision.event not in labels:
        return used
    if decision.cutoff is None or decision.units != model.units:
        return replace(used, event=decision.event)
    return replace(used, event=decision.event, cutoff=decision.cutoff, units=decision.units)


def deciding_model(model: Model, decision: DecisionSettings) -> Model:
    """A copy that gives the same scores. Its classes must be settled."""
    twin, used = copy(model), applicable(decision, model)
    twin.renamed = dict(used.names)
    if used.event is not None and used.cutoff is not None:
        twin.event = [cell_key(label) for label in model.classes or ()].index(used.event)
        twin.cutoff = used.cutoff
    return twin
