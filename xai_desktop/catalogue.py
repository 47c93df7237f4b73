"""The gettext catalogue in use. A model's own Python imports this too, so it keeps to 3.8."""

import gettext

DOMAIN = "xai_desktop"
_catalogue = gettext.NullTranslations()


def use_catalogue(catalogue: gettext.NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def translate(text: str) -> str:
    # The empty text is the key of a catalogue's header.
    return text and _catalogue.gettext(text)


def translate_plural(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)
