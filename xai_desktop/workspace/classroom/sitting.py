"""One student at one lesson: the first guesses, and what has been moved."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from xai_desktop import paths
from xai_desktop.errors import XaiError
from xai_desktop.files.classroom import ANSWERS_SUFFIX
from xai_desktop.files.classroom.answers import (
    AnswerSheet,
    FirstGuess,
    answers_json,
    read_answers,
    this_moment,
)
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.files.classroom.store import needing_room
from xai_desktop.tasks import Signal
from xai_desktop.workspace.classroom.materials import Materials
from xai_desktop.workspace.classroom.tally import check_belongs
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.document import Document


class Sitting:
    """With no `path`, it is a teacher's preview, and nothing of it is kept."""

    def __init__(self, lesson: ClassLesson, materials: Materials, path: Path | None = None) -> None:
        self.lesson, self.materials, self.path = lesson, materials, path
        self.changed: Signal[[]] = Signal()
        self.unsaved: list[AnswerSheet] = []  # that an earlier window has left
        self.sheet = self._blank()
        self.saved: AnswerSheet | None = None
        self.resume(self.sheet, None)

    def start_anew(self) -> None:
        self.resume(self._blank(), None)

    def resume(self, sheet: AnswerSheet, path: Path | None, is_saved: bool = False) -> None:
        if self.modified:
            self.unsaved.insert(0, self.sheet)
        self.sheet, self.answers_path = sheet, path
        self.saved = sheet if is_saved else None
        self.documents: dict[str, Document] = {}  # by step, once something has been moved
        self._chosen: dict[str, int] = {}
        self.unsaved = [each for each in self.unsaved if each.id != sheet.id]
        self.changed.emit()

    @property
    def modified(self) -> bool:
        return bool(self.path and self.sheet.guesses) and self.sheet != self.saved

    @property
    def next_step(self) -> int:
        """The first whose reveal is still to come."""
        steps = enumerate(self.lesson.steps)
        return next((at for at, step in steps if not self.is_revealed(step)), 0)

    def first_guess(self, step: Exercise) -> FirstGuess | None:
        return self.sheet.guesses.get(step.id)

    def chosen(self, step: Exercise) -> int | None:
        """A student may think again, which leaves the first guess as it is."""
        first = self.first_guess(step)
        return self._chosen.get(step.id, first.choice if first else None)

    def is_revealed(self, step: Exercise) -> bool:
        return bool((first := self.first_guess(step)) and first.revealed)

    def guess(self, step: Exercise, choice: int) -> None:
        if 1 <= choice <= len(step.choices) and not self.is_revealed(step):
            self._chosen[step.id] = choice
            self._note(step, self.first_guess(step) or FirstGuess(choice))

    def give_reason(self, step: Exercise, reason: str) -> None:
        if first := self.first_guess(step):
            self._note(step, replace(first, reason=reason))

    def reveal(self, step: Exercise) -> None:
        """Only after a guess."""
        if first := self.first_guess(step):
            self._note(step, replace(first, revealed=True))

    def rename(self, name: str) -> None:
        self._change(name=" ".join(name.split()))

    def _blank(self) -> AnswerSheet:
        lesson = self.lesson
        return AnswerSheet(lesson=lesson.id, edition=lesson.edition, lesson_title=lesson.title)

    def _note(self, step: Exercise, guess: FirstGuess) -> None:
        self._change(guesses={**self.sheet.guesses, step.id: guess})

    def _change(self, **fields: Any) -> None:
        if (sheet := replace(self.sheet, **fields)) != self.sheet:
            self.sheet = replace(sheet, changed=this_moment())
        self.changed.emit()


def unsaved_answers(lesson: ClassLesson) -> list[AnswerSheet]:
    """The newest first."""
    found = []
    for path in _folder().glob(f"{lesson.id}-*"):
        with suppress(XaiError):
            check_belongs(sheet := read_answers(path), lesson, path)
            found.append(sheet)
    return sorted(found, key=lambda sheet: sheet.changed, reverse=True)


def resumed(lesson: ClassLesson, path: Path) -> tuple[AnswerSheet, bool]:
    """The file's answers or, if they were carried on unsaved, those; and whether they are saved."""
    check_belongs(sheet := read_answers(path), lesson, path)
    copies = [sheet, *(each for each in unsaved_answers(lesson) if each.id == sheet.id)]
    newest = max(copies, key=lambda each: each.recency)
    return newest, newest is sheet


def keep_answers(sheet: AnswerSheet, is_unsaved: bool) -> None:
    """Saved ones are not left behind, for the next student at this computer."""
    with needing_room(path := _folder() / f"{sheet.lesson}-{sheet.id}{ANSWERS_SUFFIX}"):
        if is_unsaved:
            path.parent.mkdir(0o700, exist_ok=True)
            write_file(path, answers_json(sheet))
        else:
            path.unlink(missing_ok=True)


def _folder() -> Path:
    return paths.user_folder() / "unsaved-answers"
