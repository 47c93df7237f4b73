"""The teacher's words for one exercise."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from xai_desktop.engine.methods import METHODS
from xai_desktop.files.classroom.lesson import LONGEST_LINE, LONGEST_TEXT, MOST_CHOICES, Exercise
from xai_desktop.messages import tr
from xai_desktop.ui.documents.case_input import case_title
from xai_desktop.ui.lessons.classroom.guessing import typed
from xai_desktop.ui.lessons.classroom.paper import predicted
from xai_desktop.ui.lessons.classroom.words import asked_in_words
from xai_desktop.ui.lessons.guide import stage_name
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import IconButton, Label, button, column, row
from xai_desktop.ui.widgets.frames import Replaceable, framed


def line_field(name: str, text: str, hint: str, edited: Callable[[str], object]) -> QLineEdit:
    field = QLineEdit(text, maxLength=max(LONGEST_LINE, len(text)), placeholderText=hint)
    field.setAccessibleName(name)
    field.setCursorPosition(0)
    field.textEdited.connect(lambda text: edited(typed(text)))
    return field


class TextField(QPlainTextEdit):
    edited = Signal(str)
    overflowed = Signal()

    def __init__(self, name: str, text: str, hint: str, lines: int = 2) -> None:
        super().__init__(text, placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 22)
        self.textChanged.connect(self._take)

    def _take(self) -> None:
        if len(text := typed(self.toPlainText())) > LONGEST_TEXT:
            self.setPlainText(text[:LONGEST_TEXT])
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.overflowed.emit()
        else:
            self.edited.emit(text)


class ExerciseForm(QWidget):
    edited = Signal(object, object)  # the gesture, and the exercise's fields that change
    case_wanted = Signal()
    overflowed = Signal()

    def __init__(self, step: Exercise) -> None:
        super().__init__()
        self.step = step
        self.title = line_field(
            tr("Title"), step.title, tr("A title (optional)"), partial(self._set, "title")
        )
        self.question = self._text("question", tr("Question"), tr("What should students guess?"))
        self.move_hint = self._text(
            "move", tr("What to move"), tr("What should they change, and watch?")
        )
        self.takeaway = self._text(
            "takeaway", tr("Takeaway"), tr("What should they learn from it?"), 3
        )
        self.choices: list[QLineEdit] = []
        self.marks = QButtonGroup(self)
        self.marks.idClicked.connect(lambda number: self._set("answer", number or None))
        self._choices = Replaceable()
        self.shows_prediction = QCheckBox(tr("Show the prediction before the guess"))
        self.shows_prediction.setChecked(step.shows_prediction)
        self.shows_prediction.toggled.connect(partial(self._set, "shows_prediction"))
        offered = step.material.methods if step.material else ()
        self.methods = {name: QCheckBox(METHODS[name].title) for name in METHODS if name in offered}
        for name, box in self.methods.items():
            box.setChecked(name in step.methods)
            box.toggled.connect(self._take_methods)
        self.use_case = button(tr("Use the open case instead"), self.case_wanted.emit, kind="quiet")
        live = row(
            Label(tr("Live results"), "small", "muted"), *self.methods.values(), None, spacing=12
        )
        guess = column(stage_name(1, tr("Guess")), self.question, self._choices, spacing=6)
        move = column(stage_name(2, tr("Try it")), self.move_hint, self.shows_prediction, spacing=6)
        reveal = column(stage_name(3, tr("Takeaway")), self.takeaway, live, spacing=6)
        self.setLayout(column(self._case(), self.title, guess, move, reveal, None, spacing=12))
        self._list_choices()

    def _case(self) -> QWidget:
        case = self.step.case
        assert case is not None
        name = Label(f"{case_title(case)} · {case.title}", "strong", elide=True)
        said = (f"{what} {how}" for what, how in predicted(self.step))
        answer = Label("".join(said), "small", "muted", elide=True)
        words = column(name, answer, spacing=0)
        return framed("well", row((words, 1), self.use_case, margins=(12, 6, GRID, 6)))

    def _text(self, key: str, name: str, hint: str, lines: int = 2) -> TextField:
        field = TextField(name, getattr(self.step, key), hint, lines)
        field.edited.connect(partial(self._set, key))
        field.overflowed.connect(self.overflowed)
        return field

    def _list_choices(self) -> None:
        step = self.step
        for old in self.marks.buttons():
            self.marks.removeButton(old)
        self.choices, self.removers = [], []
        lines: list[QLayout] = []
        for at, text in enumerate(step.choices):
            name = tr("Choice {number}", number=at + 1)
            self.marks.addButton(mark := QRadioButton(), at + 1)
            mark.setAccessibleName(tr("Choice {number} is right", number=at + 1))
            mark.setToolTip(tr("The right answer"))
            field = line_field(name, text, name, partial(self._set_choice, at))
            remove = IconButton(
                "x", tr("Remove choice {number}", number=at + 1), partial(self._remove_choice, at)
            )
            remove.setEnabled(len(step.choices) > 2)
            self.choices.append(field)
            self.removers.append(remove)
            lines.append(row(mark, (field, 1), remove, spacing=2))
        self.marks.addButton(none := QRadioButton(tr("No choice is marked right")), 0)
        self.marks.button(step.answer or 0).setChecked(True)
        self.add_choice = button(
            tr("Add a choice"), self._add_choice, kind="quiet", icon_name="plus"
        )
        self.add_choice.setEnabled(len(step.choices) < MOST_CHOICES)
        self._choices.hold(column(*lines, row(none, None, self.add_choice), spacing=4))

    def _set(self, key: str, value: Any) -> None:
        self.edited.emit(key if isinstance(value, str) else None, {key: value})

    def _set_choice(self, at: int, text: str) -> None:
        choices = self.step.choices
        self.edited.emit(("choice", at), {"choices": (*choices[:at], text, *choices[at + 1 :])})

    def _add_choice(self) -> None:
        self._set("choices", (*self.step.choices, ""))
        self._list_choices()
        self.choices[-1].setFocus(Qt.FocusReason.TabFocusReason)

    def _remove_choice(self, at: int) -> None:
        """The mark stays with its words."""
        choices, right = self.step.choices, self.step.answer or 0
        answer = None if right in (0, at + 1) else right - (right > at + 1)
        self.edited.emit(None, {"choices": choices[:at] + choices[at + 1 :], "answer": answer})
        self._list_choices()
        self.choices[max(at - 1, 0)].setFocus(Qt.FocusReason.TabFocusReason)

    def _take_methods(self) -> None:
        self._set("methods", tuple(name for name, box in self.methods.items() if box.isChecked()))


def built_in_summary(step: Exercise) -> QLayout:
    choices = (
        Label(f"✓  {text}", "strong", "good", wrap=True)
        if at == step.answer
        else Label(f"{at}  {text}", wrap=True)
        for at, text in enumerate(step.choices, 1)
    )
    note = tr("A built-in step. Students get its controls, charts and takeaway from their own app.")
    return column(
        Label(step.title, "title", wrap=True),
        Label(note, tone="muted", wrap=True),
        stage_name(1, tr("Guess")),
        Label(asked_in_words(step), "strong", wrap=True),
        *choices,
        None,
    )
