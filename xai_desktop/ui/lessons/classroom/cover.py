"""The first and the last page of a teacher's lesson: the student's name, and their answers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton

from xai_desktop.files.classroom.lesson import LONGEST_LINE
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.jobs import later, listen
from xai_desktop.ui.lessons.classroom.guessing import typed
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, isolate, row
from xai_desktop.ui.widgets.frames import framed, scrolled
from xai_desktop.ui.widgets.layout import Item
from xai_desktop.ui.widgets.prose import magnify
from xai_desktop.workspace.classroom.sitting import Sitting

_MOST_OFFERS = 3
_PRIVACY = "It is saved with your first guesses, your reasons and the time."


class _NamePage(GuestPage):
    def __init__(self, sitting: Sitting, look: LessonLook) -> None:
        super().__init__()
        self._sitting, self._scale = sitting, look.scale
        self.name = QLineEdit(sitting.sheet.name, maxLength=LONGEST_LINE)
        self.name.setAccessibleName(tr("Your name or an alias"))
        self.name.setStyleSheet(f"font-size: {round(13 * look.scale)}px;")
        self.name.textEdited.connect(lambda text: sitting.rename(typed(text)))

    def _lay_out(self, above: Sequence[Item], buttons: Sequence[Item], *below: Item) -> None:
        caption = Label(self.name.accessibleName(), "strong")
        field = column(
            caption, self.name, Label(tr(_PRIVACY), "small", "muted", wrap=True), spacing=4
        )
        card = framed("card", column(*above, field, row(*buttons), spacing=2 * GRID, margins=28))
        card.setMaximumWidth(round(560 * self._scale))
        middle = column(None, row(None, (card, 100), None), *below, None, spacing=2 * GRID)
        self.setLayout(column(scrolled(middle)))
        magnify(self, self._scale)


class CoverPage(_NamePage):
    def __init__(
        self,
        sitting: Sitting,
        look: LessonLook,
        begin: Callable[[], object],
        others: Sequence[QPushButton],
        teachers: Sequence[QPushButton],
    ) -> None:
        super().__init__(sitting, look)
        lesson, self._begin, self.teachers = sitting.lesson, begin, teachers
        how = tr(
            (
                "{count} question. Guess first, move something, and see what the model answers.",
                "{count} questions. Guess first, move something, and see what the model answers.",
            ),
            count=len(lesson.steps),
        )
        self.intro, self.offer = Label(lesson.intro.strip(), wrap=True), InlineMessage()
        self.begin = button(
            tr("Go on") if sitting.sheet.guesses else tr("Start"), begin, kind="primary"
        )
        self.name.returnPressed.connect(begin)
        title = column(
            Label(lesson.title, "display", wrap=True),
            Label(how, tone="muted", wrap=True),
            spacing=4,
        )
        tools = [row(None, Label(tr("For the teacher"), "small", "faint"), *teachers, None)]
        self._lay_out(
            (title, self.intro, self.offer), (*others, None, self.begin), *tools * bool(teachers)
        )
        self.intro.setVisible(bool(lesson.intro.strip()))
        if teachers and not sitting.sheet.name:
            later(self.name, self.name.setFocus)
        offers = [
            (
                tr("Go on as “{name}”", name=isolate(sheet.name[:16]))
                if sheet.name
                else tr("Go on with them"),
                partial(self._take_up, at),
            )
            for at, sheet in enumerate(sitting.unsaved[:_MOST_OFFERS])
        ]
        if offers:
            self.offer.show_message(
                tr("This computer has kept answers that were not saved."), "info", offers
            )

    def advance(self) -> None:
        self._begin()

    def _take_up(self, at: int) -> None:
        self._sitting.resume(self._sitting.unsaved[at], None)
        self._begin()


class EndPage(_NamePage):
    def __init__(
        self, sitting: Sitting, look: LessonLook, save: Callable[[], object] | None
    ) -> None:
        """A preview has nothing to `save`."""
        super().__init__(sitting, look)
        steps = sitting.lesson.steps
        missed = [at for at, step in enumerate(steps, 1) if not sitting.first_guess(step)]
        said = Phrase(
            (
                "You have guessed at {done} of {count} question.",
                "You have guessed at {done} of {count} questions.",
            ),
            done=len(steps) - len(missed),
            count=len(steps),
        )
        if missed:
            said = Phrase("{said} Still open: {numbers:listing,12}.", said=said, numbers=missed)
        self.summary = Label(said.text, wrap=True)
        self.state = Label("", "small", "muted", wrap=True)
        self.save = button(tr("Save my answers…"), save, kind="primary", icon_name="floppy-disk")
        self.save.setEnabled(save is not None)
        self.name.returnPressed.connect(self.save.click)
        back = button(look.library.labels["back"], partial(self.turn, -1))
        above = Label(tr("Your answers"), "display"), column(self.summary, self.state, spacing=4)
        self._lay_out(above, (back, None, self.save))
        listen(self, sitting.changed, self._show_state)
        self._show_state()

    def advance(self) -> None:
        if self.name.text().strip():
            self.save.click()
        else:
            self.name.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_state(self) -> None:
        sitting = self._sitting
        if sitting.path is None:
            self.state.setText(tr("This is a preview, so nothing is saved."))
        elif sitting.answers_path and sitting.sheet == sitting.saved:
            self.state.setText(tr("They are saved in “{name}”.", name=sitting.answers_path.name))
        else:
            self.state.setText(tr("Save them to a small file, to hand in or to go on with later."))
