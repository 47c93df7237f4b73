import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from tests.ui.driver import paired, people, risk
from tests.ui.looks import clipped, unnamed, unreachable
from xai_desktop.workspace.commands import AddPairing
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.state import Source

PEOPLE = people()


def page(app, topic):
    tab = next(each.tab for each in TOPICS if each.name == topic)
    app.window.show_view(tab, topic)
    view = app.window.view(tab)
    app.until(lambda: not view.status().busy)
    return view, {card.exhibit.name: card for card in view.page.cards}


def click_line(app, card, start):
    app.qtbot.wait(20)  # for the page to be laid out
    spot = next(each for each in card.chart.canvas.spots if each.text.startswith(start))
    app.click(card.chart.viewport(), spot.area.center().toPoint())


def test_a_filter_a_pin_and_the_rows_behind_a_line(app):
    app.open()
    view, cards = page(app, "fairness")
    assert view.page.obstacle.isVisible()
    assert app.window.width() == 1366
    view.choose({"by": "home"})
    app.type(view.bar.fields["rows"].line, "age > 40")
    app.press(Qt.Key.Key_Return)
    app.until(lambda: not view.status().busy)
    card, older = cards["approval_by_group"], PEOPLE[PEOPLE.age > 40]
    rates = {
        each["level"]: each["approval_rate"]["value"] for each in card.chart.result.json["groups"]
    }
    assert rates["rent"] == pytest.approx(np.mean(risk(older[older.home == "rent"]) < 0.5))
    app.click(card.pin)
    [pinned] = app.workspace.document.outline.pinned
    assert (pinned.choices.rows, pinned.choices.by) == ("age > 40", "home")

    click_line(app, card, "rent")
    app.settle()
    browser = app.view.browser
    assert browser.isVisible()
    assert sorted(browser.list.rows) == older.index[older.home == "rent"].tolist()
    assert app.workspace.state.row == browser.list.rows[0]
    browser.picked.dismissed.emit()
    app.settle()
    assert len(browser.list.rows) == len(PEOPLE)


@pytest.mark.slow
def test_a_click_on_the_cheapest_cutoff_sets_it_everywhere(app):
    app.open()
    view, cards = page(app, "cutoff")
    card = next(
        each
        for each in cards.values()
        if any(line.chooses for line in each.chart.result.table.lines)
        and not each.chart.result.drawing
    )
    line = next(each for each in card.chart.result.table.lines if str(each.values[0]) == "Cheapest")
    click_line(app, card, "Cheapest")
    assert app.workspace.pairing.model.cutoff == line.chooses["cutoff"] < 0.5
    app.workspace.undo()
    assert "50.0 %" in view.decision.text()


@pytest.mark.slow
@pytest.mark.parametrize("example", ["loans", "diabetes", "iris", "reviews"])
def test_every_page_is_whole_and_works_from_the_keyboard(app, example):
    app.opener.open_source(Source(example=example))
    app.settle()
    pairing = app.workspace.pairing
    names = [key for key in pairing.table.select_dtypes("number") if key != pairing.outcome]
    for topic in TOPICS:
        view, _ = page(app, topic.name)
        if pairing.by_columns:
            split = f"{names[1]} > {pairing.table[names[1]].median()}"
            trends = ((names[0], "rising"),)
            view.choose({"by": names[1], "split": split, "trends": trends})
        app.until(lambda view=view: not view.status().busy)
        assert (
            any(each.display for each in view.work.showings.values()) or view.page.obstacle.text()
        )
        assert (topic.name, clipped(view), unnamed(view), unreachable(view)) == (
            topic.name,
            [],
            [],
            [],
        )


@pytest.mark.slow
def test_what_waits_for_a_choice_offers_it_once(app):
    app.open()
    view, cards = page(app, "behaviour")
    first, second = (card for card in cards.values() if card.is_waiting)
    assert (first.isVisible(), second.isVisible()) == (True, False)
    app.click(first.next_steps.findChild(QPushButton))
    trends = view.bar.fields["trends"]
    assert trends.popover.isVisible()
    spot, box = QPointF(), trends.boxes["debt"]
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(box, QWheelEvent(spot, spot, QPoint(), QPoint(0, -120), *keys, False))
    assert not view.choices.trends  # scrolling through the list states nothing
    trends.popover.close()
    view.choose({"trends": (("debt", "falling"),)})
    app.until(lambda: not view.status().busy)
    assert (first.next_steps.isVisible(), second.isVisible()) == (False, True)
    assert page(app, "data")[0].page.next_steps.labels == ["Add data…", "Split by a column…"]


@pytest.mark.slow
def test_naming_a_class_brings_up_no_comparison_group(app):
    app.open()
    view, _ = page(app, "quality")
    app.click(view.decision)
    (form := view.decision_form).names[0].setText("repaid")
    form.names[0].editingFinished.emit()
    assert "repaid" in app.workspace.pairing.model.class_names
    assert form.comparison.isHidden()


@pytest.mark.slow
def test_a_swap_keeps_the_filter(app):
    app.open()
    first = app.workspace.pairing
    app.workspace.apply(AddPairing(paired(lambda rows: first.model.predict(rows)[:, ::-1])))
    view, _ = page(app, "models")
    view.choose({"rows": "age > 40"})
    app.click(view.bar.fields["model"].swap)
    assert (app.workspace.pairing.base, view.choices.rows) == (first.base, "age > 40")
