"""What the analyst has pinned for the report. Light enough for start-up."""

from dataclasses import dataclass, field

from xai_desktop.engine.choices import Choices


@dataclass(frozen=True)
class Request:
    """An exhibit, with all that it takes to work it out again."""

    exhibit: str
    pairing: str  # its token
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True, kw_only=True)
class Outline:
    pinned: tuple[Request, ...] = ()

    def has(self, request: Request) -> bool:
        return request in self.pinned
