"""The shaded text, saved; and punctuation and gradients in the window."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtWidgets import QPushButton

from tests.engine.test_punctuation import explainer
from tests.ui.chart_samples import shown
from tests.ui.test_window_text import Key, Reader, mood
from xai_desktop import XaiError
from xai_desktop.engine.steps import last
from xai_desktop.ui.editors.text import WordPicker
from xai_desktop.ui.editors.text.export import ShadedText
from xai_desktop.workspace.text.passage import Passage

TEXT = 'So <b>good</b> & "dull"\n<script>x'


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.words = set(), ""
        self.feed(re.sub("<sup.*?</sup>", "", source))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data


def shaded(passage, **options):
    found = explainer({"good": 3, "dull": -1}, bias=0)
    found.model.network = True
    return ShadedText(passage, last(passage.case(found).shap()), **options)


def test_a_web_page_has_the_text_as_text_with_method_units_and_weights():
    source = shaded(Passage(TEXT).remove([(0, 2)]), ruled=[(6, 10)]).html()
    page = Page(source)
    assert TEXT in page.words
    assert not page.tags & {"b", "script"}
    for said in ("shaded by SHAP", "Log-odds of class 1: 2.00", "exact", "+ toward class 1"):
        assert said in page.words
    assert re.findall(r">(\w+)(?:</u>)?</span><sup[^>]*>(.*?)<", source) == [
        ("good", "+3.00"),
        ("dull", "−1.00"),
    ]
    assert "<s>So</s>" in source


def test_pictures_have_the_same_words(qapp, tmp_path):
    text = shaded(Passage("A <i>good</i> but dull film"))
    pdf = pypdfium2.PdfDocument(text.encoded(Path("a.pdf")))[0].get_textpage().get_text_bounded()
    assert re.search(r"<i>good\s*\+3.00\s*</i>", pdf)
    assert b">dull<" in text.encoded(Path("a.svg"))
    (path := tmp_path / "a.png").write_bytes(text.encoded(path))
    colours = {colour for _, colour in Image.open(path).convert("RGB").getcolors(10**6)}
    shades = re.findall(r'background-color: #(\w+)" title', text.html())
    assert len(shades) == 2
    assert {tuple(bytes.fromhex(each)) for each in shades} <= colours
    with pytest.raises(XaiError, match=r"End the name in \.html"):
        text.encoded(Path("a.doc"))
    with pytest.raises(XaiError, match="too long for a picture"):
        shaded(Passage("good" + "\n" * 900 + "dull")).encoded(path)


def test_a_mark_that_decides_can_be_selected_and_old_weights_cannot_be_saved(qtbot):
    picker, passage = shown(qtbot, WordPicker()), Passage("We saw it!")
    picker.show_passage(passage)
    assert (9, 10) not in picker.passage.owners
    picker.show_result(last(passage.case(explainer({"!": 4})).shap()))
    assert picker.passage.owners[9, 10].name == picker.page.shading.weights[9, 10].name == "!"
    assert picker.save_button.isEnabled()
    picker.show_passage(picker.passage.remove([(0, 2)]))
    assert (picker.save_button.isEnabled(), picker.shaded) == (False, None)


@pytest.mark.slow
def test_in_the_window(app, saving_to, tmp_path):
    reader = Reader(app, "Slow, not bad!", "A second text?")
    reader.choose("Punctuation", "Is weighed like words")
    reader.click("!")
    reader.key(Key.Key_Delete)
    assert reader.page.passage.reading == "Slow, not bad"
    path = saving_to(tmp_path / "text.html")
    app.click(reader.picker.save_button)
    app.until(path.exists)
    assert "<s>!</s>" in path.read_text("utf-8")
    assert reader.picker.method.findChildren(QPushButton)[-1].text() == "LIME"


def path_slopes(text, spans, output, points):
    """Of a network whose log-odds fade in evenly, all by the first word."""
    scores = mood([text])
    slopes = np.zeros((len(points), len(spans)))
    slopes[:, 0] = whole = np.log(scores[0, output] / scores[0, 1 - output])
    found = {"offsets": spans, "baseline": "[MASK]", "scores": scores}
    return found | {"slopes": slopes, "outputs": points * whole}


@pytest.mark.slow
def test_gradients_shade_only_while_they_are_chosen(app):
    reader = Reader(app, "A slow film, not bad", "Slow", network=True, path_slopes=path_slopes)
    picker, explaining = reader.picker, app.workspace.explaining
    shap, _, gradients = picker.method.findChildren(QPushButton)
    gradients.click()
    assert (picker.shaded, picker.page.shading.stale) == (None, True)  # SHAP is no preview of them
    app.until(lambda: picker.shaded and picker.shaded.result.done)
    assert picker.page.shading.weights[0, 1].weight == pytest.approx(2.5)
    assert "baseline: [MASK]" in picker.shaded.html()
    shap.click()
    assert picker.shaded.result.method == "shap"
    assert "integrated_gradients" not in explaining.requested
