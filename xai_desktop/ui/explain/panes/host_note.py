"""Says when a model in a process of its own has crashed or gone silent, and can end it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal

from xai_desktop.ui.session import Session
from xai_desktop.ui.widgets import InlineMessage

SILENT_SECONDS = 10.0
_LOOK_MS = 250
_GRACE_MS = 700  # a call that is merely slow may end by itself, which saves loading it again


class HostNote(InlineMessage):
    restart_requested = Signal()
    reopen_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._silent = False
        self._looking = QTimer(self, interval=_LOOK_MS)
        self._looking.timeout.connect(self._look)
        session.pairing_changed.connect(self._follow_pairing)
        session.host_stopped.connect(self._say)
        self._follow_pairing()

    def interrupt(self) -> None:
        """After Stop: ends the model's process, if the call under way does not return."""
        runner = self._session.runner
        began = runner.step_began

        def end() -> None:
            if runner.step_began == began:
                self.end_process()
                self._say("The model did not answer, so it was stopped.")

        if began is not None and self._restarter():
            QTimer.singleShot(_GRACE_MS, self, end)

    def end_process(self) -> None:
        """The next prediction starts a new one."""
        if restart := self._restarter():
            restart()

    def _restarter(self) -> Callable[[], None] | None:
        return getattr(self._session.pairing and self._session.pairing.model, "restart", None)

    def _follow_pairing(self) -> None:
        self.clear()
        self._looking.start() if self._restarter() else self._looking.stop()

    def _look(self) -> None:
        began = self._session.runner.step_began
        silent = began is not None and time.perf_counter() - began > SILENT_SECONDS
        if silent and not self._silent:
            self._say(f"The model has not answered for {SILENT_SECONDS:g} seconds. It may hang.")
        elif self._silent and not silent:
            self.clear()
        self._silent = silent

    def _say(self, text: str) -> None:
        self._silent = False
        outdated = getattr(self._session.pairing and self._session.pairing.model, "outdated", None)
        if outdated and outdated():
            self.show_message(text, "error", [("Open it again", self.reopen_requested.emit)])
        else:
            self.show_message(text, "error", [("Restart", self.restart_requested.emit)])
