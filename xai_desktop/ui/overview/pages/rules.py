"""The Rules page: the rule book."""

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts.rule_book import Rules
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.widgets import row
from xai_desktop.workspace.overview.surveying import Surveying


class RulesPage(Page):
    title, needs = Phrase("Rules"), ("rules",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.rules = ChartCard(Rules(), tr("Anchors"))
        self.cards = [self.rules]
        self.setLayout(row(self.rules))

    def refresh(self) -> None:
        book, task = self.work.result("rules"), self.work.tasks.get("rules")
        absent = tr(
            "No rule was shown to hold at 95 %. Try single rows in Explain, at a lower threshold."
        )
        self.rules.present(
            book if book and book.entries else None, task, absent * bool(task and task.done)
        )
