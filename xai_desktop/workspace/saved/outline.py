"""From the report's outline to what a file holds of it, and back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, cast

from xai_desktop.files.saved import SavedCase, SavedProject
from xai_desktop.files.saved.outline import SavedEntry, SavedOutline
from xai_desktop.workspace.report import (
    CasePin,
    Outline,
    OutlineEntry,
    OverviewPin,
    Remark,
    Request,
)
from xai_desktop.workspace.saved.saving import state_of
from xai_desktop.workspace.state import CaseState


def saved_outline(outline: Outline) -> SavedOutline:
    entries = (cast(SavedEntry, _saved(entry)) for entry in outline.entries)
    return SavedOutline(title=outline.title, entries=tuple(entries))


def outline_of(project: SavedProject, case: SavedCase) -> Outline:
    """Without one of its own, it is the pinned cases, with the settings of the work's `case`."""
    if stored := project.outline:
        return Outline(title=stored.title, entries=tuple(map(_entry, stored.entries)))
    options = {name: each for name, each in case.options.items() if each}
    return Outline().holding(
        CasePin(each.token, state_of(pin), options, case.target)
        for each in project.pairings
        for pin in each.pins
    )


def _saved(entry: OutlineEntry) -> dict[str, Any]:
    if isinstance(entry, Remark):
        return {"kind": "heading" if entry.is_heading else "note", "text": entry.text}
    if isinstance(entry, CasePin):
        own = {name: value for name, value in vars(entry).items() if name != "case"}
        return {"kind": "case", **own, **vars(entry.case)}
    return {"kind": "exhibit" if isinstance(entry, Request) else "overview", **vars(entry)}


def _entry(saved: Mapping[str, Any]) -> OutlineEntry:
    def made(cls: type, **more: Any) -> Any:
        return cls(**{f.name: saved[f.name] for f in fields(cls) if f.name in saved}, **more)

    if saved["kind"] == "case":
        return made(CasePin, case=made(CaseState))
    if saved["kind"] in ("exhibit", "overview"):
        return made(Request if saved["kind"] == "exhibit" else OverviewPin)
    return Remark(saved["text"], saved["kind"] == "heading")
