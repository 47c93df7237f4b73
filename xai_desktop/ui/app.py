"""Starts the window. Nothing heavier than Qt is imported before it shows."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QApplication

from xai_desktop import faults
from xai_desktop.tasks.lane import workers
from xai_desktop.ui import theme
from xai_desktop.ui.localization import localization
from xai_desktop.ui.memory import tidying
from xai_desktop.ui.restart import Resumption, start_again
from xai_desktop.ui.tabs import VIEWS
from xai_desktop.ui.titles import NAME
from xai_desktop.ui.window import Window
from xai_desktop.workspace.commands import ChooseRow
from xai_desktop.workspace.preferences import stored_preferences
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import is_saved_work

# Each Qt call that lets go of the interpreter lock waits this long to get it back from a worker.
_SWITCH_SECONDS = 0.0005


def run(
    files: list[str], example: str | None, trust: bool = False, python: str | None = None
) -> int:
    faults.record_crashes()
    app = application()
    # Trust covers the files named here, and not a model that saved work points to.
    window = Window(
        trust=trust and bool(files) and not any(map(is_saved_work, files)), python=python
    )
    window.fit_screen()
    with hosting(window):
        signal.signal(signal.SIGINT, lambda *_: window.close())
        launch(window, files, example, Resumption.handed_over())
        code = app.exec()
        # Collecting the window at exit would free its Qt objects in an order that can crash.
        gc.freeze()
    if window.restarts:
        start_again(window.left_at, python)
    if workers():
        # One is stuck in a model or the compiler. Shutting Python down around it could crash.
        os._exit(code)
    return code


def application(language: str | None = None) -> QApplication:
    """Without a `language`, it has the one that the user has chosen."""
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName(NAME)
    localization().use(language or str(stored_preferences().get("language") or ""))
    if getattr(sys, "frozen", False):  # Wayland finds the bundle's icon by its desktop entry
        app.setDesktopFileName("xai-desktop")
    theme.apply(app)
    return app


def launch(
    window: Window, files: list[str], example: str | None, resumption: Resumption | None = None
) -> None:
    """Show the window, and only then start on the slow things."""

    workspace = window.workspace

    def prepare() -> None:
        window.view(VIEWS[0].name)
        gc.freeze()  # the libraries' own objects would make every full collection a stall
        workspace.kernels.compile(window.fault_note.report)
        is_restored = resumption and resumption.unsaved
        if not (is_restored or workspace.branch.package or workspace.branch.status):
            window.unsaved.offer()

    window.show()
    QApplication.processEvents()
    workspace.opener.preload(prepare)
    if resumption:
        _resume(window, resumption)
    elif files:
        window.opening.open_files(files)
    elif example:
        workspace.opener.open_source(Source(example=example))
    elif package := workspace.branch.remembered:
        workspace.branch.open(package)


def _resume(window: Window, resumption: Resumption) -> None:
    workspace, source = window.workspace, Source.from_json(resumption.source)

    def go_back() -> None:
        workspace.opener.opened.disconnect(go_back)
        window.show_view(resumption.tab)
        pairing = workspace.pairing
        is_same = pairing and pairing.source.files == source.files
        if pairing and is_same and 0 < resumption.row < len(pairing.table):
            workspace.apply(ChooseRow(resumption.row))

    if resumption.unsaved:
        window.unsaved.restore(resumption.unsaved)
    if resumption.saved:
        workspace.reopen(Path(resumption.saved))
    elif resumption.source:
        workspace.opener.open_source(source)
    elif not resumption.unsaved:
        window.show_view(resumption.tab)
        return
    workspace.opener.opened.connect(go_back)


@contextmanager
def hosting(window: Window) -> Iterator[None]:
    """Sets the interpreter up for a window with workers beside it, and puts it back after."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with tidying(lambda: window.workspace.scheduler.busy), window.fault_note.catching():
            yield
    finally:
        sys.setswitchinterval(interval)
