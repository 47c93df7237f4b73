"""Where each customer's turn begins: an empty search, which shows nobody until it is asked."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from xai_desktop.faults import problem
from xai_desktop.lending.casework import Stamp
from xai_desktop.lending.outcomes import PHRASES
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.parts import panel, words
from xai_desktop.ui.theme import GRID, font, icon
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.wording import whole
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.finding import (
    MOST_COUNTED,
    MOST_MATCHES,
    Backlog,
    Match,
    backlog,
    is_id,
    matches,
)
from xai_desktop.workspace.workspace import Workspace

_WIDTH = 840
_DUE = Phrase(("{amount} notice to send", "{amount} notices to send"))
_OVERDUE = Phrase(("{amount} overdue", "{amount} overdue"))
_WAITING = Phrase(("{amount} to review", "{amount} to review"))
_LIST_FILE = ("List the file's application", "List the file's {count:,} applications")
_UNREGISTERED = (
    "No package is open, so only what you type in, correct, sign off or print goes into the "
    "register."
)
_NO_NAMES = "To search the file by name, choose its “Column with the name” under Policy."


class SearchPage(QWidget):
    chosen = Signal(object)  # a row of the file, or an `Entry`

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._lending = workspace, workspace.lending
        self.jobs, self._matches = workspace.jobs(), list[Match]()
        self.field = QLineEdit(clearButtonEnabled=True, placeholderText=tr("Name or ID"))
        self.results = QTreeWidget()
        self.new = button(tr("New application"), icon_name="plus")
        self.take_in = button(tr("Import or paste…"), icon_name="download-simple")
        self.list_file = button("", partial(self._search, ""), kind="quiet")
        self.explained = button("", self._choose_explained, kind="quiet")
        self.backlog = button("", kind="quiet")
        self.officer = QLineEdit(placeholderText=tr("Your name, for the register"))
        self.message, self.remark = InlineMessage(), Label("", "small", "muted")
        self.basis = words("", 1.1, "strong")
        self.signer = words("", 1, "small", "muted")
        self._lay_out()
        self.setFocusProxy(self.field)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._follow_text)
        self.field.returnPressed.connect(lambda: self._follow_text(choose=True))
        self.results.itemActivated.connect(self._choose)
        self.results.itemClicked.connect(self._choose)
        self.officer.textEdited.connect(lambda name: workspace.preferences.update(reviewer=name))

    def clear(self) -> None:
        self.field.clear()
        self._follow_text()

    def refresh(self) -> None:
        lending, applicants = self._lending, self._lending.applicants
        stamp = lending.package.stamp if lending.package else None
        self._show_basis(stamp)
        for each in (self.new, self.take_in):
            each.setEnabled(bool(lending.decider))
        self.take_in.setVisible(bool(stamp))  # otherwise, the open data is the file
        has_ids = not applicants or applicants.has_ids
        self.field.setPlaceholderText(tr("Name or ID") if has_ids else tr("Name, ID or row number"))
        count = len(applicants or ())
        self.list_file.setText(tr(_LIST_FILE, count=count))
        self.list_file.setVisible(bool(count and stamp))
        self.explained.setText(
            tr("Row {row:,}, from the Explain tab", row=self._workspace.state.row)
        )
        self.explained.setVisible(bool(lending.pairing))
        if not self.officer.hasFocus():
            self.officer.setText(self._workspace.preferences.text("reviewer"))
        count_up = partial(lending.registrar.read, backlog, Backlog())
        self.jobs.call("backlog", count_up, self._show_backlog, self._fail, lane=DISK)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and event.key() == Qt.Key.Key_Down and self._matches:  # type: ignore[attr-defined]
            self.results.setFocus()
            self.results.setCurrentIndex(self.results.model().index(0, 0))
            return True
        return False

    def _lay_out(self) -> None:
        self.field.setAccessibleName(tr("Find a customer"))
        self.field.setFont(font("body", 1.35))
        self.field.setMinimumHeight(44)
        self.field.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.results.setAccessibleName(tr("Customers found"))
        self.results.setRootIsDecorated(False)
        self.results.setHeaderLabels(
            [tr("Name", context="of a person"), tr("ID"), tr("Where it stands")]
        )
        self.results.setFont(font("body", 1.05))
        header = self.results.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, 170)
        header.resizeSection(2, 340)
        self.officer.setAccessibleName(tr("Your name"))
        hint = self.officer.fontMetrics().horizontalAdvance(self.officer.placeholderText())
        self.officer.setFixedWidth(max(200, hint + 4 * GRID))
        self._card = panel(self.results, margins=GRID)
        for each in (self._card, self.backlog):
            each.hide()
        foot = row((column(self.basis, self.signer, spacing=2), 1), self.officer, spacing=24)
        middle = holder(
            column(
                words(tr("Find a customer"), 1.1, "display"),
                self.field,
                row(self.new, self.take_in, self.list_file, self.explained, None, self.backlog),
                self.message,
                (self._card, 100),
                self.remark,
                None,
                foot,
                spacing=12,
                margins=(0, 9 * GRID, 0, 2 * GRID),
            )
        )
        middle.setFixedWidth(_WIDTH)
        self.setLayout(row(None, middle, None))

    def _show_basis(self, stamp: Stamp | None) -> None:
        self.basis.setVisible(bool(stamp))
        if stamp is None:
            self.basis.setText("")
            self.signer.setText(tr(_UNREGISTERED))
            return
        self.basis.setText(tr("{name} · version {version}", name=stamp.name, version=stamp.version))
        signed = tr(
            "Signed by {signer} on {day}, with the key {fingerprint}",
            signer=stamp.signer,
            day=stored_day(stamp.signed),
            fingerprint=stamp.fingerprint,
        )
        self.signer.setText(signed)

    def _follow_text(self, *_: object, choose: bool = False) -> None:
        if text := self.field.text().strip():
            self._search(text, choose=choose)
        else:
            self.jobs.cancel("search")
            self._list([], "")

    def _search(self, text: str, *_: object, choose: bool = False) -> None:
        lending = self._lending
        search = partial(matches, text, lending.applicants, lending.registrar)
        self.jobs.call("search", search, partial(self._found, text, choose), self._fail, lane=DISK)

    def _found(self, text: str, choose: bool, found: list[Match]) -> None:
        sure = [each for each in found if is_id(text, each)] or found
        if choose and len(sure) == 1:
            self.chosen.emit(sure[0].who)
        elif not found:
            lending = self._lending
            is_nameless = lending.pairing and lending.policy and not lending.policy.name_column
            nobody = tr("Nobody has “{text}” in their name or ID.", text=text)
            self._list(found, joined(nobody, tr(_NO_NAMES) if is_nameless else None).text)
        else:
            more = tr("These are the first {most:,}. Type more.", most=MOST_MATCHES)
            self._list(found, more if len(found) == MOST_MATCHES else "")

    def _list(self, found: list[Match], remark: str) -> None:
        self._matches = found
        self.message.clear()
        self.remark.setText(remark)
        self.results.clear()
        lines = ([each.name, each.reference, _standing(each)] for each in found)
        for line in lines:
            QTreeWidgetItem(self.results, line).setSizeHint(0, QSize(0, 4 * GRID))
        self._card.setVisible(bool(found))

    def _choose(self, item: QTreeWidgetItem) -> None:
        if (at := self.results.currentIndex().row()) >= 0:
            self.chosen.emit(self._matches[at].who)

    def _choose_explained(self) -> None:
        self.chosen.emit(self._workspace.state.row)

    def _show_backlog(self, found: Backlog) -> None:
        def counted(count: int) -> str:
            return whole(count) + "+" * (count == MOST_COUNTED)

        counts = (_DUE, found.due), (_OVERDUE, found.overdue), (_WAITING, found.waiting)
        parts = [tr(what, amount=counted(count), count=count) for what, count in counts if count]
        self.backlog.setText(" · ".join(parts))
        self.backlog.setVisible(any(parts))

    def _fail(self, error: BaseException) -> None:
        self.message.show_message(problem(error), "error")


def _standing(match: Match) -> str:
    if not (entry := match.entry):
        return tr("In the file · needs attention") if match.has_faults else tr("In the file")
    state = (
        tr("letter signed off") if entry.has_letter else tr("to review") if entry.waiting else ""
    )
    return " · ".join(filter(None, [PHRASES[entry.outcome].text, state, stored_day(entry.at)]))
