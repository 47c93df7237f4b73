"""What the officer adds to a letter. Only the fields that this outcome needs are shown."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.decision import Decision, Option
from xai_desktop.lending.locales import language_name
from xai_desktop.lending.outcomes import ADVERSE
from xai_desktop.lending.policy import PAPERS
from xai_desktop.lending.review import offers, review_faults
from xai_desktop.lending.screen_words import for_screen
from xai_desktop.lending.translation import language_for, languages_of
from xai_desktop.messages import Phrase, tr
from xai_desktop.notation import language_of
from xai_desktop.ui.customer.forms import Chooser, lines_box, titled
from xai_desktop.ui.customer.parts import outcome_names, words
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, Segmented, button, column, isolate, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.workspace.lending import LendingSession

_APPLICANT = {
    "name": Phrase("Applicant's name"),
    "address": Phrase("Address"),
    "co_name": Phrase("Co-applicant, who gets a copy of their own"),
    "co_address": Phrase("Co-applicant's address, if it differs"),
}
_REVIEW = {
    "note": Phrase("Why you chose this outcome, for the record only"),
    "reason": Phrase("A reason of your own, if any, in the letter's language"),
    "bureau_score": Phrase("Bureau's score, if one was used"),
    "bureau_date": Phrase("Date of the score"),
    "bureau_factors": Phrase("Bureau's key factors, one a line"),
    "co_bureau_score": Phrase("Co-applicant's score, for their copy only"),
    "co_bureau_factors": Phrase("Co-applicant's key factors, one a line"),
    "reviewer": Phrase("Your name, as the reviewer"),
}
_AS_ASSESSED = {
    "approved": Phrase("As assessed: approved"),
    "referred": Phrase("As assessed: referred"),
    "declined": Phrase("As assessed: declined"),
    "counteroffer": Phrase("As assessed: counteroffer"),
    "incomplete": Phrase("As assessed: incomplete"),
}


class ReviewForm(QWidget):
    editor_wanted = Signal()

    def __init__(self, lending: LendingSession) -> None:
        super().__init__()
        self._lending, self._filling, self._has_co_applicant = lending, False, False
        self.override, self.offer = Chooser(), Chooser()
        self.template, self.language = Chooser(), Chooser()
        self.paper = Segmented(tr("Paper"), [(paper, paper) for paper in PAPERS])
        self.edit_template = button(
            tr("Edit", context="verb"), self.editor_wanted.emit, kind="quiet"
        )
        self.edit_template.setAccessibleName(tr("Edit the template"))
        self.add_co_applicant = button(
            tr("Add a co-applicant"), self._add_co_applicant, kind="quiet", icon_name="plus"
        )
        self.fields: dict[str, QLineEdit | QPlainTextEdit] = {}
        self.faults: dict[str, Label] = {}  # each under its field
        self.lines = {
            "override": self._line("override", tr("Outcome"), self.override),
            "offer": self._line("offer", tr("What to offer"), self.offer),
            "template": titled(tr("Template"), holder(row((self.template, 1), self.edit_template))),
            **{
                name: self._typed(name, title.text)
                for name, title in (_APPLICANT | _REVIEW).items()
            },
        }
        self._lay_out()
        self.override.activated.connect(self._choose_outcome)
        self.offer.activated.connect(lambda: lending.revise(offer=self.offer.currentData()))
        self.language.activated.connect(
            lambda: lending.revise({"language": self.language.currentData()})
        )
        self.template.activated.connect(
            lambda: lending.use_stationery(self.template.currentData(), lending.paper)
        )
        self.paper.changed.connect(
            lambda paper: lending.use_stationery(lending.template_name, paper)
        )

    def fill(self, work: Casework) -> None:
        is_record, self._filling = self._lending.is_record, True
        for name, field in self.fields.items():
            text = getattr(work.applicant if name in _APPLICANT else work.review, name)
            field.setText(text) if isinstance(field, QLineEdit) else field.setPlainText(text)
            field.setReadOnly(is_record)
        self._filling, self._has_co_applicant = False, bool(work.applicant.co_name)
        for control in (self.override, self.offer, self.language, self.paper):
            control.setEnabled(not is_record)
        self.lines["template"].setVisible(not (is_record or self._lending.package))
        if not (is_record or self._lending.package):
            shelf = self._lending.templates
            current = self._lending.template_name or work.policy.letter.template
            names = dict.fromkeys([*shelf.files, current])
            offer_choices(self.template, [(name, shelf.title(name)) for name in names], current)

    def follow(self, work: Casework) -> None:
        """After each change to the review. What is being typed is left alone."""
        decision, review, is_record = work.decision, work.review, self._lending.is_record
        assessed = ("", _AS_ASSESSED[decision.decision].text)
        offer_choices(self.override, [assessed, *outcome_names().items()], review.override)
        shown = for_screen(decision, work.policy)
        possible = [(at, _terms(shown, shown.options[at])) for at in offers(work.policy, decision)]
        offer_choices(self.offer, possible, review.offer)
        self._list_languages(work)
        reviewer = self.fields["reviewer"]
        if isinstance(reviewer, QLineEdit) and reviewer.text() != review.reviewer:
            with QSignalBlocker(reviewer):
                reviewer.setText(review.reviewer)
        if work.letter:
            self.paper.set_value(work.letter.paper)
        # A record was checked by the rules of its day.
        faults = {} if is_record else review_faults(work.policy, decision, review)
        for name, label in self.faults.items():
            label.setText(faults[name].text if name in faults else "")
            label.setVisible(name in faults)
        is_adverse = work.outcome in ADVERSE
        has_bureau = is_adverse and bool(work.policy.bureau.name)
        has_co_score = has_bureau and bool(review.co_bureau_score)
        needed = {
            "offer": work.outcome == "counteroffer",
            "note": work.outcome != decision.decision or bool(decision.disagreement),
            "reason": is_adverse,
            "bureau_score": has_bureau,
            "bureau_date": has_bureau,
            "bureau_factors": has_bureau and bool(review.bureau_score or review.bureau_factors),
            "co_bureau_score": has_bureau and self._has_co_applicant,
            "co_bureau_factors": has_co_score and self._has_co_applicant,
            "co_name": self._has_co_applicant,
            "co_address": self._has_co_applicant,
        }
        for name, is_needed in needed.items():
            self.lines[name].setVisible(is_needed or name in faults)
        self.add_co_applicant.setVisible(not (self._has_co_applicant or is_record))

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        """Undo and Redo go to the menu, whose history has the sign-off as well as the typing."""
        keys = QKeySequence.StandardKey
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            return event.matches(keys.Undo) or event.matches(keys.Redo)
        return False

    def _line(self, name: str, title: str, field: QWidget) -> QWidget:
        self.faults[name] = words("", 1, "small", "bad")
        return holder(column(titled(title, field), self.faults[name], spacing=3))

    def _typed(self, name: str, title: str) -> QWidget:
        field = lines_box(2) if name.endswith(("address", "factors")) else QLineEdit()
        field.textChanged.connect(partial(self._edit, name))
        field.installEventFilter(self)
        self.fields[name] = field
        return self._line(name, title, field)

    def _lay_out(self) -> None:
        """The reviewer's line is left for the page, which keeps it beside Sign off."""
        lines = self.lines
        self.template.setAccessibleName(tr("Template"))
        self.template.setMinimumWidth(80)
        self.fields["bureau_date"].setPlaceholderText(tr("Year-month-day"))
        form = column(
            *(lines[name] for name in ("override", "offer", "note", "reason")),
            row((titled(tr("Language"), self.language), 1), titled(tr("Paper"), self.paper)),
            lines["template"],
            *(lines[name] for name in _APPLICANT),
            row(self.add_co_applicant, None),
            *(lines[name] for name in _REVIEW if "bureau" in name),
            None,
            spacing=10,
            margins=(0, 0, GRID // 2, 0),
        )
        self.setLayout(form)

    def _list_languages(self, work: Casework) -> None:
        current = work.letter.language if work.letter else ""
        if self._lending.is_record:
            offer_choices(
                self.language, [(current, language_name(current) or tr("As written"))], current
            )
            return
        try:
            template = self._lending.template().for_outcome(work.outcome)
        except XaiError:  # the page tells of it
            self.language.clear()
            return
        tag = language_for(template, work.policy, work.applicant.language)
        codes = languages_of(template, work.policy) if tag else []
        names = [(code, language_name(code)) for code in codes] or [("", tr("As written"))]
        offer_choices(self.language, names, current or language_of(tag))

    def _choose_outcome(self) -> None:
        work, outcome = self._lending.work, self.override.currentData()
        assert work is not None
        possible = offers(work.policy, work.decision) if outcome == "counteroffer" else []
        offer = work.review.offer if work.review.offer in possible else next(iter(possible), None)
        self._lending.revise(override=outcome, offer=offer)

    def _add_co_applicant(self) -> None:
        assert self._lending.work is not None
        self._has_co_applicant = True
        self.follow(self._lending.work)
        self.fields["co_name"].setFocus()

    def _edit(self, name: str, *_: object) -> None:
        if self._filling:
            return
        field = self.fields[name]
        text = field.text() if isinstance(field, QLineEdit) else field.toPlainText()
        if name in _APPLICANT:
            self._lending.revise({name: text})
        else:
            self._lending.revise(None, **{name: text})


def _terms(decision: Decision, option: Option) -> str:
    chosen = (name for name in option.shown if name not in option.follows)
    return " · ".join(
        f"{isolate(decision.fact(name).label)}: {isolate(option.shown[name])}" for name in chosen
    )
