"""What some work is doing, for the line at the window's foot."""

from dataclasses import dataclass

# Priorities on a model's lane: what the user sees first goes first.
PREDICTION, FIRST_CHART, STUDY, BACKGROUND = range(4)


@dataclass(frozen=True)
class Status:
    text: str = ""
    busy: bool = False
    progress: float | None = None  # None: of unknown length
    can_start: bool = False
    can_stop: bool = True  # while it is busy
