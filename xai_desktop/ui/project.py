"""The Project menu: the workspace's models, data sets and pinned cases."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QFileDialog

from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.ui.menus import Menus, add_action, empty
from xai_desktop.ui.widgets import InlineMessage, no_mnemonic
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.workspace.commands import RemovePairing, Revisit, Select
from xai_desktop.workspace.document import Member, data_set_of, model_of, pin_title, title_of
from xai_desktop.workspace.workspace import Workspace


class ProjectMenu:
    """`switch` stands in the window's top line, once there is more than one pairing."""

    def __init__(self, workspace: Workspace, menus: Menus, news: InlineMessage) -> None:
        self._renew, self._news = menus.renew, news
        self._told: tuple[str, object] | None = None  # and of which pairings it is true
        self._workspace, apply, menu = workspace, workspace.apply, menus.project
        self._listed: object = None
        self.add = menus.add
        self.pairings = menu.addMenu(tr("&Model and data"))
        self._choices = QActionGroup(self.pairings)
        self.remove = add_action(menu, tr("&Remove this model and data"), self._remove)
        menu.addSeparator()
        self.pin = add_action(
            menu, tr("&Pin this case to the report"), workspace.toggle_pin, "Ctrl+D"
        )
        self.pin.setCheckable(True)
        self.pins = menu.addMenu(tr("Pinned &cases"))
        self.switch = chooser(tr("Model and data"), 340)
        self.switch.setMinimumWidth(120)  # it gives way to the menus and tabs
        self.switch.activated.connect(lambda at: apply(Select(workspace.pairings[at])))
        workspace.changed.connect(self._follow)
        workspace.opener.data_replaced.connect(self._tell)
        workspace.saver.changed.connect(self._follow)
        self._follow()

    def choose_newer_data(self, data_set: Member) -> None:
        title = tr("Replace “{name}”", name=data_set.name)
        folder = self._workspace.preferences.text("folder")
        if file := QFileDialog.getOpenFileName(self.switch.window(), title, folder)[0]:
            self._workspace.preferences.update(folder=str(Path(file).parent))
            self._workspace.opener.replace_data(data_set, file)

    def _remove(self) -> None:
        workspace, before = self._workspace, self._workspace.document
        name = workspace.title(before.current.pairing)
        workspace.apply(RemovePairing())
        if count := len(before.outline.entries) - len(workspace.document.outline.entries):
            texts = (
                "“{name}” was removed, and with it {count:,} pin. Undo brings both back.",
                "“{name}” was removed, and with it {count:,} pins. Undo brings them back.",
            )
            self._tell(Phrase(texts, name=name, count=count))

    def _tell(self, news: Message) -> None:
        self._news.show_message(news.text)
        self._told = news.text, self._workspace.pairings

    def _list_data_files(self) -> None:
        """An example or a stand-in stays with its own data."""
        workspace = self._workspace
        fixed = {data_set_of(each) for each in workspace.pairings if not each.source.model}
        empty(self._renew)
        for data_set in (each for each in workspace.data_sets if each not in fixed):
            name = no_mnemonic(title_of([data_set], workspace.data_sets))
            title = tr("Replace {name}…", name=name)
            add_action(self._renew, title, partial(self.choose_newer_data, data_set))

    def _follow(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        if self._told and self._told[1] != workspace.pairings:  # as after Undo
            if self._told[0] == self._news.text():
                self._news.clear()
            self._told = None
        is_open = bool(document.states) and not workspace.saver.shown
        has_several = is_open and len(document.states) > 1
        for action in (self.add, self.pairings.menuAction(), self.pin):
            action.setEnabled(is_open)
        self.remove.setEnabled(has_several)
        self.pin.setChecked(is_open and document.pin_of_case() is not None)
        pins = [(each.pairing, document.outline.cases_of(each.token)) for each in document.states]
        self.pins.setEnabled(is_open and any(cases for _, cases in pins))
        self.switch.setVisible(has_several)
        listing = document.selected, pins
        if listing != self._listed:
            self._listed = listing
            self._list_pairings()
            self._list_pins()
            self._list_data_files()
        self._renew.setEnabled(is_open and not self._renew.isEmpty())

    def _list_pairings(self) -> None:
        """Every model with every data set. Those that are not paired yet can be."""
        workspace, selected = self._workspace, self._workspace.pairing
        offer(self.switch, [*map(workspace.title, workspace.pairings)], workspace.document.selected)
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
                title = tr("Pair {model} with {data}", model=named([model]), data=named([data_set]))
                add_action(self.pairings, no_mnemonic(title), pair)

    def _list_pins(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        empty(self.pins)
        for state in document.states:
            pins = document.outline.cases_of(state.token)
            if pins and document.states[1:]:
                add_action(self.pins, no_mnemonic(workspace.title(state.pairing))).setEnabled(False)
            for pin in (pin for pin in pins if state.has_row(pin.case)):
                show = partial(workspace.apply, Revisit(pin))
                add_action(self.pins, no_mnemonic(pin_title(state.pairing, pin.case)), show)
