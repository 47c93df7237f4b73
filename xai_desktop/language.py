"""Choosing the language of messages."""

import gettext
import os
import struct
from collections.abc import Sequence

from xai_desktop import paths
from xai_desktop.catalogue import DOMAIN, use_catalogue


def use_language(languages: Sequence[str] | None = None) -> None:
    """Uses the first of `languages`, such as "pt_BR" or "pt-BR", that has a catalogue.

    Without any, they are those of the environment: `LANGUAGE`, `LC_ALL`, `LC_MESSAGES` or `LANG`.
    """
    # English needs no catalogue, and "C" tells gettext to look no further.
    wanted = [
        "C" if each.partition("_")[0] == "en" else each
        for each in (each.replace("-", "_") for each in languages or _of_environment())
    ]
    try:
        use_catalogue(gettext.translation(DOMAIN, paths.resource("locales"), wanted))
    except (OSError, ValueError, LookupError, struct.error):  # there is none, or it is damaged
        use_catalogue(gettext.NullTranslations())


def _of_environment() -> list[str]:
    values = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, values), "C").split(":")
