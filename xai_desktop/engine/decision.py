"""How a model's scores become decisions."""

from dataclasses import dataclass
from typing import Annotated

from xai_desktop.engine.constraints import Amount, Stored


@dataclass(frozen=True, kw_only=True)
class DecisionSettings:
    """They hold in every tab. Classes are spelled as `wording.cell` does."""

    event: str | None = None  # the class of interest
    cutoff: Amount | None = None  # the event is predicted from this score upward
    units: str = "probability"  # of the cutoff, which holds only for scores in them
    names: tuple[tuple[str, str], ...] = ()  # what to call each class
    # A filter of the rows that a case is compared with. Empty: all rows.
    comparison: Annotated[str, Stored.OPTIONAL] = ""
