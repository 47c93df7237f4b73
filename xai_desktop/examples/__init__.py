"""Built-in models and data. Listing them is instant; the libraries load when one is opened."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from xai_desktop.catalogue import localize_digits
from xai_desktop.errors import XaiError
from xai_desktop.messages import Message, Phrase

if TYPE_CHECKING:
    import pandas as pd

    from xai_desktop.engine.arrays import Pixels
    from xai_desktop.engine.model import Kind

Remark = tuple[Message, Message | str]  # a title, and what it says


@dataclass(frozen=True)
class HeldOutScore:
    """How well a model does on rows that it has not seen, with a 95 % interval."""

    measure: Literal["auc", "accuracy", "r2", "mean-error"]
    value: float
    low: float
    high: float
    title: Message

    def shown(self, value: float) -> str:
        from xai_desktop.wording import number, percent  # it loads pandas

        if self.measure == "accuracy":
            return percent(value)
        if self.measure == "mean-error":
            return number(value, 3)
        return localize_digits(f"{value:.{3 if self.measure == 'auc' else 2}f}".replace("-", "−"))

    @property
    def interval(self) -> Message:
        return Phrase(
            "95 % interval {low} to {high}", low=self.shown(self.low), high=self.shown(self.high)
        )


@dataclass(frozen=True)
class CatalogEntry:
    """A card on the welcome page."""

    name: str
    title: Phrase
    blurb: Phrase
    kind: Kind


@dataclass(frozen=True, eq=False, kw_only=True)
class Example:
    """A model with rows to explain."""

    name: str
    title: str
    kind: Kind
    model: Any  # a fitted estimator or an engine Model
    rows: pd.DataFrame  # to browse and to use as reference; holds the outcome too
    outcome: str
    scores: Sequence[HeldOutScore]  # the most telling first
    remarks: Sequence[Remark]
    text_column: str | None = None  # text: the column of `rows` to explain
    picture: Callable[[int], Pixels] | None = None  # images: the picture of the row at a position

    @property
    def notes(self) -> tuple[tuple[str, str], ...]:
        """Its scores and remarks in words: ("Held-out AUC", "0.731 (95 % interval …)")."""
        scores = [(one.title, f"{one.shown(one.value)} ({one.interval})") for one in self.scores]
        return tuple((str(title), str(text)) for title, text in (*scores, *self.remarks))


CATALOG = (
    CatalogEntry(
        "loans", Phrase("Loan applicants"), Phrase("Who is likely to default, and why?"), "table"
    ),
    CatalogEntry(
        "iris",
        Phrase("Iris flowers"),
        Phrase("Three species, told apart by four measurements."),
        "table",
    ),
    CatalogEntry(
        "diabetes",
        Phrase("Diabetes progression"),
        Phrase("A number predicted from a check-up."),
        "table",
    ),
    CatalogEntry(
        "reviews", Phrase("Short reviews"), Phrase("Which words make a review positive?"), "text"
    ),
    CatalogEntry(
        "sticker", Phrase("Grass or gravel"), Phrase("Catch a picture model that cheats."), "image"
    ),
)


def load_example(name: str, **choices: Any) -> Example:
    """Trains the named example on the spot, the same each time. `sticker` takes `control=True`."""
    entry = entry_of(name)
    parts = import_module(f"{__name__}.{name}").build(**choices)
    return Example(name=name, title=entry.title.text, kind=entry.kind, **parts)


def entry_of(name: str) -> CatalogEntry:
    entry = next((entry for entry in CATALOG if entry.name == name), None)
    if entry is None:
        names = ", ".join(entry.name for entry in CATALOG)
        raise XaiError(
            "There is no example “{name}”. Choose one of: {names}.", name=name, names=names
        )
    return entry
