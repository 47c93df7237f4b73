"""What every method's pane is."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Part, Prediction, doubt_in
from xai_desktop.engine.settings import settings_of
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.bars import Bars
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.share import ShareButton
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.widgets import SettingsButton, row
from xai_desktop.ui.widgets.card import Card
from xai_desktop.ui.widgets.settings_form import SettingsForm


class MethodCard(Card):
    """A card around one method's chart. It is handed results, and never runs the engine."""

    options_changed = Signal()
    part_hovered = Signal(object)  # a Part, or None

    name: ClassVar[str]  # of its method
    heading: ClassVar[Phrase]  # in plain words
    purpose: ClassVar[Phrase]  # stands in for the chart while there is none
    chart_type: ClassVar[Callable[..., Chart]] = Bars  # takes a result and colours, or nothing
    has_controls_for: ClassVar[tuple[str, ...]] = ()  # settings, which its form then leaves out

    def __init__(self, tools: Sequence[QWidget] = ()) -> None:
        method = METHODS[self.name]
        super().__init__(tr(self.heading), method.title, expandable=True, term=self.name)
        self.chart = chart = type(self).chart_type()
        offered = (s for s in settings_of(method.settings) if s.key not in self.has_controls_for)
        self.form = SettingsForm(tr("{method} settings", method=method.title), offered)
        self.settings_button = SettingsButton(
            self.form, tr("{method} settings", method=method.title)
        )
        for tool in (*tools, self.settings_button, ShareButton(chart)):
            self.add_tool(tool)
        chart.set_placeholder(tr(self.purpose))
        chart.setMinimumSize(240, 120)
        self.body.addWidget(chart, 1)
        self._foot = row(self.notices, None, spacing=0)
        self._foot.setStretch(0, 1000)
        cast(QBoxLayout, self.layout()).addLayout(self._foot)
        chart.part_hovered.connect(self.part_hovered)
        chart.failed.connect(self.show_dismissable)
        self.form.changed.connect(self._settings_edited)

    @property
    def result(self) -> Any:
        """What the chart shows, or None."""
        return self.chart.result

    def add_remedy(self, remedy: QPushButton) -> None:
        """Put a small button beside the notices. It starts hidden, and can outlast them."""
        remedy.setStyleSheet("padding: 0 4px; min-height: 14px; font-size: 11px;")
        remedy.hide()
        self._foot.addWidget(remedy)

    def show_result(self, result: Any, thumbnails: Thumbnails | None = None) -> None:
        """Take any snapshot. One with nothing to draw yet leaves the last chart, dimmed."""
        self.message.clear()
        self.set_progress(None if result.done else result.progress)
        ready = result.done or self._can_draw(result)
        self.set_stale(not ready)
        if ready:
            self._present(result)
            doubt = doubt_in(result.notices)
            if doubt and result.done:
                self.badge.set(tr("in doubt"), "warn", doubt.text)
            self.notices.set_notices(each for each in result.notices if each is not doubt)
            self.chart.thumbnails = thumbnails
            self.chart.show_result(result)
        else:
            self.chart.set_placeholder(tr("Working…"))

    def _dim(self) -> None:
        if self.result is not None:  # "Working…" may stand for a minute, and must be legible
            super()._dim()

    def show_error(self, text: str) -> None:
        super().show_error(text)
        self.badge.set("")
        self.notices.set_notices(())
        self.chart.set_placeholder("")

    def clear(self) -> None:
        self.message.clear()
        self.set_progress(None)
        self.set_stale(False)
        self.badge.set("")
        self.notices.set_notices(())
        self.chart.set_placeholder(tr(self.purpose))
        self.chart.show_result(None)

    def set_context(self, kind: str, prediction: Prediction) -> None:
        """Offer the settings that apply to this kind of input and of model."""
        self.form.set_cases(frozenset({kind} if prediction.classes else {kind, "regression"}))
        self.settings_button.set_modified(bool(self.form.options()))

    def options(self) -> dict[str, Any]:
        """Keywords for the engine's call, without those at their default."""
        return self.form.options()

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Replace all the options, without emitting `options_changed`."""
        self.form.set_options(options)
        self.settings_button.set_modified(bool(self.form.options()))

    def highlight(self, part: Part | None) -> None:
        self.chart.highlight(part)

    def _can_draw(self, result: Any) -> bool:
        return bool(result.parts)

    def _present(self, result: Any) -> None:
        """Bring the badge and the controls into line with a result."""
        if result.exact:
            self.badge.set(tr("exact"), "good")
        else:
            tip = tr("Estimated by sampling. The thin lines are 95 % intervals.")
            self.badge.set(tr("estimate") if result.done else tr("refining"), "muted", tip)

    def _settings_edited(self) -> None:
        self.settings_button.set_modified(bool(self.form.options()))
        self.options_changed.emit()
