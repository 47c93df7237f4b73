from pathlib import Path

import pypdfium2
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QSize

from xai_desktop.engine.steps import last
from xai_desktop.ui.charts.export import ChartPage, encoded
from xai_desktop.ui.documents.manuscript import Heading, Manuscript, Segment
from xai_desktop.ui.documents.pages import Pages, can_print, pdf_steps
from xai_desktop.ui.documents.report import encoded_report
from xai_desktop.ui.theme import font

WORDS = "一大人入方色长见门页贷款"  # all but the last two look like radicals


def letter():
    written = []
    last(pdf_steps([Pages(WORDS, "A4", language="zh")], written.append, ""))
    return written[0]


def chart():
    scene = pg.GraphicsScene()
    scene.addSimpleText(WORDS, font(language="zh"))
    return encoded(ChartPage(scene, QSize(300, 40), "#ffffff", ""), Path("chart.pdf"))


def report():
    return encoded_report(Manuscript("", [Segment([Heading(WORDS, 0)])]), Path("report.pdf"))


@pytest.mark.parametrize("make", [letter, chart, report])
def test_chinese_is_read_back_as_it_was_written(qapp, make):
    if not can_print(WORDS[0]):
        pytest.skip("no font has Chinese")
    assert WORDS in pypdfium2.PdfDocument(make())[0].get_textpage().get_text_range()
