"""Choosing what an audit report covers."""

from datetime import date
from pathlib import Path
from typing import cast

from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDateEdit, QDialog, QFileDialog, QWidget

from xai_desktop.lending.audit.period import Period, usual_periods
from xai_desktop.messages import tr
from xai_desktop.ui.customer.forms import titled
from xai_desktop.ui.customer.parts import words
from xai_desktop.ui.widgets import IconButton, Label, button, column, row
from xai_desktop.ui.widgets.frames import Replaceable, scrolled


class AuditDialog(QDialog):
    def __init__(
        self, parent: QWidget, others: list[Path], folder: str, has_own: bool = True
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Audit report"))
        self.others, self._folder, self._has_own = list(others), folder, has_own
        self._periods = usual_periods(date.today())
        self.preset, self._listed = QComboBox(), Replaceable()
        self.preset.addItems([*self._periods, tr("Other days")])
        self.start, self.end = QDateEdit(), QDateEdit()
        self.fault = Label("", "small", "bad", wrap=True)
        self.add = button(tr("Add another laptop's register…"), self._ask, icon_name="plus")
        self.go = button(tr("Write the report…"), self.accept, kind="primary")
        self.go.setDefault(True)
        text = tr(
            "Outcomes, reasons, overrides and late notices, with a re-check of every "
            "entry against its package. It names applications by their ID, and no "
            "customer by name."
        )
        days = titled(tr("First day"), self.start), titled(tr("Last day"), self.end)
        self.setLayout(
            column(
                words(text, 1),
                column(row(*((each, 1) for each in (titled(tr("Period"), self.preset), *days)))),
                Label(tr("Registers"), "small", "muted"),
                (scrolled(column(self._listed, None)), 1),
                row(self.add, None),
                row((self.fault, 1), button(tr("Cancel"), self.reject), self.go),
                spacing=12,
                margins=20,
            )
        )
        self.setFixedSize(max(520, self.minimumSizeHint().width()), 372)
        self.preset.currentTextChanged.connect(self._take_preset)
        for field in (self.start, self.end):
            field.setDisplayFormat(tr("yyyy-MM-dd", context="how a date is typed, in Qt's codes"))
            field.dateChanged.connect(self._take_days)
        self._take_preset(self.preset.currentText())
        self._list()

    def period(self) -> Period:
        days = (cast(date, each.date().toPython()) for each in (self.start, self.end))
        return self._periods.get(self.preset.currentText()) or Period(*days)

    def _take_preset(self, name: str) -> None:
        period = self._periods.get(name)
        is_open = period == Period()
        for field, end in ((self.start, "start"), (self.end, "end")):
            field.setEnabled(not is_open)
            if period and not is_open:
                with QSignalBlocker(field):
                    field.setDate(QDate(getattr(period, end)))
        self._check_days()

    def _take_days(self) -> None:
        self.preset.setCurrentIndex(len(self._periods))
        self._check_days()

    def _check_days(self) -> None:
        is_backward = self.start.isEnabled() and self.start.date() > self.end.date()
        self.fault.setText(tr("The first day is after the last.") * is_backward)
        self.go.setEnabled(not is_backward and (self._has_own or bool(self.others)))

    def _ask(self) -> None:
        chosen = QFileDialog.getOpenFileNames(
            self, tr("Add registers or their backups"), self._folder
        )
        self.others = list(dict.fromkeys([*self.others, *map(Path, chosen[0])]))
        self._list()

    def _drop(self, path: Path) -> None:
        self.others.remove(path)
        self.add.setFocus()
        self._list()

    def _list(self) -> None:
        lines = (
            row(
                Label(path.name, elide=True),
                (Label(str(path.parent), "small", "faint", elide=True), 1),
                IconButton(
                    "x",
                    tr("Leave out {name}", name=path.name),
                    lambda *_, path=path: self._drop(path),
                ),
            )
            for path in self.others
        )
        own = [Label(tr("This laptop's"))] if self._has_own else []
        self._listed.hold(column(*own, *lines, spacing=4))
        self._check_days()
