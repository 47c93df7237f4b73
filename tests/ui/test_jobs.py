"""What is put off runs once, and neither keeps nor calls a deleted widget."""

import gc
import weakref

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from tests.ui.customer.test_signer_page import RIGHT, STAMP
from xai_desktop.ui.customer.signer_page import SignerPage
from xai_desktop.ui.jobs import later, scheduler
from xai_desktop.ui.lessons import own_lessons
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.classroom.kept import KeptDraft


class Counted(QWidget):
    calls = 0

    def count(self):
        self.calls += 1


def is_freed(qapp, reference):
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return reference() is None


def test_it_runs_once(qtbot):
    later(widget := Counted(), widget.count)
    assert widget.calls == 0
    qtbot.waitUntil(lambda: widget.calls > 0)
    qtbot.wait(10)
    assert widget.calls == 1


def test_a_widget_that_is_deleted_first_is_freed_and_not_called(qapp, qtbot):
    called = []
    later(widget := Counted(), lambda held=widget: called.append(held))
    delete(widget)
    reference = weakref.ref(widget)
    del widget
    qtbot.waitUntil(lambda: is_freed(qapp, reference))
    assert not called


def test_a_kept_lesson_is_not_offered_on_a_page_that_has_gone(monkeypatch):
    monkeypatch.setattr(own_lessons, "kept_drafts", lambda: [KeptDraft("a", "Debt")])
    own = own_lessons.OwnLessons((), note := InlineMessage())
    delete(note)
    scheduler().wait()
    assert own.menu.isEmpty()


def test_a_package_is_not_opened_once_its_signers_page_has_gone():
    page, opened = SignerPage(STAMP), []
    page.trusted.connect(lambda: opened.append(True))
    page.fingerprint.setText(RIGHT)
    page.confirm.click()
    delete(page)
    scheduler().wait()
    assert not opened


def test_a_call_may_hold_the_last_reference_to_its_widget(qapp, qtbot):
    later(widget := Counted(), widget.count)
    reference = weakref.ref(widget)
    del widget
    qtbot.waitUntil(lambda: is_freed(qapp, reference))
