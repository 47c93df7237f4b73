"""One worker thread, on which tasks take turns. It touches nothing but its tasks."""

import threading
import time
from collections.abc import Hashable
from typing import NamedTuple

from xai_desktop.tasks.task import Task

_THREAD_NAME = "xai-worker"
_IDLE_SECONDS = 10.0  # after which the thread ends; more work starts another
_DRAW_PATIENCE = 0.05  # the longest that the worker holds back while the window draws

# A task may hold the last reference to a closed dialog, which no worker may be the one to free.
_spent: set[Task] = set()
_spent_lock = threading.Lock()


def free_spent_tasks() -> None:
    """Call it on the owner's thread."""
    with _spent_lock:
        tasks = list(_spent)
        _spent.clear()
    del tasks  # outside the lock: ending a generator may take a while


def workers() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


class Turn(NamedTuple):
    priority: int  # the lowest goes first; equal ones share the time evenly
    not_before: float = 0.0  # by `time.perf_counter`


class Lane:
    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self.step_began: float | None = None  # it may be that of a task that has been dropped
        self.step_key: Hashable = None
        self.drawn = threading.Event()
        self.drawn.set()
        self._turns: dict[Task, Turn] = {}
        self._changed = threading.Condition()
        self._linger_until = 0.0

    @property
    def is_idle(self) -> bool:
        return not self._turns

    def schedule(self, task: Task, turn: Turn | None) -> None:
        """None takes it off the lane."""
        with self._changed:
            self._linger_until = time.perf_counter() + _IDLE_SECONDS
            if turn is None:
                self._turns.pop(task, None)
            else:
                if task not in self._turns or self._turns[task].priority != turn.priority:
                    task.seconds = 0.0
                self._turns[task] = turn
                if self.thread is None and not task.fresh.done:
                    # A daemon, so that a model that hangs cannot keep the process alive.
                    self.thread = threading.Thread(
                        target=self._work, name=_THREAD_NAME, daemon=True
                    )
                    self.thread.start()
            self._changed.notify()

    def release(self) -> None:
        """Its thread ends as soon as it has no work."""
        with self._changed:
            self._linger_until = 0.0
            self._changed.notify()
        self.drawn.set()

    def _work(self) -> None:
        while task := self._next_task():
            self.step_began, self.step_key = time.perf_counter(), task.key
            task.step()
            self.step_began = self.step_key = None
            with _spent_lock:
                _spent.add(task)
                del task

    def _next_task(self) -> Task | None:
        # Drawing beside a busy Python thread takes three times as long.
        self.drawn.wait(_DRAW_PATIENCE)
        with self._changed:
            while (now := time.perf_counter()) < self._linger_until or self._turns:
                if task := self._most_urgent(now):
                    return task
                self._changed.wait(self._next_moment(now) - now)
            self.thread = None
        return None

    def _most_urgent(self, now: float) -> Task | None:
        # A failure is told before anything else is tried: a crashed model would only crash again.
        if any(task.fresh.error for task in self._turns):
            return None
        turns = self._turns
        due = (task for task in turns if not task.fresh.done and turns[task].not_before <= now)
        return min(due, key=lambda task: (turns[task].priority, task.seconds), default=None)

    def _next_moment(self, now: float) -> float:
        """At which there may be something to do, if nothing is scheduled meanwhile."""
        moments = (self._linger_until, *(turn.not_before for turn in self._turns.values()))
        return min((moment for moment in moments if moment > now), default=now + _IDLE_SECONDS)
