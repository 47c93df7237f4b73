"""Save, Save as and the report: their dialogs, and what is said of them."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.messages import tr
from xai_desktop.ui.documents.report_queue import ReportQueue
from xai_desktop.ui.menus import Menus, on
from xai_desktop.ui.views import View
from xai_desktop.ui.widgets import InlineMessage
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.saved.overwriting import ChangedElsewhere
from xai_desktop.workspace.workspace import Workspace

if TYPE_CHECKING:
    from xai_desktop.files.saved import SavedWork
    from xai_desktop.lending.casework import Casework
    from xai_desktop.ui.documents.report_content import OverviewContent


class SavingNote(InlineMessage):
    told = Signal(str)  # good news, for the status line
    reporting = Signal()  # a report has been asked for, of the view that is shown after this

    def __init__(self, workspace: Workspace, menus: Menus, view: Callable[[], View | None]) -> None:
        """`view` gives the one that is shown."""
        super().__init__(closable=True)
        self._workspace, self._saver, self._view = workspace, workspace.saver, view
        self._warned = False
        self.printing = ReportQueue(self, workspace, self.told.emit, self.fail)
        self._menus = menus
        on(menus.save, partial(self._save_what_is_shown, False))
        on(menus.save_as, partial(self._save_what_is_shown, True))
        on(menus.report, self.report)
        self._saver.changed.connect(self.enable_actions)
        self._saver.saved.connect(
            lambda path: self.told.emit(tr("Saved as “{name}”", name=path.name))
        )
        self._saver.failed.connect(self.fail)
        workspace.pairing_changed.connect(self.enable_actions)
        self.enable_actions()

    def enable_actions(self) -> None:
        has_work, view = bool(self._saver.has_case or self._saver.decision), self._view()
        self._menus.report.setEnabled(has_work)
        for action in (self._menus.save, self._menus.save_as):
            action.setEnabled(has_work or bool(view and view.own_save))

    def save(self) -> None:
        path = self._saver.path
        self.save_to(path) if path and not self._is_about_customer() else self.save_as()

    def save_as(self) -> None:
        if not self._is_about_customer():
            name = f"{self._saver.name.strip()}.xai"
            if path := ask_where(self.window(), tr("Save the work"), name, tr("Saved work")):
                self.save_to(path)
        elif work := self._customer():
            title, name = tr("Save this customer's record"), f"{_file_name(work)}.xai"
            if (path := ask_where(self.window(), title, name, tr("Saved work"))) and self._still(
                work
            ):
                self.save_to(path)

    def save_to(self, path: Path) -> None:
        self.clear()
        if not self._is_about_customer():
            self._saver.save_to(path)
        elif self._customer():
            self._saver.save_record(path)

    def report(self) -> None:
        from xai_desktop.ui.documents.report import ask_for_report

        self.reporting.emit()
        view = self._view()
        if view and view.shows_decision:
            work = self._customer()
            name = _safe(tr(View.report_name, name=_file_name(work))) if work else ""
            path = work and ask_for_report(self.window(), name)
            if work and path and self._still(work):
                self.report_to(path)
        elif not self._saver.has_case:
            self.show_message(tr("A report is about a model. Open one."))
        elif view is None or view.can_report():
            name = _safe(tr((view or View).report_name, name=self._saver.name))
            if path := ask_for_report(self.window(), name):
                self.report_to(path)

    def report_to(self, path: Path) -> None:
        from xai_desktop.lessons.texts import Library
        from xai_desktop.ui.documents.manuscript import Manuscript
        from xai_desktop.ui.documents.report_content import case_report, overview_report

        def write(content: "OverviewContent | None", read: "tuple[SavedWork, Library]") -> None:
            work, library = read
            try:
                made = overview_report(work, content, library) if content else case_report(*read)
            except XaiError as error:
                self.fail(error)
            else:
                self.printing.add(made, path)

        def gather(content: "Manuscript | OverviewContent | None") -> None:
            if isinstance(content, Manuscript):
                self.printing.add(content, path)
                return
            self._saver.jobs.call(
                "report",
                lambda: (gatherer(), Library.read_whole()),
                partial(write, content),
                self.fail,
            )

        self.clear()
        if (view := self._view()) and view.shows_decision:
            self._report_customer(path)
            return
        gatherer = self._saver.gatherer()
        view.report(gather) if view else gather(None)

    def fail(self, error: BaseException) -> None:
        if isinstance(error, ChangedElsewhere) and (path := self._saver.path):

            def overwrite() -> None:
                self.clear()
                self._saver.save_to(path, overwrite=True)

            actions = [(tr("Save as…"), self.save_as), (tr("Overwrite it"), overwrite)]
            self.show_message(str(error), "warning", actions)
        else:
            self.show_message(problem(error), "error")

    def may_close(self) -> bool:
        """False, once, if closing now would lose work."""
        self.printing.flush()
        if self._saver.flush() or self._warned:
            return True
        self._warned = True
        text = tr(
            "Your work is not saved. {cause} Save it elsewhere, or close again.", cause=self.text()
        )
        self.show_message(text, "error", [(tr("Save as…"), self.save_as)])
        return False

    def _save_what_is_shown(self, anew: bool) -> None:
        if (view := self._view()) and (save := view.own_save):
            save(anew)
        else:
            self.save_as() if anew else self.save()

    def _is_about_customer(self) -> bool:
        """Whether Save means a customer's record, and so never the project with its rows."""
        view = self._view()
        on_view = view is not None and view.shows_decision and not view.hides_decision
        return bool(self._saver.decision and on_view) or not self._saver.has_case

    def _customer(self) -> "Casework | None":
        """The one on screen. If there is none, it says so."""
        view, work = self._view(), self._saver.decision
        if work is None or (view and view.hides_decision):
            self.show_message(tr("No customer's decision is on screen. Open one first."))
            return None
        return work

    def _still(self, work: "Casework") -> bool:
        """The work may have moved on while a dialog was open."""
        if self._saver.decision is not work:
            self.show_message(tr("The decision on screen has changed, so nothing was written."))
        return self._saver.decision is work

    def _report_customer(self, path: Path) -> None:
        from xai_desktop.ui.documents.decision_report import decision_report

        if work := self._customer():
            add = partial(self.printing.add, decision_report(work), path)
            self._workspace.lending.confirmed(add, self.fail)


def _file_name(work: "Casework") -> str:
    return tr(
        "decision {reference}", context="a file's name", reference=work.applicant.reference
    ).strip()


def _safe(name: str) -> str:
    return re.sub(r"[^\w\-. ]", "-", name)
