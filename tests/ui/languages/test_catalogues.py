"""Each language that ships is whole, and its translations keep what the app acts on."""

import re
from collections import Counter

import pytest
from babel.messages.pofile import read_po
from PySide6.QtWidgets import QMenu, QMenuBar

from tests.languages import SHIPPED, template
from xai_desktop import paths
from xai_desktop.catalogue import fits
from xai_desktop.language import use_language
from xai_desktop.lessons.texts import linked_terms

SHORTCUT = re.compile(r"&\w(?!\w*;)")


def as_tuple(texts):
    return (texts,) if isinstance(texts, str) else tuple(texts)


def marks(text):
    return sorted(linked_terms(text)), len(SHORTCUT.findall(text)), text.count("**")


@pytest.mark.parametrize("language", SHIPPED)
def test_a_catalogue_translates_just_the_apps_messages(language):
    with paths.resource("locales", f"{language}.po").open("rb") as file:
        catalog = read_po(file)
    given = {(each.context, as_tuple(each.id)): each for each in catalog if each.id}
    assert (
        set(given) ^ {(each.context, as_tuple(each.id)) for each in template() if each.id} == set()
    )

    def is_sound(english, message):
        forms = as_tuple(message.string)
        return (
            not message.fuzzy
            and len(forms) == (catalog.num_plurals if english[1:] else 1)
            and all(each and marks(each) == marks(english[-1]) for each in forms)
            and all(each in english or fits(each, english[0], english[-1]) for each in forms)
        )

    assert [english for (_, english), each in given.items() if not is_sound(english, each)] == []


@pytest.mark.parametrize("language", ["en", *SHIPPED])
def test_no_menu_has_a_shortcut_letter_twice(language, start):
    use_language([language])
    window = start().window
    for name in ("explain", "overview", "report"):  # which bring commands of their own
        window.view(name)
    twice = []
    for menu in (*window.findChildren(QMenuBar), *window.findChildren(QMenu)):
        keys = {
            each.text(): "".join(SHORTCUT.findall(each.text())).upper() for each in menu.actions()
        }
        counts = Counter(filter(None, keys.values()))
        twice += [text for text, key in keys.items() if counts[key] > 1]
    assert twice == []
