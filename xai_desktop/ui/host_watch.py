"""Notices when a model in a process of its own has crashed or gone silent, and can end it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from xai_desktop.ui.session import Session

SILENT_SECONDS = 10.0
_LOOK_MS = 250
_GRACE_MS = 700  # a call that is merely slow may end by itself, which saves loading it again


class HostWatch(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.trouble = ""  # what to tell the user, beside Restart
        self._silent = False
        self._looking = QTimer(self, interval=_LOOK_MS)
        self._looking.timeout.connect(self._look)
        session.opened_changed.connect(self._follow_opened)
        session.host_stopped.connect(self._say)
        self._follow_opened()

    def interrupt(self) -> None:
        """After Stop: ends the model's process, if the call under way does not return."""
        runner = self._session.runner
        began = runner.step_began

        def end() -> None:
            if runner.step_began == began:
                self._end_process()
                self._say("The model did not answer, so it was stopped.")

        if began is not None and self._looking.isActive():
            QTimer.singleShot(_GRACE_MS, self, end)

    def restart(self) -> None:
        """The next prediction starts a new process."""
        self._end_process()
        self.clear()

    def clear(self) -> None:
        self._say("")

    def _end_process(self) -> None:
        if restart := self._restarter():
            restart()

    def _restarter(self) -> Callable[[], None] | None:
        return getattr(self._session.opened and self._session.opened.model, "restart", None)

    def _follow_opened(self) -> None:
        self.clear()
        self._looking.start() if self._restarter() else self._looking.stop()

    def _look(self) -> None:
        began = self._session.runner.step_began
        silent = began is not None and time.perf_counter() - began > SILENT_SECONDS
        if silent and not self._silent:
            self._say(f"The model has not answered for {SILENT_SECONDS:g} seconds. It may hang.")
            self._silent = True
        elif self._silent and not silent:
            self.clear()

    def _say(self, text: str) -> None:
        self._silent = False
        if text != self.trouble:
            self.trouble = text
            self.changed.emit()
