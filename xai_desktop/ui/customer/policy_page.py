"""The policy editor: its forms, and the same policy as TOML text."""

import tomllib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabBar, QWidget
from shiboken6 import isValid

from xai_desktop.catalogue import current_language
from xai_desktop.errors import XaiError
from xai_desktop.faults import problem
from xai_desktop.files.keys import read_text
from xai_desktop.lending.applicants import detail_columns
from xai_desktop.lending.comparison_file import FrozenGroup, read_group
from xai_desktop.lending.passages import shipped_languages
from xai_desktop.lending.policy import NEW_POLICY, Policy, parse_policy, toml_text
from xai_desktop.lending.policy_text import needs_version, with_key
from xai_desktop.lending.proofing.tally import Wording
from xai_desktop.lending.templates import TemplateShelf
from xai_desktop.lending.terms import Terms, adverse_index
from xai_desktop.messages import Message, Phrase, joined, tr
from xai_desktop.tasks import Task
from xai_desktop.ui.customer import policy_forms
from xai_desktop.ui.customer.forms import Table, source_box
from xai_desktop.ui.customer.parts import keep_saying, panel, words
from xai_desktop.ui.customer.policy_forms import PolicyForms
from xai_desktop.ui.customer.policy_notes import VersionAsk
from xai_desktop.ui.customer.policy_words import in_form_words
from xai_desktop.ui.customer.toolbar import explain
from xai_desktop.ui.jobs import jobs_of, listen
from xai_desktop.ui.widgets import InlineMessage, button, column, row
from xai_desktop.ui.widgets.messages import Action, Level
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.disk import DISK
from xai_desktop.workspace.lending import LendingSession
from xai_desktop.workspace.policy_file import data_name, freezing, parsed
from xai_desktop.workspace.scoring import Scoring
from xai_desktop.workspace.tables.pairing import TablePairing

_TITLES = policy_forms.TABS | {"Text": Phrase("Text")}
TABS = tuple(_TITLES)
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
        self._saved_note: Message | None = None  # it stands until the text changes
        self._is_built = False  # whether the forms show the text as it is now
        self._groups: dict[str, FrozenGroup | Message] = {}  # by file; or why it cannot be read
        self._wanting: Sequence[Wording] = ()
        self._is_saving = False
        self._fits = False  # whether the text suits the model, if not yet the letters
        self.version = VersionAsk()
        self.text, self.message = source_box(tr("The policy as TOML")), InlineMessage()
        self.tabs, self._sheets = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(tr("Parts of the policy"))
        for title in _TITLES.values():
            self.tabs.addTab(title.text)
        self._sheets.addWidget(self.text)
        self.open = button(tr("Open…"), self._open)
        self.save = button(tr("Save as…"), self._save)
        self.cancel = button(tr("Cancel"), self.finished.emit)
        self.use = button(tr("Use this policy"), self._use, kind="primary")
        explain(self.use, "Ctrl+Return", self.use.text())
        self.cancel.setEnabled(lending.policy is not None)
        heading = words(tr("Lending policy"), 1, "title")
        heading.setWordWrap(False)
        foot = row(self.open, self.save, None, self.version, self.cancel, self.use)
        card = panel(row(heading, self.tabs, None, spacing=24), self._sheets, self.message, foot)
        self.setLayout(column(card))
        assert lending.policy_file is not None
        self._policy_file, kept = lending.policy_file, lending.policy_file.kept
        if kept:
            self.tabs.setCurrentIndex(TABS.index(tab))
        self.text.textChanged.connect(self._typed)
        self.tabs.currentChanged.connect(self._show_sheet)
        listen(self, scoring.changed, self._show_effects)
        self.version.changed.connect(self._check)
        if kept:
            self._show_file(self._policy_file.path, kept.text, kept.file_text)
        else:
            self._build(_new_policy(self._templates))
            self._edited()
            self._show_sheet()
            if lending.problem:
                self._fail(lending.problem)
        self.setFocusProxy(self._sheets.currentWidget() or self.text)

    def go_to(self, key: str, wanting: Sequence[Wording] = ()) -> None:
        """Puts the cursor in a key's field, and marks the columns whose reasons lack wording."""
        self._wanting = wanting
        if self.forms and self._is_built:
            tab, form, name = self.forms.place_of(key)
            self.tabs.setCurrentIndex(TABS.index(tab))
            self._show_effects()
            if form:
                form.point_at(name)
            elif name == "phrases":
                self.forms.letter.kind.set_value(name)
                self._check()

    def load(self, path: Path) -> None:
        show = partial(self._show_file, path)
        self.jobs.call("policy", partial(read_text, path), show, self._unreadable, lane=DISK)

    def _show_file(self, path: Path | None, text: str, saved: str | None = None) -> None:
        self._file, self._saved = path, text if saved is None else saved
        self._show_text(text)

    def _show_text(self, text: str) -> None:
        self.text.setPlainText(text)
        self._show_sheet()

    def _unreadable(self, error: BaseException) -> None:
        self._show_sheet()
        self._fail(problem(error))

    def _fail(self, text: str) -> None:
        self.message.show_message(text, "error")

    def _check_letters(self, policy: Policy) -> None:
        """A file is read when it is first named, and the policy is then checked again."""

        def arrive(templates: TemplateShelf) -> None:
            self._templates = templates
            self._check()

        if not self._templates.lacks(policy):
            if self.forms and self._is_built:
                self.forms.letter.show_policy(policy, self._templates)
            self._templates.for_policy(policy)
        else:
            stock = partial(TemplateShelf.stocked, policy=policy)
            self.jobs.call("template", stock, arrive, self._unreadable)

    def _group_fault(self, policy: Policy) -> Message | None:
        """Why its comparison group must be drawn again, if so."""

        def arrive(found: FrozenGroup | BaseException) -> None:
            self._groups[path] = found if isinstance(found, FrozenGroup) else Phrase(problem(found))
            self._check()

        if (path := policy.comparison) and path not in self._groups:
            self.jobs.call("group", partial(read_group, path), arrive, arrive, lane=DISK)
        found = self._groups.get(path)
        if self.forms and self._is_built:
            origin = found.origin.text if isinstance(found, FrozenGroup) else ""
            self.forms.comparison.show_group(bool(path), origin, data_name(self._pairing))
        if isinstance(found, FrozenGroup):
            return found.misfit(policy, self._pairing.domain.schema.names)
        return found

    def _redraw(self) -> None:
        """It is drawn when the policy is used or saved."""
        if parsed(text := self.text.toPlainText(), self._file):
            self._show_text(with_key(text, "comparison", ""))
            self.use.setFocus()

    def _typed(self) -> None:
        self._is_built, self._saved_note = False, None
        self._check()

    def _edited(self) -> None:
        assert self.forms is not None
        self._saved_note = None
        with QSignalBlocker(self.text):
            self.text.setPlainText(toml_text(_pruned(self.forms.table)))
        self._check()

    def _check(self) -> Policy | None:
        self._terms = fault = None
        self._fits = False
        try:
            policy = parse_policy(self.text.toPlainText(), self._file)
            adverse_index(policy, self._pairing.model)
            detail_columns(self._pairing.table, policy)
            terms = Terms(policy, self._pairing.domain.schema)
            self._fits = True
            self._check_letters(policy)
        except XaiError as error:
            self._say(error.message, "error")
        else:
            self._terms, fault = terms, self._group_fault(policy)
            earlier = self._lending.policy, parsed(self._saved, self._file)
            self.version.ask(policy if any(needs_version(e, policy) for e in earlier) else None)
            if fault:
                again = tr("Draw it again from “{data}”", data=data_name(self._pairing))
                self._say(fault, "warning", [(again, self._redraw)])
            else:
                level: Level = "warning" if terms.notices else "info"
                self._say(joined(self._saved_note, *terms.notices), level)
        is_ready = bool(self._terms and not fault and self.version.is_answered)
        for each in (self.use, self.save):
            each.setEnabled(is_ready and not self._is_saving)
        self._show_effects()
        return self._terms.policy if self._terms else None

    def _say(self, message: Message, level: Level, actions: Sequence[Action] = ()) -> None:
        if not (self.forms and self._is_built and self.tabs.currentIndex() != _TEXT_TAB):
            keep_saying(self.message, message.text, level, actions)
        elif "adverse_class" in self.forms.table:
            keep_saying(self.message, in_form_words(message).text, level, actions)
        else:
            keep_saying(self.message, tr(_FIRST_STEP))

    def _show_effects(self) -> None:
        if self.forms and self._is_built:
            scored = self._scoring.scores_of(self._pairing)
            self.forms.show_effects(self._terms, scored, self._wanting)

    def _show_sheet(self) -> None:
        at = self.tabs.currentIndex()
        if at != _TEXT_TAB and not self._is_built:
            self._check()
            if not self._fits:  # the fault may be one that no form can show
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
        self.forms.comparison.redraw.clicked.connect(self._redraw)
        for sheet in self.forms.sheets:
            self._sheets.addWidget(sheet)
        self._is_built = True

    def _open(self) -> None:
        kinds = f"{tr('Policy')} (*.toml)"
        if path := QFileDialog.getOpenFileName(self, tr("Open a policy"), "", kinds)[0]:
            self.load(Path(path))

    def _answered_text(self) -> str:
        """With the new version, if one was asked for."""
        text, version = self.text.toPlainText(), self.version.answer
        return with_key(text, "version", version) if version else text

    def _save(self) -> None:
        def drawn(task: Task) -> None:
            if task.error:
                failed(task.error)
            elif task.done:
                write(with_key(text, "comparison", str(task.result)))

        def write(whole: str) -> None:
            assert path is not None
            self._policy_file.save_as(whole, self._file, path, saved, failed)

        def saved(written: str) -> None:
            if isValid(self) and path:
                self._set_saving(False)
                self._show_file(path, written)
                self._saved_note = Phrase(
                    "Saved as “{name}”, with its comparison group.", name=path.name
                )
                self._check()

        def failed(error: BaseException) -> None:
            if isValid(self):
                self._set_saving(False)
                self._fail(problem(error))

        name = self._file.name if self._file else tr("policy", context="a file's name") + ".toml"
        if self._check() and (path := ask_where(self, tr("Save the policy"), name, tr("Policy"))):
            policy = parse_policy(text := self._answered_text(), self._file)
            self._saved_note = None
            self._set_saving(True)
            if policy.comparison:
                write(text)
            else:
                self.jobs.watch("draw", freezing(self._pairing, policy), drawn)

    def _set_saving(self, saving: bool) -> None:
        """Meanwhile nothing can be typed, since the saved text then takes its place."""
        self._is_saving = saving
        for each in (self._sheets, self.open):
            each.setEnabled(not saving)
        self.cancel.setEnabled(not saving and self._lending.policy is not None)
        self._check()

    def _use(self) -> None:
        if self._check():
            text = self._answered_text()
            self._lending.use_policy(parse_policy(text, self._file), text, self._file, self._saved)
            self.finished.emit()


def _new_policy(templates: TemplateShelf) -> Table:
    """Its letters are in the window's language and region, if the templates have it."""
    notation, new = current_language().notation, dict[str, object](NEW_POLICY)
    if notation and (its := notation.locale).language in shipped_languages(templates.shipped):
        new["letter"] = {"language": "-".join(filter(None, [its.language, its.territory]))}
    return new


def _pruned(table: Table) -> Table:
    """Without the empty tables that opening a form leaves."""
    kept = {k: _pruned(v) if isinstance(v, dict) else v for k, v in table.items()}
    return {name: value for name, value in kept.items() if value not in ({}, [])}
