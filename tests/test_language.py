"""A language is one file. It brings its words, numbers and dates."""

from datetime import datetime
from threading import Thread

import pytest

from tests.languages import install
from xai_desktop import wording
from xai_desktop.catalogue import in_english
from xai_desktop.errors import XaiError
from xai_desktop.language import use_language
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import tr


@pytest.mark.parametrize(
    ("languages", "wanted"),
    [
        (None, "Linhas"),
        (["pt-BR"], "Linhas"),
        (["pt_PT.UTF-8"], "Filas"),
        (["it", "nl-Latn-BE"], "Rijen"),
        (["en-GB", "pt"], "Rows"),
        (["it"], "Rows"),
    ],
)
def test_the_first_language_with_a_catalogue_is_used(languages, wanted, monkeypatch):
    for language, word in {"pt": "Linhas", "pt_PT": "Filas", "nl": "Rijen"}.items():
        install(language, {"Rows": word})
    monkeypatch.setattr("xai_desktop.language._of_environment", lambda: ["it", "pt_BR", "nl"])
    use_language(languages)
    assert tr("Rows") == wanted


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_catalogue_may_be_saved_by_notepad(encoding, newline):
    path = install("pt", {"Rows": "Linhas à mão"})
    path.write_text(path.read_text("utf-8"), encoding, newline=newline)
    use_language(["pt"])
    assert tr("Rows") == "Linhas à mão"


@pytest.mark.parametrize("content", [b"\xde\x12\x04\x95", b'msgid "Rows"\nmsgtxt "Linhas"\n'])
def test_a_damaged_catalogue_gives_english_and_says_why(content):
    install("pt", {"Rows": "Linhas"}).write_bytes(content)
    with pytest.raises(XaiError, match=r"pt\.po” cannot be read"):
        use_language(["pt"])
    assert (tr("Rows"), wording.number(0.5)) == ("Rows", "0.5")


def test_one_english_word_may_have_two_senses():
    install("de", {"Sign": "Vorzeichen", ("verb", "Sign"): "Unterschreiben"})
    assert (tr("Sign"), tr("Sign", context="verb")) == ("Vorzeichen", "Unterschreiben")


@pytest.mark.parametrize(
    ("languages", "wanted"),
    [
        (["en"], ["−12,345.5", "12.5 %", "1,200", "2021-03-01 09:30", "1.5, 2"]),
        (["de"], ["−12.345,5", "12,5\u00a0%", "1.200", "01.03.2021 09:30", "1,5; 2"]),
        (["es"], ["−12.345,5", "12,5\u00a0%", "1.200", "1 mar 2021 09:30", "1,5; 2"]),
        (["es", "en-MX"], ["−12,345.5", "12.5%", "1,200", "1 mar 2021 09:30", "1.5, 2"]),
        (["zh-CN"], ["−12,345.5", "12.5%", "1,200", "2021年3月1日 09:30", "1.5, 2"]),
    ],
)
def test_numbers_and_dates_are_those_of_the_language_and_region(languages, wanted):
    install(languages[0][:2], {})
    use_language(languages)
    assert wanted == [
        wording.number(-12345.5, 6),
        wording.percent(0.125),
        tr("{rows:,}", rows=1200),
        tr("{made:moment}", made=datetime(2021, 3, 1, 9, 30)),
        wording.cell([1.5, 2]),
    ]


def test_english_can_be_asked_for_without_other_threads_noticing():
    install("de", {"Rows": "Zeilen"})
    elsewhere = []
    with in_english():
        assert (tr("Rows"), wording.number(0.5)) == ("Rows", "0.5")
        (thread := Thread(target=lambda: elsewhere.append(tr("Rows")))).start()
        thread.join()
    assert elsewhere == [tr("Rows")] == ["Zeilen"]


def test_the_lessons_are_in_the_same_file():
    install("nl", {("lesson", "LIME's magnifying glass"): "Het vergrootglas van LIME"})
    assert Library().lesson("lime").title == "Het vergrootglas van LIME"
    use_language(["en"])
    assert Library().lesson("lime").title == "LIME's magnifying glass"
