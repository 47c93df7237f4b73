"""The .xai file. docs/file-formats.md describes the format; reading it runs and fetches nothing."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from xai_desktop import __version__
from xai_desktop.engine.results import Notice, Prediction, Result
from xai_desktop.engine.rules import Rule
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved.codecs import (
    AMOUNT,
    CELL,
    COUNT,
    JSON,
    NUMBER,
    SPAN,
    TEXT,
    VALUE,
    WHOLE,
    checked,
    lacking,
    many,
    named,
    one_of,
    optional,
    record,
    some,
)
from xai_desktop.files.saved.container import (
    BAD_CONTENT,
    as_json,
    damaged,
    read_members,
    write_members,
)
from xai_desktop.files.saved.decision import read_decision
from xai_desktop.files.saved.locations import Location
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.files.saved.results import NOTICES, PREDICTION, RULE, read_results, write_results


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Which model it is: an example, a file or, with neither, a stand-in trained on `data`."""

    example: str | None = None
    model: Location | None = None
    data: Location | None = None
    outcome: str | None = None
    python: str | None = None  # a reminder only; it is never run unasked
    opening: Mapping[str, Any] = field(default_factory=dict)  # how the files are read
    companions: tuple[Location, ...] = ()
    preparation: str = ""  # as TOML
    identity: str = ""  # one SHA-256 for the model's file, its companions and its preparation


@dataclass(frozen=True, kw_only=True)
class SavedCase:
    kind: str
    title: str
    model_name: str
    facts: tuple[tuple[str, ...], ...] = ()
    notices: tuple[Notice, ...] = ()
    outcome: str | None = None
    row: int = 0
    edits: Mapping[str, Any] = field(default_factory=dict)
    groups: tuple[tuple[str, ...], ...] = ()
    held: Rule | None = None
    input: Mapping[str, Any]
    target: Any = None
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    prediction: Prediction | None = None
    fingerprint: tuple[tuple[float, ...], ...] = ()  # the model's scores for some fixed inputs
    reference_sha256: str | None = None
    results: Mapping[str, Result] = field(default_factory=dict)
    reference: SavedReference | None = None


@dataclass(frozen=True, kw_only=True)
class SavedWork:
    origin: Origin
    case: SavedCase | None = None
    decision: Mapping[str, Any] | None = None
    saved_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    written_by: str = __version__


_PATH = checked(TEXT, lambda text: "\0" not in text, "a path")
_FILE = record(Location, path=_PATH, relative=optional(_PATH), sha256=optional(TEXT))
_LOCATION = optional(_FILE)
_ORIGIN = record(
    Origin,
    example=optional(TEXT),
    model=_LOCATION,
    data=_LOCATION,
    outcome=optional(TEXT),
    python=optional(TEXT),
    opening=some(
        kind=optional(TEXT),
        options=named(JSON),
        roles=named(TEXT),
        mapping=named(CELL),
        against=optional(TEXT),
    ),
    companions=many(_FILE),
    preparation=checked(TEXT, lambda text: not text or parse_preparation(text), "a preparation"),
    identity=TEXT,
)
_ORIGIN = lacking(_ORIGIN, companions=[], preparation="", identity="")
_TEXT_INPUT = some(
    **dict.fromkeys(("text", "unit", "repeats"), TEXT),
    **dict.fromkeys(("removed", "phrases", "opened"), many(SPAN)),
    placeholder=optional(TEXT),
)
_IMAGE_INPUT = some(
    **dict.fromkeys(("picture", "labels", "fill", "fill_picture", "method"), TEXT),
    detail=optional(AMOUNT),
    reshapes=COUNT,
    **dict.fromkeys(("hidden", "held"), optional(many(WHOLE))),
)
# By kind of input: the shape of `input`, and of `edits`.
_INPUTS = {
    "table": (record(dict, values=named(CELL)), named(CELL)),
    "text": (_TEXT_INPUT, _TEXT_INPUT),
    "image": (_IMAGE_INPUT, _IMAGE_INPUT),
}
_CASE = record(
    SavedCase,
    kind=one_of(*_INPUTS),
    title=TEXT,
    model_name=TEXT,
    facts=many(checked(many(TEXT), len, "a fact")),
    notices=NOTICES,
    outcome=optional(TEXT),
    row=COUNT,
    edits=named(JSON),
    groups=many(many(TEXT)),
    held=optional(RULE),
    input=named(JSON),
    target=VALUE,
    options=named(named(VALUE)),
    prediction=optional(PREDICTION),
    fingerprint=many(many(NUMBER)),
    reference_sha256=optional(TEXT),
)


def write_work(path: str | os.PathLike[str], work: SavedWork) -> None:
    origin, case = work.origin, work.case
    model, data = (place and place.seen_from(path) for place in (origin.model, origin.data))
    companions = tuple(place.seen_from(path) for place in origin.companions)
    about = _ORIGIN.write(replace(origin, model=model, data=data, companions=companions))
    parts = {"origin.json": about | {"saved_at": work.saved_at.isoformat(timespec="seconds")}}
    if case:
        parts |= {"case.json": _CASE.write(case), "results.json": write_results(case.results)}
    if work.decision is not None:
        parts["decision.json"] = work.decision
    members = {name: as_json(part) for name, part in parts.items()}
    members |= case.reference.members if case and case.reference else {}
    # A release that knows nothing of these would explain the bare model, so it must refuse them.
    write_members(path, members, 2 if companions or origin.preparation else 1)


def read_work(path: str | os.PathLike[str]) -> SavedWork:
    members, written_by = read_members(path)
    try:
        about, decision = json.loads(members["origin.json"]), members.get("decision.json")
        return SavedWork(
            origin=_ORIGIN.read(about),
            case=_case(members) if "case.json" in members or decision is None else None,
            decision=None if decision is None else read_decision(json.loads(decision)),
            saved_at=datetime.fromisoformat(about["saved_at"]),
            written_by=written_by,
        )
    except BAD_CONTENT as error:
        raise damaged(path, f"something in it is missing or wrong ({error})") from error


def _case(members: Mapping[str, bytes]) -> SavedCase:
    case = _CASE.read(json.loads(members["case.json"]))
    for shape, stored in zip(_INPUTS[case.kind], (case.input, case.edits), strict=True):
        shape.read(stored)
    results = read_results(json.loads(members["results.json"]))
    return replace(case, results=results, reference=SavedReference.among(members))
