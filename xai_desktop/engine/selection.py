"""Which rows the user looks at. Light enough for start-up."""

from dataclasses import dataclass
from typing import Literal

from xai_desktop.engine.constraints import Cell, Count

Subset = Literal["all", "mistakes", "borderline"]


@dataclass(frozen=True, kw_only=True)
class RowFilter:
    text: str = ""
    subset: Subset = "all"
    sort: Count | None = None  # a column of the listing; None keeps the subset's own order
    descending: bool = False


@dataclass(frozen=True)
class Grouping:
    """The rows that pass `text` and lie in `lassoed`, split by `column`, beside the rest."""

    column: Cell
    split: bool = True
    text: str = ""
    lassoed: tuple[Count, ...] | None = None
