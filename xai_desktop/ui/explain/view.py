"""The Explain tab: rows at the left, the case in the middle, its explanations at the right."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.results import DOUBTFUL, Part, Result
from xai_desktop.engine.summary import summarise
from xai_desktop.ui.explain.commands import commands, open_menu
from xai_desktop.ui.explain.explaining import METHODS, Explaining
from xai_desktop.ui.explain.layout import Columns
from xai_desktop.ui.explain.panes.anchor import AnchorPane
from xai_desktop.ui.explain.panes.card_method import MethodCard
from xai_desktop.ui.explain.panes.case import CasePane
from xai_desktop.ui.explain.panes.host_note import HostNote
from xai_desktop.ui.explain.panes.join import Joining
from xai_desktop.ui.explain.panes.lime import LimePane
from xai_desktop.ui.explain.panes.model import ModelPane
from xai_desktop.ui.explain.panes.prediction import PredictionHeader
from xai_desktop.ui.explain.panes.rows import RowBrowser
from xai_desktop.ui.explain.panes.shap import ShapPane
from xai_desktop.ui.explain.panes.trust import TrustPane
from xai_desktop.ui.explain.trust import TrustCheck
from xai_desktop.ui.status import Status, duration
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.predicting import Predicted
from xai_desktop.workspace.rows import outcome_name
from xai_desktop.workspace.state import ExplainWork

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window


class ExplainView(View):
    work_changed = Signal()  # what `work` gives has changed

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.model_pane = ModelPane(open_menu(self, window.menus))
        self.browser = RowBrowser(self.session)
        self.case_pane = CasePane(self.session)
        self.header = PredictionHeader()
        self.slow_note, self.host_note = InlineMessage(), HostNote(self.session)
        self.shap, self.lime, self.anchor = ShapPane(), LimePane(), AnchorPane()
        self.panes: dict[str, MethodCard] = {
            "shap": self.shap,
            "anchor": self.anchor,
            "lime": self.lime,
        }
        self._joining = Joining(self.session)
        self.join = self._joining.button
        self.explaining = Explaining(self.session, self._options, self)
        self.trust = TrustPane()
        self._trust_check = TrustCheck(self.session, self.explaining, self.trust)
        self._hand_built = False
        self._lay_out()
        self._connect()
        self._commands = commands(self, window.menus)
        self.model_pane.outcome_chosen.connect(window.opener.set_outcome)
        self.model_pane.preparation_requested.connect(window.prepare_open_model)
        self.case_pane.source_requested.connect(partial(window.opener.open_source, same_case=True))
        self.host_note.reopen_requested.connect(partial(self._reopen, window))
        window.opener.claim(self.case_pane.takes_picture, self.case_pane.open_picture, "")
        window.opener.status_changed.connect(partial(self._follow_opener, window))
        if self.session.pairing:
            self._show_pairing()
            self._show_state()

    def status(self) -> Status:
        status, scoring = self.explaining.status(), self.session.scoring
        if self._trust_check.busy and not status.busy:
            return Status("Checking the explanations", True)
        if scoring is not None and not status.busy and not status.can_start:
            return Status("Scoring all rows", True, scoring)
        unscored = self.session.can_score and not self.session.scoring_problem
        return replace(status, can_start=True) if unscored and not status.busy else status

    def start(self) -> None:
        self.host_note.clear()
        if self.explaining.status().can_start:
            self.explaining.start()
        self.session.score_rows()

    def stop(self) -> None:
        self._halt()
        self.host_note.interrupt()

    def shut_down(self) -> None:
        self._halt()
        if not any(pane.expanded for pane in self.panes.values()):
            self._columns.remember()

    def work(self) -> ExplainWork:
        newest = self.explaining.newest
        options = {name: self.explaining.options(name) for name in METHODS}
        for each in options.values():
            each.pop("target", None)
        return ExplainWork(
            target=self.shap.target,
            options=options,
            results={
                name: newest[name] for name in METHODS if name in newest and newest[name].done
            },
            prediction=newest["prediction"].now if "prediction" in newest else None,
        )

    def restore(self, work: ExplainWork) -> None:
        """Call it once the session is in the work's state. Results that it lacks are computed."""
        for name, pane in self.panes.items():
            pane.set_options(work.options.get(name, {}))
        self.shap.set_target(work.target)
        self.explaining.restore(work.results)

    def edit_rule(self) -> None:
        """Begin with the rule that the search has found."""
        found, state = self.explaining.newest.get("anchor"), self.session.state
        if state.held is None:
            self.session.change(replace(state, held=found.conditions if found else ()))

    def expand(self, chosen: MethodCard, expanded: bool) -> None:
        for pane in self.panes.values():
            pane.set_expanded(expanded and pane is chosen)
            pane.setVisible(not expanded or pane is chosen)
        if expanded:
            self.header.trust.setChecked(False)
        self._columns.bottom.setVisible(not (expanded and chosen is self.shap))

    def showEvent(self, event: QShowEvent) -> None:
        self._commands.setEnabled(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._commands.setEnabled(False)

    def _lay_out(self) -> None:
        self._columns = Columns(
            self.preferences,
            left=(self.model_pane, self.browser),
            middle=self.case_pane,
            above=(self.header, self.host_note, self.slow_note),
            charts=(self.shap, self.anchor, self.lime),
            spare=self.trust,
        )
        self.setLayout(column(self._columns, margins=(GRID, 4, GRID, 0)))
        self.shap.add_remedy(self.join)

    def _connect(self) -> None:
        session, explaining = self.session, self.explaining
        session.pairing_changed.connect(self._show_pairing)
        session.state_changed.connect(self._show_state)
        session.scores_changed.connect(self.status_changed)
        session.kernels_compiled.connect(explaining.speed_up)
        session.host_stopped.connect(self._halt)
        self.host_note.restart_requested.connect(self._restart)
        self.header.trust.toggled.connect(self._show_trust)
        self.trust.part_hovered.connect(self._highlight)
        explaining.outdated.connect(self._outdated)
        explaining.arrived.connect(self._arrived)
        explaining.failed.connect(self._failed)
        explaining.withdrawn.connect(self._withdrawn)
        explaining.status_changed.connect(self._show_waiting)
        explaining.status_changed.connect(self.status_changed)
        for name, pane in self.panes.items():
            pane.options_changed.connect(partial(explaining.redo, name))
            pane.part_hovered.connect(self._highlight)
            pane.expand_toggled.connect(partial(self.expand, pane))
        self.case_pane.part_hovered.connect(self._highlight)
        self.shap.target_changed.connect(self._retarget)
        self.anchor.edit_rule_requested.connect(self.edit_rule)
        self.anchor.search_requested.connect(
            lambda: session.change(replace(session.state, held=None))
        )

    def _follow_opener(self, window: "Window") -> None:
        if self.session.pairing and not window.opener.status:  # a refused outcome is put back
            self.model_pane.show_outcome(self.session.pairing)

    def _reopen(self, window: "Window") -> None:
        assert self.session.pairing is not None
        window.opener.open_source(self.session.pairing.source)

    def _show_pairing(self) -> None:
        assert self.session.pairing is not None
        self.explaining.forget()
        self.header.clear()
        for pane in self.panes.values():
            pane.clear()
        self.join.hide()
        self.shap.forget_model()
        self._columns.set_wide(self.session.pairing.kind != "table")
        self.model_pane.show_pairing(self.session.pairing)
        self.browser.show_pairing()
        self.case_pane.show_pairing()
        self.anchor.picture_of = getattr(self.case_pane.editor, "picture_of", None)

    def _show_state(self) -> None:
        self.explaining.follow()  # first, so that the worker starts while the rest is drawn
        self.browser.show_state()
        self.case_pane.show_state()
        hand_built = self.session.state.held is not None
        if hand_built != self._hand_built:
            self._hand_built = hand_built
            self.anchor.set_hand_built(hand_built)

    def _options(self, name: str) -> dict[str, Any]:
        target = {} if name == "anchor" else {"target": self.shap.target}
        return self.panes[name].options() | target

    def _outdated(self, name: str) -> None:
        if name in self.panes:
            self.panes[name].set_stale(True)
        elif name == "prediction":
            self.header.set_stale()
        self.work_changed.emit()

    def _arrived(self, name: str, result: Any) -> None:
        if name == "prediction":
            self._show_prediction(result)
        elif name == "study":
            self._show_study()
        else:
            self.panes[name].show_result(self._without_model_notices(result))
            self.case_pane.editor.show_result(result)
        if name == "shap" and result.parts:
            self.header.show_summary(summarise(self.explaining.newest["prediction"].now, result))
            self._joining.follow(result)
        if name == "prediction" or (name in METHODS and result.done):
            self.work_changed.emit()

    def _without_model_notices(self, result: Result) -> Result:
        """The model pane shows those once; here they would hide the method's own."""
        shown = self.session.pairing.notices if self.session.pairing else ()
        own = (each for each in result.notices if each not in shown or each.code == DOUBTFUL)
        return replace(result, notices=tuple(own))

    def _failed(self, name: str, text: str) -> None:
        if name in self.panes:
            self.panes[name].show_error(text)
        elif name == "prediction":
            self.header.show_error(text)

    def _withdrawn(self, name: str) -> None:
        if name in self.panes:
            self.panes[name].clear()
        elif name == "prediction":
            self.header.clear("Nothing to explain yet" if self.explaining.blank else "Stopped")

    def _show_prediction(self, predicted: Predicted) -> None:
        pairing, state = self.session.pairing, self.session.state
        assert pairing is not None
        self.header.show_prediction(predicted.now, predicted.before, pairing.outcome)
        self.host_note.clear()
        known = pairing.outcome is not None and not (
            pairing.is_custom(state) or pairing.unedited(state)
        )
        self.header.show_actual(_actual(pairing, state.row) if known else None)
        self.case_pane.editor.parts = predicted.parts
        for pane in self.panes.values():
            pane.set_context(pairing.kind, predicted.now)

    def _show_study(self) -> None:
        newest, pairing, target = self.explaining.newest, self.session.pairing, self.shap.target
        if pairing and "study" in newest:
            own = newest["prediction"].now.index
            output = own if target is None else pairing.model.class_index(target)
            self.case_pane.editor.show_study(newest["study"], output)

    def _show_waiting(self) -> None:
        speed = self.explaining.speed
        if not self.explaining.waiting or speed is None:
            self.slow_note.hide()
        elif self.slow_note.isHidden():
            # The estimate allows for the longest search, and most end well before it.
            longest = duration(speed.seconds)
            text = f"This model is slow: a case can take {longest}. First results come sooner."
            self.slow_note.show_message(text, actions=[("Start", self.start)])

    def _halt(self) -> None:
        self.explaining.stop()
        self.session.stop_scoring()
        if self._trust_check.busy:
            self._trust_check.stop()

    def _restart(self) -> None:
        self._halt()
        self.host_note.end_process()
        self.start()

    def _show_trust(self, shown: bool) -> None:
        if shown:
            self.expand(self.shap, False)
        self.header.trust.setText("Close check" if shown else "Trust check")
        self._columns.show_spare(shown)
        self._trust_check.set_wanted(shown)
        self.status_changed.emit()

    def _retarget(self) -> None:
        self.explaining.redo("shap", "lime")
        self._show_study()

    def _highlight(self, part: Part | None) -> None:
        self.case_pane.editor.highlight(part)
        self.trust.highlight(part)
        for pane in self.panes.values():
            pane.highlight(part)


def _actual(pairing: Pairing, row: int) -> str | None:
    outcome = pairing.table[pairing.outcome].iloc[[row]]
    if outcome.hasnans:
        return None
    return outcome_name(pairing.model, outcome.iloc[0], truth_of(pairing.model, outcome)[0])
