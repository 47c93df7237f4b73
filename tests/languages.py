"""Catalogues of the tests' own, put where a user would put one."""

import re
from functools import cache
from itertools import count
from string import ascii_letters

from babel.messages.catalog import Catalog

from scripts.extract_messages import extracted, template_uses, write_catalogue
from xai_desktop import paths
from xai_desktop.language import use_language

SHIPPED = sorted(path.stem for path in paths.resource("locales").glob("*.po"))


@cache
def uses_in_package():
    return list(template_uses())


@cache
def template():
    return extracted(uses_in_package())


def reworded(reword):
    """Every message of the app, with `reword` for its translator."""
    return {
        (each.context, each.id): tuple(map(reword, each.id))
        if each.pluralizable
        else reword(each.id)
        for each in template()
        if each.id
    }


def install_bracketed(language):
    """Every message ⟦in brackets⟧, which shows what has gone through the catalogue."""
    install(language, reworded(lambda text: f"⟦{text}⟧"))


def install(language, translations):
    """Writes a catalogue, and uses it. A key is a template, or a context and a template."""
    catalog = Catalog(locale=language, fuzzy=False)
    for key, translation in translations.items():
        has_context = isinstance(key, tuple) and (key[0] is None or isinstance(translation, str))
        context, english = key if has_context else (None, key)
        if isinstance(translation, tuple):  # French and Spanish have a third form, for millions
            translation += translation[-1:] * (catalog.num_plurals - len(translation))
        catalog.add(english, translation, context=context)
    paths.user_languages().mkdir(parents=True, exist_ok=True)
    write_catalogue(path := paths.user_languages() / f"{language}.po", catalog)
    use_language([language])
    return path


PSEUDO = "fr"  # which writes "1 234,5", so that a point between digits is always English
_ACCENTED = str.maketrans(ascii_letters, "áƀçđéƒĝĥíĵķĺḿñóþɋŕšţúṽŵẋýžÁƁÇĐÉƑĜĤÍĴĶĹḾÑÓÞɊŔŠŢÚṼŴẊÝŽ")
_KEPT = re.compile(r"(\{[^{}]*\}|</?[a-z][^<>]*>|&\w+;|\]\([^()\s]*\)|\*\.\w+)")


def pseudo(text):
    """Accented, a third longer and in brackets, with its fields and markup as they were."""
    if text == "yyyy-MM-dd":  # a pattern for Qt
        return "dd/MM/yyyy"
    pieces = _KEPT.split(text)
    words = "".join(pieces[::2])
    letters, seen = len(re.findall("[A-Za-z]", words)), count()
    more = max(len(words) / 3 - 2, 0) / max(letters, 1)  # the brackets are two of them

    def doubled(letter):
        at = next(seen)
        return letter[0] * (1 + round(more * (at + 1)) - round(more * at))

    for at in range(0, len(pieces), 2):
        piece = re.sub(r"(?<=\d)\.(?=\d)", ",", pieces[at])
        pieces[at] = re.sub("[A-Za-z]", doubled, piece).translate(_ACCENTED)
    return f"‹{''.join(pieces)}›"
