"""Letter templates: a stored format, filled in by a sandbox that escapes every value."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from xai_desktop.engine.direction import isolate
from xai_desktop.errors import XaiError
from xai_desktop.files.declared import (
    Lines,
    Names,
    Text,
    Whole,
    Words,
    one_of,
)
from xai_desktop.files.keys import read_text
from xai_desktop.lending.policy import FORMAT, PAPERS, parse_as
from xai_desktop.messages import Phrase
from xai_desktop.paths import resource, user_folder

_LONGEST_LETTER = 500_000


@dataclass(frozen=True, kw_only=True)
class Template:
    format: Whole = FORMAT
    title: Text
    direction: Annotated[str, one_of("ltr", "rtl")] = "ltr"
    paper: Annotated[str, one_of(*PAPERS)] = "A4"
    date_format: Text = "%Y-%m-%d"
    draft: Text = "DRAFT"
    required: Names = ()
    body: Lines
    phrases: Words = field(default_factory=dict)

    def fill(self, fields: Mapping[str, Any]) -> str:
        try:
            pieces, length = [], 0
            for piece in _compiled(self.body, self.direction).generate(fields):
                pieces.append(piece)
                if (length := length + len(piece)) > _LONGEST_LETTER:
                    raise OverflowError("the letter grows too long")
            return "".join(pieces)
        except Exception as error:  # a template can raise whatever its filters do
            if hasattr(error, "lineno"):
                raise XaiError(
                    "The template “{title}” has a fault in line {lineno} of its body: {error}. "
                    "Correct the template.",
                    title=self.title,
                    lineno=error.lineno,
                    error=error,
                ) from error
            raise XaiError(
                "The template “{title}” has a fault: {error}. Correct the template.",
                title=self.title,
                error=error,
            ) from error


def user_templates() -> Path:
    return user_folder() / "letters"


class TemplateShelf:
    """Reads each template once. A name is that of one of its `files`, or a path."""

    def __init__(self) -> None:
        self._texts: dict[str, str | XaiError] = {}

    @classmethod
    def stocked(cls, *names: str) -> "TemplateShelf":
        """With these and all its `files` read already."""
        shelf = cls()
        for name in (*shelf.files, *names):
            with suppress(XaiError):  # it is raised again on use
                shelf.template(name)
        return shelf

    @cached_property
    def files(self) -> dict[str, Path]:
        """By name: the shipped ones, then the lender's own, which take their place."""
        folders = (resource("letters"), user_templates())
        return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}

    def is_unread(self, name: str) -> bool:
        return name not in self._texts and (name in self.files or name.lower().endswith(".toml"))

    def text(self, name: str) -> str:
        if self.is_unread(name):
            try:
                self._texts[name] = read_text(self.files.get(name, name))
            except XaiError as error:
                self._texts[name] = error
        if (found := self._texts.get(name)) is None:
            raise XaiError(
                "There is no letter template “{name}”. Use {files:quoted,12,or}, or a .toml file.",
                name=name,
                files=self.files,
            )
        if isinstance(found, XaiError):
            raise XaiError(found.message)
        return found

    def template(self, name: str) -> Template:
        return parse_template(self.text(name))

    def title(self, name: str) -> str:
        try:
            return self.template(name).title
        except XaiError:  # choosing it tells what is wrong
            return Path(name).name


def read_template(name: str) -> Template:
    return TemplateShelf().template(name)


@lru_cache(maxsize=16)
def parse_template(text: str) -> Template:
    return parse_as(Template, text, Phrase("template"))


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not all(isinstance(side, int | float) for side in (left, right)):
            raise jinja2.TemplateError(f"“{operator}” cannot be used like this")
        return left * right


def _as_text(direction: str, value: Any) -> Markup:
    """Even `|safe` text is escaped: only the template's own markup is markup."""
    # Amid right-to-left words, “1 High Street” and “50 %” would be turned round too.
    fenced = "\u2068{}\u2069".format if direction == "rtl" else isolate
    return Markup("<br>").join(escape(fenced(str(line))) for line in str(value).splitlines())


@lru_cache(maxsize=8)
def _compiled(body: str, direction: str) -> jinja2.Template:
    sandbox = _Sandbox(
        autoescape=True, undefined=jinja2.StrictUndefined, finalize=partial(_as_text, direction)
    )
    sandbox.globals.clear()
    return sandbox.from_string(body)
