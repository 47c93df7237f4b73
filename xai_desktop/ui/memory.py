"""Frees memory from the GUI thread, in place of Python's own collector.

Left to itself, the collector may run on a worker and free Qt objects there, which crashes.
"""

import ctypes
import gc
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

from xai_desktop.tasks.lane import free_spent_tasks

_COLLECT_MS = 500
_HAND_BACK_MS = 10_000
_M_ARENA_MAX = -8
_YOUNG_PASSES = 10  # between two passes over the next generation


@contextmanager
def tidying(busy: Callable[[], bool]) -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()
    collector, trimmer = QTimer(interval=_COLLECT_MS), QTimer(interval=_HAND_BACK_MS)
    collector.timeout.connect(lambda: _collect(idle=not busy()))
    collector.start()
    if platform.libc_ver()[0] == "glibc":
        # It keeps a heap for each thread, and returns little of them: a long session would grow.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        trimmer.timeout.connect(lambda: libc.malloc_trim(0))
        trimmer.start()
    try:
        yield
    finally:
        collector.stop()
        trimmer.stop()
        if collecting:
            gc.enable()


def _collect(idle: bool) -> None:
    free_spent_tasks()
    new_objects, young_passes, middle_passes = gc.get_count()
    if idle and middle_passes >= _YOUNG_PASSES:
        gc.collect()
    elif new_objects >= gc.get_threshold()[0]:
        gc.collect(1 if young_passes >= _YOUNG_PASSES else 0)
