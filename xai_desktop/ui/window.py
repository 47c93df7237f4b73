"""The main window: menus and tabs above, a view in the middle, the status line below."""

import threading
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QTabBar, QWidget

from xai_desktop.ui.custom_input.offer import CustomInputOffer
from xai_desktop.ui.fault_note import FaultNote
from xai_desktop.ui.menus import THEMES, Menus
from xai_desktop.ui.opening.opener import Opener
from xai_desktop.ui.preparation.verdicts import DoubtBanner
from xai_desktop.ui.runner import Runner, close_all
from xai_desktop.ui.saved.reopening import Reopening
from xai_desktop.ui.saved.saving import Saving
from xai_desktop.ui.session import Session
from xai_desktop.ui.status import Status, StatusLine
from xai_desktop.ui.theme import GRID, theme
from xai_desktop.ui.views import PREPARATION, TABS, VIEWS, View, ViewEntry
from xai_desktop.ui.welcome import WelcomePage
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.tabbing import move_focus
from xai_desktop.workspace.preferences import Preferences

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedCase
    from xai_desktop.ui.saved.page import SavedPage

NAME = "XAI Desktop"
_ROOMY = QSize(1600, 960)
_TITLE_BAR = 32


class Window(QMainWindow):
    def __init__(self, trust: bool = False, python: str | None = None) -> None:
        super().__init__()
        self.preferences = Preferences()
        saved_theme = self.preferences.text("theme")
        theme().set_mode(next((mode for mode in THEMES if mode == saved_theme), "system"))
        self.session = Session(self)
        self.opener = Opener(self.preferences, trust, python)
        self.menus = Menus(self)
        self.status_line = StatusLine(self.menus.stop, self.menus.start)
        self.welcome = WelcomePage()
        self.tabs = QTabBar()
        self._views: dict[str, View] = {}
        self._pages = QStackedWidget()
        self._subject = Label("", "small", "muted", elide=True)
        self.compiler, self._closing = Runner(self), threading.Event()
        self.saved_page: SavedPage | None = None  # stands in for the Explain tab
        self.saving = Saving(self)
        self.reopening = Reopening(self, python)
        self.custom_input = CustomInputOffer(self)
        self.fault_note = FaultNote(self.saving.keep_now)
        self.banner = DoubtBanner(self.prepare_open_model)
        self._before_preparing = VIEWS[0].name
        self._lay_out()

        self.opener.paired.connect(self.session.open)
        self.opener.status_changed.connect(self._show_status)
        self.opener.preparation_wanted.connect(self.prepare)
        self.session.pairing_changed.connect(self._follow_pairing)
        self.saving.changed.connect(self._show_title)
        self.session.state_changed.connect(self.saving.follow_soon)
        self.tabs.currentChanged.connect(self._show_page)
        self.welcome.source_chosen.connect(self.opener.open_source)
        self.welcome.drop_zone.open_button.clicked.connect(self.opener.choose_files)
        self.welcome.drop_zone.folder_button.clicked.connect(self.opener.choose_folder)
        self._list_recent()
        self._show_page()

    def fit_screen(self) -> None:
        """A window as large as a laptop's screen would lose its foot to its own title bar."""
        room = self.screen().availableSize()
        if self.height() > room.height() - _TITLE_BAR and not self.isFullScreen():
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def view(self, name: str) -> View:
        """The view of that name, built on first use."""
        if name not in self._views:
            view = self._views[name] = resolve_name(_entry(name).home)(self)
            view.status_changed.connect(self._show_status)
            self._pages.addWidget(view)
            self._watch(name, view)
        return self._views[name]

    def built(self, name: str) -> View | None:
        return self._views.get(name)

    def show_saved(self, case: "SavedCase | None") -> None:
        """Put saved results in place of the Explain tab or, with None, take them away."""
        old, self.saved_page = self.saved_page, None
        if case:
            from xai_desktop.ui.saved.page import SavedPage

            self.saved_page = SavedPage(case)
            self._pages.addWidget(self.saved_page)
        self._show_page()
        if old:
            self._pages.removeWidget(old)
            old.deleteLater()

    def tell(self, text: str) -> None:
        """Say something in the status line, until there is other news."""
        self.status_line.show_status(Status(text))

    def show_view(self, name: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(_entry(name)))
        self._show_page()

    def prepare(self, sheet: str = "") -> None:
        """Show the preparation of the model that waits for one, or else of the open model."""
        if self.opener.subject is None:
            return
        view: Any = self.view(PREPARATION.name)
        view.show_sheet(sheet)
        if (entry := TABS[self.tabs.currentIndex()]) in VIEWS:
            self._before_preparing = entry.name if entry.needs_model else VIEWS[0].name
        self._show_preparation_tab(True)
        self.show_view(PREPARATION.name)

    def prepare_open_model(self) -> None:
        self.opener.drop_unpaired()
        self.prepare()

    def remember_work(self, path: Path) -> None:
        """In the menu only: a record's name may be a customer's, and the next one sees the page."""
        self.preferences.remember_work(path)
        self._list_recent()

    def forget_recent(self) -> None:
        self.preferences.forget_recent()
        self._list_recent()

    def warm_up(self) -> None:
        """Compile the fast paths in the background; until then models are asked directly."""

        def compile_kernels(stop: threading.Event = self._closing) -> None:
            from xai_desktop.engine.compiled import warm_up

            warm_up(stop)

        ready, report = self.session.kernels_compiled, self.fault_note.report
        self.compiler.call("kernels", compile_kernels, lambda _: ready.emit(), report)

    def start(self) -> None:
        if view := self._current_view():
            view.start()

    def stop(self) -> None:
        if self.opener.status:
            self.opener.stop()
        elif view := self._current_view():
            view.stop()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()
            self.welcome.light_drop_zone(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.light_drop_zone(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.light_drop_zone(False)
        if files := _local_files(event.mimeData()):
            event.acceptProposedAction()
            self.opener.open_files(files)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.saving.shut_down():
            event.ignore()
            return
        self.reopening.withdraw_offer()
        self.preferences.update(geometry=self.saveGeometry().toBase64().toStdString())
        for view in self._views.values():
            view.shut_down()
        self.hide()  # at once, whatever the workers are in the middle of
        self._closing.set()
        self.opener.shut_down()
        close_all(self.findChildren(Runner))
        event.accept()

    def _lay_out(self) -> None:
        self.tabs.setAccessibleName("Views")
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for entry in TABS:
            self.tabs.addTab(entry.title)
        self._show_preparation_tab(False)
        self._subject.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # Menus and tabs share a line, because a laptop's screen is short of height.
        top = row(spacing=0, margins=(GRID, 0, 14, 0))
        for side in (self.menus, self._subject):
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top.addLayout(row(self.menus), 1)
        top.addWidget(self.tabs)
        top.addWidget(self._subject, 1)
        top.addStrut(34)
        self._pages.addWidget(self.welcome)
        messages = (self.banner, self.fault_note, self.reopening.offer, self.saving.message)
        notes = column(*messages, spacing=4, margins=(GRID, 0, GRID, 0))
        middle = column(top, notes, self.opener, spacing=0)
        middle.addWidget(self._pages, 1)
        middle.addWidget(self.status_line)
        central = QWidget()
        central.setLayout(middle)
        self.setCentralWidget(central)
        self.setWindowTitle(NAME)
        self.setAcceptDrops(True)
        saved = QByteArray.fromBase64(self.preferences.text("geometry").encode())
        if not self.restoreGeometry(saved):
            room = self.screen().availableSize()
            self.resize(_ROOMY.boundedTo(room))

    def _follow_pairing(self) -> None:
        pairing = self.session.pairing
        assert pairing is not None
        self._list_recent()
        self._show_page()
        self.reopening.follow_pairing()

    def _list_recent(self) -> None:
        self.menus.list_recent()
        self.welcome.show_recent(self.preferences.recent)

    def _watch(self, name: str, view: Any) -> None:
        if name == "explain":
            view.work_changed.connect(self.saving.follow_soon)
        elif name == "customer":
            view.record_changed.connect(self.saving.follow_soon)
        elif name == PREPARATION.name:
            view.finished.connect(self._end_preparing)

    def _show_preparation_tab(self, shown: bool) -> None:
        self.tabs.setTabVisible(TABS.index(PREPARATION), shown)
        self.tabs.updateGeometry()  # Qt leaves the bar at its old width

    def _end_preparing(self) -> None:
        if TABS[self.tabs.currentIndex()] is PREPARATION:
            self.show_view(self._before_preparing)
        self._show_preparation_tab(False)

    def _show_title(self) -> None:
        saving, pairing = self.saving, self.session.pairing
        title, subject = "", ""
        if case := saving.shown and saving.shown.case:
            title, subject = case.title, f"{case.title} · saved results"
        elif pairing:
            title, subject = pairing.title, f"{pairing.title} · {pairing.model.name}"
        title = saving.path.name if saving.path else title
        self.setWindowTitle(f"{'• ' * saving.modified}{title}{' – ' * bool(title)}{NAME}")
        self._subject.setText(f"{subject}{' · unsaved' * saving.modified}".removeprefix(" · "))

    def _show_page(self) -> None:
        entry, pairing = TABS[self.tabs.currentIndex()], self.session.pairing
        is_open = pairing is not None
        has_record = entry.name == "customer" and entry.name in self._views
        page: QWidget = self.welcome
        if self.saved_page and entry.name == "explain":
            page = self.saved_page
        elif is_open or has_record or not entry.needs_model:
            page = self.view(entry.name)
        old, focused = self._pages.currentWidget(), self.focusWidget()
        if old and page is not old and focused and old.isAncestorOf(focused):
            self._pages.setFocus()  # or the new page's first button would light up
        self._pages.setCurrentWidget(page)
        shows_results = entry.needs_model and page is not self.saved_page
        self.banner.show_feeding(pairing.model.feeding if pairing and shows_results else None)
        self.tabs.setVisible(is_open or not all(each.needs_model for each in VIEWS))
        self._show_status()

    def _current_view(self) -> View | None:
        page = self._pages.currentWidget()
        return page if isinstance(page, View) else None

    def _show_status(self) -> None:
        view = self._current_view()
        self.menus.undo_in((view and view.undoable) or self.session)
        self.welcome.drop_zone.show_status(self.opener.status)
        self.status_line.show_status(self.opener.status or (view.status() if view else Status()))


def _entry(name: str) -> ViewEntry:
    return next(entry for entry in TABS if entry.name == name)


def _local_files(mime: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]
