import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.small_pictures import redness, speckled
from tests.ui import looks
from xai_desktop import XaiError
from xai_desktop.engine.model import Model
from xai_desktop.files.models import hub_extra
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.workspace import opening

Key = Qt.Key


def cheer(texts):
    good = np.array([0.9 if "good" in text else 0.2 for text in texts])
    return np.column_stack([1 - good, good])


@pytest.fixture
def hub(monkeypatch):
    """Stands in for the network. It has a model for each kind, and lists the names asked for."""
    asked = []

    def load(name, *_):
        asked.append(name)
        if "resnet" in name:
            return replace(redness(), kind="image")
        if "distilbert" in name:
            return Model(predict=cheer, classes=("sad", "glad"), kind="text")
        raise XaiError(f"“{name}” could not be fetched.")

    monkeypatch.setattr(hub_extra, "is_installed", lambda: True)
    monkeypatch.setattr(opening, "download_steps", lambda _: ())
    monkeypatch.setattr(opening, "load", load)
    return asked


def ask(app, kind=""):
    dialog = app.window.custom_input.ask(kind)
    app.until(dialog.isActiveWindow)
    return dialog


def explain(app, dialog):
    app.until(dialog.confirm.isEnabled)
    app.click(dialog.confirm)
    app.settle()


def test_a_sentence_in_a_file_goes_to_the_built_in_model_and_no_name_is_fetched(app, hub, tmp_path):
    (note := tmp_path / "note.txt").write_text("The zeugma was dull.\r\n", "utf-16")
    app.drop(note)
    explain(app, app.window.custom_input.dialog)
    assert (app.workspace.pairing.source.example, hub) == ("reviews", [])
    assert app.view.header.prediction.label == "negative"
    assert app.view.shap.result.parts[0].name == "dull"
    assert "zeugma" in app.editor.findings.unknown.text()
    assert "dull" not in app.editor.findings.unknown.text()


def test_a_photo_alone_leads_to_a_model_by_name_and_a_second_one_reuses_it(app, hub, tmp_path):
    Image.fromarray(speckled()).save(photo := tmp_path / "photo.png")
    app.drop(photo)
    app.answer("Choose a ready-made model…")
    dialog = app.window.custom_input.dialog
    dialog.models["image"].hub.click()
    explain(app, dialog)
    assert (app.editor.painter.painting.picture == speckled()).all()
    assert not app.opening.message.text()
    assert "detail" not in app.workspace.state.edits

    QApplication.clipboard().setImage(qt_image(speckled()[::-1]))
    app.click(ask(app).photo.paste)
    explain(app, dialog)
    assert (app.editor.painter.painting.picture == speckled()[::-1]).all()
    assert hub == ["hf:timm/resnet50.a1_in1k"]


def test_a_failed_download_or_a_model_of_the_other_kind_loses_no_typing(app, hub):
    dialog = ask(app, "text")
    assert not dialog.confirm.isEnabled()
    app.qtbot.keyClicks(dialog.sentence, "A good day")
    name = dialog.models["text"].name
    app.type(name, "no name")
    assert not dialog.confirm.isEnabled()
    app.type(name, "nobody/nothing")
    explain(app, dialog)
    assert "could not be fetched" in app.opening.message.text()

    app.type(ask(app).models["text"].name, "microsoft/resnet-50")
    explain(app, dialog)
    assert "is not a model for sentences" in app.opening.message.text()
    app.answer("Choose another…")
    app.type(name, "some/distilbert")
    explain(app, dialog)
    assert app.editor.picker.passage.text == "A good day"
    assert app.editor.picker.page.isReadOnly()  # ready for selecting words
    app.assert_explains([0.1, 0.9])


def test_a_file_of_texts_can_be_browsed_with_the_downloaded_model(app, hub, tmp_path):
    lines = [f"This is remark number {at} and it is good." for at in range(30)]
    (texts := tmp_path / "remarks.txt").write_text("\n".join(lines))
    app.drop(texts)
    app.answer("Choose a ready-made model…")
    app.window.custom_input.dialog.models["text"].hub.click()
    explain(app, app.window.custom_input.dialog)
    assert app.workspace.pairing.texts == lines


def test_what_was_typed_in_the_explain_tab_goes_on_to_the_next_model(app, hub):
    app.opener.open_files(["hf:some/distilbert"])
    app.settle()
    app.qtbot.keyClicks(app.editor.picker.page, "So good")
    dialog = ask(app)
    assert dialog.custom_input == "So good"
    assert dialog.source.model == "hf:some/distilbert"


def test_a_damaged_photo_is_named_and_cannot_be_explained(app, tmp_path):
    (photo := tmp_path / "photo.jpg").write_bytes(b"no picture")
    dialog = ask(app, "image")
    dialog.photo.open_file(str(photo))
    app.until(dialog.message.text)
    assert "photo.jpg" in dialog.message.text()
    assert not dialog.confirm.isEnabled()


@pytest.mark.parametrize("bundled", [False, True])
def test_without_the_hub_extra_the_dialog_says_how_to_get_it(app, monkeypatch, bundled):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(sys, "frozen", bundled, raising=False)
    dialog = ask(app, "text")
    choice = dialog.models["text"]
    assert (choice.hub.isEnabled(), dialog.source.example) == (False, "reviews")
    assert ("pip install" in choice.missing.text()) != bundled
    assert looks.clipped(dialog) == []
    if not bundled:
        app.click(choice.missing.buttons[0])
        assert sys.executable in QApplication.clipboard().text()


def test_a_real_network_for_photos_needs_no_pytorch(app, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    dialog = ask(app, "image")
    dialog.models["image"].hub.click()
    assert (dialog.source.model, dialog.models["image"].missing.text()) == (
        "hf:timm/resnet50.a1_in1k",
        "",
    )


@pytest.mark.parametrize("kind", ["image", "text"])
def test_the_dialog_fits_a_laptop_and_tab_goes_down_it(app, hub, kind):
    dialog = ask(app, kind)
    assert dialog.height() < 600
    assert looks.clipped(dialog) + looks.unreachable(dialog) + looks.unnamed(dialog) == []
    depths = [each.mapTo(dialog, each.rect().center()).y() for each in looks.tab_stops(dialog)]
    top = depths.index(min(depths))
    assert depths[top:] + depths[:top] == sorted(depths)
