"""The window's menus and shortcuts. Whoever carries an action out connects to it."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from xai_desktop import __version__
from xai_desktop.examples import CATALOG
from xai_desktop.messages import Phrase, tr
from xai_desktop.paths import resource
from xai_desktop.ui.fault_note import show_log
from xai_desktop.ui.tabs import VIEWS
from xai_desktop.ui.theme import Mode, theme
from xai_desktop.ui.widgets import no_mnemonic
from xai_desktop.ui.widgets.help import help_wanted
from xai_desktop.workspace.commands import ResetCase
from xai_desktop.workspace.state import Source
from xai_desktop.workspace.workspace import Workspace

Keys = QKeySequence.StandardKey

THEMES: dict[Mode, Phrase] = {
    "system": Phrase("Follow the &system"),
    "light": Phrase("&Light"),
    "dark": Phrase("&Dark"),
}


class Undoable(Protocol):
    @property
    def can_undo(self) -> bool: ...
    @property
    def can_redo(self) -> bool: ...
    def undo(self) -> None: ...
    def redo(self) -> None: ...


def add_action(
    menu: QMenu, text: str, run: Callable[[], object] | None = None, keys: str | Keys | None = None
) -> QAction:
    action = menu.addAction(text)
    if run:
        on(action, run)
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    elif keys is not None:
        action.setShortcuts(keys)
    return action


def on(action: QAction, run: Callable[[], object]) -> None:
    action.triggered.connect(lambda: run())


def empty(menu: QMenu) -> None:
    for old in menu.actions():  # later, because one of them may be what is running
        menu.removeAction(old)
        old.deleteLater()


class Menus(QMenuBar):
    """Views add their own commands to `edit`, `go` and `view`."""

    view_wanted = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._opener = workspace, workspace.opener
        self._undoable: Undoable = workspace
        titles = (
            tr("&File"),
            tr("&Edit"),
            tr("&Project"),
            tr("&Go", context="menu"),
            tr("&View", context="menu"),
            tr("&Help"),
        )
        self.file, self.edit, self.project, self.go, self.view, self.help = map(
            self.addMenu, titles
        )
        self._fill_file()
        self.add = add_action(self.project, tr("&Add a model or data…"), keys="Ctrl+Shift+O")
        self.renew = self.project.addMenu(tr("Replace a data set with &newer data"))
        self.undo = add_action(self.edit, tr("&Undo"), lambda: self._undoable.undo(), Keys.Undo)
        self.redo = add_action(self.edit, tr("&Redo"), lambda: self._undoable.redo(), Keys.Redo)
        reset = partial(workspace.apply, ResetCase())
        self.reset = add_action(self.edit, tr("Reset &the case"), reset, "Ctrl+R")
        self.edit.addSeparator()

        self.start = add_action(self.go, tr("&Start"), keys="F5")
        self.stop = add_action(self.go, tr("S&top"), keys="Esc")
        self.go.addSeparator()
        for at, tab in enumerate(VIEWS, 1):
            add_action(
                self.go, tab.title.text, partial(self.view_wanted.emit, tab.name), f"Alt+{at}"
            )
        self.go.addSeparator()

        looks = self.view.addMenu(tr("&Theme"))
        group = QActionGroup(self)
        self.themes = {}
        for mode, title in THEMES.items():
            action = self.themes[mode] = add_action(
                looks, title.text, partial(self._set_theme, mode)
            )
            action.setCheckable(True)
            action.setChecked(mode == theme().mode)
            group.addAction(action)
        self.full_screen = add_action(
            self.view, tr("&Full screen"), self._toggle_full_screen, Keys.FullScreen
        )
        self.view.addSeparator()

        add_action(self.help, tr("&Glossary"), lambda: help_wanted.emit(self, ""), "F1")
        add_action(self.help, tr("Show the &log of faults"), show_log)
        add_action(self.help, tr("&About XAI Desktop"), self._about)

        workspace.changed.connect(self._follow_history)
        workspace.preferences.recent_changed.connect(self._list_recent)
        self._opener.status_changed.connect(self._follow_opener)
        self._opener.subject_changed.connect(self._follow_opener)
        for follow in (self._follow_history, self._list_recent, self._follow_opener):
            follow()

    def undo_in(self, undoable: Undoable) -> None:
        self._undoable = undoable
        self._follow_history()

    def _fill_file(self) -> None:
        add = partial(add_action, self.file)
        self.open = add(tr("&Open…"), keys=Keys.Open)
        self.open_folder = add(tr("Open a &folder…"))
        self.custom_input = add(tr("&Your photo or sentence…"))
        self.open_hub = add(tr("Open from &Hugging Face…"))
        self.import_table = add(tr("&Import a table…"))
        self.recent = self.file.addMenu(tr("Open &recent"))
        self.examples = self.file.addMenu(tr("&Examples"))
        for entry in CATALOG:
            source = Source(example=entry.name)
            add_action(self.examples, entry.title.text, partial(self._opener.open_source, source))
        self.file.addSeparator()
        self.check_table = add(tr("Check the &table…"), keys="Ctrl+I")
        self.preparation = add(tr("Check the preparatio&n…"), keys="Ctrl+Shift+I")
        self.python = add(tr("Choose the &model's Python…"))
        self.file.addSeparator()
        self.save = add(tr("&Save"), keys="Ctrl+S")
        self.save_as = add(tr("Save &as…"), keys="Ctrl+Shift+S")
        self.report = add(tr("Export a re&port…"), keys="Ctrl+Shift+E")
        self.file.addSeparator()
        self.exercise = add(tr("Make an e&xercise of this case"), keys="Ctrl+Shift+L")
        self.class_answers = add(tr("See a class's ans&wers…"))
        self.file.addSeparator()
        self.recover = add(tr("Restore &unsaved work…"))
        self.file.addSeparator()
        self.quit = add(tr("&Quit"), lambda: self.window().close(), "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        # For the preparation page's button. It is in no menu.
        self.add_companions = QAction(self)

    def _list_recent(self) -> None:
        preferences, add = self._workspace.preferences, partial(add_action, self.recent)
        empty(self.recent)
        for source in preferences.recent:
            add(no_mnemonic(source.title), partial(self._opener.open_source, source))
        self.recent.addSeparator()
        for path in preferences.recent_work:
            add(no_mnemonic(path.name), partial(self._workspace.reopen, Path(path)))
        self.recent.addSeparator()
        add(tr("&Clear this list"), preferences.forget_recent)
        self.recent.setEnabled(bool(preferences.recent or preferences.recent_work))

    def _follow_history(self) -> None:
        self.undo.setEnabled(self._undoable.can_undo)
        self.redo.setEnabled(self._undoable.can_redo)
        self.exercise.setEnabled(self._workspace.pairing is not None)
        self.reset.setEnabled(self._undoable is self._workspace and self._workspace.can_reset)

    def _follow_opener(self) -> None:
        self.check_table.setEnabled(self._opener.has_table)
        self.preparation.setEnabled(self._opener.subject is not None)
        self.python.setEnabled(self._opener.has_model_file)

    def _set_theme(self, mode: Mode) -> None:
        theme().set_mode(mode)
        self._workspace.preferences.update(theme=mode)

    def _toggle_full_screen(self) -> None:
        window = self.window()
        window.showNormal() if window.isFullScreen() else window.showFullScreen()

    def _about(self) -> None:
        purpose = tr("Explains predictions with Anchors, LIME and SHAP.")
        credit = tr("The translations that come with the app were made by a language model.")
        lines = [f"XAI Desktop {__version__}", escape(purpose), escape(credit)]
        if (notices := resource("Licences.txt")).exists():  # the bundle's
            words = escape(tr("Licences of Qt and the other libraries"))
            lines.append(f'<a href="{notices.as_uri()}">{words}</a>')
        text = "".join(f"<p>{line}</p>" for line in lines)
        QMessageBox.about(self.window(), tr("About XAI Desktop"), text)
