"""The Effects page: beeswarm, dependence and interactions."""

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts.effects import (
    Beeswarm,
    Dependence,
    DependenceChart,
    Interactions,
)
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.widgets import column, row
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.workspace.overview.analyses import MOST_ENUMERATED_PLAYERS
from xai_desktop.workspace.overview.surveying import Surveying


class EffectsPage(Page):
    title, needs = Phrase("Effects"), ("effects", "pairs")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.plotted = chooser(tr("Column to plot"))
        self.beeswarm = ChartCard(Beeswarm(), tr("Beeswarm"))
        self._scatter = DependenceChart()
        self.dependence = ChartCard(self._scatter, tr("Dependence"), self.plotted)
        self.interactions = ChartCard(Interactions(), tr("Interactions"))
        self.cards = [self.beeswarm, self.dependence, self.interactions]
        right = column((self.dependence, 6), (self.interactions, 5))
        self.setLayout(row((self.beeswarm, 1), (right, 1)))
        self._chosen: tuple[tuple[str, ...], int, int | None] | None = None
        self.plotted.activated.connect(self.plot)

    def plot(self, player: int, partner: int | None = None) -> None:
        if (effects := self.work.result("effects")) and player < len(effects.names):
            self._chosen = effects.names, player, partner
            self._scatter.reset_view()
            self.refresh()

    def refresh(self) -> None:
        work, task = self.work, self.work.tasks.get("effects")
        effects, pairs, view = work.result("effects"), work.result("pairs"), None
        if effects:
            chosen = self._chosen if self._chosen and self._chosen[0] == effects.names else None
            view = Dependence(effects, pairs, *(chosen[1:] if chosen else (effects.order[0], None)))
            offer(self.plotted, effects.names, view.player)
        self.plotted.setVisible(self.plotted.count() > 0)
        self.beeswarm.present(effects, task)
        self.dependence.present(view, task)
        absent = tr(
            "Needs a tree model with no formula over several columns, or a quick model with at "
            "most {most} columns.",
            most=MOST_ENUMERATED_PLAYERS,
        )
        unfit = work.survey is not None and "pairs" not in work.tasks
        self.interactions.present(pairs, work.tasks.get("pairs"), absent * unfit)
