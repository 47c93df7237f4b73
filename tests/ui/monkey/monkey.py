"""A user who does anything, in any order, and waits for nothing.

The seed fixes the choices. What each meets also depends on how far the workers have come, so a
failure is reported with the last actions.
"""

import gc
import random
import threading
import time
import traceback
import weakref
from collections import Counter, deque
from contextlib import ExitStack, suppress
from unittest.mock import patch

from PySide6.QtCore import QEvent, QEventLoop, QThread, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QMenu,
    QMessageBox,
)

from tests.ui import dangling
from tests.ui.monkey import controls, holders, sights, staleness
from tests.ui.monkey.controls import on_top
from tests.ui.monkey.errands import ERRANDS
from tests.ui.monkey.fence import fenced
from tests.ui.monkey.shelf import Shelf
from xai_desktop import faults
from xai_desktop.examples import CATALOG
from xai_desktop.messages import tr
from xai_desktop.tasks.lane import free_spent_tasks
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
    "errand": 3,
    "close": 0.1,  # seldom, or it would hide what piles up in one window
}
# Some actions go back to the Explain tab. At their usual odds, no other would be seen for long.
_AWAY_FROM_THE_CASE = {
    "open": 0.5,
    "edit": 0.5,
    "browse": 0.3,
    "wait": 0.2,
    "switch": 1,
    "command": 3,
    "poke": 70,
    "pause": 15,
    "errand": 2.5,
}


class BlockedError(Exception):
    """An errand's way is not open in the state that the window is in."""


class Monkey:
    """Use it in a `with`. `tally` counts its actions and the results that it has checked, and
    `seen` the looks that it has had at each class of widget. Each window has one of `languages`.
    """

    def __init__(self, seed, folder, languages=("en",)):
        self.random, self.shelf, self._languages = random.Random(seed), Shelf(folder), languages
        self.tally, self.seen, self.trail = Counter(), Counter(), deque(maxlen=40)
        self.window, self._errands, self._raised = None, [], []
        self._mortals = {}  # what must be freed with the window
        self._level = 0  # of its own event loop: a deeper one is a dialog's
        self._doorman = QTimer(interval=10, singleShot=True)
        self._doorman.timeout.connect(self._answer_waiting_dialog)

    def __enter__(self):
        with ExitStack() as stack:
            application(self._languages[0])
            stack.enter_context(fenced())
            stack.enter_context(patch.object(faults, "record", self._recorder(faults.record)))
            stack.callback(gc.unfreeze)
            stack.callback(self._doorman.stop)
            self._doorman.start()
            self._threads = set(threading.enumerate())
            self._start()
            self._undoing = stack.pop_all()
        return self

    def __exit__(self, _kind, error, _trace):
        if error:
            error.add_note(self.last_actions())
        with self._undoing:
            if self.window:
                self._end(check=error is None)

    def act(self, name=None):
        if name:
            self.close_dialogs()
        scope = on_top() or self._side_window()
        elsewhere = self.window.tabs.currentIndex() != 0 or self.window.signer_page
        odds = _ODDS | _AWAY_FROM_THE_CASE if elsewhere else _ODDS
        name = name or ("answer" if scope else self.random.choices([*odds], odds.values())[0])
        self.trail.append(name)
        self.tally.update([name, f"on {TABS[self.window.tabs.currentIndex()].name}"])
        self._answer(scope) if name == "answer" else getattr(self, f"_{name}")()
        self.look()
        if not self.window.isVisible():  # for a restart
            self._close()

    def run(self, errand):
        """Gives whether its way was open."""
        self.trail.append(f"errand {errand.__name__}")
        self.close_dialogs()
        try:
            errand(self)
        except BlockedError as error:
            self._told(f"blocked: {error}")
            self.tally[f"blocked: {errand.__name__}"] += 1
            return False
        return True

    def look(self):
        """Lets the window catch up, and makes the checks that hold at every moment."""
        self._spin(0)
        self._take_in_the_sights()
        self._check_log()
        for each in filter(None, (self.window.workspace, self.window.workspace.pairing)):
            self._mortals[id(each)] = weakref.ref(each)
        self.tally["results checked"] += staleness.check_at_once(self.window)
        self.tally["decisions checked"] += staleness.check_decision(self.window)

    def never_seen(self):
        """The names of the app's classes of widget."""
        seen = {base for kind in self.seen for base in kind.__mro__}
        return {name for name, kind in sights.widget_classes().items() if kind not in seen}

    def last_actions(self):
        return "The last actions:\n" + "\n".join(self.trail)

    def recover(self):
        """After a fault, a long run goes on in a new window."""
        if self.window:
            with suppress(Exception):  # a broken window may not even close
                self._end(check=False)
        self._raised.clear()
        self._mortals.clear()
        faults.log_file().unlink(missing_ok=True)
        self._threads |= set(threading.enumerate())
        self._start()

    def collect(self):
        gc.unfreeze()  # the app, which has one window, exempts it
        gc.collect()
        self._spin(0)

    # What errands are made of.

    def open_example(self, name):
        self.close_dialogs()
        self.leave_package()
        self.window.workspace.opener.open_source(Source(example=name))
        self.settle()

    def open(self, files, add=False):
        self.close_dialogs()
        self.leave_package()
        self.drop(files, add)
        self.rest()

    def drop(self, files, add=False):
        self._told([each.name for each in files])
        self.window.opening.open_files([str(each) for each in files], add)

    def leave_package(self):
        if page := self.window.signer_page:
            page.cancel.click()
        if self.window.workspace.branch.package:
            self.window.officer_menus.leave.trigger()

    def show(self, tab, place=None):
        self.leave_package()
        self.window.show_view(self._told(tab))
        view = self.window.built(tab)
        if not (view and view.isVisible()):
            raise BlockedError(tab)
        if place:
            view.go_to(self._told(place))
        self.look()
        return view

    def find_all(self, class_name):
        kind = sights.widget_classes()[class_name]
        return [each for each in sights.on_view() if isinstance(each, kind)]

    def find(self, class_name):
        if not (found := self.find_all(class_name)):
            raise BlockedError(class_name)
        return found[0]

    def click(self, button):
        if not (button.isVisible() and button.isEnabled()):
            raise BlockedError(controls.name_of(button))
        self._told(controls.name_of(button))
        controls.click(button)
        self.look()

    def press(self, english):
        """The button with these words."""
        buttons = (each for each in sights.on_view() if isinstance(each, QAbstractButton))
        if not (found := [each for each in buttons if each.text() == tr(english)]):
            raise BlockedError(english)
        self.click(found[0])

    def trigger(self, action):
        if not action.isEnabled():
            raise BlockedError(action.text())
        self._told(action.text())
        action.trigger()
        self.look()

    def shuffled(self, things):
        return self.random.sample(things, len(things))

    def rest(self):
        """Until no work is left."""
        self._until(lambda: not self.window.workspace.scheduler.busy)
        self.look()

    def wait_for(self, view):
        self._until(lambda: not view.status().busy)
        self.look()

    def settle(self):
        """Until the case is explained. The other tabs may work on for minutes."""
        window = self.window
        self.leave_package()
        window.show_view("explain")
        self._until(
            lambda: not window.workspace.opener.status and not window.workspace.saver.jobs.busy
        )
        self._until(
            lambda: not window.workspace.reopening.jobs.busy and not window.workspace.opener.status
        )
        self._until(lambda: not self._explain.explaining.busy)

    def close_dialogs(self):
        while scope := on_top() or self._side_window():
            scope.close()

    # The actions.

    def _open(self):
        self.leave_package()
        opener = self.window.workspace.opener
        if self.random.random() < 0.55:
            opener.open_source(Source(example=self._told(self.random.choice(CATALOG).name)))
        else:
            self.drop(self.shelf.any_set(self.random), add=self.random.random() < 0.3)
        if self.random.random() < 0.8:
            self._until(lambda: not opener.status)

    def _errand(self):
        """In rounds, so that a short run misses none by chance."""
        self._errands = self._errands or self.shuffled([*ERRANDS])
        self.run(self._errands.pop())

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
        widgets, note = controls.usable(scope or self.window), self.window.language
        if self.random.random() < 0.95:  # a restart would hide what piles up in one window
            widgets = [each for each in widgets if each not in note.buttons[:1]]
        if widgets:
            widget = self.random.choice(widgets)
            self._told(controls.name_of(widget))
            controls.work(widget, self.random)

    def _command(self, menu=None):
        window = self.window
        bar = window.menus if window.menus.isEnabled() else window.officer_menus
        if actions := [a for a in controls.commands(menu or bar) if a is not window.menus.quit]:
            action = self.random.choice(actions)
            self._told(action.text())
            if menu:
                menu.close()
            action.trigger()

    def _answer(self, scope):
        is_dialog = isinstance(scope, QDialog)
        if self.random.random() < (0.12 if is_dialog else 0.3):
            self._told(f"closes {type(scope).__name__}")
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
        self.leave_package()
        tabs = self.window.tabs
        at = self._told(self.random.randrange(len(VIEWS)))
        QTest.mouseClick(tabs, controls.LEFT, pos=tabs.tabRect(at).center())

    def _save(self):
        if (menus := self.window.menus).isEnabled():
            self.random.choice((menus.save, menus.save_as)).trigger()

    def _resize(self):
        self.window.resize(*self.random.choice(((1366, 768), (1280, 720), (1600, 960))))

    def _pause(self):
        self._spin(self.random.choice((10, 40, 150)))

    def _wait(self):
        self.settle()
        self.tally["results recomputed"] += staleness.check_settled(self.window)
        assert not (items := dangling.layout_items()), items

    def _close(self):
        """After "Restart now", the next window is in this process too."""
        window = self.window
        resumption = window.left_at if window.restarts else None
        self.tally["restarts"] += window.restarts
        del window
        self._end()
        self.collect()
        self.collect()  # what Qt has deleted meanwhile has let go of more
        kept, self._mortals = [each for each in self._mortals.values() if each()], {}
        assert not kept, f"It outlives its window: {holders.chain_to(kept[0])}"
        self._start(resumption)

    @property
    def _explain(self):
        return self.window.view("explain")

    def _show_case(self):
        self.leave_package()
        self.window.show_view("explain")
        if self.window.workspace.pairing is None:
            self._open()
        return self.window.workspace.pairing is not None and self._explain.isVisible()

    def _start(self, resumption=None):
        application(language := self.random.choice(self._languages))
        self.trail.append(f"starts a window in “{language}”")
        self.window, self._hosting = Window(), ExitStack()
        self._hosting.enter_context(hosting(self.window))
        self.window.resize(1366, 768)
        launch(self.window, [], None, resumption)
        self.window.activateWindow()

    def _end(self, check=True):
        with self._hosting:
            self.close_dialogs()
            window, self.window = self.window, None
            closed = window.close() or (not check and window.close())
            assert closed or not check, window.saving.text()
            scheduler = window.workspace.scheduler
            window.deleteLater()
            self._spin(0)
            if check:
                scheduler.release()
                self._until(lambda: set(threading.enumerate()) <= self._threads, "a leaked thread")
                assert not scheduler.busy
                free_spent_tasks()
        if check:
            self._check_log()

    def _recorder(self, record):
        """The app's log leaves an exception's words out."""

        def keep(error):
            self._raised.append("".join(traceback.format_exception(error)))
            record(error)

        return keep

    def _check_log(self):
        assert not self._raised, self._raised[0]
        assert not faults.log_file().exists(), faults.log_file().read_text("utf-8")

    def _take_in_the_sights(self):
        widgets = sights.on_view()
        self.seen.update(set(map(type, widgets)))
        assert not (texts := sights.unfinished(widgets)), texts

    def _side_window(self):
        """A dialog that is not modal, such as the glossary."""
        tops = QApplication.topLevelWidgets()
        return next((each for each in tops if isinstance(each, QDialog) and each.isVisible()), None)

    def _answer_waiting_dialog(self):
        """One that does not return until it is answered. An answer may open another."""
        self._doorman.start()
        if QThread.currentThread().loopLevel() <= self._level or not (dialog := on_top()):
            return
        outer, self._level = self._level, QThread.currentThread().loopLevel()
        try:
            if isinstance(dialog, QFileDialog):
                self._choose_file(dialog)
            elif self.window is None:
                dialog.close()
            else:
                self._take_in_the_sights()
                self._answer_in_a_hurry(dialog)
        finally:
            self._level = outer

    def _answer_in_a_hurry(self, dialog):
        self.trail.append(f"in {type(dialog).__name__}")
        if isinstance(dialog, QMessageBox | QMenu) or self.random.random() < 0.75:
            self._answer(dialog)
        elif primary := controls.primary_button(dialog):
            controls.click(primary)

    def _choose_file(self, dialog):
        if self.random.random() < 0.2:
            dialog.close()
            return
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            offered = self.random.choice(dialog.nameFilters())
            dialog.selectNameFilter(offered)
            dialog.filterSelected.emit(offered)
            path = self.shelf.new_file(self.random, dialog.defaultSuffix())
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.shelf.any_folder(self.random)
        else:
            path = self.shelf.any_file(self.random, dialog.selectedNameFilter())
        dialog.selectFile(str(path))
        # If it had not taken the name, the app would write to a folder of the user's.
        is_taken = dialog.selectedFiles() == [path.as_posix()]
        self.tally["files chosen" if is_taken else "files not taken"] += 1
        self._told(path.name)
        QDialog.done(dialog, int(is_taken))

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
        self._level += 1
        loop.exec()
        self._level -= 1
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
