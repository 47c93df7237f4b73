"""Letter templates: a stored format, and the shelf that they are read from."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, get_args

from jinja2 import TemplateSyntaxError

from xai_desktop.errors import XaiError
from xai_desktop.files.declared import Lines, Must, Names, Text, Whole, Words, one_of
from xai_desktop.files.keys import read_text
from xai_desktop.lending.decision import Outcome
from xai_desktop.lending.locales import told_language
from xai_desktop.lending.logo import Logo, read_logo
from xai_desktop.lending.passages import SOURCE, check_wording, shipped_parts
from xai_desktop.lending.policy import PAPERS, Policy, parse_as
from xai_desktop.lending.sandbox import filled
from xai_desktop.messages import Phrase
from xai_desktop.notation import is_language
from xai_desktop.paths import resource, user_folder

ANY = "any"  # the language of a template whose words are all passages
DRAFT = "DRAFT"
_NEWEST = 2
_SHIPPED_TITLES = (
    Phrase("Plain letter"),
    Phrase("EU explanation"),
    Phrase("US adverse-action notice"),
)
_TEMPLATE, _LOGO, _SHIPPED = "template.toml", "logo.png", "shipped/"  # among a shelf's members
_Language = Annotated[
    Text,
    Must(
        lambda tag: tag in ("", ANY) or is_language(tag),
        Phrase("be “any”, or name a language by its code, such as “es” or “de”"),
    ),
]
_Region = Annotated[
    Text, Must(re.compile("([A-Z]{2})?").fullmatch, Phrase("be a country's code, such as “US”"))
]
_Outcomes = Annotated[
    Names,
    Must(
        set(get_args(Outcome)).issuperset,
        Phrase("be among {outcomes:quoted}", outcomes=get_args(Outcome)),
    ),
]


@dataclass(frozen=True, kw_only=True)
class _TemplateFile:
    format: Whole = 1
    title: Text
    language: _Language = ""
    region: _Region = ""
    outcomes: _Outcomes = ("approved", "declined")  # those that its body can tell apart
    direction: Annotated[str, one_of("ltr", "rtl")] = "ltr"
    paper: Annotated[str, one_of(*PAPERS)] = "A4"
    date_format: Text = "%Y-%m-%d"
    draft: Text = DRAFT
    required: Names = ()
    body: Lines
    phrases: Words = field(default_factory=dict)


@cache
def shipped_texts() -> Mapping[str, str]:
    """The shipped templates and what they share, by their paths in their folder."""
    folder = resource("letters")
    paths = sorted(folder.rglob("*.toml"))
    return {path.relative_to(folder).as_posix(): read_text(path) for path in paths}


@dataclass(frozen=True, kw_only=True)
class Template(_TemplateFile):
    """A template's file, with all that its letters draw on."""

    logo: Logo | None = None
    shipped: Mapping[str, str] = field(default_factory=shipped_texts, repr=False)

    @cached_property
    def own_language(self) -> str:
        """That of its body, if the file or else its words say so. Empty for any language."""
        if self.language:
            return "" if self.language == ANY else self.language
        words = re.sub(r"(?s)\{[{%#].*?[#%}]\}|<style.*?</style>|<[^<>]*>", " ", self.body)
        told = told_language([self.title, words])
        # “%d de %B” in an English body: it is only partly translated.
        has_foreign_date = re.search(r"\b(?!of\b|the\b)(?<!%)(?<!%-)[^\W\d]{2,}", self.date_format)
        return "" if told == SOURCE and has_foreign_date else told

    def for_outcome(self, outcome: Outcome) -> "Template":
        """Itself, or the shipped one that is most like it where it knows no such outcome."""
        if outcome in self.outcomes:
            return self
        uses = self.body.__contains__
        is_us = uses("lender.regulator") or uses('say("us_')
        name = "us" if is_us else "eu" if uses("lender.debt_advice") else "plain"
        keys = vars(replace(_parsed(self.shipped[f"{name}.toml"]), paper=self.paper))
        return Template(**keys, logo=self.logo, shipped=self.shipped)

    def fill(self, fields: Mapping[str, Any], direction: str) -> str:
        try:
            return filled(self.body, shipped_parts(self.shipped), direction, fields)
        except Exception as error:  # a template can raise whatever its filters do
            if isinstance(error, TemplateSyntaxError):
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
    """Reads each file once. A template's name is that of one of its `files`, or a path."""

    def __init__(self) -> None:
        self._texts: dict[str, str | XaiError] = {}
        self._logos: dict[str, Logo | XaiError] = {}

    @classmethod
    def stocked(cls, *names: str, policy: Policy | None = None) -> "TemplateShelf":
        """With these, the policy's own and all its `files` read already."""
        shelf = cls()
        for name in (*shelf.files, *names, *([policy.letter.template] if policy else [])):
            with suppress(XaiError):  # it is raised again on use
                shelf.template(name)
        if policy:
            with suppress(XaiError):
                shelf.logo(policy)
        return shelf

    @staticmethod
    def of_members(members: Mapping[str, bytes]) -> "TemplateShelf":
        """A shelf that has one template, whatever name is asked for, and reads no file."""
        return _PackedShelf(members)

    @cached_property
    def files(self) -> dict[str, Path]:
        """By name: the shipped ones, then the lender's own, which take their place."""
        folders = (resource("letters"), user_templates())
        return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}

    @property
    def shipped(self) -> Mapping[str, str]:
        return shipped_texts()

    def for_policy(self, policy: Policy, name: str = "") -> Template:
        """The policy's template, or the one of this name, with the policy's logo."""
        template = self.template(name or policy.letter.template)
        check_wording(template.shipped, policy)
        return replace(template, logo=self.logo(policy))

    def members(self, policy: Policy) -> dict[str, bytes]:
        """Every file that the policy's letters need, for `of_members`."""
        template = self.for_policy(policy)
        texts = {_SHIPPED + name: text for name, text in template.shipped.items()}
        texts[_TEMPLATE] = self.text(policy.letter.template)
        logo = {_LOGO: template.logo.png} if template.logo else {}
        return {name: text.encode() for name, text in texts.items()} | logo

    def lacks(self, policy: Policy) -> bool:
        """Whether `for_policy` would read a file."""
        logo = policy.letter.logo
        return self.is_unread(policy.letter.template) or bool(logo and logo not in self._logos)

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
            title = self.template(name).title
        except XaiError:  # choosing it tells what is wrong
            return Path(name).name
        return next((each.text for each in _SHIPPED_TITLES if each.template == title), title)

    def logo(self, policy: Policy) -> Logo | None:
        if (path := policy.letter.logo) and path not in self._logos:
            try:
                self._logos[path] = read_logo(path)
            except XaiError as error:
                self._logos[path] = error
        if isinstance(found := self._logos.get(path), XaiError):
            raise XaiError("The policy's logo cannot be used. {why}", why=found)
        return found


class _PackedShelf(TemplateShelf):
    def __init__(self, members: Mapping[str, bytes]) -> None:
        super().__init__()
        self.files = {}
        try:
            texts = {name: each.decode() for name, each in members.items() if name != _LOGO}
            self._text = texts.pop(_TEMPLATE)
        except (KeyError, UnicodeError) as error:
            raise XaiError("The package's letters are damaged. Ask for it again.") from error
        self._template = Template(
            **vars(_parsed(self._text)),
            shipped={name.removeprefix(_SHIPPED): text for name, text in texts.items()},
            logo=Logo.of_png(members[_LOGO]) if _LOGO in members else None,
        )

    @property
    def shipped(self) -> Mapping[str, str]:
        return self._template.shipped

    def lacks(self, policy: Policy) -> bool:
        return False

    def is_unread(self, name: str) -> bool:
        return False

    def text(self, name: str) -> str:
        return self._text

    def template(self, name: str) -> Template:
        return self._template

    def logo(self, policy: Policy) -> Logo | None:
        return self._template.logo


def read_template(name: str) -> Template:
    return TemplateShelf().template(name)


def parse_template(text: str) -> Template:
    return Template(**vars(_parsed(text)))


@lru_cache(maxsize=16)
def _parsed(text: str) -> _TemplateFile:
    return parse_as(_TemplateFile, text, Phrase("template"), _NEWEST)
