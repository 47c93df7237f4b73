"""The buttons of a card or a page that waits for a choice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xai_desktop.ui.widgets import button, row
from xai_desktop.ui.widgets.frames import Replaceable


class NextStep(NamedTuple):
    label: str
    take: Callable[[], object]


class NextSteps(Replaceable):
    def __init__(self) -> None:
        super().__init__()
        self.labels: list[str] = []
        self.hide()

    def offer(self, steps: Sequence[NextStep]) -> None:
        if (labels := [step.label for step in steps]) != self.labels:
            self.labels = labels
            self.hold(row(None, *(button(*step) for step in steps), None))
            self.setVisible(bool(steps))
