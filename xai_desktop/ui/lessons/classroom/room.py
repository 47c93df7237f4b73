"""Which page of a teacher's lesson is shown, its tools, and the files that come and go."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.classroom import is_answers, is_lesson
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.lessons.texts import LessonText, Library
from xai_desktop.messages import tr
from xai_desktop.ui.jobs import listen
from xai_desktop.ui.lessons.classroom.asking import ClassDialogs
from xai_desktop.ui.lessons.classroom.built_in_page import BuiltInPage
from xai_desktop.ui.lessons.classroom.composer import Composer
from xai_desktop.ui.lessons.classroom.cover import CoverPage, EndPage
from xai_desktop.ui.lessons.classroom.exercise_page import ExercisePage
from xai_desktop.ui.lessons.classroom.paper import pages_of
from xai_desktop.ui.lessons.classroom.results import Counting, ResultsPage
from xai_desktop.ui.lessons.guest import GuestPage, LessonLook
from xai_desktop.ui.lessons.handout import Worked
from xai_desktop.ui.lessons.page import Progress
from xai_desktop.ui.widgets import InlineMessage, button
from xai_desktop.ui.widgets.chooser import chooser, offer
from xai_desktop.ui.widgets.messages import Action
from xai_desktop.wording import quoted
from xai_desktop.workspace.classroom.sitting import Sitting
from xai_desktop.workspace.classroom.teaching import Teaching
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.workspace import Workspace

Place = Literal["draft", "preview", "lesson", "results"]
_COVER = -1


class Room(QObject):
    moved = Signal()  # another page is to be shown
    left = Signal()  # there is none to show
    lesson_wanted = Signal()

    def __init__(self, view: QWidget, workspace: Workspace, message: InlineMessage) -> None:
        super().__init__(view)
        self._workspace, self._message = workspace, message
        self._ask = ClassDialogs(view, workspace.preferences, message)
        self.teaching = teaching = Teaching(workspace)
        self.place: Place = "draft"
        self.page: GuestPage | None = None
        self.tools: dict[str, QWidget] = {}
        self.counting: Counting | None = None
        self._origin: Place = "draft"  # of the lesson that answers are counted for
        self._preview: Sitting | None = None
        self._at: dict[Place, int] = defaultdict(int)
        self._progress: dict[tuple[str, str], Progress] = defaultdict(Progress)
        self._waiting: list[Path] = []  # answers that came before their lesson
        self._warned = False
        self._flaw = ""  # the last that was pointed out in the draft
        self._given_out: set[str] = set()  # the editions that were opened, or had answers counted
        listen(self, teaching.failed, self._fail)
        listen(self, teaching.changed, self._drop_mended_flaw)

    @property
    def sitting(self) -> Sitting | None:
        return self._preview if self.place == "preview" else self.teaching.sitting

    @property
    def title(self) -> str:
        if self.place == "results" and self.counting:
            return self.counting.lesson.title
        return (
            tr("Your lesson") if self.place == "draft" else self._sat.lesson.title or tr("Preview")
        )

    @property
    def expects_answers(self) -> bool:
        """On these pages a dropped folder is meant as the class's, whatever it holds."""
        return isinstance(self.page, ResultsPage) or (
            isinstance(self.page, CoverPage) and self.place == "lesson"
        )

    def open_places(self) -> Iterator[Action]:
        """For the page of contents."""
        if draft := self.teaching.draft:
            yield (
                tr("Edit “{title}”", title=draft.lesson.title or tr("Untitled")),
                partial(self.go, "draft"),
            )
        if sitting := self.teaching.sitting:
            yield quoted([sitting.lesson.title]), partial(self.go, "lesson")

    def go(self, place: Place, at: int | None = None) -> None:
        self.leave_page()
        self.place = place
        self._origin = place if place in ("draft", "lesson") else self._origin
        if at is not None:
            self._at[place] = at
        self._message.clear()
        self.moved.emit()

    def leave_page(self) -> None:
        if isinstance(self.page, Composer):
            self._at["draft"] = self.page.at
        if self.page:
            self.page.shut_down()
        self.page = None

    def new_page(self, look: LessonLook) -> GuestPage:
        at, quiet = self._at[self.place], partial(button, kind="quiet")
        page: GuestPage
        if self.place == "draft":
            assert self.teaching.draft is not None
            page = Composer(self.teaching, self.teaching.draft, look.library, at)
            self.tools = {
                "preview": quiet(tr("Preview"), self.preview, icon_name="play"),
                "save": quiet(tr("Save"), self.save, icon_name="floppy-disk"),
                "save_as": quiet(tr("Save as…"), partial(self.save, True)),
                "discard": quiet(tr("Discard…"), self._ask_to_discard),
                "answers": quiet(
                    tr("The class's answers…"), self.ask_for_answers, icon_name="users-three"
                ),
            }
        elif self.place == "results":
            assert self.counting is not None
            page = ResultsPage(self.counting, look)
            self.tools = {
                "back": quiet(
                    tr("Back to the lesson"), partial(self.go, self._origin), icon_name="arrow-left"
                ),
                "answers": quiet(
                    tr("Another folder…"), self.ask_for_answers, icon_name="folder-open"
                ),
                "again": quiet(tr("Read again"), page.start, icon_name="arrows-clockwise"),
                "export": quiet(tr("Export a table…"), self._export, icon_name="table"),
            }
        else:
            page = self._sitting_page(at, look)
            page.turned.connect(lambda by: self._turn_to(at + by))
            self.tools = {"steps": self._step_chooser(at)}
            if self.place == "preview":
                if isinstance(page, ExercisePage):
                    self.tools["keep"] = quiet(
                        tr("Let students start from here"), partial(self._start_from, page)
                    )
                self.tools["back"] = quiet(
                    tr("Back to editing"), partial(self.go, "draft"), icon_name="pencil-simple"
                )
            else:
                self.tools["save"] = quiet(
                    tr("Save my answers"), self.save, icon_name="floppy-disk"
                )
        self.page = page
        return page

    def make_lesson(self, kept: str = "") -> None:
        self.teaching.begin_draft(partial(self.go, "draft", 0), kept)

    def add_open_case(self) -> None:
        def add(step: Exercise) -> None:
            draft = self.teaching.draft
            assert draft is not None
            if not isinstance(self.page, Composer) or self.page.draft is not draft:
                self.go("draft")
            draft.add(step)

        if self.teaching.draft:
            self.go("draft")
        self.teaching.take_case(add)

    def open_files(self, files: Sequence[str], trust: bool = False) -> None:
        lessons = [Path(each) for each in files if is_lesson(each)]
        others = [Path(each) for each in files if not is_lesson(each)]
        if lessons[1:]:
            self._fail(XaiError("That is several lessons. Open one at a time."))
        elif lessons:
            self._waiting = others or self._waiting
            self.teaching.open(lessons[0], self._opened, trust)
        else:
            self._take_answers(others)

    def ask_for_answers(self) -> None:
        if folder := self._ask.answers_folder():
            self._take_answers([folder])

    def preview(self) -> None:
        if (lesson := self._finished(titled=False)) and (draft := self.teaching.draft):
            self._preview = Sitting(lesson, draft.materials)
            self.go("preview", self.page.at if isinstance(self.page, Composer) else 0)

    def save(self, anew: bool = False) -> None:
        """What is on view: the answers, the class's table, or the teacher's lesson."""
        if self.place == "lesson":
            self._save_answers(anew)
        elif self.place == "results":
            self._export()
        elif (lesson := self._finished()) and (draft := self.teaching.draft):
            path = (None if anew else draft.path) or self._ask.for_lesson(lesson.title)
            old = draft.saved.edition if draft.saved and not anew else None
            if path and path == draft.path and old in self._given_out - {lesson.edition}:
                self._warn_of_overwriting(path)
            elif path:
                self.teaching.save_lesson(path)

    def paper(
        self, library: Library
    ) -> tuple[LessonText, Callable[[], Iterator[list[Worked] | None]]] | None:
        if lesson := self._finished():
            text = LessonText(lesson.title, "", library.labels, {})
            return text, partial(pages_of, lesson, library)
        return None

    def may_close(self) -> bool:
        """False, once, if closing now would lose work."""
        self._workspace.disk.flush()
        draft, sitting = self.teaching.draft, self.teaching.sitting
        unsaved = [each for each in (draft, sitting) if each and each.modified]
        if self.teaching.is_kept or self._warned or not unsaved:
            return True
        self._warned = True
        self.go("draft" if unsaved[0] is draft else "lesson")
        text = tr("This is not saved, and no copy could be kept. Save it, or close again.")
        self._message.show_message(text, "error", [(tr("Save as…"), partial(self.save, True))])
        return False

    @property
    def _sat(self) -> Sitting:
        assert self.sitting is not None
        return self.sitting

    def _sitting_page(self, at: int, look: LessonLook) -> GuestPage:
        sitting, is_real = self._sat, self.place == "lesson"
        if at == len(sitting.lesson.steps):
            return EndPage(sitting, look, partial(self.save, True) if is_real else None)
        if at == _COVER:
            quiet = partial(button, kind="quiet")
            others = [quiet(tr("Resume from a file…"), self._ask_to_resume)]
            others += [quiet(tr("Start anew"), self._start_anew)] if sitting.sheet.guesses else []
            edit = partial(self.teaching.edit, sitting, partial(self.go, "draft", 0))
            teachers = [
                quiet(tr("Edit this lesson"), edit),
                quiet(tr("See the class's answers…"), self.ask_for_answers),
            ]
            return CoverPage(sitting, look, self._go_on, others * is_real, teachers * is_real)
        if (step := sitting.lesson.steps[at]).built_in:
            return BuiltInPage(sitting, step, self._progress[sitting.sheet.id, step.id], look)
        return ExercisePage(self._workspace, sitting, at, look)

    def _step_chooser(self, at: int) -> QWidget:
        count, box = len(self._sat.lesson.steps), chooser(tr("Step"))
        numbered = (
            tr("Question {number} of {count}", number=number, count=count)
            for number in range(1, count + 1)
        )
        offer(box, [tr("The first page"), *numbered, tr("Your answers")], at + 1)
        box.activated.connect(lambda chosen: self._turn_to(chosen - 1))
        return box

    def _turn_to(self, at: int) -> None:
        if _COVER <= at <= len(self._sat.lesson.steps):
            self.go(self.place, at)

    def _go_on(self) -> None:
        self._turn_to(self._sat.next_step)

    def _start_from(self, page: ExercisePage) -> None:
        """The previewed case, with what has been moved, becomes the exercise's own."""
        draft, step_id, at = self.teaching.draft, page.step.id, self._at["preview"]

        def use(new: Exercise) -> None:
            assert draft is not None
            draft.use_case(step_id, new)
            self.go("draft", at)

        if page.stage:
            self.teaching.take_case(use, page.stage.bench)

    def _start_anew(self) -> None:
        self._sat.start_anew()
        self._turn_to(_COVER)

    def _opened(self) -> None:
        self.go("lesson", _COVER)
        self._given_out.add(self._sat.lesson.edition)
        if waiting := self._waiting:
            self._waiting = []
            self._take_answers(waiting)

    def _ask_to_resume(self) -> None:
        if path := self._ask.own_answers():
            self._resume(path)

    def _resume(self, path: Path) -> None:
        def go_on() -> None:
            self.place = "lesson"
            self._go_on()
            sheet, steps = self._sat.sheet, len(self._sat.lesson.steps)
            said = tr(
                "Going on as “{name}”, with {count} of {steps} guessed.",
                name=sheet.name,
                count=len(sheet.guesses),
                steps=steps,
            )
            self._message.show_message(said)

        self.teaching.resume(path, go_on)

    def _take_answers(self, paths: list[Path]) -> None:
        """A single file is a student's own, unless the teacher's pages are shown."""
        is_single, lesson = not paths[1:] and is_answers(paths[0]), self._handed_out()
        if lesson is None:
            self._waiting = paths
            text = tr("These are answers to a lesson. Open that lesson, and they will follow.")
            self._message.show_message(
                text, "info", [(tr("Open the lesson…"), self.lesson_wanted.emit)]
            )
        elif is_single and self.page and self.place == "results" and self.counting:
            self.counting.paths += paths
            self.page.start()
        elif is_single and self._origin == "lesson":
            self._resume(paths[0])
        else:
            self.counting = Counting(lesson, paths)
            self._given_out.add(lesson.edition)
            self.go("results")

    def _handed_out(self) -> ClassLesson | None:
        """Of a draft whose questions have changed since it was saved, the saved one."""
        draft, sitting = self.teaching.draft, self.teaching.sitting
        if draft and draft.lesson.steps and (self._origin == "draft" or not sitting):
            self._origin, saved = "draft", draft.saved
            is_ahead = saved and saved.steps and saved.edition != draft.lesson.edition
            return saved if is_ahead else draft.lesson
        self._origin = "lesson"
        return sitting.lesson if sitting else None

    def _finished(self, titled: bool = True) -> ClassLesson | None:
        """The draft or, if it is not ready, None and the reason."""
        assert self.teaching.draft is not None
        lesson = self.teaching.draft.lesson
        at, flaw = next(lesson.flaws(), (None, None))
        if flaw is None or (at is None and lesson.steps and not titled):
            return lesson
        self._flaw = flaw.text
        self._message.show_message(self._flaw, "warning")
        if isinstance(self.page, Composer):
            self.page.point_at(at)
        return None

    def _drop_mended_flaw(self) -> None:
        if (draft := self.teaching.draft) and self._flaw and self._message.text() == self._flaw:
            left = (flaw.text for _, flaw in draft.lesson.flaws())
            if self._flaw not in left:
                self._message.clear()

    def _warn_of_overwriting(self, path: Path) -> None:
        def overwrite() -> None:
            if self._finished():
                self.teaching.save_lesson(path)

        text = tr(
            "The questions or cases have changed, so answers to “{name}” will not "
            "count for this version. If students have that file, keep it, and save "
            "under another name.",
            name=path.name,
        )
        actions = (tr("Save as…"), partial(self.save, True)), (tr("Overwrite it"), overwrite)
        self._message.show_message(text, "warning", actions)

    def _save_answers(self, anew: bool) -> None:
        sitting = self._sat
        if not sitting.sheet.name:
            self._turn_to(len(sitting.lesson.steps))
            self._message.show_message(tr("Give your name or an alias first."), "warning")
            if isinstance(self.page, EndPage):
                self.page.name.setFocus()
        elif path := (None if anew else sitting.answers_path) or self._ask.for_answers(
            sitting.sheet
        ):
            self.teaching.save_answers(path)

    def _ask_to_discard(self) -> None:
        if (draft := self.teaching.draft) and draft.modified and not self._ask.may_discard():
            return
        self.leave_page()
        self.teaching.close_draft(discard=True)
        self.left.emit()

    def _export(self) -> None:
        tally = self.counting and self.counting.tally
        if tally and (path := self._ask.for_table()):
            self._workspace.disk.jobs.call(
                f"write {path}",
                partial(tally.export, path),
                lambda _: self._message.show_message(tr("Saved as “{path}”.", path=path)),
                self._fail,
                lane=DISK,
            )

    def _fail(self, error: BaseException) -> None:
        self._message.show_message(problem(error), "error")
