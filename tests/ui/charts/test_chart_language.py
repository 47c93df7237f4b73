import re

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from tests.languages import install, reworded
from tests.ui.chart_samples import anchor, lime, shap, shown, texts
from xai_desktop.lessons.texts import Term
from xai_desktop.ui.charts.anchor_search import AnchorSearch
from xai_desktop.ui.charts.canvas import Run, breakable, slot, width, with_runs, wrapped
from xai_desktop.ui.charts.lime_bars import LimeBars
from xai_desktop.ui.charts.waterfall import Waterfall
from xai_desktop.ui.glossary import in_order
from xai_desktop.ui.theme import LIGHT

CHINESE = "模型对这个案例（第3行）的预测是“违约”，概率为12.5%。请检查收入、负债和年龄。"


def test_chinese_wraps_though_never_before_a_stop_or_inside_a_number(qapp):
    lines = wrapped(Run(CHINESE), 90, 20)
    assert "".join(line.text for line in lines) == CHINESE
    assert max(map(width, lines)) <= 90
    pieces = breakable(CHINESE)
    assert {"12.5%。", "（第", "行）", "“违", "约”，"} <= set(pieces)
    assert breakable("at  12,5\u00a0%\nor more") == ["at ", "12,5\u00a0% ", "or ", "more"]


def test_styled_pieces_stand_where_the_language_puts_them():
    first, second = Run("1", "good"), Run("2", "bad")
    runs = with_runs(Run(f"{slot(1)} vor {slot(0)}", "muted"), [first], [second])
    assert runs == [second, Run(" vor ", "muted"), first]


def test_no_chart_writes_a_decimal_point_in_german(qtbot):
    install("de", reworded(str))
    for kind, result in (
        (Waterfall, shap(margin=0.02)),
        (LimeBars, lime()),
        (AnchorSearch, anchor()),
    ):
        chart = shown(qtbot, kind(result, LIGHT), height=520)
        cells = [cell for row in chart.table() for cell in row]
        said = "\n".join([*texts(chart), *cells, *(spot.text for spot in chart.canvas.spots)])
        assert re.search(r"\d,\d", said)
        assert re.findall(r"\d\.\d{1,2}\b|\b0\.\d+", said) == []


def test_a_copied_table_has_numbers_that_a_german_spreadsheet_reads(qtbot):
    install("de", {})
    chart = shown(qtbot, Waterfall(shap((1.5, -0.5)), LIGHT))
    chart.show_table()
    next(each for each in chart.findChildren(QPushButton) if "Copy" in each.text()).click()
    rows = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert [row[1] for row in rows[2:4]] == ["+1,50", "-0,50"]


def test_the_glossary_is_in_the_language_s_order(qapp):
    def order(language, *names):
        install(language, {})
        return [key for key, _ in in_order({name: Term(name, "", "") for name in names})]

    assert order("de", "Zufall", "Änderung", "beam") == ["Änderung", "beam", "Zufall"]
    assert order("zh", "中", "锚", "背") == ["背", "锚", "中"]
