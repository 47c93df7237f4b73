"""The Customer tab: one application's decision in plain words, its letter, and the policy."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QStackedWidget, QWidget

from xai_desktop.engine.results import doubt_in
from xai_desktop.errors import XaiError
from xai_desktop.lending.applicants import Applicant, Applicants
from xai_desktop.ui.customer.application_page import ApplicationPage
from xai_desktop.ui.customer.decision_page import DecisionPage
from xai_desktop.ui.customer.letter_page import LetterPage
from xai_desktop.ui.customer.mailing import Mailing, MailingDialog
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.customer.policy_page import PolicyPage
from xai_desktop.ui.customer.presentation import Presentation
from xai_desktop.ui.customer.record_note import RecordNote
from xai_desktop.ui.menus import Menus, Undoable
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import HelpButton, InlineMessage, button, column, row, tooltip
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace


class _NoHistory:
    can_undo = can_redo = False

    def undo(self) -> None: ...
    def redo(self) -> None: ...


class CustomerView(View):
    shows_decision = True

    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.lending = workspace.lending
        self.mailing = Mailing(workspace, self)
        self.presentation = Presentation(menus, self)
        self.decision_page, self.letter_page = DecisionPage(self.lending), LetterPage(self.lending)
        self.form: Any = None  # the policy editor or the application form, while one is open
        self.note, self.message = words("", 1.25, tone="muted"), InlineMessage(closable=True)
        self.record_note = RecordNote(workspace.jobs())
        self.finder = QLineEdit(clearButtonEnabled=True)
        self.new = button("New application", lambda: self._fill_in(None), icon_name="plus")
        self.correct = button("Correct…", self._correct)
        self.policy = button("Policy", lambda: self._edit_policy(), icon_name="scales")
        self.mail = button("All letters…", self._mail, icon_name="stack")
        self.save = button("Save record…", menus.save_as.trigger, icon_name="floppy-disk")
        self.present = button("Present", lambda: self._present(True), icon_name="monitor")
        self.letter = button("Letter", self._show_letter, kind="primary", icon_name="envelope")
        self.back = button("Back to the decision", self._leave_letter, icon_name="arrow-left")
        self.end = button("End the presentation", lambda: self._present(False), kind="quiet")
        self._escape = QShortcut(Qt.Key.Key_Escape, self, lambda: self._present(False))
        self._listed: Applicants | None = None
        self._untold: tuple[str, Any] | None = None
        self._row: int | None = None  # the Explain tab's, when it was last followed
        self._is_new_pairing = True  # nothing has been decided with it
        self._wants_letter = False  # the letter is where the officer was, and comes back
        self._lay_out()
        self._explain_tools()
        self.finder.returnPressed.connect(self._find)
        self.lending.changed.connect(self._follow_lending)
        self.lending.reviewed.connect(self.status_changed.emit)
        self.lending.reviewed.connect(lambda: self.record_note.offer(None))  # no longer as saved
        self.decision_page.actionable_wanted.connect(partial(self._edit_policy, "Columns"))
        self.letter_page.lender_wanted.connect(partial(self._edit_policy, "Lender"))
        self.record_note.busy_changed.connect(self.status_changed)
        self.mailing.progressed.connect(self.status_changed)
        self.mailing.ended.connect(self._tell)
        self.workspace.pairing_changed.connect(self._follow_pairing)
        self._follow_lending()

    @property
    def undoable(self) -> Undoable:
        """Nothing while a form hides what would be undone."""
        return _NoHistory() if self.form else self.lending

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
            return Status("Checking the record", True)
        return self.mailing.status or Status(can_start=bool(lending.policy and not lending.work))

    def start(self) -> None:
        self.lending.decide(self.lending.wanted)

    def stop(self) -> None:
        self.mailing.stop()
        self.record_note.stop()
        if self.lending.busy:
            self.lending.stop()

    def shut_down(self) -> None:
        self.mailing.stop()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._present(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        can_leave = self.back.isVisible() and not self.letter_page.editor.isVisible()
        if event.key() == Qt.Key.Key_Escape and can_leave:
            self.back.click()
        else:
            super().keyPressEvent(event)

    def _explain_tools(self) -> None:
        for tool, keys, purpose in (
            (self.new, "Ctrl+N", "Type in an application that is not in the file"),
            (self.correct, "", "Decide again on corrected values. The file is not changed"),
            (self.policy, "", "The lender's rules and wording"),
            (self.mail, "", "One PDF with a letter for each declined application"),
            (self.save, "", "Keep this decision, its review and its letter in a file"),
            (self.present, "", "Hide all but this decision, to show the customer. Esc ends it"),
            (self.letter, "Ctrl+L", "Review, sign off and print"),
        ):
            if keys:  # a button's own shortcut lags, and what is typed meanwhile goes astray
                QShortcut(QKeySequence(keys), tool, tool.click)
            tool.setToolTip(tooltip(f"{purpose} ({keys})" if keys else purpose))
        QShortcut(QKeySequence.StandardKey.Find, self.finder, self._focus_finder)

    def _focus_finder(self) -> None:
        _focus(self.finder)
        self.finder.selectAll()

    def _lay_out(self) -> None:
        self.finder.setAccessibleName("Find an application")
        self.finder.setFixedWidth(250)
        self.finder.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self._references = QStringListModel(self)
        completer = QCompleter(self._references, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self._find, Qt.ConnectionType.QueuedConnection)
        self.finder.setCompleter(completer)
        tools = (
            HelpButton("reasons"),
            self.policy,
            self.mail,
            self.save,
            self.present,
            self.letter,
        )
        self._tools = holder(row(self.back, self.finder, self.new, self.correct, None, *tools))
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note.setContentsMargins(200, 0, 200, 0)
        self._pages = QStackedWidget()
        for page in (self.note, self.decision_page, self.letter_page):
            self._pages.addWidget(page)
        page_layout = column(
            self._tools, self.record_note, self.message, margins=(GRID, 4, GRID, 0)
        )
        page_layout.addWidget(self._pages, 1)
        page_layout.addWidget(self.end, 0, Qt.AlignmentFlag.AlignRight)
        self.setLayout(page_layout)

    def _follow_pairing(self) -> None:
        self._present(False)
        self.mailing.stop()
        if not self.lending.has_same_applicants:
            self._row, self._wants_letter = None, False
        self._is_new_pairing = True
        self._close_form()
        self._follow_lending()
        if self.isVisible():
            self._catch_up()

    def _catch_up(self) -> None:
        """Nothing is decided until the tab is looked at. It opens on the Explain tab's row."""
        lending, row = self.lending, self.workspace.state.row
        if not lending.pairing or (row == self._row and not self._is_new_pairing):
            return
        if row != self._row:
            lending.wanted, self._wants_letter = row, False
        keeps_record = self._is_new_pairing and lending.is_record
        self._row, self._is_new_pairing = row, False
        if keeps_record:
            lending.load_policy()
        elif lending.policy:
            self._begin()
        else:
            lending.load_policy(self._begin)
        self._follow_lending()

    def _begin(self) -> None:
        if self.lending.policy:
            self.lending.decide(self.lending.wanted)
            _focus(self.finder)
        elif not self.form:
            self._edit_policy()

    def _follow_lending(self) -> None:
        lending = self.lending
        if lending.applicants is not self._listed:
            listed = self._listed = lending.applicants
            self._references.setStringList(listed.references if listed and listed.has_ids else [])
        if not lending.is_record:
            self.record_note.offer(None)
        if not self.form:
            self._show_work()
        self.status_changed.emit()

    def _show(self, page: QWidget) -> None:
        lending, presenting = self.lending, self.presentation.is_on
        self._pages.setCurrentWidget(page)
        self._tools.setVisible(not presenting and page is not self.form)
        self.end.setVisible(presenting)
        self._escape.setEnabled(presenting)
        is_letter = page is self.letter_page
        self.back.setVisible(is_letter)
        for tool in (self.finder, self.new, self.correct, self.present, self.letter):
            tool.setVisible(not is_letter)
        for each in (self.save, self.present, self.letter):
            each.setEnabled(bool(lending.work))
        for each in (self.new, self.mail):
            each.setEnabled(bool(lending.decider))
        self.correct.setEnabled(bool(lending.decider and self._correctable()))
        self.policy.setEnabled(bool(lending.pairing))
        self.finder.setEnabled(bool(lending.pairing and lending.policy))
        by = "row number" if lending.applicants and not lending.applicants.has_ids else "ID"
        self.finder.setPlaceholderText(f"Find by {by}")
        self.record_note.setVisible(bool(self.record_note.text()) and not presenting)

    def _show_work(self) -> None:
        self._show_letter() if self._wants_letter and self.lending.work else self._show_decision()

    def _show_decision(self) -> None:
        lending = self.lending
        self.decision_page.refresh(self.presentation.is_on)
        idle = (
            "Stopped. To go on, click Start at the foot of the window."
            if lending.policy
            else "Set a policy to begin."
        )
        self.note.setText(
            lending.unfit or lending.problem or (f"{lending.activity}…" if lending.busy else idle)
        )
        if lending.work and lending.problem and not self.presentation.is_on:
            self.message.show_message(lending.problem, "error")
        self._show(self.decision_page if lending.work else self.note)

    def _leave_letter(self) -> None:
        self._wants_letter = False
        self._show_decision()
        self.letter.setFocus()

    def _show_letter(self) -> None:
        self._wants_letter = True
        self.letter_page.refresh()
        self._show(self.letter_page)
        _focus(self.letter_page)

    def _present(self, on: bool) -> None:
        if on != self.presentation.is_on:
            self.presentation.turn(on)
            self.finder.clear()
            self.message.clear()
            self._show_decision()
            _focus(self.decision_page if on else self.present)
            if self._untold:
                self._tell(*self._untold)

    def _tell(self, text: str, level: Any) -> None:
        """It may name other applications, so it waits for the presentation's end."""
        self._untold = (text, level) if self.presentation.is_on else None
        if not self._untold:
            self.message.show_message(text, level)

    def _find(self) -> None:
        self.message.clear()
        if wanted := self.finder.text().strip():
            try:
                self.lending.decide(self.lending.find(wanted))
                self.finder.selectAll()
            except XaiError as error:
                self.message.show_message(str(error), "warning")

    def _open_form(self, form: QWidget) -> None:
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
            form.deleteLater()
            if not self._wants_letter:
                self._focus_finder()
            self.status_changed.emit()

    def _edit_policy(self, tab: str = "Decision") -> None:
        assert self.lending.pairing is not None
        page = PolicyPage(self.lending, self.lending.pairing, self.workspace.scoring, tab)
        page.finished.connect(self._close_form)
        self._open_form(page)

    def _correctable(self) -> Applicant | None:
        """Also one that could not be decided, so that what was typed is not lost."""
        lending = self.lending
        if lending.work:
            return None if lending.is_record else lending.work.applicant
        if lending.problem and lending.applicants and isinstance(lending.wanted, int):
            return lending.applicants.at(lending.wanted)
        return lending.wanted if lending.problem and isinstance(lending.wanted, Applicant) else None

    def _correct(self) -> None:
        self._fill_in(self._correctable())

    def _fill_in(self, start: Applicant | None) -> None:
        assert self.lending.pairing is not None
        assert self.lending.decider is not None
        page = ApplicationPage(self.lending.pairing, self.lending.decider.terms, start)
        page.submitted.connect(lambda applicant: self.lending.decide(applicant))
        page.submitted.connect(self._close_form)
        page.cancel.clicked.connect(self._close_form)
        if start and (row := start.corrects) is not None:
            page.revert.clicked.connect(lambda: self.lending.drop_correction(row))
            page.revert.clicked.connect(self._close_form)
        self._open_form(page)

    def _mail(self) -> None:
        assert self.lending.pairing is not None
        in_doubt = doubt_in(self.lending.pairing.notices) is not None
        dialog = MailingDialog(self.preferences.text("reviewer"), self, in_doubt)
        if dialog.exec() and (path := ask_where(self, "Save the letters", "letters.pdf", "PDF")):
            self.mailing.stop()
            self.mailing.start(self.lending, dialog.review(), path)
        dialog.deleteLater()


def _focus(widget: QWidget) -> None:
    """A hidden one would take the keys from the tab that is on view."""
    if widget.isVisible():
        widget.setFocus()
