import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QTableWidget

from tests.small_pictures import speckled
from tests.ui.chart_samples import (
    anchor,
    assert_legible,
    lime,
    parts,
    pixels,
    shap,
    shown,
    texts,
    where,
)
from xai_desktop.engine.results import Part
from xai_desktop.engine.rules import Counterexample
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.charts.axes import Scale, round_ticks
from xai_desktop.ui.charts.canvas import TWO_LINES, Canvas
from xai_desktop.ui.charts.exhibits.base import draw_landmarks
from xai_desktop.ui.charts.labels import Amounts, label_runs, same_part
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.charts.share import ShareButton
from xai_desktop.ui.charts.thumbnails import Thumbnails
from xai_desktop.ui.charts.waterfall import Waterfall, folded
from xai_desktop.ui.theme import LIGHT
from xai_desktop.workspace.exhibits.display import Landmark
from xai_desktop.workspace.images.painting import Painting, Regions

AWKWARD = ("الدخل الشهري", "<b>x</b>\nsecond line", "a very long column name " * 12)


def centre_of(chart, text):
    return next(box.center().x() for each, box in chart.canvas.texts if each == text)


def span_of(chart, colour, spot):
    """The longest stretch of a colour along a row."""
    row = where(pixels(chart.grab().toImage()), colour)[int(spot.area.center().y())]
    places = np.flatnonzero(row)
    longest = max(np.split(places, np.flatnonzero(np.diff(places) > 1) + 1), key=len)
    return longest[0], longest[-1] + 1


@pytest.mark.parametrize("places", [(200, 220), (220, 200), (20, 390), (200, 200)])
def test_the_name_of_a_landmark_crosses_no_line(qtbot, places):
    canvas = Canvas(LIGHT)
    draw_landmarks(
        canvas, [*map(Landmark, places, ("Cheapest", "Now"))], Scale(0, 400, 0, 400), 0, 99
    )
    assert [text for text, _ in canvas.texts] == ["Cheapest", "Now"]
    for _, box in canvas.texts:
        assert 0 <= box.left() < box.right() <= 400
        assert not any(box.left() <= place <= box.right() for place in places)


def test_a_fault_in_drawing_is_reported_and_leaves_no_half_chart(qtbot):
    class Faulty(Waterfall):
        def draw(self, canvas, area):
            super().draw(canvas, area)
            return 1 / 0

    with qtbot.capture_exceptions() as caught:
        chart = shown(qtbot, Faulty(shap((1.6, -0.6)), LIGHT))
        assert chart.canvas.spots == []
        chart.hide()
    assert {kind for kind, _, _ in caught} == {ZeroDivisionError}


def test_arrows_run_between_the_levels_that_the_axis_names(qtbot):
    chart = shown(qtbot, Waterfall(shap((1.6, -0.6)), LIGHT))
    _, up, down = chart.canvas.spots
    at = {text: centre_of(chart, text) for text in ("−1", "0")}
    at["0.6"] = at["0"] + 0.6 * (at["0"] - at["−1"])
    assert span_of(chart, LIGHT.toward, up) == pytest.approx((at["−1"], at["0.6"]), abs=3)
    assert span_of(chart, LIGHT.away, down) == pytest.approx((at["0"], at["0.6"]), abs=3)


def test_the_probability_axis_is_the_sigmoid_of_the_log_odds_axis(qtbot):
    chart = shown(qtbot, Waterfall(shap(), LIGHT))
    zero, unit = centre_of(chart, "0"), centre_of(chart, "0") - centre_of(chart, "−1")
    assert centre_of(chart, "50 %") == pytest.approx(zero)
    assert centre_of(chart, "40 %") == pytest.approx(zero + unit * math.log(0.4 / 0.6))
    assert "0.25  →  56.2 %" in texts(chart)
    assert not any("26.9" in text for text in texts(chart)), "the base has no probability"
    chart.show_result(shap(sigmoid=False))
    assert not any("%" in text for text in texts(chart))


def test_a_waterfall_without_a_step_still_has_round_ticks(qtbot):
    chart = shown(qtbot, Waterfall(shap((0.0, 0.0), base=0.5224097463), LIGHT))
    assert {"0.5", "62 %"} <= set(texts(chart))


def test_small_parts_fold_by_height_and_keep_the_sum(qtbot):
    result = shap([(-0.8) ** at for at in range(20)], margin=0.01)
    steps = folded(result.parts, 5)
    assert [steps[-1].label, len(steps)] == ["16 others", 5]
    assert sum(step.weight for step in steps) == pytest.approx(result.prediction - result.base)
    chart = shown(qtbot, Waterfall(result), height=200)
    assert "14 others" in texts(chart)
    chart.resize(766, 520)
    assert len([spot for spot in chart.canvas.spots if spot.part]) == 20
    assert len(chart.table()) == 23


@pytest.mark.parametrize("magnification", [1, 1.5])
@pytest.mark.parametrize(
    ("kind", "result", "size"),
    [
        (Waterfall, shap(names=AWKWARD, margin=0.2), (766, 200)),
        (Waterfall, shap((0, 0)), (766, 200)),
        (Waterfall, shap(()), (766, 200)),
        (Waterfall, shap((40, -90, 1e-9)), (500, 200)),
        (
            Waterfall,
            shap((2e8, -3e7), base=1e9, sigmoid=False, units="value", target=None),
            (766, 200),
        ),
        (Waterfall, shap((3e-6, -1e-6), base=1e-5, sigmoid=False, units="probability"), (766, 200)),
        (LimeBars, lime(names=AWKWARD, target="a long class name " * 5), (316, 220)),
        (LimeBars, lime([0.0] * 30, r2=-3.0), (316, 220)),
        (LimeBars, lime(rules=("IF a ≤ 1 AND b > 2 THEN about 3 " * 3,) * 8), (316, 220)),
        (AnchorSearch, anchor(AWKWARD), (766, 480)),
        (AnchorSearch, anchor([f"column number {at}" for at in range(30)]), (766, 480)),
        (AnchorSearch, anchor(clauses=(), rounds=(), counterexamples=()), (416, 200)),
    ],
)
def test_nothing_is_clipped_or_overlaps(qtbot, kind, result, size, magnification):
    chart = shown(qtbot, kind(result), *(int(side * magnification) for side in size))
    chart.set_magnification(magnification)
    assert_legible(chart)


def test_lime_shows_its_fit_and_bars_in_proportion(qtbot):
    result = lime(parts=parts((0.2, -0.1)))
    chart = shown(qtbot, LimeBars(result, LIGHT))
    assert {"0.83", "55.0 %", "64.9 %", "+20.0", "−10.0"} <= set(texts(chart))
    start, end = span_of(chart, LIGHT.toward, chart.canvas.spots[-2])
    left, zero = span_of(chart, LIGHT.away, chart.canvas.spots[-1])
    assert start == pytest.approx(zero, abs=3)
    assert end - start == pytest.approx(2 * (zero - left), abs=5)


def test_an_estimate_never_reads_as_exact():
    result = shap(margin=0.0001)
    assert Amounts.of(result).estimate(result.parts[0]) == "+1.50 ± 0.01"


def test_the_anchor_shows_rule_certificate_path_and_exceptions(qtbot):
    chart = shown(qtbot, AnchorSearch(anchor()), height=480)
    assert {
        "income ≤ 3000",
        "debt = 2",
        "≥ 95.3 %  seen 97.0 %",
        "96.0 %  of 1,200",
        "repaid",
    } <= set(texts(chart))
    coverage, precision = chart.trade_off.path.getData()
    assert (list(coverage), list(precision)) == ([1.0, 0.4, 0.2], [0.3, 0.8, 0.97])
    assert len(chart.trade_off.points.data) == 4


def test_exceptions_as_sentences_and_as_pictures(qtbot):
    def with_input(value):
        return anchor(tabular=False, counterexamples=(Counterexample(value, (1,), "bad"),))

    chart = shown(qtbot, AnchorSearch(with_input("not a good film")), height=480)
    assert "not a good film" in texts(chart)
    regions, magenta = (
        Regions(np.tile(np.arange(3).repeat(8), (32, 1))),
        np.uint8([[[255, 0, 255]]]),
    )
    chart.thumbnails = Thumbnails(
        Painting(picture=speckled()[:32, :24], regions=regions, fill=magenta)
    )
    chart.show_result(with_input((True, False, True)))
    assert where(pixels(chart.grab().toImage()), "#ff00ff").sum() > 1000


def test_pointer_and_keys_reach_parts_and_the_table(qtbot):
    result = shap()
    chart, hovered = shown(qtbot, Waterfall(result)), []
    chart.part_hovered.connect(hovered.append)
    qtbot.mouseMove(chart.viewport(), chart.canvas.spots[2].area.center().toPoint())
    qtbot.keyClick(chart, Qt.Key.Key_Down)
    assert chart.accessibleDescription() == "column 2 = 2\n+0.25 log-odds, toward “default”"
    qtbot.mouseMove(chart.viewport(), QPoint(1, 1))
    assert hovered == [result.parts[1], result.parts[2], None]
    qtbot.keyClick(chart, Qt.Key.Key_Return)
    table = chart.findChild(QTableWidget)
    assert [table.item(row, 1).text() for row in range(5)] == [
        "−1.00",
        "+1.50",
        "−0.50",
        "+0.25",
        "0.25",
    ]


def test_a_highlight_marks_only_the_overlapping_row(qtbot):
    chart = shown(qtbot, Waterfall(shap()))
    before = pixels(chart.grab().toImage())
    chart.highlight(Part(index=0, name="joined", label="joined", columns=(1, 7)))
    rows = np.flatnonzero((pixels(chart.grab().toImage()) != before).any(axis=(1, 2)))
    band = chart.canvas.spots[2].area
    assert (rows[0], rows[-1]) == pytest.approx((band.top(), band.bottom()), abs=2)


def test_words_and_regions_match_by_place():
    word = Part(index=0, name="a", label="a", spans=((0, 3), (9, 12)))
    assert same_part(word, replace(word, index=4, spans=((10, 20),)))
    assert not same_part(word, replace(word, spans=((3, 9),)))
    region = replace(word, spans=(), segment=0)
    assert same_part(region, region)
    assert not same_part(region, replace(region, segment=1))


def test_a_right_to_left_name_is_set_apart_from_its_bounds():
    assert [run.text for run in label_runs("28 < العمر ≤ 37", "العمر")] == [
        "28 < ",
        "العمر",
        " ≤ ",
        "37",
    ]


def test_ticks_are_round_and_inside():
    assert round_ticks(-0.33, 0.51, 5) == pytest.approx([-0.2, 0, 0.2, 0.4])
    assert round_ticks(7, 7, 5) == [7]


@pytest.mark.parametrize(
    "name",
    [
        "Age of the oldest credit line in months",
        "age_of_the_oldest_credit_line_in_months",
        "AgeOfTheOldestCreditLineInMonthsAtSigning",
    ],
)
def test_a_long_name_is_folded_and_loses_no_letter(qapp, name):
    canvas, label = Canvas(LIGHT), f"173 < {name} ≤ 231"
    canvas.name(0, QRectF(0, 0, 200, TWO_LINES), *label_runs(label, name), room=200)
    (first, above), (second, below) = canvas.texts
    assert (first + second).replace(" ", "") == label.replace(" ", "")
    assert max(above.right(), below.right()) <= 201
    assert above.bottom() < below.top()


def test_a_charts_table_is_copied_as_a_spreadsheet_pastes_it(qtbot, qapp):
    chart = shown(qtbot, Waterfall(shap((1.6, -0.6), names=("=cmd()", "age"))))
    chart.show_table()
    next(each for each in chart.findChildren(QPushButton) if "Copy" in each.text()).click()
    _, _, first, second, _ = (line.split("\t") for line in qapp.clipboard().text().splitlines())
    assert first[0].startswith("'=cmd()")
    assert (float(first[1]), float(second[1])) == (1.6, -0.6)


@pytest.mark.parametrize("by_button", [False, True])
def test_a_charts_menu_closes_when_its_result_goes(qtbot, by_button):
    chart = shown(qtbot, Waterfall(shap((1.6, -0.6))))
    qtbot.addWidget(button := ShareButton(chart))
    if by_button:
        button.findChild(QMenu).popup(QPoint())
    else:
        chart.contextMenuEvent(
            QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint())
        )
    chart.show_result(shap((1.0, -0.2)))
    assert QApplication.activePopupWidget() is not None
    chart.show_result(None)
    assert QApplication.activePopupWidget() is None


def test_a_weight_that_rounds_to_nothing_has_no_sign_or_colour():
    amounts = Amounts(is_probability=True, decimals=1)
    said = [(amounts.weight(each), amounts.tone(each)) for each in (-0.0004, 0.0004, -0.0006)]
    assert said == [("0.0", "faint"), ("0.0", "faint"), ("−0.1", "away")]


def test_a_long_name_leaves_a_tables_numbers_in_sight(qtbot):
    chart = shown(qtbot, Waterfall(shap((1.6, -0.6), names=("a long name " * 20, "age"))))
    chart.show_table()
    table = chart.findChild(QTableWidget)
    qtbot.waitExposed(table)
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert table.rowHeight(1) > 1.5 * table.rowHeight(2)
