"""The Customer tab's buttons, and which of them each page has."""

from typing import Literal

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.customer.policy_status import PolicyStatus
from xai_desktop.ui.widgets import HelpButton, button, row, tooltip
from xai_desktop.workspace.lending import LendingSession

Place = Literal["search", "decision", "letter"]


class CustomerTools(QWidget):
    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending = lending
        self.next = button(tr("Next customer"), icon_name="magnifying-glass")
        self.back = button(tr("Back to the decision"), icon_name="arrow-left")
        self.correct = button(tr("Correct…", context="verb"))
        self.help = HelpButton("reasons")
        self.policy = button(tr("Policy"), icon_name="scales")
        self.package = button(tr("Package for the branches…"), icon_name="package")
        self.register = button(tr("Register"), icon_name="book-open")
        self.mail = button(tr("All letters…"), icon_name="stack")
        self.save = button(tr("Save record…"), icon_name="floppy-disk")
        self.present = button(tr("Present", context="verb"), icon_name="monitor")
        self.letter = button(tr("Letter"), kind="primary", icon_name="envelope")
        shortcuts = {self.next: "Ctrl+F", self.register: "Ctrl+G", self.letter: "Ctrl+L"}
        for tool, purpose in {
            self.next: tr("Put this application away, and find another"),
            self.correct: tr("Decide again on corrected values. The original is kept"),
            self.policy: tr("The lender's rules and wording"),
            self.package: tr("Check the policy on the whole file, and sign it with the model"),
            self.register: tr("Every decision and letter, and what is due"),
            self.mail: tr("Decide on the whole file, and write its letters as one PDF"),
            self.save: tr("This decision, its review and its letter, in a file for the customer"),
            self.present: tr("Hide all but this decision, to show the customer. Esc ends it"),
            self.letter: tr("Review, sign off and print"),
        }.items():
            explain(tool, shortcuts.get(tool, ""), purpose)
        self.status = PolicyStatus(lending)
        # Otherwise the File menu has these keys.
        self._saving = QShortcut(QKeySequence.StandardKey.Save, self.save, self.save.click)
        left = row(self.back, self.next, self.correct, self.status)
        shared = (self.help, self.policy, self.package, self.mail, self.register)
        self.setLayout(row(left, None, *shared, self.save, self.present, self.letter))

    def show_for(self, place: Place, can_correct: bool) -> None:
        lending = self._lending
        shown: dict[Place, tuple[QWidget, ...]] = {
            "search": (self.help, self.policy, self.package, self.mail, self.register),
            "decision": (
                *(self.next, self.correct, self.help, self.policy, self.register),
                *(self.save, self.present, self.letter),
            ),
            "letter": (self.back, self.next, self.policy, self.save),
        }
        locked = (self.policy, self.package) if lending.package else ()
        wanted = set(shown[place]).difference(locked)
        # Hiding comes first, or the window would widen to hold both pages' buttons.
        for tool in {each for tools in shown.values() for each in tools} - wanted:
            tool.hide()
        for tool in wanted:
            tool.show()
        for each in (self.save, self.present, self.letter):
            each.setEnabled(bool(lending.work))
        for each in (self.mail, self.package):
            each.setEnabled(bool(lending.decider and lending.applicants))
        self._saving.setEnabled(bool(lending.package))
        self.correct.setEnabled(can_correct)
        self.policy.setEnabled(bool(lending.pairing))


def explain(tool: QPushButton, keys: str, purpose: str) -> None:
    if keys:  # a button's own shortcut lags, and what is typed meanwhile goes astray
        QShortcut(QKeySequence(keys), tool, tool.click)
    shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    tool.setToolTip(tooltip(f"{purpose} ({shown})" if keys else purpose))
