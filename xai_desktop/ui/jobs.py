"""The app's scheduler, whose news a timer brings to the GUI thread."""

from collections.abc import Callable
from functools import cache
from typing import ParamSpec

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer
from shiboken6 import isValid

from xai_desktop.tasks import Jobs, Scheduler, Signal
from xai_desktop.tasks.scheduler import POLL_SECONDS

P = ParamSpec("P")
_EAGER_MS = 30  # after new work has come, whose first results are then wanted within a frame


@cache
def scheduler() -> Scheduler:
    def follow() -> None:
        if made.busy != timer.isActive():
            timer.start() if made.busy else timer.stop()

    def hurry() -> None:
        if not calming.isActive():
            timer.start(1)
            calming.start()

    made = Scheduler()
    timer = QTimer(QCoreApplication.instance(), timerType=Qt.TimerType.PreciseTimer)
    calming = QTimer(timer, singleShot=True, interval=_EAGER_MS)
    calming.timeout.connect(lambda: timer.setInterval(round(1000 * POLL_SECONDS)))
    timer.timeout.connect(lambda: made.deliver())
    made.woken.connect(hurry)
    for signal in (made.woken, made.delivered):
        signal.connect(follow)
    return made


def jobs_of(*owners: QObject) -> Jobs:
    """They end with the first of their owners to be deleted."""
    jobs = Jobs(scheduler())
    for owner in owners:
        owner.destroyed.connect(lambda: jobs.close())
    return jobs


def listen(owner: QObject, signal: Signal[P], listener: Callable[P, object]) -> None:
    """For an owner that may be deleted before the workspace is."""
    signal.connect(listener)
    owner.destroyed.connect(lambda: signal.disconnect(listener))


def later(owner: QObject, run: Callable[[], object], milliseconds: int = 0) -> None:
    """Unless `owner` is deleted first.

    Given the owner as its context, Qt's timer would then keep `run` for good. A timer that is
    the owner's child crashes when `run` holds the owner's last reference.
    """
    QTimer.singleShot(milliseconds, lambda: isValid(owner) and run())
