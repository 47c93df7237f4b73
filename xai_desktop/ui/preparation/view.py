"""The Preparation tab, which follows what the opener has paired or has failed to pair."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from xai_desktop.ui.preparation.drafting import Drafting
from xai_desktop.ui.preparation.page import PreparationPage
from xai_desktop.ui.status import Status
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import column
from xai_desktop.ui.widgets.layout import discard

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window


class PreparationView(View):
    finished = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._opener = window, window.opener
        self.page: PreparationPage | None = None
        self._row = 0  # the one that was being explained
        self._box = column()
        self.setLayout(self._box)
        self._opener.subject_changed.connect(self._follow_subject)
        self._opener.status_changed.connect(self._follow_opener)

    @property
    def undoable(self) -> Drafting | None:
        return self.page.drafting if self.page else None

    def show_sheet(self, name: str = "") -> None:
        """A page that was closed comes back with its changes."""
        if self.page is None and (subject := self._opener.subject):
            self.page = page = PreparationPage(subject, self._opener)
            page.closed.connect(self.finished)
            page.production.row_requested.connect(self._explain)
            page.drafting.busy_changed.connect(self.status_changed)
            self._box.addWidget(page)
        if self.page and name:
            self.page.show_sheet(name)
        self.status_changed.emit()

    def status(self) -> Status:
        if self.page is None:
            return Status()
        drafting = self.page.drafting
        if drafting.busy:
            return Status(drafting.doing or "Checking the preparation", busy=True)
        return Status() if drafting.is_checked else Status("Stopped", can_start=True)

    def start(self) -> None:
        if self.page:
            self.page.drafting.check()

    def stop(self) -> None:
        if self.page:
            self.page.drafting.stop()

    def _follow_opener(self) -> None:
        if self._opener.status:
            self._row = self.session.state.row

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
                self.show_sheet("companions")
            else:
                self.finished.emit()
            return
        applied = page.applying and subject.pieces.source == draft.source
        page.applying = False
        page.drafting.follow(subject, applied)
        if applied and subject.fed:
            self.session.choose_row(min(self._row, len(draft.table) - 1))
            self.finished.emit()

    def _explain(self, row: int) -> None:
        if (subject := self._opener.subject) and subject.fed:
            self.session.choose_row(row)
            self._window.show_view("explain")
