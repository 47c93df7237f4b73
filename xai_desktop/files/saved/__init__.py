"""The .xai file. docs/formats/xai.md describes the format; reading it runs and fetches nothing."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, TypedDict

from xai_desktop import __version__
from xai_desktop.engine.choices import Choices
from xai_desktop.engine.constraints import Amount, Cell, Count, Holds, Json, Span, Stored
from xai_desktop.engine.decision import DecisionSettings
from xai_desktop.engine.gradients.result import GradientResult
from xai_desktop.engine.results import LimeResult, Notice, Prediction, Result, ShapResult
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.selection import Grouping, RowFilter
from xai_desktop.files.preparations import parse_preparation
from xai_desktop.files.saved.container import (
    BAD_CONTENT,
    as_json,
    damaged,
    read_members,
    write_members,
)
from xai_desktop.files.saved.decision import Checksum, needs_version_5, read_decision
from xai_desktop.files.saved.locations import Location
from xai_desktop.files.saved.outline import SavedOutline
from xai_desktop.files.saved.reference import SavedReference
from xai_desktop.files.saved.results import read_results, write_results
from xai_desktop.files.saved.schema import place_of, read, write
from xai_desktop.messages import Phrase


class _Opening(TypedDict, total=False):
    kind: str | None
    options: dict[str, Json]
    roles: dict[str, str]
    mapping: dict[str, Cell]
    against: str | None


class _TableInput(TypedDict):
    values: dict[str, Cell]


class _TextInput(TypedDict, total=False):
    text: str
    unit: str
    repeats: str
    removed: list[Span]
    phrases: list[Span]
    opened: list[Span]
    placeholder: str | None
    punctuation: str


class _ImageInput(TypedDict, total=False):
    picture: str
    labels: str
    fill: str
    fill_picture: str
    method: str
    detail: Amount | None
    reshapes: Count
    hidden: list[int] | None
    held: list[int] | None


# By kind of input: the shape of `input`, and of `edits`.
_INPUTS = {
    "table": (_TableInput, dict[str, Cell]),
    "text": (_TextInput, _TextInput),
    "image": (_ImageInput, _ImageInput),
}
_PreparationText = Annotated[str, Holds(lambda text: not text or parse_preparation(text))]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Which model it is: an example, a file or, with neither, a stand-in trained on `data`."""

    example: str | None = None
    model: Location | None = None
    data: Location | None = None
    outcome: str | None = None
    python: str | None = None  # a reminder only; it is never run unasked
    opening: Mapping[str, Json] = field(default_factory=dict)  # how the files are read
    companions: Annotated[tuple[Location, ...], Stored.OPTIONAL] = ()
    # The SHA-256, by name, of the files that a network's own was read with.
    beside: Annotated[Mapping[str, str], Stored.OPTIONAL] = field(default_factory=dict)
    preparation: Annotated[_PreparationText, Stored.OPTIONAL] = ""  # as TOML
    # One SHA-256 for the model's file, its companions and its preparation.
    identity: Annotated[str, Stored.OPTIONAL] = ""
    # Of a customer's record: the whole preparation's SHA-256, if `preparation` is only their part;
    whole_preparation: Annotated[Checksum | None, Stored.OPTIONAL] = None
    # and the file that the comparison group may be drawn from again.
    drawn_from: Annotated[Location | None, Stored.OPTIONAL] = None


@dataclass(frozen=True, kw_only=True)
class SavedCase:
    kind: Annotated[str, Holds(lambda kind: kind in _INPUTS)]
    title: str
    model_name: str
    facts: tuple[Annotated[tuple[str, ...], Holds(len)], ...] = ()
    notices: tuple[Notice, ...] = ()
    outcome: str | None = None
    row: Count = 0
    edits: Mapping[str, Json] = field(default_factory=dict)
    groups: tuple[tuple[str, ...], ...] = ()
    held: Rule | None = None
    input: Mapping[str, Json]
    target: Any = None
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    prediction: Prediction | None = None
    fingerprint: tuple[tuple[float, ...], ...] = ()  # the model's scores for some fixed inputs
    reference_sha256: str | None = None
    decision: Annotated[DecisionSettings | None, Stored.OPTIONAL] = None
    language: Annotated[str, Stored.OPTIONAL] = "en"  # of its results' labels
    # These have members of their own.
    results: Annotated[Mapping[str, Result], Stored.NEVER] = field(default_factory=dict)
    reference: Annotated[SavedReference | None, Stored.NEVER] = None


@dataclass(frozen=True, kw_only=True)
class SavedPairing:
    origin: Origin
    case: SavedCase  # without results
    row_filter: RowFilter = field(default_factory=RowFilter)
    grouping: Grouping | None = None
    pins: tuple[SavedCase, ...] = ()  # of a project that has no outline
    choices: Annotated[Choices, Stored.OPTIONAL] = field(default_factory=Choices)
    token: Annotated[str, Stored.OPTIONAL] = ""


@dataclass(frozen=True, kw_only=True)
class SavedProject:
    pairings: tuple[SavedPairing, ...]
    selected: Count = 0  # the one that the work's own origin and case are of
    decision: DecisionSettings = field(default_factory=DecisionSettings)
    outline: Annotated[SavedOutline | None, Stored.OPTIONAL] = None


@dataclass(frozen=True, kw_only=True)
class SavedWork:
    origin: Origin
    case: SavedCase | None = None
    project: SavedProject | None = None
    decision: Mapping[str, Any] | None = None
    saved_at: datetime = field(default_factory=lambda: datetime.now().astimezone())
    written_by: str = __version__


def write_work(path: str | os.PathLike[str], work: SavedWork) -> None:
    origin, case = work.origin, work.case
    about = write(Origin, _seen_from(origin, path))
    parts = {"origin.json": about | {"saved_at": work.saved_at.isoformat(timespec="seconds")}}
    if case:
        parts |= {"case.json": write(SavedCase, case), "results.json": write_results(case.results)}
    if work.decision is not None:
        parts["decision.json"] = work.decision
    if project := work.project:
        pairings = (
            replace(each, origin=_seen_from(each.origin, path)) for each in project.pairings
        )
        parts["project.json"] = write(SavedProject, replace(project, pairings=tuple(pairings)))
    members = {name: as_json(part) for name, part in parts.items()}
    members |= case.reference.members if case and case.reference else {}
    write_members(path, members, _oldest_version(work))


def _oldest_version(work: SavedWork) -> int:
    """An older release must refuse what it would lose or misread."""
    if _needs_version_6(work):
        return 6
    if work.decision and needs_version_5(work.decision):
        return 5
    case, columns = work.case, (work.decision or {}).get("background", {}).get("columns", ())
    has_dates = any(each["kind"] == "date" for each in columns)
    has_dates |= bool(case and case.reference and case.reference.has_dates)
    if _needs_version_4(work):
        return 4
    if work.project or has_dates or (case and case.decision):
        return 3
    return 2 if work.origin.companions or work.origin.preparation else 1


def _needs_version_6(work: SavedWork) -> bool:
    """An older release would drop the gradients, and take LIME's log-odds for a wrong result."""
    outline = work.project.outline if work.project else None
    pins = outline.entries if outline else ()
    return any("integrated_gradients" in each.get("requested", ()) for each in pins) or any(
        isinstance(each, GradientResult)
        or (isinstance(each, LimeResult) and each.units == "log-odds")
        for each in (work.case.results.values() if work.case else ())
    )


def _needs_version_4(work: SavedWork) -> bool:
    project, case = work.project, work.case
    if project and (project.outline or any(each.choices != Choices() for each in project.pairings)):
        return True
    if case is None:
        return False
    decisions, shap = (case.decision, project and project.decision), case.results.get("shap")
    return (
        any(each.comparison for each in decisions if each)
        or "counterfactual" in case.results
        or bool(case.options.get("counterfactual"))
        or "versus" in case.options.get("shap", {})
        or (isinstance(shap, ShapResult) and (shap.versus, shap.comparison) != (None, None))
    )


def _seen_from(origin: Origin, path: str | os.PathLike[str]) -> Origin:
    places = (origin.model, origin.data, origin.drawn_from)
    model, data, drawn_from = (place and place.seen_from(path) for place in places)
    companions = tuple(place.seen_from(path) for place in origin.companions)
    return replace(origin, model=model, data=data, drawn_from=drawn_from, companions=companions)


def read_work(path: str | os.PathLike[str]) -> SavedWork:
    members, written_by = read_members(path)
    try:
        about, decision = json.loads(members["origin.json"]), members.get("decision.json")
        origin = read(Origin, about)
        read(_Opening, origin.opening)
        return SavedWork(
            origin=origin,
            case=_case(members) if "case.json" in members or decision is None else None,
            project=_project(members) if "project.json" in members else None,
            decision=None if decision is None else read_decision(json.loads(decision)),
            saved_at=datetime.fromisoformat(about["saved_at"]),
            written_by=written_by,
        )
    except BAD_CONTENT as error:
        why = Phrase("something in it is missing or wrong ({where})", where=place_of(error))
        raise damaged(path, why) from error


def _case(members: Mapping[str, bytes]) -> SavedCase:
    results = read_results(json.loads(members["results.json"]))
    case = read(SavedCase, json.loads(members["case.json"]))
    _check_input(case)
    return replace(case, results=results, reference=SavedReference.among(members))


def _project(members: Mapping[str, bytes]) -> SavedProject:
    project = read(SavedProject, json.loads(members["project.json"]))
    if project.selected >= len(project.pairings) or "case.json" not in members:
        raise ValueError("selected")
    for pairing in project.pairings:
        check_shapes(pairing.origin, pairing.case, *pairing.pins)
    kinds = {each.token: each.case.kind for each in project.pairings if each.token}
    if len(kinds) < sum(bool(each.token) for each in project.pairings):
        raise ValueError("token")
    for entry in project.outline.entries if project.outline else ():
        if "edits" in entry and entry.get("pairing") in kinds:
            read(_INPUTS[kinds[entry["pairing"]]][1], entry["edits"])
    return project


def check_shapes(origin: Origin, *cases: SavedCase) -> None:
    """Of the fields that are declared as any JSON."""
    read(_Opening, origin.opening)
    for case in cases:
        _check_input(case)


def _check_input(case: SavedCase) -> None:
    for shape, stored in zip(_INPUTS[case.kind], (case.input, case.edits), strict=True):
        read(shape, stored)
