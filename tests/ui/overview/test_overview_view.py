import time

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from tests.ui.driver import classify, paired, people, risk
from xai_desktop.workspace.opening import Pieces, advance
from xai_desktop.workspace.state import Source

LEFT = Qt.MouseButton.LeftButton


def overview(app, what=None):
    app.window.show_view("overview")
    app.workspace.begin(what or paired(table=people(60)))
    return settled(app)


def settled(app):
    view = app.window.view("overview")
    app.until(lambda: not view.status().busy)
    return view


def shown(app, view, page):
    app.click(
        next(
            b
            for b in view.switch.findChildren(QPushButton)
            if b.text() == page.title.text and b.isVisible()
        )
    )
    QApplication.processEvents()
    return page


def assert_all_drawn(view):
    assert view.status().text == "Done"
    sections = view.report_content().sections
    for _, text, chart, *_ in sections:
        assert text
        if chart:
            header, *rows = chart.table()
            assert all(len(row) == len(header) for row in rows)
            assert not chart.image().isNull()
            assert not any("nan" in said.split() for said, _ in chart.canvas.texts)
            chart.close()
    return {title: text for title, text, *_ in sections}


def drag(app, chart, *corners):
    app.qtbot.mousePress(chart.viewport(), LEFT, pos=corners[0])
    for corner in corners[1:]:
        app.qtbot.mouseMove(chart.viewport(), corner)
    app.qtbot.mouseRelease(chart.viewport(), LEFT, pos=corners[-1])


def some_point(chart):
    places = (QPoint(x, y) for x in range(100, chart.width(), 6) for y in range(40, 200, 6))
    return next(place for place in places if chart.point_at(QPointF(place)) is not None)


@pytest.mark.slow
def test_a_user_works_through_the_pages(app):
    view, table = overview(app), people(60)
    notes = assert_all_drawn(view)
    assert len(notes) == 14
    assert "all 60 rows" in notes["What pushes predictions"]

    summary = view.summary
    summary.cutoff.setValue(40)
    app.until(lambda: not view.status().busy)
    flagged = sum(int(row[2]) for row in summary.confusion.chart.table()[1:])
    assert flagged == (risk(table) >= 0.2).sum()

    ranking = shown(app, view, view.columns).importance.chart.table()
    assert (ranking[1][0], ranking[1][3]) == ("debt", "Needs a tree model")

    groups = shown(app, view, view.groups)
    assert {row[0]: int(row[1]) for row in groups.figures.chart.table()[1:]} == dict(
        table["home"].value_counts()
    )
    app.type(groups.filter, "nothing > 3")
    settled(app)
    assert "no column “nothing”" in groups.points.message.text()
    app.type(groups.filter, "")
    settled(app)
    QApplication.processEvents()
    chart = groups.points.chart
    right, middle = chart.width() - 1, chart.height() // 2
    drag(
        app,
        chart,
        QPoint(right - 10, middle),
        QPoint(1, middle),
        QPoint(1, 1),
        QPoint(right, 1),
        QPoint(right, middle),
    )
    comparison = settled(app).work.result("groups")
    assert [group.name for group in comparison.groups] == ["Selected", "The rest"]
    assert risk(table)[comparison.codes == 0].min() > risk(table)[comparison.codes == 1].max()

    chart = shown(app, view, view.effects).dependence.chart
    ticks, place = chart.canvas.texts, QPointF(some_point(chart))
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        chart.viewport(), QWheelEvent(place, place, QPoint(), QPoint(0, 240), *still, False)
    )
    zoomed = chart.canvas.texts
    drag(app, chart, QPoint(300, 100), QPoint(280, 100))
    assert ticks != zoomed != chart.canvas.texts
    place = some_point(chart)
    said = chart.describe(chart.point_at(QPointF(place)))
    app.click(chart.viewport(), place)
    assert app.view.isVisible()
    assert said.startswith(f"debt = {table['debt'][app.workspace.state.row]}\n")


@pytest.mark.slow
def test_a_cluster_is_joined_everywhere_and_split_again(app):
    table = people(60)
    view = overview(
        app,
        paired(
            lambda t: classify(t.assign(debt=t["owed"] / 4 + t["debt"] / 2)),
            table.assign(owed=2 * table["debt"]),
        ),
    )
    page = shown(app, view, view.columns)

    def press(text):
        QApplication.processEvents()
        app.click(
            next(b for b in page.findChildren(QPushButton) if b.text() == text and b.isVisible())
        )
        settled(app)

    press("Join everywhere")
    assert app.workspace.state.groups == (("debt", "owed"),)
    assert page.importance.chart.table()[1][0] == "debt + owed"
    press("Split again")
    assert app.workspace.state.groups == ()


@pytest.mark.slow
def test_a_hidden_overview_asks_nothing_and_a_stopped_one_resumes(app):
    calls = []

    def counted(table):
        calls.append(len(table))
        return classify(table)

    view = app.window.view("overview")
    app.open(counted, people(60))
    assert not view.work.tasks
    app.window.show_view("overview")
    app.until(lambda: view.work.result("effects"))
    for pause, resume in (
        (lambda: app.window.show_view("explain"), lambda: app.window.show_view("overview")),
        (app.window.stop, app.window.start),
    ):
        pause()
        app.until(lambda: not app.workspace.scheduler.busy)
        app.qtbot.wait(100)
        before = len(calls)
        app.qtbot.wait(100)
        assert len(calls) == before
        resume()
        assert view.status().busy
    app.window.stop()
    app.window.show_view("explain")
    view.report(lambda content: None)
    assert len(settled(app).work.result("effects").rows) == 60


def test_a_slow_model_waits_for_start(app):
    def slow(table):
        time.sleep(0.002 * len(table))
        return classify(table)

    view = overview(app, paired(slow, people(60)))
    assert view.summary.confusion.chart.result
    assert view.work.result("effects") is None
    app.click(view.slow_note.buttons[0])
    app.until(lambda: view.work.result("effects"))
    app.window.stop()
    assert "a sample of" in view.summary.leaders.note.text()
    assert settled(app).status().can_start


@pytest.mark.slow
def test_the_size_of_the_samples_is_shown_and_can_be_changed(app):
    view = overview(app)
    assert view.samples.currentText() == "Usual samples"
    assert "against all 60 background rows" in view.summary.leaders.note.text()
    view.samples.activated.emit(0)
    assert settled(app).samples.currentText() == "Small samples"
    assert "10 of 60 background rows, whose error is in" in view.summary.leaders.note.text()


@pytest.mark.slow
def test_odd_columns_without_labels(app):
    table = people(24).assign(
        result=None,
        debt=[np.nan, *range(0, 92, 4)],
        empty=np.nan,
        flag=[True, False] * 12,
        kind=pd.Categorical(["=1+1", None, "b"] * 8),
        day=pd.date_range("2020-01-01", periods=24),
    )
    view = overview(app, paired(risk, table, classes=None))
    assert "Needs known outcomes" in assert_all_drawn(view)["How far off it is"]
    page = shown(app, view, view.groups)
    for at in range(len(table.columns)):
        page.column.setCurrentIndex(at)
        page.column.activated.emit(at)
        assert sum(group.size for group in settled(app).work.result("groups").groups) == 24
    page = shown(app, view, view.effects)
    for at in range(page.plotted.count()):
        page.plot(at)
        if at == 0:
            assert "missing" in [text for text, _ in page.dependence.chart.canvas.texts]


def test_one_row_and_a_constant_model(app):
    view = overview(app, paired(lambda t: np.full((len(t), 2), 0.5), people(1)[["debt", "result"]]))
    for page in view.pages:
        shown(app, view, page)
    assert {name for name, task in view.work.tasks.items() if task.problem} == {"rules"}
    assert "at least 20 rows" in view.rules.rules.message.text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "section"),
    [
        ("iris", "Rule book"),
        ("diabetes", "How far off it is"),
        ("reviews", "Words that matter most"),
        ("sticker", "Right and wrong"),
    ],
)
def test_every_example_fills(app, example, section):
    view = overview(app, advance(Pieces(Source(example=example)))[1])
    assert section in assert_all_drawn(view)
