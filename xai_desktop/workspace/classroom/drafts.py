"""A lesson that is being made. Until it is saved, it is kept whole among the user's settings."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.files.classroom.archive import lesson_json, parse_lesson
from xai_desktop.files.classroom.lesson import MOST_STEPS, ClassLesson, Exercise, new_token
from xai_desktop.files.classroom.store import FileStore, needing_room
from xai_desktop.files.locks import Lock
from xai_desktop.files.private_folder import remove_locked
from xai_desktop.tasks import Signal
from xai_desktop.workspace.classroom.kept import KEPT, drafts_folder
from xai_desktop.workspace.classroom.materials import Materials
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.history import History


class LessonDraft:
    """Making, keeping and closing one belong on a worker. No other window can have it."""

    def __init__(self, name: str = "", python: str | None = None) -> None:
        """`name` is that of one that was kept."""
        self._folder = drafts_folder() / (name or new_token())
        self._lock = Lock(self._folder.name)
        if not self._lock.take():
            raise XaiError("Another window has this lesson open. Go on with it there.")
        self.changed: Signal[[]] = Signal()
        try:
            self.history = History(_kept(self._folder) if name else ClassLesson())
        except XaiError:
            self._lock.release()
            raise
        self.saved = None if name else self.lesson
        self.path: Path | None = None
        self.materials = Materials(FileStore(self._folder / "files"), python)

    @classmethod
    def of(
        cls, lesson: ClassLesson, store: FileStore, path: Path | None, python: str | None
    ) -> "LessonDraft":
        draft = cls(python=python)
        for sha256 in lesson.sizes:
            draft.materials.store.add(store.path(sha256), "")
        draft.history, draft.saved, draft.path = History(lesson), lesson, path
        return draft

    @property
    def lesson(self) -> ClassLesson:
        return self.history.state

    @property
    def modified(self) -> bool:
        return self.lesson != self.saved

    @property
    def can_undo(self) -> bool:
        return self.history.can_undo

    @property
    def can_redo(self) -> bool:
        return self.history.can_redo

    def undo(self) -> None:
        if self.history.undo():
            self.changed.emit()

    def redo(self) -> None:
        if self.history.redo():
            self.changed.emit()

    def change(self, gesture: Hashable = None, **fields: Any) -> None:
        if (lesson := replace(self.lesson, **fields)) != self.lesson:
            self.history.push(lesson, gesture)
            self.changed.emit()

    def add(self, step: Exercise) -> None:
        if len(self.lesson.steps) >= MOST_STEPS:
            raise XaiError("A lesson has at most {most} steps. Begin another.", most=MOST_STEPS)
        steps = (*self.lesson.steps, step)
        replace(self.lesson, steps=steps).check_size()
        self.change(steps=steps)

    def edit(self, step_id: str, gesture: Hashable = None, **fields: Any) -> None:
        steps = tuple(
            replace(each, **fields) if each.id == step_id else each for each in self.lesson.steps
        )
        if "material" in fields:
            replace(self.lesson, steps=steps).check_size()
        self.change(gesture and (step_id, gesture), steps=steps)

    def use_case(self, step_id: str, new: Exercise) -> None:
        """The words stay, and the methods that the new model has too."""
        assert new.material is not None
        for old in (each for each in self.lesson.steps if each.id == step_id):
            methods = tuple(name for name in old.methods if name in new.material.methods)
            self.edit(step_id, material=new.material, case=new.case, methods=methods)

    def remove(self, at: int) -> None:
        self.change(steps=self.lesson.steps[:at] + self.lesson.steps[at + 1 :])

    def move(self, at: int, to: int) -> None:
        steps = list(self.lesson.steps)
        steps.insert(to, steps.pop(at))
        self.change(steps=tuple(steps))

    def keep(self) -> None:
        with needing_room(self._folder):
            if self.modified:
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                write_file(self._folder / KEPT, lesson_json(self.lesson))
            else:
                (self._folder / KEPT).unlink(missing_ok=True)

    def close(self, discard: bool = False) -> None:
        self.materials.close()
        if discard or not self.modified:
            remove_locked(self._folder, self._lock)
            return
        try:
            self.keep()
        finally:
            self._lock.release()


def _kept(folder: Path) -> ClassLesson:
    with needing_room(folder):
        return parse_lesson((folder / KEPT).read_bytes(), folder / KEPT)
