"""The lessons' words: shipped files, each of which a teacher's own copy overrides key by key."""

import html
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from xai_desktop import paths
from xai_desktop.errors import XaiError
from xai_desktop.files.toml import InvalidToml, parse_toml

FORMAT = 1
_LONGEST = 2000  # characters of one text
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()\s]*)\)")
_BOLD = re.compile(r"\*\*(.+?)\*\*")
_KINDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table of keys"}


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

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._read = cache(self._merged)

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
        path = own_folder() / f"{name}.toml"
        if not path.exists():
            return shipped(name)
        try:
            own = _parsed(path)
            if own.get("format") != FORMAT:
                raise XaiError(
                    f"it needs the line “format = {FORMAT}” at its top, the only format that "
                    "this version reads"
                )
            merged = _overlay(shipped(name), own, "")
            for key, step in merged.get("steps", {}).items():
                _check_step(f"steps.{key}", step, shipped(name)["steps"][key])
            return merged
        except XaiError as error:
            self.problems.append(
                f"“{path}” was not used: {error}. The built-in text is shown until you correct "
                "or delete the file."
            )
            return shipped(name)


def own_folder() -> Path:
    return paths.user_folder() / "lessons"


def make_own_copies() -> Path:
    """Copies the shipped files for a teacher to edit, and keeps those that are there."""
    folder = own_folder()
    try:
        folder.mkdir(exist_ok=True)
        for path in paths.resource("lessons").glob("*.toml"):
            if not (folder / path.name).exists():
                shutil.copyfile(path, folder / path.name)
    except OSError as error:
        raise XaiError(
            f"The lessons could not be copied to “{folder}” ({error.strerror}). "
            "Check that you may write there."
        ) from error
    return folder


@cache
def shipped(name: str) -> dict[str, Any]:
    return _parsed(paths.resource("lessons", f"{name}.toml"))


def rich(text: str, facts: Mapping[str, str] | None = None, link: str | None = None) -> str:
    """HTML, with terms as links in the colour `link` and facts in bold. All else stays text."""
    marked = _BOLD.sub(r"<b>\1</b>", html.escape(text, quote=False))
    marked = _LINK.sub(rf'<a href="\2" style="color:{link}">\1</a>' if link else r"\1", marked)
    if facts is not None:
        marked = _PLACEHOLDER.sub(lambda name: f"<b>{html.escape(facts[name[1]])}</b>", marked)
    return re.sub(r"(?<=\d) (?=%|pts)", "\u00a0", marked)  # a number keeps its unit on its line


def placeholders(*texts: str) -> set[str]:
    return {name for text in texts for name in _PLACEHOLDER.findall(text)}


def linked_terms(text: str) -> Iterator[str]:
    return (term for _, term in _LINK.findall(text))


@cache
def typeset(formula: str) -> str:
    """A LaTeX formula as SVG outlines in the colour "black", for type of 18 pixels."""
    import ziamath  # slow to import

    ziamath.config.svg2 = False  # Qt reads no symbols
    ziamath.config.precision = 2
    try:
        return ziamath.Latex(formula, size=18).svg()
    except Exception as error:  # it raises all kinds, and says little
        raise XaiError(f"the formula “{formula}” cannot be set; check its braces") from error


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise XaiError("it is not saved as UTF-8") from error
    except InvalidToml as error:
        raise XaiError(f"it is not valid TOML: {error}") from error
    except OSError as error:
        raise XaiError(f"it cannot be read ({error.strerror})") from error


def _overlay(base: Any, own: Any, key: str) -> Any:
    if type(own) is not type(base):
        raise XaiError(f"“{key}” must be {_KINDS[type(base)]}")
    if isinstance(own, list):
        return [_overlay("", item, key) for item in own]
    if isinstance(own, dict):
        prefix = f"{key}." if key else ""
        if unknown := [name for name in own if name not in base]:
            raise XaiError(f"there is no key “{prefix}{unknown[0]}”; keys must stay as they are")
        return base | {name: _overlay(base[name], own[name], prefix + name) for name in own}
    if isinstance(own, str) and own != base:
        _check_text(key, own)
    return own


def _check_text(key: str, text: str) -> None:
    if len(text) > _LONGEST:
        raise XaiError(f"“{key}” is longer than {_LONGEST:,} characters")
    if key.endswith(".formula"):
        if text:
            typeset(text)
    elif unknown := set(linked_terms(text)) - set(shipped("glossary")["terms"]):
        raise XaiError(f"“{key}” links to “{min(unknown)}”, which is not a term of the glossary")


def _check_step(key: str, step: Mapping[str, Any], original: Mapping[str, Any]) -> None:
    if not 1 <= step["answer"] <= len(step["choices"]) <= 9:
        raise XaiError(f"“{key}.answer” must be the number of one of at most 9 choices, from 1")
    known = placeholders(*original["takeaway"].values())
    if unknown := placeholders(*step["takeaway"].values()) - known:
        offered = ", ".join(f"{{{name}}}" for name in sorted(known))
        raise XaiError(f"“{key}.takeaway” asks for {{{min(unknown)}}}; this step has {offered}")
