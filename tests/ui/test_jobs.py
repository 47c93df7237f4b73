"""What is put off runs once, and never keeps a deleted widget in memory."""

import gc
import weakref

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QWidget

from xai_desktop.ui.jobs import later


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
