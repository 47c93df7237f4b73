"""The lesson that a window is making, and the one that it is working through."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from xai_desktop.errors import XaiError
from xai_desktop.files.classroom.answers import AnswerSheet, answers_json
from xai_desktop.files.classroom.archive import read_lesson, write_lesson
from xai_desktop.files.classroom.lesson import Exercise
from xai_desktop.messages import Phrase, tr
from xai_desktop.tasks import Signal
from xai_desktop.workspace.base import BaseWorkspace
from xai_desktop.workspace.classroom.contents import size_in_words
from xai_desktop.workspace.classroom.drafts import LessonDraft
from xai_desktop.workspace.classroom.materials import Materials
from xai_desktop.workspace.classroom.packing import exercise_of
from xai_desktop.workspace.classroom.sitting import Sitting, keep_answers, resumed, unsaved_answers
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

Then = Callable[[], object]
_KEEP_SECONDS = 0.4


class Teaching:
    """Neither touches the workspace's document. Each `then` is called once all has gone well."""

    def __init__(self, workspace: Workspace) -> None:
        self.changed: Signal[[]] = Signal()  # what is open, or whether it is saved
        self.failed: Signal[[BaseException]] = Signal()
        self.told: Signal[[str]] = Signal()
        self.draft: LessonDraft | None = None
        self.sitting: Sitting | None = None
        self._failed_writes: set[str] = set()
        self.jobs, self._disk = workspace.jobs(), workspace.disk.jobs
        self._workspace, self._python, self._doing = workspace, workspace.opener.python, ""

    @property
    def is_kept(self) -> bool:
        """Not if the last copy of the lesson, or of the answers, has failed."""
        return not self._failed_writes

    @property
    def status(self) -> Status | None:
        busy = self.jobs.busy or self._disk.running("save lesson")
        return Status(self._doing, True) if busy else None

    # The teacher's.

    def begin_draft(self, then: Then, kept: str = "") -> None:
        self._use_draft(partial(LessonDraft, kept, self._python), then)

    def edit(self, sitting: Sitting, then: Then) -> None:
        if self.draft and (self.draft.path, self.draft.saved) == (sitting.path, sitting.lesson):
            then()
            return
        store = sitting.materials.store
        self._use_draft(
            partial(LessonDraft.of, sitting.lesson, store, sitting.path, self._python), then
        )

    def close_draft(self, discard: bool = False) -> None:
        if draft := self.draft:
            self.draft = None
            self.jobs.cancel("case")
            self._disk.cancel("keep lesson")
            self._write(f"close {id(draft)}", partial(draft.close, discard))

    def take_case(
        self, then: Callable[[Exercise], object], of: BaseWorkspace | None = None
    ) -> None:
        """The open one or a preview's, copied into the draft. `then` puts it in a step."""
        pairing, document = (of or self._workspace).pairing, (of or self._workspace).document
        if pairing is None:
            error = XaiError("No case is open. Open a model or an example, and choose one first.")
            self.failed.emit(error)
        elif self.draft is None:
            self.begin_draft(partial(self.take_case, then))
        else:
            self._doing = tr("Copying the case's model and data, and checking the copies…")
            take = partial(exercise_of, pairing, document, self.draft.materials)
            use = partial(self.attempt, then)
            self.jobs.call("case", take, use, self.failed.emit, lane=lane_of(pairing))

    def attempt(self, change: Callable[[Exercise], object], step: Exercise) -> None:
        try:
            change(step)
        except XaiError as error:
            self.failed.emit(error)

    def save_lesson(self, path: Path) -> None:
        draft = self.draft
        assert draft is not None
        lesson = draft.lesson

        def saved(size: int) -> None:
            draft.saved, draft.path = lesson, path
            self._keep_draft()
            said = Phrase(
                "Saved as “{name}” ({size}). That one file is all that students need.",
                name=path.name,
                size=size_in_words(size),
            )
            self.told.emit(said.text)

        self._doing = tr("Saving “{name}”…", name=path.name)
        write = partial(write_lesson, path, lesson, draft.materials.store)
        self._disk.call("save lesson", write, saved, self.failed.emit, lane=DISK)
        self.changed.emit()

    # The student's.

    def open(self, path: Path, then: Then, trust: bool = False) -> None:
        def read() -> Sitting:
            materials = Materials(python=self._python)
            materials.trusts = trust
            try:
                sitting = Sitting(read_lesson(path, materials.store), materials, path.absolute())
            except BaseException:
                materials.close()
                raise
            sitting.unsaved = unsaved_answers(sitting.lesson)
            return sitting

        def use(sitting: Sitting) -> None:
            old = self.sitting
            if old and old.lesson == sitting.lesson and old.modified:
                sitting.resume(old.sheet, old.answers_path)
            self.close_sitting()
            self.sitting = sitting
            sitting.changed.connect(self._keep_answers)
            then()

        self._doing = tr("Opening “{name}”…", name=path.name)
        self.jobs.call("open", read, use, self.failed.emit)

    def close_sitting(self) -> None:
        if sitting := self.sitting:
            self.sitting = None
            self._write(f"close {id(sitting)}", sitting.materials.close)

    def resume(self, path: Path, then: Then) -> None:
        sitting = self.sitting
        assert sitting is not None

        def use(found: tuple[AnswerSheet, bool]) -> None:
            sitting.resume(found[0], path, found[1])
            then()

        self._doing = tr("Opening “{name}”…", name=path.name)
        read = partial(resumed, sitting.lesson, path)
        self.jobs.call("open", read, use, self.failed.emit, lane=DISK)

    def save_answers(self, path: Path) -> None:
        sitting = self.sitting
        assert sitting is not None
        sheet = sitting.sheet

        def saved() -> None:
            if sitting.sheet.id == sheet.id:
                sitting.saved, sitting.answers_path = sheet, path
                sitting.changed.emit()
            self.told.emit(Phrase("Saved as “{path}”. Hand that file in.", path=path).text)

        self._workspace.disk.write(path, answers_json(sheet), saved, self.failed.emit)

    def close(self) -> None:
        self.jobs.close()
        self.close_draft()
        self.close_sitting()

    def _use_draft(self, make: Callable[[], LessonDraft], then: Then) -> None:
        def use(draft: LessonDraft) -> None:
            self.close_draft()
            self.draft = draft
            draft.changed.connect(self._keep_draft)
            then()

        self._doing = tr("Opening the lesson…")
        self.jobs.call("draft", make, use, self.failed.emit, lane=DISK)

    def _keep_draft(self) -> None:
        if self.draft:
            self._write("keep lesson", self.draft.keep, _KEEP_SECONDS)
        self.changed.emit()

    def _keep_answers(self) -> None:
        if sitting := self.sitting:
            keep = partial(keep_answers, sitting.sheet, sitting.modified)
            self._write(f"keep {sitting.sheet.id}", keep)
        self.changed.emit()

    def _write(self, name: str, job: Callable[[], object], delay: float = 0.0) -> None:
        def done(_: object) -> None:
            self._failed_writes.discard(name)

        def fail(error: BaseException) -> None:
            self._failed_writes.add(name)
            self.failed.emit(error)

        self._disk.call(name, job, done, fail, delay=delay, lane=DISK)
