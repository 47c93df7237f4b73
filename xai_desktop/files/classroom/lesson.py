"""What a teacher's lesson is made of. Its files are known by their content."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from secrets import token_hex
from typing import Annotated, Any

from xai_desktop.engine.constraints import Count, Holds, Json
from xai_desktop.errors import XaiError
from xai_desktop.files.private_folder import is_portable
from xai_desktop.files.saved import Origin, SavedCase, check_shapes
from xai_desktop.files.saved.container import MOST_BYTES
from xai_desktop.files.saved.decision import Checksum
from xai_desktop.files.saved.schema import read
from xai_desktop.messages import Message, Phrase, tr
from xai_desktop.wording import plain

MOST_STEPS, MOST_CHOICES, MOST_FILES = 50, 9, 10_000
LONGEST_LINE, LONGEST_TEXT = 200, 2000  # characters


def _within(most: int) -> Holds:
    return Holds(lambda text: len(text) <= most and text.encode() is not None)  # no half letters


OneLine = Annotated[str, _within(LONGEST_LINE)]
Wording = Annotated[str, _within(LONGEST_TEXT)]
Token = Annotated[str, Holds(lambda text: text.isascii() and text.isalnum() and len(text) <= 64)]
new_token = partial(token_hex, 8)


@dataclass(frozen=True)
class PackedFile:
    name: str  # with forward slashes
    sha256: Checksum
    size: Count


Shelf = tuple[PackedFile, ...]  # files that are laid out in one folder


@dataclass(frozen=True, kw_only=True)
class Material:
    """A model with its data. The paths of `origin` are names on the two shelves."""

    origin: Origin
    model_files: Shelf = ()
    data_files: Shelf = ()
    image_preparation: Mapping[str, Json] | None = None
    runs_code: bool = False  # to tell the teacher. Consent never rests on it.
    own_python: bool = False
    methods: tuple[str, ...] = ()  # that can explain it
    rows: Count = 0
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A step of a lesson: the teacher's own, with a material and a case, or a built-in one."""

    id: Token = field(default_factory=new_token)
    title: OneLine = ""
    question: Wording = ""
    choices: Annotated[tuple[Wording, ...], Holds(lambda each: len(each) <= MOST_CHOICES)] = ()
    answer: Count | None = None  # counted from 1
    move: Wording = ""
    takeaway: Wording = ""
    methods: tuple[str, ...] = ()  # whose results the reveal shows
    shows_prediction: bool = True  # before the guess
    built_in: tuple[OneLine, OneLine] | None = None  # the names of its lesson and of its step
    material: Material | None = None
    case: SavedCase | None = None

    @property
    def heading(self) -> str:
        return self.title.strip() or " ".join(self.question.split()) or tr("New exercise")

    @property
    def flaw(self) -> Message | None:
        choices = [each.strip().casefold() for each in self.choices]
        if not self.question.strip():
            return Phrase("Write its question.")
        if len(choices) < 2 or not all(choices):
            return Phrase("Write at least two choices, and remove any that are empty.")
        if len(set(choices)) < len(choices):
            return Phrase("Two of its choices are the same. Change one.")
        return None


@dataclass(frozen=True, kw_only=True)
class ClassLesson:
    id: Token = field(default_factory=new_token)
    title: OneLine = ""
    intro: Wording = ""
    steps: Annotated[tuple[Exercise, ...], Holds(lambda each: len(each) <= MOST_STEPS)] = ()

    @cached_property
    def edition(self) -> str:
        """Of all that a guess rests on. Correcting the reveal or the right answer keeps it."""
        text = json.dumps(plain([_asked(each) for each in self.steps]), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def materials(self) -> list[Material]:
        return [each.material for each in self.steps if each.material]

    @property
    def shelves(self) -> set[Shelf]:
        return {shelf for each in self.materials for shelf in (each.model_files, each.data_files)}

    @property
    def sizes(self) -> dict[str, int]:
        """Of each content that it holds, by its checksum."""
        return {file.sha256: file.size for shelf in self.shelves for file in shelf}

    def flaws(self) -> Iterator[tuple[int | None, Message]]:
        """What keeps it from being handed out, with the position of the step."""
        if not self.steps:
            yield None, Phrase("The lesson has no steps yet. Add one.")
        for at, step in enumerate(self.steps):
            if flaw := step.flaw:
                yield at, Phrase("Step {number} is not ready. {flaw}", number=at + 1, flaw=flaw)
        if not self.title.strip():
            yield None, Phrase("Give the lesson a title.")

    def check_size(self) -> None:
        check_size(len(self.sizes), sum(self.sizes.values()))
        # One content may have many names, and each takes room once it is laid out.
        laid_out = [file.size for shelf in self.shelves for file in shelf]
        check_size(len(laid_out) // 4, sum(laid_out) // 4)


def _asked(step: Exercise) -> list[Any]:
    """Part of the format, so that every release finds the same edition."""
    asked: list[Any] = [step.id, step.question, step.choices, step.shows_prediction, step.built_in]
    if (material := step.material) and (case := step.case):
        files = [each.sha256 for each in (*material.model_files, *material.data_files)]
        asked += [material.origin.example, material.origin.outcome, files, case.row, case.edits]
    return asked


def check_size(files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise XaiError(
            "A lesson holds at most {files:,} files and {gigabytes:g} GB, and this is more. It "
            "needs a smaller model, or less data.",
            files=MOST_FILES,
            gigabytes=MOST_BYTES / 1e9,
        )


def check_names(shelf: Shelf) -> None:
    seen = set()
    for file in shelf:
        if not is_portable(file.name) or file.name.casefold() in seen:
            raise XaiError(
                "A lesson cannot hold a file called “{name:.80}”, since not every computer can "
                "store it safely under that name. The teacher must rename it, and add the case "
                "again.",
                name=file.name,
            )
        seen.add(file.name.casefold())


def lesson_from(stored: Any) -> ClassLesson:
    """Raises one of `BAD_CONTENT`, or `XaiError`."""
    lesson: ClassLesson = read(ClassLesson, stored)
    if len({each.id for each in lesson.steps}) < len(lesson.steps):
        raise ValueError("id")
    for step in lesson.steps:
        if step.answer is not None and not 1 <= step.answer <= len(step.choices):
            raise ValueError("answer")
        if step.material and step.case and not step.built_in:
            check_shapes(step.material.origin, step.case)
            _check_places(step.material)
        elif step.material or step.case or not step.built_in:
            raise ValueError("case")
    lesson.check_size()
    return lesson


def _check_places(material: Material) -> None:
    """Nothing outside the lesson is ever opened for it."""
    origin = material.origin
    for shelf, places in (
        (material.model_files, (origin.model, *origin.companions)),
        (material.data_files, (origin.data,)),
    ):
        check_names(shelf)
        names = {each for file in shelf for each in (file.name, file.name.partition("/")[0])}
        if any(place and place.path not in names for place in places):
            raise ValueError("origin")
