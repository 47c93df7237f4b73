"""Paints in the real window. The picture is a 4 × 4 grid, and the model looks for its red cell."""

import json
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QImage, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton
from scipy.special import softmax

from tests.onnx_networks import colour_network
from tests.real_data import shared
from tests.small_pictures import red_scores, redness, speckled
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.editors.image.pixels import array_of
from xai_desktop.ui.opening.image_preparation import ImagePreparationDialog
from xai_desktop.ui.theme import theme
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.images import pairing as image_pairing
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.state import CaseState, Source

pytestmark = pytest.mark.slow

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
RED = 5


class Easel:
    def __init__(self, app):
        self.app, self.qtbot, self.workspace = app, app.qtbot, app.workspace

    editor = property(lambda self: self.app.editor)
    painter = property(lambda self: self.editor.painter)
    canvas = property(lambda self: self.painter.canvas)
    painting = property(lambda self: self.painter.painting)
    hidden = property(lambda self: self.workspace.state.edits.get("hidden", []))

    def open(self, path, **fields):
        self.workspace.begin(images_from_files(Source(data=path and str(path)), redness(**fields)))
        self.settle()

    def settle(self):
        self.app.until(lambda: not self.editor.jobs.busy)
        self.app.settle()
        self.app.until(lambda: not self.editor.jobs.busy)

    def at(self, x, y):
        return self.canvas.scene.view.map(QPointF(x, y)).toPoint()

    def cell(self, number):
        return self.at(number % 4 * 16 + 8, number // 4 * 16 + 8)

    def choose(self, switch, name):
        self.app.click(
            next(each for each in switch.findChildren(QPushButton) if each.text() == name)
        )

    def pick(self, menu, text):
        menu.setCurrentText(text)
        menu.activated.emit(menu.currentIndex())
        self.settle()

    def stroke(self, *points, button=LEFT):
        self.qtbot.mousePress(self.canvas, button, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(self.canvas, point)
        self.qtbot.mouseRelease(self.canvas, button, pos=points[-1])

    def colour(self, point):
        return np.array(self.canvas.grab().toImage().pixelColor(point).getRgb()[:3])

    def drop(self, path):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, mime, LEFT, Modifier.NoModifier)
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.editor, kind(QPointF(100, 100), *how))
        self.settle()

    def assert_explains(self, picture):
        self.settle()
        self.app.assert_explains(red_scores(picture[None])[0])
        assert (self.editor.seen.picture == picture).all()


@pytest.fixture
def easel(app, tmp_path):
    Image.fromarray(speckled()).save(tmp_path / "one.png")
    made = Easel(app)
    app.workspace.begin(images_from_files(Source(data=str(tmp_path / "one.png")), redness()))
    grid = CaseState(edits={"method": "grid", "detail": 16})
    app.workspace.load(app.workspace.document.with_current(case=grid))
    made.settle()
    return made


def test_a_stroke_hides_at_once_and_is_one_undo_step(easel):
    easel.stroke(*map(easel.cell, (4, 5, 6)))
    assert easel.hidden == [4, 5, 6]
    expected = speckled()
    expected[16:32, :48] = 128
    easel.assert_explains(expected)
    easel.choose(easel.painter.overlays, "None")
    assert (easel.colour(easel.cell(RED)) == 128).all()
    easel.app.click(easel.canvas, easel.cell(4))  # a second click shows it again
    easel.choose(easel.painter.tools, "Erase")
    easel.app.click(easel.canvas, easel.cell(6))
    assert easel.hidden == [5]
    easel.app.click(easel.painter.invert)
    assert easel.hidden == [each for each in range(16) if each != RED]
    easel.app.click(easel.painter.clear)
    assert "labels" not in easel.workspace.state.edits
    for _ in range(5):
        easel.app.press(Key.Key_Z, Modifier.ControlModifier)
    assert not easel.workspace.history.can_undo
    easel.assert_explains(speckled())


def test_a_wide_brush_takes_neighbours_and_a_click_does_not(easel):
    easel.painter.brush.setValue(60)
    easel.app.click(easel.canvas, easel.at(8, 14))
    assert easel.hidden == [0]
    easel.stroke(easel.at(8, 14), easel.at(24, 14))
    assert easel.hidden == [0, 1, 4, 5]


def test_held_regions_are_tested_as_a_rule_with_pictures_of_exceptions(easel):
    easel.choose(easel.painter.tools, "Hold")
    easel.app.click(easel.canvas, easel.cell(0))
    easel.settle()
    anchor = easel.app.view.anchor
    assert anchor.result.rule == [{"name": "region 0", "segment": 0}]
    assert 0.3 < anchor.result.precision < 0.7
    exception = anchor.chart.thumbnails.painting.keeping(anchor.result.counterexamples[0].input)
    assert (exception[:16, :16] == speckled()[:16, :16]).all()
    assert red_scores(exception[None])[0, 1] < 0.5
    easel.app.click(easel.canvas, easel.cell(RED))
    easel.settle()
    assert (anchor.result.certified, anchor.result.precision) == (True, 1)
    heat = easel.painter.overlay.heat
    for _ in range(2):
        easel.workspace.undo()
    assert heat
    assert easel.painter.overlay.heat is heat  # holding changes no input


def test_merging_and_drawing_make_parts_of_the_explanation(easel):
    easel.choose(easel.painter.tools, "Merge")
    easel.stroke(*map(easel.cell, (12, 13, 14)))
    easel.app.click(easel.canvas, easel.cell(0))
    easel.app.click(easel.canvas, easel.cell(3))
    assert set(range(16)) - set(easel.painting.regions.numbers) == {3, 13, 14}
    easel.choose(easel.painter.tools, "Draw")
    easel.stroke(*(easel.at(*each) for each in [(12, 12), (36, 12), (36, 36), (12, 36), (12, 12)]))
    assert (easel.painting.regions.labels[12:36, 12:36] == 16).all()
    easel.assert_explains(speckled())
    assert easel.app.view.shap.result.parts[0].segment == 16
    assert len(easel.app.view.shap.result.parts) == 13
    easel.workspace.undo()
    easel.settle()
    assert easel.painting.regions.labels[20, 20] == RED
    assert json.loads(json.dumps(easel.workspace.state.edits)) == easel.workspace.state.edits


def test_the_keyboard_paints(easel):
    easel.editor.setFocus()
    for key in (Key.Key_PageDown, Key.Key_PageDown, Key.Key_Space):
        easel.app.press(key)
    assert easel.hidden == [1]
    assert "Region 1 · hidden" in easel.canvas.accessibleDescription()
    for _ in range(40):
        easel.app.press(Key.Key_Down)
    assert easel.hidden == [1]
    for _ in range(40):
        shifted = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Right, Modifier.ShiftModifier)
        QApplication.sendEvent(easel.canvas, shifted)
    easel.qtbot.keyRelease(easel.canvas, Key.Key_Shift)
    assert easel.hidden == [1, 13, 14, 15]
    easel.workspace.undo()
    assert easel.hidden == [1]
    for key in (Key.Key_Delete, Key.Key_2, Key.Key_Space, Key.Key_Plus):
        easel.app.press(key)
    assert (easel.hidden, easel.painting.held, easel.canvas.zoom) == ([], {15}, 1.5)


def test_zoom_keeps_the_point_under_the_pointer_and_panning_paints_nothing(easel):
    point = easel.cell(RED)
    turn = (QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, Modifier.NoModifier)
    wheel = QWheelEvent(point, point, *turn, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(easel.canvas, wheel)
    assert easel.canvas.zoom > 3
    assert (easel.cell(RED) - point).manhattanLength() <= 4
    easel.stroke(point, point + QPoint(-40, 30), button=Qt.MouseButton.RightButton)
    assert (easel.cell(RED) - point - QPoint(-40, 30)).manhattanLength() <= 4
    easel.app.click(easel.canvas, easel.cell(RED))
    assert easel.hidden == [RED]


def test_overlays_and_hover_follow_the_explanations(easel):
    view, inside, outside = easel.app.view, easel.at(20, 20), easel.at(56, 56)
    toward = np.array(QColor(theme().palette.toward).getRgb()[:3])
    easel.painter.opacity.setValue(100)
    for name in ("SHAP", "LIME"):
        easel.choose(easel.painter.overlays, name)
        assert np.abs(easel.colour(inside) - toward).max() <= 2
        assert "toward" in easel.painter.legend.text()
    easel.choose(easel.painter.overlays, "Anchor")
    assert tuple(easel.colour(inside)) == (250, 20, 20)
    assert easel.colour(outside).max() < 40
    easel.painter.opacity.setValue(0)
    assert easel.colour(outside).min() >= 90
    easel.choose(easel.painter.overlays, "SHAP")
    with easel.qtbot.waitSignal(easel.editor.part_hovered) as hovered:
        easel.qtbot.mouseMove(easel.canvas, inside)
    assert hovered.args[0].segment == RED
    assert easel.painter.hint.text().startswith("Region 5 · +")
    view.shap.part_hovered.emit(second := view.shap.result.parts[1])
    assert easel.canvas.lit == second.segment


def test_splitting_follows_the_slider_off_the_gui_thread(easel, monkeypatch):
    threads, segment = set(), image_pairing.segment
    spy = lambda *how: threads.add(threading.current_thread()) or segment(*how)  # noqa: E731
    monkeypatch.setattr(image_pairing, "segment", spy)
    options, before = easel.editor.options, easel.workspace.state
    options.detail.setSliderDown(True)
    for detail in (25, 9, 4):
        options.detail.setValue(detail)
        easel.app.until(lambda detail=detail: options.count.text() == str(detail))
    options.detail.setSliderDown(False)
    easel.workspace.undo()
    assert easel.workspace.state == before
    for text, method in {
        "Compact": "slic",
        "By colour": "quickshift",
        "By edges": "felzenszwalb",
    }.items():
        easel.pick(options.method, text)
        assert (easel.painting.regions.labels == segment(speckled(), method, 16)).all()
    assert threads
    assert threading.main_thread() not in threads


def test_fills_include_another_picture(easel, tmp_path, monkeypatch):
    Image.new("RGB", (9, 5), (0, 0, 200)).save(other := tmp_path / "blue.png")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    easel.app.click(easel.canvas, easel.cell(RED))
    expected = speckled()
    for text, colour in {"Black": 0, "A picture…": (0, 0, 200), "Grey": 128}.items():
        easel.pick(easel.editor.options.fill, text)
        expected[16:32, 16:32] = colour
        easel.assert_explains(expected)
        assert easel.editor.options.fill.currentText() == text


def test_a_model_without_a_picture_takes_a_pasted_one(app):
    easel = Easel(app)
    easel.open(None)
    assert "Open, drop or paste" in easel.canvas.placeholder
    QApplication.clipboard().setText("words")
    app.click(easel.editor.paste_button)
    assert "no picture" in easel.editor.message.text()
    QApplication.clipboard().setImage(qt_image(speckled()[:, :61]))
    easel.editor.setFocus()
    app.press(Key.Key_V, Modifier.ControlModifier)
    easel.assert_explains(speckled()[:, :61])
    QApplication.clipboard().clear()


def test_bad_pictures_lose_nothing_and_plain_ones_are_explained(easel, tmp_path):
    easel.app.click(easel.canvas, easel.cell(0))
    (tmp_path / "<b>x.jpg").write_bytes(b"\xff\xd8\xff\xe0 cut short")
    Image.new("1", (9500, 9000)).save(tmp_path / "vast.png")
    for name, words in {"<b>x.jpg": "“<b>x.jpg” is damaged", "vast.png": "80 megapixels"}.items():
        easel.drop(tmp_path / name)
        assert words in easel.editor.message.text()
        assert easel.hidden == [0]
    for size in ((40, 30), (1, 1)):
        Image.new("RGB", size, (128, 128, 128)).save(tmp_path / "plain.png")
        easel.drop(tmp_path / "plain.png")
        easel.assert_explains(np.full((*size[::-1], 3), 128, np.uint8))
        assert not easel.editor.message.text()
        assert easel.painter.legend.text() == "No region moves the prediction"


def test_turned_photographs_open_upright(app):
    easel, folder = Easel(app), shared("data/exif")
    easel.open(folder, image_size=(16, 16))
    with Image.open(folder / "Landscape_1.jpg") as plain:
        upright = np.asarray(plain.resize((48, 32)), dtype=float)
    for row in range(3):
        app.workspace.apply(ChooseRow(row))
        app.until(lambda: not easel.painter.locked)
        assert np.abs(easel.painting.picture - upright).mean() < 5


def test_changing_an_onnx_preparation_changes_what_the_model_sees(app, tmp_path):
    easel, picture = Easel(app), tmp_path / "wide.png"
    Image.fromarray(speckled()[16:32, :48]).save(picture)
    app.drop(colour_network(tmp_path / "net.onnx"), picture)
    easel.settle()
    seen = easel.editor.seen
    assert seen.picture.shape == (8, 8, 3)
    app.click(seen)
    app.click(seen.edit)
    dialog = easel.editor.findChild(ImagePreparationDialog)
    easel.choose(dialog.fit, "Crop the centre")
    app.click(dialog.confirm)
    app.until(lambda: easel.editor.seen is not seen)
    easel.settle()
    colours = easel.editor.seen.picture.mean(axis=(0, 1))
    assert colours[0] > 230
    scores = app.view.header.prediction.scores
    np.testing.assert_allclose(scores, softmax(colours / 255), atol=1e-6)


def test_the_sticker_example_switches_to_its_control(app):
    easel = Easel(app)
    app.opener.open_source(Source(example="sticker"))
    app.until(lambda: app.workspace.pairing and easel.painter.overlay.heat)
    assert app.view.header.prediction.label == "grass"
    easel.choose(app.view.model_pane.stickers, "At random (control)")
    app.until(lambda: app.workspace.pairing.source.example == "sticker-control")
    app.until(lambda: app.view.header.prediction)
    assert app.view.header.prediction.label == "gravel"
    assert app.view.model_pane.stickers.value() == "sticker-control"
    app.workspace.apply(ChooseRow(3))
    easel.choose(app.view.model_pane.stickers, "On all grass")
    app.until(lambda: app.workspace.pairing.source.example == "sticker")
    assert app.workspace.state.row == 3


def test_transparent_clipboard_pictures_lie_on_white():
    clear = QImage(3, 2, QImage.Format.Format_ARGB32_Premultiplied)
    clear.fill(0)
    assert (array_of(clear) == np.full((2, 3, 3), 255)).all()
