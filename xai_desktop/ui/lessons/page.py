"""One step on screen: its controls go to the experiment, and its scenes come back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget

from xai_desktop.faults import problem
from xai_desktop.lessons.formulas import typeset
from xai_desktop.lessons.scenes import Scene
from xai_desktop.lessons.steps import Control, Lab, Step, Values
from xai_desktop.lessons.texts import LessonText
from xai_desktop.tasks import Jobs
from xai_desktop.ui.lessons.guide import Guide
from xai_desktop.ui.lessons.stage import Stage
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import button, column, no_mnemonic, row
from xai_desktop.ui.widgets.prose import magnify

LANE = "lessons"  # one for all windows, which share the experiments and their scenes
_SCENE, _FORMULA = "scene", "formula"
_BEAT_MS = 900


@dataclass
class Progress:
    """What a student has done in a step. It is kept for as long as the window is open."""

    values: dict[str, Any] = field(default_factory=dict)  # of the controls that were moved
    guess: int | None = None
    revealed: bool = False
    stop: int = 0  # how many of the tour's stops have been made


class Withheld(NamedTuple):
    """What of a scene waits for the guess."""

    panels: tuple[int, ...] = ()
    figures: bool = False


class StepPage(QWidget):
    turned = Signal(int)  # by how many steps

    def __init__(
        self,
        step: Step,
        lesson: LessonText,
        progress: Progress,
        jobs: Jobs,
        seed: int,
        scale: float,
        projector: bool,
    ) -> None:
        super().__init__()
        self.step, self.progress, self._jobs = step, progress, jobs
        self.scene: Scene | None = None
        self._drawn_as = Withheld()
        self._lab, self._labels = Lab(seed, lesson.labels), lesson.labels
        self._asked: Values | None = None  # sent to the experiment, and not yet drawn
        self._ahead = {f"ahead {at}": stop for at, stop in enumerate(step.tour) if step.prepared}
        text = lesson.steps[step.name]
        self.guide = Guide(text, lesson.labels, scale, projector)
        self.stage = Stage(step, text.move, lesson.labels, scale)
        self.back = button(lesson.labels["back"], partial(self.turned.emit, -1))
        self.onward = button("", self.advance, kind="primary")
        self.timer = QTimer(self, interval=_BEAT_MS)
        card = QFrame()
        card.setProperty("kind", "card")
        card.setFixedWidth(round((284 if projector else 344) * scale))
        card.setLayout(column(self.guide, row(self.back, None, self.onward), margins=14))
        self.setLayout(layout := row(card, spacing=GRID))
        layout.addWidget(self.stage, 1)
        magnify(self, scale)

        self.guide.guessed.connect(self.guess)
        self.stage.moved.connect(self.move_control)
        self.stage.play.clicked.connect(self.toggle_play)
        self.stage.step.clicked.connect(self.step_once)
        self.stage.reset.clicked.connect(self.reset)
        self.timer.timeout.connect(self._beat)
        self._show_stage()
        self.run()
        if text.formula:
            show = partial(self.guide.formula.show_formula, text.formula)
            jobs.call(_FORMULA, partial(typeset, text.formula), show, self._fail, -1, lane=LANE)
        self._prepare()

    @property
    def values(self) -> Values:
        return {**self.step.start, **self.progress.values}

    def guess(self, number: int) -> None:
        if not self.progress.revealed and number <= len(self.guide.answers):
            self.progress.guess = number
            self._show_stage()

    def advance(self) -> None:
        """Reveals the takeaway, at the tour's end if nothing was moved; the next time, turns."""
        if self.progress.revealed:
            self.turned.emit(1)
            return
        self.progress.revealed = True
        self._show_stage()
        if not self.progress.values:
            self.progress.stop = len(self.step.tour)
            self._set(self.step.end)

    def takes_key(self, key: Qt.Key | int) -> bool:
        if key == Qt.Key.Key_Space:
            self.toggle_play()
        elif key == Qt.Key.Key_Period:
            self.step_once()
        elif Qt.Key.Key_1 <= key <= Qt.Key.Key_9:
            self.guess(key - Qt.Key.Key_0)
        else:
            return False
        return True

    def move_control(self, name: str, value: Any) -> None:
        self.pause()
        self._set({name: value})

    def toggle_play(self) -> None:
        if self.timer.isActive():
            self.pause()
            return
        self.timer.start()
        self.stage.show_playing(True)
        self._tour_on()

    def pause(self) -> None:
        if self.timer.isActive():
            self.timer.stop()
            self.stage.show_playing(False)

    def step_once(self) -> None:
        self.pause()
        self._tour_on()

    def reset(self) -> None:
        self.pause()
        self.progress.values, self.progress.stop = {}, 0
        self.progress.guess, self.progress.revealed = None, False
        self._show_stage()
        self.run()

    def set_seed(self, seed: int) -> None:
        self._lab, self._asked = Lab(seed, self._labels), None
        self.run()
        self._prepare()

    def stop(self) -> None:
        self.pause()
        self._jobs.cancel(_SCENE, _FORMULA, *self._ahead)
        self._asked = None

    def run(self) -> None:
        self.stage.show_values(self.values)
        # A job is replaced only once it has shown something, or a steady drag would show nothing.
        if self._asked is None:
            self._asked = self.values
            self._stream(_SCENE, self._asked, self._show_scene)

    def _prepare(self) -> None:
        for priority, (name, stop) in enumerate(self._ahead.items(), 1):
            self._stream(name, {**self.step.start, **stop}, lambda _: None, priority)

    def _stream(
        self, name: str, values: Values, show: Callable[[Scene], None], priority: int = 0
    ) -> None:
        # The places that a drag passes never come again, and would crowd all else out of the cache.
        on_panel = any(type(control) is Control for control in self.step.controls)
        is_drag = on_panel and QGuiApplication.mouseButtons()
        key = None if is_drag else self.step.key(self._lab, values)
        scenes = partial(self.step.scenes, self._lab, values)
        self._jobs.stream(name, scenes, show, self._fail, priority, key=key, lane=LANE)

    def _set(self, values: Values) -> None:
        before = self.values
        self.progress.values |= values
        if self.values != before:
            self.run()

    def _tour_on(self) -> None:
        tour, values = self.step.tour, self.values
        here = [at for at, stop in enumerate(tour, 1) if stop.items() <= values.items()]
        at = here[0] if here else 0 if values == self.step.start else self.progress.stop
        self.progress.stop = at + 1 if at < len(tour) else 0
        self._set(
            tour[at] if at < len(tour) else {name: self.step.start[name] for name in tour[-1]}
        )
        if self.progress.stop == len(tour):
            self.pause()

    def _beat(self) -> None:
        if not self._jobs.running(_SCENE):
            self._tour_on()

    def _show_stage(self) -> None:
        self.guide.show_stage(self.progress.guess, self.progress.revealed)
        self.onward.setText(
            no_mnemonic(self._labels["next" if self.progress.revealed else "reveal"])
        )
        if self.scene and self._drawn_as != self._withheld(self.scene):
            self._draw(self.scene)

    def _withheld(self, scene: Scene) -> Withheld:
        """Whoever moves something without a guess has chosen to look."""
        progress = self.progress
        has_begun = progress.guess or progress.revealed or progress.values
        return Withheld(() if has_begun else self.step.telling)

    def _draw(self, scene: Scene) -> None:
        self._drawn_as = self._withheld(scene)
        self.stage.show_scene(scene, *self._drawn_as)

    def _show_scene(self, scene: Scene) -> None:
        asked, self._asked = self._asked, None
        if asked is not None and asked != self.values:
            self.run()
        if scene is not self.scene or self._drawn_as != self._withheld(scene):
            self.scene = scene
            self._draw(scene)
            self.guide.show_scene(scene)

    def _fail(self, error: BaseException) -> None:
        self._asked = None
        self.pause()
        self.stage.show_error(problem(error))
