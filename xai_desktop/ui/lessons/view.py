"""The Lessons tab: a page of contents, and one step of one lesson at a time."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextDocumentFragment,
)
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog

from xai_desktop.faults import problem
from xai_desktop.files.classroom import LESSON_SUFFIX
from xai_desktop.lessons import CLASS_SEED, LESSONS, steps_of
from xai_desktop.lessons.steps import Step
from xai_desktop.lessons.texts import Library, make_user_copies
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import listen
from xai_desktop.ui.lessons.bar import MOST_SEEDS, LessonBar
from xai_desktop.ui.lessons.chart import KEYS
from xai_desktop.ui.lessons.classroom.asking import ClassDialogs
from xai_desktop.ui.lessons.contents import Contents
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.lessons.handout import work_through
from xai_desktop.ui.lessons.own_lessons import OwnLessons
from xai_desktop.ui.lessons.page import LANE, Progress, StepPage
from xai_desktop.ui.lessons.printing import Handouts, LessonPaper
from xai_desktop.ui.menus import Menus, Undoable
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.try_it import Invitation
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, column
from xai_desktop.ui.widgets.help import help_wanted
from xai_desktop.ui.widgets.layout import discard
from xai_desktop.ui.widgets.messages import Action
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.ui.lessons.classroom.room import Room

# The size of type and lines in a window of the size beside it. They grow with a larger one.
_DESK, _PROJECTOR = (1.2, 1366, 768), (1.4, 1280, 720)
_SETTLE_MS = 200
_ROOM = "xai_desktop.ui.lessons.classroom.room"  # it is heavy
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
        self.guest: GuestPage | None = None  # a page of a teacher's own lesson
        self.room: Room | None = None  # which makes those, once one is wanted
        self.own: OwnLessons | None = None
        self._in_room = False
        self.message = InlineMessage(closable=True)
        self.handouts = Handouts(self, self.jobs, self._paper, self._tell_saved, self._fail)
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
            self.lesson, self.at, self._in_room = name, at % len(self._steps[name]), False
            self._show()
            return

        def loaded(steps: tuple[Step, ...]) -> None:
            self._steps[name] = steps
            self.open_lesson(name, at)

        self.jobs.call("lesson", partial(steps_of, name), loaded, self._fail, -2, lane=LANE)

    def go_to(self, place: str) -> None:
        if place == "exercise":
            self.in_room(lambda room: room.add_open_case())
        elif place == "answers":
            # Now, and not once the room has loaded: by then the user may be doing something else.
            dialogs = ClassDialogs(self, self.workspace.preferences, self.message)
            if folder := dialogs.answers_folder():
                self.open_files([str(folder)])
        else:
            self.open_lesson(place)

    def open_files(self, files: Sequence[str], trust: bool = False) -> None:
        """A teacher's lesson, or answers to one."""
        self.in_room(lambda room: room.open_files(files, trust))

    def takes_file(self, path: str) -> bool:
        expected = self.isVisible() and self.room is not None and self.room.expects_answers
        if takes := expected and Path(path).is_dir():
            self.open_files([path])
        return takes

    def in_room(self, act: "Callable[[Room], object]") -> None:
        def enter(module: Any) -> None:
            if self.room is None:
                room = self.room = module.Room(self, self.workspace, self.message)
                room.moved.connect(self._show_room)
                room.left.connect(self.show_contents)
                listen(self, room.teaching.told, self._tell)
                room.lesson_wanted.connect(self._ask_for_lesson)
                for signal in (room.teaching.changed, room.teaching.jobs.busy_changed):
                    listen(self, signal, self.status_changed.emit)
            act(self.room)

        if self.room:
            act(self.room)
        else:
            self.jobs.call("room", partial(import_module, _ROOM), enter, self._fail)

    def show_contents(self) -> None:
        self.lesson, self._in_room = "", False
        self._show()

    def turn(self, by: int) -> None:
        """To the next or the last step, on into the neighbouring lesson or the contents."""
        if self.guest:
            self.guest.turn(by)
            return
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
        self.handouts.save(path, key)

    def reload(self) -> None:
        self._read_texts(self._use_texts)

    @property
    def undoable(self) -> Undoable:
        """Never the work in the other tabs, while a teacher's lesson is shown."""
        return self.guest.undoable if self.guest else self.workspace

    @property
    def own_save(self) -> Callable[[bool], None] | None:
        return self.room.save if self.guest and self.room else None

    def status(self) -> Status:
        if self.room and (status := self.room.teaching.status):
            return status
        if self.jobs.running("room"):
            return Status(tr("Opening…"), busy=True)
        if self.jobs.busy:
            return Status(self.library.labels["working"], busy=True)
        if self.guest:
            return self.guest.status()
        focused = QApplication.focusWidget()
        keys = (focused and focused.property(KEYS)) or "keys"
        return Status(self.library.labels[keys] if self.page else "", can_start=self._stopped)

    def start(self) -> None:
        self.guest.start() if self.guest else self._show()

    def stop(self) -> None:
        self.jobs.cancel("lesson", "handout")
        if self.room:
            self.room.teaching.jobs.reset()
        if self.guest:
            self.guest.stop()
        if self.page:
            self.page.stop()
            self._stopped = True
        self.status_changed.emit()

    def may_close(self) -> bool:
        return self.room is None or self.room.may_close()

    def shut_down(self) -> None:
        self.stop()
        if self.room:
            self.room.leave_page()
            self.room.teaching.close()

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
        key, page = event.key(), self.guest or self.page
        if key in (Key.Key_Left, Key.Key_Right):
            self.turn(1 if key == Key.Key_Right else -1)
        elif key in _ENTER and isinstance(focused := self.focusWidget(), QAbstractButton):
            focused.click()
        elif key in (Key.Key_Down, *_ENTER) and self.hasFocus():
            self._advance()
        elif not (page and page.takes_key(key)):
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
        bar.save_handout.triggered.connect(lambda: self.handouts.ask_and_save(key=False))
        bar.print_handout.triggered.connect(lambda: self.handouts.ask_and_print(key=False))
        bar.save_key.triggered.connect(lambda: self.handouts.ask_and_save(key=True))
        bar.print_key.triggered.connect(lambda: self.handouts.ask_and_print(key=True))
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
        if self.room:
            self.room.leave_page()
        if self.isVisible():
            self.setFocus()
        if self.message.text() == self._saved_note:  # old news, and the step needs the room
            self.message.clear()
        discard(self.guest or self.page or self.contents)
        self.guest = self.page = self.contents = self.own = None
        self._stopped, self._scale = False, self._fitting_scale()
        built_in = self._new_page if self.lesson else self._new_contents
        self._layout.addWidget((self._new_guest if self._in_room else built_in)(self._scale), 1)
        if self.library.problems:
            again = [(self.library.labels["reload"], self.reload)]
            self.message.show_message("\n".join(self.library.problems), "warning", again)
            self.library.problems.clear()
        self.status_changed.emit()

    def _tell(self, note: str) -> None:
        """It goes with the page."""
        self._saved_note = note
        self.message.show_message(note)

    def _show_room(self) -> None:
        self.jobs.cancel("lesson")
        self._in_room = True
        self._show()

    def _new_guest(self, scale: float) -> GuestPage:
        room = self.room
        assert room is not None
        guest = self.guest = room.new_page(LessonLook(self.library, scale, self.projector))
        guest.status_changed.connect(self.status_changed)
        self.bar.show_guests(room.tools.values(), room.title, guest.has_handout)
        return guest

    def _ask_for_lesson(self) -> None:
        folder, offered = self.preferences.text("folder"), f"{tr('Lessons')} (*{LESSON_SUFFIX})"
        if file := QFileDialog.getOpenFileName(self, tr("Open a lesson"), folder, offered)[0]:
            self.preferences.update(folder=str(Path(file).parent))
            self.open_files([file])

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
        own = self.own = OwnLessons(self.room.open_places() if self.room else (), contents.note)
        own.open.clicked.connect(self._ask_for_lesson)
        own.draft_wanted.connect(lambda kept: self.in_room(lambda room: room.make_lesson(kept)))
        self.bar.show_guests([own])
        return contents

    def _try_it(self) -> None:
        if page := self.page:
            hint = QTextDocumentFragment.fromHtml(page.guide.yours.text()).toPlainText()
            kind, way_back = page.step.kind, self.library.labels["back_to_lesson"]
            self.trial_wanted.emit(Invitation(kind, page.step.view, hint, way_back))

    def _advance(self) -> None:
        page = self.guest or self.page
        page.advance() if page else self.turn(1)

    def _go_to(self, at: int) -> None:
        self.open_lesson(self.lesson, at)

    def _new_draw(self) -> None:
        self.bar.seed.setValue((self.seed + secrets.randbelow(MOST_SEEDS - 1)) % MOST_SEEDS + 1)

    def _open_glossary(self) -> None:
        self._open_term("")

    def _open_term(self, key: str) -> None:
        help_wanted.emit(self, key)

    def _paper(self) -> LessonPaper | None:
        if self.guest and self.room:
            paper = self.room.paper(self.library)
            return paper and LessonPaper(*paper, CLASS_SEED, self.library)
        text, steps = self.library.lesson(self.lesson), self._steps[self.lesson]
        work = partial(work_through, steps, text, self.seed)
        return LessonPaper(text, work, self.seed, self.library)

    def _tell_saved(self, path: Path) -> None:
        self._tell(f"{self.library.labels['saved']} {path}")

    def _edit_texts(self) -> None:
        self.workspace.disk.jobs.call("copies", make_user_copies, self._show_copies, self._fail)

    def _show_copies(self, folder: Path) -> None:
        labels = self.library.labels
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder))
        actions: list[Action]
        actions = [(labels["open_folder"], show), (labels["reload"], self.reload)]
        self.message.show_message(f"{labels['copied']}\n{folder}", "info", actions)

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")
