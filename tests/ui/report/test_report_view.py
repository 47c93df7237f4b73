"""The Report tab, in the real window."""

import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QFileDialog

from tests.cli.test_report import word_text
from tests.reported_work import VERSION_4
from tests.ui import looks
from tests.ui.driver import paired, people
from tests.ui.saved.test_saving import reopen
from xai_desktop.engine.choices import Choices
from xai_desktop.ui.overview.charts.groups import GroupFigures
from xai_desktop.ui.overview.pins import HOMES
from xai_desktop.workspace.commands import AddPairing, Choose, PinExhibit, SetOutline
from xai_desktop.workspace.report import Outline, Remark, Request

ALT = Qt.KeyboardModifier.AltModifier


def shown(app):
    app.window.show_view("report")
    view = app.window.view("report")
    app.until(lambda: not view.status().busy and not view.page.growing.isActive())
    return view


def test_its_menu_goes_with_it(app):
    app.window.show_view("report")
    app.workspace.begin(paired(table=people(60)))
    (menu := shown(app).add.menu()).popup(app.window.pos())
    assert menu.isVisible()
    app.window.show_view("explain")
    assert not menu.isVisible()


def test_it_is_written_reordered_and_undone_by_keyboard(app):
    app.window.show_view("report")
    app.workspace.begin(paired(table=people(60)))
    view = shown(app)
    app.window.menus.report.trigger()
    assert "nothing to export" in view.news.text()
    app.click(view.empty.own)
    app.qtbot.keyClicks(view.focusWidget(), "<b>One")
    view.add_remark(is_heading=True)
    app.qtbot.keyClicks(view.focusWidget(), "Two")
    app.type(view.page.title, "Ours")
    one, two = Remark("<b>One"), Remark("Two", True)
    assert view.outline == Outline(title="Ours", entries=(one, two))
    assert app.workspace.saver.flush()
    assert app.window.windowTitle().startswith("•")

    (lines := view.contents.list).setFocus()
    app.press(Qt.Key.Key_Up, ALT)
    assert (view.outline.entries, lines.currentRow(), lines.item(0).text()) == (
        (two, one),
        0,
        "Two",
    )
    lines.model().moveRow(QModelIndex(), 0, QModelIndex(), 2)  # as a drop does
    assert (view.outline.entries, lines.item(1).text()) == ((one, two), "Two")
    app.qtbot.waitUntil(lambda: view.page.widgets[0].y() < view.page.widgets[1].y())
    app.press(Qt.Key.Key_Delete)
    assert view.outline.entries == (one,)
    for _ in range(6):
        app.window.menus.undo.trigger()
    assert (view.outline, view.empty.isVisible()) == (Outline(), True)


@pytest.mark.slow
def test_a_pinned_card_leads_back_to_its_page_and_is_exported_from_there(app, saving_to, tmp_path):
    app.window.show_view("report")
    app.workspace.begin(paired(table=people(120)))
    state = app.workspace.document.current
    pin = Request("approval_by_group", state.token, replace(state.choices, by="home"))
    lost = replace(pin, choices=replace(pin.choices, by="job"))
    app.workspace.apply(SetOutline(Outline(entries=(pin, lost))))
    view = shown(app)
    card, failed = view.page.widgets
    assert (card.chart.result is not None, "no column “job”" in failed.message.text()) == (
        True,
        True,
    )
    assert not looks.clipped(app.window)
    view.contents.list.setCurrentRow(0)
    app.qtbot.keyClick(view.contents.list, Qt.Key.Key_Return)
    validate = app.window.view("validate")
    assert (validate.isVisible(), validate.switch.value()) == (True, "fairness")
    assert validate.choices.by == "home"
    path = saving_to(tmp_path / "a.docx")
    app.window.menus.report.trigger()
    app.until(path.exists)
    text = word_text(path)
    assert (view.isVisible(), "<b>x</b>" in text, "no column “job”" in text) == (True, True, True)


@pytest.mark.slow
def test_the_standard_report_is_one_click_and_one_step(app):
    app.open(table=people(150))
    app.workspace.apply(Choose(replace(app.workspace.document.current.choices, by="home")))
    view = shown(app)
    app.click(view.empty.standard)
    app.until(lambda: view.outline.entries)
    shown(app)
    headings = [each.text for each in view.outline.entries if isinstance(each, Remark)]
    assert (headings[0], "Is it fair?" in headings, "Two models" in headings) == (
        "How good is it?",
        True,
        False,
    )
    assert all(card.chart.result for _, card in view.page.cards)
    assert not looks.clipped(app.window)
    app.workspace.undo()
    assert view.empty.isVisible()


@pytest.mark.slow
def test_every_card_of_the_overview_is_pinned_and_reported_as_it_was_shown(
    app, saving_to, tmp_path
):
    app.open(table=people(60))
    app.window.show_view("overview")
    overview = app.window.view("overview")
    app.until(lambda: overview.status().text == "Done")
    overview.groups.filter.setText("debt > 40")
    overview.groups.filter.textEdited.emit("")
    overview.effects.plot(1)
    app.until(lambda: overview.status().text == "Done")
    tables = {}
    for page in overview.pages:
        overview.show_page(page)
        for card in (card for card in overview.pins if card.isVisible()):
            app.click(overview.pins[card])
            assert overview.pins[card].isChecked()
            if getattr(card, "chart", None) and card.chart.result:
                tables[type(card.chart)] = card.chart.table()
    whole = {type(each.chart): each.chart for each in overview.report_content().sections}
    assert whole[GroupFigures].table() == tables[GroupFigures]
    overview.groups.filter.setText("")
    overview.groups.filter.textEdited.emit("")
    view = shown(app)
    elsewhere = {"residuals", "words", "pictures", "mean-heat", "class-pictures"}
    assert {pin.chart for pin in view.outline.pinned} == HOMES.keys() - elsewhere
    assert {kind: view.findChild(kind).table() for kind in tables} == tables
    path = saving_to(tmp_path / "a.docx")
    app.click(view.export)
    app.until(path.exists)
    assert "How one column pushes (age)" in word_text(path)


@pytest.mark.slow
def test_newer_data_is_one_action(app, monkeypatch, tmp_path):
    reopen(app, shutil.copytree(VERSION_4, tmp_path / "moved") / "project.xai")
    app.until(lambda: len(app.workspace.pairings) == 2)
    view = shown(app)
    people(400).tail(200).to_csv(july := tmp_path / "july.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(july), ""))
    (action,) = view.renew.menu().actions()
    action.trigger()
    app.until(lambda: app.opening.message.text() and not view.status().busy)
    assert "1 pin of single rows" in app.opening.message.text()
    assert "july.csv" in view.page.widgets[2].note.text()
    app.workspace.undo()
    assert not app.opening.message.text()
    app.workspace.redo()


@pytest.mark.slow
def test_going_to_a_pin_keeps_the_choices_that_it_does_not_read(app):
    app.open(table=people(60))
    workspace = app.workspace
    workspace.apply(PinExhibit(Request("metrics", workspace.document.current.token)))
    workspace.apply(Choose(Choices(rows="age > 40", by="home", trends=(("debt", "rising"),))))
    shown(app).page.opened.emit(0)
    assert workspace.document.current.choices == Choices(by="home", trends=(("debt", "rising"),))


@pytest.mark.slow
def test_a_removed_model_takes_its_comparisons_along_and_says_so(app):
    app.open(table=people(60))
    workspace = app.workspace
    workspace.apply(AddPairing(paired(table=people(60))))
    own, other = (state.token for state in workspace.document.states)
    kept, compared = Request("metrics", own), Request("swaps", own, Choices(other_model=other))
    workspace.apply(SetOutline(Outline(entries=(kept, compared, Request("metrics", other)))))
    app.window.project.remove.trigger()
    assert workspace.document.outline.entries == (kept,)
    assert "2 pins" in app.opening.message.text()
    workspace.undo()
    assert (len(workspace.document.outline.entries), app.opening.message.text()) == (3, "")


@pytest.mark.slow
def test_a_case_and_a_single_finding_have_pins(app, tmp_path):
    app.open(table=people(60))
    app.click(app.view.header.pin)
    assert app.workspace.document.pin_of_case()
    app.workspace.undo()
    assert not app.view.header.pin.isChecked()
    app.window.show_view("overview")
    overview = app.window.view("overview")
    app.until(lambda: overview.status().text == "Done")
    (finding, pin), *others = overview.summary.findings.pins
    app.click(pin)
    assert (pin.isChecked(), {each.isChecked() for _, each in others}) == (True, {False})
    view = shown(app)
    [pinned] = view.outline.entries
    app.workspace.apply(PinExhibit(replace(pinned, finding="overfitted")))
    app.window.saving.report_to(path := tmp_path / "a.docx")
    app.until(path.exists)
    assert finding.text in (text := word_text(path))
    assert not any(each.text in text for each, _ in others)
    assert "no longer makes this finding" in text
