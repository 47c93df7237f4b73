"""Built-in models and data. Listing them is instant; the libraries load when one is opened."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from xai_desktop.errors import XaiError

if TYPE_CHECKING:
    import pandas as pd

    from xai_desktop.engine.arrays import Pixels
    from xai_desktop.engine.model import Kind

Notes = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class CatalogEntry:
    """A card on the welcome page."""

    name: str
    title: str
    blurb: str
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
    notes: Notes  # for the model pane: ("Held-out AUC", "0.73 …")
    text_column: str | None = None  # text: the column of `rows` to explain
    picture: Callable[[int], Pixels] | None = None  # images: the picture of the row at a position


CATALOG = (
    CatalogEntry("loans", "Loan applicants", "Who is likely to default, and why?", "table"),
    CatalogEntry(
        "iris", "Iris flowers", "Three species, told apart by four measurements.", "table"
    ),
    CatalogEntry(
        "diabetes", "Diabetes progression", "A number predicted from a check-up.", "table"
    ),
    CatalogEntry("reviews", "Short reviews", "Which words make a review positive?", "text"),
    CatalogEntry("sticker", "Grass or gravel", "Catch a picture model that cheats.", "image"),
)


def load_example(name: str, **choices: Any) -> Example:
    """Trains the named example on the spot, the same each time. `sticker` takes `control=True`."""
    entry = next((entry for entry in CATALOG if entry.name == name), None)
    if entry is None:
        names = ", ".join(entry.name for entry in CATALOG)
        raise XaiError(f"There is no example “{name}”. Choose one of: {names}.")
    parts = import_module(f"{__name__}.{name}").build(**choices)
    return Example(name=name, title=entry.title, kind=entry.kind, **parts)
