"""The gettext catalogue in use. A model's own Python imports this too, so it keeps to 3.8."""

from __future__ import annotations

import gettext
from string import Formatter

DOMAIN = "xai_desktop"
_catalogue = gettext.NullTranslations()


def use_catalogue(catalogue: gettext.NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def localize(template: str, /) -> str:
    # The empty text is the key of a catalogue's header.
    found = template and _catalogue.gettext(template)
    return found if found == template or _fits(found, template, template) else template


def localize_plural(singular: str, plural: str, count: int) -> str:
    found, english = _catalogue.ngettext(singular, plural, count), (singular, plural)[count != 1]
    return found if found == english or _fits(found, singular, plural) else english


def _fits(translation: str, singular: str, plural: str) -> bool:
    """Whether it has the English fields and formats: a slip must not hide or break a message."""
    try:
        given, one, many = (
            {part[1:] for part in Formatter().parse(each) if part[1] is not None}
            for each in (translation, singular, plural)
        )
    except ValueError:
        return False
    needed = {field for field in one & many if singular == plural or field[0] != "count"}
    return needed <= given <= one | many
