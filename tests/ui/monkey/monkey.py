"""A user who does anything, in any order, and waits for nothing.

The seed fixes the choices. What each meets also depends on how far the workers have come, so a
failure is reported with the last actions.
"""

import gc
import random
import threading
import time
from collections import Counter, deque
from contextlib import ExitStack

from PIL import Image
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu

from tests.saved_work import write_files
from tests.small_pictures import speckled
from tests.ui import dangling
from tests.ui.monkey import controls, staleness
from xai_desktop import faults
from xai_desktop.examples import CATALOG
from xai_desktop.ui.app import application, hosting, launch
from xai_desktop.ui.tabs import TABS, VIEWS
from xai_desktop.ui.window import Window
from xai_desktop.workspace.state import Source

_HANG_SECONDS = 180
_ODDS = {
    "open": 3,
    "edit": 20,  # on a picture that is painting, and on a text selecting
    "browse": 6,
    "poke": 32,
    "command": 6,
    "stop": 4,
    "undo": 7,
    "switch": 4,
    "save": 2.5,
    "resize": 1,
    "pause": 8,
    "wait": 2,
    "close": 0.1,  # seldom, or it would hide what piles up in one window
}
# Some actions go back to the Explain tab. At their usual odds, no other would be seen for long.
_AWAY_FROM_THE_CASE = {"edit": 1, "browse": 0.5, "wait": 0.2, "switch": 3, "poke": 60, "pause": 15}


def _on_top():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


class _FileManager(QObject):
    """Stands in for the system's, which "Show the folder" would start."""

    @Slot(QUrl)
    def show(self, url):
        pass


class Monkey:
    """Use it in a `with`. `tally` counts its actions and the results that it has checked."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.tally, self.trail = Counter(), deque(maxlen=25)
        self.window = None
        self._files, self._manager = write_files(folder), _FileManager()
        Image.fromarray(speckled()).save(folder / "photo.png")
        (folder / "cut.xai").write_bytes(b"PK\x03\x04 and no more")
        self._doorman = QTimer(interval=20)
        self._doorman.timeout.connect(self._answer_dialog)

    def __enter__(self):
        application()
        QDesktopServices.setUrlHandler("file", self._manager, "show")
        self._threads = set(threading.enumerate())
        self._start()
        return self

    def __exit__(self, _kind, error, _trace):
        if error:
            error.add_note("The last actions:\n" + "\n".join(self.trail))
        try:
            self._end(check=error is None)
        finally:
            QDesktopServices.unsetUrlHandler("file")
            gc.unfreeze()

    def act(self, name=None):
        if name:
            self._close_dialogs()
        scope = _on_top()
        elsewhere = self.window.tabs.currentIndex() != 0
        odds = _ODDS | _AWAY_FROM_THE_CASE if elsewhere else _ODDS
        name = "answer" if scope else name or self.random.choices([*odds], odds.values())[0]
        self.trail.append(name)
        self.tally.update([name, f"on {TABS[self.window.tabs.currentIndex()].title}"])
        if name in ("pause", "wait", "close"):
            getattr(self, f"_{name}")()
        else:
            self._doorman.start()  # a dialog may not return until it is answered
            self._answer(scope) if scope else getattr(self, f"_{name}")()
            self._doorman.stop()
        self._spin(0)
        self._check()

    def open_example(self, name):
        self._close_dialogs()
        self.window.workspace.opener.open_source(Source(example=name))
        self.settle()

    def collect(self):
        gc.unfreeze()  # the app, which has one window, exempts it
        gc.collect()
        self._spin(0)

    def _check(self):
        assert not faults.log_file().exists(), faults.log_file().read_text("utf-8")
        self.tally["results checked"] += staleness.check_at_once(self.window)
        self.tally["decisions checked"] += staleness.check_decision(self.window)

    def _open(self):
        opener, choose = self.window.workspace.opener, self.random.choice
        if self.random.random() < 0.65:
            opener.open_source(Source(example=self._told(choose(CATALOG).name)))
        else:
            files = choose([self._files.files, *([str(path)] for path in self._openable())])
            self.window.opening.open_files(self._told(files), add=self.random.random() < 0.3)
        if self.random.random() < 0.8:
            self._until(lambda: not opener.status)

    def _edit(self):
        if not self._show_case():
            return
        kind, editor = self.window.workspace.pairing.kind, self._explain.case_pane.editor
        if kind == "table" or self.random.random() < 0.4:
            self._poke(editor)
        else:
            self.tally["paint" if kind == "image" else "select"] += 1
            surface = editor.painter.canvas if kind == "image" else editor.picker.page
            controls.drag(surface, self.random)

    def _browse(self):
        if self._show_case():
            self._explain.browser.step(self.random.choice((-1, 1, 1)))

    def _poke(self, scope=None):
        if widgets := controls.usable(scope or self.window):
            widget = self.random.choice(widgets)
            self._told(controls.name_of(widget))
            controls.work(widget, self.random)

    def _command(self, menu=None):
        if actions := list(controls.commands(menu or self.window.menus)):
            action = self.random.choice(actions)
            self._told(action.text())
            if menu:
                menu.close()
            action.trigger()

    def _answer(self, scope):
        if self.random.random() < 0.4:
            scope.close()
        elif isinstance(scope, QMenu):
            self._command(scope)
        else:
            self._poke(scope)

    def _stop(self):
        menus = self.window.menus
        (menus.stop if menus.stop.isEnabled() else menus.start).trigger()

    def _undo(self):
        menus = self.window.menus
        self.random.choice((menus.undo, menus.undo, menus.redo)).trigger()

    def _switch(self):
        tabs = self.window.tabs
        at = self._told(self.random.randrange(len(VIEWS)))
        QTest.mouseClick(tabs, controls.LEFT, pos=tabs.tabRect(at).center())

    def _save(self):
        self.random.choice((self.window.menus.save, self.window.menus.save_as)).trigger()

    def _resize(self):
        self.window.resize(*self.random.choice(((1366, 768), (1280, 720), (1600, 960))))

    def _pause(self):
        self._spin(self.random.choice((10, 40, 150)))

    def _wait(self):
        self.settle()
        self.tally["results recomputed"] += staleness.check_settled(self.window)
        assert dangling.layout_items() == []

    def _close(self):
        self._end()
        self.collect()
        self._start()

    def settle(self):
        """Until the case is explained. The other tabs may work on for minutes."""
        window = self.window
        window.show_view("explain")
        self._until(
            lambda: not window.workspace.opener.status and not window.workspace.saver.jobs.busy
        )
        self._until(
            lambda: not window.workspace.reopening.jobs.busy and not window.workspace.opener.status
        )
        self._until(lambda: not self._explain.explaining.busy)

    @property
    def _explain(self):
        return self.window.view("explain")

    def _show_case(self):
        self.window.show_view("explain")
        if self.window.workspace.pairing is None:
            self._open()
        return self.window.workspace.pairing is not None and self._explain.isVisible()

    def _start(self):
        self.window, self._hosting = Window(), ExitStack()
        self._hosting.enter_context(hosting(self.window))
        self.window.resize(1366, 768)
        launch(self.window, [], None)
        self.window.activateWindow()

    def _end(self, check=True):
        window, self.window = self.window, None
        with self._hosting:
            self._close_dialogs()
            closed = window.close()
            assert closed or not check, window.saving.text()
            scheduler = window.workspace.scheduler
            window.deleteLater()
            self._spin(0)
            if check:
                scheduler.release()
                self._until(lambda: set(threading.enumerate()) <= self._threads, "a leaked thread")
                assert not scheduler.busy
        assert not (check and faults.log_file().exists()), faults.log_file().read_text("utf-8")

    def _close_dialogs(self):
        while scope := _on_top():
            scope.close()

    def _answer_dialog(self):
        dialog = _on_top()
        if isinstance(dialog, QFileDialog) and self.random.random() < 0.8:
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                name = f"out-{self.random.randrange(4)}.{dialog.defaultSuffix()}"
                dialog.selectFile(str(self.folder / self._told(name)))
            else:
                dialog.selectFile(str(self._told(self.random.choice(self._openable()))))
            QDialog.done(dialog, QDialog.DialogCode.Accepted)
        elif dialog:
            dialog.close()

    def _openable(self):
        files = (self.folder / name for name in ("people.csv", "model.skops", "photo.png"))
        return [*files, *sorted(self.folder.glob("[!.]*.xai"))]

    def _told(self, detail):
        self.trail[-1] += f" {detail}"
        return detail

    def _until(self, condition, otherwise="a hang"):
        deadline = time.monotonic() + _HANG_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"{otherwise}: {threading.enumerate()}"
            self._spin(5)

    def _spin(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
