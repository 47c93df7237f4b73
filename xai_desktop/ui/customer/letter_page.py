"""The officer's review and sign-off, beside the letter that follows from them."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QStackedWidget, QWidget

from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.deadlines import SOON_DAYS, notice_due
from xai_desktop.lending.letter import CANNOT_SIGN, Letter
from xai_desktop.lending.outcomes import ADVERSE
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.parts import keep_saying, panel, reading_area, words
from xai_desktop.ui.customer.preview import LetterPreview
from xai_desktop.ui.customer.review_form import ReviewForm
from xai_desktop.ui.customer.template_editor import TemplateEditor
from xai_desktop.ui.documents.letter import copies_of, font_warning, letter_steps
from xai_desktop.ui.documents.pages import paint_steps
from xai_desktop.ui.widgets import Badge, InlineMessage, button, column, row
from xai_desktop.ui.widgets.buttons import change_kind
from xai_desktop.ui.widgets.frames import scrolled
from xai_desktop.ui.widgets.save_dialog import ask_where, write_for
from xai_desktop.workspace.lending import LendingSession

_COUNSEL = "Your counsel must approve a template before you use it. It is no claim of compliance."
_STAND_IN = "This was decided by a stand-in that the app trained, and not by your own model."


class LetterPage(QWidget):
    lender_wanted = Signal()

    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending, self.form = lending, ReviewForm(lending)
        self.fields, self.paper = self.form.fields, self.form.paper
        self.template, self.edit_template = self.form.template, self.form.edit_template
        self.preview, self.message = LetterPreview(), InlineMessage()
        self.caution, self.due = InlineMessage(), Badge()
        self.sign = button(tr("Sign off"), self._sign, icon_name="pen-nib")
        self.save = button(tr("Save PDF…"), self._save)
        self.print = button(tr("Print…"), self._print, icon_name="printer")
        self.editor = TemplateEditor(lending)
        self._title = words("", 1, "title")
        self._counsel = words(tr(_COUNSEL), 1, "caption", "faint")
        self._lay_out()
        self.form.editor_wanted.connect(self._edit_template)
        self.editor.drafted.connect(self.preview.show_letter)
        self.editor.finished.connect(self._leave_editor)
        lending.reviewed.connect(self._show_letter)

    def refresh(self) -> None:
        work, is_record = self._lending.work, self._lending.is_record
        assert work is not None
        self.form.fill(work)
        self._title.setText(tr("As it was written") if is_record else tr("Review and sign off"))
        self.sign.setVisible(not is_record)
        self._counsel.setVisible(not (is_record or self._lending.package))
        self._show_side(self._review, 400)
        self._show_letter()
        self.setFocusProxy(self.save if is_record else self._next_field())

    def _next_field(self) -> QWidget:
        """Never the outcome, which a typed letter would change."""
        work = self._lending.work
        assert work is not None
        if work.review.override and not work.review.note and self.fields["note"].isVisibleTo(self):
            return self.fields["note"]
        return self.fields["reviewer" if work.applicant.name else "name"]

    def _lay_out(self) -> None:
        self._review = panel(
            row((self._title, 1), column(None, self.due, None)),
            (scrolled(column(self.form)), 1),
            self.form.lines["reviewer"],
            row(self.sign, None, self.save, self.print),
            self._counsel,
            margins=16,
        )
        self._side = QStackedWidget()
        self._side.addWidget(self._review)
        self._side.addWidget(self.editor)
        pages = reading_area(tr("The letter"))
        pages.setWidget(self.preview)
        self.setLayout(row(self._side, column(self.caution, self.message, pages)))
        self.print.setShortcut(QKeySequence.StandardKey.Print)

    def _show_side(self, side: QWidget, width: int) -> None:
        self._side.setCurrentWidget(side)
        self._side.setFixedWidth(max(width, side.minimumSizeHint().width()))

    def _show_letter(self) -> None:
        work = self._lending.work
        assert work is not None
        letter = work.letter
        self.preview.show_letter(letter)
        self.form.follow(work)
        cautions = [tr(_STAND_IN)] * work.decision.is_by_stand_in
        if work.outcome in ADVERSE and work.decision.caution:
            cautions.append(str(for_screen(work.decision, work.policy).caution))
        said = joined(*cautions, *letter.remarks).text if letter else ""
        keep_saying(self.caution, said, "warning" if cautions else "info")
        self.sign.setEnabled(bool(letter and letter.is_draft and not letter.lacking))
        is_to_sign = bool(letter and letter.is_draft and not self._lending.is_record)
        change_kind(self.sign, "primary" if is_to_sign else "normal", "pen-nib")
        change_kind(self.print, "normal" if is_to_sign else "primary", "printer")
        self.save.setEnabled(bool(letter))
        self.print.setEnabled(bool(letter))
        self._say_when_due(work)
        self._say_what_is_next(work)

    def _say_when_due(self, work: Casework) -> None:
        """A referral's letter does not stop the clock."""
        due = notice_due(work.policy, work.applicant, self._lending.received)
        is_sent = work.letter and not work.letter.is_draft and work.outcome != "referred"
        if due is None or is_sent or self._lending.is_record:
            self.due.set("")
        elif (left := (due - date.today()).days) < 0:
            self.due.set(tr("Was due {due:day}", due=due), "bad", tr("The notice is late."))
        else:
            self.due.set(
                tr("Notice due {due:day}", due=due), "warn" if left <= SOON_DAYS else "muted"
            )

    def _say_what_is_next(self, work: Casework) -> None:
        letter, review, say = work.letter, work.review, partial(keep_saying, self.message)
        if not letter:
            say(self._lending.letter_problem or tr("There is no letter."), "error")
            return
        unprintable = (each for copy in self.preview.copies for each in copy.unprintable())
        if warning := font_warning(unprintable):
            say(warning, "error")
        elif doubt := work.decision.doubt:
            say(joined(tr(CANNOT_SIGN), doubt if self._lending.is_record else None).text, "error")
        elif letter.is_draft and self._lending.is_record:
            say(tr("This letter was not signed off, so it prints as a draft."), "warning")
        elif letter.lacking:
            text = tr("Before you can sign off, it needs {gaps:listing,12}.", gaps=letter.needs)
            actions = []
            if self._lending.lacks_lender and self._lending.package:
                ask = tr("Only head office can change the lender's details: ask for a new package.")
                text = joined(text, ask).text
            elif self._lending.lacks_lender:
                actions.append((tr("Fill in the lender…"), self.lender_wanted.emit))
            say(text, "warning", actions)
        elif letter.is_draft:
            say(tr("A draft until you sign off."), "warning")
        else:
            text = tr(
                "Signed off by {reviewer} on {signed:day} at {time}.",
                reviewer=review.reviewer,
                signed=review.signed,
                time=f"{datetime.fromisoformat(review.signed):%H:%M}",
            )
            say(text)

    def _sign(self) -> None:
        self._lending.sign()
        self.save.setFocus()  # the button that had the focus is now disabled

    def _edit_template(self) -> None:
        self._show_side(self.editor, self.width() // 2)
        self.editor.start(self.template.currentData())

    def _leave_editor(self, saved: str) -> None:
        if self._lending.work is None:  # the officer went on while it was being saved
            return
        if saved:
            self._lending.use_stationery(saved, self._lending.paper)
        self.refresh()
        self.edit_template.setFocus()

    def _once_entered(self, issue: Callable[[Letter], object]) -> None:
        """No letter leaves before the register has it."""
        work = self._lending.work
        if work and work.letter:
            self._lending.confirmed(partial(issue, work.letter), self._not_issued)

    def _not_issued(self, error: BaseException) -> None:
        text = joined(tr("Nothing was printed or saved."), problem(error)).text
        self.message.show_message(text, "error")

    def _save(self) -> None:
        assert self._lending.work is not None
        name = tr("letter {reference}", reference=self._lending.work.applicant.reference).strip()
        if path := ask_where(self, tr("Save the letter"), f"{name}.pdf", "PDF"):
            self._once_entered(partial(self._write, path))

    def _write(self, path: Path, letter: Letter) -> None:
        say = self.message.show_message
        then = partial(say, tr("Saved as “{name}”.", name=path.name))
        fail = partial(say, level="error")
        last(letter_steps([letter], partial(write_for, self, path, then=then, fail=fail)))

    def _print(self) -> None:
        assert self.preview.pages is not None
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setPageSize(QPageSize(self.preview.pages.paper))
        dialog = QPrintDialog(printer, self)
        dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
        accepted = dialog.exec()
        dialog.deleteLater()
        if accepted:
            self._once_entered(partial(self._paint, printer))

    def _paint(self, printer: QPrinter, letter: Letter) -> None:
        printer.setFullPage(True)
        try:
            last(paint_steps(copies_of(letter), printer))
        except XaiError as error:
            self.message.show_message(str(error), "error")
