"""A damaged translation gives whole sentences, in its language or in English, or a message."""

import pytest

from tests.damage import check_damaged
from xai_desktop import XaiError, paths
from xai_desktop.language import use_language
from xai_desktop.messages import tr
from xai_desktop.wording import number
from xai_desktop.workspace.translations import language_names

CATALOGUE = """# A user's own.
msgid ""
msgstr ""
"POT-Creation-Date: 2024-03-01 10:00+0100\\n"
"PO-Revision-Date: 2024-03-02 11:30+0000\\n"
"Language: pl\\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);\\n"
"Content-Type: text/plain; charset=utf-8\\n"

#: rows.py:12
#, python-brace-format
msgid "Row {row:,} of “{name}”"
msgstr "Wiersz {row:,} z „{name}”"

msgctxt "verb"
msgid "Check"
msgstr "Sprawdź"

#, fuzzy
msgid "Open"
msgstr ""
"Ot"
"wórz"

msgid "{count:,} row"
msgid_plural "{count:,} rows"
msgstr[0] "{count:,} wiersz"
msgstr[1] "{count:,} wiersze"
msgstr[2] "{count:,} wierszy"

#~ msgid "Old"
#~ msgstr "Stary"
"""
HEADER = CATALOGUE[: CATALOGUE.index("#: rows")]
PLURAL = CATALOGUE[CATALOGUE.index('msgid "{count') : CATALOGUE.index("#~")]


def speak(_):
    assert "pl" in language_names()
    use_language(["pl"])
    assert "a.csv" in tr("Row {row:,} of “{name}”", row=7, name="a.csv")
    assert tr("Check", context="verb")
    assert tr("Open")
    assert "5" in number(0.5)
    for count in (0, 1, 2, 5):
        assert tr(("{count:,} row", "{count:,} rows"), count=count)


@pytest.mark.parametrize("text", [CATALOGUE, HEADER + PLURAL], ids=["whole", "plurals"])
def test_a_catalogue(text):
    paths.user_languages().mkdir()
    check_damaged(paths.user_languages() / "pl.po", text.encode(), speak, examples=60)


@pytest.mark.parametrize(("old", "new"), [("n%10>=2", "n%0>=2"), ("{count:,} wiersze", " ")])
def test_a_plural_that_is_of_no_use_is_in_english(old, new):
    paths.user_languages().mkdir()
    (paths.user_languages() / "pl.po").write_text(CATALOGUE.replace(old, new), "utf-8")
    use_language(["pl"])
    rows = [tr(("{count:,} row", "{count:,} rows"), count=count) for count in (1, 2)]
    assert rows == ["1 wiersz", "2 rows"]


def test_more_plural_forms_than_any_language_has_are_refused():
    """Two thousand million of them once took all the computer's memory."""
    paths.user_languages().mkdir()
    text = CATALOGUE.replace("nplurals=3", "nplurals=70000")
    (paths.user_languages() / "pl.po").write_text(text, "utf-8")
    with pytest.raises(XaiError, match="nplurals=70000"):
        use_language(["pl"])
