"""A built-in step inside a teacher's lesson."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent

from xai_desktop.faults import problem
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.lessons import CLASS_SEED
from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.steps import Step
from xai_desktop.lessons.texts import LessonText
from xai_desktop.messages import tr
from xai_desktop.tasks import Jobs
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.lessons.classroom.guessing import GuessNote
from xai_desktop.ui.lessons.classroom.words import built_in
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.lessons.page import LANE, Progress, StepPage, Withheld
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.ui.widgets.help import help_wanted
from xai_desktop.ui.widgets.prose import magnify
from xai_desktop.workspace.classroom.sitting import Sitting
from xai_desktop.workspace.status import Status


class _NotedStep(StepPage):
    note: GuessNote | None = None

    def __init__(
        self,
        found: tuple[Step, LessonText],
        sitting: Sitting,
        exercise: Exercise,
        progress: Progress,
        jobs: Jobs,
        look: LessonLook,
    ) -> None:
        self._sitting, self._exercise = sitting, exercise
        super().__init__(*found, progress, jobs, CLASS_SEED, look.scale, look.projector)
        self.note = GuessNote(sitting, exercise, self.guide, look.scale)
        magnify(self, look.scale)
        self._show_stage()

    def guess(self, number: int) -> None:
        self._sitting.guess(self._exercise, number)
        self._show_stage()

    def advance(self) -> None:
        if self.progress.guess:
            self._sitting.reveal(self._exercise)
            super().advance()

    def _withheld(self, scene: Scene) -> Withheld:
        """Here guesses are counted, so what a move does is hidden too."""
        if self.progress.guess:
            return Withheld()
        if not self.progress.values:
            return Withheld(self.step.telling)
        answering = (at for at, panel in enumerate(scene.panels) if not panel.control)
        return Withheld(tuple(answering), figures=True)

    def _show_stage(self) -> None:
        """Reset takes back the controls, and not the guess."""
        self.progress.guess = self._sitting.chosen(self._exercise)
        self.progress.revealed = self._sitting.is_revealed(self._exercise)
        super()._show_stage()
        if self.note:
            self.note.follow(self.onward)


class BuiltInPage(GuestPage):
    def __init__(
        self, sitting: Sitting, step: Exercise, progress: Progress, look: LessonLook
    ) -> None:
        super().__init__()
        self.page: _NotedStep | None = None
        self.jobs, self.message = jobs_of(self), InlineMessage()
        self._keys = look.library.labels["keys"]
        self._box = column(self.message)
        self._box.setAlignment(self.message, Qt.AlignmentFlag.AlignTop)
        self.setLayout(self._box)
        self.jobs.busy_changed.connect(self.status_changed.emit)

        def show(found: tuple[Step, LessonText]) -> None:
            page = self.page = _NotedStep(found, sitting, step, progress, self.jobs, look)
            page.turned.connect(self.turned)
            for link in (page.guide.term_chosen, page.stage.instruction.linkActivated):
                link.connect(lambda term: help_wanted.emit(self, term))
            self._box.addWidget(page, 1)

        find = partial(built_in, step, look.library)
        self.jobs.call("step", find, show, self._fail, -2, lane=LANE)

    def status(self) -> Status:
        return Status(tr("Running the experiment"), True) if self.jobs.busy else Status(self._keys)

    def stop(self) -> None:
        if self.page:
            self.page.stop()

    def shut_down(self) -> None:
        self.stop()
        self.jobs.close()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.page:
            self.page.pause()

    def advance(self) -> None:
        if self.page:
            self.page.advance()
        elif self.message.text():
            self.turn(1)

    def takes_key(self, key: Qt.Key | int) -> bool:
        return self.page is not None and self.page.takes_key(key)

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error", [(tr("Next"), partial(self.turn, 1))])
