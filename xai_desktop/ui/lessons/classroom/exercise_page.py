"""A teacher's exercise, as a student works through it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt

from xai_desktop.faults import problem
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.files.models import ConsentNeeded, NeedsOwnPython, remember_consent
from xai_desktop.lessons.scenes import Scene
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.lessons.classroom.bench_stage import BenchStage
from xai_desktop.ui.lessons.classroom.guessing import KEYS, GuessNote
from xai_desktop.ui.lessons.classroom.words import text_of
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.lessons.guide import Guide
from xai_desktop.ui.opening.questions import open_once
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, no_mnemonic, row
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.prose import magnify
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.classroom.bench import Bench
from xai_desktop.workspace.classroom.sitting import Sitting
from xai_desktop.workspace.commands import ReplacePairing
from xai_desktop.workspace.status import Status

_OPENING = "Opening the model…"
_ITS_PYTHON = Phrase("choose a Python that has its libraries")


class ExercisePage(GuestPage):
    def __init__(
        self, workspace: BaseWorkspace, sitting: Sitting, at: int, look: LessonLook
    ) -> None:
        super().__init__()
        self.step: Exercise = sitting.lesson.steps[at]
        self.stage: BenchStage | None = None
        self.jobs, self.message = jobs_of(self), InlineMessage()
        self._host, self._sitting, self._look = workspace, sitting, look
        labels = look.library.labels
        self.guide = Guide(
            text_of(self.step, tr("Question {number}", number=at + 1)),
            labels,
            look.scale,
            look.projector,
        )
        self.guide.show_scene(Scene(()))
        self.note = GuessNote(sitting, self.step, self.guide, look.scale)
        self.back = button(labels["back"], partial(self.turn, -1))
        self.onward = button("", self.advance, kind="primary")
        card = framed("card", column(self.guide, row(self.back, None, self.onward), margins=14))
        is_tight = look.projector and self.step.case is not None and self.step.case.kind == "image"
        for each in (self.back, self.onward):  # a projector's width goes to the picture's tools
            each.setProperty("magnified", is_tight)
        card.setFixedWidth(
            round((200 if is_tight else 240 if look.projector else 280) * look.scale)
        )
        self._waiting = Label(tr(_OPENING), tone="faint")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._right = column(self.message, (self._waiting, 1))
        self.setLayout(row(card, (self._right, 1)))
        magnify(self, look.scale)
        self.guide.guessed.connect(self.guess)
        self.jobs.busy_changed.connect(self.status_changed.emit)
        self._show_progress()
        self._open()

    def guess(self, number: int) -> None:
        self._sitting.guess(self.step, number)
        self._show_progress()

    def advance(self) -> None:
        if self._sitting.is_revealed(self.step):
            self.turn(1)
        else:
            self._sitting.reveal(self.step)
            self._show_progress()

    def takes_key(self, key: Qt.Key | int) -> bool:
        if taken := Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            self.guess(key - Qt.Key.Key_0)
        return taken

    def status(self) -> Status:
        if self.jobs.busy:
            return Status(tr(_OPENING), True)
        if self.stage is None:
            return Status(can_start=True)
        status = self.stage.bench.explaining.status()
        return status if status.busy or status.can_start else Status(tr(KEYS))

    def start(self) -> None:
        self.stage.bench.explaining.start() if self.stage else self._open()

    def stop(self) -> None:
        self.jobs.reset()
        if self.stage:
            self.stage.bench.explaining.stop()
        else:
            self._waiting.setText(tr("Stopped"))
        self.status_changed.emit()

    def shut_down(self) -> None:
        self.jobs.close()
        if self.stage:
            bench = self.stage.bench
            self._sitting.documents[self.step.id] = bench.document
            bench.close()

    def _open(self, first: Callable[[], object] = tuple) -> None:
        step, materials, scheduler = self.step, self._sitting.materials, self._host.scheduler

        def open_bench() -> Bench:
            assert step.material is not None
            first()
            return Bench(scheduler, step, materials.pairing(step.material))

        self.message.clear()
        self._waiting.setText(tr(_OPENING))
        self.jobs.call("open", open_bench, self._show_bench, self._refuse)

    def _show_bench(self, bench: Bench) -> None:
        self.undoable = bench
        stage = self.stage = BenchStage(bench, self.step, self._look)
        stage.preparation_changed.connect(self._prepare_anew)
        self._waiting.hide()
        self._right.addWidget(stage, 1)
        bench.kernels = self._host.kernels
        listen(self, self._host.kernels.changed, bench.explaining.follow)
        listen(self, bench.explaining.status_changed, self._follow_work)
        listen(self, bench.host_stopped, self._tell_of_crash)
        bench.begin_at(self._sitting.documents.get(self.step.id))
        self._show_progress()
        if differs := bench.departure:
            text = tr(
                "The model answers otherwise here than on the teacher's computer, so the takeaway "
                "may not fit."
            )
            self.message.show_message(joined(text, differs).text, "warning")

    def _follow_work(self) -> None:
        """To ask for the reveal is to give a slow model the go-ahead."""
        explaining = self.stage and self.stage.bench.explaining
        if explaining and explaining.waiting and self._sitting.is_revealed(self.step):
            explaining.start()
        self.status_changed.emit()

    def _show_progress(self) -> None:
        sitting, step = self._sitting, self.step
        guess, revealed = sitting.chosen(step), sitting.is_revealed(step)
        self.guide.show_stage(guess, revealed)
        self.guide.ending.setVisible(revealed and bool(step.takeaway.strip()))
        self.note.follow(self.onward)
        self.onward.setText(
            no_mnemonic(self._look.library.labels["next" if revealed else "reveal"])
        )
        if self.stage:
            self.stage.show_progress(guess is not None, revealed)

    def _prepare_anew(self) -> None:
        if (stage := self.stage) and (material := self.step.material):
            self.jobs.call(
                "open",
                partial(self._sitting.materials.prepared_anew, material),
                lambda new: stage.bench.apply(ReplacePairing(new, same_rows=True)),
                self._refuse,
            )

    def _tell_of_crash(self, text: str) -> None:
        def again() -> None:
            self.message.clear()
            self.start()

        self.message.show_message(text, "error", [(tr("Try again"), again)])

    def _refuse(self, error: BaseException) -> None:
        self._waiting.setText(tr("The model is not open"))
        if isinstance(error, ConsentNeeded):
            text = tr(
                "The lesson's “{path}” {reason}, so it can run any code on this "
                "computer. None of it has run. Open it only if you trust whoever gave "
                "you the lesson.",
                path=error.path,
                reason=error.reason,
            )
            agree = partial(self._open, partial(remember_consent, error))
            actions = [(tr("Trust and open"), agree), (tr("Skip this step"), partial(self.turn, 1))]
            self.message.show_message(text, "warning", actions)
        elif isinstance(error, NeedsOwnPython):
            text = Phrase(error.message, remedy=_ITS_PYTHON).text
            choose = partial(self._choose_python, error)
            self.message.show_message(text, "error", [(tr("Choose its Python…"), choose)])
        else:
            self.message.show_message(problem(error), "error")

    def _choose_python(self, cause: NeedsOwnPython) -> None:
        from xai_desktop.ui.opening.python_picker import PythonPicker

        material = self.step.material
        assert material is not None

        def use(python: str) -> None:
            self._sitting.materials.pythons[material.model_files] = python
            self._open()

        picker = PythonPicker(
            material.origin.model.name if material.origin.model else "", cause, self
        )
        picker.chosen.connect(use)
        open_once(picker)
