"""Any method whose result is an attribution can shade a text or a picture."""

import pytest

from tests.ui.chart_samples import shown
from tests.ui.new_method.engine_module import METHOD, LeaveOneOutResult
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import Part
from xai_desktop.ui.editors.image import Painter
from xai_desktop.ui.editors.text import WordPicker
from xai_desktop.workspace.text.passage import Passage


@pytest.fixture(autouse=True)
def fourth_method(monkeypatch):
    monkeypatch.setitem(METHODS, "loo", METHOD)


def weighed(**place):
    part = Part(index=0, name="good", label="good", weight=0.3, **place)
    numbers = {"seed": 0, "model_rows": 3, "prediction": 0.8, "base": 0.5}
    return LeaveOneOutResult(
        target="yes", units="probability", exact=True, parts=(part,), **numbers
    )


def test_it_shades_a_text(qtbot):
    picker = shown(qtbot, WordPicker())
    picker.show_passage(Passage(text="good film"))
    picker.show_result(weighed(spans=((0, 4),)))
    assert picker.method.value() == "loo"
    assert {span: part.weight for span, part in picker.page.shading.weights.items()} == {
        (0, 4): 0.3
    }


def test_it_shades_a_picture_until_that_changes(qtbot):
    painter = shown(qtbot, Painter())
    painter.show_result(result := weighed(segment=1))
    assert (painter.overlays.value(), painter.overlay.heat) == ("loo", result)
    painter.drop_results()
    assert painter.legend.text() == "No Leave one out weights for this picture yet"
