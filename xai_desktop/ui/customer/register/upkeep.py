"""Check, Back up and Audit report."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from pathlib import Path

from PySide6.QtWidgets import QFileDialog
from shiboken6 import isValid

from xai_desktop.faults import problem
from xai_desktop.lending.audit.care import check_words, dated_backup
from xai_desktop.lending.register.checking import Inspection
from xai_desktop.lending.register.store import Register
from xai_desktop.messages import joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.register.auditing import BACKUP_FOLDER, Auditing
from xai_desktop.ui.widgets import Label, button, row, tooltip
from xai_desktop.ui.widgets.messages import Level
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.workspace import Workspace

_BACKED_UP = "backed_up"  # a preference
_STALE_DAYS = 7


class Upkeep(Auditing):
    """The page gives `message` its place."""

    def __init__(self, register: Callable[[], Register], workspace: Workspace) -> None:
        super().__init__(register, workspace)
        self._register = register
        self.last_backup = Label("", "small", "muted")
        self.back_up = button(tr("Back up"), self._back_up, icon_name="copy")
        self.check = button(tr("Check", context="verb"), self._check, icon_name="shield-check")
        self.audit = button(tr("Audit report…"), self.ask_for_audit, icon_name="file-text")
        self.check.setToolTip(tooltip(tr("Find out whether any entry was changed or removed")))
        tools = self.last_backup, self.back_up, self.check, self.audit
        self.setLayout(row(self.doing, self.stop_button, *tools))
        self._show_doing("")
        self.show_last_backup()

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
        if folder := preferences.text(BACKUP_FOLDER):
            purpose = tr("Save a dated copy in {folder}", folder=folder)
        else:
            purpose = tr("Save a dated copy in a folder that you choose once")
        self.back_up.setToolTip(tooltip(purpose))

    def _show_doing(self, text: str) -> None:
        super()._show_doing(text)
        self.last_backup.setVisible(not text)
        for tool in (self.check, self.audit):
            tool.setEnabled(not text)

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
        folder = self.workspace.preferences.text(BACKUP_FOLDER)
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
        self.workspace.preferences.update(**{BACKUP_FOLDER: str(path.parent), _BACKED_UP: now})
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
