"""Whether the model and the data of saved work are still there, and still the same."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from xai_desktop.engine.agreement import Difference, agree
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.results import Prediction
from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.files.saved import Origin, SavedCase
from xai_desktop.files.saved.locations import Location
from xai_desktop.messages import Message
from xai_desktop.wording import cell, cell_key, number
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.saving import fingerprint, identity_of, input_of, state_of


def found_again(origin: Origin, saved: str | os.PathLike[str]) -> Origin:
    """The files as they are now; None for one that is gone, and no hash for such a companion."""
    model, data = (place and place.find(saved) for place in (origin.model, origin.data))
    companions = (place.find(saved) or replace(place, sha256=None) for place in origin.companions)
    return with_model(origin, replace(origin, data=data, companions=tuple(companions)), model)


def with_model(then: Origin, now: Origin, model: Location | None) -> Origin:
    """The model is there now. A companion that is gone or has changed may lie beside it."""

    def best(old: Location, new: Location) -> Location:
        beside = None if model is None or new.sha256 == old.sha256 else old.beside(model)
        return beside if beside and (beside.sha256 == old.sha256 or not new.sha256) else new

    return replace(now, model=model, companions=tuple(map(best, then.companions, now.companions)))


def companion_changes(then: Origin, now: Origin) -> list[Message]:
    """By content, so that their names and their order do not matter."""
    old, new = ({place.sha256: place.name for place in each.companions} for each in (then, now))
    return [_not_as_it_came(old[key]) for key in old if key not in new] or [
        Message("companion", "“{name}” was not used with the model.", name=new[key])
        for key in new
        if key not in old
    ]


def changes_beside(then: Origin, now: Mapping[str, str]) -> list[Message]:
    """In a network's tokenizer, settings, labels or outside weights."""
    return [_not_as_it_came(name) for name, old in then.beside.items() if old not in now.values()]


def _not_as_it_came(name: str) -> Message:
    return Message(
        "companion", "“{name}”, which came with the model, is gone or has changed.", name=name
    )


def file_changes(then: Location | None, now: Location | None) -> list[Message]:
    if not (then and now and then.sha256) or then.sha256 == now.sha256:
        return []
    hashes = {"now": str(now.sha256)[:12], "then": then.sha256[:12]}
    return [
        Message(
            "file",
            "“{name}” is not the file that was used: its SHA-256 begins {now}, and began {then}.",
            name=now.name,
            **hashes,
        )
    ]


def has_row_of(pairing: Pairing, case: SavedCase) -> bool:
    return pairing.kind == case.kind and case.row < max(len(pairing.table), 1)


def changes(case: SavedCase, pairing: Pairing) -> list[Difference]:
    """Why a saved case is not a case of what is open now, if so."""
    if found := [Difference("data", each) for each in data_changes(case, pairing)]:
        return found
    found += fingerprint_changes(case, pairing.explainer)
    if case.prediction and not found:
        as_saved = pairing.deciding(case.decision or DecisionSettings())
        found += prediction_changes(case, as_saved.case(state_of(case)).predict())
    return found


def data_changes(case: SavedCase, pairing: Pairing) -> Iterator[Message]:
    if not has_row_of(pairing, case):
        yield Message("row", "The data no longer has the saved row, number {row}.", row=case.row)
        return
    try:
        now = input_of(pairing, state_of(case))
    except XaiError as error:
        yield error.message
        return
    yield from pairing.input_changes(case, now)
    if identity_of(pairing)[1] != case.reference_sha256:
        yield Message("reference", "The rows that the case is compared with have changed.")


def fingerprint_changes(case: SavedCase, explainer: Explainer) -> Iterator[Difference]:
    if case.fingerprint and not agree(case.fingerprint, fingerprint(explainer, case)):
        yield Difference(
            "model",
            Message(
                "fingerprint",
                "The model no longer gives the saved answers for {count} test inputs.",
                count=len(case.fingerprint),
            ),
        )


def prediction_changes(case: SavedCase, now: Prediction) -> Iterator[Difference]:
    if (then := case.prediction) and not (
        cell_key(then.label) == cell_key(now.label) and agree(then.scores, now.scores)
    ):
        old, new = (
            f"{cell(each.label)} ({number(each.score, 6)})"
            if each.classes
            else number(each.score, 7)
            for each in (then, now)
        )
        yield Difference(
            "result",
            Message(
                "prediction",
                "The prediction is now {now}; the file says {then}.",
                now=new,
                then=old,
            ),
        )
