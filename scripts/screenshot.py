"""Write docs/images/explain-{light,dark}.png from the real window.

Run it as `python scripts/screenshot.py`; without a display, set QT_QPA_PLATFORM=offscreen.
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from xai_desktop.ui.app import application, hosting, launch
from xai_desktop.ui.theme import theme
from xai_desktop.ui.window import Window

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
ROW, EDITS = 24, {"Debt-to-income ratio": 0.62}


def pause(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(window: Window, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if window.opener.message.text() or time.monotonic() > deadline:
            raise SystemExit(window.opener.message.text() or "The window did not finish.")
        pause(50)


def main() -> None:
    application()
    window = Window()
    window.resize(1366, 768)
    with hosting(window):
        launch(window, [], "loans")
        session = window.session
        wait_until(window, lambda: session.scored and not window.compiler.busy)
        session.choose_row(ROW)
        for name, value in EDITS.items():
            session.change(session.state.with_edit(name, value, None))
        wait_until(window, lambda: not window.view("explain").status().busy)
        IMAGES.mkdir(exist_ok=True)
        for mode in ("light", "dark"):
            theme().set_mode(mode)
            pause(600)
            window.grab().save(str(IMAGES / f"explain-{mode}.png"))
        window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XAI_DESKTOP_HOME"] = home
        main()
