"""The register: find an application, see what is due, and read what has been done."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from xai_desktop.faults import problem
from xai_desktop.lending.audit.care import ERASED
from xai_desktop.lending.audit.chronicle import Episode, chronicle
from xai_desktop.lending.folding import search_words
from xai_desktop.lending.register.entry import Entry
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.customer.register.entry_list import EntryList
from xai_desktop.ui.customer.register.erase_dialog import EraseDialog
from xai_desktop.ui.customer.register.history import HistoryPane
from xai_desktop.ui.customer.register.standing import is_overdue
from xai_desktop.ui.customer.register.upkeep import Upkeep
from xai_desktop.ui.theme import GRID, icon
from xai_desktop.ui.widgets import InlineMessage, Label, Segmented, button, column, row
from xai_desktop.wording import series
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.workspace import Workspace

_MOST, _MOST_OPEN = 200, 5000  # applications listed: of all, and of those with something to do
_WATCH_MS = 1500
_SEARCH_ROOM = 240
_FILTERS = {"all": Phrase("All"), "due": Phrase("Notice due"), "waiting": Phrase("To review")}
_NOTHING = {
    "all": Phrase(
        "The register is empty. Each decision and letter is entered here by itself, so begin "
        "with a customer."
    ),
    "due": Phrase("No notice is due."),
    "waiting": Phrase("No application is waiting for a review."),
}


class _Listing(NamedTuple):
    entries: list[Entry]
    is_cut: bool
    query: tuple[str, str]
    last: int  # the register's newest entry
    today: date


class RegisterPage(QWidget):
    chosen = Signal(object)  # an `Entry`, to reopen
    erased = Signal(int)  # its case
    finished = Signal()

    def __init__(
        self, register: Callable[[], Register], workspace: Workspace, officer: Callable[[], str]
    ) -> None:
        super().__init__()
        self.workspace, self._register, self._officer = workspace, register, officer
        self._jobs = jobs = workspace.jobs()
        self.destroyed.connect(lambda: jobs.close())
        self._seen: tuple[int, date] | None = None
        self._query, self._wants_list = ("", ""), False
        self.back = button(tr("Back"), self.finished.emit, icon_name="arrow-left")
        self.search = QLineEdit(clearButtonEnabled=True, placeholderText=tr("Find by name or ID"))
        filters = [(which, title.text) for which, title in _FILTERS.items()]
        self.filter = Segmented(tr("Which applications"), filters)
        self.list, self.history = EntryList(), HistoryPane()
        self.empty, self.count = words("", 1, tone="muted"), Label("", "small", "muted", elide=True)
        self.message = InlineMessage(closable=True)
        self.upkeep = Upkeep(register, workspace)
        self.erase_dialog: EraseDialog | None = None
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._lay_out()
        self._watch.timeout.connect(self._look_for_news)
        self.search.textChanged.connect(self._ask_anew)
        self.search.returnPressed.connect(self._go_to_list)
        self.filter.changed.connect(self._ask_anew)
        self.list.picked.connect(self._read_history)
        self.list.activated.connect(self._open_latest)
        self.history.chosen.connect(self.chosen)
        self.history.erase_wanted.connect(self._ask_to_erase)
        QShortcut(QKeySequence.StandardKey.Find, self, self._go_to_search)

    def refresh(self) -> None:
        job = partial(_listing, self._register, self.filter.value(), self.search.text().strip())
        self._jobs.call("list", job, self._show_listing, self._fail)

    def show_only(self, which: Literal["all", "due", "waiting"]) -> None:
        self.filter.set_value(which)
        self._ask_anew()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._watch.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit()
        elif event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self._go_to_list()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.setAccessibleName(tr("Register"))
        self.setFocusProxy(self.search)
        self.search.setAccessibleName(tr("Find in the register"))
        self.search.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setContentsMargins(32, 0, 32, 0)
        self.empty.hide()
        self.count.setContentsMargins(12, 0, 12, 0)
        finding = row((self.search, 1), self.filter)
        listed = panel(
            finding, (self.list, 1), (self.empty, 1), self.count, spacing=GRID, margins=12
        )
        listed.setFixedWidth(max(500, self.filter.sizeHint().width() + _SEARCH_ROOM))
        self.setLayout(
            column(
                row(self.back, Label(tr("Register"), "title"), None, self.upkeep, spacing=12),
                self.upkeep.message,
                self.message,
                (row(listed, (panel(self.history), 1)), 1),
                margins=(0, 0, 0, GRID),
            )
        )

    def _go_to_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _go_to_list(self) -> None:
        """Typing may be quicker than the search, whose answer is then waited for."""
        self._wants_list = self._query != (self.filter.value(), self.search.text().strip())
        if self.list.entries and not self._wants_list:
            self.list.pick_first()
            self.list.setFocus()

    def _ask_anew(self) -> None:
        self._wants_list = False
        self.message.clear()
        self.refresh()

    def _look_for_news(self) -> None:
        """Another window may have written, or the day may have changed."""

        def compare(last: int) -> None:
            if (last, date.today()) != self._seen:
                self.refresh()

        if self._seen and not self._jobs.busy:
            register = self._register
            self._jobs.call("news", lambda: register().last(), compare, self._fail)

    def _show_listing(self, listing: _Listing) -> None:
        self._seen = listing.last, listing.today
        entries, text = listing.entries, self.search.text().strip()
        self.list.show_entries(entries, listing.today, listing.query == self._query)
        self._query = listing.query
        self.list.setVisible(bool(entries))
        self.empty.setVisible(not entries)
        advice = tr(
            "Nothing matches. Try a part of the name or ID."
            if self.filter.value() == "all"
            else "Nothing matches. Try a part of the name or ID, or choose All."
        )
        nothing = _NOTHING[self.filter.value() if listing.last else "all"]
        self.empty.setText(advice if text and listing.last else nothing.text)
        self.count.setText(_counted(listing))
        if len(entries) == 1 and text and not self.list.current():
            self.list.pick_first()
        else:
            self._read_history()
        if self._wants_list:
            self._go_to_list()

    def _read_history(self) -> None:
        entry, shown = self.list.current(), self.history.episodes
        if entry is None:
            self._jobs.cancel("history")
            self.history.setEnabled(True)
            self.history.say(
                tr("Choose an application to see its history.") * bool(self.list.entries)
            )
            return
        if shown and shown[0].entry.case != entry.case:
            self.history.setEnabled(False)  # or its buttons would act on the last customer
        job = partial(_history, self._register, entry.case)
        self._jobs.call("history", job, self._show_history, self._fail)

    def _show_history(self, episodes: list[Episode]) -> None:
        self.history.setEnabled(True)
        if [each.entry for each in episodes] != [each.entry for each in self.history.episodes]:
            self.history.show_history(episodes, date.today())

    def _open_latest(self) -> None:
        if entry := self.list.current():
            self.chosen.emit(entry)

    def _ask_to_erase(self) -> None:
        entry = self.history.episodes[-1].entry
        job = partial(_namesakes, self._register, entry)
        self._jobs.call("namesakes", job, partial(self._confirm_erasure, entry), self._fail)

    def _confirm_erasure(self, entry: Entry, namesakes: list[Entry]) -> None:
        dialog = self.erase_dialog = EraseDialog(self, entry, namesakes, self._officer())
        dialog.accepted.connect(lambda: self._erase(dialog.cases(), dialog.officer.text().strip()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _erase(self, cases: list[int], officer: str) -> None:
        """As one of the disk's jobs, so that closing the window waits for it."""
        register, gone = self._register, list[int]()

        def erase() -> None:
            for case in cases:
                register().erase(case, officer)
                gone.append(case)

        def end(error: BaseException | None) -> None:
            if isValid(self):
                self._tell_erased(gone, error, partial(self._erase, cases, officer))

        self.message.show_message(tr("Erasing…"))
        self.workspace.disk.jobs.call(f"erase {cases}", erase, end, end, lane=DISK)

    def _tell_erased(
        self, cases: list[int], error: BaseException | None, again: Callable[[], object]
    ) -> None:
        self.history.say("")
        self.search.clear()
        self._go_to_search()
        self.refresh()
        if error:
            self.message.show_message(problem(error), "error", [(tr("Erase again"), again)])
        else:
            self.message.show_message(ERASED.text)
        for case in cases:
            self.erased.emit(case)

    def _fail(self, error: BaseException) -> None:
        self._seen = None  # or it would be told again at every look for news
        self.message.show_message(problem(error), "error", [(tr("Try again"), self._ask_anew)])


def _listing(opened: Callable[[], Register], which: str, text: str) -> _Listing:
    register = opened()
    last, most = register.last(), _MOST if which == "all" else _MOST_OPEN
    if which == "all" or text:
        found = register.find(text, most + 1)
    else:
        found = (register.due if which == "due" else register.waiting)(most + 1)
    is_cut, found = len(found) > most, found[:most]
    if which == "due":
        found = sorted((each for each in found if each.due), key=lambda each: each.due)
    elif which == "waiting":
        found = [each for each in found if each.waiting]
    return _Listing(found, is_cut, (which, text), last, date.today())


def _history(opened: Callable[[], Register], case: int) -> list[Episode]:
    register = opened()
    return chronicle(register.history(case), register.casework)


def _namesakes(opened: Callable[[], Register], entry: Entry) -> list[Entry]:
    name = search_words(entry.name)
    found = opened().find(entry.name, _MOST) if name else []
    return [each for each in found if each.case != entry.case and search_words(each.name) == name]


def _counted(listing: _Listing) -> str:
    if listing.is_cut:
        return tr(
            "Only {most:,} are listed. Type more to find the others.", most=len(listing.entries)
        )
    count = len(listing.entries)
    overdue = sum(is_overdue(each, listing.today) for each in listing.entries)
    said = [tr(("{count:,} application", "{count:,} applications"), count=count)] if count else []
    if overdue:
        said.append(tr(("{count:,} overdue", "{count:,} overdue"), count=overdue))
    return series(said)
