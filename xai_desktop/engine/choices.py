"""What the analyst has chosen in Validate and Compare. Light enough for start-up."""

from dataclasses import dataclass
from typing import Annotated, Literal

from xai_desktop.engine.constraints import Count, Within

Trend = Literal["rising", "falling"]  # of the event's score, as a column's value rises
Cost = Annotated[float, Within(0, 1e15)]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Columns are given by name, other pairings by their token, and "" is no choice."""

    rows: str = ""  # a filter, as in Explain's list of rows
    weights: str = ""  # the column of sampling weights
    seed: Count = 0

    by: str = ""  # the column whose groups should be treated alike
    column: str = ""  # the input whose effect is drawn
    trends: tuple[tuple[str, Trend], ...] = ()  # that the model should keep to, by input
    miss_cost: Cost = 5.0  # of an event that is not flagged
    alarm_cost: Cost = 1.0  # of a flagged row that is no event
    noise: Annotated[float, Within(0, 10)] = 0.1  # as a share of each column's spread
    # A scorecard's scale: `points` at `odds` to 1 against the event, and `doubling` more for
    # each doubling of those odds.
    points: Annotated[float, Within(-1e9, 1e9)] = 600.0
    odds: Annotated[float, Within(1e-9, 1e9)] = 50.0
    doubling: Annotated[float, Within(1e-9, 1e9)] = 20.0

    other_model: str = ""
    # The second data set is another pairing's or, with `split`, this one's rows that pass it.
    other_data: str = ""
    split: str = ""  # a filter
    row: Count = 0
    other_row: Count = 1
