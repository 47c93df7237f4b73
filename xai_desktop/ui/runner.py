"""The only place that starts background work.

A job is a generator of snapshots. One worker thread steps the jobs and keeps each one's newest
snapshot; a timer on the GUI thread hands those on. Only the job that currently holds a key is
ever looked at, so the result of a replaced request has no way to the screen.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

_THREAD_NAME = "xai-worker"
_POLL_MS = 3
_FRAME_SECONDS = 1 / 30
_DRAW_PATIENCE = 0.05  # the longest that the worker holds back while the window draws
_NOTHING = object()


@dataclass(eq=False)
class _Job:
    steps: Callable[[], Iterator[Any]]
    priority: int
    iterator: Iterator[Any] | None = None
    fresh: Any = _NOTHING
    error: BaseException | None = None
    finished: bool = False
    seconds: float = 0.0
    next_frame: float = 0.0

    def is_due(self) -> bool:
        has_news = self.fresh is not _NOTHING
        return self.finished or (has_news and time.perf_counter() >= self.next_frame)


class _Listener(NamedTuple):
    on_result: Callable[[Any], None]
    on_error: Callable[[BaseException], None]


@dataclass(eq=False)
class _Queue:
    """All that the worker can reach; it touches no Qt object."""

    jobs: dict[str, _Job] = field(default_factory=dict)
    changed: threading.Condition = field(default_factory=threading.Condition)
    drawn: threading.Event = field(default_factory=threading.Event)
    retired: bool = False
    step_began: float | None = None

    def work(self) -> None:
        while job := self._next_job():
            self._step(job)
            with _spent_lock:
                _spent.add(job)
                del job

    def _step(self, job: _Job) -> None:
        started = self.step_began = time.perf_counter()
        try:
            job.iterator = job.iterator or job.steps()
            snapshot = next(job.iterator, _NOTHING)
        except BaseException as error:  # a user's model may even call exit()
            snapshot, job.error = _NOTHING, error
        with self.changed:
            self.step_began = None
            job.seconds += time.perf_counter() - started
            if snapshot is _NOTHING:
                job.finished = True
            else:
                job.fresh = snapshot

    def _next_job(self) -> _Job | None:
        # Drawing beside a busy Python thread takes three times as long.
        self.drawn.wait(_DRAW_PATIENCE)
        with self.changed:
            while not self.retired:
                waiting = (job for job in self.jobs.values() if not job.finished)
                if job := min(waiting, key=lambda job: (job.priority, job.seconds), default=None):
                    return job
                self.changed.wait()
        return None


# A job may hold the last reference to a closed dialog, which no worker may be the one to free.
_spent: set[_Job] = set()
_spent_lock = threading.Lock()


def free_spent_jobs() -> None:
    """Call it on the GUI thread."""
    with _spent_lock:
        jobs = list(_spent)
        _spent.clear()
    del jobs  # outside the lock: ending a generator may take a while


def workers() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


class Runner(QObject):
    """Runs the lowest `priority` first; equal priorities share the time evenly."""

    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._queue = _Queue()
        self._listeners: dict[str, _Listener] = {}
        self._thread: threading.Thread | None = None
        self._retired: list[threading.Thread] = []
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._deliver)
        self.destroyed.connect(lambda: self.reset())  # no thread outlives its owner

    @property
    def busy(self) -> bool:
        return bool(self._queue.jobs)

    @property
    def step_began(self) -> float | None:
        """When the step under way began, by `time.perf_counter`; it may be of a cancelled job."""
        return self._queue.step_began

    def running(self, key: str) -> bool:
        return key in self._queue.jobs

    def stream(
        self,
        key: str,
        steps: Callable[[], Iterator[Any]],
        on_result: Callable[[Any], None],
        on_error: Callable[[BaseException], None],
        priority: int = 0,
    ) -> None:
        """Replace the job at `key`. The last snapshot always arrives; others may be skipped."""
        queue = self._queue
        self._listeners[key] = _Listener(on_result, on_error)
        with queue.changed:
            queue.jobs[key] = _Job(steps, priority)
            queue.changed.notify()
        if self._thread is None:
            queue.drawn.set()
            # A daemon, so that a model that hangs cannot keep the process alive.
            self._thread = threading.Thread(target=queue.work, name=_THREAD_NAME, daemon=True)
            self._thread.start()
        if not self._timer.isActive():
            self._timer.start()
            self.busy_changed.emit(True)

    def call(
        self,
        key: str,
        function: Callable[[], Any],
        on_result: Callable[[Any], None],
        on_error: Callable[[BaseException], None],
        priority: int = 0,
    ) -> None:
        """`stream` for a job of one step."""
        self.stream(key, lambda: iter([function()]), on_result, on_error, priority)

    def set_priority(self, key: str, priority: int) -> None:
        if (job := self._queue.jobs.get(key)) and job.priority != priority:
            job.priority, job.seconds = priority, 0.0

    def cancel(self, *keys: str) -> None:
        with self._queue.changed:
            for key in keys:
                self._queue.jobs.pop(key, None)
                self._listeners.pop(key, None)

    def reset(self) -> None:
        """Drop every job, and leave the worker behind in case it is stuck in one."""
        queue, self._queue = self._queue, _Queue()
        with queue.changed:
            queue.retired = True
            queue.jobs.clear()
            queue.changed.notify()
        self._listeners.clear()
        queue.drawn.set()
        threads = [*self._retired, self._thread]
        self._retired = [thread for thread in threads if thread and thread.is_alive()]
        self._thread = None

    def close(self, patience: float = 1.0) -> None:
        """Stop, and wait up to `patience` seconds for the step that is under way."""
        close_all([self], patience)

    def _deliver(self) -> None:
        free_spent_jobs()
        queue = self._queue
        # The repaints that the last tick asked for have run by now.
        queue.drawn.set()
        with queue.changed:  # one look at all jobs, so that results keep their order
            due = [(key, job, job.finished) for key, job in queue.jobs.items() if job.is_due()]
        for key, job, finished in due:
            if self._queue.jobs.get(key) is job:  # an earlier callback may have replaced it
                listener = self._listeners[key]
                if finished:
                    self.cancel(key)
                self._hand_over(job, listener, finished)
        if not self.busy:
            queue.drawn.set()
            self._timer.stop()
            self.busy_changed.emit(False)

    def _hand_over(self, job: _Job, listener: _Listener, finished: bool) -> None:
        with self._queue.changed:
            snapshot, job.fresh = job.fresh, _NOTHING
        if finished and job.error is not None:
            listener.on_error(job.error)
        elif snapshot is not _NOTHING:
            self._queue.drawn.clear()
            started = time.perf_counter()
            listener.on_result(snapshot)
            # On a slow machine, draw less often rather than starve the worker.
            drawn = time.perf_counter()
            job.next_frame = drawn + max(_FRAME_SECONDS, 4 * (drawn - started))


def close_all(runners: Iterable[Runner], patience: float = 1.0) -> None:
    threads = []
    for runner in runners:
        runner.reset()
        runner._timer.stop()
        threads += runner._retired
    deadline = time.monotonic() + patience
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    free_spent_jobs()
