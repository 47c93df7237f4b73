"""A class's guesses, counted. Each file is either counted once, or named with the reason."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from xai_desktop.errors import XaiError
from xai_desktop.files.classroom.answers import AnswerSheet, read_answers
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise
from xai_desktop.files.export import Worktable, workbook, write_table
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.workspace.classroom.folders import MOST_ANSWER_FILES, files_in
from xai_desktop.workspace.disk import write_file


class HandedIn(NamedTuple):
    file: str  # as seen from what was dropped
    sheet: AnswerSheet


class Uncounted(NamedTuple):
    file: str
    why: Message


@dataclass(frozen=True)
class ClassTally:
    lesson: ClassLesson
    counted: tuple[HandedIn, ...]
    left_out: tuple[Uncounted, ...]
    has_namesakes: bool  # whether answers that were begun apart share a name

    def counts(self, step: Exercise) -> list[int]:
        """For each choice."""
        guesses = [each.sheet.guesses.get(step.id) for each in self.counted]
        chosen = [guess.choice for guess in guesses if guess]
        return [chosen.count(number) for number in range(1, len(step.choices) + 1)]

    def reasons(self, step: Exercise) -> list[tuple[int, str]]:
        """Each with its choice, in an order that does not say whose it is."""
        guesses = filter(None, (each.sheet.guesses.get(step.id) for each in self.counted))
        return sorted((each.choice, each.reason.strip()) for each in guesses if each.reason.strip())

    def sheets(self) -> list[Worktable]:
        counts: list[Sequence[object]] = [
            (
                tr("Step"),
                tr("Question"),
                tr("Choice", context="of answers"),
                tr("Students"),
                tr("Right", context="correct"),
            )
        ]
        guesses: list[Sequence[object]] = [
            (
                tr("Student"),
                tr("File"),
                tr("Step"),
                tr("Question"),
                tr("First guess"),
                tr("Right", context="correct"),
                tr("Reason"),
            )
        ]
        for number, step in enumerate(self.lesson.steps, 1):
            asked, chosen = (number, step.question), self.counts(step)
            for at, (choice, count) in enumerate(zip(step.choices, chosen, strict=True), 1):
                counts.append((*asked, choice, count, _is_right(step, at)))
            counts.append((*asked, tr("(no guess)"), len(self.counted) - sum(chosen), ""))
            for file, sheet in self.counted:
                said = "", "", ""
                if guess := sheet.guesses.get(step.id):
                    choice = step.choices[guess.choice - 1]
                    said = choice, _is_right(step, guess.choice), guess.reason
                guesses.append((sheet.name, file, *asked, *said))
        left_out = [
            (tr("File"), tr("Why", context="reason")),
            *((file, why.text) for file, why in self.left_out),
        ]
        return [
            Worktable(tr("Counts"), counts, self.lesson.title),
            Worktable(tr("Students"), guesses, tr("Each student's first guess")),
            Worktable(tr("Not counted"), left_out),
        ]

    def export(self, path: Path) -> None:
        """A workbook has every sheet, and any other table the students' rows."""
        if path.suffix.lower() == ".xlsx":
            write_file(path, workbook(self.sheets()))
        else:
            header, *rows = self.sheets()[1].rows
            write_table([pd.DataFrame(rows, columns=list(header))], path)


def count_answers(
    lesson: ClassLesson, paths: Sequence[Path], namesakes: bool = False
) -> ClassTally:
    """With `namesakes`, answers that were begun apart under one name are of several students."""
    found: list[HandedIn] = []
    left_out: list[Uncounted] = []
    for path, name in _named_files(paths).items():
        try:
            check_belongs(sheet := read_answers(path), lesson, path)
            found.append(HandedIn(name, sheet))
        except XaiError as error:
            left_out.append(Uncounted(name, error.message))
    latest: dict[str, HandedIn] = {}
    for each in sorted(found, key=lambda each: (each.sheet.recency, -len(each.file)), reverse=True):
        if (kept := latest.setdefault(each.sheet.id, each)) is not each:
            why = Phrase(
                "A copy or an earlier save of “{file}”, which is counted in its place.",
                file=kept.file,
            )
            if _folded(kept.sheet.name) != _folded(each.sheet.name):
                why = Phrase("{why} It has another name, “{name}”.", why=why, name=each.sheet.name)
            left_out.append(Uncounted(each.file, why))
    first: dict[str, HandedIn] = {}
    counted = []
    for each in sorted(latest.values(), key=_start):
        kept = first.setdefault(_folded(each.sheet.name), each)
        if kept is each or namesakes:
            counted.append(each)
        else:
            why = Phrase(
                "“{name}” had begun before, in “{file}”, and those first guesses are counted.",
                name=each.sheet.name,
                file=kept.file,
            )
            left_out.append(Uncounted(each.file, why))
    counted.sort(key=lambda each: _folded(each.sheet.name))
    left_out.sort(key=lambda each: each.file)
    return ClassTally(lesson, tuple(counted), tuple(left_out), len(first) < len(latest))


def check_belongs(sheet: AnswerSheet, lesson: ClassLesson, path: Path) -> None:
    if sheet.lesson != lesson.id:
        raise XaiError(
            "“{name}” answers another lesson, “{title}”.", name=path.name, title=sheet.lesson_title
        )
    choices = {step.id: len(step.choices) for step in lesson.steps}
    fits = all(guess.choice <= choices.get(step, 0) for step, guess in sheet.guesses.items())
    if sheet.edition != lesson.edition or not fits:
        raise XaiError(
            "“{name}” answers another version of this lesson, whose questions or cases differ. "
            "Open that version to use it.",
            name=path.name,
        )


def _named_files(paths: Sequence[Path]) -> dict[Path, str]:
    """A file that is reached twice is still one."""
    files = ((file, path) for path in paths for file in files_in(path))
    named: dict[Path, str] = {}
    for file, path in islice(files, 2 * MOST_ANSWER_FILES):
        name = file.relative_to(path.parent if paths[1:] or file == path else path).as_posix()
        named.setdefault(file.absolute(), os.fsencode(name).decode(errors="replace"))
    if len(named) > MOST_ANSWER_FILES:
        raise XaiError(
            "That is more than {most:,} files. Choose the folder that holds only the answers.",
            most=MOST_ANSWER_FILES,
        )
    return named


def _start(each: HandedIn) -> tuple[bool, datetime]:
    return not each.sheet.guesses, datetime.fromisoformat(each.sheet.began)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _is_right(step: Exercise, choice: int) -> str:
    return "" if step.answer is None else tr("yes") if choice == step.answer else tr("no")
