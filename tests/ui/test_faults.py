"""An unexpected exception: a calm message, the work on disk, and a log with no customer in it."""

import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QWidget

from xai_desktop import faults, paths
from xai_desktop.cli import main
from xai_desktop.files.saved import read_work
from xai_desktop.ui.app import hosting
from xai_desktop.workspace.commands import SetCase
from xai_desktop.workspace.state import Source

PRIVATE = "Applicant 4471 earns 51,300"


def stumble(*_, **__):
    try:
        {}[PRIVATE]
    except KeyError as error:
        raise ValueError(f"could not convert {PRIVATE}") from error


def assert_names_the_code_only(log):
    assert "builtins.ValueError" in log
    assert "Caused by builtins.KeyError" in log
    assert "test_faults" in log
    assert "stumble" in log
    assert "4471" not in log
    assert str(paths.user_folder().parent) not in log


def test_a_fault_in_the_window_keeps_the_work_at_once(app, take_log):
    app.opener.open_source(Source(example="iris"))
    app.settle()
    name = app.workspace.pairing.columns[0].name
    app.workspace.apply(SetCase(replace(app.workspace.state, edits={name: 6.25})))
    note, button = app.window.fault_note, app.window.welcome.drop_zone.open_button
    with hosting(app.window):
        button.pressed.connect(stumble)
        button.pressed.emit()
        app.until(note.isVisible)
    assert "you can go on" in note.text()
    assert "4471" not in note.text()
    assert [each.text() for each in note.buttons] == ["Show the log"]
    (kept,) = (paths.user_folder() / "recovery").glob("*.xai")
    assert read_work(kept).case.edits == {name: 6.25}
    assert_names_the_code_only(take_log())
    app.settle()
    assert app.view.shap.result.done


def test_a_fault_in_a_job_is_told_in_its_pane(app, monkeypatch, take_log):
    monkeypatch.setattr("xai_desktop.engine.case.Case.lime", stumble)
    app.open()
    assert "you can go on" in app.view.panes["lime"].message.text()
    assert "4471" not in app.view.panes["lime"].message.text()
    assert app.view.shap.result.done
    assert_names_the_code_only(take_log())


def test_a_fault_on_another_thread_is_told(app, take_log):
    with hosting(app.window):
        threading.Thread(target=stumble).start()
        app.until(app.window.fault_note.isVisible)
    assert_names_the_code_only(take_log())


def test_a_fault_in_painting_does_not_feed_itself(app, take_log):
    broken = type("Broken", (QWidget,), {"paintEvent": stumble})()
    broken.setMinimumHeight(20)
    with hosting(app.window):
        app.window.centralWidget().layout().insertWidget(2, broken)
        app.until(app.window.fault_note.isVisible)
        app.qtbot.wait(300)
        broken.hide()
    assert take_log().count("builtins.ValueError") < 10


def test_a_fault_in_saving_cannot_keep_the_window_open(app, monkeypatch, take_log):
    app.open()
    app.workspace.apply(SetCase(replace(app.workspace.state, edits={"debt": 3})))
    monkeypatch.setattr("xai_desktop.workspace.saved.project.gathered", stumble)
    assert not app.window.close()
    assert app.window.saving.text().startswith("Your work is not saved. Something went")
    assert app.window.close()
    assert_names_the_code_only(take_log())


def test_a_command_says_where_the_log_is(monkeypatch, capsys, take_log):
    monkeypatch.setattr("xai_desktop.cli.explain.run", stumble)
    assert main(["explain", "--example", "iris", "--row", "0", "--method", "shap"]) == 1
    out, said = capsys.readouterr()
    assert not out
    assert said.count("\n") == 1
    assert str(faults.log_file()) in said
    assert_names_the_code_only(take_log())


def test_a_users_own_code_is_not_named(take_log):
    with pytest.raises(ZeroDivisionError) as caught:
        exec(compile("def for_4471(): 1 / 0\nfor_4471()", "4471.py", "exec"), {"__name__": "4471"})
    faults.record(caught.value)
    assert "4471" not in take_log()


def test_the_log_stays_small(monkeypatch, take_log):
    monkeypatch.setattr(faults, "_LOG_BYTES", 1000)
    for _ in range(100):
        faults.record(ValueError())
    assert sum(file.stat().st_size for file in faults.log_folder().iterdir()) <= 2000
    assert "ValueError" in take_log()


def test_a_native_crash_leaves_its_place():
    crash = "from xai_desktop import faults; import os; faults.record_crashes(); os.abort()"
    subprocess.run([sys.executable, "-c", crash], cwd=paths.user_folder(), capture_output=True)
    assert "Aborted" in (faults.log_folder() / "crashes.log").read_text("utf-8")
