"""The Overview's pages. Each reads what the analyses have found so far, and shows it."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLineEdit, QWidget

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.overview.clusters import Cluster
from xai_desktop.engine.wording import quoted
from xai_desktop.ui.overview import case_charts, group_charts
from xai_desktop.ui.overview.cards import ChartCard, chooser, offer
from xai_desktop.ui.overview.column_charts import Clustered, Clusters, Importance, Ranking
from xai_desktop.ui.overview.effect_charts import (
    Beeswarm,
    Dependence,
    DependenceChart,
    Interactions,
)
from xai_desktop.ui.overview.surveying import Surveying
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import Label, button, column, row
from xai_desktop.workspace.opened import Opened
from xai_desktop.workspace.overview.analyses import MOST_ENUMERATED_PLAYERS
from xai_desktop.workspace.overview.groups import Grouping, first_split


def shared_out(layout: QBoxLayout, *stretches: int) -> QBoxLayout:
    for at, stretch in enumerate(stretches):
        layout.setStretch(at, stretch)
    return layout


class Page(QWidget):
    title: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # the analyses to run first while it is in view
    kinds: ClassVar[tuple[str, ...]] = ("table",)
    cards: list[ChartCard]

    def __init__(self, work: Surveying) -> None:
        super().__init__()
        self.work = work

    def reset(self, opened: Opened) -> None:
        self.opened = opened
        for card in self.cards:
            card.clear()

    def refresh(self) -> None:
        raise NotImplementedError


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
        self.setLayout(shared_out(row(self.importance, self.clusters), 7, 3))

    def refresh(self) -> None:
        work, survey = self.work, self.work.survey
        effects, review = work.result("effects"), work.result("review")
        shuffling = work.tasks.get("permutation")
        why = (shuffling.problem or "Not worked out yet") if shuffling else "Needs known outcomes"
        ranking = (
            survey and effects and Ranking(effects, survey.trees, work.result("permutation"), why)
        )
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
        while item := self.joins.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for cluster in clusters:
            verb, line = "Split again" if cluster.joined else "Join everywhere", QWidget()
            join = button(verb, partial(self.join_requested.emit, cluster.columns))
            join.setAccessibleName(f"{verb}: {quoted(cluster.columns)}")
            how = f": correlation {cluster.correlation:.2f}" if cluster.correlation else ""
            names = Label(quoted(cluster.columns) + how, "small", "muted", wrap=True)
            line.setLayout(shared_out(row(names, join), 1))
            self.joins.addWidget(line)


class EffectsPage(Page):
    title, needs = "Effects", ("effects", "pairs")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.plotted = chooser("Column to plot")
        self.beeswarm = ChartCard(Beeswarm(), "Beeswarm")
        self._scatter = DependenceChart()
        self.dependence = ChartCard(self._scatter, "Dependence", self.plotted)
        self.interactions = ChartCard(Interactions(), "Interactions")
        self.cards = [self.beeswarm, self.dependence, self.interactions]
        right = shared_out(column(self.dependence, self.interactions), 6, 5)
        self.setLayout(shared_out(row(self.beeswarm, right), 1, 1))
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
        absent = (
            f"Needs a tree model, or a quick one with at most {MOST_ENUMERATED_PLAYERS} columns."
        )
        unfit = work.survey is not None and "pairs" not in work.tasks
        self.interactions.present(pairs, work.tasks.get("pairs"), absent * unfit)


class GroupsPage(Page):
    title, needs = "Groups", ("effects",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.split, self.column = QCheckBox("Split by"), chooser("Column to split by")
        self.split.setFont(font("small"))
        self.filter = QLineEdit(clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter rows")
        self.forget_lasso = button("Clear the lasso", lambda: self.lasso(None), kind="quiet")
        scatter = group_charts.GroupPoints()
        self.points = ChartCard(scatter)
        self.column.activated.connect(scatter.reset_view)
        controls = row(
            self.split, self.column, self.filter, self.forget_lasso, margins=(0, 0, 0, 4)
        )
        self.points.body.insertLayout(0, controls)
        self.figures = ChartCard(group_charts.GroupFigures())
        self.effects = ChartCard(group_charts.GroupEffects())
        self.cards = [self.points, self.figures, self.effects]
        self._sides = shared_out(column(self.figures, self.effects), 4, 7)
        self.setLayout(shared_out(row(self.points, self._sides), 4, 5))
        for signal in (self.split.clicked, self.column.activated, self.filter.textChanged):
            signal.connect(self._regroup)

    def reset(self, opened: Opened) -> None:
        super().reset(opened)
        keys = list(opened.table.columns)
        key = first_split(opened.table, opened.outcome)
        self.filter.clear()
        self.filter.setPlaceholderText("Filter, as in: column > 5")
        self.split.setChecked(True)
        offer(self.column, [str(each) for each in keys], keys.index(key))
        self.work.grouping = Grouping(key)

    def lasso(self, rows: Ints | None) -> None:
        assert self.work.grouping is not None
        self.work.grouping = replace(self.work.grouping, lassoed=rows)
        self.split.setChecked(rows is None)
        self._regroup()

    def refresh(self) -> None:
        comparison, task = self.work.result("groups"), self.work.tasks.get("groups")
        grouping, absent = self.work.grouping, self.work.scoring_problem
        self.forget_lasso.setVisible(grouping is not None and grouping.lassoed is not None)
        self.points.present(comparison, task, absent)
        self.figures.present(comparison, None, absent)
        if comparison:
            self._sides.setStretch(0, max(len(comparison.groups), 3))
        explained = comparison if comparison and comparison.effects else None
        self.effects.present(explained, self.work.tasks.get("effects"), absent)

    def _regroup(self) -> None:
        if self.work.grouping:
            key = self.opened.table.columns[self.column.currentIndex()]
            lassoed = self.work.grouping.lassoed
            self.work.grouping = Grouping(key, self.split.isChecked(), self.filter.text(), lassoed)
            self.work.follow()


class CasesPage(Page):
    title, needs, kinds = "Cases", ("gallery",), ("table", "text")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.gallery = ChartCard(case_charts.Cases(), "SP-LIME")
        self.words, self.coverage = (
            ChartCard(case_charts.Words()),
            ChartCard(case_charts.Coverage()),
        )
        self.ranges = ChartCard(case_charts.Ranges())
        self.cards = [self.gallery, self.words, self.ranges, self.coverage]
        right = shared_out(column(self.words, self.ranges, self.coverage), 3, 3, 2)
        self.setLayout(shared_out(row(self.gallery, right), 2, 1))

    def refresh(self) -> None:
        gallery, task = self.work.result("gallery"), self.work.tasks.get("gallery")
        self.gallery.present(gallery, task)
        self.gallery.notices.set_notices(gallery.pick.notices if gallery else ())
        self.coverage.present(gallery, None)
        is_text = self.opened.kind == "text"
        self.words.setVisible(is_text)
        self.ranges.setVisible(not is_text)
        (self.words if is_text else self.ranges).present(gallery, None)


class RulesPage(Page):
    title, needs = "Rules", ("rules",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.rules = ChartCard(case_charts.Rules(), "Anchors")
        self.cards = [self.rules]
        self.setLayout(row(self.rules))

    def refresh(self) -> None:
        book, task = self.work.result("rules"), self.work.tasks.get("rules")
        absent = (
            "No rule could be certified at 95 %. Try single rows in Explain, at a lower threshold."
        )
        self.rules.present(
            book if book and book.entries else None, task, absent * bool(task and task.done)
        )
