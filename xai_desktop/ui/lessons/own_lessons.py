"""The way from the page of contents to teachers' own lessons, with those that were left unsaved."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from xai_desktop.faults import problem
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.menus import add_action
from xai_desktop.ui.widgets import InlineMessage, button, no_mnemonic, row
from xai_desktop.ui.widgets.messages import Action
from xai_desktop.workspace.classroom.kept import KeptDraft, kept_drafts
from xai_desktop.workspace.disk import DISK


class OwnLessons(QWidget):
    draft_wanted = Signal(str)  # the name of a kept one, or none for a new one

    def __init__(self, places: Iterable[Action], note: InlineMessage) -> None:
        super().__init__()
        self.jobs, self._note = jobs_of(self, note), note
        new = partial(self.draft_wanted.emit, "")
        self.make = button(tr("Make a lesson"), new, kind="quiet", icon_name="plus")
        self.open = button(tr("Open a lesson…"), kind="quiet", icon_name="folder-open")
        self.go_on, self.menu = button(tr("Go on with"), kind="quiet"), QMenu(self)
        self.go_on.setProperty("opens_menu", True)
        self.go_on.setMenu(self.menu)
        self.setLayout(row(self.go_on, self.make, self.open, spacing=6))
        for title, go in places:
            add_action(self.menu, no_mnemonic(title), go)
        self.go_on.setVisible(not self.menu.isEmpty())
        self.jobs.call("kept", kept_drafts, self._offer, self._fail, lane=DISK)

    def _offer(self, drafts: list[KeptDraft]) -> None:
        for at, (name, title) in enumerate(drafts):
            go = partial(self.draft_wanted.emit, name)
            entry, text = (
                tr("The unsaved lesson with no title"),
                tr("Your unsaved lesson with no title was kept."),
            )
            if title:
                entry = tr("The unsaved lesson “{title}”", title=title)
                text = tr("Your unsaved lesson “{title}” was kept.", title=title)
            add_action(self.menu, no_mnemonic(entry), go)
            if not at:
                self._note.show_message(text, "info", [(tr("Go on with it"), go)])
        self.go_on.setVisible(not self.menu.isEmpty())

    def _fail(self, error: BaseException) -> None:
        self._note.show_message(problem(error), "error")
