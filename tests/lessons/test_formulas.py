import re
from xml.etree.ElementTree import fromstring

import pytest

from xai_desktop.catalogue import speaking
from xai_desktop.language import language_for
from xai_desktop.lessons import LESSONS
from xai_desktop.lessons.formulas import typeset, with_words
from xai_desktop.lessons.texts import Library

SVG = "{http://www.w3.org/2000/svg}"


def test_only_the_words_are_reworded():
    formula = r"\text{ridge: } \frac{a}{\text{mean error}}"
    assert with_words(formula, str.upper) == r"\text{RIDGE: } \frac{a}{\text{MEAN ERROR}}"


@pytest.mark.parametrize("translation", ["a}{b", r"\frac", "5 % off", "a < b"])
def test_a_translation_cannot_break_the_formula(translation):
    assert with_words(r"\text{error} + 1", lambda _: translation) == r"\text{error} + 1"


def test_chinese_gets_a_square_a_letter_and_is_smaller_in_a_subscript():
    drawing = fromstring(typeset(r"\text{对数几率} = z_{\text{收入}}"))
    first, second = drawing.iter(f"{SVG}text")
    assert (first.text, second.text) == ("对数几率", "收入")
    assert float(first.get("font-size")) == pytest.approx(18, abs=0.1)
    assert float(first.get("x")) == pytest.approx(4 * 18 / 2, abs=1.5)  # its middle
    assert float(second.get("font-size")) < 14
    assert float(second.get("y")) > float(first.get("y"))


def test_every_formula_of_the_chinese_lessons_shows_its_chinese():
    with speaking(language_for(["zh"])):
        library = Library(copies=False)
        steps = [step for name in LESSONS for step in library.lesson(name).steps.values()]
        formulas = [each.formula for each in (*steps, *library.terms.values()) if each.formula]
    assert r"\text{权重} = e^{-d^2 / w^2}" in formulas
    for formula in formulas:
        shown = "".join(fromstring(typeset(formula)).itertext())
        assert sorted(shown) == sorted(re.findall("[一-鿿，]", formula))
