"""Says when a model in a process of its own has crashed or gone silent, and can end it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal

from xai_desktop.messages import tr
from xai_desktop.ui.jobs import later
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.workspace.document import lane_of
from xai_desktop.workspace.opening import Pieces
from xai_desktop.workspace.workspace import Workspace

SILENT_SECONDS = 10.0
_LOOK_MS = 250
_GRACE_MS = 700  # a call that is merely slow may end by itself, which saves loading it again


class HostNote(InlineMessage):
    restart_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._silent = False
        self._looking = QTimer(self, interval=_LOOK_MS)
        self._looking.timeout.connect(self._look)
        workspace.pairing_changed.connect(self._follow_pairing)
        workspace.host_stopped.connect(self._say)
        self._follow_pairing()

    def interrupt(self) -> None:
        """After Stop: ends the model's process, if the call under way does not return."""
        began = self._step_began()

        def end() -> None:
            if self._step_began() == began:
                self.end_process()
                self._say(tr("The model did not answer, so it was stopped."))

        if began is not None and self._restarter():
            later(self, end, _GRACE_MS)

    def end_process(self) -> None:
        """The next prediction starts a new one."""
        if (restart := self._restarter()) and self._workspace.pairing:
            self._workspace.scheduler.write_off(lane_of(self._workspace.pairing))
            restart()

    def _step_began(self) -> float | None:
        pairing = self._workspace.pairing
        return self._workspace.scheduler.step_began(lane_of(pairing)) if pairing else None

    def _reopen(self) -> None:
        assert self._workspace.pairing is not None
        source = self._workspace.pairing.source
        self._workspace.opener.change(lambda _: Pieces(source))

    def _restarter(self) -> Callable[[], None] | None:
        return getattr(self._workspace.pairing and self._workspace.pairing.model, "restart", None)

    def _follow_pairing(self) -> None:
        self.clear()
        self._looking.start() if self._restarter() else self._looking.stop()

    def _look(self) -> None:
        began = self._step_began()
        silent = began is not None and time.perf_counter() - began > SILENT_SECONDS
        if silent and not self._silent:
            self._say(
                tr(
                    "The model has not answered for {seconds:g} seconds. It may hang.",
                    seconds=SILENT_SECONDS,
                )
            )
        elif self._silent and not silent:
            self.clear()
        self._silent = silent

    def _say(self, text: str) -> None:
        self._silent = False
        outdated = getattr(
            self._workspace.pairing and self._workspace.pairing.model, "outdated", None
        )
        if outdated and outdated():
            self.show_message(text, "error", [(tr("Open it again"), self._reopen)])
        else:
            self.show_message(text, "error", [(tr("Restart"), self.restart_requested.emit)])
