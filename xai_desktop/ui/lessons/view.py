"""The Lessons tab: a page of contents, and one step of one lesson at a time."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextDocumentFragment,
)
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QAbstractButton, QApplication

from xai_desktop.engine.steps import last
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.lessons import CLASS_SEED, LESSONS, steps_of
from xai_desktop.lessons.steps import Step
from xai_desktop.lessons.texts import Library, make_user_copies
from xai_desktop.ui.documents.pages import Pages, paint_steps, pdf_steps
from xai_desktop.ui.lessons.bar import MOST_SEEDS, LessonBar
from xai_desktop.ui.lessons.chart import KEYS
from xai_desktop.ui.lessons.contents import Contents
from xai_desktop.ui.lessons.handout import Worked, answer_key, handout, work_through
from xai_desktop.ui.lessons.page import LANE, Progress, StepPage
from xai_desktop.ui.menus import Menus
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.try_it import Invitation
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.ui.widgets.help import help_wanted
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

# The size of type and lines in a window of the size beside it. They grow with a larger one.
_DESK, _PROJECTOR = (1.2, 1366, 768), (1.4, 1280, 720)
_SETTLE_MS = 200
Key = Qt.Key
_ENTER = (Key.Key_Return, Key.Key_Enter)


class LessonsView(View):
    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self._ask_for_input = menus.custom_input.trigger
        self._window = menus.window  # its own is not known until it has been built
        self.jobs = workspace.jobs()
        self.library = Library(copies=False)  # until the teacher's have been read
        self.seed = CLASS_SEED
        self.projector = self.preferences.text("lessons") == "projector"
        self.lesson, self.at = "", 0  # no lesson: the contents
        self.page: StepPage | None = None
        self.contents: Contents | None = None
        self.message = InlineMessage(closable=True)
        self._saved_note = ""
        self._steps: dict[str, tuple[Step, ...]] = {}
        self._progress: dict[tuple[str, int], Progress] = defaultdict(Progress)
        self._layout = column(self.message, spacing=6, margins=(GRID, 2, GRID, 0))
        self.setLayout(self._layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.jobs.busy_changed.connect(self.status_changed.emit)
        application = cast(QApplication, QApplication.instance())
        application.focusChanged.connect(self.status_changed)
        # A clicker's keys must work whichever slider or list has the focus.
        QShortcut(QKeySequence(Key.Key_PageDown), self, self._advance)
        QShortcut(QKeySequence(Key.Key_PageUp), self, partial(self.turn, -1))
        self._resized = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._resized.timeout.connect(self._refit)
        self.bar = self._new_bar()
        self._show()
        self._read_texts(lambda found: self._use_texts(found) if found.has_copies else None)

    def open_lesson(self, name: str, at: int = 0) -> None:
        """`at` may count from the end, as an index does."""
        if name in self._steps:
            self.jobs.cancel("lesson")
            self.lesson, self.at = name, at % len(self._steps[name])
            self._show()
            return

        def loaded(steps: tuple[Step, ...]) -> None:
            self._steps[name] = steps
            self.open_lesson(name, at)

        self.jobs.call("lesson", partial(steps_of, name), loaded, self._fail, -2, lane=LANE)

    def go_to(self, place: str) -> None:
        self.open_lesson(place)

    def show_contents(self) -> None:
        self.lesson = ""
        self._show()

    def turn(self, by: int) -> None:
        """To the next or the last step, on into the neighbouring lesson or the contents."""
        if self.lesson and 0 <= self.at + by < len(self._steps[self.lesson]):
            self.open_lesson(self.lesson, self.at + by)
            return
        beside = (LESSONS.index(self.lesson) if self.lesson else -1) + by
        if 0 <= beside < len(LESSONS):
            self.open_lesson(LESSONS[beside], min(by, 0))
        elif self.lesson:
            self.show_contents()

    def set_seed(self, seed: int) -> None:
        self.seed = seed
        self.setFocus()
        if self.page:
            self.page.set_seed(seed)

    def set_projector(self, on: bool) -> None:
        self.projector = on
        self.preferences.update(lessons="projector" if on else "desk")
        self._show()

    def save_handout(self, path: Path, key: bool = False) -> None:
        def written() -> None:
            self._saved_note = f"{self.library.labels['saved']} {path}"
            self.message.show_message(self._saved_note)

        write = partial(self.workspace.disk.write, path, then=written, fail=self._fail)
        title = self.library.lesson(self.lesson).title
        self._with_handout(lambda pages: last(pdf_steps([pages], write, title)), key)

    def print_handout(self, printer: QPrinter, key: bool = False) -> None:
        self._with_handout(lambda pages: last(paint_steps([pages], printer)), key)

    def reload(self) -> None:
        self._read_texts(self._use_texts)

    def status(self) -> Status:
        if self.jobs.busy:
            return Status(self.library.labels["working"], busy=True)
        focused = QApplication.focusWidget()
        keys = (focused and focused.property(KEYS)) or "keys"
        return Status(self.library.labels[keys] if self.page else "", can_start=self._stopped)

    def start(self) -> None:
        self._show()

    def stop(self) -> None:
        self.jobs.cancel("lesson", "handout")
        if self.page:
            self.page.stop()
            self._stopped = True
        self.status_changed.emit()

    def shut_down(self) -> None:
        self.stop()

    def showEvent(self, event: Any) -> None:
        self.setFocus()

    def hideEvent(self, event: Any) -> None:
        if self.page:
            self.page.pause()

    def resizeEvent(self, event: Any) -> None:
        self._resized.start()

    def focusNextPrevChild(self, onward: bool) -> bool:
        """The first Tab goes to what the step asks to move, past the tools and the guess."""
        control = self.page and onward and self.hasFocus() and self.page.stage.first_control()
        if not control:
            return super().focusNextPrevChild(onward)
        control.setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = event.key(), self.page
        if key in (Key.Key_Left, Key.Key_Right):
            self.turn(1 if key == Key.Key_Right else -1)
        elif key in _ENTER and isinstance(focused := self.focusWidget(), QAbstractButton):
            focused.click()
        elif key in (Key.Key_Down, *_ENTER) and self.hasFocus():
            self._advance()
        elif page and key == Key.Key_Space:
            page.toggle_play()
        elif page and key == Key.Key_Period:
            page.step_once()
        elif page and Key.Key_1 <= key <= Key.Key_9:
            page.guess(key - Key.Key_0)
        else:
            super().keyPressEvent(event)

    def _read_texts(self, then: Callable[[Library], object]) -> None:
        self.jobs.call("texts", Library.read_whole, then, self._fail, -3, lane=LANE)

    def _use_texts(self, library: Library) -> None:
        self.library = library
        self.message.clear()
        discard(self.bar)
        self.bar = self._new_bar()
        self._show()

    def _new_bar(self) -> LessonBar:
        bar = LessonBar(self.library.labels, self.seed, self.projector)
        bar.home.clicked.connect(self.show_contents)
        bar.step_chosen.connect(self._go_to)
        bar.seed.valueChanged.connect(self.set_seed)
        bar.new_draw.clicked.connect(self._new_draw)
        bar.projector.toggled.connect(self.set_projector)
        bar.glossary.clicked.connect(self._open_glossary)
        bar.save_handout.triggered.connect(lambda: self._ask_and_save(key=False))
        bar.print_handout.triggered.connect(lambda: self._ask_and_print(key=False))
        bar.save_key.triggered.connect(lambda: self._ask_and_save(key=True))
        bar.print_key.triggered.connect(lambda: self._ask_and_print(key=True))
        self._layout.insertWidget(0, bar)
        return bar

    def _fitting_scale(self) -> float:
        scale, width, height = _PROJECTOR if self.projector else _DESK
        growth = min(self._window().width() / width, self._window().height() / height)
        return round(
            scale * (max(growth, 0.85) if self.projector else min(max(growth, 0.85), 1.2)), 1
        )

    def _refit(self) -> None:
        if self._fitting_scale() != self._scale:
            self._show()

    def _show(self) -> None:
        if self.page:
            self.page.stop()
        if self.isVisible():
            self.setFocus()
        if self.message.text() == self._saved_note:  # old news, and the step needs the room
            self.message.clear()
        discard(self.page or self.contents)
        self.page, self.contents, self._stopped = None, None, False
        scale = self._scale = self._fitting_scale()
        self._layout.addWidget(
            self._new_page(scale) if self.lesson else self._new_contents(scale), 1
        )
        if self.library.problems:
            again = [(self.library.labels["reload"], self.reload)]
            self.message.show_message("\n".join(self.library.problems), "warning", again)
            self.library.problems.clear()
        self.status_changed.emit()

    def _new_page(self, scale: float) -> StepPage:
        text, step = self.library.lesson(self.lesson), self._steps[self.lesson][self.at]
        progress = self._progress[self.lesson, self.at]
        page = self.page = StepPage(
            step, text, progress, self.jobs, self.seed, scale, self.projector
        )
        page.turned.connect(self.turn)
        page.guide.term_chosen.connect(self._open_term)
        page.stage.instruction.linkActivated.connect(self._open_term)
        page.guide.custom_wanted.connect(self._try_it)
        self.bar.show_place(text.title, list(text.steps), self.at)
        return page

    def _new_contents(self, scale: float) -> Contents:
        contents = self.contents = Contents(self.library, scale)
        contents.chosen.connect(self.open_lesson)
        contents.custom_button.clicked.connect(lambda: self._ask_for_input())
        contents.edit_button.clicked.connect(self._edit_texts)
        contents.reload_button.clicked.connect(self.reload)
        self.bar.show_place()
        return contents

    def _try_it(self) -> None:
        if page := self.page:
            hint = QTextDocumentFragment.fromHtml(page.guide.yours.text()).toPlainText()
            kind, way_back = page.step.kind, self.library.labels["back_to_lesson"]
            self.trial_wanted.emit(Invitation(kind, page.step.view, hint, way_back))

    def _advance(self) -> None:
        self.page.advance() if self.page else self.turn(1)

    def _go_to(self, at: int) -> None:
        self.open_lesson(self.lesson, at)

    def _new_draw(self) -> None:
        self.bar.seed.setValue((self.seed + secrets.randbelow(MOST_SEEDS - 1)) % MOST_SEEDS + 1)

    def _open_glossary(self) -> None:
        self._open_term("")

    def _open_term(self, key: str) -> None:
        help_wanted.emit(self, key)

    def _ask_and_save(self, key: bool) -> None:
        name = self.library.lesson(self.lesson).title.rstrip("?").replace("'", "")
        name += f" ({self.library.labels['answer_key']})" * key
        if path := ask_where(self, self.library.labels["handout"], f"{name}.pdf", "PDF"):
            self.save_handout(path, key)

    def _ask_and_print(self, key: bool) -> None:
        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            self.print_handout(printer, key)

    def _with_handout(self, use: Callable[[Pages], object], key: bool) -> None:
        text, steps, seed = self.library.lesson(self.lesson), self._steps[self.lesson], self.seed

        def arrived(worked: list[Worked] | None) -> None:
            try:
                if worked and key:
                    use(answer_key(text, worked, seed, self.library.terms))
                elif worked:
                    use(handout(text, worked, seed))
            except XaiError as error:
                self._fail(error)

        work = partial(work_through, steps, text, seed)
        self.jobs.stream("handout", work, arrived, self._fail, lane=LANE)

    def _edit_texts(self) -> None:
        self.workspace.disk.jobs.call("copies", make_user_copies, self._show_copies, self._fail)

    def _show_copies(self, folder: Path) -> None:
        labels = self.library.labels
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder))
        actions: list[tuple[str, Callable[[], object]]]
        actions = [(labels["open_folder"], show), (labels["reload"], self.reload)]
        self.message.show_message(f"{labels['copied']}\n{folder}", "info", actions)

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")
