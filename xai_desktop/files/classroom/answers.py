"""The .xaianswers file: one student's first guesses, as JSON with a checksum."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from xai_desktop.engine.constraints import Holds, Within
from xai_desktop.errors import XaiError
from xai_desktop.files.access import given_path, unreadable
from xai_desktop.files.classroom import is_answers, too_new
from xai_desktop.files.classroom.lesson import MOST_CHOICES, OneLine, Token, Wording, new_token
from xai_desktop.files.saved.container import BAD_CONTENT, damaged
from xai_desktop.files.saved.schema import place_of, read, write
from xai_desktop.messages import Phrase

FORMAT, VERSION = "xai-desktop answers", 1
MOST_BYTES = 1_000_000
Moment = Annotated[str, Holds(lambda text: datetime.fromisoformat(text).tzinfo)]


def this_moment() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class FirstGuess:
    choice: Annotated[int, Within(1, MOST_CHOICES)]
    reason: Wording = ""
    revealed: bool = False


@dataclass(frozen=True, kw_only=True)
class AnswerSheet:
    lesson: Token
    edition: Token
    lesson_title: OneLine
    id: Token = field(default_factory=new_token)  # stays when it is resumed, renamed or copied
    name: OneLine = ""
    began: Moment = field(default_factory=this_moment)
    changed: Moment = field(default_factory=this_moment)
    guesses: Mapping[str, FirstGuess] = field(default_factory=dict)  # by the step's id

    @property
    def recency(self) -> tuple[int, datetime]:
        """Guesses are only ever added, so the fullest copy is the newest, whatever clocks say."""
        return len(self.guesses), datetime.fromisoformat(self.changed)


def answers_json(sheet: AnswerSheet) -> bytes:
    stored = {"format": FORMAT, "version": VERSION, **write(AnswerSheet, sheet)}
    return json.dumps(stored | {"sha256": _checksum(stored)}, indent=1).encode()


def read_answers(path: Path) -> AnswerSheet:
    try:
        is_small = given_path(path, "an answers file").stat().st_size <= MOST_BYTES
        content = path.read_bytes() if is_small and path.is_file() else None
    except OSError as error:
        raise unreadable(path, error) from error
    if content is None:
        raise _foreign(path)
    try:
        stored = json.loads(content)
        is_ours = isinstance(stored, dict) and stored.get("format") == FORMAT
    except BAD_CONTENT as error:
        if is_answers(path):
            raise damaged(path, Phrase("it is cut short, or is not the saved text")) from error
        is_ours = False
    if not is_ours:
        raise _foreign(path)
    try:
        if stored["version"] > VERSION:
            raise too_new(path, stored["version"], VERSION)
        if stored.pop("sha256") != _checksum(stored):
            raise damaged(path, Phrase("it no longer matches its checksum"))
        return read(AnswerSheet, stored)
    except BAD_CONTENT as error:
        why = Phrase("something in it is missing or wrong ({where})", where=place_of(error))
        raise damaged(path, why) from error


def _checksum(stored: Mapping[str, Any]) -> str:
    """Of the values, so that a mail program may change the ends of its lines."""
    text = json.dumps(stored, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _foreign(path: Path) -> XaiError:
    return XaiError("“{name}” is not a file of answers.", name=path.name)
