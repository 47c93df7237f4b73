"""Every value that the model was given, for the customer to check."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from xai_desktop.lending.decision import Fact
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import column, row


def facts_card(facts: Sequence[Fact], across: int, size: float) -> QWidget:
    lists = row(spacing=48)
    down = math.ceil(len(facts) / across)
    for start in range(0, len(facts), down):
        lists.addLayout(column(_grid(facts[start : start + down], down <= 10, size), None), 1)
    text = tr("If anything is wrong or missing, tell us. We will correct it and look again.")
    if any(fact.value is None for fact in facts):
        gaps = tr("Where a value was not provided, one was filled in or left out.")
        text = joined(gaps, text).text
    foot = words(text, size, "small", "faint")
    return panel(words(tr("The information we used"), size, "title"), lists, None, foot)


def _grid(facts: Sequence[Fact], roomy: bool, size: float) -> QLayout:
    grid, size = QGridLayout(), size * (1.05 if roomy else 0.88)
    grid.setHorizontalSpacing(2 * GRID)
    grid.setVerticalSpacing(12 if roomy else 3)
    short = all(len(fact.shown) <= 12 for fact in facts)
    for at, fact in enumerate(facts):
        value = words(fact.shown, size, "strong", "warn" if fact.value is None else "text")
        value.setWordWrap(not short)
        value.setMinimumWidth(0 if short else 40)
        value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        grid.addWidget(words(fact.label, size, tone="muted"), at, 0)
        grid.addWidget(value, at, 1)
    grid.setColumnStretch(0, 3 if short else 1)
    grid.setColumnStretch(1, 1)
    return grid
