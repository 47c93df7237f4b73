"""The language in use. A model's own Python imports this too, so it keeps to 3.8."""

from __future__ import annotations

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from string import Formatter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xai_desktop.notation import LocaleNotation


class Language(NamedTuple):
    tag: str
    catalogue: gettext.NullTranslations
    notation: LocaleNotation | None  # English has the app's own: "1,234.5" and "2021-03-01"


ENGLISH = Language("en", gettext.NullTranslations(), None)
_chosen = ENGLISH
_forced: ContextVar[Language | None] = ContextVar("language", default=None)


def current_language() -> Language:
    return _forced.get() or _chosen


def set_language(language: Language) -> None:
    global _chosen
    _chosen = language


@contextmanager
def in_english() -> Iterator[None]:
    """For text that is compared, read back or put in a letter. It holds for this thread only.

    It is a decorator too, though not of a generator, whose steps run after it has ended.
    """
    with speaking(ENGLISH):
        yield


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Another language for a while, on this thread only."""
    token = _forced.set(language)
    try:
        yield
    finally:
        _forced.reset(token)


def localize(english: str, context: str = "") -> str:
    catalogue = current_language().catalogue
    # The empty text is the key of a catalogue's header.
    found = (
        catalogue.pgettext(context, english) if context else english and catalogue.gettext(english)
    )
    return found if found == english or fits(found, english, english) else english


def localize_plural(singular: str, plural: str, count: int) -> str:
    english = (singular, plural)[count != 1]
    try:
        found = current_language().catalogue.ngettext(singular, plural, count)
    except ZeroDivisionError:  # in the file's own rule for plurals
        return english
    return found if found == english or fits(found, singular, plural) else english


def localize_digits(digits: str) -> str:
    """One number, from "1,234.5"."""
    notation = current_language().notation
    return notation.number(digits) if notation else digits


def localize_percent(digits: str) -> str:
    """From "12.5", without its sign."""
    notation = current_language().notation
    return notation.percent(notation.number(digits)) if notation else f"{digits} %"


@lru_cache(maxsize=4096)
def fits(translation: str, singular: str, plural: str) -> bool:
    """Whether it has the English fields and formats: a slip must not hide or break a message."""
    try:
        given, one, many = (
            {part[1:] for part in Formatter().parse(each) if part[1] is not None}
            for each in (translation, singular, plural)
        )
    except ValueError:
        return False
    needed = {field for field in one & many if singular == plural or field[0] != "count"}
    return bool(translation.strip()) and needed <= given <= one | many
