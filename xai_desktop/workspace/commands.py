"""Every change to the document. Each is a value that `Workspace.apply` takes, and can undo."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.selection import Grouping, RowFilter
from xai_desktop.errors import XaiError
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.renewal import with_other_rows, without_rows
from xai_desktop.workspace.report import (
    CasePin,
    Outline,
    OverviewPin,
    Pinned,
    Remark,
    Request,
    tokens_of,
)
from xai_desktop.workspace.state import CaseState

if TYPE_CHECKING:
    from xai_desktop.engine.rules import Rule
    from xai_desktop.workspace.pairing import Pairing


@dataclass(frozen=True)
class Command(ABC):
    # Consecutive commands with the same one, such as those of one drag, are undone together.
    gesture: Hashable = field(default=None, kw_only=True)

    @abstractmethod
    def applied(self, document: Document) -> Document: ...

    def is_step(self, before: Document, after: Document) -> bool:
        """Whether Undo stops before it. It passes over mere looking around."""
        return True


@dataclass(frozen=True)
class CaseCommand(Command):
    @abstractmethod
    def case(self, pairing: "Pairing", state: CaseState) -> CaseState: ...

    def applied(self, document: Document) -> Document:
        current = document.current
        case = self.case(current.pairing, current.case)
        return document if case == current.case else document.with_current(case=case)

    def is_step(self, before: Document, after: Document) -> bool:
        """Going to another row is one only if that loses edits, of any model."""
        cases = [(old.case, new.case) for old, new in zip(before.states, after.states, strict=True)]
        loses = any(
            old.row != new.row and (old.held or old.edits.keys() - new.edits.keys())
            for old, new in cases
        )
        return loses or before.current.case.row == after.current.case.row


@dataclass(frozen=True)
class SetCase(CaseCommand):
    """What an editor proposes."""

    state: CaseState

    def case(self, pairing: "Pairing", state: CaseState) -> CaseState:
        return self.state


@dataclass(frozen=True)
class ChooseRow(CaseCommand):
    row: int

    def case(self, pairing: "Pairing", state: CaseState) -> CaseState:
        if not 0 <= self.row < len(pairing.table):
            raise XaiError(
                "There is no row {row}: the data's rows run from 0 to {last}.",
                row=self.row,
                last=len(pairing.table) - 1,
            )
        stays = self.row == state.row and not pairing.is_custom(state)
        return state if stays else pairing.at_row(state, self.row)


@dataclass(frozen=True)
class ResetCase(CaseCommand):
    def case(self, pairing: "Pairing", state: CaseState) -> CaseState:
        return pairing.reset(state)


@dataclass(frozen=True)
class HoldRule(CaseCommand):
    rule: "Rule | None"  # None leaves it to the search

    def case(self, pairing: "Pairing", state: CaseState) -> CaseState:
        return replace(state, held=self.rule)


@dataclass(frozen=True)
class JoinColumns(CaseCommand):
    groups: tuple[tuple[str, ...], ...]

    def case(self, pairing: "Pairing", state: CaseState) -> CaseState:
        return replace(state, groups=self.groups)


@dataclass(frozen=True)
class SetOptions(Command):
    method: str
    options: Mapping[str, Any]  # those that differ from the method's defaults

    def applied(self, document: Document) -> Document:
        options = {**document.options, self.method: dict(self.options)}
        return replace(document, options={name: each for name, each in options.items() if each})


@dataclass(frozen=True)
class SetTarget(Command):
    target: Any

    def applied(self, document: Document) -> Document:
        return replace(document, target=self.target)


@dataclass(frozen=True)
class SetDecision(Command):
    decision: DecisionSettings

    def applied(self, document: Document) -> Document:
        return replace(document, decision=self.decision)


@dataclass(frozen=True)
class FilterRows(Command):
    row_filter: RowFilter
    gesture: Hashable = field(default="filter", kw_only=True)

    def applied(self, document: Document) -> Document:
        return document.with_current(row_filter=self.row_filter)


@dataclass(frozen=True)
class GroupRows(Command):
    grouping: Grouping
    gesture: Hashable = field(default="grouping", kw_only=True)

    def applied(self, document: Document) -> Document:
        return document.with_current(grouping=self.grouping)


@dataclass(frozen=True)
class Choose(Command):
    choices: Choices

    def applied(self, document: Document) -> Document:
        return document.with_current(choices=self.choices)


@dataclass(frozen=True)
class PinExhibit(Command):
    """Adds it to the report, or takes it out."""

    request: Request | OverviewPin

    def applied(self, document: Document) -> Document:
        return replace(document, outline=document.outline.toggled(self.request))


@dataclass(frozen=True)
class TogglePin(Command):
    """Adds the case as it is now to the report, or takes it out."""

    requested: tuple[str, ...] = ()  # see `CasePin`

    def applied(self, document: Document) -> Document:
        state, settings = document.current, (document.options, document.target, self.requested)
        pin = document.pin_of_case() or CasePin(state.token, state.case, *settings)
        return replace(document, outline=document.outline.toggled(pin))


@dataclass(frozen=True)
class SetOutline(Command):
    outline: Outline

    def applied(self, document: Document) -> Document:
        return replace(document, outline=self.outline)


@dataclass(frozen=True)
class Select(Command):
    pairing: "Pairing"

    def applied(self, document: Document) -> Document:
        return replace(document, selected=document.position(self.pairing))

    def is_step(self, before: Document, after: Document) -> bool:
        return False


@dataclass(frozen=True)
class Revisit(Command):
    """Goes to where a pin was made, with the settings that it was made with."""

    pin: Pinned
    reads: tuple[str, ...] = ()  # the choices that an exhibit brings along; the others stay

    def applied(self, document: Document) -> Document:
        pin, state = self.pin, document.state_of(self.pin.pairing)
        if state is None:
            raise XaiError("Its model or its data is not open. Open it, or remove this.")
        document = replace(document, selected=document.position(state.pairing))
        if isinstance(pin, Request):
            own = {name: getattr(pin.choices, name) for name in self.reads}
            return document.with_current(choices=replace(state.choices, **own))
        if isinstance(pin, OverviewPin):
            case = replace(state.case, groups=pin.groups)
            return document.with_current(case=case, grouping=pin.grouping or state.grouping)
        if not state.has_row(pin.case):
            raise XaiError("The data no longer has row {row:,}.", row=pin.case.row)
        return replace(document.with_current(case=pin.case), options=pin.options, target=pin.target)


@dataclass(frozen=True)
class AddPairing(Command):
    """It joins the others on its data set at their row, and is selected."""

    pairing: "Pairing"

    def applied(self, document: Document) -> Document:
        added, nearest = PairingState(self.pairing), document.states[document.selected :]
        for other in (*nearest, *document.states):
            if other.shares_data_with(self.pairing):
                added = added.following(other)
                break
        return replace(document, states=(*document.states, added), selected=len(document.states))


@dataclass(frozen=True)
class ReplacePairing(Command):
    """The selected one, opened anew. The work carries over as far as it applies."""

    pairing: "Pairing"
    same_rows: bool = False  # whether its rows are the same, though its files may not be

    def applied(self, document: Document) -> Document:
        old, new, outline = document.current, PairingState(self.pairing), document.outline

        def carried(pin: CasePin) -> CasePin:
            return replace(pin, case=new.following(replace(old, case=pin.case)).case)

        if self.same_rows or old.pairing.has_cases_of(self.pairing):
            new = replace(old, pairing=self.pairing)
        elif old.shares_data_with(self.pairing):
            outline = outline.holding(
                carried(each) if isinstance(each, CasePin) and each.pairing == old.token else each
                for each in outline.entries
            )
            new = new.following(old)
        else:
            outline = without_rows(outline, old)
        new = replace(new, choices=old.choices, token=old.token)
        return replace(document.with_current(**vars(new)), outline=outline)


@dataclass(frozen=True)
class ReplaceData(Command):
    """The same models on next month's rows. The report stays, but for its pinned rows."""

    pairings: "Mapping[str, Pairing]"  # by the tokens of those that they replace

    def applied(self, document: Document) -> Document:
        states, outline = list(document.states), document.outline
        for at, old in enumerate(states):
            if old.token in self.pairings:
                states[at] = with_other_rows(old, PairingState(self.pairings[old.token]))
                outline = without_rows(outline, old)
        return replace(document, states=tuple(states), outline=outline)


@dataclass(frozen=True)
class RemovePairing(Command):
    """The selected one, with its pins and those that compare with it."""

    def applied(self, document: Document) -> Document:
        at, token = document.selected, document.current.token
        if not (states := document.states[:at] + document.states[at + 1 :]):
            raise XaiError("This is the only model that is open. Open another in its place.")
        outline = document.outline.holding(
            each
            for each in document.outline.entries
            if isinstance(each, Remark) or token not in tokens_of(each)
        )
        return replace(document, states=states, selected=max(at - 1, 0), outline=outline)
