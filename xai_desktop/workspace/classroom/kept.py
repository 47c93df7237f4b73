"""Finding the lessons that were left unsaved. It imports nothing heavy."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from xai_desktop import paths
from xai_desktop.files.locks import Lock
from xai_desktop.files.private_folder import remove_locked

KEPT = "lesson.json"  # in a draft's folder, for as long as the draft is unsaved


class KeptDraft(NamedTuple):
    name: str  # of its folder
    title: str


def drafts_folder() -> Path:
    return paths.user_folder() / "lesson-drafts"


def kept_drafts() -> list[KeptDraft]:
    """Those that no window has, the newest first."""
    found = []
    for folder in drafts_folder().glob("*"):
        if (lock := Lock(folder.name)).take():
            if not (file := folder / KEPT).exists():  # a crash has left a saved lesson's files
                remove_locked(folder, lock)
            with suppress(OSError, ValueError, LookupError, TypeError):
                title = str(json.loads(file.read_bytes())["title"])
                found.append((-file.stat().st_mtime, KeptDraft(folder.name, title)))
            lock.release()
    return [each for _, each in sorted(found)]
