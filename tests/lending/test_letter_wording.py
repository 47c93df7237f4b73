import base64
import io
import re
from dataclasses import replace
from datetime import date

import pytest
from PIL import Image

from tests.lending import bank
from tests.lending.letters import OUTCOMES, letter, parts
from xai_desktop.errors import XaiError
from xai_desktop.lending import passages, templates
from xai_desktop.lending.letter import write_letter
from xai_desktop.lending.policy import parse_policy
from xai_desktop.lending.sentences import NEUTRAL
from xai_desktop.lending.specimen import specimen_letter
from xai_desktop.lending.templates import Template, TemplateShelf, read_template, shipped_texts
from xai_desktop.lending.translation import own_words, untranslated
from xai_desktop.notation import notation_of

ENGLISH = passages.shipped_passages(shipped_texts())


def spaced(text):
    return " ".join(text.split())


@pytest.mark.parametrize("language", ["es", "de", "fr", "zh"])
def test_a_translation_is_whole_and_marked_everywhere_but_in_the_letter(language):
    translated = passages.shipped_passages(shipped_texts(), language)
    assert translated.keys() == ENGLISH.keys()
    assert not any(passages.passage_fault(translated[key], ENGLISH[key]) for key in ENGLISH)
    assert "model-made" in shipped_texts()[f"shared/{language}.toml"]
    words = own_words(parts("declined")[0], bank.INPUTS)
    phrases = {language: {text: f"§{at}" for at, text in enumerate([*words, "other"])}}
    for template in ("plain", "us", "eu"):
        for case in (*OUTCOMES, "gap"):
            written = letter(case, template, {"language": language}, {"phrases": phrases})
            assert (written.language, written.is_draft) == (language, False)
            assert not re.search(r"(?i)\b(the|your|we|is|of|not|model-made)\b|[{}]", written.text)
            assert len(written.notes) == 1
            assert "model-made" in written.notes[0]


def test_the_english_neutral_reasons_are_those_on_the_screen():
    assert {kind: ENGLISH[f"neutral_{kind}"] for kind in NEUTRAL} == {
        kind: sentence.text for kind, sentence in NEUTRAL.items()
    }


@pytest.mark.parametrize(
    ("template", "language", "wanted"),
    [
        ("plain", "", ["26 December 2025", "$18,000", "50.0 %", "DRAFT", "not provided"]),
        ("plain", "es", ["26 de diciembre de 2025", "18.000 $", "50,0 %", "BORRADOR", "no consta"]),
        ("us", "es", ["26 de diciembre de 2025", "$18,000", "50.0%"]),
        ("plain", "es-MX", ["$18,000"]),
        ("eu", "de", ["26. Dezember 2025", "18.000 $", "50,0 %", "ENTWURF", "keine Angabe"]),
        ("eu", "FR", ["26 décembre 2025", "18 000 $", "50,0 %", "PROJET", "non renseigné"]),
    ],
)
def test_dates_and_numbers_are_in_the_letters_language(template, language, wanted):
    text = spaced(letter("gap", template, {"language": language}, reviewer="").text)
    assert [words for words in wanted if words not in text] == []


def test_the_customers_language_comes_before_the_policys():
    german = {"language": "de"}
    assert letter("approved", stationery=german).language == "de"
    assert letter("approved", who={"language": "fr"}, stationery=german).language == "fr"
    polish = letter("approved", who={"language": "pl"}, stationery=german)
    assert polish.language == "de"
    assert "language is Polish" in polish.notes[0]


def test_date_codes_need_nothing_of_the_system():
    assert notation_of("es").date(date(2026, 3, 4), "%A %-d/%-m, %d %b %Y %%") == (
        "miércoles 4/3, 04 mar 2026 %"
    )
    flagged = "%-j %#j %-y %-e %-B %-Y %-H %Q"
    assert notation_of("es").date(date(2006, 3, 4), flagged) == "63 63 6 4 marzo 2006 0 %Q"
    assert notation_of("fr").date(date(2026, 3, 1)) == "1er mars 2026"
    assert notation_of("fr").date(date(2026, 3, 21)) == "21 mars 2026"


@pytest.mark.parametrize(
    ("body", "language", "wanted"),
    [
        ("Hemos revisado su solicitud.", "", "26 de diciembre de 2025"),
        ("", "es", "26 de diciembre de 2025"),
        ("Analisámos o seu pedido de crédito.", "pt", "26 de dezembro de 2025"),
        ("Analisámos o seu pedido de crédito.", "", "2025-12-26"),
        ("Dear customer, thank you for your application.", "", "2025-12-26"),
    ],
)
def test_an_old_template_never_gets_a_month_in_another_language(body, language, wanted):
    keys = {"language": language, "date_format": "%-d de %B de %Y"}
    written = letter("approved", Template(title="Carta", body="{{ date }}<br>" + body, **keys))
    assert written.text.splitlines()[0] == wanted
    assert any('language = "es"' in note for note in written.notes) == ("-" in wanted)


def test_what_is_left_untranslated_is_told():
    phrases = {"es": {"Income is too low": "Sus ingresos son bajos", "Yearly income": "Ingresos"}}
    stationery = {"language": "es", "phrases": phrases}
    written, plain = letter("declined", stationery=stationery), read_template("plain")
    assert "Sus ingresos son bajos\nIngresos: 36.000" in written.text
    assert "no Spanish for “Amount”" in written.notes[-1]
    left = untranslated(
        plain, policy := parts("declined", None, stationery)[0], "es", ["Job_title"]
    )
    assert {"The loan is too large", "Renting", "Job title"} <= set(left)
    assert not {*phrases["es"], "A"} & set(left)
    assert untranslated(plain, policy, "en") == []
    german = parse_policy(bank.LEAST + 'features.income.reason = "Ihr Einkommen ist zu niedrig"')
    assert untranslated(plain, german, "de") == []
    assert untranslated(plain, german, "en")


def test_a_lenders_passage_is_used_as_text():
    wording = {"en": {"referred_due": "<b>{name}</b> & co, by {date}.\nThanks"}}
    written = letter("referred", who={"name": "{date}"}, stationery={"wording": wording})
    assert "<b>{date}</b> & co, by 19 January 2026.\nThanks" in written.text
    assert "&lt;b&gt;" in written.html


def test_a_lender_adds_a_language_by_its_passages():
    wording = {"it": {"greeting": "Gentile {name},"}}
    written = letter("approved", who={"language": "it"}, stationery={"wording": wording})
    assert "26 dicembre 2025" in written.text
    assert "Gentile Customer 1," in written.text
    assert "no Italian wording, and are in English" in written.notes[0]


@pytest.mark.parametrize(
    ("key", "text", "said"),
    [
        ("refered", "Soon", "Is it “referred”"),
        ("referred_due", "By {dat}", "Is it “{date}”"),
        ("referred_due", "Soon", "must keep “{date}”"),
        ("referred", "{name.__class__}", "Curly brackets"),
        ("referred", "{{ name }}", "Curly brackets"),
        ("referred", " ", "empty"),
        ("referred", "a" * 5001, "Shorten"),
    ],
    ids=range(7),
)
def test_a_faulty_passage_is_named(key, text, said):
    policy = parts("approved", stationery={"wording": {"de": {key: text}}})[0]
    with pytest.raises(XaiError, match=f"letter.wording.de.{key}.*{re.escape(said)}"):
        TemplateShelf().for_policy(policy)


def test_a_logo_is_scaled_down_and_a_packed_shelf_reads_no_file(tmp_path, monkeypatch):
    Image.new("RGB", (1800, 300), "red").save(logo := tmp_path / "logo.jpg")
    stationery = {"logo": str(logo), "template": str(bank.STORED / "template-1-us.toml")}
    policy, *rest = parts("referred", {"language": "fr"}, stationery)
    shelf = TemplateShelf.stocked(policy=policy)
    logo.unlink()
    assert not shelf.lacks(policy)
    written, members = write_letter(shelf.for_policy(policy), policy, *rest), shelf.members(policy)
    png = re.search(r'base64,([^"]+)" width="200" height="33"', written.html)[1]
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    assert picture.size == (600, 100)
    assert picture.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=3)
    with pytest.raises(XaiError, match=r"logo cannot be used.*logo\.jpg"):
        TemplateShelf().for_policy(policy)

    for reader in ("read_text", "read_logo", "shipped_texts"):
        monkeypatch.delattr(templates, reader)
    packed = TemplateShelf.of_members(members)
    assert write_letter(packed.for_policy(policy), policy, *rest) == written
    members["shipped/shared/fr.toml"] = members["shipped/shared/de.toml"]
    older = TemplateShelf.of_members(members).for_policy(policy)
    assert "Guten Tag" in write_letter(older, policy, *rest).text


def test_a_specimen_of_each_outcome_needs_no_model():
    for policy in (parse_policy(bank.LEAST), replace(parts("approved")[0], refer_from=None)):
        for outcome in OUTCOMES:
            written = specimen_letter(read_template("plain"), policy, outcome, "en")
            assert written.is_draft
            assert ENGLISH[f"{outcome}_title"] in written.text
            assert ("instead of" in written.text) == (outcome in ("declined", "counteroffer"))


def test_no_wording_takes_the_mark_off_a_draft():
    stationery = {"wording": {"en": {"draft": "{name}"}}}
    assert letter("approved", who={"name": ""}, stationery=stationery, signed="").mark == "DRAFT"


def test_a_template_that_translates_the_first_releases_neutral_reason_still_does():
    policy, who, decision, review = parts("declined")
    reason = replace(decision.reasons[-1], text="…", neutral="missing")
    label = decision.fact(reason.columns[0]).label
    policy, decision = replace(policy, groups={}), replace(decision, reasons=(reason,))
    template = replace(read_template("plain"), phrases={f"{label} was not provided": "Falta"})
    assert "Falta" in write_letter(template, policy, who, decision, review).text
