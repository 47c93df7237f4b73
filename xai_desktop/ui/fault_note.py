"""Catches what no pane has caught: the work is put on disk, and the user is told calmly."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from xai_desktop import faults
from xai_desktop.errors import XaiError
from xai_desktop.messages import tr
from xai_desktop.ui.widgets import InlineMessage


def show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(faults.log_folder()))


class FaultNote(InlineMessage):
    _raised = Signal(str, bool)

    def __init__(self, keep_work: Callable[[], object]) -> None:
        super().__init__(closable=True)
        self._keep_work = keep_work
        # Later, and on this thread: the fault may come from a worker, or from halfway into a paint.
        self._raised.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def report(self, error: BaseException) -> None:
        """Safe on any thread."""
        self._raised.emit(faults.problem(error), not isinstance(error, XaiError))

    @contextmanager
    def catching(self) -> Iterator[None]:
        hooks = sys.excepthook, threading.excepthook, sys.unraisablehook
        sys.excepthook = lambda _kind, error, _trace: self.report(error)
        threading.excepthook = lambda caught: self.report(caught.exc_value or caught.exc_type())
        sys.unraisablehook = lambda caught: faults.record(caught.exc_value or caught.exc_type())
        try:
            yield
        finally:
            sys.excepthook, threading.excepthook, sys.unraisablehook = hooks

    def _tell(self, text: str, unexpected: bool) -> None:
        if text == self.text():  # showing it anew would repaint, which may be what fails
            return
        actions = [(tr("Show the log"), show_log)] if unexpected else []
        self.show_message(text, "warning" if unexpected else "error", actions)
        self._keep_work()
