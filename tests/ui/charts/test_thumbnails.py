import numpy as np
import pypdfium2
from PySide6.QtCore import QRectF

from tests.small_pictures import speckled
from xai_desktop.ui.charts.canvas import Run
from xai_desktop.ui.charts.chart import Chart
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.theme import LIGHT, translucent
from xai_desktop.workspace.images.painting import Painting, Regions

RED = (250, 20, 20)


def thumbnails():
    """The red cell is region 7, and the rest is region 2."""
    labels = np.where((speckled() == RED).all(axis=2), 7, 2)
    return Thumbnails(Painting(picture=speckled(), regions=Regions(labels)))


def test_a_region_keeps_its_colours_and_its_surroundings_are_dimmed(qapp):
    made = thumbnails()
    assert (7 in made, 3 in made, None in made) == (True, False, False)
    assert made[7].pixelColor(48, 48).getRgb()[:3] == RED
    assert made[2].pixelColor(36, 36).red() < RED[0] / 2
    assert 90 <= made[2].pixelColor(72, 72).red() <= 110


def test_it_is_opaque_in_a_pdf_after_a_translucent_shape(qapp, tmp_path):
    class Tinted(Chart):
        def heading(self):
            return "", ""

        def draw(self, canvas, area):
            canvas.box(QRectF(0, 0, 9, 9), translucent(LIGHT.good, 0.1))
            canvas.text(100, 200, Run("", region=7, side=48))

    chart = Tinted("Tinted", object(), LIGHT)
    chart.thumbnails = thumbnails()
    chart.save(path := tmp_path / "chart.pdf")
    chart.close()
    page = np.asarray(pypdfium2.PdfDocument(path)[0].render().to_pil().convert("RGB"), dtype=int)
    assert (np.abs(page - RED).max(axis=2) < 20).sum() > 400
