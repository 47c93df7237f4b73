"""The Cases page: SP-LIME's gallery and what it covers."""

from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts import cases
from xai_desktop.ui.overview.pages.base import Page, shared_out
from xai_desktop.ui.widgets import column, row
from xai_desktop.workspace.overview.surveying import Surveying


class CasesPage(Page):
    title, needs, kinds = "Cases", ("gallery",), ("table", "text")

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.gallery = ChartCard(cases.Cases(), "SP-LIME")
        self.words, self.coverage = (
            ChartCard(cases.Words()),
            ChartCard(cases.CoverageChart()),
        )
        self.ranges = ChartCard(cases.Ranges())
        self.cards = [self.gallery, self.words, self.ranges, self.coverage]
        right = shared_out(column(self.words, self.ranges, self.coverage), 3, 3, 2)
        self.setLayout(shared_out(row(self.gallery, right), 2, 1))

    def refresh(self) -> None:
        gallery, task = self.work.result("gallery"), self.work.tasks.get("gallery")
        self.gallery.present(gallery, task)
        self.gallery.notices.set_notices(gallery.pick.notices if gallery else ())
        self.coverage.present(gallery, None)
        is_text = self.pairing.kind == "text"
        self.words.setVisible(is_text)
        self.ranges.setVisible(not is_text)
        (self.words if is_text else self.ranges).present(gallery, None)
