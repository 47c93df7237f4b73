"""What the SHAP, LIME and Anchor panes have in common."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from xai_desktop.engine.results import Part, Prediction, doubt_in
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.share import ShareButton
from xai_desktop.ui.explain.panes.card_settings import Setting, SettingsForm
from xai_desktop.ui.widgets import SettingsButton, row
from xai_desktop.ui.widgets.card import Card


class MethodCard(Card):
    """A card around one method's chart. It is handed results, and never runs the engine."""

    options_changed = Signal()
    part_hovered = Signal(object)  # a Part, or None

    purpose: ClassVar[str]  # stands in for the chart while there is none

    def __init__(
        self,
        title: str,
        method: str,
        chart: Chart,
        settings: Sequence[Setting],
        tools: Sequence[QWidget] = (),
    ) -> None:
        super().__init__(title, method, expandable=True, term=method.lower())
        self.chart = chart
        self.form = SettingsForm(f"{method} settings", settings)
        self.settings_button = SettingsButton(self.form, f"{method} settings")
        for tool in (*tools, self.settings_button, ShareButton(chart)):
            self.add_tool(tool)
        chart.set_placeholder(self.purpose)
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

    def show_result(self, result: Any) -> None:
        """Take any snapshot. One with nothing to draw yet leaves the last chart, dimmed."""
        self.message.clear()
        self.set_progress(None if result.done else result.progress)
        ready = result.done or self._can_draw(result)
        self.set_stale(not ready)
        if ready:
            self._present(result)
            doubt = doubt_in(result.notices)
            if doubt and result.done:
                self.badge.set("in doubt", "warn", doubt.text)
            self.notices.set_notices(each for each in result.notices if each is not doubt)
            self.chart.show_result(result)
        else:
            self.chart.set_placeholder("Working…")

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
        self.chart.set_placeholder(self.purpose)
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
        raise NotImplementedError

    def _settings_edited(self) -> None:
        self.settings_button.set_modified(bool(self.form.options()))
        self.options_changed.emit()
