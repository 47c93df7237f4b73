"""The one scheduler: all background work, and the cache of what it has found. No Qt."""

from xai_desktop.tasks.jobs import Jobs
from xai_desktop.tasks.scheduler import Scheduler
from xai_desktop.tasks.signals import Signal
from xai_desktop.tasks.task import Analysis, Task

__all__ = ["Analysis", "Jobs", "Scheduler", "Signal", "Task"]
