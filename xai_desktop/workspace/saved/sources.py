"""Whether the model and the data of saved work are still there, and still the same."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from xai_desktop.errors import XaiError
from xai_desktop.explainer import Explainer
from xai_desktop.files.saved import Origin, SavedCase
from xai_desktop.files.saved.locations import Location
from xai_desktop.wording import cell, number
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.saved.saving import fingerprint, identity_of, input_of, state_of

SLACK = 1e-4  # libraries add up in single precision
_MOST_NAMED = 5


class Difference(NamedTuple):
    area: Literal["model", "data", "policy", "result"]
    text: str


def agree(then: Any, now: Any, scale: float = 0.0) -> bool:
    same_shape = np.shape(then) == np.shape(now)
    return same_shape and np.allclose(then, now, SLACK, SLACK * scale + 1e-7, equal_nan=True)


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


def changed_companions(then: Origin, now: Origin) -> list[str]:
    """By content, so that their names and their order do not matter."""
    old, new = ({place.sha256: place for place in each.companions} for each in (then, now))
    lost = [
        f"“{old[key].name}”, which came with the model, is gone or has changed."
        for key in old
        if key not in new
    ]
    added = [f"“{new[key].name}” was not used with the model." for key in new if key not in old]
    return lost or added


def changed_file(then: Location | None, now: Location | None) -> str:
    if not (then and now and then.sha256) or then.sha256 == now.sha256:
        return ""
    hashes = f"its SHA-256 begins {str(now.sha256)[:12]}, and began {then.sha256[:12]}"
    return f"“{now.name}” is not the file that was used: {hashes}."


def changes(case: SavedCase, pairing: Pairing) -> list[Difference]:
    """Why a saved case is not a case of what is open now, if so."""
    if found := list(data_changes(case, pairing)):
        return found
    found += fingerprint_changes(case, pairing.explainer)
    if case.prediction and not found:
        found += prediction_changes(case, pairing.case(state_of(case)).predict())
    return found


def data_changes(case: SavedCase, pairing: Pairing) -> Iterator[Difference]:
    if pairing.kind != case.kind or case.row >= max(len(pairing.table), 1):
        yield Difference("data", f"The data no longer has the saved row, number {case.row}.")
        return
    try:
        then, now = case.input, input_of(pairing, state_of(case))
    except XaiError as error:
        yield Difference("data", str(error))
        return
    if case.kind == "table":
        old, new = then["values"], now["values"]
        for name in [name for name in {**old, **new} if old.get(name) != new.get(name)][
            :_MOST_NAMED
        ]:
            values = f"is now {cell(new.get(name))}, and was {cell(old.get(name))}"
            yield Difference("data", f"In row {case.row}, “{name}” {values}.")
    elif then != now and not (case.kind == "image" and then and now and _look_alike(then, now)):
        what = "text" if case.kind == "text" else "picture"
        yield Difference("data", f"The {what} in row {case.row} is not the one that was saved.")
    if identity_of(pairing)[1] != case.reference_sha256:
        yield Difference("data", "The rows that the case is compared with have changed.")


def fingerprint_changes(case: SavedCase, explainer: Explainer) -> Iterator[Difference]:
    if case.fingerprint and not agree(case.fingerprint, fingerprint(explainer, case)):
        inputs = f"{len(case.fingerprint)} test inputs"
        yield Difference("model", f"The model no longer gives the saved answers for {inputs}.")


def prediction_changes(case: SavedCase, now: Any) -> Iterator[Difference]:
    if (then := case.prediction) and not (
        cell(then.label) == cell(now.label) and agree(then.scores, now.scores)
    ):
        old, new = (
            f"{cell(each.label)} ({number(each.score, 6)})"
            if each.classes
            else number(each.score, 7)
            for each in (then, now)
        )
        yield Difference("result", f"The prediction is now {new}; the file says {old}.")


def _look_alike(*snapshots: Any) -> bool:
    """Another version of the library may pack the same pixels into other bytes."""
    then, now = map(Painting.from_snapshot, snapshots)
    same_regions = np.array_equal(then.regions.labels, now.regions.labels)
    return same_regions and np.array_equal(then.shown, now.shown)
