"""From the whole document to saved work, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.files.saved import Origin, SavedCase, SavedPairing, SavedProject, SavedWork
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import ACTUAL, other_columns
from xai_desktop.workspace.saved.outline import outline_of, saved_outline
from xai_desktop.workspace.saved.saving import gathered, identity_of, state_of
from xai_desktop.workspace.saved.sources import has_row_of
from xai_desktop.workspace.state import CaseState, ExplainWork


def gathered_project(
    document: Document,
    deciding: DecisionSettings,
    explained: ExplainWork,
    absent: Sequence[SavedPairing] = (),
    decision: Mapping[str, Any] | None = None,
) -> SavedWork:
    """The selected case with its results and, if the document holds more, all of it.

    `deciding` is what holds for the selected pairing: its policy's settings, or the document's.
    """
    current = document.current
    work = gathered(current.pairing.deciding(deciding), current.case, explained, decision)
    is_plain = current == PairingState(current.pairing, current.case)
    if is_plain and not (document.is_project or absent or deciding.event):
        return work
    outline, pairings = document.outline, (*map(_saved, document.states), *absent)
    project = SavedProject(
        pairings=pairings, selected=document.selected, decision=document.decision
    )
    # Pinned cases alone are kept as earlier releases can read them.
    older = replace(project, pairings=tuple(_with_pins(each, document) for each in pairings))
    assert work.case is not None
    if outline_of(older, work.case) == outline:
        return replace(work, project=older)
    bare = tuple(replace(each, pins=()) for each in pairings)
    return replace(work, project=replace(project, pairings=bare, outline=saved_outline(outline)))


def decided_by(document: Document, origin: Origin) -> Document | None:
    """With that model selected, if it has it. A decision is saved under its own model."""

    def key(of: Origin) -> object:
        return of.example, of.identity, (place := of.model or of.data) and place.sha256

    for at in (document.selected, *range(len(document.states))):
        if key(identity_of(document.states[at].pairing)[0]) == key(origin):
            return replace(document, selected=at)
    return None


def project_of(work: SavedWork) -> SavedProject:
    """A file with one case is a project of one pairing. Each gets a token, if it has none."""
    assert work.case is not None
    alone = SavedProject(pairings=(SavedPairing(origin=work.origin, case=work.case),))
    project = work.project or replace(alone, decision=work.case.decision or alone.decision)
    pairings = (
        replace(each, token=each.token or str(at)) for at, each in enumerate(project.pairings)
    )
    return replace(project, pairings=tuple(pairings))


def document_of(work: SavedWork) -> Document:
    """All but its pairings."""
    project, case = project_of(work), work.case
    assert case is not None
    return Document(
        decision=project.decision,
        options={name: each for name, each in case.options.items() if each},
        target=case.target,
        outline=outline_of(project, case),
    )


def restored(saved: SavedPairing, pairing: Pairing) -> PairingState:
    """Without what its data no longer has."""
    grouping, columns = saved.grouping, len(other_columns(pairing.table, pairing.outcome)) + ACTUAL
    return PairingState(
        pairing,
        state_of(saved.case) if has_row_of(pairing, saved.case) else CaseState(),
        replace(saved.row_filter, sort=None)
        if (saved.row_filter.sort or 0) > columns
        else saved.row_filter,
        grouping if grouping and grouping.column in list(pairing.table) else None,
        choices=saved.choices,
        token=saved.token,
    )


def _saved(state: PairingState) -> SavedPairing:
    pairing = state.pairing
    return SavedPairing(
        origin=identity_of(pairing)[0],
        case=_bare_case(pairing, state.case),
        row_filter=state.row_filter,
        grouping=state.grouping,
        choices=state.choices,
        token=state.token,
    )


def _with_pins(saved: SavedPairing, document: Document) -> SavedPairing:
    if (state := document.state_of(saved.token)) is None:
        return saved
    cases = (pin.case for pin in document.outline.cases_of(saved.token))
    pins = (_bare_case(state.pairing, case) for case in cases if state.has_row(case))
    return replace(saved, pins=tuple(pins))


def _bare_case(pairing: Pairing, state: CaseState) -> SavedCase:
    case = gathered(pairing, state, ExplainWork()).case
    assert case is not None
    return case
