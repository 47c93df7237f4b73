"""What keeps the prediction: the anchor's rule, its live search and its certificate."""

from PySide6.QtCore import Signal

from xai_desktop.engine.rules import AnchorResult
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.charts.anchor_rule import REAL_ROWS_FLAGS, real_rows_tone, verdict
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.methods.anchor_replay import Replay
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.widgets import IconButton, Segmented, button
from xai_desktop.ui.widgets.frames import Folding

_PANELS = (
    ("intervals", Phrase("Search", context="noun")),
    ("trade-off", Phrase("Trade-off")),
    ("exceptions", Phrase("Exceptions")),
)


class AnchorPane(MethodCard):
    edit_rule_requested = Signal()
    search_requested = Signal()  # leave a hand-built rule

    name, heading, chart_type = "anchor", Phrase("What keeps it"), AnchorSearch
    purpose = Phrase("An if-then rule that keeps this prediction, whatever else changes.")
    chart: AnchorSearch

    def __init__(self) -> None:
        edit = IconButton("pencil-simple", tr("Build a rule by hand"))
        super().__init__([edit])
        self.edit_button = edit
        self.panels = Segmented(
            tr("What to show under the rule"), [(key, tr(name)) for key, name in _PANELS]
        )
        self.replay = Replay()
        self.back_button = button(tr("Search again"), kind="quiet", icon_name="arrow-u-up-left")
        self._hand_built = False
        self._bar = Folding(
            self.panels, None, (self.replay, 12), self.back_button, spacing=4, claim=352
        )
        self.replay.setMaximumWidth(360)
        self.body.addWidget(self._bar)
        edit.clicked.connect(self.edit_rule_requested)
        self.back_button.clicked.connect(self.search_requested)
        self.panels.changed.connect(self._arrange)
        self.replay.moved.connect(self._replay_to)
        self.clear()

    def set_hand_built(self, hand_built: bool) -> None:
        if hand_built != self._hand_built:
            self._hand_built = hand_built
            self.title.setText(tr("Your rule") if hand_built else tr(self.heading))
            self._arrange()

    def set_expanded(self, expanded: bool) -> None:
        super().set_expanded(expanded)
        self._arrange()

    def clear(self) -> None:
        super().clear()
        self.replay.set_rounds(0, finished=False)
        self._arrange()

    def _can_draw(self, result: AnchorResult) -> bool:
        return result.draws > 0

    def _present(self, result: AnchorResult) -> None:
        if result.certified and (tone := real_rows_tone(result)):
            self.badge.set(tr(REAL_ROWS_FLAGS[tone]), tone, verdict(result))
        elif result.certified:
            self.badge.set(tr("certified"), "good", verdict(result))
        elif result.done:
            self.badge.set(tr("not certified"), "warn", verdict(result))
        else:
            self.badge.set(
                tr("testing") if self._hand_built else tr("searching"), "accent", verdict(result)
            )
        self.chart.round = None
        self.replay.set_rounds(len(result.rounds), finished=result.done)
        self._show_controls(has_result=True)

    def _arrange(self) -> None:
        self.chart.panel = "all" if self.expanded else self.panels.value()
        self._show_controls(has_result=self.result is not None)
        self.chart.redraw()

    def _show_controls(self, *, has_result: bool) -> None:
        self.panels.setVisible(has_result and not self.expanded)
        self.replay.setVisible(has_result and not self._hand_built)
        self._bar.setVisible(has_result or self._hand_built)
        self.back_button.setVisible(self._hand_built)

    def _replay_to(self, position: int) -> None:
        if self.panels.value() == "exceptions":
            self.panels.set_value("intervals")
        self.chart.round = position
        self._arrange()


PANE = AnchorPane
