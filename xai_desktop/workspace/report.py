"""What the analyst has pinned and written for the report. Light enough for start-up.

A pin holds what it takes to work it out again, and never its numbers. The event, the classes'
names and the cutoff are the document's.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.selection import Grouping
from xai_desktop.workspace.state import CaseState


@dataclass(frozen=True)
class Request:
    """An exhibit of Validate or Compare."""

    exhibit: str
    pairing: str  # its token
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class OverviewPin:
    """A chart of the Overview, or its findings. What it does not depend on is left at None."""

    chart: str
    pairing: str
    groups: tuple[tuple[str, ...], ...] = ()  # columns that count as one
    explained: str | None = None  # a class other than the event, spelled as `wording.cell_key` does
    size: int | None = None  # of the samples, as a position in `SIZES`
    grouping: Grouping | None = None
    column: str | None = None  # the one that is plotted
    partner: str | None = None  # and the one that colours it
    finding: str | None = None  # the code of a single one, which is about `column` if about any


@dataclass(frozen=True)
class CasePin:
    """A case of Explain, with its charts."""

    pairing: str
    case: CaseState
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by method
    target: Any = None
    requested: tuple[str, ...] = ()  # the methods that run only when they are asked for


@dataclass(frozen=True)
class Remark:
    """The analyst's own words: a note or a heading."""

    text: str = ""
    is_heading: bool = False
    key: str = field(default_factory=lambda: token_hex(4), compare=False)  # outlasts its edits


Pinned = Request | OverviewPin | CasePin
OutlineEntry = Pinned | Remark


def tokens_of(pin: Pinned) -> list[str]:
    """Of its own pairing, and then of the one that it is compared with."""
    others = (pin.choices.other_model, pin.choices.other_data) if isinstance(pin, Request) else ()
    return [pin.pairing, *filter(None, others)]


@dataclass(frozen=True, kw_only=True)
class Outline:
    title: str = ""
    entries: tuple[OutlineEntry, ...] = ()

    @property
    def pinned(self) -> list[Pinned]:
        return [each for each in self.entries if not isinstance(each, Remark)]

    def has(self, pin: Pinned) -> bool:
        return pin in self.entries

    def cases_of(self, token: str) -> list[CasePin]:
        return [each for each in self.pinned if isinstance(each, CasePin) and each.pairing == token]

    def holding(self, entries: Iterable[OutlineEntry]) -> "Outline":
        return replace(self, entries=tuple(entries))

    def toggled(self, pin: Pinned) -> "Outline":
        others = [each for each in self.entries if each != pin]
        return self.holding(others if self.has(pin) else [*others, pin])

    def spliced(self, start: int, end: int, *entries: OutlineEntry) -> "Outline":
        """With these in place of those from `start` up to `end`."""
        return self.holding((*self.entries[:start], *entries, *self.entries[end:]))

    def moved(self, at: int, to: int) -> "Outline":
        return self.spliced(at, at + 1).spliced(to, to, self.entries[at])
