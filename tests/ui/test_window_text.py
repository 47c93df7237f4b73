import joblib
import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QComboBox
from scipy.special import expit

from tests import real_data
from xai_desktop.engine.model import Model
from xai_desktop.examples import load_example
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
TEXT = "A slow film, but not bad."
WORTH = {"not bad": 6, "bad": -3, "slow": -1, "UNK": 0.25, "جميلة": 2, "好吃": 2}


def mood(texts):
    liked = expit([0.5 + sum(text.count(word) * WORTH[word] for word in WORTH) for text in texts])
    return np.column_stack([1 - liked, liked])


class Reader:
    """Works the word picker of a window in which `mood` is open."""

    def __init__(self, app, *texts, **fields):
        model = Model(
            predict=mood, classes=("no", "yes"), kind="text", output="probability", **fields
        )
        source = Source(model="mood.py", data="texts.csv" if texts else None)
        table = pd.DataFrame({"text": texts}) if texts else None
        app.workspace.begin(advance(Pieces(source, model, table))[1])
        app.settle()
        self.app, self.bot = app, app.qtbot
        self.picker = app.editor.picker
        self.page = self.picker.page

    def span(self, word):
        return next(s for s in self.page.passage.owners if self.words([s]) == [word])

    def words(self, spans):
        return [self.page.passage.text[slice(*span)] for span in sorted(spans)]

    def point(self, word):
        return self.page.boxes(self.span(word))[0].center().toPoint()

    def click(self, word, modifier=Modifier.NoModifier):
        self.bot.mouseClick(self.page.viewport(), LEFT, modifier, self.point(word))

    def drag(self, first, last):
        self.bot.mousePress(self.page.viewport(), LEFT, pos=self.point(first))
        self.bot.mouseMove(self.page.viewport(), self.point(last))
        self.bot.mouseRelease(self.page.viewport(), LEFT, pos=self.point(last))

    def key(self, key, modifier=Modifier.NoModifier):
        self.page.setFocus()
        self.app.press(key, modifier)
        self.app.settle()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.key(Key.Key_V, Modifier.ControlModifier)

    def choose(self, setting, text):
        choices = self.picker.form.findChildren(QComboBox)
        next(each for each in choices if each.accessibleName() == setting).setCurrentText(text)
        self.app.settle()

    def assert_reads(self, text):
        self.app.assert_explains(mood([text])[0])


def test_clicks_drags_and_keys_select_whole_words(app):
    reader = Reader(app, TEXT)
    for act, selected in (
        (lambda: reader.click("film"), "film"),
        (lambda: reader.click("bad", Modifier.ControlModifier), "film bad"),
        (lambda: reader.click("film", Modifier.ControlModifier), "bad"),
        (lambda: reader.drag("not", "slow"), "slow film but not"),
        (lambda: reader.key(Key.Key_Home), "A"),
        (lambda: reader.key(Key.Key_Right), "slow"),
        (lambda: reader.key(Key.Key_Right, Modifier.ShiftModifier), "slow film"),
        (lambda: reader.click("not", Modifier.ShiftModifier), "slow film but not"),
        (lambda: reader.key(Key.Key_Escape), ""),
        (lambda: reader.key(Key.Key_A, Modifier.ControlModifier), "A slow film but not bad"),
    ):
        act()
        assert reader.words(reader.page.selected) == selected.split()
    assert app.workspace.state.edits == {}


def test_the_prediction_follows_a_removal_and_undo(app):
    reader = Reader(app, TEXT)
    reader.click("not")
    app.click(reader.picker.buttons["remove"])
    app.settle()
    reader.assert_reads("A slow film, but bad.")
    assert reader.page.toPlainText() == TEXT
    assert "yes" in app.view.header.before.text()
    weights = reader.page.shading.weights
    assert all(reader.words([span]) == [part.name] for span, part in weights.items())
    reader.choose("A removed word", "Becomes UNK")
    reader.assert_reads("A slow film, but UNK bad.")
    reader.key(Key.Key_Z, Modifier.ControlModifier)
    reader.assert_reads("A slow film, but bad.")
    reader.key(Key.Key_Delete)
    reader.assert_reads(TEXT)


def test_held_words_get_their_precision_and_counterexamples(app):
    reader = Reader(app, "bad but not bad")
    reader.click("not")
    reader.key(Key.Key_H)
    result = app.view.anchor.result
    # "yes" with the last word (a half), or with neither "bad" (a quarter).
    assert result.precision == pytest.approx(0.75, abs=0.06)
    assert not result.certified
    assert {mood([each.input]).argmax() for each in result.counterexamples} == {0}
    assert f"{result.draws:,} tries" in app.editor.findings.precision.text()
    reader.key(Key.Key_End)
    reader.key(Key.Key_H)
    assert app.view.anchor.result.certified
    assert reader.words(reader.page.shading.ruled) == ["not", "bad"]
    reader.key(Key.Key_Left, Modifier.ShiftModifier)
    reader.key(Key.Key_H)
    assert app.workspace.state.held is None


def test_a_joined_phrase_is_one_part_and_can_be_split(app):
    reader = Reader(app, TEXT)
    reader.drag("not", "bad")
    reader.key(Key.Key_J)
    assert (
        app.view.shap.result.parts[0].name
        == app.view.panes["lime"].result.parts[0].name
        == "not bad"
    )
    assert reader.picker.buttons["join"].text() == "Split"
    reader.key(Key.Key_J)
    assert len(app.view.shap.result.parts) == 6


def test_settings_stay_from_row_to_row(app):
    reader = Reader(app, TEXT, "slow and slow")
    reader.choose("Repeated words", "Count as one")
    app.view.browser.step(1)
    app.settle()
    assert app.view.shap.result.parts[0].label == "slow ×2"
    reader.click("slow")
    reader.key(Key.Key_Delete)
    reader.assert_reads("and ")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("😀😀 𝒳 ok\r\n\r\nso slow", "slow"),
        ("😀 هذه قصة جميلة ok", "جميلة"),
        ("这家的饭好吃啊", "好吃"),
    ],
)
def test_the_shade_lies_on_its_word_in_any_script(app, text, word):
    reader = Reader(app, text)
    # Qt's own search says where the word is, in Qt's own positions.
    found = reader.page.document().find(word)
    found.setPosition(found.selectionStart() + 1)
    inside = reader.page.cursorRect(found).center()
    (box,) = reader.page.boxes(reader.span(word))
    assert box.contains(inside)
    app.qtbot.mouseClick(reader.page.viewport(), LEFT, pos=inside)
    assert reader.words(reader.page.selected) == [word]
    corner = QPoint(round(box.center().x()), round(box.top()) + 2)
    ink = QColor(reader.page.viewport().grab().toImage().pixel(corner))
    # "slow" speaks against the event, which is "yes" whatever is predicted.
    assert (ink.red() - ink.blue()) * (-1 if word == "slow" else 1) > 40


def test_pointing_links_the_text_and_the_charts(app):
    reader = Reader(app, TEXT)
    with app.qtbot.waitSignal(app.view.case_pane.part_hovered) as hover:
        app.qtbot.mouseMove(reader.page.viewport(), reader.point("slow"))
    assert hover.args[0].name == "slow"
    assert "away from" in reader.picker.legend.readout.text()
    part = next(part for part in app.view.panes["lime"].result.parts if part.name == "film")
    app.view.panes["lime"].part_hovered.emit(part)
    assert reader.words(reader.page.shading.lit) == ["film"]


def test_a_sentence_of_a_long_document_opens_into_words(app):
    filler = "We " + "went on and " * 24 + "came home. "
    reader = Reader(app, "It was not bad. " + filler * 3)
    assert len(app.view.shap.result.parts) == 4
    app.qtbot.mouseDClick(reader.page.viewport(), LEFT, pos=reader.point("It was not bad."))
    app.settle()
    assert app.view.shap.result.parts[0].name == "not"
    reader.click("was")
    reader.key(Key.Key_Return)
    assert app.view.shap.result.parts[0].name == "It was not bad."


def test_a_model_with_no_data_takes_typing_and_pasting(app):
    reader = Reader(app)
    assert app.view.header.label.text() == "Nothing to explain yet"
    assert not app.view.status().can_start
    app.until(reader.page.hasFocus)
    app.qtbot.keyClicks(reader.page, "slow")
    app.settle()
    reader.assert_reads("slow")
    reader.paste(" <b>not bad</b>")
    reader.assert_reads("slow <b>not bad</b>")
    reader.paste("word " * 10_001)
    assert "the limit is 50,000" in reader.picker.message.text()
    assert reader.page.toPlainText() == "slow <b>not bad</b>"
    reader.key(Key.Key_Z, Modifier.ControlModifier)
    assert not reader.page.toPlainText()
    assert app.view.shap.result is None


def test_texts_that_cannot_be_explained_say_why(app):
    reader = Reader(app, "bad", "word " * 10_001, None, "?!")
    reader.click("bad")
    reader.key(Key.Key_Delete)
    assert "Every word is removed" in app.view.header.message.text()
    app.view.browser.step(1)
    app.settle()
    assert "the limit is 50,000" in app.view.header.message.text()
    for _ in range(2):
        app.view.browser.step(1)
        app.settle()
        assert app.view.header.label.text() == "Nothing to explain yet"


def test_the_reviews_example_opens_on_not_bad(app):
    app.click(app.window.welcome.examples["reviews"])
    app.settle()
    assert app.view.anchor.result.certified
    assert [clause.part.name for clause in app.view.anchor.result.clauses] == ["not", "bad"]


def test_a_text_pipeline_opens_alone_and_then_with_its_texts(start, tmp_path):
    example, app = load_example("reviews"), start(trust=True)
    joblib.dump(example.model, tmp_path / "model.joblib")
    example.rows.to_csv(tmp_path / "reviews.csv", index=False)
    app.drop(tmp_path / "model.joblib")
    assert app.workspace.pairing.texts == []
    app.drop(tmp_path / "reviews.csv")
    app.assert_explains(example.model.predict_proba(example.rows["Review"][:1])[0])
    assert app.workspace.pairing.outcome == "Sentiment"


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("sentences/imdb_labelled.txt", 1000),
        ("sentences/yelp_labelled.txt", 1000),
        ("zh/waimai_10k.csv", 11_987),
    ],
)
def test_a_labelled_file_alone_trains_a_stand_in(app, name, rows):
    app.drop(real_data.shared(f"data/{name}"))
    pairing = app.workspace.pairing
    assert (len(pairing.texts), app.view.model_pane.badge.text()) == (rows, "Stand-in")
    app.assert_explains(pairing.model.estimator.predict_proba(pairing.texts[:1])[0])
    assert len(app.editor.picker.page.shading.weights) > 2
