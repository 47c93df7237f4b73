"""The Rules page: the rule book."""

from PySide6.QtCore import QRectF

from xai_desktop.engine.overview.rule_book import BookRule
from xai_desktop.ui.charts.anchor_rule import REAL_ROWS_FLAGS
from xai_desktop.ui.charts.canvas import Canvas, Run, width
from xai_desktop.ui.overview.cards import ChartCard
from xai_desktop.ui.overview.charts import cases
from xai_desktop.ui.overview.pages.base import Page
from xai_desktop.ui.theme import translucent
from xai_desktop.ui.widgets import row
from xai_desktop.workspace.overview.surveying import Surveying


def _flag(entry: BookRule) -> Run:
    tone = "bad" if entry.contradicted else "warn"
    return Run(REAL_ROWS_FLAGS[tone] * entry.falls_short, tone, "label")


class FlaggedRules(cases.Rules):
    """Says in words which rules the real rows contradict."""

    def note(self) -> str:
        count = sum(entry.contradicted for entry in self.result.entries)
        said = f"{count} of these {'fails' if count == 1 else 'fail'} on real rows. "
        return said * bool(count) + super().note()

    def table(self) -> list[list[str]]:
        flags = [_flag(entry).text for entry in self.result.entries]
        return [
            [*line, flag] for line, flag in zip(super().table(), ["Warning", *flags], strict=True)
        ]

    def _draw_rule(self, canvas: Canvas, lane: QRectF, entry: BookRule) -> None:
        if entry.falls_short:
            flag = _flag(entry)
            pill = QRectF(
                lane.right() - width(flag) - 16, lane.center().y() - 9, width(flag) + 16, 18
            )
            canvas.box(pill, translucent(getattr(canvas.colours, flag.tone), 0.14), 9)
            canvas.text(pill.left() + 8, pill.center().y(), flag)
            lane = lane.adjusted(0, 0, -pill.width() - 8, 0)
        super()._draw_rule(canvas, lane, entry)


class RulesPage(Page):
    title, needs = "Rules", ("rules",)

    def __init__(self, work: Surveying) -> None:
        super().__init__(work)
        self.rules = ChartCard(FlaggedRules(), "Anchors")
        self.cards = [self.rules]
        self.setLayout(row(self.rules))

    def refresh(self) -> None:
        book, task = self.work.result("rules"), self.work.tasks.get("rules")
        absent = (
            "No rule was shown to hold at 95 %. Try single rows in Explain, at a lower threshold."
        )
        self.rules.present(
            book if book and book.entries else None, task, absent * bool(task and task.done)
        )
