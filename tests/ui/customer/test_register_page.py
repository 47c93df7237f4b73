from datetime import date, timedelta

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QWidget

from tests.lending.audit.laptops import OwnScorecard, enter, packaged, served
from tests.lending.register.branch import filled, inspected, sql, work
from tests.ui.looks import clipped, unnamed, unreachable
from xai_desktop.lending.audit.period import Period
from xai_desktop.lending.register.store import Register, default_path
from xai_desktop.ui.app import application
from xai_desktop.ui.customer.register import auditing
from xai_desktop.ui.customer.register.audit_dialog import AuditDialog
from xai_desktop.ui.customer.register.page import RegisterPage
from xai_desktop.ui.jobs import scheduler
from xai_desktop.ui.widgets import IconButton, column
from xai_desktop.ui.widgets.tabbing import move_focus
from xai_desktop.workspace.workspace import Workspace


class Host(QWidget):
    def focusNextPrevChild(self, forward):
        return move_focus(self, forward)


def ago(days):
    return date.today() - timedelta(days)


@pytest.fixture
def register(tmp_path):
    return Register(tmp_path / "r.sqlite")


@pytest.fixture
def show(qtbot, register):
    application()
    workspace, window = Workspace(scheduler()), Host()
    qtbot.addWidget(window)

    def show():
        page = RegisterPage(lambda: register, workspace, lambda: "Officer 9")
        window.setLayout(column(page))
        window.resize(1350, 640)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(page.isActiveWindow)
        settle()
        return page

    yield show
    workspace.close()


def settle():
    scheduler().wait(patience=30)


def listed(page):
    settle()
    return [each.reference for each in page.list.entries]


def history(page):
    settle()
    application().processEvents()
    return [each.text() for each in page.history.findChildren(QLabel) if each.isVisible()]


def choose(page, text):
    page.search.setText(text)
    settle()
    page.list.pick_first()
    settle()


def test_search_filters_and_history(show, register, qtbot):
    enter(register, ago(33), work("N-1", "Zoë <b>One"))
    enter(register, ago(2), work("N-2", "Customer 2", issued=True))
    review = {"override": "referred", "note": "Ask for payslips"}
    enter(register, ago(1), work("N-3", "Customer 3"))
    enter(register, ago(1), work("N-3", "Customer 3", strong=True))
    enter(register, ago(0), work("N-3", "Customer 3", strong=True, review=review))
    page, opened = show(), []
    page.chosen.connect(opened.append)
    assert (listed(page), page.list.current()) == (["N-3", "N-2", "N-1"], None)
    for which, references in (("waiting", ["N-3"]), ("due", ["N-1", "N-3"])):
        page.show_only(which)
        assert listed(page) == references
    assert "Overdue by 3 days" in page.list.model().index(0).data()
    qtbot.keyClicks(page.search, "zoe")
    assert listed(page) == ["N-1"]
    assert "Zoë <b>One" in history(page)
    page.search.setText("customer 2")
    assert (listed(page), "choose All" in page.empty.text()) == ([], True)
    choose(page, "n-3")
    shown = history(page)
    assert "Note: Ask for payslips" in shown
    at = shown.index("Yearly income")
    assert shown[at + 1 : at + 3] == ["$36,000", "$80,000"]
    assert (clipped(page), unnamed(page), unreachable(page)) == ([], [], [])
    page.history.open_buttons[3].click()
    qtbot.keyClick(page.list, Qt.Key.Key_Return)
    assert [each.number for each in opened] == [3, 5]


@pytest.mark.slow
def test_keys_that_outrun_the_search_pick_from_its_answer(show, register, qtbot):
    filled(register.path, 3)
    page = show()
    qtbot.keyClicks(page.search, "customer 2")
    qtbot.keyClick(page.search, Qt.Key.Key_Down)
    assert "Customer 2" in history(page)
    assert page.list.hasFocus()


@pytest.mark.slow
def test_a_changed_entry_is_shown_as_such_and_cannot_be_opened(show, register):
    filled(register.path, 1)
    for (name,) in sql(register.path, "SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(register.path, f"DROP TRIGGER {name}")
    sql(register.path, "UPDATE entries SET facts = replace(facts, 'due\":\"2', 'due\":\"x')")
    choose(page := show(), "")
    assert any("Entry 1 is not as it was written" in each for each in history(page))
    assert page.history.open_buttons == {}


def test_it_follows_another_window(show, register):
    page = show()
    assert "register is empty" in page.empty.text()
    Register(register.path).add("decision", work())
    page._watch.timeout.emit()
    assert listed(page) == ["N-1"]
    choose(page, "")
    Register(register.path).erase(1, "Officer 2")
    page._watch.timeout.emit()
    assert listed(page) == []
    assert "Customer 1" not in history(page)


@pytest.mark.slow
def test_erasing_asks_first_and_offers_namesakes(show, register):
    for reference, name in (("A-1", "Same Name"), ("A-2", "same name"), ("A-3", "Same Name")):
        register.add("decision", work(reference, name))
    page, erased = show(), []
    page.erased.connect(erased.append)
    choose(page, "A-1")
    for confirms in (False, True):
        page.history.erase.click()
        settle()
        dialog = page.erase_dialog
        assert (sorted(dialog.namesakes), dialog.cases(), clipped(dialog)) == ([2, 3], [1], [])
        dialog.namesakes[2].click()
        dialog.go.click() if confirms else dialog.reject()
        settle()
        assert register.last() == (5 if confirms else 3)
    assert (erased, listed(page)) == ([1, 2], ["A-3"])
    assert register.history(1)[-1].officer == "Officer 9"


@pytest.mark.slow
def test_check_and_backup(show, register, tmp_path, monkeypatch):
    filled(register.path, 2)
    (stick := tmp_path / "stick").mkdir()
    folders = [str(stick)]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: folders.pop())
    tools = show().upkeep
    assert tools.last_backup.text() == "Not backed up yet"
    for _ in range(2):  # it asks only once
        tools.back_up.click()
        settle()
    assert [inspected(each).total for each in stick.iterdir()] == [2, 2]
    assert all(str(date.today()) in each.name for each in stick.iterdir())
    assert tools.last_backup.text().startswith("Last backup today")
    stick.rename(tmp_path / "pulled out")
    tools.back_up.click()
    settle()
    assert "could not be saved" in tools.message.text()
    assert [each.text() for each in tools.message.buttons] == ["Choose another folder…"]
    tools.check.click()
    settle()
    assert "is whole" in tools.message.text()
    sql(register.path, "UPDATE personal SET casework = '{}' WHERE number = 2")
    tools.check.click()
    settle()
    assert "Entry 2 was changed" in tools.message.text()


@pytest.mark.slow
def test_the_dialog_refuses_days_in_the_wrong_order(show):
    page = show()
    dialog = AuditDialog(page, [], "")
    assert dialog.period() == Period(date.today().replace(day=1), date.today())
    dialog.start.setDate(QDate(2020, 3, 2))
    dialog.end.setDate(QDate(2020, 3, 1))
    assert not dialog.go.isEnabled()
    dialog.end.setDate(QDate(2020, 3, 2))
    assert (dialog.go.isEnabled(), str(dialog.period())) == (True, "2020-03-02")


@pytest.mark.slow
def test_an_audit_can_be_stopped_and_asks_before_code_runs(
    show, register, tmp_path, monkeypatch, qtbot
):
    package, applicants = packaged(tmp_path, OwnScorecard)
    enter(register, ago(0), served(package, applicants.at(0)), package=package)
    package.close()
    other, report = filled(tmp_path / "other.sqlite", 2), tmp_path / "audit.html"
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(other.path)], ""))
    monkeypatch.setattr(AuditDialog, "exec", lambda dialog: dialog.add.click() or True)
    monkeypatch.setattr(auditing, "ask_for_path", lambda *_: report)
    tools = show().upkeep
    tools.audit.click()
    tools.stop_button.click()
    settle()
    qtbot.wait(20)
    assert not report.exists()
    tools.audit.click()
    qtbot.waitUntil(lambda: tools.message.text().startswith("Saved"), timeout=30_000)
    assert "3 applications" in report.read_text("utf-8")
    assert "no consent was given" in report.read_text("utf-8")
    tools.message.buttons[0].click()
    qtbot.waitUntil(lambda: tools.message.text().startswith("Saved"), timeout=30_000)
    assert "1 entry of 3 agrees" in report.read_text("utf-8")


def test_backups_that_are_opened_are_audited_without_this_laptops_register(
    app, tmp_path, monkeypatch, qtbot
):
    filled(default_path(), 5)
    sent = [filled(tmp_path / f"{at}.sqlite", at).path for at in (1, 2)]
    report, offered = tmp_path / "audit.html", []

    def answer(dialog):
        offered.extend(each.text() for each in dialog.findChildren(QLabel))
        return True

    monkeypatch.setattr(AuditDialog, "exec", answer)
    monkeypatch.setattr(auditing, "ask_for_path", lambda *_: report)
    app.window.opening.open_files(list(map(str, sent)))
    message = app.window.audit_note.message
    qtbot.waitUntil(lambda: message.text().startswith("Saved"), timeout=30_000)
    assert message.isVisible()
    assert "This laptop's" not in offered
    assert "3 entries · 2 registers" in report.read_text("utf-8")


def test_an_audit_needs_a_register(qtbot, tmp_path):
    application()
    qtbot.addWidget(parent := QWidget())
    dialog = AuditDialog(parent, [tmp_path / "a.sqlite"], "", has_own=False)
    assert dialog.go.isEnabled()
    dialog.findChild(IconButton).click()
    assert not dialog.go.isEnabled()
