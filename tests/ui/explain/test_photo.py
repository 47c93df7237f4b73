"""The Explain tab around a photo, in the real window."""

import json
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QPushButton

from tests.hue_network import NAMES, hue_network
from tests.onnx_networks import colour_network
from tests.saved_work import write_samples
from tests.small_pictures import redness, speckled
from tests.ui import looks
from tests.ui.chart_samples import shown
from tests.ui.saved.test_saving import pdf_text, reopen
from xai_desktop import Explainer, load_model, read_image
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work
from xai_desktop.lessons.texts import Library
from xai_desktop.ui.charts.thumbnails import qt_image
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.documents.report import encoded_report
from xai_desktop.ui.documents.report_content import case_report
from xai_desktop.ui.editors.image import editor as image_editor
from xai_desktop.ui.explain.panes.top_classes import short_name
from xai_desktop.ui.saved.page import SavedPage
from xai_desktop.ui.theme import LIGHT, font
from xai_desktop.workspace.images.pairing import images_from_files
from xai_desktop.workspace.state import Source

pytestmark = pytest.mark.slow
RED = (250, 20, 20)


def photo(path, height=400, width=600):
    """Blue-grey, with a red square left of the centre."""
    picture = np.full((height, width, 3), (110, 115, 130), np.uint8)
    picture[height // 4 : height // 2, width // 3 : width // 2] = RED
    Image.fromarray(picture).save(path)
    return path


def opened(app, model, data):
    app.workspace.begin(images_from_files(Source(data=str(data)), model))
    if model.network:
        for method, key in (("anchor", "budget"), ("shap", "budget"), ("lime", "samples")):
            app.set_options(method, {key: 128})
    settle(app)
    return app.view


def settle(app):
    app.settle()
    app.until(lambda: not app.editor.jobs.busy)
    app.settle()


def choose(app, title):
    buttons = app.editor.painter.overlays.findChildren(QPushButton)
    app.click(next(each for each in buttons if each.text() == title))
    settle(app)
    app.qtbot.wait(1)  # the pane that has come is laid out


def on_view(view):
    cards = {**view.panes, **view.gradient_panes, "trust": view.trust}
    return [name for name, pane in cards.items() if pane.isVisible()]


def words_and_regions(chart):
    return " ".join(text for text, _ in chart.canvas.texts), [n for n, _ in chart.canvas.regions]


def test_the_photo_is_the_largest_thing_and_a_table_gets_its_layout_back(app, tmp_path):
    app.open()
    before = [pane.size() for pane in (app.view.case_pane, *app.view.panes.values())]
    view = opened(app, hue_network(), photo(tmp_path / "wide.png"))
    scene = app.editor.painter.canvas.scene
    assert scene.view.mapRect(scene.bounds).width() >= 650
    assert app.window.width() == 1366
    assert looks.unreachable(view) == looks.unnamed(view) == []
    assert on_view(view) == ["gradcam"]
    width = view.case_pane.width()
    view.expand(view.anchor, True)
    assert (on_view(view), app.editor.method) == (["anchor"], "anchor")
    app.until(lambda: view.anchor.width() > 650)
    view.expand(view.anchor, False)
    app.until(lambda: view.case_pane.width() == width)
    app.open()
    assert on_view(view) == ["shap", "anchor", "lime"]
    assert [pane.size() for pane in (view.case_pane, *view.panes.values())] == before


def test_every_chart_shows_regions_as_thumbnails_and_reads_as_names(app, tmp_path):
    Image.fromarray(speckled()).save(file := tmp_path / "small.png")
    view = opened(app, redness(), file)
    painting, first = app.editor.painter.painting, view.shap.result.parts[0]
    assert (painting.picture[painting.regions.labels == first.segment] == RED).all(1).any()
    assert f"at the {first.value}" in view.header.summary.text()
    assert first.name not in view.header.summary.text()
    app.set_options("lime", {"surrogate": "tree"})
    for title, pane in zip(("SHAP", "Anchor", "LIME"), view.panes.values(), strict=True):
        choose(app, title)
        assert on_view(view) == [pane.name]
        words, regions = words_and_regions(pane.chart)
        assert "region " not in words
        assert regions
        assert "region " in str(pane.chart.table())
        assert looks.clipped(pane) == []
    app.click(view.header.trust)
    settle(app)
    words, regions = words_and_regions(view.trust.chart)
    assert first.name not in view.trust.summary.text()
    assert (on_view(view), "region " in words, first.segment in regions) == (["trust"], False, True)
    choose(app, "SHAP")
    frame = dict(view.shap.chart.canvas.regions)[first.segment].toRect()
    drawn = view.shap.chart.grab(frame).toImage()
    assert drawn.pixelColor(drawn.rect().center()).getRgb()[:3] == pytest.approx(RED, abs=12)
    app.qtbot.mouseMove(view.shap.chart.viewport(), frame.center())
    app.until(lambda: app.editor.painter.canvas.lit == first.segment)


def test_a_click_explains_a_class_and_vs_sets_two_against_each_other(app, tmp_path):
    view = opened(app, model := hue_network(), photo(tmp_path / "wide.png"))
    painter, classes = app.editor.painter, view.classes
    scores = model.scores(painter.painting.picture[None])[0]
    first, second, third = (NAMES[at] for at in np.argsort(-scores)[:3])
    assert [bar.name for bar in classes.bars[:3]] == [first, second, third]
    assert classes.bars[0].share == scores.max()
    app.click(classes.bars[1])
    settle(app)
    assert (painter.overlay.title, painter.overlay.heat.target) == ("Grad-CAM", second)
    app.click(classes.against[2])
    settle(app)
    assert (on_view(view), painter.overlay.heat.versus) == (["shap"], third)
    brief = [name.split(",")[0] for name in (second, third)]
    assert painter.legend.text() == f"log-odds, + toward “{brief[0]}”, − toward “{brief[1]}”"
    assert [bar.tone for bar in classes.bars[:3]] == ["faint", "toward", "away"]
    choose(app, "LIME")
    assert not classes.against[2].isChecked()  # LIME knows of no rival
    classes.all.chosen.emit(last := int(scores.argmin()))
    settle(app)
    assert painter.overlay.heat.target == classes.bars[-1].name == NAMES[last]
    app.click(classes.bars[0])
    assert (view.shap.target, view.shap.versus) == (None, None)


def test_long_names_lose_synonyms_first(qapp):
    metrics = QFontMetrics(font("small"))
    room = metrics.horizontalAdvance("lynx, catamount") + 1
    assert short_name("lynx, catamount, bobcat", metrics, room) == "lynx, catamount"
    assert short_name("Staffordshire bull terrier", metrics, room).endswith("…")


def test_grad_cam_stays_until_another_is_chosen_and_gradients_wait_to_be_asked(app, tmp_path):
    view = opened(app, hue_network(), photo(tmp_path / "wide.png"))
    painter = app.editor.painter
    app.click(painter.canvas)
    settle(app)
    assert {"shap", "lime"} < painter.overlay.weights.keys()
    assert (painter.overlay.title, on_view(view)) == ("Grad-CAM", ["gradcam"])
    assert "integrated_gradients" not in view.explaining.newest
    choose(app, "Integrated Gradients")
    assert painter.overlay.map is view.explaining.newest["integrated_gradients"].heat
    assert on_view(view) == ["integrated_gradients"]
    choose(app, "SHAP")
    assert not view.explaining.requested


def test_the_heat_map_has_the_size_of_the_file_however_it_came(app, tmp_path, monkeypatch):
    threads, draw = set(), image_editor.heat_map_file
    spy = lambda *how: threads.add(threading.current_thread()) or draw(*how)  # noqa: E731
    monkeypatch.setattr(image_editor, "heat_map_file", spy)

    def saved(name):
        app.editor.save_heat_map(tmp_path / name)
        settle(app)
        app.written()
        return Image.open(tmp_path / name).copy()

    opened(app, hue_network(), photo(tmp_path / "wide.png", 800, 1200))
    glow = saved("cam.png")
    assert (glow.size, glow.info["Description"][:9]) == ((1200, 800), "Grad-CAM:")
    seen = np.asarray(glow.convert("L"))[10:-10, 210:990]  # inside the frame of the model's crop
    y, x = np.add(np.unravel_index(seen.argmax(), seen.shape), (10, 210))
    assert (200 < y < 400, 400 < x < 600) == (True, True)
    app.editor.open_picture(str(photo(tmp_path / "tall.png", 900, 500)))
    app.until(lambda: "picture" in app.workspace.state.edits)
    choose(app, "SHAP")
    app.editor.painter.opacity.setValue(100)
    weights = np.asarray(saved("shap.jpg"), dtype=int)
    assert weights.shape == (900, 500, 3)
    assert "500 × 900 pixels" in app.editor.message.text()
    painter = app.editor.painter
    strongest, scene = painter.overlay.heat.parts[0], painter.canvas.scene
    inside = scene.middle(strongest.segment) * 500 / scene.bounds.width()
    colour = bytes.fromhex((LIGHT.toward if strongest.weight > 0 else LIGHT.away)[1:])
    assert weights[int(inside.y()), int(inside.x())] == pytest.approx(list(colour), abs=12)
    assert threading.main_thread() not in threads
    app.editor.save_heat_map(tmp_path / "map.pdf")
    settle(app)
    assert "End the name in .png or .jpg" in app.editor.message.text()


def test_saved_work_and_reports_show_thumbnails_too(app, qtbot, tmp_path):
    write_samples(tmp_path)
    reopen(app, path := tmp_path / "image.xai")
    work = read_work(path)
    first = work.case.results["shap"].parts[0]
    page = shown(qtbot, SavedPage(work.case), width=1366, height=700)
    assert first.segment in words_and_regions(page.shap.chart)[1]
    assert [pane for pane in page.panes.values() if pane.isVisible()] == [page.shap]
    (report := tmp_path / "a.pdf").write_bytes(encoded_report(case_report(work, Library()), report))
    text, pictures = pdf_text(report)
    assert (first.name in text, pictures > 4) == (False, True)
    app.workspace.toggle_pin()
    app.window.show_view("report")
    pinned = app.window.view("report")
    app.until(lambda: not pinned.status().busy and pinned.findChild(Waterfall))
    assert first.segment in pinned.findChild(Waterfall).thumbnails


def test_every_way_in_splits_a_photo_as_python_does(app, tmp_path, capsys):
    (folder := tmp_path / "photos").mkdir()
    blobs = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6  # on its side
    for name in ("a.jpg", "b.jpg"):
        Image.fromarray(blobs).resize((451, 300)).save(folder / name, exif=exif)
    file, network = folder / "a.jpg", colour_network(tmp_path / "net.onnx", ("n", 3, 40, 40))
    explainer = Explainer(load_model(network), kind="image")
    around = explainer.case(read_image(file)).neighborhood
    assert (around.labels.shape, len(around.parts) > 20) == ((120, 80), True)

    def assert_split_alike():
        app.until(lambda: not app.editor.jobs.busy and app.editor.painter.painting)
        np.testing.assert_array_equal(app.editor.painter.painting.regions.labels, around.labels)

    app.drop(network, folder)
    assert_split_alike()
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(file))])
    clipboard = QApplication.clipboard()
    for copy in (
        lambda: clipboard.setMimeData(mime),
        lambda: clipboard.setImage(qt_image(read_image(file))),
    ):
        copy()
        app.editor.paste()
        app.until(lambda: "picture" in app.workspace.state.edits)
        assert_split_alike()
        app.workspace.undo()
    clipboard.clear()
    pairing = app.workspace.pairing
    own = pairing.with_custom(app.workspace.state, read_image(file))
    np.testing.assert_array_equal(pairing.painting(own).regions.labels, around.labels)

    weights = {
        part.label: part.weight for part in explainer.lime(read_image(file), samples=128).parts
    }
    for way in (["--image", file], ["--data", folder, "--row", 0]):
        words = ["--model", network, *way, "--method", "lime", "--samples", 128, "--json"]
        assert main(["explain", *map(str, words)]) == 0
        parts = json.loads(capsys.readouterr().out)["parts"]
        assert {part["label"]: part["weight"] for part in parts} == pytest.approx(weights)


def test_the_command_line_draws_thumbnails_and_the_heat_map(qapp, tmp_path, capsys):
    grey = np.tile(np.arange(300, dtype=np.uint16) * 13, (200, 1))
    Image.fromarray(grey).save(file := tmp_path / "deep.png")
    words = ["explain", "--model", str(colour_network(tmp_path / "net.onnx")), "--image", str(file)]
    out, plot = tmp_path / "heat.png", tmp_path / "chart.svg"
    assert main([*words, "--json", "--out", str(out), "--plot", str(plot)]) == 0
    assert "picture-scaled" in capsys.readouterr().out
    with Image.open(out) as heat:
        assert heat.size == (300, 200)
    assert ("<image" in plot.read_text("utf-8"), "region " in plot.read_text("utf-8")) == (
        True,
        False,
    )
    assert main([*words, "--out", str(file)]) != 0  # the photo itself is never written over
    assert main(["explain", "--example", "reviews", "--text", "Dull.", "--out", str(out)]) != 0
    assert "A heat map is of a picture" in capsys.readouterr().err
