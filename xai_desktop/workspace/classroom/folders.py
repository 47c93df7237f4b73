"""Finding answers among what was dropped. Light enough for start-up."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from xai_desktop.files.access import is_hidden
from xai_desktop.files.classroom import is_answers

MOST_ANSWER_FILES = 5000


def files_in(path: Path) -> Iterator[Path]:
    """With its subfolders, since a course's site gives each student one."""
    if not path.is_dir():
        yield path
    for place, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        shown = (name for name in names if not is_hidden(name))
        yield from (Path(place, name) for name in sorted(shown))


def holds_answers(folder: str) -> bool:
    """A model's folder stays one, though a class's answers are kept in it."""
    if not any(map(is_answers, islice(files_in(Path(folder)), MOST_ANSWER_FILES))):
        return False
    from xai_desktop.files.models.folders import has_model

    return not has_model(Path(folder))
