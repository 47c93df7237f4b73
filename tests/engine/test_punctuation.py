"""Punctuation is weighed on request, or where it decides; else it is said when it matters."""

import numpy as np
import pytest
from scipy.special import expit

from xai_desktop import Explainer, XaiError
from xai_desktop.files.saved import SavedCase
from xai_desktop.workspace.text.pairing import TextPairing
from xai_desktop.workspace.text.passage import Passage


def scoring(worth, bias=-2.0, seen=None):
    def predict(texts):
        (seen if seen is not None else []).extend(texts)
        liked = expit([bias + sum(worth[key] for key in worth if key in text) for text in texts])
        return np.column_stack([1 - liked, liked])

    return predict


def explainer(worth, reference=None, **options):
    return Explainer(scoring(worth, **options), reference, kind="text")


def codes(result):
    return [each.code for each in result.notices if each.code.startswith("punctuation")]


@pytest.mark.parametrize("mark", ["!", ":)", "?!", "$", "😀", "❤️"])
def test_a_mark_that_decides_is_the_anchor(mark):
    text, found = f"We saw it, at last {mark}", explainer({mark: 4}, ["a", f"b {mark}", "c", "d"])
    anchor, shap = found.anchor(text), found.shap(text)
    assert anchor.certified
    assert ([each.part.name for each in anchor.clauses], anchor.coverage) == ([mark], 0.25)
    assert shap.parts[0].name == found.lime(text, samples=200).parts[0].name == mark
    assert shap.parts[0].weight == pytest.approx(expit(2) - expit(-2))


@pytest.mark.parametrize(("mark", "worth"), [(".", 4), (",", 4), ("-", 4), ("?", 0.3)])
def test_so_is_any_mark_on_which_the_class_turns(mark, worth):
    anchor = explainer({mark: worth}, bias=-worth / 2).anchor(f"We saw it{mark} Twice")
    assert ([each.part.name for each in anchor.clauses], anchor.certified) == ([mark], True)


def test_and_one_that_counts_only_after_a_word():
    def asks(texts):
        return np.eye(2)[[int(len(text) > 1 and text.endswith("?")) for text in texts]]

    anchor = Explainer(asks, kind="text").anchor("Did you see it when it came out last year?")
    assert "?" in [each.part.name for each in anchor.clauses]


def test_so_it_is_where_a_word_would_do_as_well():
    anchor = explainer({"great": 6, ":)": 6}).anchor("It was great :)")
    assert (len(anchor.clauses), anchor.settings["punctuation"], codes(anchor)) == (1, "split", [])


def test_and_for_a_model_of_numbers():
    found = Explainer(lambda texts: [text.count("!") for text in texts], kind="text")
    leading = found.shap("So soon!!").parts[0]
    assert (leading.name, leading.weight) == ("!!", pytest.approx(2))


@pytest.mark.parametrize(
    ("text", "worth", "options"),
    [
        ("We saw it.", {".": 6, "saw": 6}, {}),  # every sentence has one, and the words would do
        ("We saw it!", {"saw": 1.5, "!": 1.5}, {}),  # neither is enough
        ("We saw it!", {"!": 4}, {"punctuation": "keep"}),
    ],
)
def test_a_mark_that_matters_and_stays_is_named_on_every_result(text, worth, options):
    found = explainer(worth)
    for result in (found.shap(text, **options), found.anchor(text, **options)):
        assert codes(result) == ["punctuation-kept"]
    assert {each.name for each in found.shap(text, **options).parts} == {"We", "saw", "it"}
    split = found.shap(text, punctuation="split")
    assert (len(split.parts), codes(split), split.settings["punctuation"]) == (4, [], "split")


def test_other_texts_keep_their_words_for_a_few_evaluations():
    seen = []
    result = explainer({"good": 4}, seen=seen).shap("Good? Yes, good!")
    assert (sorted(each.name for each in result.parts), codes(result)) == (
        ["Good", "Yes", "good"],
        [],
    )
    assert "punctuation" not in result.settings
    assert result.model_rows == len(seen) <= 2**3 + 3


@pytest.mark.parametrize("placeholder", [None, "[MASK]"])
def test_hiding_a_mark_joins_no_words_and_is_the_same_as_removing_it(placeholder):
    whole = Passage(
        "A well-made film - (really) good :) !", placeholder=placeholder, punctuation="split"
    )
    around = whole.case(explainer({})).neighborhood
    readings = around.render(~np.eye(len(around.parts), dtype=bool))
    assert readings == [whole.remove(part.spans).reading for part in around.parts]
    assert readings[6:8] == [
        "A well made film - (really) good :) !",
        "A well-made film (really) good :) !",
    ]
    without_one = whole.remove([(0, 1)])
    assert all(without_one.places(part) for part in without_one.parts if part.name != "MASK")


def test_a_held_mark_is_found_again_from_its_number():
    text = "We saw it! Twice"
    case = Passage(text).case(explainer({"!": 4}))
    rule = Passage(text, punctuation_decides=True).hold([(9, 10), (11, 16)]).rule
    assert [case.parts[each.part].name for each in rule] == ["Twice", "!"]
    assert Passage(text).with_rule(rule).held == ((9, 10), (11, 16))


def test_a_text_of_nothing_else_needs_the_keyword():
    with pytest.raises(XaiError, match="no words"):
        explainer({":)": 4}).shap(":)")
    assert explainer({":)": 4}).shap(":)", punctuation="split").parts[0].name == ":)"
    with pytest.raises(XaiError, match="punctuation"):
        explainer({}).shap("a", punctuation=True)


@pytest.mark.parametrize(("then", "count"), [("keep", 3), ("auto", 4)])
def test_saved_results_are_recomputed_on_the_parts_that_they_had(then, count):
    found, text = explainer({"!": 4}), "We saw it!"
    results = {"shap": found.shap(text, punctuation=then)}  # "keep" is all that older files know
    saved = SavedCase(kind="text", title="", model_name="", input={"text": text}, results=results)
    assert len(TextPairing.saved_case(saved, found).parts) == count
