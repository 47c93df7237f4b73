import unicodedata

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from tests.real_data import shared
from xai_desktop import Explainer, XaiError
from xai_desktop.engine.neighborhoods.words import Splitting, split_text


def names(text, **splitting):
    parts = split_text(text, Splitting(**splitting))
    assert all(text[slice(*part.spans[0])] == part.name for part in parts)
    return [part.name for part in parts]


def has(word):
    return lambda texts: np.eye(2)[[int(word in text) for text in texts]]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't  stop, 3.5 stars!", ["Don't", "stop", "3.5", "stars"]),
        ("味道很好，服务不错", ["味道", "很好", "服务", "不错"]),
        ("ฉันชอบกินข้าว", ["ฉัน", "ชอบ", "กิน", "ข้าว"]),
        (decomposed("Tiếng Việt rất hay"), decomposed("Tiếng Việt rất hay").split()),
        ("هَذَا فِيلْمٌ جَمِيلٌ", ["هَذَا", "فِيلْمٌ", "جَمِيلٌ"]),
        ("😀 so 👨‍👩‍👧 good 🇻🇳", ["😀", "so", "👨‍👩‍👧", "good", "🇻🇳"]),
        ("half \ud83d pair", ["half", "pair"]),
    ],
)
def test_words_are_whole_and_their_spans_index_the_string(text, words):
    assert names(text) == words


def test_phrases_repeats_and_sentences():
    text = "Not bad at all. It is not good."
    assert names(text, phrases=[(1, 6), (8, 10)])[:2] == ["Not bad", "at"]
    assert split_text(text, Splitting(repeats="together"))[0].spans == ((0, 3), (22, 25))
    assert names(text, unit="sentence") == ["Not bad at all.", "It is not good."]
    assert names(text, unit="sentence", opened=[(17, 18)])[:3] == ["Not bad at all.", "It", "is"]


def test_a_long_document_goes_by_sentence():
    text = "This line is\nwrapped, and says nothing. " * 40 + "The ending is superb."
    result = Explainer(has("superb"), kind="text").lime(text)
    assert result.parts[0].name == "The ending is superb."
    assert len(names(text)) == 41


@pytest.mark.parametrize(
    ("placeholder", "expected"), [(None, " “not bad”,\t! "), ("UNK", " “not UNK bad”,\tUNK! ")]
)
def test_hiding_words_keeps_everything_else(placeholder, expected):
    text = " “not very bad”,\treally! "
    case = Explainer(has("x"), kind="text").case(text, placeholder=placeholder)
    masks = np.array([[1, 1, 1, 1], [1, 0, 1, 0]], dtype=bool)
    assert case.neighborhood.render(masks) == [text, expected]


def test_coverage_counts_documents_with_the_whole_word():
    documents = ["Good food", "goodness me", "so good", None, "bad"]
    result = Explainer(has("good"), documents, kind="text").anchor("a good day")
    assert (result.rule, result.coverage) == ([{"name": "good", "span": [2, 6]}], 2 / 4)
    assert Explainer(has("good"), kind="text").anchor("a good day").coverage == 0.5


@pytest.mark.parametrize("distance", ["cosine", "tfidf", "euclidean"])
def test_each_distance_finds_the_word(distance):
    explainer = Explainer(has("good"), ["a day", "a good one"], kind="text")
    assert explainer.lime("a good day, a day", distance=distance).parts[0].name == "good"


def test_one_word_is_explained():
    explainer = Explainer(has("good"), kind="text")
    assert explainer.shap("good").parts[0].weight == 1
    assert explainer.lime("good").parts[0].weight > 0.3
    assert explainer.anchor("good").certified


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"),
        (" ?! ", "no words"),
        ("x" * 50_001, "limit is 50,000"),
        ("a " * 2000, "limit is 1,000"),
        (5, "a string"),
    ],
    ids=range(5),
)
def test_text_that_cannot_be_explained_gets_its_cause(text, cause):
    with pytest.raises(XaiError, match=cause):
        Explainer(has("x"), kind="text").shap(text)


def recall_of_used_words(kind, count):
    """The LIME paper's test: the share of the words that a sparse model uses in the top ten."""
    files = [shared(f"data/polarity/rt-polarity.{name}") for name in ("neg", "pos")]
    sides = [file.read_text(encoding="latin-1").split("\n")[:5331] for file in files]
    texts, labels = np.array(sides[0] + sides[1]), np.repeat([0, 1], 5331)
    order = np.random.default_rng(0).permutation(len(texts))
    final = {
        "logistic": LogisticRegression(l1_ratio=1, C=0.2, solver="liblinear", random_state=0),
        "tree": DecisionTreeClassifier(max_depth=10, random_state=0),
    }[kind]
    words = CountVectorizer(binary=True, token_pattern=r"\w+(?:['.]\w+)*")
    model = make_pipeline(words, final).fit(texts[order[2000:]], labels[order[2000:]])
    explainer, vocabulary, recalls = (
        Explainer(model, kind="text"),
        words.get_feature_names_out(),
        [],
    )
    for text in texts[order[:2000]].tolist():
        row = words.transform([text])
        if kind == "tree":
            used = final.tree_.feature[final.decision_path(row).indices[:-1]]
        else:
            used = np.flatnonzero(final.coef_[0])
        gold = set(vocabulary[np.intersect1d(used, row.indices)])
        if 0 < len(gold) <= 10 and len(recalls) < count:
            top = {part.name for part in explainer.lime(text, repeats="together").parts}
            recalls.append(len(gold & top) / len(gold))
    return np.mean(recalls)


@pytest.mark.parametrize("count", [12, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["logistic", "tree"])
def test_lime_recalls_the_words_that_a_sparse_model_uses(kind, count):
    recall = recall_of_used_words(kind, count)
    print(f"{kind}: {recall:.1%}")
    assert recall >= 0.97
