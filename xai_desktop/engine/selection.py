"""Which rows the user looks at. Light enough for start-up."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from xai_desktop.engine.constraints import Cell, Count, Stored

Subset = Literal["all", "mistakes", "borderline"]


@dataclass(frozen=True, eq=False)
class PickedRows:
    """The rows behind a finding."""

    title: str
    rows: Any  # an array of their positions, the most telling first


@dataclass(frozen=True, kw_only=True)
class RowFilter:
    text: str = ""
    subset: Subset = "all"
    sort: Count | None = None  # a column of the listing; None keeps the subset's own order
    descending: bool = False
    picked: Annotated[PickedRows | None, Stored.NEVER] = None  # the rest applies among these


@dataclass(frozen=True)
class Grouping:
    """The rows that pass `text` and lie in `lassoed`, split by `column`, beside the rest."""

    column: Cell
    split: bool = True
    text: str = ""
    lassoed: tuple[Count, ...] | None = None
