"""What is put off runs once, and neither keeps nor calls a deleted widget."""

import gc
import weakref

from PySide6.QtCore import QEvent, QTimer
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


def test_it_runs_once_and_leaves_no_timer(qtbot):
    later(widget := Counted(), widget.count)
    assert widget.calls == 0
    qtbot.waitUntil(lambda: not widget.findChildren(QTimer))
    assert widget.calls == 1


def test_a_widget_that_is_deleted_first_is_freed(qapp):
    later(widget := Counted(), widget.count)
    widget.deleteLater()
    reference = weakref.ref(widget)
    del widget
    assert is_freed(qapp, reference)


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
