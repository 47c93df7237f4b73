"""An exhibit answers part of an analyst's question. Its card, pin and report section follow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from xai_desktop.engine.choices import Choices
from xai_desktop.engine.validation.cohort import Cohort
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message
from xai_desktop.workspace.exhibits.display import Display
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.report import Request

Against = Literal["model", "data"]


class NothingChosen(XaiError):
    """The exhibit waits for a choice, or has nothing to say. That is shown calmly."""


class Inquiry(NamedTuple):
    """What an exhibit works on."""

    choices: Choices
    cohort: Cohort
    # The same rows under the other model, or the other rows under the same model. Its `event` is
    # the same class, though perhaps at another position.
    other: Cohort | None = None
    groups: tuple[tuple[str, ...], ...] = ()  # columns that count as one


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    name: str  # stored in projects, so kept for good
    title: Message  # plain words
    method: Message | str = ""  # the field's name for it: "ROC"
    term: str  # the glossary's entry
    topic: str  # the name of its page; see `topics.py`
    order: int  # of its card on that page
    # Yields None or the share that is done between short steps, and a `Display` for each answer.
    steps: Callable[[Inquiry], Iterator[Display | float | None]]
    # The fields of `Choices` that it reads, beyond the filter and the other model or data. Only a
    # change of these runs it again, and its page offers just these.
    uses: tuple[str, ...] = ("weights",)
    against: Against | None = None
    applies: Callable[[Pairing], bool] = lambda _: True  # if not, it has no card; must be quick
    keys: tuple[str, ...] = ()  # those of its `json` that a command promises
    asks_model: bool = False  # whether it needs more than the scores of the rows
    wide: bool = False  # whether its card takes a whole line
    unabridged: bool = False  # whether all lines of its table are shown at once

    @property
    def reads(self) -> tuple[str, ...]:
        """All the fields of `Choices` that it may read."""
        others = {"model": ("other_model",), "data": ("other_data", "split")}
        return "rows", *self.uses, *others.get(self.against or "", ())

    def request(self, token: str, choices: Choices) -> Request:
        """With only the choices that it reads, so that others make it no other pin."""
        names = (name for name in self.reads if name != "split" or not choices.other_data)
        return Request(self.name, token, Choices(**{n: getattr(choices, n) for n in names}))


def for_classes(pairing: Pairing) -> bool:
    return pairing.model.classes is not None


def for_numbers(pairing: Pairing) -> bool:
    return pairing.model.classes is None


def for_tables(pairing: Pairing) -> bool:
    return pairing.by_columns
