"""The Importance page: five measures, and clusters to join."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout

from xai_desktop.engine.overview.clusters import Cluster
from xai_desktop.examples.stand_in import StandIn
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts.columns import Clustered, Clusters, ColumnRanking, Importance
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.ui.widgets.frames import Replaceable
from xai_desktop.wording import quoted
from xai_desktop.workspace.overview.surveying import Surveying


class ColumnsPage(Page):
    title, needs = Phrase("Importance"), ("effects", "review", "permutation")
    join_requested = Signal(object)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.importance = ChartCard(Importance(), tr("Importance"))
        self.clusters = ChartCard(Clusters())
        self.cards = [self.importance, self.clusters]
        self.joins = Replaceable()
        self.clusters.body.insertWidget(1, self.joins)
        self.joins.hide()
        self._offered: list[Cluster] = []
        self.setLayout(row((self.importance, 7), (self.clusters, 3)))

    def refresh(self) -> None:
        work, survey = self.work, self.work.survey
        effects, review = work.result("effects"), work.result("review")
        shuffling = work.tasks.get("permutation")
        why = (
            (shuffling.problem or tr("Not worked out yet"))
            if shuffling
            else tr("Needs known outcomes")
        )
        permuted, held_out = work.result("permutation"), isinstance(self.pairing.model, StandIn)
        ranking = (
            survey and effects and ColumnRanking(effects, survey.trees, permuted, why, held_out)
        )
        self.importance.present(ranking, work.tasks.get("effects"))
        self.clusters.present(
            review and Clustered(effects, review.clusters), work.tasks.get("review")
        )
        self._offer_joins(
            [each for each in review.clusters if each.columns[1:]][:5] if review else []
        )

    def _offer_joins(self, clusters: list[Cluster]) -> None:
        if clusters != self._offered:
            self._offered = clusters
            self.joins.hold(column(*map(self._join_line, clusters), spacing=2))
            self.joins.setVisible(bool(clusters))

    def _join_line(self, cluster: Cluster) -> QLayout:
        verb = tr("Split again") if cluster.joined else tr("Join everywhere")
        join = button(verb, partial(self.join_requested.emit, cluster.columns))
        join.setAccessibleName(f"{verb}: {quoted(cluster.columns)}")
        text = quoted(cluster.columns)
        if cluster.correlation:
            text = tr(
                "{columns}: correlation {correlation:.2f}",
                columns=text,
                correlation=cluster.correlation,
            )
        return row((Label(text, "small", "muted", wrap=True), 1), join)
