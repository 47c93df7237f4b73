"""The main window: menus and tabs above, a view in the middle, the status line below."""

from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QTabBar, QWidget

from xai_desktop.messages import tr
from xai_desktop.ui.custom_input.offer import CustomInputOffer
from xai_desktop.ui.fault_note import FaultNote
from xai_desktop.ui.jobs import listen, scheduler
from xai_desktop.ui.language_menu import LanguageNote
from xai_desktop.ui.menus import THEMES, Menus, on
from xai_desktop.ui.officer_mode import OfficerMenus, PackageNote
from xai_desktop.ui.opening.strip import OpeningStrip
from xai_desktop.ui.preparation.verdicts import DoubtBanner
from xai_desktop.ui.project import ProjectMenu
from xai_desktop.ui.restart import Resumption
from xai_desktop.ui.saved.obstacle import ObstacleNote
from xai_desktop.ui.saved.saving import SavingNote
from xai_desktop.ui.saved.unsaved import UnsavedOffer
from xai_desktop.ui.status import StatusLine
from xai_desktop.ui.tabs import PREPARATION, TABS, VIEWS, Tab
from xai_desktop.ui.theme import GRID, theme
from xai_desktop.ui.titles import NAME, titles_of
from xai_desktop.ui.try_it import TryItYourself
from xai_desktop.ui.views import View
from xai_desktop.ui.welcome import WelcomePage
from xai_desktop.ui.widgets import Label, column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.ui.widgets.help import help_wanted
from xai_desktop.ui.widgets.tabbing import move_focus
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.lending.casework import Stamp
    from xai_desktop.ui.customer.register.auditing import AuditNote
    from xai_desktop.ui.lessons.view import LessonsView
    from xai_desktop.ui.saved.page import SavedPage
    from xai_desktop.workspace.report import Pinned
    from xai_desktop.workspace.saved.reopening import ReopenedWork

_ROOMY = QSize(1600, 960)
_TITLE_BAR = 32
_PINNING_TABS = ("validate", "compare")  # whose report is that of the Report tab
_CLOSING_SECONDS = 1.0  # for the steps that are under way


class Window(QMainWindow):
    def __init__(self, trust: bool = False, python: str | None = None) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(scheduler(), trust, python)
        self.preferences = workspace.preferences
        saved_theme = self.preferences.text("theme")
        theme().set_mode(next((mode for mode in THEMES if mode == saved_theme), "system"))
        self.menus = menus = Menus(workspace)
        self.officer_menus = OfficerMenus(workspace, menus)
        self.package_note = PackageNote(workspace)
        self.language = LanguageNote(workspace, self)
        self.restarts = False  # once it has closed for that
        self.left_at: Resumption | None = None
        self.signer_page: QWidget | None = None  # while a package waits for its key to be trusted
        self.opening, self.welcome = OpeningStrip(workspace), WelcomePage()
        self.project = ProjectMenu(workspace, menus, self.opening.message)
        self.status_line = StatusLine(menus.stop, menus.start)
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        self._views: dict[str, View] = {}
        self._subject = Label("", "small", "muted", elide=True, wrap=True)
        self._project_switch = holder(row(self.project.switch))
        self.saved_page: SavedPage | None = None  # stands in for the Explain tab
        self.saving = SavingNote(workspace, menus, self._current_view)
        self.unsaved, self.obstacle = UnsavedOffer(workspace), ObstacleNote(workspace)
        self.custom_input = CustomInputOffer(workspace, self.opening)
        self._try_it = TryItYourself(
            workspace, self.custom_input, self.opening.message, self.show_view
        )
        self.fault_note = FaultNote(workspace.saver.flush)
        self.banner = DoubtBanner(self.prepare_open_model)
        self._before_preparing, self._is_closed = VIEWS[0].name, False
        # Each opens something. The first that is at work has the status line.
        self._openers = (
            workspace.saver.reading,
            self.opening.reading,
            workspace.branch,
            workspace.opener,
        )
        self._lay_out()
        self._connect_actions()
        self._connect()
        self._list_recent()
        self._follow_package()

    def fit_screen(self) -> None:
        """A window as large as a laptop's screen would lose its foot to its own title bar."""
        room = self.screen().availableSize()
        if self.height() > room.height() - _TITLE_BAR and not self.isFullScreen():
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def view(self, name: str) -> View:
        """The view of that name, built on first use."""
        if name not in self._views:
            view = self._views[name] = resolve_name(_entry(name).home)(self.workspace, self.menus)
            view.status_changed.connect(self._show_status)
            view.view_wanted.connect(self.show_view)
            view.pin_wanted.connect(self._show_pin)
            view.preparation_wanted.connect(self.prepare_open_model)
            view.trial_wanted.connect(lambda invitation: self._try_it.begin(invitation))
            view.finished.connect(self._end_preparing)
            self.opening.takers.append(view.takes_file)
            self._pages.addWidget(view)
        return self._views[name]

    @cached_property
    def audit_note(self) -> "AuditNote":
        from xai_desktop.ui.customer.register.auditing import AuditNote

        self._notes.addWidget(note := AuditNote(self.workspace))
        return note

    def built(self, name: str) -> View | None:
        return self._views.get(name)

    def tell(self, text: str) -> None:
        """Say something in the status line, until there is other news."""
        self._show_status()
        if not self.saving.printing.status:
            self.status_line.tell(text)

    def show_view(self, name: str, place: str | None = None) -> None:
        self.tabs.setCurrentIndex(TABS.index(_entry(name)))
        self._show_page()
        if place is not None:
            self.view(name).go_to(place)

    def prepare(self, sheet: str = "") -> None:
        """Show the preparation of the model that waits for one, or else of the open model."""
        if self.workspace.opener.subject is None:
            return
        self.view(PREPARATION.name).go_to(sheet)
        if (entry := TABS[self.tabs.currentIndex()]) in VIEWS:
            self._before_preparing = entry.name if entry.needs_model else VIEWS[0].name
        self._show_preparation_tab(True)
        self.show_view(PREPARATION.name)

    def prepare_open_model(self) -> None:
        if (subject := self.workspace.opener.subject) and not subject.fed:
            self.opening.questions.clear()
            self.workspace.opener.dismiss()
        self.prepare()

    def start(self) -> None:
        if view := self._current_view():
            view.start()

    def stop(self) -> None:
        if opener := next((each for each in self._openers if each.status), None):
            opener.stop()
        elif view := self._current_view():
            view.stop()

    def restart(self) -> None:
        self.restarts = self.close()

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
            self.opening.open_files(files)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_closed:
            return
        unready = [name for name, view in self._views.items() if not view.may_close()]
        if unready:
            self.show_view(unready[0])
        if unready or not self.saving.may_close():
            event.ignore()
            return
        self._is_closed = True
        tab = TABS[self.tabs.currentIndex()]
        name = tab.name if tab in VIEWS else self._before_preparing
        self.left_at = Resumption.of(self.workspace, name)
        self.unsaved.withdraw()
        self.preferences.update(geometry=self.saveGeometry().toBase64().toStdString())
        for view in self._views.values():
            view.shut_down()
        self.opening.shut_down()
        self.hide()  # at once, whatever the workers are in the middle of
        self.workspace.close()
        self.workspace.scheduler.release(_CLOSING_SECONDS)

    def _lay_out(self) -> None:
        self.tabs.setAccessibleName(tr("Views"))
        self.tabs.setUsesScrollButtons(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for entry in TABS:
            self.tabs.addTab(entry.title.text)
        self._show_preparation_tab(False)
        self._subject.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # Menus and tabs share a line, because a laptop's screen is short of height.
        top = row(spacing=0, margins=(GRID, 0, GRID, 0))
        for bar in (self.menus, self.officer_menus):  # long words push the tabs off the centre
            bar.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
            bar.view.insertMenu(self.menus.full_screen, self.language.menu)
        self._subject.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top.addLayout(row(self.menus, self.officer_menus, margins=(0, 0, 2 * GRID, 0)), 1)
        top.addWidget(self.tabs)
        top.addLayout(row((self._subject, 1), self._project_switch, self.language.button), 1)
        top.addStrut(34)
        self._subject.setFixedHeight(34)  # two lines
        self._pages.addWidget(self.welcome)
        messages = (self.banner, self.fault_note, self.unsaved, self.saving, self.obstacle)
        self._notes = notes = column(
            *messages, self.package_note, self.language, spacing=4, margins=(GRID, 0, GRID, 0)
        )
        middle = column(top, notes, self.opening, spacing=0)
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

    def _connect_actions(self) -> None:
        menus, opening = self.menus, self.opening
        for action, run in (
            (menus.open, opening.choose_files),
            (menus.open_folder, opening.choose_folder),
            (menus.custom_input, self.custom_input.ask),
            (menus.open_hub, opening.choose_hub_model),
            (menus.import_table, opening.import_table),
            (menus.check_table, opening.check_table),
            (menus.preparation, self.prepare),
            (menus.python, opening.choose_python),
            (menus.add_companions, opening.choose_companions),
            (menus.recover, partial(self.unsaved.offer, asked=True)),
            (menus.exercise, partial(self.show_view, "lessons", "exercise")),
            (menus.class_answers, partial(self.show_view, "lessons", "answers")),
            (menus.start, self.start),
            (menus.stop, self.stop),
            (self.project.add, partial(opening.choose_files, add=True)),
        ):
            on(action, run)
        self.welcome.drop_zone.open_button.clicked.connect(menus.open.trigger)
        self.welcome.drop_zone.folder_button.clicked.connect(menus.open_folder.trigger)
        self.welcome.custom_input.clicked.connect(menus.custom_input.trigger)

    def _connect(self) -> None:
        workspace = self.workspace
        workspace.pairing_changed.connect(self._show_page)
        workspace.pairing_changed.connect(self._show_title)
        workspace.reopened.connect(self._show_reopened)
        for opener in self._openers:
            opener.status_changed.connect(self._show_status)
        workspace.branch.changed.connect(self._follow_package)
        workspace.replaced.connect(self._ask_about_signer)
        self.package_note.signer_unknown.connect(self._ask_about_signer)
        workspace.saver.changed.connect(self._follow_saver)
        self.preferences.recent_changed.connect(self._list_recent)
        listen(self, help_wanted, self._open_glossary)
        self.tabs.currentChanged.connect(self._show_page)
        self.tabs.currentChanged.connect(lambda at: self._try_it.follow_view(TABS[at].name))
        self.menus.view_wanted.connect(self.show_view)
        self.language.restart_wanted.connect(self.restart)
        self.saving.told.connect(self.tell)
        self.saving.reporting.connect(self._lead_to_report)
        self.opening.for_class.connect(self._open_for_class)
        self.opening.for_audit.connect(lambda files: self.audit_note.open_files(files))
        self.opening.questions.preparation_wanted.connect(self.prepare)
        self.opening.offers.sheet_wanted.connect(self.prepare)
        self.welcome.project_chosen.connect(lambda path: workspace.reopen(path))
        self.welcome.source_chosen.connect(lambda source: workspace.opener.open_source(source))
        self.custom_input.accepted.connect(partial(self.show_view, "explain"))
        self.custom_input.placed.connect(partial(self.show_view, "explain", "case"))

    def _follow_package(self) -> None:
        """Officer mode has the Customer tab, and no way to any other."""
        is_officer = self.workspace.branch.package is not None
        for bar, is_used in ((self.menus, not is_officer), (self.officer_menus, is_officer)):
            bar.setVisible(is_used)
            bar.setEnabled(is_used)
        self._ask_about_signer()
        self._project_switch.setVisible(not is_officer)
        if is_officer:
            self.unsaved.withdraw()
            self.obstacle.clear()
            self.opening.questions.clear()
            self.workspace.opener.dismiss()
        self.show_view("customer" if is_officer else VIEWS[0].name)
        self._show_title()

    def _ask_about_signer(self, path: Path | None = None, stamp: "Stamp | None" = None) -> None:
        """With no `path`, the question is put away."""
        old, self.signer_page = self.signer_page, None
        if path and stamp:
            from xai_desktop.ui.customer.signer_page import SignerPage

            page = self.signer_page = SignerPage(stamp)
            page.trusted.connect(partial(self.workspace.branch.open, path))
            page.cancel.clicked.connect(lambda: self._ask_about_signer())
        if old or self.signer_page:
            self._swap_page(old, self.signer_page)
        if self.signer_page:
            self.signer_page.setFocus()

    def _open_for_class(self, files: list[str]) -> None:
        trust = self.workspace.opener.take_trust()

        def show(_: object = None) -> None:
            self.show_view("lessons")
            cast("LessonsView", self.view("lessons")).open_files(files, trust)

        if self.built("lessons"):
            show()
        else:  # after a double click, loading the tab's libraries here would freeze the window
            load = partial(resolve_name, _entry("lessons").home)
            self.opening.reading.start(load, show, self.opening.report)

    def _show_pin(self, name: str, pin: "Pinned") -> None:
        self.show_view(name)
        self.view(name).show_pin(pin)

    def _lead_to_report(self) -> None:
        if TABS[self.tabs.currentIndex()].name in _PINNING_TABS:
            self.show_view("report")

    def _open_glossary(self, asker: QWidget, term: str) -> None:
        from xai_desktop.ui.glossary import open_glossary  # seldom needed

        if self in (asker.window(), asker.window().parent()):
            open_glossary(asker, term, partial(self.show_view, "lessons"))

    def _list_recent(self) -> None:
        self.welcome.show_recent(self.preferences.recent, self.preferences.last_project)

    def _show_reopened(self, found: "ReopenedWork") -> None:
        self.saving.clear()
        if found.work.decision is not None:
            self.view("customer").go_to(str(found.path or ""))
        self.show_view("explain" if found.work.case else "customer")

    def _follow_saver(self) -> None:
        """Saved results stand in for the Explain tab until their model is open."""
        old, shown = self.saved_page, self.workspace.saver.shown
        if (case := shown and shown.case) is not (old and old.case):
            from xai_desktop.ui.saved.page import SavedPage

            self.saved_page = SavedPage(case) if case else None
            self._swap_page(old, self.saved_page)
        self._show_title()

    def _show_preparation_tab(self, shown: bool) -> None:
        self.tabs.setTabVisible(TABS.index(PREPARATION), shown)
        self.tabs.updateGeometry()  # Qt leaves the bar at its old width

    def _end_preparing(self) -> None:
        if TABS[self.tabs.currentIndex()] is PREPARATION:
            self.show_view(self._before_preparing)
        self._show_preparation_tab(False)

    def _show_title(self) -> None:
        title, subject = titles_of(self.workspace)
        self.setWindowTitle(title)
        self._subject.setText(subject)

    def _swap_page(self, old: QWidget | None, new: QWidget | None) -> None:
        """The old one goes last, or Qt would show whichever page lies beside it."""
        if new:
            self._pages.addWidget(new)
        self._show_page()
        if old:
            self._pages.removeWidget(old)
            old.deleteLater()

    def _show_page(self) -> None:
        entry, pairing = TABS[self.tabs.currentIndex()], self.workspace.pairing
        is_open = pairing is not None
        has_record = entry.name == "customer" and entry.name in self._views
        page: QWidget = self.welcome
        is_officer = self.workspace.branch.package is not None
        if self.signer_page:
            page = self.signer_page
        elif is_officer:
            page = self.view("customer")
        elif self.saved_page and entry.name == "explain":
            page = self.saved_page
        elif is_open or has_record or not entry.needs_model:
            page = self.view(entry.name)
        old, focused = self._pages.currentWidget(), self.focusWidget()
        if old and page is not old and focused and old.isAncestorOf(focused):
            self._pages.setFocus()  # or the new page's first button would light up
        self._pages.setCurrentWidget(page)
        shows_results = entry.needs_model and page is not self.saved_page and not is_officer
        self.banner.show_feeding(pairing.model.feeding if pairing and shows_results else None)
        has_tabs = is_open or not all(each.needs_model for each in VIEWS)
        self.tabs.setVisible(has_tabs and not is_officer and not self.signer_page)
        self._show_status()

    def _current_view(self) -> View | None:
        page = self._pages.currentWidget()
        return page if isinstance(page, View) else None

    def _show_status(self) -> None:
        view = self._current_view()
        self.menus.undo_in(view.undoable if view else self.workspace)
        self.saving.enable_actions()
        opening = next((each.status for each in self._openers if each.status), None)
        self.welcome.drop_zone.show_status(opening)
        foremost = opening or self.saving.printing.status
        self.status_line.show_status(foremost or (view.status() if view else Status()))


def _entry(name: str) -> Tab:
    return next(entry for entry in TABS if entry.name == name)


def _local_files(mime: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]
