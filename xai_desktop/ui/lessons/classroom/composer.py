"""Where a teacher makes a lesson: its steps, the one in hand, and what the file will hold."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QWidget

from xai_desktop.files.classroom.lesson import LONGEST_TEXT, Exercise
from xai_desktop.lessons import LESSONS
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import jobs_of, later, listen
from xai_desktop.ui.lessons.classroom.exercise_form import (
    ExerciseForm,
    TextField,
    built_in_summary,
    line_field,
)
from xai_desktop.ui.lessons.classroom.words import exercise_from
from xai_desktop.ui.lessons.guest import GuestPage
from xai_desktop.ui.menus import add_action
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets import IconButton, Label, button, column, no_mnemonic, row, tooltip
from xai_desktop.ui.widgets.frames import Replaceable, framed, scrolled
from xai_desktop.workspace.classroom.contents import held_by, size_in_words, whole_size
from xai_desktop.workspace.classroom.drafts import LessonDraft
from xai_desktop.workspace.classroom.teaching import Teaching
from xai_desktop.workspace.status import Status

_HOW = (
    "Open a model or an example, and set a case up in the Explain tab as students should first see "
    "it. Then choose Add the open case, or press Ctrl+Shift+L there.\n\nOr add a built-in step."
)
_OPEN_BOOK = "Whoever has the file can read all of it: the data, and the right answers too."


class Composer(GuestPage):
    has_handout = True

    def __init__(self, teaching: Teaching, draft: LessonDraft, library: Library, at: int) -> None:
        super().__init__()
        self._teaching, self.draft, self._library = teaching, draft, library
        self.undoable, self.jobs = draft, jobs_of(self)
        self.form: ExerciseForm | None = None
        self._shown: Exercise | None = None  # as the middle has it
        self._held: list[str] | None = None
        self._is_typing = False
        self.title = line_field(
            tr("The lesson's title"), "", tr("The lesson's title"), self._rename
        )
        self.intro = TextField(tr("Introduction"), "", tr("A few words to begin with (optional)"))
        self.steps = QListWidget()
        self.steps.setIconSize(QSize(16, 16))
        self.steps.setAccessibleName(tr("The lesson's steps"))
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.up = IconButton("arrow-up", tr("Move the step up"), partial(self._move, -1))
        self.down = IconButton("arrow-down", tr("Move the step down"), partial(self._move, 1))
        self.copy = IconButton("copy", tr("Ask another question about this case"), self._copy)
        self.remove = IconButton("trash", tr("Remove the step"), lambda: draft.remove(self.at))
        self.add_case = button(tr("Add the open case"), self.add_open_case, icon_name="plus")
        self.add_built_in = button(tr("Add a built-in step"), icon_name="graduation-cap")
        self.add_built_in.setMenu(self._built_in_menu())
        self.size_note, self.holds = Label("", "strong", wrap=True), Replaceable()
        self._middle = Replaceable()
        self._lay_out()
        self.intro.edited.connect(lambda text: draft.change("intro", intro=text))
        self.intro.overflowed.connect(self._tell_of_limit)
        self.steps.currentRowChanged.connect(self._show_step)
        listen(self, draft.changed, self._follow)
        self._follow(at)
        if not draft.lesson.steps:
            self._show_step(force=True)

    @property
    def at(self) -> int:
        return self.steps.currentRow()

    def status(self) -> Status:
        draft = self.draft
        if draft.modified:
            return Status(
                tr("Not saved. It is kept on this computer until you save or discard it.")
            )
        return Status(tr("Saved as “{name}”", name=draft.path.name) if draft.path else "")

    def turn(self, by: int) -> None:
        if 0 <= self.at + by < self.steps.count():
            self.steps.setCurrentRow(self.at + by)

    def add_open_case(self) -> None:
        self._teaching.take_case(self.draft.add)

    def point_at(self, at: int | None) -> None:
        """At what is missing: in a step, or else the title."""
        if at is None:
            self.title.setFocus()
            return
        self.steps.setCurrentRow(at)
        if self.form:
            empty = (each for each in self.form.choices if not each.text().strip())
            has_question = self.form.step.question.strip()
            (next(empty, self.form.choices[0]) if has_question else self.form.question).setFocus()

    def _lay_out(self) -> None:
        tools = row(
            Label(tr("Steps"), "heading"),
            None,
            self.up,
            self.down,
            self.copy,
            self.remove,
            spacing=0,
        )
        parts = self.title, self.intro, tools, (self.steps, 1), self.add_case, self.add_built_in
        left = framed("card", column(*parts, margins=12))
        middle = scrolled(column(self._middle, margins=(4, 4, 8, 4)))
        told = column(
            self.size_note, self.holds, Label(tr(_OPEN_BOOK), "small", "warn", wrap=True), None
        )
        heading = Label(tr("What goes into the file"), "heading")
        right = framed("card", column(heading, scrolled(told), margins=12))
        left.setFixedWidth(300)
        right.setFixedWidth(280)
        self.setLayout(
            row(left, (framed("card", column(middle, margins=(12, GRID, GRID, GRID))), 1), right)
        )

    def _built_in_menu(self) -> QMenu:
        menu = QMenu(self)
        for lesson in LESSONS:
            text = self._library.lesson(lesson)
            steps = menu.addMenu(no_mnemonic(text.title))
            for name, step in text.steps.items():
                add = partial(self._add_built_in, lesson, name)
                add_action(steps, no_mnemonic(step.title), add)
        return menu

    def _add_built_in(self, lesson: str, name: str) -> None:
        self._teaching.attempt(self.draft.add, exercise_from(self._library, lesson, name))

    def _copy(self) -> None:
        step = self.draft.lesson.steps[self.at]
        new = Exercise(
            choices=("", ""), methods=step.methods, material=step.material, case=step.case
        )
        self._teaching.attempt(self.draft.add, new)

    def _rename(self, title: str) -> None:
        self.draft.change("title", title=title)

    def _move(self, by: int) -> None:
        self.draft.move(self.at, self.at + by)

    def _follow(self, at: int | None = None) -> None:
        """A new step is chosen; else the chosen one stays so, wherever it has moved."""
        lesson, role = self.draft.lesson, Qt.ItemDataRole.UserRole
        if self.title.text() != lesson.title:
            self.title.setText(lesson.title)
            self.title.setCursorPosition(0)
        if self.intro.toPlainText() != lesson.intro:
            self.intro.blockSignals(True)
            self.intro.setPlainText(lesson.intro)
            self.intro.blockSignals(False)
        old = [self.steps.item(each).data(role) for each in range(self.steps.count())]
        ids = [step.id for step in lesson.steps]
        is_new = at is None and bool(set(ids) - set(old))
        if at is None:
            wanted = [*(set(ids) - set(old)), *old[self.at :][:1]]
            at = next((ids.index(each) for each in wanted if each in ids), self.at)
        self.steps.blockSignals(True)
        if old != ids:
            self.steps.clear()
            for _ in ids:
                self.steps.addItem(QListWidgetItem())
        for number, step in enumerate(lesson.steps, 1):
            item = self.steps.item(number - 1)
            item.setText(f"{number}  {step.heading}")
            item.setData(role, step.id)
            item.setToolTip(tooltip(step.flaw.text if step.flaw else step.heading))
            picture = "graduation-cap" if step.built_in else "pencil-simple"
            item.setIcon(icon("warning-fill", "warn") if step.flaw else icon(picture))
        self.steps.setCurrentRow(min(max(at, 0), len(ids) - 1))
        self.steps.blockSignals(False)
        self._show_step()
        self._show_contents()
        if is_new and self.form:
            later(self.form, self.form.question.setFocus)

    def _show_step(self, _row: int = 0, force: bool = False) -> None:
        steps, at = self.draft.lesson.steps, self.at
        step = steps[at] if at >= 0 else None
        self.up.setEnabled(at > 0)
        self.down.setEnabled(0 <= at < len(steps) - 1)
        self.copy.setEnabled(bool(step and step.case))
        self.remove.setEnabled(step is not None)
        shown, self._shown = self._shown, step
        if step and self.form and self._is_typing:
            self.form.step = step
        elif step is not shown or force:
            self.form = None
            if step is None:
                self._middle.hold(
                    column(None, _centred(Label(tr(_HOW), tone="muted", wrap=True)), None)
                )
            elif step.built_in:
                self._middle.hold(built_in_summary(step))
            else:
                self._middle.hold(column(self._new_form(step)))

    def _new_form(self, step: Exercise) -> ExerciseForm:
        form = self.form = ExerciseForm(step)
        form.edited.connect(partial(self._edit, step.id))
        form.overflowed.connect(self._tell_of_limit)
        use = partial(self.draft.use_case, step.id)
        form.case_wanted.connect(lambda: self._teaching.take_case(use))
        return form

    def _edit(self, step_id: str, gesture: Any, fields: dict[str, Any]) -> None:
        self._is_typing = True
        self.draft.edit(step_id, gesture, **fields)
        self._is_typing = False

    def _show_contents(self) -> None:
        def show(size: int) -> None:
            self.size_note.setText(tr("At most {size}", size=size_in_words(size).text))

        lesson = self.draft.lesson
        self.jobs.call("size", partial(whole_size, lesson), show, self._teaching.failed.emit)
        if (held := held_by(lesson)) != self._held:
            self._held = held
            lines = (
                Label(text, "small", wrap=True) for text in held or [tr("No model and no data.")]
            )
            self.holds.hold(column(*lines))

    def _tell_of_limit(self) -> None:
        self._teaching.told.emit(
            tr("A text has at most {most:,} characters. The rest was cut.", most=LONGEST_TEXT)
        )


def _centred(label: Label) -> QWidget:
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    label.setContentsMargins(8 * GRID, 0, 8 * GRID, 0)
    return label
