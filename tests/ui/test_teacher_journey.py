"""A teacher with no model and no mouse: two lessons, a sentence, a photo and a handout."""

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog
from skimage import data

from tests.ui import looks
from tests.ui.lessons.classroom import Classroom, plain
from xai_desktop.examples.sticker import paste_sticker

pytestmark = pytest.mark.slow
Key = Qt.Key
_MOST_TABS = 100
_TURN_TO_UPRIGHT = 0x0112, 6  # EXIF: as a phone saves a photo that it took on its side


def tab_to(app, widget):
    for _ in range(_MOST_TABS):
        if widget.hasFocus():
            return
        app.press(Key.Key_Tab)
    pytest.fail(f"Tab never comes to {widget}")


def use(app, button):
    tab_to(app, button)
    app.press(Key.Key_Space)
    app.qtbot.wait(1)


def take_lesson(room, name, first_moves):
    """Ends on the last takeaway. `first_moves` are keys for the first step's control."""
    tab_to(room.app, room.view.contents.tiles[name])
    room.press(Key.Key_Return)
    for at, text in enumerate(room.view.library.lesson(name).steps.values()):
        if at:
            room.press(Key.Key_PageDown)
        assert room.place == (name, at)
        room.press(Key(Key.Key_0 + text.answer))
        if not at:
            for key in (Key.Key_Tab, *first_moves):
                room.press(key)
            assert room.page.values != room.page.step.start
        room.press(Key.Key_PageDown)
        assert room.page.guide.answers[text.answer - 1].tone == "good"
        assert "{" not in plain(room.page.guide.takeaway) != ""
        assert looks.clipped(room.view) + looks.unreachable(room.view) == []


def try_it(room):
    use(room.app, room.page.guide.try_button)
    dialog = room.window.custom_input.dialog
    room.app.until(dialog.isActiveWindow)
    assert looks.clipped(dialog) == []
    return dialog


def explain(app, dialog):
    app.until(dialog.confirm.isEnabled)
    app.press(Key.Key_Return)
    app.window.activateWindow()  # which a window manager does when a dialog closes
    app.until(app.window.isActiveWindow)
    app.settle()


def test_two_lessons_then_a_sentence_and_a_photo_by_keyboard_alone(app, tmp_path, monkeypatch):
    room = Classroom(app)
    take_lesson(room, "words", [Key.Key_End, Key.Key_Left, Key.Key_Space])
    dialog = try_it(room)
    app.qtbot.keyClicks(QApplication.focusWidget(), "The zeugma was not boring.")
    explain(app, dialog)
    assert app.view.header.prediction.label == "positive"
    assert "zeugma" in app.editor.findings.unknown.text()
    assert looks.clipped(app.editor) + looks.unreachable(app.editor) == []
    tab_to(app, app.editor.picker.page)
    for key in (Key.Key_End, Key.Key_Left, Key.Key_Delete):
        app.press(key)
    app.settle()
    assert app.editor.findings.reading.text() == "The zeugma was boring."
    assert app.view.header.prediction.label == "negative"

    use(app, app.opening.message.buttons[0])
    assert room.place == ("words", 3)
    room.view.save_handout(tmp_path / "handout.pdf")
    room.settle()
    assert len(pypdfium2.PdfDocument(tmp_path / "handout.pdf")) == 4
    use(app, room.view.bar.home)
    take_lesson(room, "sticker", [Key.Key_Right])

    upright = paste_sticker(np.dstack([data.gravel()[:120, :160]] * 3), 10, 10)
    exif = Image.Exif()
    exif.update([_TURN_TO_UPRIGHT])
    Image.fromarray(np.rot90(upright)).save(photo := tmp_path / "photo.jpg", exif=exif)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(photo), ""))
    dialog = try_it(room)
    app.press(Key.Key_Space)
    explain(app, dialog)
    painter = app.editor.painter
    assert painter.painting.picture.shape == upright.shape
    assert app.view.header.prediction.label == "grass"
    assert looks.clipped(app.editor) + looks.unreachable(app.editor) == []

    red, _, blue = np.moveaxis(painter.painting.picture.astype(int), 2, 0)
    orange = set(painter.painting.regions.labels[red - blue > 30].tolist())
    tab_to(app, painter.canvas)
    for _ in painter.painting.regions.numbers:
        app.press(Key.Key_PageDown)
        if painter.canvas.lit in orange:
            app.press(Key.Key_Space)
    app.settle()
    assert painter.painting.hidden == orange
    assert app.view.header.prediction.label == "gravel"
