"""Opens the pages through which applications come in: typed, corrected or imported."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from xai_desktop.faults import problem
from xai_desktop.lending.applicants import Applicant
from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import Phrase
from xai_desktop.ui.customer.application_page import ApplicationPage
from xai_desktop.ui.customer.import_page import ImportPage
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.lending import LendingSession

_TAKEN = Phrase("The register has an application with this ID. Find it, or give another.")


class Intake(QObject):
    opened = Signal(object)  # a page
    cancelled = Signal()
    submitted = Signal(object)  # an `Applicant`
    imported = Signal(object)  # the day's `Applicants`

    def __init__(self, lending: LendingSession, parent: QObject) -> None:
        super().__init__(parent)
        self._lending, self.jobs = lending, jobs_of(self)
        self._asked: object = None

    @property
    def correctable(self) -> Applicant | None:
        """Also one that could not be decided, so that what was typed is not lost."""
        lending, wanted = self._lending, self._lending.wanted
        if lending.work:
            return None if lending.is_record else lending.work.applicant
        if lending.problem and lending.applicants and isinstance(wanted, int):
            return lending.applicants.at(wanted)
        return wanted if lending.problem and isinstance(wanted, Applicant) else None

    def correct(self) -> None:
        self.fill_in(self.correctable)

    def ask_about_faults(self) -> None:
        """Once, so that the form can be left."""
        if (faults := self._lending.faults) and faults is not self._asked:
            self._asked = faults
            self.correct()

    def fill_in(self, start: Applicant | None = None) -> None:
        lending = self._lending
        assert lending.decider is not None
        page = ApplicationPage(lending.decider, start, lending.is_in_file)
        page.submitted.connect(self.submitted if start else partial(self._check_id, page))
        page.cancel.clicked.connect(self.cancelled)
        if original := start and lending.original(start):
            page.revert.clicked.connect(lambda: self.submitted.emit(original))
        page.revert.setVisible(bool(original))
        self.opened.emit(page)
        if lending.faults:
            page.show_faults(lending.faults)

    def take_file(self) -> ImportPage:
        assert self._lending.decider is not None
        page = ImportPage(self._lending.decider, len(self._lending.applicants or ()))
        page.imported.connect(self.imported)
        page.cancel.clicked.connect(self.cancelled)
        self.opened.emit(page)
        return page

    def _check_id(self, page: ApplicationPage, who: Applicant) -> None:
        """A new application must not take the ID of one from another day."""

        def go_on(entry: Entry | None) -> None:
            if isValid(page) and page.isVisible():
                page.refuse("reference", _TAKEN) if entry else self.submitted.emit(who)

        def fail(error: BaseException) -> None:
            if isValid(page):
                page.message.show_message(problem(error), "error")

        known = partial(self._lending.registrar.read, lambda its: its.latest(who.key), None)
        self.jobs.call("ID", known, go_on, fail, lane=DISK)
