"""The policy editor: forms for every key, and the same policy as TOML text."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabBar, QWidget

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.wording import plain
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.lending.applicants import detail_columns
from xai_desktop.lending.keys import read_text
from xai_desktop.lending.policy import (
    Bureau,
    Denial,
    Feature,
    Group,
    Lender,
    Policy,
    Stationery,
    parse_policy,
    toml_text,
)
from xai_desktop.lending.templates import read_template
from xai_desktop.lending.terms import Terms, adverse_index
from xai_desktop.ui.customer.desk import Desk
from xai_desktop.ui.customer.forms import Browser, Form, Table, source_box
from xai_desktop.ui.customer.parts import holder, panel, scrolling, words
from xai_desktop.ui.widgets import InlineMessage, button, column, row
from xai_desktop.ui.widgets.save_dialog import ask_where
from xai_desktop.workspace.opened import OpenedTable

TABS = ("Decision", "Columns", "Groups", "Automatic denials", "Lender", "Text")
_FIRST_STEP = (
    "Choose the outcome to avoid and the risk from which to decline. The rest is optional."
)


class PolicyPage(QWidget):
    finished = Signal()

    def __init__(self, desk: Desk, opened: OpenedTable) -> None:
        super().__init__()
        self._desk, self._opened, self._names = desk, opened, opened.domain.schema.names
        self._table: Table = {}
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
        self.cancel.setEnabled(desk.policy is not None)
        heading = words("Lending policy", 1, "title")
        heading.setWordWrap(False)
        foot = row(self.open, self.save, None, self.cancel, self.use)
        card = panel(row(heading, self.tabs, None, spacing=24), self._sheets, self.message, foot)
        self.setLayout(column(card))
        self.text.textChanged.connect(self._typed)
        self.tabs.currentChanged.connect(self._show_sheet)
        if path := desk.policy_file():
            self.load(path)
        else:
            self._table = {"cutoff": 0.5}
            self._build()
            self._edited()
            self._show_sheet()
            self.message.show_message(_FIRST_STEP)

    def load(self, path: Path) -> None:
        try:
            text = read_text(path)
        except XaiError as error:
            self._show_sheet()
            self.message.show_message(str(error), "error")
            return
        self._file = path
        self.text.setPlainText(text)
        self._saved = self.text.toPlainText()
        self._show_sheet()

    def _typed(self) -> None:
        self._is_built = False
        self._check()

    def _edited(self) -> None:
        self.text.setPlainText(toml_text(_pruned(self._table)))
        self._is_built = True

    def _check(self) -> Policy | None:
        self.message.clear()
        try:
            policy = parse_policy(self.text.toPlainText(), self._file)
            adverse_index(policy, self._opened.model)
            detail_columns(self._opened.table, policy)
            notices = Terms(policy, self._opened.domain.schema).notices
            read_template(policy.letter.template)
            if notices:
                self.message.show_message(" ".join(each.text for each in notices), "warning")
        except XaiError as error:
            self.message.show_message(str(error), "error")
            policy = None
        self.use.setEnabled(policy is not None)
        self.save.setEnabled(policy is not None)
        return policy

    def _show_sheet(self) -> None:
        at, text_tab = self.tabs.currentIndex(), len(TABS) - 1
        if at != text_tab and not self._is_built:
            if self._check() is None:  # the fault may be one that no form can show
                self.tabs.setCurrentIndex(text_tab)
                return
            self._table = tomllib.loads(self.text.toPlainText())
            self._build()
        self._sheets.setCurrentWidget(self.text if at == text_tab else self.sheets[at])

    def _build(self) -> None:
        while self._sheets.count() > 1:
            old = self._sheets.widget(1)
            assert old is not None
            self._sheets.removeWidget(old)
            old.deleteLater()
        table, details = self._table, [str(key) for key in self._opened.table.columns]
        choices = {f"{detail}_column": details for detail in ("id", "name", "address")}
        choices["adverse_class"] = plain(self._opened.model.classes)
        self.decision = Form(Policy, table, self._edited, choices)
        self.columns = Browser("Columns", self._column_form)
        self.columns.show_items(self._names)
        self.groups = self._list("group", self._group_form, self._group_names, self._add_group)
        self.denials = self._list("rule", self._rule_form, self._rule_names, self._add_rule)
        self.lender = Form(Lender, table.setdefault("lender", {}), self._edited)
        bureau = Form(Bureau, table.setdefault("bureau", {}), self._edited)
        letter = Form(Stationery, table.setdefault("letter", {}), self._edited)
        self.sheets = [
            _sections({"How to decide": self.decision, "Letter": letter}),
            *(self.columns, self.groups, self.denials),
            _sections({"Lender": self.lender, "Credit bureau": bureau}),
        ]
        for sheet in self.sheets:
            self._sheets.addWidget(sheet)
        self._is_built = True

    def _column_form(self, at: int) -> QWidget:
        features, name = self._table.setdefault("features", {}), self._names[at]
        listed = {own: key for key, own in match_columns(features, self._names).items()}
        return Form(Feature, features.setdefault(listed.get(name, name), {}), self._edited)

    def _list(
        self,
        noun: str,
        form_at: Callable[[int], QWidget],
        names: Callable[[], list[str]],
        add: Callable[[], None],
    ) -> Browser:
        def change(adding: bool) -> None:
            if adding:
                add()
            elif (at := browser.list.currentRow()) >= 0:
                items = self._table["groups" if noun == "group" else "denials"]
                del items[list(items)[at] if isinstance(items, dict) else at]
            browser.show_items(names(), len(names()))
            self._edited()

        tools = (
            button(f"Add a {noun}", lambda: change(True)),
            button("Remove", lambda: change(False)),
        )
        browser = Browser(f"{noun.capitalize()}s", form_at, *tools)
        browser.show_items(names())
        return browser

    def _group_names(self) -> list[str]:
        return list(self._table.setdefault("groups", {}))

    def _group_form(self, at: int) -> QWidget:
        return Form(Group, self._table["groups"][self._group_names()[at]], self._edited)

    def _add_group(self) -> None:
        groups = self._table["groups"]
        names = (f"Group {number}" for number in range(1, len(groups) + 2))
        groups[next(name for name in names if name not in groups)] = {"columns": self._names[:2]}

    def _rule_names(self) -> list[str]:
        return [f"Rule {at + 1}" for at in range(len(self._table.setdefault("denials", [])))]

    def _rule_form(self, at: int) -> QWidget:
        return Form(Denial, self._table["denials"][at], self._edited, {"column": self._names})

    def _add_rule(self) -> None:
        self._table["denials"].append({})

    def _open(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a policy", "", "Policy (*.toml)")[0]:
            self.load(Path(path))

    def _save(self) -> None:
        if path := ask_where(self, "Save the policy", "policy.toml", "Policy"):
            try:
                text = self._portable_text()
                with replacing(path) as draft:
                    draft.write_text(text, encoding="utf-8")
            except XaiError as error:
                self.message.show_message(str(error), "error")
            else:
                self.load(path)
                self.message.show_message(f"Saved as “{path.name}”.")

    def _use(self) -> None:
        if policy := self._check():
            unchanged = self.text.toPlainText() == self._saved
            try:
                self._desk.use_policy(
                    policy, self._portable_text(), self._file if unchanged else None
                )
            except XaiError as error:
                self.message.show_message(str(error), "error")
            else:
                self.finished.emit()

    def _portable_text(self) -> str:
        """The text with its comments, unless its template is found only from its own folder."""
        text = self.text.toPlainText()
        policy = parse_policy(text, self._file)
        return text if policy == parse_policy(text) else policy.to_toml()


def _sections(forms: dict[str, QWidget]) -> QWidget:
    items = [each for title, form in forms.items() for each in (words(title, 1, "heading"), form)]
    return scrolling(holder(column(*items, None, spacing=14)))


def _pruned(table: Table) -> Table:
    """Without the empty tables that opening a form leaves."""
    kept: dict[str, Any] = {k: _pruned(v) if isinstance(v, dict) else v for k, v in table.items()}
    return {name: value for name, value in kept.items() if value not in ({}, [])}
