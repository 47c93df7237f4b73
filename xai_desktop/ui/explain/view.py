"""The Explain tab: rows at the left, the case in the middle, its explanations at the right."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from PySide6.QtGui import QActionGroup, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from xai_desktop.engine.feeding.outcomes import truth_of
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import DOUBTFUL, Part, Result
from xai_desktop.engine.summary import summarise
from xai_desktop.messages import tr
from xai_desktop.ui.explain.layout import Columns
from xai_desktop.ui.explain.panes.case import CasePane
from xai_desktop.ui.explain.panes.comparison import ComparisonButton
from xai_desktop.ui.explain.panes.host_note import HostNote
from xai_desktop.ui.explain.panes.join import Joining
from xai_desktop.ui.explain.panes.model import ModelPane
from xai_desktop.ui.explain.panes.prediction import PredictionHeader
from xai_desktop.ui.explain.panes.rows import RowBrowser
from xai_desktop.ui.explain.panes.top_classes import (
    FEW_CLASSES,
    MANY_CLASSES,
    TopClasses,
    brief_words,
    briefly,
)
from xai_desktop.ui.explain.panes.trust import TrustPane
from xai_desktop.ui.explain.wiring import connect_controls, hold_found_rule, why_no_prediction
from xai_desktop.ui.menus import Keys, Menus, add_action
from xai_desktop.ui.methods import PANES
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.methods.card import MethodCard
from xai_desktop.ui.methods.counterfactual import CounterfactualPane
from xai_desktop.ui.methods.shap import ShapPane
from xai_desktop.ui.status import duration
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.ui.widgets.card import Card
from xai_desktop.workspace.analyses import Predicted
from xai_desktop.workspace.commands import SetOptions
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import outcome_name
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace


class ExplainView(View):
    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.explaining, self._scoring = workspace.explaining, workspace.scoring
        self.model_pane = ModelPane(workspace, self._open_menu(menus))
        self.browser, self.case_pane = RowBrowser(workspace), CasePane(workspace)
        self.header, self.trust = PredictionHeader(), TrustPane()
        self.slow_note, self.host_note = InlineMessage(), HostNote(workspace)
        self.classes = TopClasses()
        usual = (name for name, each in METHODS.items() if not (each.on_request or each.needs))
        self.panes = {name: PANES[name]() for name in usual}
        # Like the trust check, these take the lower panes' place.
        self.change = CounterfactualPane()
        self.gradient_panes = {name: PANES[name]() for name, each in METHODS.items() if each.needs}
        self._cards = {**self.panes, **self.gradient_panes, self.change.name: self.change}
        self._beside: MethodCard = self.panes["shap"]  # a photo has one at a time
        # These two have controls beyond their settings: the class to explain, and the rule.
        self.shap = cast(ShapPane, self.panes["shap"])
        self.anchor = cast(AnchorPane, self.panes["anchor"])
        self.comparison = ComparisonButton(workspace)
        self._joining = Joining(workspace)
        self.join = self._joining.button
        self._brief_words: dict[str, str] = {}  # for a photo's classes
        self._options: object = None  # the document's, as the panes last took them
        self._lay_out()
        self._connect()
        self._commands = self._add_commands(menus)
        if workspace.pairing:
            self._show_pairing()
            self._show_document()
            for name, result in self.explaining.newest.items():
                self._arrived(name, result)

    def status(self) -> Status:
        status, scoring = self.explaining.status(), self._scoring
        if scoring.progress is not None and not status.busy and not status.can_start:
            return Status(tr("Scoring all rows"), True, scoring.progress)
        unscored = scoring.can_start and not scoring.problem
        return replace(status, can_start=True) if unscored and not status.busy else status

    def start(self) -> None:
        self.host_note.clear()
        if self.explaining.status().can_start:
            self.explaining.start()
        self._scoring.start()

    def stop(self) -> None:
        self._halt()
        self.host_note.interrupt()

    def go_to(self, place: str) -> None:
        self.case_pane.editor.take_focus()

    def takes_file(self, path: str) -> bool:
        return self.case_pane.takes_picture(path)

    def shut_down(self) -> None:
        if not any(pane.expanded for pane in self._cards.values()):
            self._columns.remember()

    def expand(self, chosen: MethodCard, expanded: bool) -> None:
        if expanded:
            self.header.trust.setChecked(False)
            self.explaining.request(self.change.name, chosen is self.change)
            self._show_beside(chosen)
        for pane in self._cards.values():
            pane.set_expanded(expanded and pane is chosen)
        self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._commands.setEnabled(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._commands.setEnabled(False)

    def _open_menu(self, menus: Menus) -> QMenu:
        """The Model pane's share of the File menu."""
        menu = QMenu(self)
        menu.addActions([menus.open, menus.open_folder, menus.open_hub, menus.import_table])
        menu.addActions([menus.recent.menuAction(), menus.examples.menuAction()])
        menu.addSeparator()
        menu.addActions([menus.check_table, menus.python])
        return menu

    def _add_commands(self, menus: Menus) -> QActionGroup:
        """They are disabled, as a group, until the tab is shown."""

        def toggle(pane: MethodCard) -> None:
            self.expand(pane, not pane.expanded)

        step, subset, go, edit = self.browser.step, self.browser.show_subset, menus.go, menus.edit
        hold_rule = partial(hold_found_rule, self.workspace, self.explaining)
        actions = [
            add_action(go, tr("&Next row"), partial(step, 1), "Ctrl+]"),
            add_action(go, tr("&Previous row"), partial(step, -1), "Ctrl+["),
            add_action(go, tr("&Mistakes"), partial(subset, "mistakes"), "Ctrl+Shift+M"),
            add_action(go, tr("&Borderline cases"), partial(subset, "borderline"), "Ctrl+Shift+B"),
            add_action(go, tr("&Filter rows"), self.browser.filter.setFocus, Keys.Find),
            add_action(
                edit, tr("&Edit the case"), lambda: self.case_pane.editor.setFocus(), "Ctrl+E"
            ),
            add_action(edit, tr("&Build a rule by hand"), hold_rule, "Ctrl+B"),
            add_action(menus.view, tr("T&rust check"), self.header.trust.toggle, "Ctrl+T"),
            add_action(menus.view, tr("&What would change it"), self._toggle_change, "Ctrl+G"),
        ]
        for at, pane in enumerate(self.panes.values(), 1):
            title = tr("Expand {pane}", pane=pane.accessibleName())
            actions.append(add_action(menus.view, title, partial(toggle, pane), f"Ctrl+{at}"))
        group = QActionGroup(self)
        for action in actions:
            group.addAction(action)
        group.setEnabled(False)
        return group

    def _lay_out(self) -> None:
        self._columns = Columns(
            self.preferences,
            left=(self.model_pane, self.classes, self.browser),
            middle=self.case_pane,
            above=(self.header, self.host_note, self.slow_note),
            charts=tuple(self.panes.values()),
            spares=(self.trust, self.change, *self.gradient_panes.values()),
        )
        self.classes.hide()
        self.setLayout(column(self._columns, margins=(GRID, 4, GRID, 0)))
        self.shap.add_remedy(self.join)
        self.shap.add_comparison(self.comparison)

    def _connect(self) -> None:
        workspace, explaining = self.workspace, self.explaining
        workspace.pairing_changed.connect(self._show_pairing)
        workspace.decision_changed.connect(self._show_editor)  # it names the classes
        workspace.changed.connect(self._show_document)
        self._scoring.changed.connect(self.status_changed.emit)
        explaining.outdated.connect(self._outdated)
        explaining.arrived.connect(self._arrived)
        explaining.failed.connect(self._failed)
        explaining.withdrawn.connect(self._withdrawn)
        explaining.status_changed.connect(self._show_waiting)
        explaining.status_changed.connect(self.status_changed.emit)
        self.model_pane.preparation_requested.connect(self.preparation_wanted)
        self.host_note.restart_requested.connect(self._restart)
        self.header.trust.toggled.connect(self._show_trust)
        self.header.scores.contrast_requested.connect(self.shap.ask)
        self.classes.asked.connect(self._ask)
        self.case_pane.method_chosen.connect(self._follow_editor)
        self.header.change.clicked.connect(self._toggle_change)
        self.header.pin.clicked.connect(lambda: workspace.toggle_pin())
        explaining.requests_changed.connect(self._show_change)
        self.change.closed.connect(self._toggle_change)
        self.trust.part_hovered.connect(self._highlight)
        self.case_pane.part_hovered.connect(self._highlight)
        for pane in self._cards.values():
            pane.part_hovered.connect(self._highlight)
            pane.options_changed.connect(partial(self._set_options, pane))
            pane.expand_toggled.connect(partial(self.expand, pane))
            connect_controls(pane, workspace, explaining)

    def _set_options(self, pane: MethodCard) -> None:
        gesture = None if pane is self.change else pane.name  # each lock is undone by itself
        self.workspace.apply(SetOptions(pane.name, pane.options(), gesture=gesture))

    def _show_pairing(self) -> None:
        pairing = self.workspace.pairing
        assert pairing is not None
        self.header.clear()
        self.trust.clear()
        self.classes.show_prediction(None)
        for pane in self._cards.values():
            pane.clear()
        self.header.change.setVisible(offered := pairing.kind in METHODS[self.change.name].kinds)
        self.change.offer([each.name for each in getattr(pairing, "columns", ())])
        if not offered:
            self.explaining.request(self.change.name, False)
        self._show_change()
        self.join.hide()
        self.shap.forget_model()
        self.model_pane.show_pairing()
        self.browser.show_pairing()
        self._show_editor()

    def _show_editor(self) -> None:
        self.case_pane.show_pairing()
        pairing, editor = self.workspace.pairing, self.case_pane.editor
        assert pairing is not None
        for pane in (self.header, self.shap):
            pane.set_narrow(self._is_photo)
        self._brief_words = brief_words(pairing.model) if self._is_photo else {}
        lists_classes = self._is_photo and len(pairing.model.classes or ()) > 2
        self.classes.setVisible(lists_classes)
        self.classes.count = FEW_CLASSES if len(pairing.table) > 1 else MANY_CLASSES
        self.browser.setVisible(len(pairing.table) > 1 or not lists_classes)
        if self._is_photo:
            self.expand(self.shap, False)
        self._follow_editor()
        self._columns.make_room(editor.room)

    @property
    def _is_photo(self) -> bool:
        return self.case_pane.editor.room == "most"

    def _arrange(self) -> None:
        spare: Card | None = self.gradient_panes.get(self._beside.name)
        if self.header.trust.isChecked():
            spare = self.trust
        elif self.change.name in self.explaining.requested:
            spare = self.change
        expanded = next((pane for pane in self._cards.values() if pane.expanded), None)
        alone = expanded or ((spare or self._beside) if self._is_photo else None)
        offered = [self._cards[method.name] for method in self.explaining.methods]
        self._columns.show_panes(offered, spare, alone, expanded is not None)

    def _follow_editor(self) -> None:
        """The method that is drawn on the case is worked out, and has its pane on view."""
        chosen = self.case_pane.editor.method
        for name in self.gradient_panes:
            if METHODS[name].on_request:
                self.explaining.request(name, name == chosen)
        if chosen != "none":
            self._beside = self._cards[chosen or "shap"]
        expanded = [pane for pane in self._cards.values() if pane.expanded]
        if self._is_photo or chosen in self.gradient_panes:
            self.header.trust.setChecked(False)
        if self._is_photo or any(
            pane.name in self.gradient_panes for pane in (self._beside, *expanded)
        ):
            for pane in self._cards.values():
                pane.set_expanded(bool(expanded) and pane is self._beside)
        self._show_question()
        self._arrange()

    def _show_beside(self, pane: MethodCard) -> None:
        self._beside = pane
        self.case_pane.editor.choose_method(pane.name)

    def _ask(self, target: Any, versus: Any) -> None:
        """Only SHAP sets two classes against each other, and a rule is of the predicted one."""
        self.shap.ask(target, versus)
        if versus is not None or self.case_pane.editor.method in ("anchor", "none"):
            self._show_beside(self.shap)
        self._show_question()

    def _show_document(self) -> None:
        document = self.workspace.document
        self.header.pin.show_pinned(document.pin_of_case() is not None)
        self.browser.show_state()
        self.case_pane.show_state()
        self.anchor.set_hand_built(self.workspace.state.held is not None)
        if document.options != self._options:
            self._options = document.options
            for name, pane in self._cards.items():
                pane.set_options(document.options.get(name, {}))
        if document.target != self.shap.target:
            self.shap.set_target(document.target)
        if self._is_photo:
            self._show_question()
        if "study" in self.explaining.newest:  # the class that its curves are of may be another
            self._show_study()

    def _show_question(self) -> None:
        """The rival is marked only while it is part of what the photo shows."""
        is_contrasted = self._beside is self.shap
        self.classes.show_question(self.shap.target, self.shap.versus if is_contrasted else None)

    def _outdated(self, name: str) -> None:
        if name in self._cards:
            self._cards[name].set_stale(True)
        elif name == "prediction":
            self.header.set_stale()
            self.classes.set_stale(True)
        elif name == "trust":
            self.trust.set_stale(True)

    def _arrived(self, name: str, result: Any) -> None:
        if name == "prediction":
            self._show_prediction(result)
        elif name == "study":
            self._show_study()
        elif name == "trust":
            self.trust.show_result(result, self.case_pane.editor.thumbnails)
        else:
            editor, result = self.case_pane.editor, briefly(result, self._brief_words)
            editor.show_result(result)  # first, so that its picture is the one that was explained
            self._cards[name].show_result(self._without_model_notices(result), editor.thumbnails)
        if name == "shap" and result.parts:
            self.header.show_summary(summarise(self.explaining.newest["prediction"].now, result))
            self._joining.follow(result)

    def _without_model_notices(self, result: Result) -> Result:
        """The model pane shows those once; here they would hide the method's own."""
        shown = self.workspace.pairing.notices if self.workspace.pairing else ()
        said = {each.text for each in shown if each.code != DOUBTFUL}  # saved ones differ inside
        kept = (each for each in result.notices if each.text not in said)
        return replace(result, notices=tuple(kept))

    def _failed(self, name: str, text: str) -> None:
        if name in self._cards:
            self._cards[name].show_error(text)
            self.case_pane.editor.withdraw(name)
        elif name == "prediction":
            self.header.show_error(text)
            self.classes.show_prediction(None)
        elif name == "trust":
            self.trust.show_error(text)
        if name in self.panes:
            self.trust.clear()

    def _withdrawn(self, name: str) -> None:
        if name in self._cards:
            self._cards[name].clear()
            self.case_pane.editor.withdraw(name)
        elif name == "prediction":
            self.header.clear(why_no_prediction(self.explaining))
            self.classes.show_prediction(None)
        if name in self.panes or name == "trust":
            self.trust.clear()

    def _show_prediction(self, predicted: Predicted) -> None:
        pairing, state = self.workspace.pairing, self.workspace.state
        assert pairing is not None
        before = predicted.before and briefly(predicted.before, self._brief_words)
        self.header.show_prediction(
            briefly(predicted.now, self._brief_words), before, pairing.outcome
        )
        if not self.classes.isHidden():
            self.classes.show_prediction(predicted.now)
        self.host_note.clear()
        is_row = not (pairing.is_custom(state) or pairing.unedited(state))
        known = pairing.outcome is not None and is_row
        self.header.show_actual(_actual(pairing, state.row) if known else None)
        self.case_pane.editor.parts = predicted.parts
        for pane in self._cards.values():
            pane.set_context(pairing.kind, predicted.now)

    def _show_study(self) -> None:
        newest = self.explaining.newest
        output = newest["prediction"].now.explained(self.shap.target)
        self.case_pane.editor.show_study(newest["study"], output)

    def _show_waiting(self) -> None:
        speed = self.explaining.speed
        if not self.explaining.waiting or speed is None:
            self.slow_note.hide()
        elif self.slow_note.isHidden():
            # The estimate allows for the longest search, and most end well before it.
            longest = duration(speed.seconds)
            text = tr(
                "This model is slow: a case can take {duration}. First results come sooner.",
                duration=longest,
            )
            again = [(tr("Time it again"), self.explaining.time_again)] if speed.cost else []
            self.slow_note.show_message(text, actions=[(tr("Start"), self.start), *again])

    def _halt(self) -> None:
        self.explaining.stop()
        self._scoring.stop()

    def _restart(self) -> None:
        self._halt()
        self.host_note.end_process()
        self.start()

    def _show_trust(self, shown: bool) -> None:
        if shown:
            self.explaining.request(self.change.name, False)
            self.expand(self.shap, False)
        self.header.trust.setText(tr("Close check") if shown else tr("Trust check"))
        self._arrange()
        self.explaining.check_trust(shown)

    def _toggle_change(self) -> None:
        name = self.change.name
        if not self.header.change.isHidden():
            self.explaining.request(name, name not in self.explaining.requested)

    def _show_change(self) -> None:
        shown = self.change.name in self.explaining.requested
        self.header.change.setChecked(shown)
        if shown != (self._columns.bottom.currentWidget() is self.change):
            if shown:
                self.header.trust.setChecked(False)
            self.expand(self.shap, False)

    def _highlight(self, part: Part | None) -> None:
        self.case_pane.editor.highlight(part)
        self.trust.highlight(part)
        for pane in self._cards.values():
            pane.highlight(part)


def _actual(pairing: Pairing, row: int) -> str | None:
    outcome = pairing.table[pairing.outcome].iloc[[row]]
    if outcome.hasnans:
        return None
    return outcome_name(pairing.model, outcome.iloc[0], truth_of(pairing.model, outcome)[0])
