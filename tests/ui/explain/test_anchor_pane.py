from dataclasses import replace

import numpy as np
import pytest

from tests.ui.chart_samples import anchor, assert_legible, shown, texts
from xai_desktop.engine.overview.rule_book import BookRule, RuleBook, _chosen
from xai_desktop.engine.rules import LooserRule
from xai_desktop.ui.methods.anchor import AnchorPane
from xai_desktop.ui.overview.charts.rule_book import Rules


@pytest.mark.parametrize(
    ("rows", "share", "badge"),
    [
        (1200, 0.96, "certified"),
        (20, 0.9, "short on real rows"),
        (1200, 0.76, "fails on real rows"),
    ],
)
def test_the_badge_and_the_reports_heading_go_by_the_real_rows(qtbot, rows, share, badge):
    pane = shown(qtbot, AnchorPane(), 440, 290)
    pane.show_result(anchor(real_rows=rows, real_precision=share))
    assert pane.badge.text() == badge
    assert pane.chart.heading()[1].startswith("Certified" if share > 0.95 else "Not borne out")


@pytest.mark.parametrize("size", [(440, 330), (790, 560)])
def test_the_trade_off_gives_each_looser_rule_with_its_interval(qtbot, size):
    figures = {"draws": 500, "real_rows": 480, "real_precision": 0.85}
    clauses = anchor().clauses
    looser = (
        LooserRule(clauses=clauses, precision=0.9, lower=0.87, upper=0.93, coverage=0.3, **figures),
        LooserRule(clauses=(), precision=0.8, lower=0.76, upper=0.83, coverage=1.0, **figures),
    )
    pane = shown(qtbot, AnchorPane(), *size)
    pane.show_result(anchor(trade_off=looser))
    assert "or 30.0 % at 90 %" in " ".join(" ".join(texts(pane.chart)).split())
    pane.panels.set_value("trade-off")
    pane.set_expanded(False)
    assert_legible(pane.chart)
    said = " ".join(" ".join(texts(pane.chart)).split())
    assert "(87 % to 93 %)" in said
    assert "(76 % to 83 %)" in said
    assert ["no condition", ""] in [row[:2] for row in pane.chart.table()]


def test_the_rule_book_passes_over_contradicted_rules_or_flags_them(qtbot):
    everyone, half = np.ones(200, bool), np.arange(200) < 100
    sound = BookRule(anchor(), 0, half, half, everyone)
    contradicted = BookRule(anchor(real_precision=0.76), 1, everyone, everyone, everyone)
    assert _chosen([contradicted, sound], 6) == (sound,)
    assert _chosen([contradicted], 6) == (contradicted,)
    entries = sound, contradicted, replace(sound, kept=np.arange(200) % 4 > 0)
    entries += (replace(sound, kept=np.arange(200) > 6),)
    book = RuleBook(
        entries=entries, searches=3, finding_rows=200, testing_rows=200, seed=0, progress=1.0
    )
    chart = shown(qtbot, Rules(book), 900, 420)
    assert texts(chart).count("fails on real rows") == 2
    assert texts(chart).count("short on real rows") == 1
    assert chart.note().startswith("2 of these fail on real rows")
    assert_legible(chart)
