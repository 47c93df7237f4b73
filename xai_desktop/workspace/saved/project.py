"""From the whole document to saved work, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.files.saved import Origin, SavedPairing, SavedProject, SavedWork
from xai_desktop.workspace.document import Document, PairingState
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import ACTUAL, other_columns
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
    pairings = (*map(_saved, document.states), *absent)
    project = SavedProject(
        pairings=pairings, selected=document.selected, decision=document.decision
    )
    return replace(work, project=project)


def decided_by(document: Document, origin: Origin) -> Document | None:
    """With that model selected, if it has it. A decision is saved under its own model."""

    def key(of: Origin) -> object:
        return of.example, of.identity, (place := of.model or of.data) and place.sha256

    for at in (document.selected, *range(len(document.states))):
        if key(identity_of(document.states[at].pairing)[0]) == key(origin):
            return replace(document, selected=at)
    return None


def project_of(work: SavedWork) -> SavedProject:
    """A file with one case is a project of one pairing."""
    assert work.case is not None
    alone = SavedProject(pairings=(SavedPairing(origin=work.origin, case=work.case),))
    return work.project or replace(alone, decision=work.case.decision or alone.decision)


def restored(saved: SavedPairing, pairing: Pairing) -> PairingState:
    """Without what its data no longer has."""
    grouping, columns = saved.grouping, len(other_columns(pairing.table, pairing.outcome)) + ACTUAL
    state = PairingState(
        pairing,
        state_of(saved.case) if has_row_of(pairing, saved.case) else CaseState(),
        replace(saved.row_filter, sort=None)
        if (saved.row_filter.sort or 0) > columns
        else saved.row_filter,
        grouping if grouping and grouping.column in list(pairing.table) else None,
        tuple(state_of(pin) for pin in saved.pins if has_row_of(pairing, pin)),
        saved.choices,
    )
    return replace(state, token=saved.token or state.token)


def _saved(state: PairingState) -> SavedPairing:
    pairing = state.pairing
    case, *pins = (
        gathered(pairing, each, ExplainWork()).case for each in (state.case, *state.pins)
    )
    assert case is not None
    return SavedPairing(
        origin=identity_of(pairing)[0],
        case=case,
        row_filter=state.row_filter,
        grouping=state.grouping,
        pins=tuple(filter(None, pins)),
        choices=state.choices,
        token=state.token,
    )
