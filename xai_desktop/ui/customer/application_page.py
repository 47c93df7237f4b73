"""The form for an application that is not in the day's file, or that needs correcting."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from xai_desktop.lending import details
from xai_desktop.lending.amount_rule import AmountRule
from xai_desktop.lending.applicants import Applicant, new_reference
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.details import DETAIL
from xai_desktop.lending.input_rule import CategoryRule, InputRule
from xai_desktop.lending.inputs import screen_rules
from xai_desktop.lending.read_value import INVALID, ReadValue
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.ui.customer.entry_fields import EntryField, centred, choice_field
from xai_desktop.ui.customer.forms import lines_box
from xai_desktop.ui.customer.parts import outcome_names, panel, words
from xai_desktop.ui.editors.inputs import MOST_LISTED
from xai_desktop.ui.jobs import later
from xai_desktop.ui.theme import icon
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row, tooltip
from xai_desktop.ui.widgets.frames import holder, scrolled
from xai_desktop.wording import series

_ACROSS = 4
_LONGEST_ID = 64
_TO_SETTLE = ("There is {count} thing to settle.", "There are {count} things to settle.")


class ApplicationPage(QWidget):
    """Enter goes to the next field, and Ctrl+Enter decides."""

    submitted = Signal(object)  # an Applicant

    def __init__(
        self, decider: Decider, start: Applicant | None, is_taken: Callable[[str], bool]
    ) -> None:
        super().__init__()
        self._start, self._is_taken, self._policy = start, is_taken, decider.policy
        self._rules = screen_rules(decider)
        self._was_at_fault = False
        self._inputs = {name: _input_field(rule) for name, rule in self._rules.items()}
        self._details = self._detail_fields()
        self.fields = {DETAIL + name: each for name, each in self._details.items()} | self._inputs
        self.inputs = {name: field.editor for name, field in self._inputs.items()}
        self.reference, self.name = (self._details[each].editor for each in ("reference", "name"))
        self.message, self.lacking = InlineMessage(), Label("", "small", "muted", elide=True)
        self.submit = button(tr("Decide"), self._submit, kind="primary")
        self.submit.setToolTip(tooltip(tr("Ctrl+Enter")))
        self.cancel = button(tr("Cancel"))
        self.revert = button(tr("Go back to the file's values"))
        self.co_applicant = button("", self._toggle_co_applicant, kind="quiet")
        self._lay_out()
        self.revert.setVisible(start is not None and start.corrects is not None)
        self._fill(start)
        for field in self.fields.values():
            field.changed.connect(self._follow)
        self._follow()
        self.setFocusProxy(self.name)

    def refuse(self, field: str, message: Message | str) -> None:
        """`field` is "reference", or a key of `Applicants.faults`. It holds until an edit."""
        fault = message if isinstance(message, Message) else Message(INVALID, message)
        box = self._details[field] if field == "reference" else self.fields.get(field)
        if box:
            box.refuse(fault)
            self._point_to(box)
        self.message.show_message(fault.text, "error")

    def show_faults(self, faults: Mapping[str, Message]) -> None:
        """Those that the application has in the day's file."""
        self._was_at_fault = bool(faults)
        for key, fault in faults.items():
            if field := self.fields.get(key):
                field.show()
                # A detail that could not be read is empty, and the officer may leave it so.
                field.refuse(fault, may_stand=key not in self._inputs)
        self._say_faults([fault for key, fault in faults.items() if key not in self.fields])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._submit()
        else:
            # Past the buttons, so that a quick Enter never confirms a value or cancels the form.
            shown = [each.editor for each in self.fields.values() if each.isVisible()]
            stops: list[QWidget] = [*(each for each in shown if each.isEnabled()), self.submit]
            following = dict(pairwise(stops)).get(self.focusWidget(), self.submit)
            following.setFocus(Qt.FocusReason.TabFocusReason)
            self._scroll.ensureWidgetVisible(following)

    def _detail_fields(self) -> dict[str, EntryField]:
        policy, start = self._policy, self._start
        reference = QLineEdit() if start else QLineEdit(maxLength=_LONGEST_ID)
        reference.setEnabled(not start)
        languages = details.letter_languages(policy)
        return {
            "name": EntryField(tr("Name", context="of a person"), QLineEdit()),
            "reference": EntryField(
                tr("Application ID"),
                reference,
                self._read_reference,
                hint=tr("A correction keeps its ID") if start else tr("Left empty, one is given"),
            ),
            "date": EntryField(
                details.DATE_LABEL.text, QLineEdit(), details.read_day, echo=details.day_words
            ),
            "address": EntryField(tr("Address"), lines_box(2)),
            "language": choice_field(
                tr("Language of the letter"), ("", tr("As in the policy")), languages
            ),
            "co_name": EntryField(tr("Co-applicant's name"), QLineEdit()),
            "co_address": EntryField(
                tr("Co-applicant's address"), lines_box(2), hint=tr("Only if it is another")
            ),
            "system_score": EntryField(
                tr("Your system's score"),
                QLineEdit(),
                lambda text: details.read_system_score(text, policy) if text else ReadValue(),
                echo=lambda risk: tr("a risk of {risk:percent,2}", risk=risk),
            ),
            "system_decision": choice_field(
                tr("Your system's decision"),
                ("", tr("None", context="no decision")),
                outcome_names(),
            ),
        }

    def _lay_out(self) -> None:
        its = self._details
        adding = holder(column(Label("", "small"), row(self.co_applicant, None), None, spacing=3))
        who = _grid(
            [(its["name"], 2), (its["reference"], 1), (its["date"], 1)],
            [(its["address"], 2), (its["language"], 1), (adding, 1)],
        )
        self._co_fields = holder(_grid([(its["co_name"], 2), (its["co_address"], 2)]))
        # What the lender's system said is not the officer's to change, unless it was unreadable.
        theirs = [its["system_score"], its["system_decision"]]
        boxes = [(field, 1) for field in self._inputs.values()]
        asked = _grid(*(boxes[at : at + _ACROSS] for at in range(0, len(boxes), _ACROSS)))
        hint = Label(
            tr("Leave a field empty if it was not provided."), "small", "faint", elide=True
        )
        form = column(
            Label(tr("Applicant"), "heading"),
            who,
            self._co_fields,
            row(Label(tr("Application", context="for a loan"), "heading"), (hint, 1), spacing=12),
            asked,
            _grid([(field, 1) for field in theirs]),
            None,
            margins=(0, 0, 8, 0),
        )
        self._scroll = scrolled(form)
        title = words(
            tr("Correct the application") if self._start else tr("New application"), 1.2, "title"
        )
        foot = row(self.revert, (self.lacking, 1), self.cancel, self.submit)
        self.setLayout(centred(panel(title, (self._scroll, 1), self.message, foot)))
        for field in theirs:
            field.hide()

    def _fill(self, start: Applicant | None) -> None:
        self._show_co_applicant(bool(start and (start.co_name or start.co_address)))
        if start is None:
            self._details["date"].hold(ReadValue(date.today().isoformat()))
            return
        for name, field in self._details.items():
            field.hold(ReadValue(getattr(start, name)))
        for name, field in self._inputs.items():
            value = start.inputs.get(name)
            field.hold(ReadValue(value, self._rules[name].fault(value)))

    def _toggle_co_applicant(self) -> None:
        """Closing removes them, since nothing out of sight goes into a letter."""
        self._show_co_applicant(opening := self._co_fields.isHidden())
        if opening:
            self._details["co_name"].setFocus()

    def _show_co_applicant(self, shown: bool) -> None:
        self._co_fields.setVisible(shown)
        self.co_applicant.setText(
            tr("Remove the co-applicant") if shown else tr("Add a co-applicant")
        )
        self.co_applicant.setIcon(icon("minus" if shown else "plus", "accent"))

    def _read_reference(self, text: str) -> ReadValue:
        text = " ".join(text.split())
        if not (text and not self._start and self._is_taken(text)):
            return ReadValue(text)
        fault = Message(
            INVALID, "Another application has the ID “{id}”. Find it, or type another.", id=text
        )
        return ReadValue(text, fault)

    def _follow(self) -> None:
        lacking = [
            rule.label
            for name, rule in self._rules.items()
            if rule.feature.required and self._inputs[name].reading.value is None
        ]
        without = tr("Without {labels:quoted,3}, the application is incomplete.", labels=lacking)
        self.lacking.setText(without if lacking else "")
        if self.message.text() and not any(field.reading.fault for field in self.fields.values()):
            self.message.clear()

    def _say_faults(self, general: Iterable[Message] = ()) -> bool:
        for field in self.fields.values():
            field.tell()
        faulty = {field: fault for field in self.fields.values() if (fault := field.reading.fault)}
        said = [fault.text for fault in (*general, *faulty.values())]
        more = Phrase(_TO_SETTLE, count=len(said)) if said[1:] else None
        self.message.show_message(joined(*said[:1], more).text, "warning")
        if faulty:
            self._point_to(next(iter(faulty)))
        return bool(faulty)

    def _point_to(self, field: EntryField) -> None:
        field.setFocus()
        self.setFocusProxy(field.editor)
        # Once its note and answers have been laid out.
        later(field, lambda: self._scroll.ensureWidgetVisible(field))

    def _submit(self) -> None:
        if self._say_faults():
            return
        inputs = {name: field.reading.value for name, field in self._inputs.items()}
        if all(value is None for value in inputs.values()):
            self.message.show_message(tr("Fill in the application."), "error")
            return
        its: dict[str, Any] = {name: field.reading.value for name, field in self._details.items()}
        if self._co_fields.isHidden():
            its |= {"co_name": "", "co_address": ""}
        if (start := self._start) is None:
            its["reference"] = its["reference"] or new_reference(self._is_taken)
            self.submitted.emit(Applicant(inputs=inputs, **its))
            return
        typed = replace(start, inputs=inputs, **its)
        same = typed == start and not self._was_at_fault
        self.submitted.emit(start if same else replace(typed, row=None, corrects=start.place))


def _input_field(rule: InputRule) -> EntryField:
    feature = rule.feature
    units = " ".join(filter(None, [feature.prefix.strip(), "%" * feature.percent, feature.unit]))
    title = f"{rule.label} ({units})" if units else rule.label
    valid = rule.valid_range if isinstance(rule, AmountRule) else None
    allowed = valid.text if valid else ""
    hint = series(filter(None, [tr("Required") if feature.required else "", allowed]))
    hint = hint[:1].upper() + hint[1:]  # a range alone begins the line
    if isinstance(rule, CategoryRule) and not rule.is_open and len(rule.levels) <= MOST_LISTED:
        names = {level: rule.words(level) for level in rule.levels}
        return choice_field(title, (None, tr("not provided")), names, hint, rule.read)
    box = QLineEdit(placeholderText=tr("not provided"))
    return EntryField(
        title, box, rule.read, spell=rule.typed_text, echo=rule.words, judge=rule.judged, hint=hint
    )


def _grid(*rows: Sequence[tuple[QWidget, int]]) -> QGridLayout:
    """Each widget comes with the number of columns that it spans."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(8)
    grid.setContentsMargins(0, 0, 0, 0)
    for line, cells in enumerate(rows):
        at = 0
        for widget, span in cells:
            grid.addWidget(widget, line, at, 1, span)
            at += span
    for at in range(_ACROSS):
        grid.setColumnStretch(at, 1)
        grid.setColumnMinimumWidth(at, 120)  # or one that is only spanned has no gap beside it
    return grid
