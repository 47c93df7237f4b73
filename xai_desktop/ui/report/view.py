"""The Report tab: the outline at the left, and the report as it will read at the right."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QStackedWidget

from xai_desktop.errors import XaiError
from xai_desktop.lessons.texts import Library
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.documents.manuscript import Manuscript
from xai_desktop.ui.exhibits.rows import open_rows
from xai_desktop.ui.menus import Menus, add_action
from xai_desktop.ui.overview.pins import NEEDS
from xai_desktop.ui.report.content import outline_report
from xai_desktop.ui.report.contents import OutlineCard, OutlineLine
from xai_desktop.ui.report.invitation import EmptyReport
from xai_desktop.ui.report.naming import title_of_pin
from xai_desktop.ui.report.page import ReportPage
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage, button, column, row
from xai_desktop.ui.widgets.frames import holder
from xai_desktop.workspace.commands import Revisit, SetOutline
from xai_desktop.workspace.exhibits.catalog import EXHIBITS
from xai_desktop.workspace.exhibits.display import RowSet
from xai_desktop.workspace.exhibits.topics import TOPICS
from xai_desktop.workspace.report import CasePin, Outline, OutlineEntry, Remark, Request
from xai_desktop.workspace.reporting import standard
from xai_desktop.workspace.reporting.dossier import compiler
from xai_desktop.workspace.reporting.reporting import Reporting
from xai_desktop.workspace.status import Status
from xai_desktop.workspace.workspace import Workspace

_OUTLINE_WIDTH = 312


class ReportView(View):
    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__(workspace, menus)
        self.work, self._jobs = Reporting(workspace, NEEDS), workspace.jobs()
        self.empty, self.page, self.contents = EmptyReport(), ReportPage(workspace), OutlineCard()
        self.news = InlineMessage(closable=True)
        self.export = button(
            tr("Export…"), menus.report.trigger, kind="primary", icon_name="export"
        )
        self.renew = button(tr("Newer data"), kind="quiet", icon_name="arrows-clockwise")
        self.add = button(tr("Add"), kind="quiet", icon_name="plus")
        self._stack = QStackedWidget()
        self._candidates: list[Request] = []  # for a standard report, while they are tried
        self._write: Callable[[Manuscript], None] | None = None  # waits for all pins
        self._lay_out(menus)
        self._connect()

    @property
    def outline(self) -> Outline:
        return self.workspace.document.outline

    def status(self) -> Status:
        return self.work.status()

    def start(self) -> None:
        self.work.start()

    def stop(self) -> None:
        self.work.stop()

    def can_report(self) -> bool:
        if not self.outline.entries:
            empty = Phrase("There is nothing to export yet. Make a standard report, or pin a card.")
            self.news.show_message(empty.text)
        return bool(self.outline.entries)

    def report(self, write: Callable[[Manuscript], None]) -> None:
        """Everything is worked out first, even while hidden. Stop ends the wait too."""
        self.work.start()
        self._write = write
        self._follow()

    def add_standard(self) -> None:
        self.news.clear()
        self.work.start()
        self._candidates = standard.candidates(self.workspace.document)
        self._follow()

    def add_remark(self, is_heading: bool) -> None:
        """Below the chosen entry, or else at the end."""
        chosen = self.contents.list.currentRow()
        at = chosen + 1 if 0 <= chosen < len(self.outline.entries) else len(self.outline.entries)
        remark = Remark(is_heading=is_heading)
        self._set(self.outline.spliced(at, at, remark), at, remark.key)
        self.page.widgets[at].setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.add.menu().close()  # work that finishes opening may show another tab beneath it
        self._want()

    def _lay_out(self, menus: Menus) -> None:
        adding = QMenu(self)
        add_action(adding, tr("A &note"), partial(self.add_remark, False))
        add_action(adding, tr("A &heading"), partial(self.add_remark, True))
        adding.addSeparator()
        add_action(adding, tr("The rest of a &standard report"), self.add_standard)
        for opener, menu in ((self.add, adding), (self.renew, menus.renew)):
            opener.setProperty("opens_menu", True)
            opener.setMenu(menu)
        tools = row(self.add, self.renew, None, self.export, spacing=2)
        side = holder(column(tools, (self.contents, 1)))
        self.contents.setMinimumWidth(_OUTLINE_WIDTH)
        self.contents.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._filled = holder(row(side, (self.page, 1), spacing=2 * GRID))
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._filled)
        self.setLayout(column(self.news, (self._stack, 1), margins=(GRID, 4, GRID, 0)))

    def _connect(self) -> None:
        lines, page = self.contents.list, self.page
        self.workspace.replaced.connect(self._forget)
        self.workspace.changed.connect(self._follow)
        self.work.changed.connect(self._present)
        self.empty.standard.clicked.connect(self.add_standard)
        self.empty.own.clicked.connect(lambda: self.add_remark(False))
        lines.moved.connect(lambda at, to: self._set(self.outline.moved(at, to), to))
        lines.currentRowChanged.connect(lambda at: page.reveal(at))
        for part in (lines, page):
            part.removed.connect(lambda at: self._set(self.outline.spliced(at, at + 1), at))
            part.opened.connect(self._open)
        page.grown.connect(self._present)
        page.entered.connect(lambda at: lines.setCurrentRow(at))
        page.written.connect(self._take_words)
        page.rows_wanted.connect(self._open_rows)
        page.title.written.connect(
            lambda text: self._set(replace(self.outline, title=text), gesture="title")
        )

    def _set(self, outline: Outline, chosen: int | None = None, gesture: Hashable = None) -> None:
        self.workspace.apply(SetOutline(outline, gesture=gesture))
        if chosen is not None:
            self.contents.list.setCurrentRow(min(chosen, len(outline.entries) - 1))
            self.page.reveal(self.contents.list.currentRow())

    def _take_words(self, at: int, text: str) -> None:
        if isinstance(old := self.outline.entries[at], Remark):
            self._set(self.outline.spliced(at, at + 1, replace(old, text=text)), gesture=old.key)

    def _forget(self) -> None:
        if self._write:
            lost = Phrase("The report was not saved, because something else was opened.")
            self.workspace.saver.failed.emit(XaiError(lost))
        self._write, self._candidates = None, []
        self.news.clear()
        self.work.want(())
        self.work.start()

    def _follow(self) -> None:
        if self.isVisible():
            self.page.follow()
            self._stack.setCurrentWidget(self._filled if self.outline.entries else self.empty)
        self._want()
        self._present()

    def _want(self) -> None:
        pins = self.outline.pinned if self.isVisible() or self._write else []
        self.work.want([*pins, *self._candidates])

    def _present(self) -> None:
        work = self.work
        if self._candidates and (work.stopped or standard.have_answered(self._candidates, work)):
            self._take_standard()
        if self._write and (
            work.stopped or all(work.standing(p).done for p in self.outline.pinned)
        ):
            self._export(self._write)
        if self.isVisible():
            for pin, card in self.page.cards:
                card.show_standing(work.standing(pin), work.stopped)
            self.contents.list.show_lines([*map(self._line, self.outline.entries)])
            self.contents.enable_tools()
            self.empty.standard.setEnabled(not self._candidates)
            self.renew.setVisible(not self.renew.menu().isEmpty())
        self.status_changed.emit()

    def _take_standard(self) -> None:
        outline, tried, self._candidates = self.outline, self._candidates, []
        new = [each for each in tried if not outline.has(each)]
        made, faults = standard.standard_outline(self.workspace.document, new, self.work)
        if self.work.stopped:
            faults = tr("It was stopped before they had an answer.")
        if faults:
            said = Phrase("Some analyses are left out. {faults}", faults=faults)
            self.news.show_message(said.text, "warning")
        elif not made.entries:
            self.news.show_message(tr("There is nothing to add."))
        if made.entries:
            entries = (*outline.entries, *made.entries)
            self._set(Outline(title=outline.title or made.title, entries=entries))

    def _export(self, write: Callable[[Manuscript], None]) -> None:
        self._write, gather = None, compiler(self.workspace, self.outline, self.work)
        self._jobs.call(
            "export",
            lambda: (gather(), Library.read_whole()),
            lambda read: write(outline_report(*read)),
            self.workspace.saver.failed.emit,
        )
        self._want()

    def _line(self, entry: OutlineEntry) -> OutlineLine:
        if isinstance(entry, Remark):
            text = " ".join(entry.text[:200].split())
            if entry.is_heading:
                return OutlineLine(text or tr("A heading"))
            return OutlineLine(text or tr("A note"), "text-align-left")
        state, standing = self.workspace.document.state_of(entry.pairing), self.work.standing(entry)
        title = title_of_pin(entry, state.pairing if state else None)
        gravities = {each.gravity for each in getattr(standing.found, "conclusions", ())}
        if "bad" in gravities:
            return OutlineLine(title, "warning-circle-fill", "bad")
        if standing.problem or "warn" in gravities:
            return OutlineLine(title, "x-circle" if standing.problem else "warning-fill", "warn")
        return OutlineLine(title, "user" if isinstance(entry, CasePin) else "chart-bar")

    def _open(self, at: int) -> None:
        if isinstance(entry := self.outline.entries[at], Remark):
            self.page.widgets[at].setFocus()
            return
        exhibit = EXHIBITS.get(entry.exhibit) if isinstance(entry, Request) else None
        try:
            self.workspace.apply(Revisit(entry, exhibit.reads if exhibit else ()))
        except XaiError as error:
            self.news.show_message(str(error), "warning")
            return
        if not isinstance(entry, Request):
            self.pin_wanted.emit("explain" if isinstance(entry, CasePin) else "overview", entry)
        elif exhibit:
            self.pin_wanted.emit(next(t.tab for t in TOPICS if t.name == exhibit.topic), entry)

    def _open_rows(self, at: int, wanted: RowSet) -> None:
        entry = self.outline.entries[at]
        # Without an answer, they are rows of what it showed before.
        if isinstance(entry, Request) and self.work.standing(entry).found is not None:
            open_rows(self, self.news, entry, wanted)
