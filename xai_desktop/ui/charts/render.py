"""Drawing without a window."""

from functools import cache

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication


@cache
def offscreen_app() -> QCoreApplication:
    """The running application or, where there is none, one that needs no display."""
    return QApplication.instance() or QApplication(["xai-desktop", "-platform", "offscreen"])
