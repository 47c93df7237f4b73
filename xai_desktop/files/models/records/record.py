"""What a pickle's names and objects become when nothing that it names is called."""

from dataclasses import dataclass, field
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase


class OutsideMatrix(XaiError):
    """The file may be sound, but only its own code can say what it means.

    The reason completes a sentence that starts with the file's name.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        self.reason = Phrase(template, **values)
        super().__init__("The file {reason}.", reason=self.reason)


@dataclass(frozen=True)
class Name:
    """A class or function that the file names."""

    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"[:100]


@dataclass(eq=False, repr=False)
class Record:
    """An object, or a call, as the file describes it. Records may refer to each other in rings."""

    module: str
    name: str
    args: tuple[Any, ...] = ()
    kwargs: dict[Any, Any] = field(default_factory=dict)
    state: Any = None  # for most classes, a dictionary of the attributes
    items: list[Any] = field(default_factory=list)  # of a subclass of list
    entries: dict[Any, Any] = field(default_factory=dict)  # of a subclass of dict

    @property
    def library(self) -> str:
        return self.module.partition(".")[0]

    def __repr__(self) -> str:
        return f"{self.module}.{self.name}"[:100]


def uses(thing: object) -> OutsideMatrix:
    return OutsideMatrix("uses “{thing}”", thing=thing)


def too_large() -> OutsideMatrix:
    return OutsideMatrix("is too large to be read as data")
