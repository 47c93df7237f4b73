"""An exhibit's card: its conclusions first, then its chart, then what that rests on."""

import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QSizePolicy

from xai_desktop.messages import Phrase
from xai_desktop.ui.charts.exhibits.chart import ExhibitChart
from xai_desktop.ui.charts.share import PinButton, ShareButton
from xai_desktop.ui.exhibits.next_steps import NextSteps
from xai_desktop.ui.theme import Tone
from xai_desktop.ui.widgets import Label, button, column, row, tooltip
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.frames import Replaceable, holder
from xai_desktop.ui.widgets.messages import Sign
from xai_desktop.workspace.exhibits.display import Conclusion, Display, Gravity, Words
from xai_desktop.workspace.exhibits.exhibit import Exhibit, NothingChosen
from xai_desktop.workspace.exhibits.exhibiting import Showing

_UNBROKEN = re.compile(r" %|\d \w{1,4} \S*\d\S*\)")
SIGNS: dict[Gravity, tuple[str, Tone]] = {
    "bad": ("warning-circle-fill", "bad"),
    "warn": ("warning-fill", "warn"),
    "muted": ("info", "faint"),
    "good": ("check-circle-fill", "good"),
}


class ExhibitCard(Card):
    rows_wanted = Signal(object)  # a RowSet

    def __init__(self, exhibit: Exhibit) -> None:
        super().__init__(exhibit.title.text, str(exhibit.method), term=exhibit.term)
        self.exhibit, self.chart = exhibit, ExhibitChart(exhibit)
        self.note, self.absent = Label("", "caption", "faint", wrap=True), Label(wrap=True)
        self.absent.set_tone("muted")
        self.absent.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.next_steps, self.is_waiting = NextSteps(), False
        self._waiting = holder(column(None, self.absent, self.next_steps, None, spacing=12))
        self.pin = PinButton(exhibit.title)
        self._conclusions = Replaceable()
        self._problem = ""
        self.add_tool(self.pin)
        self.add_tool(ShareButton(self.chart))
        self.chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        parts = (self._waiting, 100), self._conclusions, (self.chart, 100), None, self.note
        self.body.addLayout(column(*parts))
        self.chart.failed.connect(self.show_dismissable)
        self.chart.rows_wanted.connect(self.rows_wanted)
        self.clear()

    def clear(self) -> None:
        self._show(None)
        self.present(Showing())

    def present(self, showing: Showing, stopped: bool = False) -> None:
        self.is_waiting = is_calm = isinstance(showing.error, NothingChosen)
        if (problem := "" if is_calm else showing.problem) != self._problem:
            self._problem = problem
            self.message.show_message(problem, "warning")
        self.absent.setText(showing.problem * is_calm)
        self._waiting.setVisible(is_calm)
        self.set_progress(None if showing.done or stopped else showing.progress)
        # The last chart stays, dimmed, until its replacement arrives.
        awaited = showing.display is None and not showing.done
        self.set_stale(awaited and self.chart.result is not None)
        self.chart.set_placeholder(str(Phrase("Stopped") if stopped else Phrase("Working it out…")))
        if not awaited and showing.display is not self.chart.result:
            self._show(showing.display)
        shown = showing.display
        self.chart.setVisible(awaited or bool(shown and (shown.table.lines or shown.drawing)))

    def show_pinned(self, pinned: bool) -> None:
        self.pin.show_pinned(pinned)
        self.pin.setEnabled(pinned or self.chart.result is not None)

    def _show(self, display: Display | None) -> None:
        conclusions = display.conclusions if display else ()
        self._conclusions.hold(column(*map(self._line, conclusions), spacing=4))
        self._conclusions.setVisible(bool(conclusions))
        self.note.setText(_unbroken(display.note) if display else "")
        self.note.setVisible(display is not None)
        self.notices.set_notices(display.notices if display else ())
        self.chart.show_result(display)

    def _line(self, conclusion: Conclusion) -> QLayout:
        sign = column(Sign(16, *SIGNS[conclusion.gravity], margin=1), None)
        line = row(sign, (Label(_unbroken(conclusion.text), wrap=True), 1), spacing=6)
        if rows := conclusion.rows:
            show = button(Phrase("Rows").text, partial(self.rows_wanted.emit, rows), kind="quiet")
            show.setAccessibleName(Phrase("Open in Explain: {rows}", rows=rows.title).text)
            show.setToolTip(tooltip(show.accessibleName()))
            show.setStyleSheet("padding: 0 4px; min-height: 14px;")
            line.addLayout(column(show, None))
        return line


def _unbroken(words: Words) -> str:
    """A figure keeps its sign of percent on its line, and an interval both its ends."""
    return _UNBROKEN.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), str(words))
