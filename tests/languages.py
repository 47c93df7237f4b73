"""Catalogues of the tests' own, put where a user would put one."""

from functools import cache

from babel.messages.catalog import Catalog

from scripts.extract_messages import extracted, template_uses, write_catalogue
from xai_desktop import paths
from xai_desktop.language import use_language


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


def install(language, translations):
    """Writes a catalogue, and uses it. A key is a template, or a context and a template."""
    catalog = Catalog(locale=language, fuzzy=False)
    for key, translation in translations.items():
        has_context = isinstance(key, tuple) and (key[0] is None or isinstance(translation, str))
        context, english = key if has_context else (None, key)
        catalog.add(english, translation, context=context)
    paths.user_languages().mkdir(parents=True, exist_ok=True)
    write_catalogue(path := paths.user_languages() / f"{language}.po", catalog)
    use_language([language])
    return path
