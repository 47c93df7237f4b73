"""From what is open to a saved file. It reads files and asks the model, so use a worker."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from xai_desktop.catalogue import current_language
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.model import Model
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.files.saved import Origin, SavedCase, SavedWork, write_work
from xai_desktop.files.saved.locations import Location
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.record import decision_record
from xai_desktop.workspace.kinds import KINDS
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.customer_record import customer_record, package_origin
from xai_desktop.workspace.state import CaseState, ExplainWork, Source

_OPENING = ("kind", "options", "roles", "mapping", "against")

_identities: WeakKeyDictionary[Pairing, tuple[Origin, str | None]] = WeakKeyDictionary()


def origin_of(pairing: Pairing) -> Origin:
    """With the hashes of what was opened, whatever has become of its files since."""
    source, data = pairing.source, pairing.source.data
    files = model_files(pairing.model) or [Location.of(path) for path in [source.model] if path]
    return Origin(
        example=source.example,
        model=files[0] if files else None,
        data=Location.of(data, pairing.hashes.get(data)) if data else None,
        outcome=source.outcome,
        python=source.python,
        opening={key: value for key, value in source.to_json().items() if key in _OPENING},
        companions=tuple(files[1:]),
        beside=pairing.model.beside,
        preparation=pairing.preparation,
        identity=pairing.identity,
    )


def model_files(model: Model) -> list[Location]:
    """Its own file, then its companions, as they were when it was loaded."""
    return [Location.of(path, digest) for path, digest in model.hashes.items()]


def source_of(origin: Origin) -> Source:
    """Without its Python, which only the user may name."""
    opening = {key: value for key, value in origin.opening.items() if key in _OPENING}
    model, data = (place and place.path for place in (origin.model, origin.data))
    named = {"example": origin.example, "model": model, "data": data, "outcome": origin.outcome}
    named |= {"preparation": origin.preparation if model else None}
    return Source.from_json(opening | named | {"companions": [f.path for f in origin.companions]})


def save_decision(
    path: str | os.PathLike[str], pairing: Pairing, record: Mapping[str, Any]
) -> None:
    write_work(path, customer_record(origin_of(pairing), record))


def save_packaged_decision(
    path: str | os.PathLike[str], work: Casework, package_path: str | os.PathLike[str] | None
) -> None:
    origin = package_origin(work.package, package_path)
    write_work(path, customer_record(origin, decision_record(work)))


def gathered(
    pairing: Pairing,
    state: CaseState,
    work: ExplainWork,
    decision: Mapping[str, Any] | None = None,
) -> SavedWork:
    """All but the reference and the fingerprint: quick after the first time, and asks no model."""
    origin, digest = identity_of(pairing)
    case = SavedCase(
        kind=pairing.kind,
        title=pairing.title,
        model_name=pairing.model.name,
        facts=(*pairing.model.facts, *pairing.notes),
        notices=pairing.notices,
        outcome=None if pairing.outcome is None else str(pairing.outcome),
        row=state.row,
        edits=state.edits,
        groups=state.groups,
        held=state.held,
        input=input_of(pairing, state),
        target=work.target,
        options=work.options,
        prediction=work.prediction,
        reference_sha256=digest,
        results=work.results,
        language=current_language().tag,
        decision=None if pairing is pairing.base else pairing.decision,
    )
    return SavedWork(origin=origin, case=case, decision=decision)


def with_reference(work: SavedWork, pairing: Pairing) -> SavedWork:
    """What `gathered` gave, with what `verify` needs and the model need not be asked for."""
    assert work.case is not None
    return replace(work, case=replace(work.case, reference=pairing.reference()))


def completed(work: SavedWork, pairing: Pairing) -> SavedWork:
    """What `gathered` gave, with all that `verify` needs."""
    case = with_reference(work, pairing).case
    assert case is not None
    with suppress(XaiError):  # a model that has stopped must not cost the work
        scores = fingerprint(pairing.explainer, case).tolist()
        case = replace(case, fingerprint=tuple(map(tuple, scores)))
    return replace(work, case=case)


def identity_of(pairing: Pairing) -> tuple[Origin, str | None]:
    """Its origin, and the checksum of its reference."""
    if pairing not in _identities:
        reference = pairing.reference()
        _identities[pairing] = origin_of(pairing), reference.sha256() if reference else None
    return _identities[pairing]


def input_of(pairing: Pairing, state: CaseState) -> dict[str, Any]:
    return {} if pairing.is_blank(state) else pairing.snapshot(state)


def state_of(case: SavedCase) -> CaseState:
    return CaseState(row=case.row, edits=case.edits, groups=case.groups, held=case.held)


def fingerprint(explainer: Explainer, case: SavedCase) -> Floats:
    probes = KINDS[case.kind].probes(case, explainer)
    return np.empty((0, 0)) if probes is None else explainer.model.scores(probes)
