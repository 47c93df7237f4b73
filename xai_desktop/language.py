"""Finding the catalogues, one `.po` file a language, and choosing among them."""

import gettext
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

from xai_desktop import paths
from xai_desktop.catalogue import ENGLISH, Language, set_language
from xai_desktop.errors import XaiError

_TAG = re.compile(r"[a-z]{2,3}(_[A-Z][a-z]{3})?(_[A-Z]{2}|_\d{3})?")
# No language has ten forms, and Babel would make room for each of them in every message.
_TOO_MANY_PLURALS = re.compile(r"nplurals\W*\d{2,}", re.IGNORECASE)


def catalogues() -> dict[str, Path]:
    """By language, such as "de" or "pt_BR". The user's own take the place of those shipped."""
    folders = paths.resource("locales"), paths.user_languages()
    found = (path for folder in folders for path in sorted(folder.glob("*.po")))
    return {path.stem: path for path in found if _TAG.fullmatch(path.stem)}


def use_language(languages: Sequence[str] | None = None) -> None:
    """Uses the first of `languages`, such as "pt_BR" or "pt-BR", that is English or has a file.

    Without any, they are those of the environment: `LANGUAGE`, `LC_ALL`, `LC_MESSAGES` or `LANG`.
    If that file cannot be read, the language is English, and an `XaiError` says why.
    """
    set_language(ENGLISH)
    set_language(language_for(languages or _of_environment()))


def language_for(languages: Sequence[str]) -> Language:
    """The one that `use_language` would use."""
    tags = [re.split("[.@]", each)[0].replace("-", "_") for each in languages]
    files = catalogues()
    for tag in tags:
        language, *rest = tag.split("_")
        if language in ("en", "C", "POSIX"):
            return ENGLISH
        for name in (tag, *(f"{language}_{part}" for part in rest), language):
            if name in files:
                return _read(files[name], tags)
    return ENGLISH


def _read(path: Path, wanted: Sequence[str]) -> Language:
    """Numbers and dates are those of the first region in `wanted` that writes the language."""
    # English starts without Babel.
    from babel import UnknownLocaleError
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import PoFileError, read_po

    from xai_desktop.notation import is_language, language_of, notation_of, region_of

    if not is_language(path.stem):
        raise XaiError(
            "“{path}” is not named after a language. Give it a name such as “pt.po” or “pt_BR.po”.",
            path=path,
        )
    try:
        text = path.read_text("utf-8-sig")
        if too_many := _TOO_MANY_PLURALS.search(text):
            raise ValueError(too_many[0])
        catalog = read_po(io.StringIO(text), locale=path.stem, abort_invalid=True)
        catalog.charset = "utf-8"
        write_mo(compiled := io.BytesIO(), catalog)
        compiled.seek(0)
        catalogue = gettext.GNUTranslations(compiled)
    except (OSError, ValueError, LookupError, PoFileError, UnknownLocaleError) as error:
        raise XaiError(
            "The translation “{path}” cannot be read ({cause:.200}). Correct it and save it as "
            "UTF-8, or delete it.",
            path=path,
            cause=str(error),
        ) from error
    regions = filter(None, map(region_of, (path.stem, *wanted)))
    return Language(path.stem, catalogue, notation_of(language_of(path.stem), *regions))


def _of_environment() -> list[str]:
    values = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, values), "C").split(":")
