"""A teacher's lesson file, and a student's answers. docs/formats describes both."""

from pathlib import Path

from xai_desktop import __version__
from xai_desktop.errors import XaiError

LESSON_SUFFIX, ANSWERS_SUFFIX = ".xailesson", ".xaianswers"


def is_lesson(path: str | Path) -> bool:
    return Path(path).suffix.lower() == LESSON_SUFFIX


def is_answers(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ANSWERS_SUFFIX


def too_new(path: Path, version: int, newest: int) -> XaiError:
    return XaiError(
        "“{name}” is in format version {version}. This is XAI Desktop {reader}, which reads up to "
        "version {newest}. Update it.",
        name=path.name,
        version=version,
        reader=__version__,
        newest=newest,
    )
