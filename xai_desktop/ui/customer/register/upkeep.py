"""Check, Back up and Audit report."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QFileDialog, QWidget
from shiboken6 import isValid

from xai_desktop.faults import problem
from xai_desktop.lending.audit.auditing import Audit, AuditProgress, audit_steps
from xai_desktop.lending.audit.care import check_words, dated_backup
from xai_desktop.lending.audit.findings import findings
from xai_desktop.lending.audit.period import Period
from xai_desktop.lending.register.checking import Inspection
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.register.audit_dialog import AuditDialog
from xai_desktop.ui.documents.audit_report import audit_report
from xai_desktop.ui.documents.report import check_format
from xai_desktop.ui.documents.report_queue import ReportQueue
from xai_desktop.ui.widgets import InlineMessage, Label, button, row, tooltip
from xai_desktop.ui.widgets.file_filters import save_filters
from xai_desktop.ui.widgets.messages import Level
from xai_desktop.ui.widgets.save_dialog import ask_for_path
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.workspace import Workspace

T = TypeVar("T")
_FOLDER, _BACKED_UP = "backup_folder", "backed_up"  # preferences
_JOB = "upkeep"
_STALE_DAYS = 7
_FORMATS: tuple[tuple[Phrase | str, str], ...] = (
    ("PDF", ".pdf"),
    (Phrase("Word document"), ".docx"),
    (Phrase("Web page"), ".html"),
    (Phrase("Its tables, for Excel"), ".xlsx"),
)
_LEVELS: dict[str, Level] = {"bad": "error", "warn": "warning"}


class Upkeep(QWidget):
    """The page gives `message` its place."""

    def __init__(self, register: Callable[[], Register], workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._register = workspace, register
        self._jobs = jobs = workspace.jobs()  # a lane of their own, so that searching goes on
        self.destroyed.connect(lambda: jobs.close())
        self._others: list[Path] = []
        self._tell_saving: Callable[[str], object] = lambda _: None
        self._reports = ReportQueue(self, workspace, lambda it: self._tell_saving(it), self._fail)
        self.message = InlineMessage(closable=True)
        self.doing = Label("", "small", "muted")
        self.stop_button = button(tr("Stop"), self.stop, kind="quiet")
        self.last_backup = Label("", "small", "muted")
        self.back_up = button(tr("Back up"), self._back_up, icon_name="copy")
        self.check = button(tr("Check", context="verb"), self._check, icon_name="shield-check")
        self.audit = button(tr("Audit report…"), self._ask_for_audit, icon_name="file-text")
        self.check.setToolTip(tooltip(tr("Find out whether any entry was changed or removed")))
        tools = self.last_backup, self.back_up, self.check, self.audit
        self.setLayout(row(self.doing, self.stop_button, *tools))
        self._show_doing("")
        self.show_last_backup()

    def stop(self) -> None:
        """No report is written."""
        self._jobs.cancel(_JOB)
        self._show_doing("")

    def show_last_backup(self) -> None:
        preferences, today = self.workspace.preferences, date.today()
        day, _, time = preferences.text(_BACKED_UP).partition(" ")
        if day == str(today):
            self.last_backup.setText(tr("Last backup today at {time}", time=time))
        elif day:
            self.last_backup.setText(tr("Last backup on {day}", day=stored_day(day)))
        else:
            self.last_backup.setText(tr("Not backed up yet"))
        is_stale = day < str(date.fromordinal(today.toordinal() - _STALE_DAYS))
        self.last_backup.set_tone("warn" if is_stale else "muted")
        if folder := preferences.text(_FOLDER):
            purpose = tr("Save a dated copy in {folder}", folder=folder)
        else:
            purpose = tr("Save a dated copy in a folder that you choose once")
        self.back_up.setToolTip(tooltip(purpose))

    def start_audit(self, period: Period, path: Path, trust: bool = False) -> None:
        register, others, python = self._register, list(self._others), self.workspace.opener.python

        def steps() -> Iterator[AuditProgress]:
            check_format(path)
            yield from audit_steps([register().path, *others], period, trust, python)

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
        self.last_backup.setVisible(not text)
        for tool in (self.check, self.audit):
            tool.setEnabled(not text)

    def _fail(self, error: BaseException) -> None:
        self.stop()
        self.message.show_message(problem(error), "error")

    def _check(self) -> None:
        register = self._register

        def steps() -> Iterator[tuple[Inspection, bool]]:
            for found in register().check_steps():
                yield found, False
            yield found, True

        self._begin(tr("Checking"), steps, lambda news: self._checked(*news))

    def _checked(self, found: Inspection, is_last: bool) -> None:
        self._show_doing(
            tr("Checking entry {done:,} of {total:,}", done=found.done, total=found.total)
        )
        if is_last:
            self.stop()
            level: Level = "error" if found.fault else "warning" if found.notices else "info"
            self.message.show_message(joined(check_words(found), *found.notices).text, level)

    def _back_up(self, *, elsewhere: bool = False) -> None:
        folder = self.workspace.preferences.text(_FOLDER)
        if elsewhere or not folder:
            title = tr("Choose a folder for backups, on another drive if you can")
            folder = QFileDialog.getExistingDirectory(self, title, folder)
        if folder:
            register = self._register
            self.message.clear()
            self.back_up.setEnabled(False)
            self.workspace.disk.jobs.call(  # closing the window waits for these
                "backup",
                lambda: dated_backup(register(), Path(folder)),
                self._backed_up,
                lambda error: self._tell_backup(problem(error), "error"),
                lane=DISK,
            )

    def _backed_up(self, path: Path) -> None:
        now = f"{datetime.now():%Y-%m-%d %H:%M}"
        self.workspace.preferences.update(**{_FOLDER: str(path.parent), _BACKED_UP: now})
        self._tell_backup(
            tr("Backed up as “{name}”, in {folder}.", name=path.name, folder=path.parent), "info"
        )

    def _tell_backup(self, text: str, level: Level) -> None:
        if not isValid(self):
            return
        self.show_last_backup()
        self.back_up.setEnabled(True)
        action = tr("Choose another folder…"), lambda: self._back_up(elsewhere=True)
        self.message.show_message(text, level, [action])

    def _ask_for_audit(self) -> None:
        dialog = AuditDialog(self, self._others, self.workspace.preferences.text(_FOLDER))
        if dialog.exec():
            self._others, period = dialog.others, dialog.period()
            name = tr("Audit {period}", period=period).replace("/", "-") + ".pdf"
            kinds = save_filters(*_FORMATS)
            if path := ask_for_path(self, tr("Save the audit report"), name, kinds):
                self.start_audit(period, path)
        dialog.deleteLater()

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
