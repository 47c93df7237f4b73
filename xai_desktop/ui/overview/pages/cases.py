"""The Cases page: SP-LIME's gallery and what it covers."""

from xai_desktop.messages import Phrase
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts import cases
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.widgets import column, row
from xai_desktop.workspace.overview.surveying import Surveying


class CasesPage(Page):
    title, needs, kinds = Phrase("Cases"), ("gallery",), ("table", "text")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.gallery = ChartCard(cases.Cases(), "SP-LIME")
        self.words, self.ranges = ChartCard(cases.Words()), ChartCard(cases.Ranges())
        self.coverage = ChartCard(cases.CoverageChart())
        self.cards = [self.gallery, self.words, self.ranges, self.coverage]
        right = column((self.words, 3), (self.ranges, 3), (self.coverage, 2))
        self.setLayout(row((self.gallery, 2), (right, 1)))

    def refresh(self) -> None:
        gallery, task = self.work.result("gallery"), self.work.tasks.get("gallery")
        self.gallery.present(gallery, task)
        self.gallery.notices.set_notices(gallery.pick.notices if gallery else ())
        for card in (self.words, self.ranges, self.coverage):
            card.present(gallery, None)
