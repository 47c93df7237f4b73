"""One of the analyst's questions: the cards that answer it, two to a line."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from xai_desktop.ui.exhibits.card import ExhibitCard
from xai_desktop.ui.exhibits.next_steps import NextStep, NextSteps
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.frames import framed, holder
from xai_desktop.workspace.exhibits.exhibit import Exhibit
from xai_desktop.workspace.exhibits.exhibiting import Showing

_PROSE_WIDTH = 680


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
        self.obstacle = Label("", "body", "muted", wrap=True)
        self.obstacle.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.obstacle.setMaximumWidth(_PROSE_WIDTH)
        self.next_steps, centred = NextSteps(), row(None, (self.obstacle, 100), None)
        self._cards = holder(column(*rows, None))
        self._alone = framed(
            "card", column(None, centred, self.next_steps, None, spacing=16, margins=48)
        )
        self._alone.hide()
        self.setWidget(holder(column(self._cards, self._alone)))

    def present(self, showings: list[Showing], stopped: bool) -> None:
        """What keeps every card from an answer is said once."""
        problems = {showing.problem for showing in showings}
        all_wait = all(showing.error and not showing.is_fault for showing in showings)
        self.obstacle.setText(shared := showings[0].problem * (len(problems) == 1 or all_wait))
        self.obstacle.set_tone("warn" if showings[0].is_fault else "muted")
        self._cards.setVisible(not shared)
        self._alone.setVisible(bool(shared))
        for card, showing in zip(self.cards, showings, strict=True):
            card.present(showing, stopped)

    def offer(self, lacking: Callable[[Collection[str | None]], list[NextStep]]) -> None:
        """The first card that waits for a choice offers it, and the others that do are hidden."""
        offered: list[NextStep] = []
        for card in self.cards:
            steps = lacking([*card.exhibit.uses, card.exhibit.against]) if card.is_waiting else []
            card.next_steps.offer(steps)
            card.setHidden(bool(steps) and all(step in offered for step in steps))
            offered += [step for step in steps if step not in offered]
        self.next_steps.offer(offered)

    @property
    def uses(self) -> set[str]:
        """The choices that its cards read, and what they are set against."""
        exhibits = [card.exhibit for card in self.cards]
        return {name for each in exhibits for name in (*each.uses, each.against) if name}
