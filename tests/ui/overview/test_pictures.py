import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from tests.ui.looks import clipped, unnamed, unreachable
from tests.ui.overview.test_overview_view import assert_all_drawn, overview, settled, shown
from tests.ui.report.test_report_view import shown as report
from tests.watermarks import brightness, grounds, opened, saved
from xai_desktop.engine.overview.sizes import SMALL

pytestmark = pytest.mark.slow
SIZES = ((40, 40), (30, 50))


def test_a_student_finds_the_watermark_and_reports_it(app, tmp_path):
    pictures, classes = grounds(30, 0, (1, 1), SIZES)
    folder = saved(tmp_path / "ground", pictures, np.where(np.arange(30) < 3, 1 - classes, classes))
    view = overview(app, opened(folder, brightness()))
    notes = assert_all_drawn(view)
    assert "30 labelled rows" in notes["Right and wrong"]
    assert all("occlusion" in notes[title] for title in ("Where it looks", "Pictures to check"))
    finding, pin = view.summary.findings.pins[0]
    assert finding.title == "For “grass”, it looks at the bottom right corner"
    app.click(pin)

    app.click(
        next(b for b in view.summary.findings.findChildren(QPushButton) if b.text() == "Show")
    )
    assert view.focus.isVisible()
    head, *rows = view.focus.pictures.chart.table()
    assert head[-1] == "Heat in the bottom right corner"
    assert {int(row[0][-8:-4]) % 2 for row in rows} == {0}  # those with the watermark
    maps = view.focus.maps.chart
    app.click(maps.viewport(), maps.canvas.spots[1].area.center().toPoint())
    assert {row[-1] for row in view.focus.pictures.chart.table()[1:]} == {"gravel"}

    tables = {}
    for page in (view.focus, view.gallery):
        for card in shown(app, view, page).cards:
            app.click(view.pins[card])
            tables[type(card.chart)] = card.chart.table()
        assert [*clipped(view), *unreachable(view), *unnamed(view)] == []
    gallery = view.gallery.gallery.chart
    assert gallery.lead()[0] == "Wrong on 3 of 30 pictures"
    for suffix in ("png", "svg", "pdf"):
        gallery.save(path := tmp_path / f"gallery.{suffix}")
        assert path.stat().st_size > 3000
    assert b"/ca 0" not in path.read_bytes()  # a see-through ground would fade the pictures too
    gallery.setFocus()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space):
        app.press(key)
    assert app.view.isVisible()
    assert app.workspace.state.row == int(gallery.table()[2][1])

    pinned = report(app)
    assert {kind: pinned.findChild(kind).table() for kind in tables} == tables
    assert pinned.outline.pinned[0].column == "grass"

    app.window.show_view("overview")
    view.work.choose_cutoff(1.0)  # so every picture is grass
    settled(app)
    assert gallery.lead()[0] == "Wrong on 16 of 30 pictures"


def test_a_large_folder_without_classes_is_sampled_and_says_why_it_has_no_mistakes(app, tmp_path):
    folder = saved(tmp_path, *grounds(210, 0, None, [(12, 12)]), names=("", ""))
    app.window.show_view("overview")
    app.workspace.begin(opened(folder, brightness()))
    app.workspace.surveying.choose_size(SMALL)
    view = settled(app)
    assert view.summary.gallery.isVisible()
    assert not view.summary.confusion.isVisible()
    assert "not sorted into one subfolder" in view.summary.gallery.chart.lead()[1]
    assert "a sample of 200 of 210 pictures; seed 0" in assert_all_drawn(view)["Pictures to check"]
    assert list(clipped(view)) == []
