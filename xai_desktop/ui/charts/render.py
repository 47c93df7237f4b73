"""Drawing without a window."""

import sys
from functools import cache

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication


@cache
def offscreen_app() -> QCoreApplication:
    """The running application or, where there is none, one that needs no display."""
    # Windows' own platform needs none either, and the offscreen one finds no fonts there.
    platform = "windows" if sys.platform == "win32" else "offscreen"
    return QApplication.instance() or QApplication(["xai-desktop", "-platform", platform])
