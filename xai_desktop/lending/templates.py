"""Letter templates: a stored format, filled in by a sandbox that escapes every value."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from xai_desktop.engine.direction import isolate
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import from_table, key, parse, read_text
from xai_desktop.lending.policy import FORMAT, PAPERS, check_format
from xai_desktop.paths import resource, user_folder
from xai_desktop.wording import quoted

_LONGEST_LETTER = 500_000


@dataclass(frozen=True, kw_only=True)
class Template:
    format: int = key("whole", "", FORMAT)
    title: str = key("text", "Name")
    direction: str = key("text", "Direction", "ltr", choices=("ltr", "rtl"))
    paper: str = key("text", "Paper", "A4", choices=PAPERS)
    date_format: str = key("text", "Date", "%Y-%m-%d")
    draft: str = key("text", "The word for a draft", "DRAFT")
    required: tuple[str, ...] = key("columns", "Required fields", ())
    body: str = key("lines", "Text")
    phrases: Mapping[str, str] = key("words", "Translations")

    def fill(self, fields: Mapping[str, Any]) -> str:
        try:
            pieces, length = [], 0
            for piece in _compiled(self.body, self.direction).generate(fields):
                pieces.append(piece)
                if (length := length + len(piece)) > _LONGEST_LETTER:
                    raise OverflowError("the letter grows too long")
            return "".join(pieces)
        except Exception as error:  # a template can raise whatever its filters do
            line = f" in line {error.lineno} of its body" if hasattr(error, "lineno") else ""
            raise XaiError(
                f"The template “{self.title}” has a fault{line}: {error}. Correct the template."
            ) from error


def own_folder() -> Path:
    return user_folder() / "letters"


def template_files() -> dict[str, Path]:
    """By name: the shipped ones, then the lender's own, which take their place."""
    folders = (resource("letters"), own_folder())
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def template_file(name: str) -> Path:
    files = template_files()
    if not name.lower().endswith(".toml") and name not in files:
        raise XaiError(
            f"There is no letter template “{name}”. Use {quoted(files, 12, 'or')}, or a .toml file."
        )
    return files.get(name, Path(name))


def read_template(name: str) -> Template:
    return parse_template(read_text(template_file(name)))


def parse_template(text: str) -> Template:
    table = parse(text, "template")
    check_format(table, "template")
    return from_table(Template, table, "template")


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
