"""One of the analyst's questions: the cards that answer it, two to a line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from xai_desktop.ui.exhibits.card import ExhibitCard
from xai_desktop.ui.widgets import column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.workspace.exhibits.exhibit import Exhibit


class TopicPage(QScrollArea):
    def __init__(self, exhibits: list[Exhibit]) -> None:
        super().__init__(widgetResizable=True)
        self.cards = [ExhibitCard(exhibit) for exhibit in exhibits]
        lines: list[list[ExhibitCard]] = []
        for card in self.cards:
            halves = (line for line in lines if len(line) == 1 and not line[0].exhibit.wide)
            if not card.exhibit.wide and (half := next(halves, None)):
                half.append(card)
            else:
                lines.append([card])
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        rows = (row(*((card, 1) for card in line)) for line in lines)
        self.setWidget(holder(column(*rows, None)))

    @property
    def uses(self) -> set[str]:
        """The choices that its cards read, and what they are set against."""
        exhibits = [card.exhibit for card in self.cards]
        return {name for each in exhibits for name in (*each.uses, each.against) if name}
