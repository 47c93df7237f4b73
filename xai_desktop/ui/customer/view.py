"""The Customer tab: one application's decision in plain words, its letter, and the policy."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from xai_desktop.catalogue import speaking
from xai_desktop.lending.applicants import Applicant, Applicants
from xai_desktop.lending.register.entry import Entry
from xai_desktop.messages import tr
from xai_desktop.ui.customer.decision_page import DecisionPage
from xai_desktop.ui.customer.desk_note import DeskNote
from xai_desktop.ui.customer.intake import Intake
from xai_desktop.ui.customer.letter_page import LetterPage
from xai_desktop.ui.customer.mailing import Mailing
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.customer.policy_page import PolicyPage
from xai_desktop.ui.customer.presentation import Presentation
from xai_desktop.ui.customer.record_note import RecordNote
from xai_desktop.ui.customer.register_note import RegisterNote
from xai_desktop.ui.customer.search_page import SearchPage
from xai_desktop.ui.customer.toolbar import CustomerTools, Place, explain
from xai_desktop.ui.menus import Menus, Undoable
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import button, column
from xai_desktop.workspace.reviewing import Wanted
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace, is_saved_work


class _NoHistory:
    can_undo = can_redo = False

    def undo(self) -> None: ...
    def redo(self) -> None: ...


class CustomerView(View):
    shows_decision = True

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.lending = lending = workspace.lending
        self.intake = intake = Intake(lending, self)
        self.mailing = Mailing(workspace, self)
        self.presentation = Presentation(self)
        self.tools, self.search_page = CustomerTools(lending), SearchPage(workspace)
        self.decision_page, self.letter_page = DecisionPage(lending), LetterPage(lending)
        self.form: Any = None  # a page that has the tab to itself, while one is open
        self.note = words("", 1.25, tone="muted")
        self.message = DeskNote(lending.dockets, self.presentation)
        self.record_note, self.register_note = RecordNote(workspace.jobs()), RegisterNote(lending)
        self.end = button(tr("End the presentation"), lambda: self._present(False), kind="quiet")
        self._escape = QShortcut(Qt.Key.Key_Escape, self, lambda: self._present(False))
        self._is_new_pairing = True  # nothing has been prepared for it
        self._wants_letter = False  # the letter is where the officer was, and comes back
        self._lay_out()
        self._connect_tools(menus)
        intake.opened.connect(self._open_form)
        intake.cancelled.connect(self._close_form)
        intake.submitted.connect(self._open)
        intake.imported.connect(self._take_in)
        lending.changed.connect(self._follow_lending)
        lending.reviewed.connect(self.status_changed.emit)
        self.message.latest_wanted.connect(self._open_latest)
        self.decision_page.actionable_wanted.connect(partial(self._edit_policy, "Columns"))
        self.decision_page.offered.connect(self._show_letter)
        self.letter_page.lender_wanted.connect(self._fill_in_lender)
        self.record_note.busy_changed.connect(self.status_changed)
        self.mailing.progressed.connect(self.status_changed)
        self.mailing.ended.connect(self.message.tell)
        self.mailing.ended.connect(self.search_page.refresh)
        workspace.pairing_changed.connect(self._follow_pairing)
        workspace.branch.changed.connect(self._follow_pairing)
        self._follow_lending()

    @property
    def undoable(self) -> Undoable:
        """Nothing while a form hides what would be undone."""
        return _NoHistory() if self.form else self.lending

    @property
    def hides_decision(self) -> bool:
        return self._pages.currentWidget() not in (self.decision_page, self.letter_page)

    def go_to(self, place: str) -> None:
        """A record has been reopened from the file at `place`, or from none."""
        self._wants_letter = False
        self._close_form()
        self.message.clear()
        self._show_decision()
        self.record_note.offer(Path(place) if place else None)

    def status(self) -> Status:
        lending = self.lending
        if lending.busy:
            return Status(lending.activity, True)
        if self.record_note.busy:
            return Status(tr("Checking the record"), True)
        return self.mailing.status or Status(can_start=self._is_stopped())

    def takes_file(self, path: str) -> bool:
        """Under a package, a table is the day's file."""
        if takes := bool(self.lending.package) and not is_saved_work(path):
            self.intake.take_file().open_file(Path(path))
        return takes

    def start(self) -> None:
        self.lending.decide(self.lending.wanted)

    def stop(self) -> None:
        self.mailing.stop()
        self.record_note.stop()
        if self.lending.busy:
            self.lending.stop()

    def may_close(self) -> bool:
        self._present(False)
        return self.message.may_close()

    def shut_down(self) -> None:
        self.mailing.stop()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._present(False)
            self.lending.keep()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        can_leave = self.tools.back.isVisible() and not self.letter_page.editor.isVisible()
        if event.key() == Qt.Key.Key_Escape and can_leave:
            self.tools.back.click()
        else:
            super().keyPressEvent(event)

    def _connect_tools(self, menus: Menus) -> None:
        tools, search = self.tools, self.search_page
        runs: dict[Any, Callable[[], object]] = {
            tools.next: partial(self._open, None),
            tools.back: self._leave_letter,
            tools.correct: self.intake.correct,
            tools.policy: self._edit_policy,
            tools.package: self._prepare_package,
            tools.register: self._show_register,
            tools.mail: self._mail,
            tools.save: menus.save_as.trigger,
            tools.present: partial(self._present, True),
            tools.letter: self._show_letter,
            search.new: self.intake.fill_in,
            search.take_in: self.intake.take_file,
            search.backlog: partial(self._show_register, "due"),
        }
        for tool, run in runs.items():
            tool.clicked.connect(lambda _=False, run=run: run())
        explain(search.new, "Ctrl+N", tr("Type in an application that is not in the file"))
        explain(
            search.take_in, "Ctrl+I", tr("The day's applications, from a file or a spreadsheet")
        )
        QShortcut(QKeySequence.StandardKey.Find, search, search.setFocus)
        search.chosen.connect(self._open)

    def _lay_out(self) -> None:
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note.setContentsMargins(200, 0, 200, 0)
        self._pages = QStackedWidget()
        for page in (self.note, self.search_page, self.decision_page, self.letter_page):
            self._pages.addWidget(page)
        notes = self.record_note, self.register_note, self.message
        page_layout = column(self.tools, *notes, margins=(GRID, 4, GRID, 0))
        page_layout.addWidget(self._pages, 1)
        page_layout.addWidget(self.end, 0, Qt.AlignmentFlag.AlignRight)
        self.setLayout(page_layout)

    def _follow_pairing(self) -> None:
        self._present(False)
        self.mailing.stop()
        self.search_page.clear()
        self.message.clear()
        self._wants_letter &= self.lending.has_same_applicants
        self._is_new_pairing = True
        self._close_form()
        self._follow_lending()
        if self.isVisible():
            self._catch_up()

    def _catch_up(self) -> None:
        """Nothing is prepared until the tab is looked at."""
        lending = self.lending
        if self._is_new_pairing and lending.pairing:
            self._is_new_pairing = False
            if lending.is_record:
                lending.load_policy()
            elif lending.policy:
                self._begin()
            else:
                lending.load_policy(self._begin)
        self._follow_lending()
        _focus(self.search_page)

    def _begin(self) -> None:
        if self.lending.policy:
            self.lending.decide(self.lending.wanted)
        elif not self.form:
            self._edit_policy()

    def _open(self, who: Wanted) -> None:
        self._wants_letter = False
        self.message.clear()
        self.search_page.clear()
        self.lending.show_entry(who) if isinstance(who, Entry) else self.lending.decide(who)
        self._close_form()

    def _is_stopped(self) -> bool:
        lending = self.lending
        is_asked = bool(lending.faults or (lending.recalled and lending.recalled.clash))
        is_short = not lending.decider or (lending.wanted is not None and not is_asked)
        return lending.can_decide and is_short and not lending.work

    def _follow_lending(self) -> None:
        lending = self.lending
        if not lending.is_record:
            self.record_note.offer(None)
        if not self.form:
            self._show_work()
            self.intake.ask_about_faults()
        self.status_changed.emit()

    def _show(self, page: QWidget) -> None:
        lending, presenting = self.lending, self.presentation.is_on
        old = self._pages.currentWidget()
        self._pages.setCurrentWidget(page)
        self.tools.setVisible(not presenting and page is not self.form)
        self.end.setVisible(presenting)
        self._escape.setEnabled(presenting)
        places: dict[QWidget, Place] = {self.search_page: "search", self.letter_page: "letter"}
        can_correct = bool(lending.decider and self.intake.correctable)
        self.tools.show_for(places.get(page, "decision"), can_correct)
        self.record_note.setVisible(bool(self.record_note.text()) and not presenting)
        is_hidden = presenting or page is self.form
        self.register_note.clear() if is_hidden else self.register_note.refresh()
        if page is not old and page is not self.note:
            _focus(self.tools.letter if page is self.decision_page and not presenting else page)

    def _show_work(self) -> None:
        self._show_letter() if self._wants_letter and self.lending.work else self._show_decision()

    def _show_decision(self) -> None:
        lending = self.lending
        self.decision_page.refresh(self.presentation.is_on)
        if lending.work:
            if lending.problem and not self.presentation.is_on:
                self.message.show_message(lending.problem, "error")
            self._show(self.decision_page)
        elif lending.decider and lending.wanted is None and not lending.problem:
            self.search_page.refresh()
            self._show(self.search_page)
        else:
            idle = "" if lending.policy else tr("Set a policy to begin.")
            if self._is_stopped():
                idle = tr("Stopped. To go on, click Start at the foot of the window.")
            doing = f"{lending.activity}…" if lending.busy else idle
            self.note.setText(lending.problem or lending.unfit or doing)
            self._show(self.note)

    def _leave_letter(self) -> None:
        self._wants_letter = False
        self.lending.keep()
        self._show_decision()
        self.tools.letter.setFocus()

    def _show_letter(self) -> None:
        self._wants_letter = True
        self.letter_page.refresh()
        self._show(self.letter_page)
        _focus(self.letter_page)

    def _present(self, on: bool) -> None:
        if on != self.presentation.is_on:
            with speaking(self.decision_page.audience.language(self.lending.work)):
                self.presentation.turn(on)
            self.message.follow_presentation()
            self._show_decision()
            _focus(self.decision_page if on else self.tools.present)

    def _open_latest(self, applicant: Applicant) -> None:
        self._open(None)
        self.lending.catch_up(applicant)

    def _open_form(self, form: QWidget) -> None:
        self._close_form()
        self.form = form
        self.message.clear()
        self._pages.addWidget(form)
        self._show(form)
        _focus(form)
        self.status_changed.emit()

    def _close_form(self) -> None:
        if form := self.form:
            self.form = None
            self._show_work()
            self._pages.removeWidget(form)
            if form is not vars(self).get("_register_page"):
                form.deleteLater()
            self.status_changed.emit()

    def _edit_policy(self, tab: str = "Decision") -> None:
        assert self.lending.pairing is not None
        page = PolicyPage(self.lending, self.lending.pairing, self.workspace.scoring, tab)
        page.finished.connect(self._close_form)
        self._open_form(page)

    def _fill_in_lender(self) -> None:
        self._edit_policy("Lender")
        self.form.go_to("lender.name")

    def _prepare_package(self) -> None:
        from xai_desktop.ui.customer.head_office.page import PackagePage

        page = PackagePage(self.lending, self.workspace)
        page.finished.connect(self._close_form)
        self._open_form(page)

    def _show_register(self, only: str = "all") -> None:
        self._open(None)
        self._open_form(page := self._register_page)
        page.show_only(only)
        self.lending.registrar.after_entries(page.refresh)

    @cached_property
    def _register_page(self) -> Any:
        """It lasts, so that an audit goes on while a customer is served."""
        from xai_desktop.ui.customer.register.page import RegisterPage

        lending = self.lending
        page = RegisterPage(lending.register, self.workspace, lambda: lending.registrar.officer)
        page.chosen.connect(self._open)
        page.erased.connect(lambda _: self.mailing.stop())  # it may have the customer's row
        page.erased.connect(lambda _: lending.forget_customers())
        page.finished.connect(self._close_form)
        return page

    def _take_in(self, applicants: Applicants) -> None:
        self.mailing.stop()
        self._open(None)
        self.lending.take_in(applicants)
        text = tr(
            "The file's applications can now be found. Each is registered once it is decided."
        )
        self.message.show_message(text, actions=[(tr("Decide them all…"), self._mail)])

    def _mail(self) -> None:
        self.mailing.ask(self.lending, self)


def _focus(widget: QWidget) -> None:
    """A hidden one would take the keys from the tab that is on view."""
    if widget.isVisible():
        widget.setFocus()
