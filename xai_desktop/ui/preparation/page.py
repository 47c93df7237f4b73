"""The preparation of one model for one table: its verdict, its sheets, and what to do with it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabBar, QWidget

from xai_desktop.files.preparations import preparation_text
from xai_desktop.messages import Phrase, tr
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.preparation.companions_sheet import CompanionsSheet
from xai_desktop.ui.preparation.inputs_sheet import InputsSheet
from xai_desktop.ui.preparation.parts import rule
from xai_desktop.ui.preparation.production_sheet import ProductionSheet
from xai_desktop.ui.preparation.settings_sheet import SettingsSheet
from xai_desktop.ui.preparation.verdict_card import VerdictCard
from xai_desktop.ui.theme import GRID
from xai_desktop.ui.widgets import IconButton, InlineMessage, Label, button, column, row, tooltip
from xai_desktop.ui.widgets.file_filters import open_filters
from xai_desktop.ui.widgets.frames import framed
from xai_desktop.ui.widgets.save_dialog import ask_where, write_for
from xai_desktop.workspace.opener import Opener, Subject
from xai_desktop.workspace.preparing.checking import to_save, with_file
from xai_desktop.workspace.preparing.drafting import Drafting

_VERDICT_WIDTH = 300
_TITLES = {
    "inputs": Phrase("Inputs"),
    "companions": Phrase("Companions"),
    "settings": Phrase("Outcome and settings"),
    "production": Phrase("Production scores"),
}


class PreparationPage(QWidget):
    closed = Signal()

    def __init__(self, subject: Subject, opener: Opener, add_companions: QAction) -> None:
        super().__init__()
        self._opener, self._apply_when_checked, self.applying = opener, False, False
        self.drafting = drafting = Drafting(subject, partial(jobs_of, self))
        self.verdict, self.message = VerdictCard(), InlineMessage(closable=True)
        self.inputs, self.companions = (
            InputsSheet(drafting),
            CompanionsSheet(drafting, opener, add_companions),
        )
        self.settings, self.production = SettingsSheet(drafting), ProductionSheet(drafting)
        self.tabs, self._sheets = (
            QTabBar(expanding=False, usesScrollButtons=False),
            QStackedWidget(),
        )
        self.undo = IconButton("arrow-u-up-left", tr("Undo"), drafting.undo)
        self.redo = IconButton("arrow-u-up-right", tr("Redo"), drafting.redo)
        self.work_out = button(tr("Work it out again"), drafting.work_out, icon_name="magic-wand")
        self.load, self.save = button(tr("Load…"), self._load), button(tr("Save as…"), self._save)
        self.state = Label("", "small", "muted", elide=True)
        self.leave = button(tr("Close"), self.closed.emit)
        self.apply = button(tr("Apply"), self._apply, kind="primary")
        self._typed = self.inputs.editor.message, self.settings.message
        self._lay_out()
        self.tabs.currentChanged.connect(self._sheets.setCurrentIndex)
        drafting.changed.connect(self._follow_draft)
        drafting.checked_changed.connect(self._follow_check)
        drafting.failed.connect(lambda text: self.message.show_message(text, "error"))
        for typed in self._typed:
            typed.changed.connect(self._enable)
        drafting.busy_changed.connect(self._enable)
        listen(self, opener.status_changed, self._enable)
        self._enable()

    def show_sheet(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(_TITLES).index(name))

    def _lay_out(self) -> None:
        self.tabs.setAccessibleName(tr("Parts of the preparation"))
        for name, title in _TITLES.items():
            self.tabs.addTab(title.text)
            self._sheets.addWidget(getattr(self, name))
        if self.drafting.draft.for_texts:
            self.show_sheet("companions")
            self._sheets.setCurrentWidget(self.companions)
            self.tabs.setTabVisible(0, False)
        self.work_out.setToolTip(
            tooltip(tr("Put aside what was set by hand, and go by the evidence."))
        )
        self.apply.setToolTip(
            tooltip(tr("Explain with it, now and whenever this model is opened."))
        )
        head = column(row(self.tabs, None, self.undo, self.redo, spacing=0), rule(), spacing=0)
        foot = row(self.work_out, self.load, self.save, None, self.state, self.leave, self.apply)
        body = column(head, (self._sheets, 1), self.message, foot, margins=(12, GRID, 12, GRID))
        self.verdict.setFixedWidth(_VERDICT_WIDTH)
        self.setLayout(row(self.verdict, framed("card", body), margins=(GRID, 4, GRID, 0)))

    def _follow_draft(self) -> None:
        self._apply_when_checked = False
        self.message.clear()
        self.verdict.set_stale(True)

    def _follow_check(self) -> None:
        drafting = self.drafting
        if not drafting.is_checked:
            return
        self.verdict.set_stale(False)
        self.verdict.show_checked(
            drafting.checked, drafting.in_use.quality if drafting.in_use else None
        )
        if self._apply_when_checked:
            self._apply()

    def _enable(self) -> None:
        drafting = self.drafting
        typo = any(typed.faults for typed in self._typed)
        refused = drafting.is_checked and drafting.checked.feeding is None
        idle = not (drafting.doing or self._opener.status)
        self.undo.setEnabled(drafting.can_undo)
        self.redo.setEnabled(drafting.can_redo)
        self.work_out.setEnabled(idle)
        self.save.setEnabled(not typo)
        self.apply.setEnabled(idle and not typo and not refused and drafting.can_apply)
        changes = tr("Changes are not applied yet.") * drafting.modified
        self.state.setText(tr("Correct what is marked in red.") if typo else changes)

    def _apply(self) -> None:
        drafting = self.drafting
        self._apply_when_checked = not drafting.is_checked
        if drafting.is_checked and drafting.checked.feeding:
            self.applying = True
            self._opener.start(tr("Applying the preparation…"), drafting.draft.applied)
        elif not drafting.is_checked and not drafting.busy:
            drafting.check()

    def _load(self) -> None:
        folder = str(Path(self.drafting.draft.pieces.source.model or "").parent)
        offered = open_filters((tr("Preparations"), "*.toml"))
        if file := QFileDialog.getOpenFileName(self, tr("Load a preparation"), folder, offered)[0]:
            self.drafting.edit_slowly(partial(with_file, path=file))

    def _save(self) -> None:
        drafting = self.drafting
        if path := ask_where(
            self, tr("Save the preparation"), "preparation.toml", tr("Preparations")
        ):
            preparation = to_save(drafting.draft, drafting.checked)
            text = tr(
                "Saved as “{name}”. In the model's folder, it opens with that folder.",
                name=path.name,
            )
            show, content = self.message.show_message, preparation_text(preparation).encode()
            write_for(self, path, content, partial(show, text), partial(show, level="error"))
