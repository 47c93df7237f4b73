"""The wait before a file's own part of the app can show anything, as after a double click."""

from collections.abc import Callable
from typing import Any

from xai_desktop.messages import tr
from xai_desktop.tasks.jobs import Jobs, OnError
from xai_desktop.workspace.status import Status

_NAME = "reading"


class FileReading:
    """It takes its turn among the other `jobs`, so a file that is being saved is read whole."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self.status_changed = jobs, jobs.busy_changed

    @property
    def status(self) -> Status | None:
        return Status(tr("Opening…"), busy=True) if self._jobs.running(_NAME) else None

    def start(
        self, read: Callable[[], Any], on_result: Callable[[Any], object], on_error: OnError
    ) -> None:
        self._jobs.call(_NAME, read, on_result, on_error)

    def stop(self) -> None:
        self._jobs.cancel(_NAME)
