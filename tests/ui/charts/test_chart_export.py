import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy.ndimage import binary_erosion

from tests.ui.chart_samples import anchor, lime, pixels, shap, shown, texts, where
from xai_desktop.errors import XaiError
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.methods import save_plot
from xai_desktop.ui.theme import LIGHT


def rasterised(path, width, height):
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as document:
            page = document[0]
            return np.array(page.render(scale=width / page.get_width()).to_pil().convert("RGB"))
    image = QImage(width, height, QImage.Format.Format_ARGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return pixels(image)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize(
    ("result", "colours"),
    [
        (shap(), (LIGHT.toward, LIGHT.away)),
        (lime(), (LIGHT.toward, LIGHT.away)),
        (anchor(), (LIGHT.good, LIGHT.accent_text)),
    ],
)
def test_vector_files_put_every_mark_where_the_picture_does(
    qapp, tmp_path, result, colours, suffix
):
    save_plot(result, tmp_path / "chart.png")
    save_plot(result, tmp_path / f"chart{suffix}")
    picture = pixels(QImage(str(tmp_path / "chart.png")))
    vector = rasterised(tmp_path / f"chart{suffix}", picture.shape[1], picture.shape[0])
    for colour in colours:
        # Solid patches only: each renderer smooths type in its own way.
        expected, found = (
            np.argwhere(binary_erosion(where(each, colour), iterations=3))
            for each in (picture, vector)
        )
        assert len(expected) > 50
        assert found.min(axis=0) == pytest.approx(expected.min(axis=0), abs=4)
        assert found.max(axis=0) == pytest.approx(expected.max(axis=0), abs=4)


def test_an_anchor_file_holds_its_rule_as_text(qapp, tmp_path):
    save_plot(anchor(("<b>x</b> & y", "age", "debt")), tmp_path / "rule.svg")
    words = " ".join(ElementTree.parse(tmp_path / "rule.svg").getroot().itertext())
    for piece in ("IF", "<b>x</b> & y", "3000", "THEN", "the prediction is default", "Certified"):
        assert piece in words


def test_copying_leaves_the_screen_as_it_was(qtbot):
    chart = shown(qtbot, Waterfall(shap([1.0] * 15), LIGHT))
    before = texts(chart)
    chart.copy()
    assert where(pixels(QGuiApplication.clipboard().image()), LIGHT.toward).sum() > 10_000
    assert texts(chart) == before
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize(("name", "cause"), [("a.bmp", "End the name"), ("no/a.png", "folder")])
def test_a_bad_path_names_its_cause(qapp, tmp_path, name, cause):
    with pytest.raises(XaiError, match=cause):
        save_plot(shap(), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_saving_needs_no_display(pytestconfig, tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    code = (
        "import sys; from tests.ui.chart_samples import anchor;"
        "from xai_desktop.ui.methods import save_plot; save_plot(anchor(), sys.argv[1])"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "a.pdf"],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        cwd=pytestconfig.rootpath,
        capture_output=True,
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
