"""The policy editor: its forms, and the same policy as TOML text."""

import tomllib
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabBar, QWidget

from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.keys import read_text
from xai_desktop.lending.applicants import detail_columns
from xai_desktop.lending.policy import NEW_POLICY, Policy, parse_policy, toml_text
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.lending.terms import Terms, adverse_index
from xai_desktop.messages import Message, joined
from xai_desktop.ui.customer.forms import Table, source_box
from xai_desktop.ui.customer.parts import keep_saying, panel, words
from xai_desktop.ui.customer.policy_forms import PolicyForms
from xai_desktop.ui.customer.policy_words import in_form_words
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.widgets import InlineMessage, button, column, row
from xai_desktop.ui.widgets.messages import Level
from xai_desktop.ui.widgets.save_dialog import ask_where, write_for
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.scoring import Scoring
from xai_desktop.workspace.tables.pairing import TablePairing

TABS = ("Decision", "Columns", "Groups", "Automatic denials", "Lender", "Text")
_TEXT_TAB = TABS.index("Text")
_FIRST_STEP = (
    "Choose the outcome to avoid and the risk from which to decline. That is enough to decide; "
    "the other tabs can wait."
)


class PolicyPage(QWidget):
    finished = Signal()

    def __init__(
        self, lending: LendingSession, pairing: TablePairing, scoring: Scoring, tab: str
    ) -> None:
        super().__init__()
        self._lending, self._pairing, self._scoring = lending, pairing, scoring
        self.jobs, self._templates = jobs_of(self), lending.templates
        self.forms: PolicyForms | None = None
        self._terms: Terms | None = None  # of the text, unless it has a fault
        self._file: Path | None = None  # where the text came from
        self._saved = ""  # the text that it holds
        self._is_built = False  # whether the forms show the text as it is now
        self.text, self.message = source_box("The policy as TOML"), InlineMessage()
        self.tabs, self._sheets = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Parts of the policy")
        for title in TABS:
            self.tabs.addTab(title)
        self._sheets.addWidget(self.text)
        self.open = button("Open…", self._open)
        self.save = button("Save as…", self._save)
        self.cancel = button("Cancel", self.finished.emit)
        self.use = button("Use this policy", self._use, kind="primary")
        self.cancel.setEnabled(lending.policy is not None)
        heading = words("Lending policy", 1, "title")
        heading.setWordWrap(False)
        foot = row(self.open, self.save, None, self.cancel, self.use)
        card = panel(row(heading, self.tabs, None, spacing=24), self._sheets, self.message, foot)
        self.setLayout(column(card))
        if path := lending.policy_file():
            self.tabs.setCurrentIndex(TABS.index(tab))
        self.text.textChanged.connect(self._typed)
        self.tabs.currentChanged.connect(self._show_sheet)
        listen(self, scoring.changed, self._show_effects)
        if path:
            self.load(path)
        else:
            self._build(dict(NEW_POLICY))
            self._edited()
            self._show_sheet()
            self.setFocusProxy(self._sheets.currentWidget() or self.text)

    def load(self, path: Path) -> None:
        show = partial(self._show_file, path)
        self.jobs.call("policy", partial(read_text, path), show, self._unreadable, lane=DISK)

    def _show_file(self, path: Path, text: str) -> None:
        self._file = path
        self.text.setPlainText(text)
        self._saved = self.text.toPlainText()
        self._show_sheet()
        if self.hasFocus():  # it has just been opened
            (self._sheets.currentWidget() or self.text).setFocus()

    def _unreadable(self, error: BaseException) -> None:
        self._show_sheet()
        self._fail(problem(error))

    def _fail(self, text: str) -> None:
        self.message.show_message(text, "error")

    def _check_template(self, name: str) -> None:
        """A file is read when it is first named, and the policy is then checked again."""

        def arrive(templates: TemplateShelf) -> None:
            self._templates = templates
            self._check()

        if not self._templates.is_unread(name):
            self._templates.template(name)
        else:
            self.jobs.call(
                "template", partial(TemplateShelf.stocked, name), arrive, self._unreadable
            )

    def _typed(self) -> None:
        self._is_built = False
        self._check()

    def _edited(self) -> None:
        assert self.forms is not None
        with QSignalBlocker(self.text):
            self.text.setPlainText(toml_text(_pruned(self.forms.table)))
        self._check()

    def _check(self) -> Policy | None:
        self._terms = None
        try:
            policy = parse_policy(self.text.toPlainText(), self._file)
            adverse_index(policy, self._pairing.model)
            detail_columns(self._pairing.table, policy)
            terms = Terms(policy, self._pairing.domain.schema)
            self._check_template(policy.letter.template)
        except XaiError as error:
            self._say(error.message, "error")
        else:
            self._terms = terms
            self._say(joined(*terms.notices), "warning")
        self.use.setEnabled(self._terms is not None)
        self.save.setEnabled(self._terms is not None)
        self._show_effects()
        return self._terms.policy if self._terms else None

    def _say(self, message: Message, level: Level) -> None:
        if not (self.forms and self._is_built and self.tabs.currentIndex() != _TEXT_TAB):
            keep_saying(self.message, message.text, level)
        elif "adverse_class" in self.forms.table:
            keep_saying(self.message, in_form_words(message).text, level)
        else:
            keep_saying(self.message, _FIRST_STEP)

    def _show_effects(self) -> None:
        if self.forms and self._is_built:
            self.forms.show_effects(self._terms, self._scoring.scored)

    def _show_sheet(self) -> None:
        at = self.tabs.currentIndex()
        if at != _TEXT_TAB and not self._is_built:
            if self._check() is None:  # the fault may be one that no form can show
                self.tabs.setCurrentIndex(_TEXT_TAB)
                return
            self._build(tomllib.loads(self.text.toPlainText()))
        sheet = self.forms.sheets[at] if self.forms and at != _TEXT_TAB else self.text
        self._sheets.setCurrentWidget(sheet)
        self._check()

    def _build(self, table: Table) -> None:
        for old in self.forms.sheets if self.forms else ():
            self._sheets.removeWidget(old)
            old.deleteLater()
        self.forms = PolicyForms(table, self._pairing, self._templates, self._edited)
        for sheet in self.forms.sheets:
            self._sheets.addWidget(sheet)
        self._is_built = True

    def _open(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a policy", "", "Policy (*.toml)")[0]:
            self.load(Path(path))

    def _save(self) -> None:
        def saved(path: Path, text: str) -> None:
            if self.text.toPlainText() == typed:  # or what was typed since would be lost
                self._show_file(path, text)
            self.message.show_message(f"Saved as “{path.name}”.")

        if self._check() and (path := ask_where(self, "Save the policy", "policy.toml", "Policy")):
            typed, text = self.text.toPlainText(), self._portable_text()
            write_for(self, path, text.encode(), partial(saved, path, text), self._fail)

    def _use(self) -> None:
        if policy := self._check():
            file = self._file if self.text.toPlainText() == self._saved else None
            self._lending.use_policy(policy, self._portable_text(), file)
            self.finished.emit()

    def _portable_text(self) -> str:
        """The text with its comments, unless its template is found only from its own folder."""
        text = self.text.toPlainText()
        policy = parse_policy(text, self._file)
        return text if policy == parse_policy(text) else policy.to_toml()


def _pruned(table: Table) -> Table:
    """Without the empty tables that opening a form leaves."""
    kept = {k: _pruned(v) if isinstance(v, dict) else v for k, v in table.items()}
    return {name: value for name, value in kept.items() if value not in ({}, [])}
