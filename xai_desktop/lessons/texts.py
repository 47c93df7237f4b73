"""The lessons' words: shipped files, each of which a teacher's own copy overrides key by key."""

import html
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from xai_desktop import paths
from xai_desktop.catalogue import Language, current_language, localize
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import read_text
from xai_desktop.files.toml import parse_toml
from xai_desktop.lessons import LESSONS
from xai_desktop.lessons.formulas import typeset, with_words
from xai_desktop.messages import Phrase, tr
from xai_desktop.spacing import spaced

FORMAT = 1
LESSON_CONTEXT = "lesson"  # of their texts in a catalogue
_FILES = ("common", "glossary", *LESSONS)
_LONGEST = 2000  # characters of one text
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]*)\)")
_BOLD = re.compile(r"\*\*(.+?)\*\*")
_WHAT = Phrase("lesson file")


@dataclass(frozen=True)
class StepText:
    title: str
    intro: str
    formula: str
    question: str
    choices: list[str]
    answer: int  # counted from 1
    move: str
    takeaway: dict[str, str]  # by the scene's outcome
    yours: str


@dataclass(frozen=True)
class LessonText:
    title: str
    blurb: str
    labels: Mapping[str, str]
    steps: Mapping[str, StepText]


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    formula: str


class Library:
    """Reads each file once. A broken copy is left out, and `problems` says why."""

    def __init__(self, copies: bool = True) -> None:
        self.has_copies = False  # among the files read so far
        self.problems: list[str] = []
        self._read = cache(self._merged) if copies else shipped

    @classmethod
    def read_whole(cls) -> "Library":
        """One that will not touch the disk again."""
        library = cls()
        for name in _FILES:
            library._read(name)
        return library

    @property
    def labels(self) -> Mapping[str, str]:
        return self._read("common")["labels"]

    @property
    def terms(self) -> Mapping[str, Term]:
        return {key: Term(**term) for key, term in self._read("glossary")["terms"].items()}

    def lesson(self, name: str) -> LessonText:
        found = self._read(name)
        steps = {key: StepText(**step) for key, step in found["steps"].items()}
        return LessonText(found["title"], found["blurb"], {**self.labels, **found["labels"]}, steps)

    def _merged(self, name: str) -> dict[str, Any]:
        path = user_lessons() / f"{name}.toml"
        if not path.exists():
            return shipped(name)
        self.has_copies = True
        try:
            merged = _overlay(shipped(name), _english(name), _checked(_parsed(path), name))
            for key, step in merged.get("steps", {}).items():
                _check_step(f"steps.{key}", step, shipped(name)["steps"][key])
            return merged
        except XaiError as error:
            problem = Phrase(
                "“{path}” was not used. {error} The built-in text is shown until you correct or "
                "delete the file.",
                path=path,
                error=error,
            )
            self.problems.append(problem.text)
            return shipped(name)


def user_lessons() -> Path:
    return paths.user_folder() / "lessons"


def make_user_copies() -> Path:
    """Copies the shipped files, in the language in use, to edit. It keeps those that are there."""
    import tomli_w

    folder = user_lessons()
    try:
        folder.mkdir(exist_ok=True)
        for path in paths.resource("lessons").glob("*.toml"):
            if (copy := folder / path.name).exists():
                continue
            if shipped(path.stem) == _english(path.stem):
                shutil.copyfile(path, copy)
            else:
                copy.write_text(tomli_w.dumps(shipped(path.stem)), "utf-8")
    except OSError as error:
        raise XaiError(
            "The lessons could not be copied to “{folder}” ({strerror}). Check that you may write "
            "there.",
            folder=folder,
            strerror=error.strerror,
        ) from error
    return folder


def shipped(name: str) -> dict[str, Any]:
    """In the language in use."""
    return _translated(name, current_language())


def shipped_texts() -> list[tuple[str, str]]:
    """Each file's name with each of its English texts, for the catalogues."""
    found: list[tuple[str, str]] = []
    for name in _FILES:
        texts: list[str] = []
        _reworded(_english(name), texts.append)
        found += [(name, text) for text in texts]
    return found


@cache
def _english(name: str) -> dict[str, Any]:
    return _parsed(paths.resource("lessons", f"{name}.toml"))


@cache
def _translated(name: str, language: Language) -> dict[str, Any]:
    return _reworded(_english(name), _translation)


def _translation(english: str) -> str:
    """The English, in place of one that asks for another fact or links to no term."""
    text = localize(english, LESSON_CONTEXT)
    has_terms = set(linked_terms(text)) <= set(_english("glossary")["terms"])
    return text if has_terms and placeholders(text) == placeholders(english) else english


def _reworded(value: Any, reword: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {
            key: with_words(each, reword) if key == "formula" else _reworded(each, reword)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_reworded(each, reword) for each in value]
    return reword(value) if value and isinstance(value, str) else value


def rich(text: str, facts: Mapping[str, str] | None = None, link: str | None = None) -> str:
    """HTML, with terms as links in the colour `link` and facts in bold. All else stays text."""
    marked = _BOLD.sub(r"<b>\1</b>", html.escape(text, quote=False))
    marked = _LINK.sub(rf'<a href="\2" style="color:{link}">\1</a>' if link else r"\1", marked)
    if facts is not None:
        pieces = _PLACEHOLDER.split(marked)  # words and names, by turns
        pieces[1::2] = [facts[name] for name in pieces[1::2]]
        if current_language().tag.startswith("zh"):
            pieces = list(spaced(pieces))
        pieces[1::2] = [f"<b>{html.escape(fact)}</b>" for fact in pieces[1::2]]
        marked = "".join(pieces)
    # A number keeps its unit on its line.
    return re.sub(rf"(?<=\d) (?=%|{re.escape(html.escape(tr('pts')))})", "\u00a0", marked)


def placeholders(*texts: str) -> set[str]:
    return {name for text in texts for name in _PLACEHOLDER.findall(text)}


def linked_terms(text: str) -> Iterator[str]:
    return (term for _, term in _LINK.findall(text))


def _parsed(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), _WHAT)


@cache  # pydantic's validator of each new type is kept for good
def _schema(name: str) -> Any:
    """A copy may have any of the shipped file's keys, each with a value of the same type."""
    # Few have copies, and the others need not wait for pydantic.
    from typing_extensions import TypedDict

    from xai_desktop.files.declared import Must, Text, Whole

    short = Must(lambda text: len(text) <= _LONGEST, Phrase("be no longer than 2,000 characters"))

    def declared(value: Any) -> Any:
        if isinstance(value, dict):
            keys = {key: declared(each) for key, each in value.items()}
            return TypedDict("Keys", keys, total=False)  # type: ignore[operator]
        if isinstance(value, list):
            return list[Annotated[Text, short]]
        return Whole if isinstance(value, int) else Annotated[Text, short]

    return declared(_english(name))


def _checked(copy: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    from xai_desktop.files.declared import from_table

    if copy.get("format") != FORMAT:
        raise XaiError(
            "It needs the line “format = {format}” at its top, the only format that this version "
            "reads.",
            format=FORMAT,
        )
    return from_table(_schema(name), copy, _WHAT)


def _overlay(original: Any, english: Any, copy: Any, key: str = "") -> Any:
    """What the copy has left in the shipped English is no edit, and hides no translation."""
    if isinstance(copy, dict):
        prefix = f"{key}." if key else ""
        return original | {
            name: _overlay(original[name], english[name], copy[name], prefix + name)
            for name in copy
        }
    if copy in (original, english):
        return original
    if isinstance(copy, int):
        return copy
    if key.endswith(".formula"):
        if copy:
            typeset(copy)
    else:
        texts = copy if isinstance(copy, list) else [copy]
        linked = {term for text in texts for term in linked_terms(text)}
        if unknown := linked - set(shipped("glossary")["terms"]):
            raise XaiError(
                "“{key}” links to “{unknown}”, which is not a term of the glossary.",
                key=key,
                unknown=min(unknown),
            )
    return copy


def _check_step(key: str, step: Mapping[str, Any], original: Mapping[str, Any]) -> None:
    if not 1 <= step["answer"] <= len(step["choices"]) <= 9:
        raise XaiError(
            "“{key}.answer” must be the number of one of at most 9 choices, from 1.", key=key
        )
    known = placeholders(*original["takeaway"].values())
    if unknown := placeholders(*step["takeaway"].values()) - known:
        raise XaiError(
            "“{key}.takeaway” asks for {asked}; this step has {offered}.",
            key=key,
            asked=f"{{{min(unknown)}}}",
            offered=", ".join(f"{{{name}}}" for name in sorted(known)),
        )
