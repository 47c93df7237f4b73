"""The trust check of the current case."""

from PySide6.QtCore import Signal

from xai_desktop.engine.overview.trust import Trust
from xai_desktop.engine.results import Part
from xai_desktop.messages import joined, tr
from xai_desktop.ui.charts.share import ShareButton
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.charts.trust import TrustChart
from xai_desktop.ui.widgets import Label
from xai_desktop.ui.widgets.card import Card


class TrustPane(Card):
    part_hovered = Signal(object)  # a Part, or None

    def __init__(self) -> None:
        super().__init__(tr("Does it hold up"), tr("Trust check"), term="faithfulness")
        self.result: Trust | None = None
        self.summary = Label("", "small", wrap=True)
        self.chart = TrustChart()
        self.chart.set_placeholder(tr("Compares the three methods once all of them are done."))
        self.chart.part_hovered.connect(self.part_hovered)
        self.chart.failed.connect(self.show_dismissable)
        self.add_tool(ShareButton(self.chart))
        self.body.addWidget(self.summary)
        self.body.addWidget(self.chart, 1)

    def show_result(self, result: Trust, thumbnails: Thumbnails | None = None) -> None:
        self.message.clear()
        self.set_stale(False)
        if result is self.result:
            return
        self.result = result
        self.set_progress(None if result.done else 0.5)
        self.summary.setText(joined(result.agreement, result.faithfulness).text)
        self.chart.thumbnails = thumbnails
        self.chart.show_result(result)
        rows = result.background_rows
        tip = tr("A part that is taken away is hidden. Seed {seed}.", seed=result.seed)
        if rows:
            tip = tr(
                "A part that is taken away is given the values of {rows} background rows. Seed "
                "{seed}.",
                rows=rows,
                seed=result.seed,
            )
        self.chart.doubt = result.doubt
        if result.doubt:
            self.badge.set(tr("in doubt"), "warn", result.doubt.text)
        elif not result.order_matters:
            self.badge.set("")
        elif not result.faithful:
            self.badge.set(tr("weak ranking"), "warn", tip)
        elif any(each.verdict == "opposite" for each in result.opinions):
            self.badge.set(tr("methods differ"), "warn", tip)
        else:
            self.badge.set(tr("beats random"), "good", tip)

    def clear(self) -> None:
        self.result = None
        self.message.clear()
        self.summary.clear()
        self.badge.set("")
        self.set_stale(False)
        self.set_progress(None)
        self.chart.show_result(None)

    def highlight(self, part: Part | None) -> None:
        self.chart.highlight(part)
