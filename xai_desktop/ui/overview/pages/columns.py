"""The Importance page: five measures, and clusters to join."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.engine.overview.clusters import Cluster
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts.columns import Clustered, Clusters, Importance, Ranking
from xai_desktop.ui.overview.pages.base import Page, shared_out
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.wording import quoted
from xai_desktop.workspace.overview.surveying import Surveying


class ColumnsPage(Page):
    title, needs = "Importance", ("effects", "review", "permutation")
    join_requested = Signal(object)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.importance = ChartCard(Importance(), "Importance")
        self.clusters = ChartCard(Clusters())
        self.cards = [self.importance, self.clusters]
        self.joins = column(spacing=2)
        self.clusters.body.insertLayout(1, self.joins)
        self._offered: list[Cluster] = []
        self._join_lines: list[QWidget] = []
        self.setLayout(shared_out(row(self.importance, self.clusters), 7, 3))

    def refresh(self) -> None:
        work, survey = self.work, self.work.survey
        effects, review = work.result("effects"), work.result("review")
        shuffling = work.tasks.get("permutation")
        why = (shuffling.problem or "Not worked out yet") if shuffling else "Needs known outcomes"
        permuted, held_out = work.result("permutation"), isinstance(self.pairing.model, StandIn)
        ranking = survey and effects and Ranking(effects, survey.trees, permuted, why, held_out)
        self.importance.present(ranking, work.tasks.get("effects"))
        self.clusters.present(
            review and Clustered(effects, review.clusters), work.tasks.get("review")
        )
        self._offer_joins(
            [each for each in review.clusters if each.columns[1:]][:5] if review else []
        )

    def _offer_joins(self, clusters: list[Cluster]) -> None:
        if clusters == self._offered:
            return
        self._offered = clusters
        for old in self._join_lines:
            discard(old)
        self._join_lines = []
        for cluster in clusters:
            verb, line = "Split again" if cluster.joined else "Join everywhere", QWidget()
            join = button(verb, partial(self.join_requested.emit, cluster.columns))
            join.setAccessibleName(f"{verb}: {quoted(cluster.columns)}")
            how = f": correlation {cluster.correlation:.2f}" if cluster.correlation else ""
            names = Label(quoted(cluster.columns) + how, "small", "muted", wrap=True)
            line.setLayout(shared_out(row(names, join), 1))
            self.joins.addWidget(line)
            self._join_lines.append(line)
