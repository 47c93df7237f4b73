"""The Groups page: rows split, filtered or lassoed, side by side."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from xai_desktop.engine.arrays import Ints
from xai_desktop.engine.selection import Grouping
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts import groups
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.theme import font
from xai_desktop.ui.widgets import button, column, row
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.ui.widgets.filter_line import FilterLine
from xai_desktop.workspace.overview.surveying import Surveying
from xai_desktop.workspace.pairing import Pairing


class GroupsPage(Page):
    title, needs = Phrase("Groups"), ("effects",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.split, self.column = QCheckBox(tr("Split by")), chooser(tr("Column to split by"))
        self.split.setFont(font("small"))
        self.filter = FilterLine(
            clearButtonEnabled=True, placeholderText=tr("Filter, as in: column > 5")
        )
        self.filter.setAccessibleName(tr("Filter rows"))
        self.forget_lasso = button(tr("Clear the lasso"), lambda: self.lasso(None), kind="quiet")
        scatter = groups.GroupPoints()
        self.points = ChartCard(scatter)
        self.column.activated.connect(scatter.reset_view)
        controls = row(
            self.split, self.column, self.filter, self.forget_lasso, margins=(0, 0, 0, 4)
        )
        self.points.body.insertLayout(0, controls)
        self.figures = ChartCard(groups.GroupFigures())
        self.effects = ChartCard(groups.GroupEffects())
        self.cards = [self.points, self.figures, self.effects]
        self._sides = column((self.figures, 4), (self.effects, 7))
        self.setLayout(row((self.points, 4), (self._sides, 5)))
        for signal in (self.split.clicked, self.column.activated, self.filter.textEdited):
            signal.connect(self._regroup)

    def reset(self, pairing: Pairing) -> None:
        super().reset(pairing)
        self._show_grouping()

    def lasso(self, rows: Ints | None) -> None:
        lassoed = None if rows is None else tuple(rows.tolist())
        self.work.regroup(replace(self.work.grouping, lassoed=lassoed, split=rows is None))

    def refresh(self) -> None:
        comparison, task = self.work.result("groups"), self.work.tasks.get("groups")
        absent = self.work.scoring_problem
        self._show_grouping()
        self.points.present(comparison, task, absent)
        self.figures.present(comparison, None, absent)
        if comparison:
            self._sides.setStretch(0, max(len(comparison.groups), 3))
        explained = comparison if comparison and comparison.effects else None
        self.effects.present(explained, self.work.tasks.get("effects"), absent)

    def _show_grouping(self) -> None:
        grouping, keys = self.work.grouping, list(self.pairing.table.columns)
        offer(self.column, [str(each) for each in keys], keys.index(grouping.column))
        self.split.setChecked(grouping.split)
        self.forget_lasso.setVisible(grouping.lassoed is not None)
        self.filter.show_stored(grouping.text, self.pairing.table)

    def _regroup(self) -> None:
        key, lassoed = (
            self.pairing.table.columns[self.column.currentIndex()],
            self.work.grouping.lassoed,
        )
        text = self.filter.stored(self.pairing.table)
        self.work.regroup(Grouping(key, self.split.isChecked(), text, lassoed))
