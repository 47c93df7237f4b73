"""The user's document, as one immutable value. Light enough for start-up."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, NamedTuple

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.selection import Grouping, RowFilter
from xai_desktop.messages import Phrase, tr
from xai_desktop.workspace.report import CasePin, Outline
from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.engine.method import Method
    from xai_desktop.workspace.pairing import Pairing


class Member(NamedTuple):
    """A model or a data set of the workspace."""

    identity: Hashable
    name: str
    folder: str = ""  # for telling it from another of that name


def model_of(pairing: "Pairing") -> Member:
    source = pairing.source
    if pairing.is_stand_in:
        return Member(
            (source.data, source.outcome),
            tr("Stand-in for {outcome}", outcome=str(pairing.outcome)),
        )
    identity = source.example, source.model, pairing.hashes.get(source.model or "")
    return Member(identity, source.model_name or pairing.model.title, _folder(source.model))


def data_set_of(pairing: "Pairing") -> Member | None:
    source = pairing.source
    if not (source.example or source.data):
        return None
    read = pairing.hashes.get(source.data or ""), json.dumps(source.options, sort_keys=True)
    return Member(
        (source.example, source.data, *read),
        Path(source.data or pairing.title).name,
        _folder(source.data),
    )


def policy_subject(pairing: "Pairing") -> str:
    """What a lending policy belongs to."""
    source = pairing.source
    return source.example or source.model or f"{source.data} {source.outcome}"


def lane_of(pairing: "Pairing") -> Hashable:
    """Each loaded model has a thread of its own, so that one that hangs holds up no other."""
    return (pairing.pieces and pairing.pieces.model) or pairing.base.model


def title_of(members: Iterable[Member | None], among: Sequence[Member] = ()) -> str:
    """Those that have namesakes `among` the workspace's are given with their folders."""

    def named(member: Member) -> str:
        has_namesake = any(each.name == member.name and each != member for each in among)
        return f"{member.folder}/{member.name}" if has_namesake and member.folder else member.name

    return " · ".join(map(named, filter(None, members)))


def _folder(path: str | None) -> str:
    return Path(path or "").parent.name


def pin_title(pairing: "Pairing", pin: CaseState) -> str:
    from xai_desktop.wording import series  # it loads pandas

    if pin.row >= max(len(pairing.table), 1):
        return Phrase("Row {row:,}", row=pin.row).text
    return series(filter(None, pairing.heading(pin)))


@dataclass(frozen=True)
class PairingState:
    """A pairing, and what the user has done with it."""

    pairing: "Pairing"
    case: CaseState = field(default_factory=CaseState)
    row_filter: RowFilter = field(default_factory=RowFilter)
    grouping: Grouping | None = None  # of the Overview, once the user has chosen one
    choices: Choices = field(default_factory=Choices)
    # What choices and the report know it by, also once it is reopened or has other data.
    token: str = field(default_factory=lambda: token_hex(4), compare=False)

    def has_row(self, case: CaseState) -> bool:
        """A case of the user's own stands at row 0, even of no data."""
        return case.row < max(len(self.pairing.table), 1)

    def shares_data_with(self, pairing: "Pairing") -> bool:
        data_set = data_set_of(pairing)
        same = data_set is not None and data_set == data_set_of(self.pairing)
        return same and pairing.kind == self.pairing.kind

    def following(self, other: "PairingState") -> "PairingState":
        """At the row of another on the same data set, with those of its edits that apply."""
        return replace(self, case=self.pairing.carried(other.pairing, other.case, self.case))


@dataclass(frozen=True)
class Document:
    states: tuple[PairingState, ...] = ()
    selected: int = 0
    decision: DecisionSettings = field(default_factory=DecisionSettings)
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by method
    target: Any = None  # the class to explain; None for whichever is predicted
    outline: Outline = field(default_factory=Outline)  # of the report

    @property
    def current(self) -> PairingState:
        return self.states[self.selected]

    @property
    def is_project(self) -> bool:
        """Whether it holds more than one case of one pairing."""
        return len(self.states) > 1 or self.outline != Outline()

    @property
    def effort(self) -> object:
        """What the user has made, as opposed to where they have looked."""
        made = [replace(each.case, row=0) for each in self.states]
        return made, self.decision, self.options, self.target, self.outline

    def options_for(self, method: "Method", pairing: "Pairing") -> dict[str, Any]:
        """The keywords of a method's `run`, without those that do not apply to this pairing."""
        model, classes = pairing.model, pairing.model.classes or ()
        traits = {"value": "regression", "probability": "probability"}.get(model.output or "", "")
        options = method.applicable(
            self.options.get(method.name, {}), frozenset({pairing.kind, traits})
        )
        options = method.suited(options, model, [c.name for c in getattr(pairing, "columns", ())])
        targeted = method.takes_target and self.target in classes
        return options | {"target": self.target} if targeted else options

    def state_of(self, token: str) -> PairingState | None:
        return next((state for state in self.states if state.token == token), None)

    def pin_of_case(self) -> CasePin | None:
        """That of the selected case, whatever settings it was pinned with."""
        pins = self.outline.cases_of(self.current.token)
        return next((pin for pin in pins if pin.case == self.current.case), None)

    def position(self, pairing: "Pairing") -> int:
        return [state.pairing for state in self.states].index(pairing.base)

    def with_current(self, **changes: Any) -> "Document":
        """A change of the case holds for every model on the same data set."""
        now = replace(self.current, **changes)

        def changed(at: int, state: PairingState) -> PairingState:
            follows = "case" in changes and state.shares_data_with(now.pairing)
            return now if at == self.selected else state.following(now) if follows else state

        return replace(self, states=tuple(changed(*each) for each in enumerate(self.states)))
