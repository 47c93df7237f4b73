"""The .xailesson file: a zip of `lesson.json` and `files/<checksum>`. Reading it runs nothing."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

from xai_desktop import __version__
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.atomic import replacing
from xai_desktop.files.classroom import too_new
from xai_desktop.files.classroom.lesson import ClassLesson, check_size, lesson_from
from xai_desktop.files.classroom.store import FileStore
from xai_desktop.files.saved.container import BAD_CONTENT, BAD_ZIP, as_json, damaged, unpacked
from xai_desktop.files.saved.schema import place_of, write
from xai_desktop.messages import Phrase

FORMAT, VERSION = "xai-desktop class lesson", 1
MOST_TEXT_BYTES = 50_000_000
_LESSON, _FILES = "lesson.json", "files/"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def lesson_json(lesson: ClassLesson) -> bytes:
    about = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    return as_json(about | write(ClassLesson, lesson))


def parse_lesson(content: bytes, path: Path) -> ClassLesson:
    try:
        stored = json.loads(content)
        if stored["format"] != FORMAT:
            raise _foreign(path)
        if stored["version"] > VERSION:
            raise too_new(path, stored["version"], VERSION)
        as_json(stored)  # refuses numbers without end, which could not be saved again
        return lesson_from(stored)
    except BAD_CONTENT as error:
        why = Phrase("something in it is missing or wrong ({where})", where=place_of(error))
        raise damaged(path, why) from error


def write_lesson(path: Path, lesson: ClassLesson, store: FileStore) -> int:
    """Gives the file's size."""
    lesson.check_size()
    _check_text(len(text := lesson_json(lesson)))
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_LESSON, text)
            for sha256 in sorted(lesson.sizes):
                with store.path(sha256).open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                        raise XaiError(
                            "A kept copy of one of the lesson's files is damaged. Add its cases "
                            "again."
                        )
                    file.seek(0)
                    with archive.open(_FILES + sha256, "w") as member:
                        shutil.copyfileobj(file, member)
        size = draft.stat().st_size
        check_size(0, size - MOST_TEXT_BYTES)
    return size


def read_lesson(path: Path, store: FileStore) -> ClassLesson:
    """Its files go into the store. No name in the zip is ever used as a path."""
    try:
        if given_path(path, "a lesson").exists() and not path.is_file():
            raise _foreign(path)
        check_size(0, path.stat().st_size - MOST_TEXT_BYTES)
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(path, archive, store)
        except (*BAD_ZIP, *BAD_CONTENT) as error:
            why = Phrase("it is cut short, or part of it cannot be unpacked")
            raise damaged(path, why) from error


def _unpack(path: Path, archive: zipfile.ZipFile, store: FileStore) -> ClassLesson:
    if _LESSON not in archive.namelist():
        raise _foreign(path)
    _check_text(archive.getinfo(_LESSON).file_size)
    lesson = parse_lesson(unpacked(archive, _LESSON, MOST_TEXT_BYTES + 1), path)
    if flaw := next(lesson.flaws(), None):
        raise damaged(path, Phrase("it is not a finished lesson ({flaw})", flaw=flaw[1]))
    listed = {_FILES + sha256: size for sha256, size in lesson.sizes.items()}
    members = [each for each in archive.infolist() if each.filename not in (_LESSON, _FILES)]
    if stray := next((each.filename for each in members if each.filename not in listed), None):
        raise damaged(path, Phrase("it holds “{name:.80}”, which no step uses", name=stray))
    if sorted((each.filename, each.file_size) for each in members) != sorted(listed.items()):
        raise damaged(path, Phrase("it does not hold the files that its steps use"))
    for member in members:
        if member.compress_type not in _METHODS:  # the others are not unpacked bit by bit
            raise zipfile.BadZipFile(member.filename)
        with archive.open(member) as source:
            if _FILES + store.take(source)[0] != member.filename:
                raise damaged(path, Phrase("one of its files no longer matches its checksum"))
    return lesson


def _check_text(size: int) -> None:
    if size > MOST_TEXT_BYTES:
        raise XaiError(
            "A lesson's steps take at most {megabytes:g} MB, with their texts and pictures, and "
            "these take more. It needs fewer steps.",
            megabytes=MOST_TEXT_BYTES / 1e6,
        )


def _foreign(path: Path) -> XaiError:
    return XaiError(
        "“{name}” is not a lesson saved by XAI Desktop, or is damaged. Ask the teacher for a new "
        "copy.",
        name=path.name,
    )
