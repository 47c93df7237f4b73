"""The window's menus and shortcuts."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from xai_desktop import __version__
from xai_desktop.examples import CATALOG
from xai_desktop.ui.fault_note import show_log
from xai_desktop.ui.theme import Mode, theme
from xai_desktop.ui.views import VIEWS, Undoable
from xai_desktop.ui.widgets import no_mnemonic
from xai_desktop.workspace.state import Source

if TYPE_CHECKING:
    from xai_desktop.ui.window import Window

Keys = QKeySequence.StandardKey
THEMES: dict[Mode, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def add_action(
    menu: QMenu, text: str, run: Callable[[], object], keys: str | Keys | None = None
) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: run())
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    elif keys is not None:
        action.setShortcuts(keys)
    return action


class Menus(QMenuBar):
    """Views add their own commands to `file`, `edit`, `go` and `view`."""

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._undoable: Undoable = window.session
        session, opener = window.session, window.opener
        self.file, self.edit, self.go, self.view, self.help = (
            self.addMenu(title) for title in ("&File", "&Edit", "&Go", "&View", "&Help")
        )
        self.open = add_action(self.file, "&Open…", opener.choose_files, Keys.Open)
        self.open_folder = add_action(self.file, "Open a &folder…", opener.choose_folder)
        self.open_hub = add_action(self.file, "Open from &Hugging Face…", opener.choose_hub_model)
        self.import_table = add_action(self.file, "&Import a table…", opener.import_table)
        self.recent = self.file.addMenu("Open &recent")
        self.examples = self.file.addMenu("&Examples")
        for entry in CATALOG:
            source = Source(example=entry.name)
            add_action(self.examples, entry.title, partial(opener.open_source, source))
        self.file.addSeparator()
        self.check_table = add_action(self.file, "Check the &table…", opener.check_table, "Ctrl+I")
        self.preparation = add_action(
            self.file, "Check the preparatio&n…", window.prepare, "Ctrl+Shift+I"
        )
        self.python = add_action(self.file, "Choose the model's &Python…", opener.choose_python)
        self._before_quit = self.file.addSeparator()
        add_action(self.file, "&Quit", window.close, "Ctrl+Q").setMenuRole(
            QAction.MenuRole.QuitRole
        )

        self.undo = add_action(self.edit, "&Undo", lambda: self._undoable.undo(), Keys.Undo)
        self.redo = add_action(self.edit, "&Redo", lambda: self._undoable.redo(), Keys.Redo)
        self.reset = add_action(self.edit, "Reset &the case", session.reset_edits, "Ctrl+R")
        self.edit.addSeparator()
        self.start = add_action(self.go, "&Start", window.start, "F5")
        self.stop = add_action(self.go, "S&top", window.stop, "Esc")
        self.go.addSeparator()
        for at, tab in enumerate(VIEWS, 1):
            add_action(self.go, tab.title, partial(window.show_view, tab.name), f"Alt+{at}")
        self.go.addSeparator()

        looks, group = self.view.addMenu("&Theme"), QActionGroup(self)
        self.themes = {}
        for mode, title in THEMES.items():
            action = self.themes[mode] = add_action(looks, title, partial(self._set_theme, mode))
            action.setCheckable(True)
            action.setChecked(mode == theme().mode)
            group.addAction(action)
        add_action(self.view, "&Full screen", self._toggle_full_screen, Keys.FullScreen)
        self.view.addSeparator()
        add_action(self.help, "&Glossary", self._open_glossary, "F1")
        add_action(self.help, "Show the &log of faults", show_log)
        add_action(self.help, "&About XAI Desktop", self._about)

        session.state_changed.connect(self._follow_history)
        self._follow_history()
        opener.status_changed.connect(self._follow_opener)
        self._follow_opener()

    def add_file_actions(self, actions: Iterable[QAction]) -> None:
        """As a group of their own, above Quit."""
        self.file.insertSeparator(self._before_quit)
        self.file.insertActions(self._before_quit, list(actions))

    def undo_in(self, undoable: Undoable) -> None:
        self._undoable = undoable
        self._follow_history()

    def list_recent(self) -> None:
        preferences, opener = self._window.preferences, self._window.opener
        for old in self.recent.actions():  # later, because one of them may be what is running
            self.recent.removeAction(old)
            old.deleteLater()
        for source in preferences.recent:
            add_action(self.recent, no_mnemonic(source.title), partial(opener.open_source, source))
        self.recent.addSeparator()
        for path in preferences.recent_work:
            reopen = partial(opener.open_files, [str(path)])
            add_action(self.recent, no_mnemonic(path.name), reopen)
        self.recent.addSeparator()
        add_action(self.recent, "&Clear this list", self._window.forget_recent)
        self.recent.setEnabled(bool(preferences.recent or preferences.recent_work))

    def _follow_history(self) -> None:
        self.undo.setEnabled(self._undoable.can_undo)
        self.redo.setEnabled(self._undoable.can_redo)
        self.reset.setEnabled(self._window.session.can_reset)

    def _follow_opener(self) -> None:
        self.check_table.setEnabled(self._window.opener.has_table)
        self.preparation.setEnabled(self._window.opener.subject is not None)
        self.python.setEnabled(self._window.opener.has_model_file)

    def _set_theme(self, mode: Mode) -> None:
        theme().set_mode(mode)
        self._window.preferences.update(theme=mode)

    def _toggle_full_screen(self) -> None:
        window = self._window
        window.showNormal() if window.isFullScreen() else window.showFullScreen()

    def _open_glossary(self) -> None:
        from xai_desktop.ui.glossary import open_glossary

        open_glossary(self._window)

    def _about(self) -> None:
        text = f"XAI Desktop {__version__}\n\nExplains predictions with Anchors, LIME and SHAP."
        QMessageBox.about(self._window, "About XAI Desktop", text)
