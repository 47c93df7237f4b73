"""A double click starts the app with that one file."""

import re

import pytest
from PySide6.QtWidgets import QLabel

from tests.install.user_files import OWN_TYPES, TESTS
from xai_desktop.ui.app import launch


@pytest.fixture
def double_click(app):
    def start(extension):
        launch(app.window, [str(OWN_TYPES[extension])], None)
        return app.window

    return start


def test_these_are_the_types_that_are_registered():
    listed = (TESTS.parent / "packaging" / "xai-desktop.xml").read_text("utf-8")
    assert re.findall(r'pattern="\*(.*)"', listed) == list(OWN_TYPES)


def test_saved_work_opens(app, double_click):
    window = double_click(".xai")
    assert "Opening…" in [each.text() for each in window.welcome.findChildren(QLabel)]
    app.until(lambda: window.windowTitle().startswith("project.xai"))
    app.until(lambda: window.status_line.label.text() != "Opening…")


def test_a_package_asks_about_its_signer(app, double_click):
    window = double_click(".xaipack")
    app.until(lambda: window.signer_page and window.signer_page.isVisible())


def test_answers_wait_for_their_lesson_and_then_go_on(app, double_click):
    lessons = double_click(".xaianswers").view("lessons")
    app.until(lambda: "Open that lesson" in lessons.message.text())
    assert lessons.isVisible()
    lessons.open_files([str(OWN_TYPES[".xailesson"])])
    app.until(lambda: lessons.room.teaching.sitting and lessons.room.teaching.sitting.sheet.guesses)


def test_stop_gives_up_a_lesson_that_has_not_begun_to_open(app, double_click):
    window = double_click(".xailesson")
    window.stop()
    app.until(lambda: window.built("explain") and window.status_line.label.text() != "Opening…")
    assert window.built("lessons") is None


def test_stop_gives_up_saved_work_at_any_step_of_reading(app):
    workspace = app.window.workspace
    workspace.reopening.open(OWN_TYPES[".xai"])
    app.window.stop()
    app.until(lambda: not workspace.saver.jobs.busy)
    assert workspace.saver.path is None


def test_news_stays_in_the_status_line_until_the_status_changes(app):
    line = app.window.status_line
    app.window.tell("Saved")
    app.window.opening.reading.status_changed.emit()
    assert line.label.text() == "Saved"
    app.window.workspace.reopen(OWN_TYPES[".xai"])
    app.until(lambda: line.label.text() != "Saved")


def test_a_lesson_opens(app, double_click):
    window = double_click(".xailesson")
    assert "Opening…" in [each.text() for each in window.welcome.findChildren(QLabel)]
    assert window.built("lessons") is None  # its libraries load beside the window
    lessons = window.view("lessons")
    app.until(lambda: lessons.room and lessons.room.page and lessons.room.page.isVisible())
    assert lessons.room.place == "lesson"


def test_the_note_of_saved_answers_does_not_follow_into_the_contents(app, double_click, tmp_path):
    lessons = double_click(".xailesson").view("lessons")
    app.until(lambda: lessons.guest)
    lessons.room.teaching.save_answers(tmp_path / "mine.xaianswers")
    app.until(lambda: "Hand that file in" in lessons.message.text())
    lessons.show_contents()
    assert lessons.message.text() == ""
