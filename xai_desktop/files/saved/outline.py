"""The report's outline, as it is stored."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Required, TypedDict

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.constraints import Cell, Count, Holds, Json
from xai_desktop.engine.rules import Rule
from xai_desktop.engine.selection import Grouping

_NEEDED = {
    "heading": {"text"},
    "note": {"text"},
    "exhibit": {"exhibit", "pairing"},
    "overview": {"chart", "pairing"},
    "case": {"row", "pairing"},
}


class SavedEntry(TypedDict, total=False):
    kind: Required[Literal["heading", "note", "exhibit", "overview", "case"]]
    text: str
    pairing: str  # its token
    exhibit: str
    choices: Choices
    chart: str
    explained: str | None
    size: Count | None
    grouping: Grouping | None
    column: str | None
    partner: str | None
    finding: str | None
    groups: tuple[tuple[str, ...], ...]
    row: Count
    edits: dict[str, Json]
    held: Rule | None
    options: dict[str, dict[str, Any]]
    target: Cell
    requested: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SavedOutline:
    title: str = ""
    entries: tuple[
        Annotated[SavedEntry, Holds(lambda entry: _NEEDED[entry["kind"]] <= entry.keys())], ...
    ] = ()
