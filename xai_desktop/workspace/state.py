"""What is open and what the user has done to it, as plain data. Light enough for start-up."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xai_desktop.engine.rules import Rule

_MOST_STEPS = 500


@dataclass(frozen=True, kw_only=True)
class Source:
    """Enough to open the same thing again. With data and no model, a stand-in is trained."""

    example: str | None = None
    model: str | None = None
    data: str | None = None
    outcome: str | None = None
    python: str | None = None

    @property
    def files(self) -> list[str]:
        return [path for path in (self.model, self.data) if path]

    @property
    def title(self) -> str:
        return self.example or " + ".join(Path(path).name for path in self.files)


@dataclass(frozen=True, kw_only=True)
class CaseState:
    """The instance being explained: a row of the data, and the changes made to it."""

    row: int = 0
    edits: Mapping[str, Any] = field(default_factory=dict)  # tables: {column: value or None}
    groups: tuple[tuple[str, ...], ...] = ()  # parts that SHAP treats as one
    held: "Rule | None" = None  # the rule being built by hand; None while the app searches

    def at_row(self, row: int) -> "CaseState":
        return CaseState(row=row, groups=self.groups)

    def with_edit(self, name: str, value: Any, original: Any) -> "CaseState":
        """Setting a value back to its `original` is no edit."""
        edits = {**self.edits, name: value}
        if value == original:
            del edits[name]
        return replace(self, edits=edits)


class History:
    """Undo and redo over states."""

    def __init__(self, state: CaseState) -> None:
        self.state = state
        self._past: list[CaseState] = []
        self._future: list[CaseState] = []
        self._gesture: Hashable = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push(self, state: CaseState, gesture: Hashable = None) -> None:
        """Consecutive changes with the same `gesture`, such as one drag, are one step."""
        if state == self.state:
            return
        continues = gesture is not None and gesture == self._gesture
        browsing = state.row != self.state.row and not self.state.edits and not self.state.held
        if not continues and not browsing:
            self._past = [*self._past[-_MOST_STEPS:], self.state]
        self.state, self._gesture, self._future = state, gesture, []

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[CaseState], sink: list[CaseState]) -> None:
        if source:
            sink.append(self.state)
            self.state, self._gesture = source.pop(), None
