"""The Preparation tab, which follows what the opener has paired or has failed to pair."""

from xai_desktop.messages import tr
from xai_desktop.ui.menus import Menus, Undoable
from xai_desktop.ui.preparation.page import PreparationPage
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import column
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace


class PreparationView(View):
    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self._opener, self._add_companions = workspace.opener, menus.add_companions
        self.page: PreparationPage | None = None
        self._box = column()
        self.setLayout(self._box)
        self._opener.subject_changed.connect(self._follow_subject)

    @property
    def undoable(self) -> Undoable:
        return self.page.drafting if self.page else self.workspace

    def go_to(self, place: str) -> None:
        """A page that was closed comes back with its changes."""
        if self.page is None and (subject := self._opener.subject):
            self.page = page = PreparationPage(subject, self._opener, self._add_companions)
            page.closed.connect(self.finished)
            page.production.row_requested.connect(self._explain)
            page.drafting.busy_changed.connect(self.status_changed.emit)
            self._box.addWidget(page)
        if self.page and place:
            self.page.show_sheet(place)
        self.status_changed.emit()

    def status(self) -> Status:
        if self.page is None:
            return Status()
        drafting = self.page.drafting
        if drafting.busy:
            return Status(drafting.doing or tr("Checking the preparation"), busy=True)
        return Status() if drafting.is_checked else Status(tr("Stopped"), can_start=True)

    def start(self) -> None:
        if self.page:
            self.page.drafting.check()

    def stop(self) -> None:
        if self.page:
            self.page.drafting.stop()

    def shut_down(self) -> None:
        self.stop()

    def _follow_subject(self) -> None:
        page, subject = self.page, self._opener.subject
        if page is None:
            return
        draft = page.drafting.draft
        if subject is None or not draft.is_about(subject.pieces):
            shown, self.page = self.isVisible(), None
            page.drafting.stop()
            discard(page)
            # A vectorizer makes a text model of the same file, which needs another page.
            if shown and subject and subject.pieces.source.files == draft.pieces.source.files:
                self.go_to("companions")
            else:
                self.finished.emit()
            return
        applied = page.applying and subject.pieces.source == draft.source
        page.applying = False
        page.drafting.follow(subject, applied)
        if applied and subject.fed:
            self.finished.emit()

    def _explain(self, row: int) -> None:
        if (subject := self._opener.subject) and subject.fed:
            self.workspace.apply(ChooseRow(row))
            self.view_wanted.emit("explain")
