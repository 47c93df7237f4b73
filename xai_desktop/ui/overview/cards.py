"""The Overview's cards: one around any chart, and the list of findings."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from xai_desktop.engine.overview.findings import Finding
from xai_desktop.engine.results import doubt_in
from xai_desktop.messages import Phrase, tr
from xai_desktop.tasks import Task
from xai_desktop.ui.charts.share import PinButton, ShareButton
from xai_desktop.ui.overview.charts.base import OverviewChart
from xai_desktop.ui.widgets import Badge, Label, button, column, row
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.frames import Replaceable, framed, scrolled
from xai_desktop.workspace.pairing import Pairing

_GRAVITY = {
    "bad": Phrase("Serious"),
    "warn": Phrase("Check", context="gravity of a finding"),
    "muted": Phrase("Note", context="gravity of a finding"),
    "good": Phrase("Good"),
}


class ChartCard(Card):
    """A chart, and below it what the chart rests on."""

    def __init__(self, chart: OverviewChart, method: str = "", *tools: QWidget) -> None:
        super().__init__(chart.title.text, method, term=chart.term)
        self.chart = chart
        self.note = Label("", "caption", "faint", wrap=True)
        for tool in (*tools, ShareButton(chart)):
            self.add_tool(tool)
        chart.setMinimumSize(200, 100)
        chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        chart.failed.connect(self.show_dismissable)
        self.body.addWidget(chart, 1)
        self.body.addWidget(self.note)
        self.absent = self._problem = ""
        self._applies = True

    def present(self, result: object, task: Task | None, absent: str = "") -> None:
        """`absent` says why there is no result and none is coming."""
        if not self._applies:
            return
        working = task is not None and not task.done
        self.set_progress(task.progress if task and working and task.progress else None)
        problem = task.problem if task else ""
        if problem != self._problem:
            self._problem = problem
            self.message.show_message(problem, "error")
        self.absent = "" if result is not None else problem or absent
        # The last chart stays, dimmed, until its replacement arrives.
        replacing = result is None and not self.absent and self.chart.result is not None
        self.set_stale(replacing)
        if result is None:
            self.chart.set_placeholder("" if problem else absent or tr("Not worked out yet"))
        if not replacing and result != self.chart.result:
            self.chart.show_result(result)
            self.note.setText("" if result is None else self.chart.note())

    def reset(self, pairing: Pairing) -> None:
        if self.chart.only_for:
            self._applies = self.chart.only_for == pairing.kind
            self.setVisible(self._applies)
        self.chart.doubt = doubt_in(pairing.notices)
        self.chart.clear()
        self.note.clear()
        self.notices.set_notices(())


class FindingsCard(Card):
    players_chosen = Signal(int, object)
    join_requested = Signal(object)  # the columns' names
    pin_toggled = Signal(object)  # a Finding

    def __init__(self) -> None:
        super().__init__(tr("Findings"), tr("what to know before trusting it"), term="findings")
        self.findings: list[Finding] = []
        self.pins: list[tuple[Finding, PinButton]] = []
        self.note = Label("", "caption", "faint", wrap=True)
        self._list = Replaceable()
        area = scrolled(column(self._list, None, spacing=0), tr("Findings"))
        area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.body.addWidget(area, 1)
        self.body.addWidget(self.note)

    def present(self, findings: list[Finding], note: str) -> None:
        self.note.setText(note)
        self.note.setVisible(bool(note))
        findings = sorted(findings, key=lambda each: list(_GRAVITY).index(each.tone))
        if findings != self.findings:
            self.findings, self.pins = findings, []
            self._list.hold(column(*map(self._entry, findings), margins=(0, 4, 0, 0)))

    def _entry(self, finding: Finding) -> QWidget:
        title = Label(finding.title, "strong", wrap=True)
        top = row(Badge(_GRAVITY[finding.tone].text, finding.tone), (title, 1), spacing=6)
        if finding.join:
            top.addWidget(
                button(tr("Join"), partial(self.join_requested.emit, finding.join), kind="quiet")
            )
        elif finding.player is not None:
            show = partial(self.players_chosen.emit, finding.player, None)
            top.addWidget(button(tr("Show"), show, kind="quiet"))
        top.addWidget(pin := PinButton(finding.title))
        pin.clicked.connect(partial(self.pin_toggled.emit, finding))
        self.pins.append((finding, pin))
        text = Label(finding.text, "small", "muted", wrap=True)
        return framed("well", column(top, text, spacing=4, margins=10))
