"""Taking in the day's applications, from a file or the clipboard, after a look at them."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTableView, QWidget

from xai_desktop.faults import problem
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions
from xai_desktop.files.tables.delimited import ENCODINGS
from xai_desktop.lending.decider import Decider
from xai_desktop.lending.details import DETAIL
from xai_desktop.lending.headings import needed_details
from xai_desktop.lending.inputs import input_rules, screen_rules
from xai_desktop.lending.intake import DayFile, pasted_applications, read_applications
from xai_desktop.lending.read_value import Unread
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.ui.customer.days import stored_day
from xai_desktop.ui.customer.entry_fields import centred
from xai_desktop.ui.customer.parts import outcome_names, panel, words
from xai_desktop.ui.jobs import jobs_of
from xai_desktop.ui.theme import theme
from xai_desktop.ui.widgets import InlineMessage, Label, button, column, row, tooltip
from xai_desktop.ui.widgets.chooser import chooser, offer_choices
from xai_desktop.ui.widgets.file_filters import open_filters
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.messages import Sign
from xai_desktop.workspace.disk import DISK

_JOB = "import applications"
_PATTERNS = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.parquet"
_REPLACES = (
    "This replaces the application that you took in before. Unless it has been decided, you must "
    "import it again.",
    "This replaces the {count:,} applications that you took in before. Those that have been "
    "decided stay in the register; the others you must import again.",
)
_MOST_ANSWERS = 6
_MOST_SHOWN = 500
_WIDEST_COLUMN, _WIDEST_FAULT = 220, 440
_DETAILS = {
    "reference": Phrase("ID"),
    "name": Phrase("Name", context="of a person"),
    "co_name": Phrase("Co-applicant"),
    "date": Phrase("Date"),
    "language": Phrase("Language"),
    "system_decision": Phrase("Your system"),
}
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class ImportPage(QWidget):
    imported = Signal(object)  # a DayFile

    def __init__(self, decider: Decider, replaces: int = 0) -> None:
        """`replaces` counts the applications that were taken in before."""
        super().__init__()
        self._replaces = replaces
        self._decider, self.jobs = decider, jobs_of(self)
        self.found: DayFile | None = None
        self.source = ""  # the file's name, or "Pasted rows"
        self.choose = button(tr("Choose a file…"), self._choose, icon_name="folder-open")
        self.paste = button(tr("Paste"), self._paste, icon_name="clipboard")
        self.cancel = button(tr("Cancel"))
        self.take = button(tr("Take the applications"), self._take, kind="primary")
        self.summary = Label("", "heading", elide=True)
        self.message, self.notices = InlineMessage(), words("", 1, "small", "muted")
        self.encoding = chooser(name := tr("Encoding", context="of a text file"))
        titles = ((codec, title.text) for codec, title in ENCODINGS.items())
        offer_choices(self.encoding, [(None, name), *titles], None)
        self.encoding.activated.connect(self._take_encoding)
        self._read_with: Callable[..., object] = lambda **_: None
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName(tr("The applications, as they were read"))
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(26)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setMaximumSectionSize(_WIDEST_FAULT)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._body = QStackedWidget()
        self._body.addWidget(self._invitation())
        self._body.addWidget(self.table)
        head = row((words(tr("Import applications"), 1.2, "title"), 1), self.paste, self.choose)
        foot = row(self.encoding, None, self.cancel, self.take)
        parts = (head, self.summary, self.message, (self._body, 1), self.notices, foot)
        self.setLayout(centred(panel(*parts)))
        pasting = QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        pasting.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._clear("")
        self._forget_encoding()
        self.setFocusProxy(self.choose)

    def open_file(self, path: str | os.PathLike[str]) -> None:
        self.source = Path(path).name
        self._forget_encoding()
        self._read(partial(read_applications, path, self._decider), ImportOptions())

    def open_text(self, text: str) -> None:
        self.source = tr("Pasted rows")
        self._forget_encoding()
        self._read(partial(pasted_applications, text, self._decider), ImportOptions())

    def _invitation(self) -> QWidget:
        labels = [rule.label for rule in input_rules(self._decider).values()]
        labels = [*needed_details(self._decider.policy), *labels]
        lines = [
            words(tr("Choose the day's file, or paste rows from a spreadsheet"), 1, "heading"),
            words(
                tr("CSV, Excel, ODS or Parquet, with a header. Any order will do."), 1, tone="muted"
            ),
            words(tr("Columns needed: {labels:listing,16}.", labels=labels), 1, "small", "faint"),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        sign = row(None, Sign(40, "tray", "faint"), None)
        return framed("well", column(None, sign, *lines, None, margins=(160, 16, 160, 16)))

    def _choose(self) -> None:
        kinds = open_filters((tr("Tables"), _PATTERNS))
        if path := QFileDialog.getOpenFileName(self, tr("Open the day's file"), "", kinds)[0]:
            self.open_file(path)

    def _paste(self) -> None:
        self.open_text(QGuiApplication.clipboard().text())

    def _read(self, read: Callable[[ImportOptions], DayFile], options: ImportOptions) -> None:
        self._clear(tr("Reading {source}…", source=self.source))
        self._read_with = lambda **changes: self._read(read, replace(options, **changes))
        self.jobs.call(_JOB, partial(read, options), self._show, self._failed, lane=DISK)

    def _take_encoding(self) -> None:
        self._read_with(encoding=self.encoding.currentData())

    def _forget_encoding(self) -> None:
        self.encoding.setCurrentIndex(0)
        self.encoding.hide()

    def _clear(self, summary: str) -> None:
        self.found = None
        self.summary.setText(summary)
        self.summary.setVisible(bool(summary))
        self.message.clear()
        self.notices.hide()
        self.take.setEnabled(False)
        self._body.setCurrentIndex(0)

    def _failed(self, error: BaseException) -> None:
        self._clear(self.source)
        if not isinstance(error, AmbiguousTableError):
            self.message.show_message(problem(error), "error")
            return
        answers = [
            (answer, partial(self._read_with, **{error.option: value}))
            for answer, value in error.choices.items()
        ]
        self.message.show_message(error.question, "warning", answers[:_MOST_ANSWERS])
        self.message.buttons[0].setFocus()

    def _show(self, found: DayFile) -> None:
        count = Phrase(("{count:,} application", "{count:,} applications"), count=len(found))
        self._clear(f"{self.source} · {count}")
        self.found = found
        warnings = [found.attention.text] if found.attention else []
        if self._replaces:
            warnings.append(Phrase(_REPLACES, count=self._replaces).text)
        if warnings:
            self.message.show_message("\n".join(warnings), "warning")
        if any(notice.code == "encoding" for notice in found.notices):
            self.encoding.show()
        said = [notice.text for notice in found.notices]
        if len(found) > _MOST_SHOWN:
            said.append(tr("The preview shows {most:,} of them.", most=_MOST_SHOWN))
        self.notices.setText("\n".join(said))
        self.notices.setVisible(bool(said))
        if old := self.table.model():
            old.deleteLater()
        self.table.setModel(_ApplicationRows(found, self._decider, self))
        self.table.horizontalHeader().setResizeContentsPrecision(30)
        self.table.resizeColumnsToContents()
        for at in range(bool(found.troubled) * 2, self.table.model().columnCount()):
            self.table.setColumnWidth(at, min(self.table.columnWidth(at) + 8, _WIDEST_COLUMN))
        self._body.setCurrentIndex(1)
        self.take.setEnabled(True)
        if not self.encoding.hasFocus():
            self.take.setFocus()

    def _take(self) -> None:
        self.imported.emit(self.found)


class _ApplicationRows(QAbstractTableModel):
    """Each value as it was read. Those that need attention come first."""

    def __init__(self, found: DayFile, decider: Decider, parent: QWidget) -> None:
        super().__init__(parent)
        self._found, self._rules = found, screen_rules(decider)
        rows = [*found.troubled[:_MOST_SHOWN], *range(min(len(found), _MOST_SHOWN))]
        self._rows = list(dict.fromkeys(rows))[:_MOST_SHOWN]
        self._details = [each for each in _DETAILS if each in ("reference", *found.details)]
        titles = {DETAIL + each: tr(_DETAILS[each]) for each in self._details}
        if found.troubled:
            titles = {DETAIL + "reference": "", DETAIL + "row": tr("Needs attention")} | titles
        titles |= {name: rule.label for name, rule in self._rules.items()}
        self._keys, self._titles = list(titles), list(titles.values())
        self._texts: dict[int, dict[str, str]] = {}

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._keys)

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self._titles[at] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: _Index, role: int = 0) -> Any:
        row, key = self._rows[index.row()], self._keys[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._row(row)[key]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._row(row)[key])
        if role == Qt.ItemDataRole.ForegroundRole and key in (
            DETAIL + "row",
            *self._found.faults(row),
        ):
            return QColor(theme().palette.ink("warn"))
        return None

    def _row(self, row: int) -> dict[str, str]:
        if row not in self._texts:
            applicant, faults = self._found.at(row), self._found.faults(row).values()
            texts = {
                DETAIL + each: _detail(each, getattr(applicant, each)) for each in self._details
            }
            texts[DETAIL + "row"] = joined(*faults).text
            for name, value in applicant.inputs.items():
                read = value is not None and not isinstance(value, Unread)
                texts[name] = self._rules[name].words(value) if read else str(value or "")
            self._texts[row] = texts
        return self._texts[row]


def _detail(name: str, value: Any) -> str:
    if name == "system_decision":
        return outcome_names().get(value, value)
    return stored_day(value) if name == "date" else value
