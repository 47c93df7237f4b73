"""What a lesson's file gives away, in words for the teacher."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from xai_desktop.files.classroom.archive import lesson_json
from xai_desktop.files.classroom.lesson import ClassLesson, Exercise, Material, Shelf
from xai_desktop.messages import Message, Phrase

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def size_in_words(size: int) -> Message:
    if size < 999_500:
        return Phrase("{size:,} kB", size=max(round(size / 1e3), 1))
    return Phrase("{size:,.1f} MB", size=size / 1e6)


def whole_size(lesson: ClassLesson) -> int:
    """Before it is compressed."""
    return sum(lesson.sizes.values()) + len(lesson_json(lesson))


def held_by(lesson: ClassLesson) -> list[str]:
    """Each thing once."""
    return list(dict.fromkeys(each.text for step in lesson.steps for each in _held(step)))


def _held(step: Exercise) -> Iterator[Message]:
    if not ((material := step.material) and (case := step.case)):
        return
    origin = material.origin
    if origin.example:
        yield Phrase("{title}: built into the app, so none of its files.", title=case.title)
    if origin.model:
        yield _model(material, origin.model.name)
    if origin.data:
        yield _data(material, origin.data.name, case.kind)
    if "picture" in case.edits or "fill_picture" in case.edits:
        yield Phrase("The pictures that you put in yourself, at the size that the model sees.")
    if case.kind == "text" and "text" in case.edits:
        yield Phrase("The texts that you typed.")


def _model(material: Material, name: str) -> Message:
    files = (PurePosixPath(each.name).name for each in material.model_files)
    said = Phrase("The model “{name}” ({size}).", name=name, size=_size(material.model_files))
    if others := [each for each in files if each != name]:
        said = Phrase("{said} It comes with {others:listing,8}.", said=said, others=others)
    if material.runs_code:
        said = Phrase("{said} It can run code, so each student is asked to trust it.", said=said)
    if material.own_python:
        said = Phrase("{said} Students may need a Python like the one that runs it.", said=said)
    return said


def _data(material: Material, name: str, kind: str) -> Message:
    size = _size(material.data_files)
    if kind == "image":
        return Phrase(
            (
                "{count:,} picture ({size}), with any place and date that a camera stored in it.",
                "All {count:,} pictures of “{name}” ({size}), with their names and any place and "
                "date that a camera stored in them.",
            ),
            count=len(material.data_files),
            name=name,
            size=size,
        )
    said = Phrase(
        "The whole of “{name}” ({size}): all {rows:,} rows, and every column, used or not: "
        "{columns:listing,12}.",
        name=name,
        size=size,
        rows=material.rows,
        columns=material.columns,
    )
    if PurePosixPath(name).suffix.lower() in _WORKBOOKS:
        return Phrase("{said} Its other sheets go in too.", said=said)
    return said


def _size(shelf: Shelf) -> Message:
    return size_in_words(sum(each.size for each in shelf))
