"""What holds for the model as a whole: its outcome, its classes, and what it takes as a gap."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.preparation.parts import ChoiceBox, TypingFaults, entry, hint, rule
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.chooser import offer_choices
from xai_desktop.ui.widgets.frames import Replaceable, holder, scrolled
from xai_desktop.wording import cell_key
from xai_desktop.workspace.preparing.checking import Checked
from xai_desktop.workspace.preparing.drafting import Drafting
from xai_desktop.workspace.preparing.typed import as_text, typed_names, typed_number
from xai_desktop.workspace.preparing.usual import marker_of, with_marker

_SCALES = (
    ("", Phrase("The outcome itself")),
    ("log", Phrase("Its natural logarithm")),
    ("log1p", Phrase("The logarithm of 1 more")),
    ("log10", Phrase("Its logarithm to base 10")),
    ("sqrt", Phrase("Its square root")),
)
_FIELD_WIDTH, _WORDS_WIDTH, _MOST_CLASSES = 240, 280, 100


class SettingsSheet(QWidget):
    def __init__(self, drafting: Drafting) -> None:
        super().__init__()
        self._drafting = drafting
        self.outcome, self.scale = (
            ChoiceBox(tr("Outcome column")),
            ChoiceBox(tr("What the model predicts")),
        )
        self.marker = entry(tr("The number that the model takes as a gap"), tr("none"))
        self.message = TypingFaults()
        labels = drafting.draft.labels
        self._labels = labels if len(labels) <= _MOST_CLASSES else ()
        self.names = [
            entry(tr("Name of class {label:cell}", label=one), cell_key(one))
            for one in self._labels
        ]
        self.matches: dict[str, ChoiceBox] = {}
        self._matches = Replaceable()
        self._lay_out()
        self.outcome.activated.connect(
            lambda: drafting.edit(lambda draft: draft.with_outcome(self.outcome.currentData()))
        )
        self.scale.activated.connect(
            lambda: drafting.edit(
                lambda old: old.changed(outcome_scale=self.scale.currentData() or None)
            )
        )
        for field in self.names:
            field.textEdited.connect(self._name_classes)
        self.marker.textEdited.connect(self._mark)
        drafting.changed.connect(self._show_draft)
        drafting.checked_changed.connect(lambda: self._show_checked(drafting.checked))
        self._show_draft()

    def _lay_out(self) -> None:
        draft = self._drafting.draft
        for field in (self.outcome, self.scale, self.marker):
            field.setFixedWidth(_FIELD_WIDTH)
        names = {
            tr("Class {label:cell}", label=one): field
            for one, field in zip(self._labels, self.names, strict=True)
        }
        self._matching = _section(
            tr("Which value is which class"),
            tr("A wrong match turns quality upside down, so watch it as you choose."),
            self._matches,
        )
        sections = [
            _section(
                tr("Outcome column"),
                tr("What really happened. Quality is measured against it."),
                self.outcome,
            ),
            self._matching,
        ]
        if names:
            about = tr("Charts, rules and letters use these in place of the model's own labels.")
            sections.append(_section(tr("Names of the classes"), about, _pairs(names)))
        about = tr("Models of prices are often trained on the logarithm of the outcome.")
        scale = _section(tr("The model predicts"), about, self.scale)
        about = tr(
            "XGBoost's own file does not say which number stood for a gap in "
            "training: 0 for a sparse matrix, or one such as -999. It is set on "
            "every input."
        )
        marker = _section(tr("The model takes as a gap"), about, self.marker)
        # Hidden, and not left out: a field that has no parent is never deleted.
        listed = column(*sections, scale, marker, None, spacing=0)
        self.setLayout(column(scrolled(listed), self.message))
        self._matching.hide()
        scale.setHidden(bool(draft.labels))
        marker.setHidden(draft.for_texts)

    def _show_draft(self) -> None:
        draft = self._drafting.draft
        for choice in self.matches.values():
            for at, name in enumerate(self._class_names()):
                choice.setItemText(at, name)
        if self.message.typing:
            return
        columns = [("", tr("None")), *((name, name) for name in draft.table.columns)]
        shown = self.outcome.currentData() if draft.outcome is None else draft.outcome
        offer_choices(self.outcome, columns, shown)
        scales = ((key, words.text) for key, words in _SCALES)
        offer_choices(self.scale, scales, draft.preparation.outcome_scale or "")
        for at, field in enumerate(self.names):
            name = "".join(draft.preparation.classes[at : at + 1])
            field.setText("" if name == field.placeholderText() else name)
        self.marker.setText(as_text(marker_of(draft.lines)))
        self.message.forget()

    def _show_checked(self, checked: Checked) -> None:
        if (feeding := checked.feeding) is None:
            return
        self.outcome.setCurrentIndex(
            self.outcome.findData("" if feeding.outcome is None else str(feeding.outcome))
        )
        self.scale.setCurrentIndex(self.scale.findData(feeding.preparation.outcome_scale or ""))
        if list(checked.outcomes) != list(self.matches):
            self.matches = {value: self._new_match(value) for value in checked.outcomes}
            self._matches.hold(
                _pairs({tr("“{value}” is", value=key): one for key, one in self.matches.items()})
            )
        for value, at in checked.outcomes.items():
            self.matches[value].setCurrentIndex(-1 if at is None else at)
        self._matching.setVisible(bool(self.matches))

    def _class_names(self) -> list[str]:
        draft = self._drafting.draft
        return list(draft.preparation.classes) or [
            tr("class {label:cell}", label=one) for one in draft.labels
        ]

    def _new_match(self, value: str) -> ChoiceBox:
        choice = ChoiceBox(
            tr("The class that {value} stands for", value=value), tr("Choose a class")
        )
        choice.addItems(self._class_names())
        choice.setCurrentIndex(-1)
        choice.activated.connect(partial(self._match, value))
        return choice

    def _match(self, value: str, at: int) -> None:
        if len(self.matches) == 2 == self.matches[value].count():  # the other is the other
            for key, choice in self.matches.items():
                choice.setCurrentIndex(at if key == value else 1 - at)
        places = {key: choice.currentIndex() for key, choice in self.matches.items()}
        outcomes = {key: place for key, place in places.items() if place >= 0}
        self._drafting.edit(lambda draft: draft.changed(outcomes=outcomes))

    def _name_classes(self) -> None:
        texts = [field.text() for field in self.names]
        with self.message.typed_in(*self.names):
            names = typed_names(self._labels, texts)
            self._drafting.edit(lambda old: old.changed(classes=names), "names")

    def _mark(self, text: str) -> None:
        with self.message.typed_in(self.marker):
            self._drafting.edit(lambda old: with_marker(old, typed_number(text)), "marker")


def _section(title: str, about: str, content: QWidget | QLayout) -> QWidget:
    words = holder(column(Label(title, "strong"), hint(about), None, spacing=2))
    words.setFixedWidth(_WORDS_WIDTH)
    line = row(words, column(content, None), None, spacing=4 * GRID, margins=(0, 14, 0, 14))
    return holder(column(line, rule(), spacing=0))


def _pairs(fields: Mapping[str, QWidget]) -> QLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(GRID)
    for at, (text, field) in enumerate(fields.items()):
        label = Label(text, elide=True)
        label.setFixedWidth(150)
        field.setFixedWidth(_FIELD_WIDTH)
        grid.addWidget(label, at, 0)
        grid.addWidget(field, at, 1)
    return grid
