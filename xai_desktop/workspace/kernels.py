"""Compiles the fast paths in the background. Until then, models are asked directly."""

import threading

from xai_desktop.tasks import Jobs
from xai_desktop.tasks.jobs import OnError


class Kernels:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.changed = jobs, jobs.busy_changed
        self._stopping = threading.Event()

    @property
    def compiling(self) -> bool:
        return self.jobs.busy

    def compile(self, on_error: OnError) -> None:
        def compile_kernels() -> None:
            from xai_desktop.engine.compiled import warm_up

            warm_up(self._stopping)

        self.jobs.call("kernels", compile_kernels, lambda _: None, on_error)

    def stop(self) -> None:
        self._stopping.set()
