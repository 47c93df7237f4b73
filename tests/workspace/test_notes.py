import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from xai_desktop.workspace.text.notes import read_note
from xai_desktop.workspace.text.vocabulary import unknown_terms


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I liked this lesson", "ascii"),
        ("Der Käse war köstlich, aber die Soße war übel.", "cp1252"),
        ("A paragraph that was\nwrapped by hand, “really.”", "utf-8-sig"),
        ("Not bad at all!", "utf-16"),
        ("这部电影很好看。", "utf-8"),
    ],
)
def test_prose_is_read_as_it_was_typed(tmp_path, text, encoding):
    (file := tmp_path / "note.TXT").write_text(f"{text}\n\n", encoding, newline="\r\n")
    assert read_note(str(file)) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "age,income\n30,4000",
        "age income debt\n30 4000 0.5",
        "1 2 3",
        "It was a good film.\t1",
        "label,text\npos,It was a good film.",
        "It was a good film.\n" * 12,
        "\0\1\2\xff",
    ],
)
def test_a_table_is_left_to_the_table_reader(tmp_path, text):
    (file := tmp_path / "table.txt").write_text(text)
    assert read_note(str(file)) == ""


def test_a_missing_file_and_a_folder_are_left_to_the_opener(tmp_path):
    (tmp_path / "folder.txt").mkdir()
    assert read_note(str(tmp_path / "folder.txt")) == read_note(str(tmp_path / "lost.txt")) == ""


def test_unknown_words_are_named_once_and_new_pairs_of_known_words_are_not():
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
    model.fit(["good film", "bad soup"], [1, 0])
    assert unknown_terms(model, "Good soup, odd film, odd taste") == ("odd", "taste")
    assert unknown_terms(None, "odd") == ()


def test_an_unknown_contraction_is_named_as_it_was_written():
    model = make_pipeline(TfidfVectorizer(token_pattern=r"\w+"), LogisticRegression())
    model.fit(["good film", "bad soup"], [1, 0])
    assert unknown_terms(model, "Odd film, wasn't good") == ("odd", "wasn't")
    assert unknown_terms(model, "It isn't good, and wasn't") == ("it", "isn't", "and", "wasn't")
    assert unknown_terms(model, "film's") == ("s",)
