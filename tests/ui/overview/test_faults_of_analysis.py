"""What the Overview once dropped, overstated or printed over itself."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_1samp

from tests.ui import looks
from tests.ui.driver import paired, people, risk
from tests.ui.overview.test_overview_view import overview, settled, shown
from xai_desktop import Explainer
from xai_desktop.engine.model import Model
from xai_desktop.engine.overview.rule_book import BookRule, RuleBook
from xai_desktop.lending.policy import parse_policy
from xai_desktop.ui.app import application
from xai_desktop.ui.charts.anchor_rule import certificate
from xai_desktop.ui.overview.charts.cases import Words
from xai_desktop.ui.overview.charts.quality import AtCutoff, Confusion
from xai_desktop.ui.overview.charts.rule_book import Rules
from xai_desktop.workspace.overview.analyses import PickedCases
from xai_desktop.workspace.overview.quality import Answers, quality
from xai_desktop.workspace.rows import Scored

TABLE = people(60)


def drawn(qtbot, kind, result):
    application()
    qtbot.addWidget(chart := kind(result))
    chart.resize(900, 420)
    chart.show()
    assert looks.clipped(chart) == []
    return chart, [text for text, _ in chart.canvas.texts]


def predicted_bad(chart):
    return {row[0]: row[2].split(" (")[0] for row in chart.table()[1:]}


@pytest.mark.slow
def test_the_report_has_the_groups_on_screen_with_their_filter(app):
    view = overview(app)
    page = shown(app, view, view.groups)
    page.split.click()
    app.type(page.filter, "debt < 45")
    settled(app)
    shown(app, view, view.summary)
    reports = []
    view.report(reports.append)
    app.until(lambda: reports)
    sections = {each.title: each for each in reports[0].sections}
    share = (risk(TABLE)[TABLE["debt"] < 45] > 0.5).mean()
    assert (
        predicted_bad(sections["How the groups fare"].chart)["Selected"] == f"{100 * share:.1f} %"
    )
    for title in ("How the groups fare", "What sets them apart"):
        assert "where debt < 45" in sections[title].text


@pytest.mark.slow
def test_a_policys_cutoff_decides_in_explain_and_groups_and_the_slider_yields(app):
    risks = risk(TABLE)
    view = overview(app)
    app.workspace.lending.set_policy(parse_policy('adverse_class = "bad"\ncutoff = 0.2'))
    assert settled(app).summary.cutoff.value() == 40
    assert not view.summary.cutoff.isEnabled()
    page = shown(app, view, view.groups)
    page.split.click()
    settled(app)
    assert predicted_bad(page.figures.chart) == {"All rows": f"{100 * (risks >= 0.2).mean():.1f} %"}
    assert "“bad” from 20.0 % upward" in page.figures.note.text()
    page.points.chart.row_chosen.emit(int(np.flatnonzero((risks > 0.2) & (risks < 0.5))[0]))
    app.settle()
    assert app.view.header.prediction.label == app.view.anchor.result.target == "bad"


@pytest.mark.slow
def test_the_slider_and_the_class_set_the_decision_for_every_tab(app):
    view, workspace = overview(app), app.workspace
    effects, slider = view.work.result("effects"), view.summary.cutoff
    slider.setSliderDown(True)
    slider.setSliderPosition(40)
    flagged = sum(int(row[2]) for row in view.summary.confusion.chart.table()[1:])
    assert (flagged, workspace.decision.cutoff) == ((risk(TABLE) >= 0.2).sum(), None)
    slider.setSliderDown(False)
    assert (workspace.decision.event, workspace.decision.cutoff) == ("bad", 0.2)
    assert settled(app).work.result("effects") is effects  # they do not depend on it
    view.target.activated.emit(0)
    assert (workspace.decision.event, settled(app).summary.cutoff.value()) == ("good", 160)
    for _ in range(2):
        workspace.undo()
    assert (settled(app).work.output, slider.value()) == (1, 100)


@pytest.mark.slow
def test_the_findings_of_93_columns_are_readable(app):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 93))).add_prefix("Operating margin before tax ")
    table.iloc[:, 1:40:2] = table.iloc[:, :40:2].to_numpy() + 0.1 * random.normal(size=(60, 20))
    total = lambda rows: rows.iloc[:, :40].sum(axis=1)  # noqa: E731
    app.window.show_view("overview")
    app.workspace.begin(paired(total, table.assign(result=total(table)), classes=None))
    view = app.window.view("overview")
    app.until(lambda: view.work.result("review") or view.work.waiting)
    view.start()
    app.until(lambda: view.work.result("review"))
    view.stop()
    app.qtbot.wait(50)
    found = view.summary.findings.findings
    assert sum(each.code == "shared" for each in found) == 3
    assert "17 more sets of columns share credit" in [str(each.title) for each in found]
    assert looks.clipped(view.summary) == []
    assert view.summary.leaders.chart.geometry().bottom() < view.summary.leaders.note.y()


def test_a_rule_that_fails_on_real_rows_leads_with_its_real_figure(qtbot):
    anchor = Explainer(lambda rows: 1.0 * (rows["debt"] > 50), TABLE[["debt"]]).anchor({"debt": 90})
    rows = np.arange(200)
    entry = BookRule(anchor, 0, rows < 100, rows < 100, rows < 76)
    sizes = {"searches": 1, "finding_rows": 200, "testing_rows": 200, "seed": 0, "progress": 1.0}
    chart, texts = drawn(qtbot, Rules, RuleBook(entries=(entry,), **sizes))
    assert anchor.certified
    assert texts[:2] == ["Rules that hold on real rows", "0 of 1"]
    assert {"76.0 %", "fails on real rows"} <= set(texts)
    assert "certified" not in " ".join([*texts, chart.note()]).casefold()
    assert chart.canvas.spots[-1].text.splitlines()[1].startswith("It holds for 76.0 % (95 %")
    assert certificate(replace(anchor, real_rows=2, real_precision=1.0))[-1].value == "2 of 2"


def test_a_word_of_one_or_two_texts_has_its_count_and_interval(qtbot):
    texts = ["superb", "dull film", "dull and long", "a film", "long film", "a long one"]

    def mood(batch):
        return [1.0 * ("superb" in text) - ("dull" in text) * len(text) / 20 for text in batch]

    explainer = Explainer(mood, texts, kind="text")
    pick = explainer.pick(texts, 6, samples=128)
    chart, said = drawn(qtbot, Words, PickedCases(pick, np.arange(6), 6, tuple(texts)))
    rows = {row[0]: row[3:] for row in chart.table()[1:]}
    dull = [p.weight for each in pick.explanations for p in each.parts if p.name == "dull"]
    margin = np.ptp(ttest_1samp(dull, 0).confidence_interval()) / 2
    assert rows["superb"] == ["none", "1"]
    assert (float(rows["dull"][0][2:]), rows["dull"][1]) == (pytest.approx(margin, abs=0.01), "2")
    assert any(text.endswith(f"{rows['dull'][0]}  in 2") for text in said)

    coverage = certificate(explainer.anchor("superb film", band=0.1))[1]
    low, high = binomtest(1, 6).proportion_ci()
    assert coverage.aside.strip() == "1 of 6"
    assert f"interval {100 * low:.1f} % to {100 * high:.1f} %" in coverage.meaning


@pytest.mark.parametrize("occurring", [3, 30])
def test_the_confusion_matrix_shows_a_class_that_is_only_predicted(qtbot, occurring):
    """Of a picture model's 1,000 classes."""
    model = Model(predict=len, classes=tuple(range(1000)), output="probability")
    truth = np.repeat(np.arange(occurring), 2)
    said = np.where(truth == 0, 900, truth)
    scored = Scored(model, np.eye(1000)[said], said, truth.astype(float))
    chart, _ = drawn(qtbot, Confusion, AtCutoff(quality(Answers.of(scored), 0), None))
    header, first, *rest = chart.table()
    assert (header[-1], first[0], first[-1], len(rest)) == (
        "Predicted 900",
        "Really 0",
        "2",
        occurring,
    )
    cells = [
        spot.text.splitlines() for spot in chart.canvas.spots if spot.text.startswith("Really")
    ]
    counts = {name: int(figures.split()[0]) for name, figures in cells}
    assert sum(counts.values()) == len(truth)
    assert counts[f"Really 0, predicted {900 if occurring == 3 else '20 others'}"] == 2
