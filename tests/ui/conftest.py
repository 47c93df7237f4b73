import gc

import pytest
from PySide6.QtCore import QEvent, QLocale
from PySide6.QtWidgets import QFileDialog

from tests.ui import dangling
from tests.ui.driver import Driver
from xai_desktop.catalogue import current_language
from xai_desktop.tasks.lane import workers
from xai_desktop.ui.app import application
from xai_desktop.ui.jobs import scheduler
from xai_desktop.ui.theme import theme
from xai_desktop.ui.window import Window


@pytest.fixture(autouse=True)
def no_leaked_workers(qapp):
    """Also keeps the collector, which may free Qt objects, off the workers."""
    gc.disable()
    yield
    scheduler().wait(patience=5)
    scheduler().release(5)
    for thread in workers():
        thread.join(5)
    gc.collect(0)
    gc.enable()
    assert not workers()


@pytest.fixture(autouse=True)
def english_afterwards(qapp):
    """Qt keeps a language's words, notation and fonts."""
    yield
    if QLocale().language() not in (QLocale.Language.English, QLocale.Language.C):
        application("en")


@pytest.fixture
def start(qtbot, qapp, no_leaked_workers):
    """Starts real windows, and in the language in use, and gives a `Driver` for each."""
    windows = []

    def start(**options):
        application(current_language().tag)
        windows.append(window := Window(**options))
        window.resize(1366, 768)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return Driver(window, qtbot)

    yield start
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    left = dangling.layout_items()
    for window in windows:
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    theme().set_mode("system")
    assert left == []


@pytest.fixture
def app(start):
    return start()


@pytest.fixture
def saving_to(monkeypatch):
    def saving_to(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        return path

    return saving_to
