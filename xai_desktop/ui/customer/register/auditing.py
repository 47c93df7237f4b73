"""An audit in the window, from its dialog to its report."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from xai_desktop.faults import problem
from xai_desktop.lending.audit.auditing import Audit, AuditProgress, audit_steps
from xai_desktop.lending.audit.findings import findings
from xai_desktop.lending.audit.period import Period
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.register.audit_dialog import AuditDialog
from xai_desktop.ui.documents.audit_report import audit_report
from xai_desktop.ui.documents.report import check_format
from xai_desktop.ui.documents.report_queue import ReportQueue
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.ui.widgets.messages import Level
from xai_desktop.ui.widgets.save_dialog import ask_for_path
from xai_desktop.workspace.workspace import Workspace

T = TypeVar("T")
BACKUP_FOLDER = "backup_folder"  # a preference
_JOB = "upkeep"
_FORMATS: tuple[tuple[Phrase | str, str], ...] = (
    ("PDF", ".pdf"),
    (Phrase("Word document"), ".docx"),
    (Phrase("Web page"), ".html"),
    (Phrase("Its tables, for Excel"), ".xlsx"),
)
_LEVELS: dict[str, Level] = {"bad": "error", "warn": "warning"}


class Auditing(QWidget):
    """A subclass lays out `doing`, `stop_button` and `message`."""

    def __init__(self, own: Callable[[], Register] | None, workspace: Workspace) -> None:
        """`own` opens this laptop's register, if audits cover it."""
        super().__init__()
        self.workspace, self._own = workspace, own
        self._jobs = jobs = workspace.jobs()  # a lane of their own, so that searching goes on
        self.destroyed.connect(lambda: jobs.close())
        self._others: list[Path] = []
        self._tell_saving: Callable[[str], object] = lambda _: None
        self._reports = ReportQueue(self, workspace, lambda it: self._tell_saving(it), self._fail)
        self.message = InlineMessage(closable=True)
        self.doing = Label("", "small", "muted")
        self.stop_button = button(tr("Stop"), self.stop, kind="quiet")

    def ask_for_audit(self) -> None:
        folder = self.workspace.preferences.text(BACKUP_FOLDER)
        dialog = AuditDialog(self, self._others, folder, has_own=self._own is not None)
        if dialog.exec():
            self._others, period = dialog.others, dialog.period()
            name = tr("Audit {period}", period=period).replace("/", "-") + ".pdf"
            kinds = save_filters(*_FORMATS)
            if path := ask_for_path(self, tr("Save the audit report"), name, kinds):
                self.start_audit(period, path)
        dialog.deleteLater()

    def stop(self) -> None:
        """No report is written."""
        self._jobs.cancel(_JOB)
        self._show_doing("")

    def start_audit(self, period: Period, path: Path, trust: bool = False) -> None:
        own, others, python = self._own, list(self._others), self.workspace.opener.python

        def steps() -> Iterator[AuditProgress]:
            check_format(path)
            paths = [own().path, *others] if own else others
            yield from audit_steps(paths, period, trust, python)

        self._begin(tr("Starting the audit"), steps, partial(self._audited, path))

    def _begin(
        self, text: str, steps: Callable[[], Iterator[T]], follow: Callable[[T], object]
    ) -> None:
        self.message.clear()
        self._jobs.stream(_JOB, steps, follow, self._fail)
        self._show_doing(text)

    def _show_doing(self, text: str) -> None:
        self.doing.setText(text)
        for each in (self.doing, self.stop_button):
            each.setVisible(bool(text))

    def _fail(self, error: BaseException) -> None:
        self.stop()
        self.message.show_message(problem(error), "error")

    def _audited(self, path: Path, news: AuditProgress) -> None:
        self._show_doing(news.text.text)
        if news.audit:
            self.stop()
            self._tell_saving = partial(self._tell_audit, news.audit, path)
            self._reports.add(audit_report(news.audit), path)

    def _tell_audit(self, audit: Audit, path: Path, saving: str) -> None:
        found = findings(audit)
        text = f"{saving}\n{found[0].text}"
        actions = []
        if waiting := [
            it.stamp.name for it in audit.packages if it.stamp and it.omission == "consent"
        ]:
            consent = tr(
                "To re-check with {packages:quoted,99}, its code must run, which can do anything "
                "on this computer. Agree only if you trust whoever made it.",
                packages=dict.fromkeys(waiting),
            )
            text = joined(text, consent).text
            period = audit.tally.period
            actions.append(
                (tr("Run it and audit again"), lambda: self.start_audit(period, path, True))
            )
        self.message.show_message(text, _LEVELS.get(found[0].gravity, "info"), actions)


class AuditNote(Auditing):
    """For an auditor who was sent registers, and has no package or model to open."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(None, workspace)
        self.setLayout(
            column(row(None, self.doing, self.stop_button, None), self.message, spacing=0)
        )
        self._show_doing("")

    def open_files(self, files: Sequence[str]) -> None:
        self._others = list(dict.fromkeys(map(Path, files)))
        self.ask_for_audit()
