"""The Project menu: the workspace's models, data sets and pinned cases."""

from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from xai_desktop.ui.menus import add_action, empty
from xai_desktop.ui.widgets import no_mnemonic
from xai_desktop.ui.widgets.chooser import chooser
from xai_desktop.workspace.commands import RemovePairing, Select, TogglePin
from xai_desktop.workspace.document import data_set_of, model_of, pin_title, title_of
from xai_desktop.workspace.workspace import Workspace


class ProjectMenu:
    """`switch` stands in the window's top line, once there is more than one pairing."""

    def __init__(self, workspace: Workspace, menu: QMenu) -> None:
        self._workspace, apply = workspace, workspace.apply
        self._listed: object = None
        self.add = add_action(menu, "&Add a model or data…", keys="Ctrl+Shift+O")
        self.pairings = menu.addMenu("&Model and data")
        self._choices = QActionGroup(self.pairings)
        self.remove = add_action(
            menu, "&Remove this model and data", partial(apply, RemovePairing())
        )
        menu.addSeparator()
        self.pin = add_action(menu, "&Pin this case", partial(apply, TogglePin()), "Ctrl+D")
        self.pin.setCheckable(True)
        self.pins = menu.addMenu("Pinned &cases")
        self.switch = chooser("Model and data", 340)
        self.switch.activated.connect(lambda at: apply(Select(workspace.pairings[at])))
        workspace.changed.connect(self._follow)
        workspace.saver.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        is_open = bool(document.states) and not workspace.saver.shown
        has_several = is_open and len(document.states) > 1
        for action in (self.add, self.pairings.menuAction(), self.pin):
            action.setEnabled(is_open)
        self.remove.setEnabled(has_several)
        self.pin.setChecked(is_open and document.current.case in document.current.pins)
        self.pins.setEnabled(is_open and any(state.pins for state in document.states))
        self.switch.setVisible(has_several)
        listing = document.selected, [(state.pairing, state.pins) for state in document.states]
        if listing != self._listed:
            self._listed = listing
            self._list_pairings()
            self._list_pins()

    def _list_pairings(self) -> None:
        """Every model with every data set. Those that are not paired yet can be."""
        workspace, selected = self._workspace, self._workspace.pairing
        self.switch.clear()
        self.switch.addItems([workspace.title(pairing) for pairing in workspace.pairings])
        self.switch.setCurrentIndex(workspace.document.selected)
        empty(self.pairings)
        for pairing in workspace.pairings:
            select = partial(workspace.apply, Select(pairing))
            action = add_action(self.pairings, no_mnemonic(workspace.title(pairing)), select)
            action.setCheckable(True)
            action.setActionGroup(self._choices)
            action.setChecked(pairing is selected)
        self.pairings.addSeparator()
        named = partial(title_of, among=workspace.models + workspace.data_sets)
        paired = {(model_of(each), data_set_of(each)) for each in workspace.pairings}
        for model in workspace.models:
            for data_set in (each for each in workspace.data_sets if (model, each) not in paired):
                pair = partial(workspace.opener.pair, model, data_set)
                add_action(
                    self.pairings,
                    no_mnemonic(f"Pair {named([model])} with {named([data_set])}"),
                    pair,
                )

    def _list_pins(self) -> None:
        states = self._workspace.document.states
        empty(self.pins)
        for state in (state for state in states if state.pins):
            if states[1:]:
                add_action(self.pins, no_mnemonic(self._workspace.title(state.pairing))).setEnabled(
                    False
                )
            for pin in state.pins:
                show = partial(self._workspace.apply, Select(state.pairing, pin))
                add_action(self.pins, no_mnemonic(pin_title(state.pairing, pin)), show)
